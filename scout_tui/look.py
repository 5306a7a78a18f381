"""Scout's themes, and the signs and wording that every screen shares."""

from textual.content import Content
from textual.style import Style
from textual.theme import Theme

from scout_agent.report.verdicts import VERDICTS, Verdict

# The greys are nearly neutral, so that they stay apart in 256 colours.
THEMES = (
    Theme(
        "scout-dark",
        primary="#4fc1e9",
        secondary="#a88bfa",
        accent="#4fc1e9",
        success="#5fd38d",
        warning="#f2b84b",
        error="#f46a6a",
        foreground="#dde1e6",
        background="#14161a",
        surface="#1e2127",
        panel="#2b2f37",
    ),
    Theme(
        "scout-light",
        primary="#0a7ab8",
        secondary="#7a4fe0",
        accent="#0a7ab8",
        success="#1a9450",
        warning="#c27a00",
        error="#d63a3a",
        foreground="#22262c",
        background="#fbfbfb",
        surface="#eeeff0",
        panel="#dddfe2",
        dark=False,
    ),
)

MUTED, FAINT, RULE = "$foreground 66%", "$foreground 45%", "$primary 30%"
ACCENT, SECOND = "$text-primary", "$text-secondary"
GOOD, WARN, BAD = "$text-success", "$text-warning", "$text-error"
KEY = f"bold {ACCENT}"
MARKER = "$foreground on $primary 22%"

SIGNS = {
    "pending": ("○", FAINT),
    "running": ("●", ACCENT),
    "done": ("✓", GOOD),
    "partial": ("◐", WARN),
    "stopped": ("■", WARN),
    "interrupted": ("■", WARN),
    "skipped": ("–", MUTED),
    "dropped": ("–", MUTED),
    "failed": ("✗", BAD),
}
TONES = {
    "plain": ACCENT,
    "quiet": MUTED,
    "decision": SECOND,
    "success": GOOD,
    "warning": WARN,
    "error": BAD,
}
CONTROLS = {code: " " for code in (*range(32), *range(127, 160)) if code != ord("\n")}

Part = str | Content | tuple[str, str | Style]
BLANK = Content("")


def ink(*parts: Part) -> Content:
    """Styled text in which nothing is markup and no control character reaches the terminal."""
    text = Content.assemble(*parts, strip_control_codes=False)
    return Content(text.plain.translate(CONTROLS), list(text.spans))


def fit(text: Content, width: int) -> Content:
    """One line of exactly `width` cells."""
    line = Content(text.plain.replace("\n", " "), list(text.spans))
    return line.truncate(max(width, 0), ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with `right` at its end; `left` gives way."""
    return ink(fit(left, width - right.cell_length - 2), "  ", right) if right else fit(left, width)


def hang(lead: Content, text: Content, width: int, gutter: Content | None = None) -> list[Content]:
    """Wrap `text` to the right of `lead`."""
    first, *rest = text.wrap(max(width - lead.cell_length, 4))
    gutter = gutter or Content.blank(lead.cell_length)
    return [ink(lead, first), *(ink(gutter, line) for line in rest)]


def dotted(*parts: Part) -> Content:
    return ink((" · ", FAINT)).join(text for part in parts if (text := ink(part)))


def keys(*pairs: tuple[str, str]) -> Content:
    return ink("  ").join(ink((key, KEY), (f" {does}", MUTED)) for key, does in pairs)


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def tone_of(score: float) -> str:
    """The colour of a score out of ten."""
    if score >= 7:
        return GOOD
    return WARN if score >= 4 else BAD


def verdict_sign(verdict: Verdict | None) -> tuple[str, str]:
    """Its sign and its colour."""
    shown = VERDICTS[verdict or "unchecked"]
    return shown.sign, TONES[shown.outcome]


def bar(share: float, width: int, tone: str) -> Content:
    filled = round(min(max(share, 0), 1) * width)
    return ink(("━" * filled, tone), ("─" * (width - filled), "$foreground 18%"))
