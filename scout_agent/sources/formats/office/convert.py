"""anydoc's model of a document as HTML, so that lists and tables are laid out as on any page."""

from collections.abc import Iterable
from html import escape
from itertools import groupby

import anydoc

from scout_agent.errors import SourceError
from scout_agent.sources.formats.images import Embedded
from scout_agent.sources.formats.marks import raised

LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def parsed(body: bytes, kind: anydoc.Format) -> anydoc.Document:
    """`to_document` never leaves the machine, unlike anydoc's hosted OCR."""
    try:
        return anydoc.to_document(body, kind)
    except anydoc.EncryptedError:
        raise SourceError("a document that is locked with a password") from None
    except anydoc.ResourceLimitError as error:
        raise SourceError(f"too large or too deeply nested ({error.limit})") from None
    except anydoc.ConvertError as error:
        raise SourceError(f"a damaged document ({error})") from None


class Markup:
    def __init__(self, document: anydoc.Document, pictures: Embedded | None = None) -> None:
        self._document = document
        self._pictures = pictures
        self._note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}

    def whole(self) -> str:
        notes = "".join(
            f'<li data-label="{raised(str(number))}">{self.blocks(note.blocks)}</li>'
            for number, note in enumerate(self._document.notes, 1)
        )
        body = self.blocks(self._document.blocks)
        return f"{body}<h1>Footnotes</h1><ul>{notes}</ul>" if notes else body

    def blocks(self, blocks: Iterable[anydoc.Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: anydoc.Block) -> str:
        if block.table:
            return self._table(block.table)
        if block.list:
            return self._list(block.list)
        if block.kind == "block_quote":
            return self.blocks(block.blocks or [])
        if block.text:
            return f"<pre>{escape(block.text)}</pre>"
        tag = f"h{min(block.level, 5)}" if block.level else "p"
        return f"<{tag}>{self.inlines(block.content or [])}</{tag}>"

    def _list(self, listed: anydoc.List) -> str:
        items = "".join(
            f'<li data-label="{escape(item.marker_label or "")}">{self.blocks(item.blocks)}</li>'
            for item in listed.items
        )
        if listed.marker == "bullet":
            return f"<ul>{items}</ul>"
        return f'<ol start="{listed.start}" type="{LIST_TYPES.get(listed.marker, 1)}">{items}</ol>'

    def _table(self, table: anydoc.Table) -> str:
        rows = []
        for number, slots in enumerate(table.grid):
            tag = "th" if number < max(table.header_rows, 1) and table.kind == "data" else "td"
            cells = "".join(
                f"<{tag} colspan={cell.col_span} rowspan={cell.row_span}>"
                f"{self.blocks(cell.blocks)}</{tag}>"
                for cell in filter(None, (slot.cell for slot in slots))
            )
            rows.append(f"<tr>{cells}</tr>")
        return f"<table>{''.join(rows)}</table>"

    def inlines(self, inlines: Iterable[anydoc.Inline]) -> str:
        pieces = []
        for is_struck, run in groupby(inlines, lambda inline: inline.style and inline.style.strike):
            markup = "".join(map(self._inline, run))
            pieces.append(f"<del>{markup}</del>" if is_struck else markup)
        return "".join(pieces)

    def _picture(self, source: anydoc.ImageSource | None) -> str:
        if not (self._pictures and source) or source.asset_id is None:
            return ""
        return self._pictures.add(self._document.assets[source.asset_id].data)

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "link" if inline.target:
                # A link within the document, such as to clause 4, is no footnote mark.
                address = inline.target.value if inline.target.kind == "external" else ""
                content = self.inlines(inline.content or [])
                return f'<a href="{escape(address)}">{content}</a>' if address else content
            case "note_ref":
                return raised(str(self._note_numbers.get(inline.note_id or "", "")))
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
            case "line_break":
                return "<br>"
            case "image":
                return f'<img alt="{escape(inline.alt or "")}">{self._picture(inline.source)}'
            case "math":
                return f" {escape(inline.text or '')} "
        return escape(inline.text or "")
