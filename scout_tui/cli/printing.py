"""A report on a terminal, with its charts drawn and no cell of a table cut short."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

from rich import box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Markdown, MarkdownElement, TableElement
from rich.table import Column, Table
from rich.text import Text

from scout_agent.export.captions import Citations, chart_title
from scout_agent.export.markdown import to_markdown
from scout_agent.report.blocks import Block, Chart, Code, Prose, Section, label
from scout_agent.report.report import Report
from scout_tui.charts import chart_lines
from scout_tui.columns import in_parts, narrowest

MEASURE = 100
DRAWING = "scout-chart"  # the language of a fenced block that holds a chart


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        header = (
            [c.content for c in self.header.row.cells] if self.header and self.header.row else []
        )
        rows = [
            [cell.content for cell in row.cells] for row in (self.body.rows if self.body else ())
        ]
        widths = [
            narrowest(name.plain, [row[x].plain for row in rows], options.max_width)
            for x, name in enumerate(header)
        ]
        for part in in_parts(widths, options.max_width):
            columns = (Column(header[x], overflow="fold") for x in part)
            table = Table(*columns, box=box.ROUNDED, border_style="dim")
            for row in rows:
                table.add_row(*(row[x] for x in part))
            yield table


class _Fence(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.lexer_name != DRAWING:
            yield from super().__rich_console__(console, options)
            return
        drawing = Text(self.text.plain.rstrip(), no_wrap=True)
        drawing.highlight_regex("[▀-▟●◇▲□◆○]+", "cyan")
        yield drawing


class _Page(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "table_open": _Table,
        "fence": _Fence,
    }


def draw_report(report: Report, citations: Citations = "brief") -> None:
    console = Console()
    width = min(console.width, MEASURE)
    sections = tuple(_with_drawings(section, width) for section in report.sections)
    markdown = to_markdown(replace(report, sections=sections), citations)
    console.print(_Page(markdown), width=width)


def _with_drawings(section: Section, width: int) -> Section:
    def drawn(blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Section):
                yield _with_drawings(block, width)
            elif isinstance(block, Chart):
                yield Prose((replace(block.title, text=chart_title(block), is_bold=True),))
                yield Code(label("\n".join(chart_lines(block, width))), DRAWING)
                yield block.table
            else:
                yield block

    return replace(section, blocks=tuple(drawn(section.blocks)))
