"""What stands beside a report: its verdict in a line, its outline, its sources and its checks."""

from collections import Counter
from collections.abc import Iterator, Sequence

from textual.content import Content

from scout_agent.journal.events import Critiqued, Noticed
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Heading
from scout_agent.report.report import Report
from scout_agent.report.verdicts import VERDICTS
from scout_agent.text.wording import count
from scout_tui.look import (
    ACCENT,
    GOOD,
    MUTED,
    SECOND,
    WARN,
    bar,
    dotted,
    ink,
    tone_of,
    verdict_sign,
)
from scout_tui.widgets.marks import Mark
from scout_tui.widgets.quoting import caveats, name_of
from scout_tui.widgets.rows import Row
from scout_tui.widgets.typeset import Piece


def headline(state: AgentState, report: Report) -> Content:
    parts = [ink("Digest" if report.mode == "digest" else "Report")]
    if state.status != "done":
        parts.append(ink((state.status, WARN)))
    if state.score is not None:
        parts.append(ink((f"{state.score:g}/10", tone_of(state.score))))
    parts.append(tally(report))
    if state.notices:
        parts.append(ink((count(len(state.notices), "notice"), WARN)))
    return dotted(*parts)


def tally(report: Report) -> Content:
    verdicts = [claim.verdict for claim in report.claims]
    supported = verdicts.count("supported")
    tone = GOOD if supported == len(verdicts) else WARN
    return ink((f"{supported} of {len(verdicts)} claims supported", tone))


def outline_rows(pieces: Sequence[Piece]) -> Iterator[Row]:
    """Each row's key is its piece's place on the page."""
    for index, piece in enumerate(pieces):
        if piece.signpost:
            yield Row(piece.signpost, key=index, wraps=False)
        elif isinstance(piece.block, Heading):
            indent = ink("  " * max(piece.block.level - 2, 0))
            yield Row(ink(piece.text), indent, key=index, wraps=False)


def source_rows(report: Report, marks: Sequence[Mark]) -> Iterator[Row]:
    """Each row's key is its source's number."""
    uses = Counter(citation.n for mark in marks for citation in mark.citations)
    digits = len(str(len(report.sources)))
    for n, source in enumerate(report.sources, 1):
        known = source.metadata
        site = "" if source.is_local and source.site in name_of(source) else source.site
        whose = (*known.authors[:1], known.venue or site, source.published[:4])
        yield Row(
            ink(name_of(source)),
            ink((f"{n:>{digits}} ", ACCENT)),
            ink((f"×{uses[n]}" if uses[n] else "†", MUTED)),
            dotted(caveats(source), *((part, MUTED) for part in whose)),
            n,
            wraps=False,
        )


def critic_rows(critiques: Sequence[Critiqued]) -> Iterator[Row]:
    if not critiques:
        return
    score = critiques[-1].score
    before = f" was {critiques[0].score:g}" if len(critiques) > 1 else ""
    yield Row(ink(bar(score / 10, 10, tone_of(score)), (f" {score:g}/10", "bold"), (before, MUTED)))
    for gap in critiques[-1].gaps:
        yield Row(ink(gap), ink(("△ ", WARN)))


def check_rows(report: Report) -> Iterator[Row]:
    verdicts = Counter(claim.verdict for claim in report.claims)
    for verdict in VERDICTS:
        if verdicts[verdict]:
            sign, tone = verdict_sign(verdict)
            yield Row(ink(f"{count(verdicts[verdict], 'fact')} {verdict}"), ink((f"{sign} ", tone)))
    if report.reasoning:
        yield Row(ink(f"{len(report.reasoning)} reasoned from them"), ink(("† ", SECOND)))
    if report.unconfirmed:
        yield Row(ink(f"{len(report.unconfirmed)} unconfirmed"), ink(("‡ ", WARN)))


def notice_rows(notices: Sequence[Noticed], report: Report | None) -> Iterator[Row]:
    """What was skipped or given up on, the gravest first, and then what the checks removed."""
    for notice in sorted(notices, key=lambda notice: not notice.changes_answer):
        if notice.changes_answer:
            yield Row(ink((notice.text, WARN)), ink(("! ", f"bold {WARN}")))
        else:
            yield Row(ink((notice.text, MUTED)), ink(("· ", WARN)))
    for removed in report.removed if report else ():
        text = ink((removed.text, f"strike {MUTED}"), " ", (removed.reason, WARN))
        yield Row(text, ink(("✂ ", WARN)))
