"""The flow diagram: a mission's stages, and the two loops that light up when they are taken."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from textual.content import Content
from textual.widget import Widget

from scout_agent.journal.events import Phase
from scout_agent.journal.state import AgentState
from scout_agent.report.verdicts import VERDICTS
from scout_agent.text.wording import count
from scout_tui.look import ACCENT, FAINT, KEY, MUTED, SECOND, SIGNS, ink

# The judge has no phase of its own: it works beside the Writer, the Critic and the Editor.
STAGES: dict[str, Phase | None] = {
    "Recall": "recall",
    "Plan": "plan",
    "Research": "research",
    "Write": "write",
    "Judge": None,
    "Critic": "critique",
    "Edit": "edit",
    "Learn": "learn",
}
ROOM_FOR_RECALL = 100  # columns
UNLIT = "$foreground 22%"


@dataclass(frozen=True)
class FlowNode:
    name: str
    status: str
    caption: str


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.cells = [[(" ", "")] * width for _ in range(height)]

    def put(self, x: int, y: int, text: str, style: str) -> None:
        self.cells[y][x : x + len(text)] = [(sign, style) for sign in text]

    def content(self) -> Content:
        return ink("\n").join(ink(*row).simplify() for row in self.cells)


class Flow(Widget):
    ALLOW_SELECT = False
    nodes: tuple[FlowNode, ...] = ()
    loops = (0, 0)  # how often the plan was revised, and how often the critic sent it back

    def show(self, state: AgentState, awaits_judge: bool) -> None:
        nodes = tuple(
            FlowNode(name, _status(state, phase), _caption(state, phase))
            if phase
            else _judge(state, awaits_judge)
            for name, phase in STAGES.items()
        )
        loops = (
            sum(replan.decision == "revise" for replan in state.replans),
            int(any(entry.step.origin == "critic" for entry in state.steps.values())),
        )
        if (nodes, loops) != (self.nodes, self.loops):
            self.nodes, self.loops = nodes, loops
            self.refresh()

    def render(self) -> Content:
        nodes = self.nodes if self.size.width >= ROOM_FOR_RECALL else self.nodes[1:]
        return self._boxes(nodes) if nodes and self.size.height >= 4 else self._line(nodes)

    def _line(self, nodes: Sequence[FlowNode]) -> Content:
        gap, parts = " › " if self.size.width >= 70 else " ", []
        for node in nodes:
            sign, tone = SIGNS[node.status]
            looped = node.name == "Research" and any(self.loops)
            after = (f"↻{gap[1:]}", SECOND) if looped else (gap, FAINT)
            parts += [(f"{sign} ", tone), (node.name, _name_style(node)), after]
        return ink(*parts[:-1])

    def _boxes(self, nodes: Sequence[FlowNode]) -> Content:
        room = self.size.width
        usual = min(max(room // len(nodes) - 3, 10), 18)
        widths = [max(usual, len(node.name) + 4) for node in nodes]
        gap = max(min((room - sum(widths)) // (len(nodes) - 1), 8), 1)
        lefts = list(accumulate((width + gap for width in widths), initial=0))
        canvas = Canvas(lefts[-1] - gap, 4)
        for node, x, width in zip(nodes, lefts, widths, strict=False):
            _box(canvas, node, x, width)
            if x:
                lit = UNLIT if node.status == "pending" else MUTED
                canvas.put(x - gap, 2, "─" * (gap - 1) + "▶", lit)
        spans = {n.name: range(x, x + w) for n, x, w in zip(nodes, lefts, widths, strict=False)}
        replans, rounds = self.loops
        _loop(canvas, spans["Research"][4], spans["Plan"][1], "replan", replans)
        _loop(canvas, spans["Critic"][4], spans["Research"][-3], "fill the gaps", rounds)
        margin = Content.blank(max(room - len(canvas.cells[0]), 0) // 2)
        return ink("\n").join(ink(margin, row) for row in canvas.content().split())


def _box(canvas: Canvas, node: FlowNode, x: int, width: int) -> None:
    sign, tone = SIGNS[node.status]
    active = node.status == "running"
    edge = ACCENT if active else UNLIT if node.status == "pending" else f"{tone} 60%"
    top, side, bottom = ("┏━┓", "┃", "┗━┛") if active else ("╭─╮", "│", "╰─╯")
    for y, signs in enumerate((top, f"{side} {side}", bottom), 1):
        canvas.put(x, y, signs[0] + signs[1] * (width - 2) + signs[2], edge)
    start = x + (width - len(node.name) - 2) // 2
    canvas.put(start, 2, sign, tone)
    canvas.put(start + 2, 2, node.name, _name_style(node))
    if node.caption:
        caption = (f" {node.caption} " if len(node.caption) < width - 3 else node.caption)[
            : width - 2
        ]
        canvas.put(x + (width - len(caption)) // 2, 3, caption, ACCENT if active else MUTED)


def _loop(canvas: Canvas, start: int, end: int, name: str, times: int) -> None:
    """An arc that leaves the box at `start` and comes down, further left, at `end`."""
    style = SECOND if times else UNLIT
    label = f" {name} ×{times} " if times else f" {name} "
    canvas.put(end, 0, f"╭{label.center(start - end - 1, '─' if times else '╌')}╮", style)
    canvas.put(end, 1, "▼", style)
    edge, edge_style = canvas.cells[1][start]
    canvas.put(start, 1, "┷" if edge == "━" else "┴", edge_style)


def _name_style(node: FlowNode) -> str:
    return {"running": KEY, "pending": FAINT, "skipped": FAINT}.get(node.status, "")


def _judge(state: AgentState, awaits_judge: bool) -> FlowNode:
    if state.is_table:  # its cells are judged as they are found
        return FlowNode("Judge", _status(state, "research"), "")
    verdicts = Counter(statement.verdict for statement in state.rulings.values())
    tally = (f"{verdicts[name]}{VERDICTS[name].sign}" for name in VERDICTS if verdicts[name])
    status = "done" if state.rulings else "skipped" if state.status == "done" else "pending"
    if awaits_judge and not state.report:
        status = state.status
    return FlowNode("Judge", status, " ".join(tally))


def _status(state: AgentState, phase: Phase) -> str:
    if phase not in state.phases:
        return "skipped" if state.status == "done" else "pending"
    ended_here = phase == state.phase and state.status != "partial"
    return state.status if ended_here else "done"


def _caption(state: AgentState, phase: Phase) -> str:
    if phase not in state.phases:
        return ""
    steps = len(state.steps) - len(state.steps_with("dropped"))
    match phase:
        case "plan" if steps:
            return count(steps, "step")
        case "research":
            return f"{steps - len(state.steps_with('pending', 'running'))} of {steps}"
        case "write":
            return f"{len(state.report.sources)} cited" if state.report else ""
        case "edit" if state.edits:
            return count(sum(len(edited.edits) for edited in state.edits), "edit")
        case "critique" if state.score is not None:
            return f"{state.score:g}/10"
    return _remembered(state, phase)


def _remembered(state: AgentState, phase: Phase) -> str:
    if phase == "recall" and state.recalled:
        found = len(state.recalled.lessons) + len(state.recalled.findings)
        return f"{found} found" if found else "nothing"
    if phase == "learn" and (kept := len(state.lessons) + len(state.findings)):
        return f"{kept} kept"
    return ""
