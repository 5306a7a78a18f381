"""The Executor: one step's loop of reading, taking notes and searching on."""

import json

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.request import Step
from scout_agent.llm.acting import act
from scout_agent.llm.client import Model
from scout_agent.llm.reply import Json, ToolCall
from scout_agent.llm.request import Request
from scout_agent.roles.prompting import listed, prompt
from scout_agent.sources.shelf import Label
from scout_agent.text.terms import terms
from scout_agent.tools import reading
from scout_agent.tools.calculator import CALCULATOR
from scout_agent.tools.desk import Desk
from scout_agent.tools.notes import SAVE_NOTE, keep
from scout_agent.tools.registry import Observation, Registry, Workspace

SURE_PLACES = 5  # a passage ranked lower must hold much of what the best one holds
CHARS_AT_HAND, CHARS_FOR_FOLLOW_UP, CHARS_FOR_DIGEST = 900, 7000, 4000


def equip(desk: Desk, step: int, question: str) -> Registry:
    tools = [reading.WEB_SEARCH, reading.FETCH_PAGE, SAVE_NOTE, CALCULATOR]
    tools += [reading.WIKIPEDIA] if desk.wikipedia else []
    recalls = desk.memory and desk.request.uses_web and desk.request.kind != "refresh"
    tools += [reading.MEMORY_SEARCH] if recalls else []
    return Registry(Workspace(desk, step, question), tools)


def calls_to(tool: str, argument: str, values: list[str]) -> list[ToolCall]:
    return [ToolCall("", tool, json.dumps({argument: value})) for value in values]


async def execute(step: Step, desk: Desk, model: Model | None, turns: int) -> None:
    tools = equip(desk, step.id, step.question)
    opening = await _open(step, tools, bool(model))
    try:
        summary = await _converse(step, tools, model, turns, opening) if model else ""
    except ModelError as error:
        await quote_best_passages(step, desk)
        desk.emit(ev.StepFinished(step.id, "failed", str(error)))
        return
    # An empty hand from a model that has never called a tool natively proves little.
    if not model or model.calls_tools != "natively":
        await quote_best_passages(step, desk)
    claims = [note.claim for note in desk.state.notes_of(step.id) if not note.is_bare_quote]
    summary = " ".join(summary.split() or claims[:2])
    desk.emit(ev.StepFinished(step.id, "done", summary[:600] + "…" * (len(summary) > 600)))


async def quote_best_passages(step: Step, desk: Desk) -> None:
    """The Executor's fallback: a step without notes takes the best passages as they are."""
    if any(
        desk.state.sources[n.quotes[0].source].origin != "memory"
        for n in desk.state.notes_of(step.id)
    ):
        return
    noted = {quote for note in desk.state.notes.values() for quote in note.quotes}
    chars = max(CHARS_FOR_DIGEST // len(desk.state.steps), 1200)
    labels = await desk.shelf.best(" ".join([step.question, *step.queries]), chars)
    if _coverage(step.question, labels, desk) >= 1 / 3:
        shares = [_coverage(step.question, [label], desk) for label in labels]
        for place, quote in enumerate(map(desk.shelf.quote, labels)):
            if quote not in noted and (place < SURE_PLACES or shares[place] > max(shares) * 0.6):
                keep(desk, step.id, quote.text, [quote])


def _coverage(question: str, labels: list[Label], desk: Desk) -> float:
    quotes = map(desk.shelf.quote, labels)
    wanted = set(terms(question))
    found = {term for quote in quotes for term in terms(f"{quote.context} {quote.text}")}
    return len(wanted & found) / max(len(wanted), 1)


async def _open(step: Step, tools: Registry, has_model: bool) -> list[Observation]:
    """Search and read before the first turn, which spares the model a turn of asking for it."""
    space, desk = tools.space, tools.space.desk
    queries = list(step.queries or ([] if step.needs and has_model else [step.question[:400]]))
    chars = CHARS_AT_HAND
    if desk.request.kind == "ask" and step.origin == "plan":
        chars = CHARS_FOR_FOLLOW_UP
        stored = await desk.shelf.best(step.question, CHARS_AT_HAND)
        if (has_model and stored) or _coverage(step.question, stored, desk) >= 2 / 3:
            queries = []
    # Whoever has seen local text writes no web query: only the first plan and the user have not.
    space.may_query_web = not desk.request.docs or step.origin in ("plan", "user")
    calls = calls_to("web_search", "query", queries)
    calls += calls_to("fetch_page", "source", desk.given_addresses()[:5])
    seen = await tools.dispatch(calls)
    space.may_query_web = not desk.request.docs
    if has_model and (at_hand := await desk.shelf.best(step.question, chars, without=space.shown)):
        seen.append(reading.show(space, at_hand, ""))
    return seen


async def _converse(
    step: Step, tools: Registry, model: Model, turns: int, opening: list[Observation]
) -> str:
    state = tools.space.desk.state
    turns += bool(step.needs and not step.queries)
    background = _background(step, tools.space.desk)

    def first(passages: list[str]) -> list[Json]:
        shown = "\n\n".join(passages) or "Nothing has been searched for yet."
        return prompt(
            "executor", state, background=background, question=step.question, passages=shown
        )

    messages = first([seen.text for seen in opening])
    gists = {1: first([seen.gist or seen.text for seen in opening])[1]["content"]}
    definitions = [tool.definition for tool in tools.tools.values()]
    # One turn more is granted only to a step that would otherwise end with nothing saved.
    for turn in range(1, turns + 2):
        last = turn >= turns
        messages[-1]["content"] += _reminder(turn, turns)
        request = Request("executor", messages, "low", step.id, tools=definitions)
        reply = await act(model, request, {"passages": tools.space.citable()})
        calls = [call for call in reply.calls if not last or call.name == SAVE_NOTE.name]
        seen = await tools.dispatch(calls)
        saved = [o.ok for call, o in zip(calls, seen, strict=True) if call.name == SAVE_NOTE.name]
        # Many models send no text beside calls; one that makes several at once and searches no
        # further has finished all the same.
        concluded = len(saved) == len(calls) and all(saved) and (reply.text or len(saved) > 1)
        if concluded or not calls or (last and (any(saved) or not saved or turn > turns)):
            return reply.text
        if saved and all(saved):
            for index, gist in gists.items():
                messages[index]["content"] = gist
        reply.calls = calls
        messages.append(reply.message())
        for call, observation in zip(calls, seen, strict=True):
            gists[len(messages)] = observation.gist or observation.text
            messages.append({"role": "tool", "tool_call_id": call.id, "content": observation.text})
    raise AssertionError("the last turn returns")


def _reminder(turn: int, turns: int) -> str:
    if turn < turns:
        return f"\n\nThis is turn {turn} of at most {turns}."
    if turns == 1:
        return "\n\nThis is your only turn: save your notes. They will serve as the summary."
    return "\n\nThis is your last turn: save your notes and write the summary."


def _background(step: Step, desk: Desk) -> str:
    state = desk.state
    busy = (other for other in state.steps_with("pending", "running") if other.id != step.id)
    done = (f"{s.question} {state.steps[s.id].summary}" for s in state.steps_with("done"))
    notes = (note for number in (*step.needs, step.id) for note in state.notes_of(number))
    return (
        listed("Others look into", (other.question for other in busy))
        + listed("Already answered", done)
        + listed("Already saved", (f"n{note.id}: {note.claim}" for note in notes))
        + (f"It follows up on: {state.request.follows}\n" if state.request.follows else "")
    )
