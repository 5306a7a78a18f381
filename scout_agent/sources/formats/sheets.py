"""Tables as text: a summary of each, then its rows, the nth line being the sheet's nth row."""

from collections.abc import Iterator, Sequence

from scout_agent.data.delimited import delimited_sheet
from scout_agent.data.finding import tables_of
from scout_agent.data.summary import SAMPLE, summarised, summary_text
from scout_agent.data.table import DataTable, Sheet
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import LONGEST_TEXT, File
from scout_agent.sources.formats.marks import pipe_row

SEEN_AT_ONCE = 12  # rows; a passage of a longer table is a sample of it


def read(file: File) -> Document:
    return document_of([delimited_sheet(file.text, file.name)])


def document_of(sheets: Sequence[Sheet]) -> Document:
    summaries, texts, unread = [], [], []
    room = LONGEST_TEXT // 2
    for sheet in sheets:
        tables = tables_of(sheet)
        summaries += [_summary(table, len(tables)) for table in tables if len(table.rows) > 1]
        text = "\n".join(_lines(" ".join(sheet.name.split()), tables))
        unread += [f"sheet {sheet.name}: {part}" for part in _unread(sheet, len(text) > room)]
        texts.append(text if len(text) <= room else text[:room].rpartition("\n")[0])
        room -= len(texts[-1])
    return Document("", "\n\n".join(filter(None, [*summaries, *texts])), unread=tuple(unread))


def _unread(sheet: Sheet, is_cut: bool) -> Iterator[str]:
    if sheet.hidden_columns:
        yield f"hidden columns ({len(sheet.hidden_columns)})"
    if sheet.hidden_rows:
        yield f"hidden rows ({len(sheet.hidden_rows)})"
    if is_cut:
        yield "its later rows, which only its summary and queries count"
    yield from sheet.unread


def _summary(table: DataTable, tables_in_sheet: int) -> str:
    name = " ".join(table.sheet.split())
    if tables_in_sheet > 1:
        name += f" ({table.titles[-1] if table.titles else table.columns[0].name})"
    return summary_text(name, len(table.rows), summarised(table), table.doubts)


def _lines(sheet: str, tables: Sequence[DataTable]) -> Iterator[str]:
    """A table that stands beside another begins the sheet anew."""
    heading, written = "", 0
    for table in tables:
        lines = _numbered_lines(table)
        size = len(table.rows)
        sample = f" · {SAMPLE} of its {size:,} rows" if size > SEEN_AT_ONCE else ""
        if lines and (min(lines) <= written or heading != f"# Sheet: {sheet}{sample}"):
            heading, written = f"# Sheet: {sheet}{sample}", 0
            yield heading
        rows = [number for number, line in lines.items() if line.startswith("|")] or [0]
        within = range(min(rows), max(rows))
        for number in range(written + 1, max(lines, default=0) + 1):
            # An empty pipe row keeps the count without ending the table.
            yield lines.get(number, "| |" if number in within else "")
            written = number


def _numbered_lines(table: DataTable) -> dict[int, str]:
    shown = [place for place, column in enumerate(table.columns) if not column.is_hidden]
    rows = {
        row.number: [row.cells[place].text for place in shown]
        for row in (*table.rows, *table.totals)
        if not row.is_hidden
    }
    names = [table.columns[place].name for place in shown]
    asides = dict(table.asides)
    if not table.rows:
        asides[table.header_row] = " · ".join(filter(None, names))
    elif table.header_row:
        rows[table.header_row] = names
    lines = {
        n: f" {line}" if line.startswith(("#", "|", "`")) else line for n, line in asides.items()
    }
    return lines | {number: pipe_row(row) for number, row in rows.items()}
