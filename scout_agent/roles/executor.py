"""The Executor: one step's loop of reading passages, keeping some, and searching on."""

from collections.abc import Sequence

from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_agent.llm.acting import act
from scout_agent.llm.client import Model
from scout_agent.llm.reply import Reply, ToolCall
from scout_agent.llm.request import BYTES_PER_TOKEN, Request, tokens_in
from scout_agent.roles.depth import Scale
from scout_agent.roles.prompting import fitted, goal_of, listed, sources_at_hand
from scout_agent.sources.ranking import in_turns
from scout_agent.sources.searcher import Found
from scout_agent.sources.store import Label
from scout_agent.tools import showing
from scout_agent.tools.notes import SAVE_NOTE
from scout_agent.tools.tool import Observation
from scout_agent.tools.toolbox import Toolbox

MOST_EXTRA_TURNS = 4  # to see a query's result, or to mend a call
CHARS_A_SEARCH = 7000
LAST_TURN = "No further search can be made."
IS_NEEDED = "Another step waits for the answer: give it in save_note's `answer`."

Done = list[tuple[ToolCall, Observation]]


async def execute(toolbox: Toolbox, model: Model, scale: Scale, latest: Done) -> bool:
    """Whether the model came to choose among the passages.

    `latest` is the step's first look. Each turn sees the calls so far, but only new passages.
    """
    context, store = toolbox.context, toolbox.context.searcher.store
    done: Done = []
    passages: list[Label] = []
    searches_seen = 0
    for turn in range(1, scale.turns + MOST_EXTRA_TURNS + 1):
        done += latest
        searches, searches_seen = context.searches[searches_seen:], len(context.searches)
        found = await showing.best_unseen(context, searches)
        if turn > 1:  # a search for one missing point
            found = store.within(found, CHARS_A_SEARCH * len(searches))
        fetched = (observation.passages for _, observation in latest)
        passages = store.within(in_turns([passages, *fetched, found]), scale.turn_chars)
        may_read = turn < scale.turns
        reply = await _ask(toolbox, model, done, searches, passages, may_read)
        withheld = {tool.name for tool in toolbox.tools.values() if tool.reads and not may_read}
        calls = [call for call in reply.whole_calls if call.name not in withheld]
        if not calls and reply.whole_calls:
            return False
        latest = list(zip(calls, await toolbox.dispatch(calls), strict=True))
        saves = [observation.ok for call, observation in latest if call.name == SAVE_NOTE.name]
        if saves and all(saves) and not reply.is_cut:
            passages = []
        if len(saves) == len(latest) and all(saves) and not reply.is_cut:
            return True
    text = f"Research on “{context.step.question}” ran out of turns, and may lack something."
    context.journal.notice(text, changes_answer=True)
    return False


async def _ask(
    toolbox: Toolbox,
    model: Model,
    done: Done,
    searches: Sequence[Found],
    passages: list[Label],
    may_read: bool,
) -> Reply:
    context = toolbox.context
    state, store = context.journal.state, context.searcher.store
    shown = passages

    def as_many_as_fit(tokens: int) -> str:
        nonlocal shown
        chars = int(tokens * BYTES_PER_TOKEN)
        while True:
            shown = store.within(passages, chars)
            text = showing.laid_out(shown, store, state.sources) or "No new passages."
            if may_read:
                text += f"\n\n{showing.not_shown(context, searches, shown)}"
            if not shown or tokens_in(text) <= tokens:
                return text
            chars = chars * 3 // 4

    is_needed = any(context.step.id in other.needs for other in state.steps_with("pending"))
    messages = fitted(
        "executor",
        "passages",
        as_many_as_fit,
        goal=goal_of(state),
        background=sources_at_hand(context.searcher.overview()) + _others(context.step, state),
        question=context.step.question,
        covers=listed("It must cover", context.step.covers),
        done=listed("Your calls so far", [_told(toolbox, *one, may_read) for one in done]),
        reminder=" ".join([*[IS_NEEDED] * is_needed, *[LAST_TURN] * (not may_read)]),
    )
    context.shown.update(shown)
    store.seen.update(shown)
    store.readers.add(context.step.id)
    tools = [tool for tool in toolbox.tools.values() if may_read or not tool.reads]
    request = Request("executor", messages, step=context.step.id)
    request.tools = [tool.definition for tool in tools]
    return await act(model, request, {"passages": list(map(str, sorted(shown)))})


def _told(toolbox: Toolbox, call: ToolCall, seen: Observation, may_read: bool) -> str:
    subject = "" if call.name == SAVE_NOTE.name else f" “{toolbox.subject(call)}”"
    links = f"Links: {' '.join(seen.links)}" if seen.links and may_read else ""
    return f"{call.name}{subject}: {'' if seen.ok else 'Error: '}{seen.summary}. {seen.text}{links}"


def _others(step: Step, state: AgentState) -> str:
    busy = (other for other in state.steps_with("pending", "running") if other.id != step.id)
    done = (f"{s.question} {state.steps[s.id].summary}" for s in state.steps_with("done"))
    return listed("Others look into", (other.question for other in busy)) + listed("Done", done)
