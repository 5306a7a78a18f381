"""A report's table as a workbook: real numbers, each cell's quotes in a note, and the evidence."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from scout_agent.export.csv import tables_of
from scout_agent.export.links import link_to
from scout_agent.export.privacy import report_of
from scout_agent.export.xlsx_values import CellPlace, formula_of, is_number, numbers_in, originals
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Original
from scout_agent.report.blocks import Prose, Statement, Table
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.grid import status_of
from scout_agent.report.report import Report
from scout_agent.text.wording import abridged

EVIDENCE = {"Cell": 9, "Row": 24, "Column": 16, "Value": 22, "Quote": 80, "Under": 28}
EVIDENCE |= {"Source": 32, "Address": 44, "Read on": 12}  # each with its width
NARROWEST, WIDEST = 10, 50
LONGEST_NOTE, LONGEST_CELL = 2000, 32_767  # the sheet of evidence has every quote whole
LONGEST_LINK, MOST_LINKS = 2000, 65_000  # past Excel's limits an address is plain text
NOTE_WIDTH, NOTE_LINE, CHARS_A_LINE = 440, 16, 70  # pixels, pixels, and what fits
ROW_LINE, TALLEST_ROW = 15, 409  # points


def to_bytes(state: AgentState) -> bytes:
    report, file = report_of(state), io.BytesIO()
    tables = tables_of(report)
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": report.title})
        writer = Writer(book, report)
        names = ["Table", *(f"Table {n}" for n in range(2, len(tables) + 1))]
        sheets = [book.add_worksheet(name) for name in names]
        for sheet, table in zip(sheets, tables, strict=True):
            writer.table(sheet, table, originals(state.table, table))
        writer.evidence(book.add_worksheet("Evidence"), sheets, tables)
        writer.about(book.add_worksheet("About"), state)
    return file.getvalue()


class Writer:
    """Text is only ever written with `write_string`, which never makes a formula of it."""

    def __init__(self, book: Workbook, report: Report) -> None:
        self._book, self._report = book, report
        self._sources = {source.id: source for source in report.sources}
        self._style = cache(self._new_style)

    def table(self, sheet: Worksheet, table: Table, known: Mapping[CellPlace, Original]) -> None:
        self._header(sheet, [heading.text for heading in table.header], len(table.rows))
        sheet.freeze_panes(1, 1)
        typed: dict[CellPlace, Original] = {}
        for x, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=False)):
            longest = max(len(cell.text) for cell in (heading, *cells))
            sheet.set_column(x, x, min(max(longest + 4, NARROWEST), WIDEST))
            numbers = numbers_in(cells) if x else [Original()] * len(cells)
            column = {(y, x): known.get((y, x), read) for y, read in enumerate(numbers, 1)}
            if 2 * sum(map(is_number, column.values())) > len(cells):
                self._text(sheet, 0, x, heading.text, "header of numbers")
            typed |= column
        for (y, x), original in typed.items():
            cell = table.rows[y - 1][x]
            formula = formula_of(table, y, cell, typed) if cell.calculations and known else ""
            self._cell(sheet, (y, x), cell, original, formula)

    def evidence(self, sheet: Worksheet, sheets: list[Worksheet], tables: list[Table]) -> None:
        quoted = [
            (f"'{own.name}'!{xl_rowcol_to_cell(y, x)}", (row[0], heading, cell), quote)
            for own, table in zip(sheets, tables, strict=True)
            for y, row in enumerate(table.rows, 1)
            for x, (heading, cell) in enumerate(zip(table.header, row, strict=False))
            for quote in cell.quotes
        ]
        self._header(sheet, list(EVIDENCE), len(quoted))
        sheet.freeze_panes(1, 0)
        for x, width in enumerate(EVIDENCE.values()):
            sheet.set_column(x, x, width)
        for y, (place, cells, quote) in enumerate(quoted, 1):
            source, name = self._sources[quote.source], place.partition("!")[2]
            texts = [name, *(cell.text for cell in cells), quote.text, _place(quote)]
            for x, text in enumerate([*texts, source.title, _address(source), source.retrieved]):
                self._text(sheet, y, x, text)
            # LibreOffice does not make a row as tall as its text needs.
            lines = max(map(_lines, texts, EVIDENCE.values()))
            sheet.set_row(y, min(ROW_LINE * (lines + 1), TALLEST_ROW))
            if 2 * y < MOST_LINKS:
                sheet.write_url(y, 0, f"internal:{place}", self._style("link"), name)
                if 0 < len(link := link_to(source)) < LONGEST_LINK:
                    x = list(EVIDENCE).index("Address")
                    sheet.write_url(y, x, link, self._style("link"), link)

    def about(self, sheet: Worksheet, state: AgentState) -> None:
        report = self._report
        prose = (block for block in report.body[0].blocks if isinstance(block, Prose))
        summary = [s.text for block in prose for s in block.statements if s.kind == "label"]
        lines = [report.title, report.notice, *summary, *(notice.text for notice in state.notices)]
        sheet.set_column(0, 0, 110)
        for y, line in enumerate(filter(None, dict.fromkeys(lines))):
            self._text(sheet, y, 0, line, "plain" if y else "header")

    def _header(self, sheet: Worksheet, headings: Sequence[str], rows: int) -> None:
        for x, heading in enumerate(headings):
            self._text(sheet, 0, x, heading, "header")
        sheet.autofilter(0, 0, rows, len(headings) - 1)

    def _cell(
        self, sheet: Worksheet, place: CellPlace, cell: Statement, original: Original, formula: str
    ) -> None:
        if cell.quotes or cell.calculations:
            self._note(sheet, *place, cell)
        look: str = status_of(cell) if cell.column else "plain"
        if original.link and len(original.link) < LONGEST_LINK:
            look = "link"
            with suppress(ValueError):  # a kind of address that the library does not know
                sheet.write_url(*place, original.link)
        if is_number(original):
            style = self._style("link" if look == "link" else "number", original.format)
            if formula:
                sheet.write_formula(*place, formula, style, original.number)
            else:
                sheet.write_number(*place, original.number, style)
        elif formula:
            sheet.write_formula(*place, formula, self._style(look), cell.text)
        else:
            self._text(sheet, *place, cell.text, look)

    def _text(self, sheet: Worksheet, y: int, x: int, text: str, look: str = "plain") -> None:
        if len(text) > LONGEST_CELL:
            text = f"{text[: LONGEST_CELL - 1]}…"
        if text:
            sheet.write_string(y, x, text, self._style(look))

    def _note(self, sheet: Worksheet, y: int, x: int, cell: Statement) -> None:
        quotes = (
            f"“{abridged(quote.text, LONGEST_NOTE)}”\n{_address(self._sources[quote.source])}"
            for quote in cell.quotes
        )
        text = "\n\n".join([*map(str, cell.calculations), *quotes])[:LONGEST_CELL]
        lines = _lines(text, CHARS_A_LINE)
        options = {"author": "Scout", "width": NOTE_WIDTH, "height": NOTE_LINE * (lines + 1)}
        sheet.write_comment(y, x, text, options)

    def _new_style(self, look: str, number_format: str = "") -> Format:
        header: dict[str, object] = {"bold": True, "bottom": 1, "bg_color": "#EEF1F5"}
        looks: dict[str, dict[str, object]] = {
            "header": header,
            "header of numbers": header | {"align": "right", "indent": 2},  # beside the filter
            "number": {"align": "right", "indent": 1},
            "not found": {"italic": True, "font_color": "#777777"},
            "conflict": {"bg_color": "#FFF2CC"},
            "link": {"underline": 1, "font_color": "#1155CC", "text_wrap": False},
        }
        style = self._book.add_format({"valign": "top", "text_wrap": True} | looks.get(look, {}))
        if number_format:
            style.set_num_format(number_format)
        return style


def _lines(text: str, width: int) -> int:
    return sum(len(line) // width + 1 for line in text.splitlines())


def _address(source: Source) -> str:
    return source.site if source.is_local else source.url


def _place(quote: Quote) -> str:
    page = f"page {quote.page}" if quote.page else ""
    return ", ".join(filter(None, (" ".join(quote.context.split()), page, quote.locator)))
