"""The Tabulator lays out a table, and reads what a later message changes in it.

It writes the words of web queries, so it is shown nothing that comes from local documents.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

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

ROWS_SHOWN, ROWS_SHOWN_IN_A_TURN, LONGEST_LINE = 8, 200, 300
LONGEST_TITLE, LONGEST_TOPIC = 160, 60
MOST_QUERIES = 4
DOCUMENTS_HEADING = "Document"
TYPED_CHANGE = re.compile(r"(?is)(add|remove) (?:an? |the )?(column|row)s?:? +(.+?)\.?")
COLUMN = (
    'A column is {"name": "…", "question": "…", "form": "…", "keywords": "…"}. name: a short'
    " heading. question: what exactly to find, if the name leaves doubt. form: the one unit and"
    ' format of all its cells, in a few words, such as "year", "number, in MW" or "yes or no";'
    " where rows hold different kinds of value, give one unit or wording for each kind, such as"
    ' "lengths in m, weights in kg"; each keeps its own currency. keywords: two to six words that'
    " a page which states the value would use, in the language of the best sources."
)


class ProposedColumn(Shape):
    name: str = Field(min_length=1, max_length=100)
    question: str = ""
    form: str = ""
    keywords: str = ""

    def as_column(self) -> Column:
        name, question = " ".join(self.name.split()), " ".join(self.question.split())
        return Column(name.replace(": ", ", "), question, self.form, self.keywords)


class Layout(Shape):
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


class Amendment(Shape):
    columns: list[ProposedColumn] = []
    rows: list[str] = []
    queries: list[str] = []
    each: str = ""
    drop_columns: list[str] = []
    drop_rows: list[str] = []


async def lay_out(state: AgentState, model: Model) -> Layout:
    request = state.request
    sample = (" | ".join(row)[:LONGEST_LINE] for row in request.rows[:ROWS_SHOWN])
    given = (
        listed("Columns that are given", request.columns)
        + listed("The header of the rows", filter(None, [" | ".join(request.header)]))
        + listed(f"The first of the {len(request.rows)} rows that are given", sample)
    )
    scope = "the user's own documents" if request.docs else "the web"
    messages = prompt(
        "tabulator",
        goal=goal_of(state),
        language=language_of(state),
        scope=f"{scope} and the web" if request.docs and request.web else scope,
        columns=COLUMN,
        given=given,
    )
    return await model.ask_for(Layout, Request("tabulator", messages))


def plain_layout(request: MissionRequest) -> Layout:
    """The fallback: the goal stands in for the title and the topic."""
    return Layout(
        topic=request.goal, columns=[], rows_from="documents" if request.docs else "research"
    )


def plan_of(layout: Layout, state: AgentState) -> tuple[TablePlan, tuple[Row, ...]]:
    """What the user has given always comes before what the model proposes."""
    request = state.request
    columns, goal = _columns(layout.columns, request.columns), " ".join(request.goal.split())
    named, unnamed = proposed_rows(layout, state)
    (heading, *given), rows = _given_rows(layout, request, columns, named)
    plan = TablePlan(
        as_title(layout.title) or as_title(goal),
        columns,
        (heading or as_title(layout.heading) or NAMES_HEADING, *given),
        topic=layout.topic[:LONGEST_TOPIC],
        language=language_tag(layout.language),
    )
    if not rows and layout.rows_from == "documents" and request.docs:
        plan = replace(plan, rows_from="documents", header=(DOCUMENTS_HEADING,))
    elif unnamed or not rows:
        each, queries = layout.each or asked_for_in(goal), as_queries(layout.queries or [goal])
        plan = replace(plan, rows_from="research", each=each, queries=queries)
    return replace(plan, unjudged=_models_own(plan, state)), rows


def as_title(text: str) -> str:
    return " ".join(text.split())[:LONGEST_TITLE]


def asked_for_in(message: str) -> str:
    """What a thing must be to get a row, where the model has not said."""
    return f"one of the things that this asks for: {message}"


def proposed_rows(layout: Layout, state: AgentState) -> tuple[list[str], list[str]]:
    """Of the rows that the model takes for the user's, those that are, and the others."""
    if state.request.rows or layout.rows_from != "user":
        return [], []
    return by_whether_typed(layout.rows, state)


def by_whether_typed(texts: Iterable[str], state: AgentState) -> tuple[list[str], list[str]]:
    """Those whose words the user has typed, and those that are the model's own."""
    said = "\n".join([state.request.goal, *state.steering])
    texts = list(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
    typed = [text for text in texts if is_worded_from(text, said)]
    return typed, [text for text in texts if text not in typed]


def _models_own(plan: TablePlan, state: AgentState) -> tuple[str, ...]:
    """A title counts even in the goal's words: it may assert what the goal only asks."""
    request = state.request
    given = {as_title(request.goal), NAMES_HEADING, DOCUMENTS_HEADING, *request.header}
    given.update(Column.parse(typed).name for typed in request.columns)
    typed, own = by_whether_typed([plan.header[0], *(c.name for c in plan.columns)], state)
    given.update(typed)
    return tuple(text for text in dict.fromkeys([plan.title, *own]) if text not in given)


def _given_rows(
    layout: Layout, request: MissionRequest, columns: Sequence[Column], named: Sequence[str]
) -> tuple[list[str], tuple[Row, ...]]:
    """The header and rows of the rows file, or the things that the goal names."""
    header, lines = request.header or ("",), request.rows
    if request.header and layout.header_is_row:
        header, lines = ("",) * len(header), (header, *lines)
    if not lines:
        lines = tuple((name,) for name in named)
    kept = _kept_columns(header, lines, columns)
    rows = (Row(n, line[0], tuple(line[k] for k in kept)) for n, line in enumerate(lines, 1))
    return [header[n] for n in (0, *kept)], tuple(rows)


def _kept_columns(
    header: Sequence[str], lines: Sequence[Sequence[str]], columns: Sequence[Column]
) -> list[int]:
    """All after the names, but for any that was left blank to be filled."""
    asked = {column.name.casefold() for column in columns}
    return [
        n
        for n in range(1, len(header))
        if header[n].casefold() not in asked or any(line[n] for line in lines)
    ]


def as_queries(proposed: Sequence[str]) -> tuple[str, ...]:
    return tuple(query[:LONGEST_QUERY] for query in proposed[:MOST_QUERIES] if query)


def _columns(proposed: Sequence[ProposedColumn], typed: Sequence[str]) -> tuple[Column, ...]:
    by_name = {column.name.casefold(): column for column in map(ProposedColumn.as_column, proposed)}
    if not typed:
        return tuple(by_name.values())
    columns = []
    for column in map(Column.parse, typed):
        same = by_name.get(column.name.casefold(), column)
        columns.append(replace(column, form=same.form, keywords=same.keywords))
    return tuple(columns)


async def amend(message: str, table: TableState, model: Model) -> Amendment:
    assert table.plan
    names = [row.name for row in table.rows if not row.is_private][:ROWS_SHOWN_IN_A_TURN]
    shown = listed("Its columns", map(str, table.columns))
    shown += listed(f"Of its {len(table.rows)} rows", names)
    messages = prompt(
        "amender", title=table.plan.title, table=shown, message=message, columns=COLUMN
    )
    return await model.ask_for(Amendment, Request("amender", messages))


def plain_amendment(message: str) -> Amendment:
    """The fallback, which knows "add column NAME: question", "add rows A; B" and "remove …"."""
    if not (typed := TYPED_CHANGE.fullmatch(message)):
        return Amendment()
    names = [name.strip() for name in re.split(r"[;\n]", typed[3]) if name.strip()]
    match typed[1].lower(), typed[2].lower():
        case "add", "column":
            columns = [column for column in map(Column.parse, names) if column.name]
            return Amendment(
                columns=[ProposedColumn(name=c.name[:100], question=c.question) for c in columns]
            )
        case "add", _:
            return Amendment(rows=names)
        case _, "column":
            return Amendment(drop_columns=names)
    return Amendment(drop_rows=names)
