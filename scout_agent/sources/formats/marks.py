"""How plain text shows what a page shows by position or by a line through it."""

import re
import textwrap
from itertools import groupby

from scout_agent.text.sentences import sentence_spans

RAISED = str.maketrans("0123456789-−–+,.()=n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺˒·⁽⁾⁼ⁿ", " ")
LOWERED = str.maketrans("0123456789-−+()=", "₀₁₂₃₄₅₆₇₈₉₋₋₊₍₎₌", " ")
CAN_BE_RAISED = re.compile(r"[-−–+,.()=n 0-9⁺⁻⁰¹²³⁴-⁹]+")
CAN_BE_LOWERED = re.compile(r"[-−+()= 0-9]+")
READS_THE_SAME = re.compile(r"st|nd|rd|th|er?|ème|re|TM|SM|[\W_]*|\[.*\]")
LONGEST_STRUCK = 300  # so that each mark fits in one passage


def raised(text: str) -> str:
    """An exponent or a footnote mark, in a form that cannot fuse with the figure before it."""
    return _shifted(text, CAN_BE_RAISED, RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, CAN_BE_LOWERED, LOWERED, "_")


def _shifted(text: str, possible: re.Pattern[str], forms: dict[int, int | None], sign: str) -> str:
    mark = text.strip()
    if possible.fullmatch(mark) and mark not in ".,":
        return text.replace(mark, mark.translate(forms))
    if READS_THE_SAME.fullmatch(mark):
        return text
    if mark.isalpha():
        return text.replace(mark, f"{sign}{mark}")
    return text.replace(mark, f"{sign}({mark})")


def struck_out(text: str) -> str:
    """Each sentence is marked on its own, so that no quote can begin inside a mark."""
    text = " ".join(text.replace("[", "(").replace("]", ")").split())
    return " ".join(
        f"[struck out: {piece}]"
        for start, end in sentence_spans(text)
        for piece in textwrap.wrap(text[start:end], LONGEST_STRUCK, break_on_hyphens=False)
    )


def page_ranges(numbers: list[int]) -> str:
    """Such as "pages 2-4, 9"."""
    ranges = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return f"{'pages' if numbers[1:] else 'page'} {', '.join(ranges)}"


def pipe_row(cells: list[str]) -> str:
    """A bar that stands alone in a cell is escaped, as it would pass for the cell's edge."""
    flat = (re.sub(r"(?<!\S)\|(?!\S)", r"\\|", " ".join(cell.split())) for cell in cells)
    return f"| {' | '.join(flat)} |"


def indented(code: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in code.strip("\n").split("\n")).rstrip()
