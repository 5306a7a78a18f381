"""Puts the report together; quotes stand in wherever no checked prose was written."""

from collections.abc import Iterable
from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.request import Outline, Section
from scout_agent.journal.state import AgentState, StepState
from scout_agent.report.blocks import Block, Heading, Prose, Report, Sentence, assemble
from scout_agent.report.draft import cite
from scout_agent.report.evidence import Note
from scout_agent.roles.checker import invents_nothing
from scout_agent.text.terms import terms
from scout_agent.text.wording import count

DIGEST = "No model wrote this digest: it holds passages from the sources, word for word."
MAX_OPEN_QUESTIONS = 4
REWORDED = 0.6  # the share of its words that a question has in common with a rewording


def compose(state: AgentState, gaps: Iterable[str] = ()) -> Report:
    assert state.outline
    outline = _safely_worded(state.outline, state)
    answer, *body = outline.sections
    is_digest, missing = not state.has_prose, shortfall(state)
    blocks = (
        _section(answer, state, is_digest)
        if not body or (state.is_written(0) and not is_digest)
        else []
    )
    for section in body:
        blocks += [Heading(section.heading), *_section(section, state, is_digest)]
    if questions := _open_questions(state, gaps):
        blocks += [Heading(outline.questions_heading), Prose((Sentence(outline.questions_lead),))]
        blocks += [Prose((Sentence(question),), "bullet") for question in questions]
    goal = " ".join(state.request.goal.split())
    title = outline.title or (goal if len(goal) <= 160 else f"{goal[:159]}…")
    return replace(
        assemble(f"Digest of quotes: {title}" if is_digest else title, blocks, state.sources),
        mode="digest" if is_digest else "model",
        notice=" ".join(
            filter(None, [DIGEST * is_digest, missing and f"Partial report. {missing}"])
        ),
        missing=missing,
        removed=tuple(r for _, checked in sorted(state.sections.items()) for r in checked.removed),
        sources_heading=outline.sources_heading,
    )


def _safely_worded(outline: Outline, state: AgentState) -> Outline:
    def safe(text: str, otherwise: str) -> str:
        return text if text and invents_nothing(text, state) else otherwise

    return replace(
        outline,
        title=safe(outline.title, ""),
        sections=tuple(replace(s, heading=safe(s.heading, "Findings")) for s in outline.sections),
        questions_heading=safe(outline.questions_heading, Outline.questions_heading),
        questions_lead=safe(outline.questions_lead, Outline.questions_lead),
        sources_heading=safe(outline.sources_heading, Outline.sources_heading),
    )


def unresearched(state: AgentState) -> list[StepState]:
    return [e for e in state.steps.values() if e.status == "failed" and e.step.origin != "critic"]


def shortfall(state: AgentState) -> str:
    """What keeps the report from being whole, and why; empty if nothing does."""
    assert state.outline
    if not state.notes:
        return "Today's research found nothing."
    failed = unresearched(state)
    sections = state.outline.sections if state.model else ()
    unwritten = [s for s in sections if not state.is_written(s.id) or not state.has_prose]
    causes = [entry.summary for entry in failed] + [_why_unwritten(s, state) for s in unwritten]
    if not state.read_afresh and state.request.kind != "ask":
        causes.insert(0, "No page could be read today, so this rests on recalled findings alone.")
    lists = {
        "Not fully researched": [entry.step.question for entry in failed],
        "Not written": [section.heading or "the answer" for section in unwritten],
    }
    told = (
        f"{what}: {'; '.join(n.rstrip('.?') for n in names)}."
        for what, names in lists.items()
        if names
    )
    return " ".join([*dict.fromkeys(causes), *told])


def _why_unwritten(section: Section, state: AgentState) -> str:
    if not (checked := state.sections.get(section.id)):
        return "The time limit was reached."
    return checked.failure or "What the model wrote did not pass the checks."


def why_nothing(state: AgentState, events: Iterable[ev.Event]) -> str:
    failures = [e.summary for e in events if isinstance(e, ev.ToolReturned) and not e.ok]
    stopped = [entry.summary for entry in state.steps.values() if entry.status == "failed"]
    if state.read_afresh:
        cause = (
            f"Nothing in the {count(len(state.read_afresh), 'source')} read bears on the question."
        )
    elif state.unreadable:
        reasons = list(dict.fromkeys(state.unreadable.values()))
        cause = f"No source could be read ({'; '.join(reasons[:3])})."
    else:
        cause = failures[0] if failures else "" if stopped else "The searches found nothing."
    return " ".join(filter(None, ["No notes, so no report.", *stopped[:1], cause]))


def _section(section: Section, state: AgentState, is_digest: bool) -> list[Block]:
    if state.is_written(section.id) and not is_digest:
        return list(state.sections[section.id].blocks)
    notes = (state.notes[number] for number in section.notes)
    alone = {q: Note(note.id, note.step, q.text, (q,)) for note in notes for q in note.quotes}
    return [
        Prose((Sentence(_on_one_line(note.claim), cite([note]), "supported", 1),), "quote")
        for note in alone.values()
    ]


def _on_one_line(quote: str) -> str:
    lines = quote.splitlines()
    if all(line.startswith("|") for line in lines):
        quote = "; ".join(line.strip("| ").replace(" | ", " · ") for line in lines)
    return " ".join(quote.split())


def _open_questions(state: AgentState, gaps: Iterable[str]) -> list[str]:
    """The outline's, or else the steps that found nothing; then the critic's."""
    assert state.outline
    tried = state.steps_with("done", "skipped", "failed") if len(state.steps) > 1 else []
    unanswered = [step.question for step in tried if not state.notes_of(step.id)]
    asked: list[str] = []
    for group in (state.outline.open_questions or unanswered, gaps):
        earlier = [set(terms(question)) for question in asked]
        asked += [q for q in group if _is_question(q, state) and not _rewords(q, earlier)]
    return list(dict.fromkeys(asked))[:MAX_OPEN_QUESTIONS]


def _is_question(text: str, state: AgentState) -> bool:
    return text.endswith(("?", "？", "؟")) and invents_nothing(text, state)


def _rewords(question: str, earlier: list[set[str]]) -> bool:
    own = set(terms(question))
    return any(len(own & other) >= REWORDED * min(len(own), len(other)) for other in earlier)
