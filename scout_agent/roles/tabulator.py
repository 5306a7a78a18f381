"""The Tabulator lays out a table.

Its words go into web queries, so it is shown the names of the rows and none of their other cells.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Literal

from pydantic import Field, field_validator

from scout_agent.data import formulas
from scout_agent.errors import UsageError
from scout_agent.journal.plan import LONGEST_QUERY
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import NAMES_HEADING, Column, Row, TablePlan, TableState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.planner import language_tag
from scout_agent.roles.prompting import goal_of, language_of, listed, prompt
from scout_agent.text.names import is_worded_from

ROWS_SHOWN, LONGEST_TITLE, LONGEST_TOPIC, MOST_QUERIES = 8, 160, 60, 4
DOCUMENTS_HEADING = "Document"
SHARED = {  # with the Amender's prompt
    "columns": 'A column is {"name": "…", "question": "…", "form": "…", "keywords": "…"}. name: a'
    " short heading. question: what exactly to find, if the name leaves doubt. form: the one unit"
    ' and format of all its cells, in a few words, such as "year", "number, in MW" or "yes or no";'
    " where rows hold different kinds of value, give one unit or wording for each kind, such as"
    ' "lengths in m, weights in kg"; each keeps its own currency. keywords: two to eight words that'
    " a page which states the value would use, its heading included, in the language of the best"
    " sources.\n  A ratio, a difference or any other figure that is derived from others is not"
    ' researched. Give it as {"name": "Margin", "formula": "Profit / \\"Sales\\"", "form": "%"},'
    " and give each input that the table lacks as a column before it. formula: an SQL expression"
    " over the columns of one row, in which amounts count in full: $5 million is 5000000, and 12%"
    ' is 0.12. form: "%" to show a share as a percentage, so never multiply by 100; otherwise "".',
    "arrangement": '- "sort": [{"column": "…", "descending": false}]\n'
    '- "keep_where", "drop_where": an SQL condition on the columns, for the rows that are kept or'
    " removed, such as \"Founded < 1990 AND Owner LIKE '%Group%'\".\n"
    '- "chart": {"form": "bar", "y": ["…"]} draws these columns of numbers for each row. form is'
    ' bar, line or scatter. Add "x" if a column, and not the names, is to lie along the x axis.',
}


class ProposedColumn(Shape):
    name: str = Field(min_length=1, max_length=100)
    question: str = ""
    form: str = ""
    keywords: str = ""
    formula: str = ""

    @field_validator("formula")
    @classmethod
    def _parses(cls, formula: str) -> str:
        """So that the model is asked again, and told why."""
        try:
            return formula and formulas.parse(formula).sql
        except UsageError as error:
            raise ValueError(str(error)) from None

    def as_column(self, is_public: bool) -> Column:
        name, question = " ".join(self.name.split()), " ".join(self.question.split())
        # A formula that multiplies by 100 has made its percentage itself.
        form = "" if self.formula and "100" in self.formula.replace("*", " ").split() else self.form
        return Column(
            name.replace(": ", ", "), question, form, self.keywords, self.formula, is_public
        )


class ProposedSorting(Shape):
    column: str
    descending: bool = False


class ProposedChart(Shape):
    form: Literal["bar", "line", "scatter"] = "bar"
    y: list[str] = []
    x: str = ""


class Arrangement(Shape):
    columns: list[ProposedColumn] = []
    sort: list[ProposedSorting] = []
    keep_where: str = ""
    drop_where: str = ""
    chart: ProposedChart | None = None


class Layout(Arrangement):
    title: str = ""
    language: str = ""
    heading: str = ""
    topic: str = ""
    columns: list[ProposedColumn]
    rows_from: Literal["user", "documents", "research"] = "research"
    rows: list[str] = []
    each: str = ""
    queries: list[str] = []
    header_is_row: bool = False


async def lay_out(state: AgentState, model: Model) -> Layout:
    request = state.request
    # A heading is private too, unless the user has typed it or no query can leave the machine.
    others = request.header[1:]
    if request.uses_web:
        others = tuple(by_whether_typed(others, state)[0])
    blank, partly_filled = gaps_of(request)
    names = (row[0] for row in request.rows[:ROWS_SHOWN])
    given = (
        listed("Columns that are given", request.columns or blank)
        + listed("The heading of the names", filter(None, request.header[:1]))
        + listed("Columns of the user's own, which formulas can use", others)
        + listed(f"The first of the {len(request.rows)} rows that are given", names)
    )
    if partly_filled and not blank:
        given += "The user's file has gaps to fill. Give only columns that the goal names, if any."
    scope = "the user's own documents" if request.docs else "the web"
    messages = prompt(
        "tabulator",
        goal=goal_of(state),
        language=language_of(state),
        scope=f"{scope} and the web" if request.docs and request.web else scope,
        given=given,
        **SHARED,
    )
    return await model.ask_for(Layout, Request("tabulator", messages))


def plain_layout(request: MissionRequest) -> Layout:
    """The fallback: the goal stands in for the title and the topic."""
    return Layout(
        topic=request.goal, columns=[], rows_from="documents" if request.docs else "research"
    )


def table_of(layout: Layout, state: AgentState) -> tuple[TableState, list[str]]:
    """What the user has given comes before what the model proposes.

    Also the rows that the model takes for the user's, but the user did not name.
    """
    request, goal = state.request, " ".join(state.request.goal.split())
    header, lines, originals = request.header or ("",), request.rows, request.originals
    if any(request.header) and layout.header_is_row:
        header, lines, originals = ("",) * len(header), (header, *lines), ((), *originals)
    named, unnamed = by_whether_typed(layout.rows if layout.rows_from == "user" else (), state)
    if not lines:
        lines = tuple((name,) for name in named)
    numbered = enumerate(zip(lines, chain(originals, repeat(())), strict=False), 1)
    rows = tuple(Row(n, line[0], line[1:], originals=own) for n, (line, own) in numbered)
    columns = _columns(layout.columns, request)
    spelled = {column.name.casefold(): column.name for column in columns}
    heading = header[0] or as_title(layout.heading) or NAMES_HEADING
    if heading.casefold() in spelled:
        heading = f"{heading} (given)"
    plan = TablePlan(
        as_title(layout.title) or as_title(goal),
        columns,
        (heading, *(spelled.get(name.casefold(), name) for name in header[1:])),
        topic=layout.topic[:LONGEST_TOPIC],
        language=language_tag(layout.language),
        is_public=request.uses_web,
    )
    if not rows and layout.rows_from == "documents" and request.docs:
        plan = replace(plan, rows_from="documents", header=(DOCUMENTS_HEADING,))
    elif not request.rows and (unnamed or not rows):
        plan = with_rows_to_find(plan, layout.each, layout.queries, goal)
    table = TableState(plan, rows, is_listed=plan.rows_from == "user")
    return table, [] if request.rows else unnamed


def _columns(proposed: Sequence[ProposedColumn], request: MissionRequest) -> tuple[Column, ...]:
    offered = {c.name.casefold(): c for c in (p.as_column(request.uses_web) for p in proposed)}
    blank, partly_filled = gaps_of(request)
    asked = [*map(Column.parse, request.columns), *(Column(name) for name in blank)]
    columns = [] if asked else list(offered.values())
    for column in asked:
        if not column.formula:
            same = offered.get(column.name.casefold(), Column("", is_public=True))
            column = replace(same, name=column.name, question=column.question or same.question)
        columns.append(column)
    taken = {column.name.casefold() for column in columns}
    gappy = (Column(n, keeps_gaps=True) for n in partly_filled if n.casefold() not in taken)
    return (*columns, *gappy)


def gaps_of(request: MissionRequest) -> tuple[list[str], list[str]]:
    """The rows file's blank and its partly filled columns, unless the user has chosen columns."""
    blank, partly_filled = [], []
    for place, heading in enumerate(() if request.columns else request.header):
        cells = [row[place] for row in request.rows if row[0]]
        if heading and not any(cells):
            blank.append(heading)
        elif heading and not all(cells):
            partly_filled.append(heading)
    return blank, partly_filled


def with_rows_to_find(plan: TablePlan, each: str, queries: Sequence[str], asked: str) -> TablePlan:
    """The user's words stand in for what the model has not said."""
    each = each or f"one of the things that this asks for: {asked}"
    return replace(plan, rows_from="research", each=each, queries=as_queries(queries or [asked]))


def as_queries(proposed: Sequence[str]) -> tuple[str, ...]:
    return tuple(query[:LONGEST_QUERY] for query in proposed[:MOST_QUERIES] if query)


def as_title(text: str) -> str:
    return " ".join(text.split())[:LONGEST_TITLE]


def typed_words(state: AgentState) -> str:
    """All that the user has said for this mission, and nothing that a source or a model has."""
    topic = state.inherited.topic if state.inherited else ""
    said = [topic, state.request.goal, *state.steering, state.request.instructions]
    return "\n".join(dict.fromkeys(filter(None, said)))


def by_whether_typed(texts: Iterable[str], state: AgentState) -> tuple[list[str], list[str]]:
    """Those whose words the user has typed, and the others."""
    said = "\n".join([typed_words(state), *state.request.columns])
    texts = list(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
    typed = [text for text in texts if is_worded_from(text, said)]
    return typed, [text for text in texts if text not in typed]


def with_unjudged(
    plan: TablePlan, state: AgentState, added: Container[str], earlier: TablePlan | None = None
) -> TablePlan:
    """A title counts as the model's even in the user's words: it may assert what those only ask."""
    request, settled = state.request, {NAMES_HEADING, DOCUMENTS_HEADING}
    settled.update(plan.header if not earlier and request.header else ())
    if earlier:
        settled.update({earlier.title, *earlier.headings}.difference(earlier.unjudged))
    _, own = by_whether_typed(plan.headings, state)
    # So does a formula that the user has not typed, whatever its name.
    said = " ".join([typed_words(state), *request.columns])
    new = [column for column in plan.columns if column.name in added]
    worked = [c.name for c in new if c.formula and c.formula not in said]
    settled.difference_update(worked)
    texts = dict.fromkeys([plan.title, *own, *worked])
    settled.add(as_title(state.inherited.topic if state.inherited else request.goal))
    return replace(plan, unjudged=tuple(text for text in texts if text not in settled))
