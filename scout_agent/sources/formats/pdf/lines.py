"""Join a page's spans into phrases: whole lines of a column, or cells of a table."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

from scout_agent.sources.formats.marks import CAN_BE_RAISED, LOWERED, raised, struck_out
from scout_agent.sources.formats.pdf.direction import RIGHT_TO_LEFT, is_right_to_left, reading_order
from scout_agent.sources.formats.pdf.geometry import BY_LEFT, Row, Span, joined, rows_of, text_of

STRUCK, END_STRUCK = "\ue000", "\ue001"  # stand for the marks until the lines are joined
# In font sizes.
NARROWEST_SPACE, WIDEST_SPACE, WIDEST_SPACE_IN_A_NUMBER = 0.13, 0.8, 0.45
NARROWEST_ARABIC_SPACE = 0.18  # a letter that joins no other stands well clear of the next
LEAST_SHIFT, MOST_SHIFT = 0.12, 0.7  # of a raised or lowered mark
LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")


def phrases_of(spans: list[Span]) -> list[Span]:
    rows = rows_of(spans, LEAST_SHIFT)
    _attach_marks(rows)
    phrases = [phrase for row in rows if row for phrase in _join(sorted(row, key=BY_LEFT))]
    text = text_of(phrases)
    if RIGHT_TO_LEFT.search(text):
        is_reversed = is_right_to_left(text)
        for phrase in phrases:
            phrase.text = reading_order(phrase.text, is_reversed)
    if LIGATURE.search(text):
        for phrase in phrases:
            phrase.text = LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), phrase.text)
    return phrases


def with_struck_marks(text: str) -> str:
    if STRUCK not in text:
        return text
    text = re.sub(rf"{END_STRUCK}( ?){STRUCK}", r"\1", text)
    text = re.sub(rf"(?<=\w)(?={STRUCK})|(?<={END_STRUCK})(?=[\w$€£])", " ", text)
    text = re.sub(rf"{STRUCK}([^{END_STRUCK}\n]*)", lambda words: struck_out(words[1]), text)
    return text.replace(STRUCK, "").replace(END_STRUCK, "")


def _attach_marks(rows: list[Row]) -> None:
    """Move each raised or lowered mark into the row of the text that it touches."""
    levels = [(row[0].baseline, max([span.size for span in row])) for row in rows]
    for index, (baseline, size) in enumerate(levels):
        for near in (index - 1, index + 1, index - 2, index + 2):
            if 0 <= near < len(rows) and abs(levels[near][0] - baseline) < MOST_SHIFT * size:
                rows[near] = _take_marks(rows[near], rows[index])


def _take_marks(candidates: Row, hosts: Row) -> Row:
    """Add to `hosts` the marks among the candidates, and return the others."""
    others = []
    for span in _join(sorted(candidates, key=BY_LEFT), widest=NARROWEST_SPACE * 2):
        host = next((host for host in hosts if _is_mark_of(span, host)), None)
        if host:
            hosts.append(
                replace(
                    span,
                    text=_as_mark(span, host),
                    baseline=host.baseline,
                    size=host.size,
                    is_bold=host.is_bold,
                )
            )
        else:
            others.append(span)
    return others


def _is_mark_of(mark: Span, host: Span) -> bool:
    gap = max(mark.left - host.right, host.left - mark.right) / host.size
    shift = (mark.baseline - host.baseline) / host.size
    reach = 1.5 if mark.text[0] == "(" else 0.6  # tables set their notes' marks further off
    if not (-0.3 < gap < reach and LEAST_SHIFT < abs(shift) < MOST_SHIFT and len(mark.text) < 20):
        return False
    if mark.size < 0.9 * host.size:
        return host.size < 2.5 * mark.size  # or it is the line beside a drop capital
    is_shorter = len(mark.text) <= min(3, len(host.text))
    return shift > 0.2 and gap < NARROWEST_SPACE and mark.size < 1.1 * host.size and is_shorter


def _as_mark(mark: Span, host: Span) -> str:
    follows_host = mark.left > host.left
    if mark.baseline < host.baseline:
        is_in_formula = follows_host and host.text[-1].isalpha()  # such as CO2
        return mark.text if is_in_formula else mark.text.translate(LOWERED)
    if follows_host or CAN_BE_RAISED.fullmatch(mark.text):
        return raised(mark.text)
    return f"{mark.text} "


def _join(row: Row, widest: float = WIDEST_SPACE) -> Row:
    phrases = row[:1]
    for before, span in pairwise(row):
        if span.text == before.text and len(span.text) > 1 and span.left - before.left < 1:
            continue  # drawn twice, to look bold
        gap = (span.left - phrases[-1].right) / max(before.size, span.size)
        between = _between(before, span, gap)
        if gap > widest or between is None:
            phrases.append(span)
        else:
            phrases[-1] = joined(phrases[-1], span, between)
    return phrases


def _between(before: Span, span: Span, gap: float) -> str | None:
    """Nothing at all if they are numbers in two cells."""
    if before.text[-1].isdecimal() and span.text[0].isdecimal():
        if gap > WIDEST_SPACE_IN_A_NUMBER:
            return None
        if gap < -0.3 or abs(span.size - before.size) > 0.15 * before.size:
            return "; "  # two numbers, such as dollars and small cents
    if before.text.endswith(" "):
        return ""
    narrowest = NARROWEST_ARABIC_SPACE if RIGHT_TO_LEFT.match(span.text) else NARROWEST_SPACE
    return " " if gap > narrowest or span.follows_space else ""
