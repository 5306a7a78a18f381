"""The Reflector: lessons from how the mission went, and the findings worth keeping."""

from collections import Counter

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.report.citing import on_one_line
from scout_agent.report.evidence import Finding, readings
from scout_agent.roles.prompting import prompt
from scout_agent.text.matching import match


class Lessons(Shape):
    lessons: list[str] = []


async def reflect(journal: Journal, model: Model) -> tuple[str, ...]:
    messages = prompt("reflector", goal=journal.state.request.goal, record=_record(journal))
    given = await model.ask_for(Lessons, Request("reflector", messages))
    return tuple(" ".join(lesson.split()) for lesson in given.lessons if 0 < len(lesson) <= 300)[:3]


def _record(journal: Journal) -> str:
    """Counts, and only such words as were written before any page was read.

    Lessons go into later prompts, so a page must have no way to put a word into one.
    """
    state, lines = journal.state, []
    calls = Counter(
        e.step for e in journal.events if isinstance(e, ev.ToolCalled) and e.tool != "save_note"
    )
    read = Counter(e.step for e in journal.events if isinstance(e, ev.SourceRead))
    failed = Counter(e.step for e in journal.events if isinstance(e, ev.SourceFailed))
    for number, entry in state.steps.items():
        step = entry.step
        planned = f"{step.question} Queries: {'; '.join(step.queries) or 'none'}."
        what = planned if step.origin in ("plan", "user") else "(set later, as the plan fell short)"
        lines.append(
            f"Step {number}: {what} {entry.status.capitalize()}, with {calls[number]} look-ups,"
            f" {read[number]} pages read, {failed[number]} unreadable,"
            f" {len(state.notes_of(number))} notes."
        )
    return "\n".join(lines)


def findings(state: AgentState) -> tuple[Finding, ...]:
    """The freshly read quotes of the report's facts, in its words where one quote backs them."""
    found = []
    for claim in state.report.claims if state.report else []:
        for quote in claim.quotes:
            source = state.sources[quote.source]
            if source.origin == "memory" or source.is_users_message or source.metadata.query:
                continue
            is_whole = match(claim.in_context, readings([quote], state.sources)).ok
            words = claim.in_context if is_whole else on_one_line(quote.text)
            about = (source.url, source.title, source.retrieved, source.published)
            found.append(Finding(words, quote.text, *about, quote.context, source.metadata))
    return tuple(dict.fromkeys(found))
