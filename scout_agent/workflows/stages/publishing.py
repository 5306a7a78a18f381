"""Puts the report together, with quotes wherever no checked prose was written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from scout_agent.checking.drafts import NOT_JUDGED, faults_in, is_unjudged, standing
from scout_agent.export.markdown import to_markdown
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.report import removal
from scout_agent.report.blocks import Prose, Removed, Section, label
from scout_agent.report.draft import Draft, opening_of, statements_of, title_and_sections
from scout_agent.report.evidence import Quote
from scout_agent.report.labels import labels_for
from scout_agent.report.report import Report, assemble
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.wording import abridged, count
from scout_agent.workflows import digest
from scout_agent.workflows.stages.budget import OUT_OF_TIME
from scout_agent.workflows.stages.run import Run

LONGEST_TITLE = 160


def publish(journal: Journal, report: Report, shortfalls: Iterable[str] = ()) -> None:
    """It says under its title what could have changed its answer.

    `shortfalls` are work left undone, which a resumed mission takes up and tells again if it must.
    """
    for cause in dict.fromkeys(shortfalls):
        if cause not in (notice.text for notice in journal.state.notices if notice.changes_answer):
            journal.emit(ev.Noticed(cause, changes_answer=True, resumable=True))
    told = " ".join(notice.text for notice in journal.state.notices if notice.changes_answer)
    # One cause, such as a model's failure, may end several notices.
    if missing := " ".join(dict.fromkeys(told[a:b] for a, b in sentence_spans(told))):
        notice = f"{report.notice} {labels_for(report.language).partial} {missing}".strip()
        report = replace(report, notice=notice, missing=missing)
    journal.write(journal.folder.report, to_markdown(report))
    journal.emit(ev.ReportWritten(report))


def compose(run: Run, further: Iterable[Quote] = ()) -> tuple[Report, list[str]]:
    """The report from the draft less what has failed, and its shortfalls.

    `further` quotes are added at its end.
    """
    state, earlier = run.state, _version_before(run.state)
    language = state.language or (earlier.language if earlier else "")
    labels = labels_for(language, state.request.goal)
    draft, undone = standing(state, is_final=True)
    faults = faults_in(draft, state, is_final=True)
    left, gone = removal.without(draft, faults)
    unjudged = [s for s in statements_of(draft) if faults.get(s.id) == NOT_JUDGED]
    title, sections = title_and_sections(left, labels.findings)
    is_digest = not _has_own_words(left, state) and not (earlier and earlier.mode == "model")
    quotes = [*further, *(quote for statement in unjudged for quote in statement.quotes)]
    if is_digest and not earlier:
        title, sections, quotes = "", [], _own_quotes(state)
    elif state.draft_ending and state.draft_ending.failure and not earlier:
        quotes += _own_quotes(state)
    heading = labels.findings if sections and not is_digest else ""
    sections.append(Section(str(len(sections)), label(heading), tuple(digest.laid_out(quotes))))
    title = title or abridged(earlier.title if earlier else state.request.goal, LONGEST_TITLE)
    report = assemble(title, sections, state.sources, earlier.sources if earlier else ())
    removed = (Removed(s.in_context, gone[s.id]) for s in statements_of(draft) if s.id in gone)
    report = replace(report, removed=tuple(removed), language=language)
    if is_digest:
        title = title if earlier else f"{labels.digest_title}: {title}"
        report = replace(report, title=title, mode="digest", notice=labels.digest)
    shortfalls = [*_of_research(state), *_of_writing(run, draft, is_digest)]
    if unjudged:
        shortfalls += [run.judge.failure or OUT_OF_TIME, "What was not judged is given as quotes."]
    elif not is_digest and (lost := removal.lost_steps(draft, gone)):
        steps = "a step or a block of code" if lost == 1 else f"{lost} steps or blocks of code"
        shortfalls.append(f"The checks removed {steps}, so a procedure may be incomplete.")
    if undone and state.turn:
        shortfalls.append(f"A change failed its check and was undone: {undone[0].reason}.")
    return report, [*shortfalls, *unread_parts(state, report)]


def _has_own_words(draft: Draft, state: AgentState) -> bool:
    """A turn's answer may be no more than the word that it cannot be given."""
    prose = [piece for piece in draft if not (isinstance(piece, Prose) and piece.kind == "quote")]
    statements = statements_of(prose)
    if state.turn:
        return bool(opening_of(tuple(prose))) or any(s.verdict for s in statements)
    return any(s.verdict and (s.quotes or state.inherited) for s in statements)


def _own_quotes(state: AgentState) -> list[Quote]:
    """Of the notes that this mission's steps have kept."""
    return [quote for note in state.notes.values() if note.step for quote in note.quotes]


def _version_before(state: AgentState) -> Report | None:
    return state.inherited.report if state.inherited and state.is_revision else None


def _of_research(state: AgentState) -> Iterator[str]:
    if not (state.read_afresh or state.inherited):
        yield "No page could be read today, so this rests on recalled findings alone."
    failed = [e for e in state.steps.values() if e.status == "failed" and e.step.origin != "critic"]
    yield from (entry.summary for entry in failed)
    if failed:
        yield f"Not fully researched: {'; '.join(e.step.question.rstrip('.?') for e in failed)}."


def _of_writing(run: Run, draft: Draft, is_digest: bool) -> Iterator[str]:
    state, ending = run.state, run.state.draft_ending
    if not run.model or (state.is_revision and not (state.turn and state.turn.is_rewrite)):
        return
    if not ending:
        yield OUT_OF_TIME if run.budget.reached() else "No answer was written."
    elif ending.failure:
        yield f"The report was not written to its end. {ending.failure}"
    elif is_unjudged(state):
        yield run.judge.failure or OUT_OF_TIME
        if state.is_revision:
            yield "The report stays as it was."
    elif any(statement.is_gap for statement in opening_of(draft)[:1]):
        yield "What was asked for was not found, or could not be done."
    elif is_digest and not run.judge.failure:
        yield "What the model wrote did not pass the checks."
    elif any(faults_in(draft, state).get(statement.id) for statement in opening_of(draft)[:1]):
        yield "The sentence that gave the answer failed its check."
    if state.critique and any(objection.is_error for objection in state.critique.objections):
        yield "The critic found an error that was not mended, so check before you act on this."


def unread_parts(state: AgentState, report: Report) -> Iterator[str]:
    """Of the sources that it cites."""
    for source in report.sources:
        if unread := state.partly_read.get(source.id):
            yield f"Not read in {source.title}: {'; '.join(unread)}."


def tell_what_is_missing(journal: Journal) -> None:
    """At the end, since a later round may still have made good what an earlier one lacked."""
    state = journal.state
    if state.unreadable:
        sites = defaultdict(list)
        for number, reason in state.unreadable.items():
            sites[reason].append(state.sources[number].site)
        causes = "; ".join(f"{', '.join(dict.fromkeys(sites[r]))} ({r})" for r in sites)
        journal.notice(f"{count(len(state.unreadable), 'source')} could not be read: {causes}.")
    if state.report and state.report.removed:
        journal.notice(f"The checks removed {count(len(state.report.removed), 'statement')}.")


def why_nothing(state: AgentState) -> str:
    failures = [entry.summary for entry in state.steps.values() if entry.status == "failed"]
    if state.read_afresh:
        read = count(len(state.read_afresh), "source")
        failures.append(f"Nothing in the {read} read bears on the question.")
    elif state.unreadable:
        reasons = list(dict.fromkeys(state.unreadable.values()))
        failures.append(f"No source could be read ({'; '.join(reasons[:3])}).")
    causes = dict.fromkeys(failures or ["The searches found nothing."])
    return " ".join(["No notes, so no report.", *causes])
