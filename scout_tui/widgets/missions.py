"""Stored threads as a table, and their scores as a plot."""

import re
from collections.abc import Sequence
from datetime import datetime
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
    WARN,
    Part,
    bar,
    dotted,
    duration,
    fit,
    ink,
    spread,
    tone_of,
)
from scout_tui.widgets.rows import Rows

if TYPE_CHECKING:
    from scout_agent.library import Summary, Thread

EIGHTHS = " ▁▂▃▄▅▆▇█"


class Threads(Rows["Thread"]):
    sought = ""  # words to mark in a row's matching line

    def draw(self, item: "Thread", width: int) -> list[Content]:
        sign, tone = SIGNS[item.latest.status]
        goal = item.first.goal[:400]
        when = datetime.fromisoformat(item.latest.started).astimezone()
        facts = [f"{when:%Y-%m-%d %H:%M}" if width >= 100 else f"{when:%d %b}"]
        if width >= 120:
            facts += [f"{duration(item.first.seconds):>11}", f"{item.latest.id:<12}"]
        right = ink(_turns(item), _outcome(item, width >= 100), (f"  {'  '.join(facts)} ", MUTED))
        lines = [spread(ink((f"{sign} ", tone), self._marked(goal, "")), right, width)]
        if item.match and item.match not in item.first.goal:
            lines.append(
                fit(ink("  ", self._marked(self._excerpt(item.match, width), MUTED)), width)
            )
        return lines

    @property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.sought.split())), re.IGNORECASE)

    def _marked(self, text: str, style: str) -> Content:
        line = ink((text, style))
        return line.highlight_regex(self._pattern, style=f"bold {WARN}") if self.sought else line

    def _excerpt(self, line: str, width: int) -> str:
        """From far enough in for the first of the words to be seen."""
        found = self._pattern.search(line)
        if not found or found.end() < width - 4:
            return line
        return "…" + line[max(found.start() - width // 3, 0) :]


def _turns(thread: "Thread") -> Content:
    parts = []
    if thread.turns > 1:
        parts.append(ink((f"{thread.turns} turns  ", SECOND)))
    if thread.changed is not None:
        parts.append(ink(("↻ changed  ", WARN) if thread.changed else ("↻ no change  ", MUTED)))
    return ink(*parts)


def _outcome(thread: "Thread", with_bar: bool) -> Content:
    status, score = thread.latest.status, thread.first.score
    if status != "done":
        return ink((status, SIGNS[status][1]))
    if score is None:
        return Content.blank(11 if with_bar else 4)
    figure = ink((f"{score:>4g}", tone_of(score)))
    return ink(bar(score / 10, 7, tone_of(score)), figure) if with_bar else figure


class Trend(Widget):
    """A column for each scored mission, oldest on the left, around the one that is chosen."""

    ALLOW_SELECT = False
    _scored: Sequence["Summary"] = ()
    _chosen: int | None = None

    def show(self, missions: Sequence["Summary"]) -> None:
        self._scored = [m for m in missions if m.score is not None]
        self.set_class(bool(self._scored), "-scored")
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
