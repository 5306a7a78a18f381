"""The Editor: turns objections, or a reader's message, into edits or an answer."""

from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import AliasChoices, Field, ValidationError

from scout_agent.errors import ModelError
from scout_agent.journal.plan import Objection
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape, parse, schema_of, terse_schema
from scout_agent.llm.reply import Reply
from scout_agent.llm.request import Request
from scout_agent.report.draft import Draft
from scout_agent.report.edits import Edit, as_written, holds_words, place_in
from scout_agent.report.marks import Notes
from scout_agent.roles.material import Material
from scout_agent.roles.planner import PlannedStep
from scout_agent.roles.prompting import (
    fitted,
    goal_of,
    language_of,
    listed,
    sources_at_hand,
    standing_instructions,
)
from scout_agent.text.figures import check_figures
from scout_agent.text.wording import set_off

NO_MORE_RESEARCH = "The research is done: give no steps."
DOES_NOT_FIT = "named no single place or range, lacked a field, or gave words not found once there"
ONLY_ANSWER = "The report is a table, which you cannot change here: give an answer, or steps."


class GivenEdit(Shape):
    at: str
    do: Literal["replace", "before", "after", "delete", "move"] = "replace"
    old: str = ""
    text: str = Field("", validation_alias=AliasChoices("text", "new"))
    to: int = 0


class Mending(Shape):
    edits: list[GivenEdit] = []


class Renaming(Shape):
    n: int
    title: str


class Turn(Shape):
    answer: str = ""
    edits: list[GivenEdit] = []
    rewrite: bool = False
    steps: list[PlannedStep] = []
    request: str = ""
    change: bool = False
    language: str = ""
    drop_sources: list[int] = []
    rename_sources: list[Renaming] = []

    @property
    def is_change(self) -> bool:
        is_promised = self.change and not self.answer
        return bool(
            is_promised or self.edits or self.rewrite or self.drop_sources or self.rename_sources
        )


async def mend(
    draft: Draft, objections: Sequence[Objection], state: AgentState, model: Model, notes: Material
) -> list[Edit]:
    messages = fitted(
        "mender",
        "notes",
        notes.text,
        goal=goal_of(state),
        language=language_of(state),
        report=as_written(draft, state.notes, is_numbered=True),
        objections=_listed(objections),
    )
    given = await model.ask_for(Mending, Request("editor", messages, schema=terse_schema(Mending)))
    return list(filter(None, (as_edit(one, draft, state.notes) for one in given.edits)))


async def take_turn(
    draft: Draft,
    objections: Sequence[Objection],
    state: AgentState,
    model: Model,
    notes: Material,
    overview: str,
    watch: Callable[[str], None],
) -> Turn:
    """`watch` is told an answer as it grows. A reply that cannot be acted on is asked for again."""
    assert state.inherited
    report, request = state.inherited.report, state.request
    exchanges = (
        f"The reader: {set_off(e.asked)}\nYou: {set_off(e.answered or '(changed the report)')}\n"
        for e in state.inherited.exchanges
    )
    sources = (
        f"{n}: {s.title} ({s.site})" for n, s in enumerate(report.sources if report else (), 1)
    )
    rules = [*[ONLY_ANSWER] * request.follows_table, *[NO_MORE_RESEARCH] * bool(state.turn)]
    values = {
        "topic": state.inherited.topic + standing_instructions(state),
        "scope": sources_at_hand(overview) + _scope(state),
        "report": as_written(draft, state.notes, is_numbered=True) or "There is none yet.",
        "sources": listed("Its list of sources", sources) + _listed(objections),
        "exchanges": "".join(exchanges),
        "message": set_off(request.goal),
    }

    def watch_answer(reply: Reply) -> None:
        if '"answer"' in reply.text[:20] and isinstance(data := parse(reply.text), dict):
            watch(str(data.get("answer") or ""))

    complaint = ""
    for _ in range(2):
        messages = fitted(
            "editor", "notes", notes.text, rules=" ".join([*rules, complaint]), **values
        )
        schema = schema_of(Turn, all_required=False)
        reply = await model.ask(Request("editor", messages, schema=schema), watch_answer)
        try:
            turn = Turn.model_validate(parse(reply.text))
        except ValidationError:
            complaint = "Your last reply was not the JSON that is asked for."
            continue
        complaint = _complaint(turn, draft, state)
        if reply.is_cut:
            complaint = "Your last reply was too long: be briefer, or set rewrite."
        if not complaint:
            return turn
    raise ModelError("The model gave neither an answer nor a change that fits the report.")


def as_edit(given: GivenEdit, draft: Draft, notes: Notes) -> Edit | None:
    """None if it does not fit the draft."""
    place = place_in(draft, given.at)
    if not place or not 0 <= given.to <= len(draft):
        return None
    needed = {"delete": "do", "move": "to"}.get(given.do, "text")
    if needed not in given.model_fields_set:
        return None
    if given.do == "move":
        fits = not place.parts and not place.first <= given.to <= place.last
        return Edit(place, "move", to=given.to) if fits else None
    if given.do == "delete" or (given.do == "replace" and not (given.text or given.old)):
        edit = Edit(place, "replace" if given.old else "delete", old=given.old)
    else:
        edit = Edit(place, given.do, given.text, given.old if given.do == "replace" else "")
    return edit if not edit.old or holds_words(draft, edit, notes) else None


def _complaint(turn: Turn, draft: Draft, state: AgentState) -> str:
    assert state.inherited
    if turn.is_change and (state.request.follows_table or not draft):
        return "Your last reply changed what cannot be changed."
    if unfit := [given.at for given in turn.edits if not as_edit(given, draft, state.notes)]:
        return f"Your last edit at {unfit[0]} {DOES_NOT_FIT}."
    listed_sources = len(state.inherited.report.sources) if state.inherited.report else 0
    numbers = [*turn.drop_sources, *(renaming.n for renaming in turn.rename_sources)]
    if not all(1 <= number <= listed_sources for number in numbers):
        return "Your last reply named a source that is not in the list."
    for renaming in turn.rename_sources:
        assert state.inherited.report
        old = state.inherited.report.sources[renaming.n - 1].title
        # A title is read as part of its source's quotes, so it can back a figure.
        if check_figures(renaming.title, [old, state.request.goal]).absent:
            return "Your last reply put a figure of its own into a source's title."
    may_research = turn.steps and not state.turn
    if not (turn.answer or turn.edits or turn.rewrite or numbers or may_research):
        return "Your last reply held no answer and no edit."
    return ""


def _listed(objections: Sequence[Objection]) -> str:
    return listed("Objections", (f"{one.place or 'Anywhere'}: {one.text}" for one in objections))


def _scope(state: AgentState) -> str:
    if state.request.uses_web:
        return "Research can use the web."
    return "Research cannot use the web, unless the reader adds it with --web."
