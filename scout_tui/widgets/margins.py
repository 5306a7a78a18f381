"""What stands beside a report: its verdict in a line, its outline, its sources and its critic."""

from collections import Counter
from collections.abc import Sequence

from textual.content import Content

from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Heading
from scout_agent.report.report import Report
from scout_tui.look import ACCENT, BLANK, GOOD, MUTED, VERDICTS, WARN, bar, dotted, ink, tone_of
from scout_tui.widgets.document import Mark
from scout_tui.widgets.rows import Row
from scout_tui.widgets.typeset import Piece


def headline(state: AgentState, report: Report) -> Content:
    verdicts = [claim.verdict for claim in report.claims]
    supported = verdicts.count("supported")
    tally = f"{supported} of {len(verdicts)} claims supported"
    return dotted(
        "Digest" if report.mode == "digest" else "Report",
        (state.status if state.status != "done" else "", WARN),
        "" if state.score is None else (f"{state.score:g}/10", tone_of(state.score)),
        (tally, GOOD if supported == len(verdicts) else WARN),
    )


def outline_rows(pieces: Sequence[Piece]) -> list[Row]:
    return [Row(ink("The answer"), key=0)] + [
        Row(
            ink(piece.block.text), ink("  " * max(piece.block.level - 2, 0)), key=index, wraps=False
        )
        for index, piece in enumerate(pieces)
        if isinstance(piece.block, Heading)
    ]


def source_rows(report: Report, marks: Sequence[Mark]) -> list[Row]:
    """Each row's key is the first citation of its source."""
    uses = Counter(mark.citation.n for mark in marks)
    first = {mark.citation.n: index for index, mark in reversed(list(enumerate(marks)))}
    return [
        Row(
            ink(source.site),
            ink((f"{n:>{len(str(len(report.sources)))}} ", ACCENT)),
            ink((f"×{uses[n]}", MUTED)),
            ink((source.title, MUTED)),
            first.get(n),
            wraps=False,
        )
        for n, source in enumerate(report.sources, 1)
    ]


def critic_rows(state: AgentState, report: Report) -> list[Row]:
    rows = [Row(ink(("No critic read this one.", MUTED)))]
    if critique := state.critique:
        score, first = critique.score, state.critiques[0]
        before = "" if first is critique else f" was {first.score:g}"
        mark = ink((f" {score:g}/10", "bold"), (before, MUTED))
        rows = [Row(ink(bar(score / 10, 10, tone_of(score)), mark))]
        rows += [Row(ink(gap), ink(("△ ", WARN))) for gap in critique.gaps]
    verdicts: Counter[str | None] = Counter(claim.verdict for claim in report.claims)
    rows += [Row(BLANK)] + [
        Row(ink(f"{verdicts[verdict]} {words[2:]}"), ink((words[:2], tone)))
        for verdict, (words, tone) in VERDICTS.items()
        if verdict in verdicts
    ]
    return rows + [
        Row(ink("Removed: ", (cut.text, MUTED)), ink(("✂ ", WARN)), under=ink((cut.reason, WARN)))
        for cut in report.removed
    ]
