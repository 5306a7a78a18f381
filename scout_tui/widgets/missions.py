"""Stored missions as a table, and their scores as a plot."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from scout_tui.look import (
    ACCENT,
    BLANK,
    FAINT,
    MUTED,
    SECOND,
    SIGNS,
    bar,
    dotted,
    duration,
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
    _chosen = ""

    def show(self, missions: Sequence["Summary"]) -> None:
        self._scored = [m for m in missions if m.score is not None]
        self.display = bool(self._scored)
        if scores := [mission.score or 0 for mission in self._scored]:
            recent = f"last five {fmean(scores[:5]):.1f}" if len(scores) > 5 else ""
            self.border_title = dotted("Critic's scores", f"mean {fmean(scores):.1f}", recent)
            self.border_subtitle = "older → newer"
        self.refresh()

    def choose(self, id: str) -> None:
        if id != self._chosen:
            self._chosen = id
            self.refresh()

    def render(self) -> Content:
        height, room = self.size.height, self.size.width - 5
        pitch = min(max(room // max(len(self._scored), 1), 2), 14)
        gap = 1 + pitch // 6
        at = next((n for n, m in enumerate(self._scored) if m.id == self._chosen), 0)
        fits = max(room // pitch, 1)
        page = [(m.id, m.score or 0) for m in reversed(self._scored[at - at % fits :][:fits])]
        lines = []
        for row in reversed(range(height)):
            label = {height - 1: "10 ┤ ", 0: " 0 ┤ "}.get(row, "   │ ")
            line = [ink((label, FAINT))]
            for id, score in page:
                eighths = min(max(round(score / 10 * height * 8) - row * 8, 0), 8)
                tone = ACCENT if id == self._chosen else f"{tone_of(score)} 65%"
                cells = (EIGHTHS[eighths] * (pitch - gap), tone)
                if not row and eighths == 8 and pitch > 3:
                    cells = (f"{score:.2g}".center(pitch - gap), f"reverse {tone}")
                line.append(ink(cells, " " * gap))
            lines.append(BLANK.join(line))
        return ink("\n").join(lines)
