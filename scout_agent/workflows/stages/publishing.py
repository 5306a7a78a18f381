"""Puts the report together, with quotes wherever no checked prose was written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from scout_agent.export.markdown import to_markdown
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.plan import OPENING, PlannedSection
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Block, Prose, Section, label, statements_in
from scout_agent.report.citing import as_quotes
from scout_agent.report.labels import Labels, labels_for
from scout_agent.report.report import Report, assemble
from scout_agent.text.wording import abridged, count
from scout_agent.workflows.stages.budget import OUT_OF_TIME
from scout_agent.workflows.stages.writing import OPEN_QUESTIONS

LONGEST_TITLE = 160


def publish(journal: Journal, report: Report, of_round: int = 0) -> None:
    journal.write(journal.folder.report, to_markdown(report))
    journal.emit(ev.ReportWritten(report, of_round or journal.state.round))


def compose(state: AgentState) -> Report:
    labels = labels_for(state.language, state.request.goal)
    written = list(_written(state))
    is_digest = not _has_own_words(state, written)
    title = next((s.heading.text for s in written if s.id == str(OPENING)), "") or _asked(state)
    sections = [] if is_digest else _arranged(written, labels)
    if is_digest or (_unwritten(state) and not state.rewrites):
        sections += _quotes_besides(sections, state, labels)
    earlier = _version_before(state)
    report = assemble(title, sections, state.sources, earlier.sources if earlier else ())
    report = replace(
        report,
        removed=tuple(r for _, checked in sorted(state.sections.items()) for r in checked.removed),
        language=state.language,
    )
    if is_digest:
        title = f"{labels.digest_title}: {_asked(state)}"
        report = replace(report, title=title, mode="digest", notice=labels.digest)
    if earlier:
        report = mark_partial(report, [earlier.missing])
    lasting = [notice.text for notice in state.notices if notice.changes_answer]
    return mark_partial(report, [*lasting, *shortfalls(state), *_doubts(state, report)])


def _has_own_words(state: AgentState, written: list[Section]) -> bool:
    """A turn's answer may be no more than the word that nothing was found."""
    if state.turn and any(block.kind != "quote" for part in written for block in part.blocks):
        return True
    return state.has_prose


def _version_before(state: AgentState) -> Report | None:
    if state.inherited and state.turn and state.turn.is_change:
        return state.inherited.report
    return None


def mark_partial(report: Report, causes: list[str]) -> Report:
    """The report, saying under its title what could have changed its answer."""
    missing = ""
    for cause in causes:
        if cause not in report.missing and cause not in missing:
            missing = f"{missing} {cause}".strip()
    if not missing:
        return report
    heading = "" if report.missing else labels_for(report.language).partial
    notice = " ".join(filter(None, (report.notice, heading, missing)))
    return replace(report, notice=notice, missing=f"{report.missing} {missing}".strip())


def shortfalls(state: AgentState) -> list[str]:
    """The work that is left undone, and why. A resumed mission takes it up."""
    if not state.notes and not state.has_prose and not state.turn:
        return ["Today's research found nothing."]
    causes = []
    if not (state.read_afresh or state.inherited):
        causes.append("No page could be read today, so this rests on recalled findings alone.")
    failed = [e for e in state.steps.values() if e.status == "failed" and e.step.origin != "critic"]
    unwritten = _unwritten(state)
    unjudged = [s for s in _planned(state) if s not in unwritten and state.sections[s.id].failure]
    cut = [s for s in _planned(state) if s.id in state.drafted and state.drafted[s.id].is_cut]
    causes += [entry.summary for entry in failed]
    causes += [_cause(section, state) for section in unwritten + unjudged]
    if state.model and not state.outline:
        causes.append(OUT_OF_TIME)
    lists = {
        "Not fully researched": [entry.step.question for entry in failed],
        "Not written": list(map(_name, unwritten)),
        "Not judged, and given as quotes": list(map(_name, unjudged)),
        "Cut off before its end": list(map(_name, cut)),
    }
    for what, names in lists.items():
        if names:
            causes.append(f"{what}: {'; '.join(name.rstrip('.?') for name in names)}.")
    return list(dict.fromkeys(causes))


def tell_what_is_missing(journal: Journal) -> None:
    """At the end, since a later round may still have made good what an earlier one lacked."""
    state = journal.state
    if state.unreadable:
        sites = defaultdict(list)
        for number, reason in state.unreadable.items():
            sites[reason].append(state.sources[number].site)
        causes = "; ".join(f"{', '.join(dict.fromkeys(sites[r]))} ({r})" for r in sites)
        journal.notice(f"{count(len(state.unreadable), 'source')} could not be read: {causes}.")
    if not (report := state.report):
        return
    if report.removed:
        journal.notice(f"The checks removed {count(len(report.removed), 'statement')}.")
    untold = report.missing
    for notice in state.notices:
        untold = untold.replace(notice.text, "") if notice.changes_answer else untold
    if untold.strip():
        journal.emit(ev.Noticed(" ".join(untold.split()), changes_answer=True, resumable=True))


def _doubts(state: AgentState, report: Report) -> Iterator[str]:
    for section in _planned(state):
        if (checked := state.sections.get(section.id)) and checked.lost_steps:
            lost = count(checked.lost_steps, "numbered item")
            yield f"The checks removed {lost} from {_name(section)}, so that list is incomplete."
    yield from unread_parts(state, report)


def unread_parts(state: AgentState, report: Report) -> Iterator[str]:
    """Of the pages that it cites. A local file has a notice of its own, if the loss matters."""
    for source in report.sources:
        if (unread := state.partly_read.get(source.id)) and not source.is_local:
            yield f"Not read in {source.title}: {'; '.join(unread)}."


def _planned(state: AgentState) -> tuple[PlannedSection, ...]:
    return state.outline.sections if state.outline and state.model else ()


def _unwritten(state: AgentState) -> list[PlannedSection]:
    if not (state.has_prose or state.turn):
        return list(_planned(state))
    return [section for section in _planned(state) if not state.is_written(section.id)]


def _name(section: PlannedSection) -> str:
    """By number, since a heading that was not checked could itself assert something."""
    return "the answer" if section.id == OPENING else f"section {section.id}"


def _cause(section: PlannedSection, state: AgentState) -> str:
    if not (checked := state.sections.get(section.id)):
        return OUT_OF_TIME
    return checked.failure or "What the model wrote did not pass the checks."


def _written(state: AgentState) -> Iterator[Section]:
    """A section whose rewrite came to nothing stays as it was."""
    for planned in _planned(state):
        is_whole = state.is_written(planned.id) and not state.sections[planned.id].failure
        if planned.id in state.earlier and not is_whole:
            yield state.earlier[planned.id]
        elif state.is_written(planned.id):
            yield state.sections[planned.id].content


def _arranged(written: list[Section], labels: Labels) -> list[Section]:
    """The opening gives up its title, and its open questions go to the end."""
    sections, questions = [], tuple[Block, ...]()
    for section in written:
        if section.id != str(OPENING):
            sections.append(_headed(section, labels))
            continue
        asked = [b for b in section.blocks if isinstance(b, Section) and b.id == OPEN_QUESTIONS]
        questions = tuple(block for part in asked for block in part.blocks)
        own = tuple(block for block in section.blocks if block not in asked)
        sections.append(replace(_headed(replace(section, blocks=own), labels), heading=label("")))
    if questions:
        lead_in = Prose((label(labels.not_settled),))
        heading = label(labels.open_questions)
        sections.append(Section(_next_id(sections), heading, (lead_in, *questions)))
    return sections


def _headed(section: Section, labels: Labels) -> Section:
    """Text whose heading failed its check must not seem to stand under the heading before."""
    blocks = (_headed(b, labels) if isinstance(b, Section) else b for b in section.blocks)
    heading = section.heading if section.heading.text else label(labels.findings)
    return replace(section, heading=heading, blocks=tuple(blocks))


def _quotes_besides(sections: list[Section], state: AgentState, labels: Labels) -> list[Section]:
    cited = {number for statement in statements_in(sections) for number in statement.notes}
    own = {note.id for note in state.inherited.notes} if state.inherited else set()
    quotes = as_quotes(note for note in state.notes.values() if note.id not in cited | own)
    if not sections:
        return [Section(str(OPENING), label(""), tuple(quotes))]
    return [Section(_next_id(sections), label(labels.findings), tuple(quotes))]


def _next_id(sections: list[Section]) -> str:
    return str(max(int(section.id) for section in sections) + 1)


def _asked(state: AgentState) -> str:
    earlier = _version_before(state)
    return abridged(earlier.title if earlier else state.request.goal, LONGEST_TITLE)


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
