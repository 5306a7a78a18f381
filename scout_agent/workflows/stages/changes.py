"""The section that leads a refreshed report or table."""

from collections.abc import Sequence
from dataclasses import replace

from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Block, Prose, Section, label
from scout_agent.report.labels import Labels, labels_for
from scout_agent.report.report import Report, assemble
from scout_agent.text.wording import count
from scout_agent.workflows.stages.comparing import Outcome


def led_by_changes(
    today: Report,
    outcomes: Sequence[Outcome],
    since: str,
    state: AgentState,
    shortfalls: Sequence[str],
) -> tuple[Report, list[str]]:
    """The report and its shortfalls, as `publish` takes them."""
    labels, sections = labels_for(today.language, state.request.goal), list(today.sections)
    if sections and not sections[0].heading.text:
        heading = labels.todays_table if state.is_table else labels.todays_report
        sections[0] = replace(sections[0], heading=label(heading))
    changes = _changes_section(outcomes, since[:10], labels)
    whole = assemble(today.title, [changes, *sections], state.sources)
    report = replace(today, sections=whole.sections, sources=whole.sources, change_sections=1)
    report = replace(report, changes=tuple(outcome.change for outcome in outcomes))
    if unread := sum(outcome.is_unread for outcome in outcomes):
        cause = f"A page could not be read, so {count(unread, 'claim')} went unchecked."
        return report, [*shortfalls, cause]
    return report, list(shortfalls)


def _changes_section(outcomes: Sequence[Outcome], since: str, labels: Labels) -> Section:
    blocks: list[Block] = [Prose((label(_summary(outcomes, labels)),))]
    for kind, title in _titles(labels).items():
        told = (outcome.told for outcome in outcomes if outcome.change.kind == kind)
        if items := tuple(Prose(statements, "bullet") for statements in told if statements):
            blocks.append(Section(f"changes.{len(blocks)}", label(title), items))
    return Section("changes", label(labels.changes_since.format(date=since)), tuple(blocks))


def _titles(labels: Labels) -> dict[str, str]:
    return {
        "changed": labels.changed,
        "new": labels.new,
        "unbacked": labels.unbacked,
        "unchecked": labels.not_rechecked,
        "unchanged": labels.unchanged,
    }


def _summary(outcomes: Sequence[Outcome], labels: Labels) -> str:
    kinds = [outcome.change.kind for outcome in outcomes]
    counts = [
        f"{kinds.count(kind)} {title[0].lower()}{title[1:]}"
        for kind, title in _titles(labels).items()
        if kind in kinds
    ]
    summary = f"{labels.claims}: {', '.join(counts) or 0}."
    if set(kinds) == {"unchanged"}:
        return f"{labels.no_change} {summary}"
    if "unchecked" in kinds:
        return f"{labels.may_have_missed} {summary}"
    return summary
