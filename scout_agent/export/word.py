"""A report as a Word file: a zip of the XML parts in templates/word."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from scout_agent.export.captions import Citations
from scout_agent.export.elements import Sentence
from scout_agent.export.highlighting import COLOURS
from scout_agent.export.layout import lay_out
from scout_agent.export.templating import template
from scout_agent.journal.state import AgentState

# Each part's template. The document comes before the parts that list what it refers to.
PARTS = {
    "[Content_Types].xml": "types.xml",
    "_rels/.rels": "package-links.xml",
    "docProps/core.xml": "core.xml",
    "docProps/app.xml": "app.xml",
    "word/document.xml": "document.xml",
    "word/footnotes.xml": "footnotes.xml",
    "word/footer.xml": "footer.xml",
    "word/numbering.xml": "numbering.xml",
    "word/styles.xml": "styles.xml",
    "word/settings.xml": "settings.xml",
    "word/_rels/document.xml.rels": "document-links.xml",
    "word/_rels/footnotes.xml.rels": "footnote-links.xml",
}
EAST_ASIAN = {"ja", "ko", "zh"}
COMPLEX_SCRIPT = set("ar as bn fa gu he hi kn ml mr ne or pa ta te th ur yi".split())  # noqa: SIM905
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Register(list[object]):
    """What one part refers to by number and another spells out."""

    def add(self, item: object) -> int:
        self.append(item)
        return len(self)


class Footnotes(list[tuple[Sentence, int]]):
    """Each is a statement with one of its sources' numbers."""

    def __init__(self) -> None:
        super().__init__()
        self._quoted: set[str] = set()

    def add(self, footnote: tuple[Sentence, int]) -> int:
        self.append(footnote)
        self._quoted.update(footnote[0].quotes)
        return len(self)

    def not_yet_quoted(self, anchors: list[str]) -> list[str]:
        """A premise backs many conclusions, and repeating its quotes would bury the report."""
        unseen = [anchor for anchor in anchors if anchor not in self._quoted]
        self._quoted.update(unseen)
        return unseen


def to_bytes(state: AgentState, citations: Citations = "brief") -> bytes:
    layout = lay_out(state)
    values = {
        **vars(layout),
        "language_slot": _language_slot(layout.language),
        "colours": COLOURS,
        "excerpts": {e.anchor: e for source in layout.sources for e in source.excerpts},
        "premises": {inference.anchor: inference.premises for inference in layout.inferences},
        "footnotes": Footnotes(),
        "lists": Register(),
        "document_links": Register(),
        "footnote_links": Register(),
    }
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for part, name in PARTS.items():
            xml = template(f"word/{name}").render(values)
            archive.writestr(part, NOT_XML.sub("\ufffd", xml))
    return file.getvalue()


def _language_slot(language: str) -> str:
    """Word keeps a language for each of three kinds of script."""
    primary = language.partition("-")[0].lower()
    if primary in EAST_ASIAN:
        return "eastAsia"
    return "bidi" if primary in COMPLEX_SCRIPT else "val"
