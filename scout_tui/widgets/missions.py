"""Stored missions as a table, and their scores as a plot."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from scout_tui.look import (
    ACCENT,
    FAINT,
    MUTED,
    SECOND,
    SIGNS,
    Part,
    bar,
    dotted,
    duration,
    fit,
    ink,
    local_time,
    spread,
    tone_of,
)
from scout_tui.widgets.rows import Rows

if TYPE_CHECKING:
    from scout_agent.library import Summary

KINDS = {"ask": "↳ ", "refresh": "↻ "}
EIGHTHS = " ▁▂▃▄▅▆▇█"


class Missions(Rows["Summary"]):
    def draw(self, item: "Summary", width: int) -> list[Content]:
        sign, tone = SIGNS[item.status]
        goal = ink((f"{sign} ", tone), (KINDS.get(item.kind, ""), SECOND), item.goal[:400])
        outcome = ink((item.status if item.status != "done" else "", tone))
        if item.status == "done" and item.score is not None:
            tone = tone_of(item.score)
            outcome = ink(bar(item.score / 10, 7, tone), (f"{item.score:>4g}", tone))
        when = local_time(item.started)
        facts = [when if width >= 90 else when[:10] if width >= 70 else when[5:10]]
        facts += [f"{duration(item.seconds):>11}", f"{item.id:<12}"] * (width >= 110)
        right = ink(outcome.truncate(11, pad=True), (f"  {'  '.join(facts)} ", MUTED))
        return [spread(goal, right, width)]


class Trend(Widget):
    """A column for each scored mission, oldest on the left, around the one that is chosen."""

    ALLOW_SELECT = False
    _scored: Sequence["Summary"] = ()
    _chosen: int | None = None

    def show(self, missions: Sequence["Summary"]) -> None:
        self._scored = [m for m in missions if m.score is not None]
        self.display = bool(self._scored)
        if scores := [mission.score or 0 for mission in self._scored]:
            recent = f"last five {fmean(scores[:5]):.1f}" if len(scores) > 5 else ""
            self.border_title = dotted("Critic's scores", f"mean {fmean(scores):.1f}", recent)
            self.border_subtitle = "older → newer"
        self.refresh()

    def choose(self, id: str) -> None:
        at = next((n for n, mission in enumerate(self._scored) if mission.id == id), None)
        if at != self._chosen:
            self._chosen = at
            self.refresh()

    def render_line(self, y: int) -> Strip:
        height, room = self.size.height, self.size.width - 5
        pitch = min(max(room // max(len(self._scored), 1), 3), 14)
        gap, fits, row = 1 + pitch // 6, max(room // pitch, 1), height - 1 - y
        newest = (self._chosen or 0) // fits * fits
        line: list[Part] = [({height - 1: "10 ┤ ", 0: " 0 ┤ "}.get(row, "   │ "), FAINT)]
        for at in reversed(range(len(self._scored))[newest : newest + fits]):
            score = self._scored[at].score or 0
            eighths = min(max(round(score / 10 * height * 8) - row * 8, 0), 8)
            tone = ACCENT if at == self._chosen else f"{tone_of(score)} 65%"
            cells = (EIGHTHS[eighths] * (pitch - gap), tone)
            if not row and eighths == 8 and pitch > 3:
                cells = (f"{score:.2g}".center(pitch - gap), f"reverse {tone}")
            line += [cells, " " * gap]
        return Strip(fit(ink(*line), self.size.width).render_segments(self.visual_style))
