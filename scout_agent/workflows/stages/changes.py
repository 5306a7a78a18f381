"""The section that leads a refreshed report or table."""

from collections.abc import Sequence

from scout_agent.report.blocks import Block, Prose, Section, label
from scout_agent.report.labels import Labels
from scout_agent.workflows.stages.comparing import Outcome


def changes_section(outcomes: Sequence[Outcome], since: str, labels: Labels) -> Section:
    blocks: list[Block] = [Prose((label(_summary(outcomes, labels)),))]
    for kind, title in _titles(labels).items():
        told = (outcome.told for outcome in outcomes if outcome.change.kind == kind)
        if items := tuple(Prose(statements, "bullet") for statements in told if statements):
            heading = labels.carried_over if kind == "unchanged" else title
            blocks.append(Section(f"changes.{len(blocks)}", label(heading), items))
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
