"""The Executor: one step's conversation of reading, taking notes and searching on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_agent.llm.acting import act
from scout_agent.llm.client import Model
from scout_agent.llm.reply import Json, Reply, ToolCall
from scout_agent.llm.request import Request, tokens_in
from scout_agent.roles.prompting import goal_of, listed, prompt
from scout_agent.sources.ranking import in_turns
from scout_agent.sources.store import Label
from scout_agent.tools.notes import SAVE_NOTE
from scout_agent.tools.reading import arrivals
from scout_agent.tools.showing import laid_out
from scout_agent.tools.tool import Observation
from scout_agent.tools.toolbox import Toolbox

MOST_CHARS_A_TURN = 48_000
MOST_EXTRA_TURNS = 3  # for notes that were cut off or refused
CUT_OFF = "Your reply was cut off. Save the notes that were still to come."
ARRIVED = "Slow pages from your earlier searches have now arrived:"
LAST_TURN = "This is your last turn: save your notes and write your message."


@dataclass
class Turn:
    """What the model said, and what it was shown in return. The first turn has no reply."""

    seen: list[Observation]
    reply: Reply | None = None
    is_put_away: bool = False  # notes have been taken from its passages
    reminder: str = ""
    arrived: Observation | None = None  # slow pages of an earlier search

    @property
    def passages(self) -> list[Label]:
        """The best of each observation before the second best of any."""
        seen = [*self.seen, self.arrived] if self.arrived else self.seen
        return in_turns(observation.passages for observation in seen)

    @property
    def saves(self) -> list[Observation]:
        pairs = zip(self.reply.calls if self.reply else (), self.seen, strict=False)
        return [seen for call, seen in pairs if call.name == SAVE_NOTE.name]

    @property
    def has_notes_to_mend(self) -> bool:
        return bool(self.reply and self.reply.is_cut) or not all(seen.ok for seen in self.saves)

    def finished_the_step(self) -> bool:
        assert self.reply
        if self.has_notes_to_mend or len(self.saves) < len(self.reply.calls):
            return False
        # Many models send no text beside calls; one that saves several notes at once and searches
        # no further has finished all the same.
        return bool(self.reply.text) or len(self.saves) != 1


@dataclass
class Conversation:
    step: Step
    toolbox: Toolbox
    model: Model
    turns: list[Turn] = field(default_factory=list)
    background: str = ""
    fitted: set[Label] = field(default_factory=set)  # the passages that some prompt had room for

    async def run(self, opening: list[Observation], most_turns: int) -> str:
        """Returns the model's last words. Any turn past `most_turns` only saves notes."""
        self.turns = [Turn(opening)]
        self.background = _background(self.step, self.toolbox.context.journal.state)
        for number in range(1, most_turns + MOST_EXTRA_TURNS + 1):
            is_last = number >= most_turns
            self._remind(
                LAST_TURN if is_last else f"This is turn {number} of at most {most_turns}."
            )
            turn = await self._take_turn(may_search=not is_last)
            assert turn.reply
            if turn.finished_the_step() or (
                is_last and not self._deserves_more(turn, number - most_turns)
            ):
                return turn.reply.text
            if turn.saves and not turn.has_notes_to_mend:
                for earlier in self.turns:
                    earlier.is_put_away = True
            await self._add_arrivals(turn)
            self.turns.append(turn)
        text = f"Notes on “{self.step.question}” were cut off, and some may be missing."
        self.toolbox.context.journal.notice(text, changes_answer=True)
        return ""

    async def _add_arrivals(self, turn: Turn) -> None:
        if turn.seen and (arrived := await arrivals(self.toolbox.context)):
            self.toolbox.context.shown.update(arrived)
            turn.arrived = Observation("", passages=tuple(arrived))

    @staticmethod
    def _deserves_more(turn: Turn, extra_turns: int) -> bool:
        """Cut-off notes are always asked for again, and refused ones once."""
        assert turn.reply
        return turn.reply.is_cut or (turn.has_notes_to_mend and not extra_turns)

    def _remind(self, reminder: str) -> None:
        latest = self.turns[-1]
        latest.reminder = (
            f"{CUT_OFF} {reminder}" if latest.reply and latest.reply.is_cut else reminder
        )

    async def _take_turn(self, may_search: bool) -> Turn:
        def allowed(calls: Sequence[ToolCall]) -> list[ToolCall]:
            return [call for call in calls if may_search or call.name == SAVE_NOTE.name]

        def search_early(reply: Reply) -> None:
            for call in allowed(reply.whole_calls):
                if call.name != SAVE_NOTE.name:
                    self.toolbox.start(call)

        context = self.toolbox.context
        definitions = [tool.definition for tool in self.toolbox.tools.values()]
        request = Request("executor", self._messages, "low", self.step.id, tools=definitions)
        citable = [
            *map(str, sorted(context.shown)),
            *(f"n{n}" for n in context.journal.state.notes),
        ]
        reply = await act(self.model, request, {"passages": citable}, search_early)
        reply.calls = allowed(reply.whole_calls)
        return Turn(await self.toolbox.dispatch(reply.calls), reply)

    def _messages(self, room: int) -> list[Json]:
        """With as many passages as fit: the newest turn's before older ones, the best first."""
        context = self.toolbox.context
        open_turns = (turn for turn in reversed(self.turns) if not turn.is_put_away)
        wanted = [label for turn in open_turns for label in turn.passages]
        chars = MOST_CHARS_A_TURN
        while True:
            shown = context.searcher.store.within(wanted, chars)
            messages = self._with_passages(set(shown))
            if not shown or tokens_in(messages) <= room:
                break
            chars = chars * 2 // 3
        # What was left out can still be fetched.
        self.fitted.update(shown)
        context.shown.difference_update(wanted)
        context.shown.update(self.fitted)
        return messages

    def _with_passages(self, shown: set[Label]) -> list[Json]:
        state = self.toolbox.context.journal.state
        first, *later = self.turns
        passages = "\n\n".join(filter(None, (self._told(seen, shown) for seen in first.seen)))
        messages = prompt(
            "executor",
            goal=goal_of(state),
            background=self.background,
            question=self.step.question,
            covers=listed("It must cover", self.step.covers),
            passages=f"{passages or 'Nothing has been searched for yet.'}\n\n{first.reminder}",
        )
        for turn in later:
            assert turn.reply
            if turn.reply.calls:
                messages.append(turn.reply.message())
            for call, seen in zip(turn.reply.calls, turn.seen, strict=True):
                told = self._told(seen, shown)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": told})
            if turn.arrived:
                messages[-1]["content"] += f"\n\n{ARRIVED}\n{self._told(turn.arrived, shown)}"
            messages[-1]["content"] += f"\n\n{turn.reminder}"
        return messages

    def _told(self, seen: Observation, shown: set[Label]) -> str:
        context = self.toolbox.context
        sources = context.journal.state.sources
        labels = [label for label in seen.passages if label in shown]
        away = dict.fromkeys(label.source for label in seen.passages if not labels)
        lines = [f"Source {number}: {sources[number].title} (passages put away)" for number in away]
        lines += [laid_out(labels, context.searcher.store, sources), seen.text]
        return "\n".join(filter(None, lines))


def _background(step: Step, state: AgentState) -> str:
    busy = (other for other in state.steps_with("pending", "running") if other.id != step.id)
    done = (f"{s.question} {state.steps[s.id].summary}" for s in state.steps_with("done"))
    notes = (note for number in (*step.needs, step.id) for note in state.notes_of(number))
    return (
        listed("Others look into", (other.question for other in busy))
        + listed("Already answered", done)
        + listed("Already saved", (f"n{note.id}: {note.claim}" for note in notes))
    )
