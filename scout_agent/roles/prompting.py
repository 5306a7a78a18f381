"""Prompts are files. Above the line of three dashes is the system message, which varies little."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib.resources import files
from string import Template

from scout_agent.journal.state import AgentState
from scout_agent.llm.reply import Json
from scout_agent.report.evidence import Note, Quote
from scout_agent.tools.reading import byline


@cache
def _templates(role: str) -> list[Template]:
    text = (files("scout_agent.roles") / "prompts" / f"{role}.md").read_text("utf-8")
    return [Template(part) for part in text.split("\n---\n")]


def prompt(role: str, state: AgentState | None = None, **values: object) -> list[Json]:
    if state:
        wishes = "".join(f"\nThe user has since asked: {line}" for line in state.steering)
        values = {
            "today": date.today().isoformat(),
            "goal": state.request.goal + wishes,
            "language": state.request.language or "the language of the goal",
        } | values
    system, user = (template.substitute(values).strip() for template in _templates(role))
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def listed(heading: str, lines: Iterable[str]) -> str:
    items = "".join(f"- {line}\n" for line in lines)
    return f"{heading}:\n{items}" if items else ""


def progress(state: AgentState) -> str:
    lines = []
    for number, entry in state.steps.items():
        if entry.status != "dropped":
            needs = f", needs {list(entry.step.needs)}" if entry.step.needs else ""
            status = "not started" if entry.status == "pending" else entry.status
            lines.append(f"Step {number} ({status}{needs}): {entry.step.question} {entry.summary}")
    return "\n".join(lines)


def with_quotes(notes: Iterable[Note], state: AgentState) -> str:
    lines, first_seen = [], dict[Quote, int]()
    for note in notes:
        lines.append(f"[n{note.id}] {note.claim}" if not note.is_bare_quote else f"[n{note.id}]")
        lines += [f"  Calculated: {note.calculation}"] if note.calculation else []
        for quote in note.quotes:
            if first_seen.setdefault(quote, note.id) != note.id:
                lines.append(f"  Quote as in n{first_seen[quote]}")
            else:
                about = " § ".join(
                    filter(None, (byline(state.sources[quote.source]), quote.context))
                )
                lines.append(f'  {about}: "{" ".join(quote.text.split())}"')
    return "\n".join(lines)
