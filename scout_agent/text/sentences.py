"""Text in any script, split into sentences."""

import re
from itertools import pairwise

ABBREVIATIONS = re.compile(
    r"(?<![\w'’°/])(?:[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Gen|Gov|Sen|Rep|Lt|Col"
    r"|Capt|Sgt|Rev|Hon|vs?|cf|viz|bzw|डॉ)$"
)
BEFORE_NUMBERS = re.compile(
    r"\b(?:nos?|figs?|eq|vol|pp?|ch|sec|art|rs|ca?|approx|est|al|jan|feb|mar|apr|ju[nl]|aug|sept?"
    r"|oct|nov|dec|inc|ltd|co|corp|jr|sr|रु)$",
    re.IGNORECASE,
)
# A mark that was cut short runs to the end of its line.
STRUCK_OUT = re.compile(r"\[struck out: (?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+\]?")
BREAK = re.compile(
    rf"`[^`\n]+`|{STRUCK_OUT.pattern}(?<![.!?]\])"
    rf"|(?P<stop>{STRUCK_OUT.pattern}|"
    r"(?<![.!?])[.!?]++[\"'”’»)]*+(?:\[\d{1,3}\]|[⁰¹²³⁴-⁹˒⁻])*+(?=\s)"
    r"|[।॥。！？]++[\"”’」』）)]*+)"
    r"|(?P<line>\n\s*)"
)
NEXT_WORD = re.compile(r"\s*(\S{0,20})")
LINE_MARKER = re.compile(r"[-*+•|#>]\s|\d{1,3}[.)]\s")
ITEM_NUMBER = re.compile(r"\s*[\d.]+")
WRAPPED_LINE = range(45, 125)  # the lengths at which editors and typesetters break a line


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The `[start:end]` of each sentence, list item or table row, without surrounding space."""
    cuts = [0]
    for found in BREAK.finditer(text):
        if found["stop"] and _ends_sentence(text, found, cuts[-1]):
            cuts.append(found.end())
        elif found["line"] and not _is_wrap(text, found):
            cuts.append(found.start())
    pieces = ((start, text[start:end]) for start, end in pairwise([*cuts, len(text)]))
    return [
        (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.strip()
    ]


def _ends_sentence(text: str, stop: re.Match[str], start: int) -> bool:
    if stop[0][0] not in ".!?":
        return True
    following = NEXT_WORD.match(text, stop.end())
    word = following[1] if following else ""
    sign = word[:1]
    before = text[max(0, stop.start() - 12) : stop.start()]
    if stop[0] != ".":
        return not sign.islower()
    if ABBREVIATIONS.search(before):
        return False
    if BEFORE_NUMBERS.search(before):
        return sign.isupper()
    if stop.start() - start < 12 and ITEM_NUMBER.fullmatch(text, start, stop.start()):
        return False
    # Manuals open sentences with names in lower case, so only a short word before is suspect.
    return not (sign.islower() and "_" not in word and re.search(r"\b[^\W\d]{1,4}$", before))


def _is_wrap(text: str, gap: re.Match[str]) -> bool:
    if gap[0].count("\n") > 1 or LINE_MARKER.match(text, gap.end()):
        return False
    line = text[max(0, gap.start() - WRAPPED_LINE.stop) : gap.start()].rpartition("\n")[2]
    goes_on = text[gap.end() : gap.end() + 1].islower()
    return not line.startswith(("#", "|")) and (goes_on or len(line) in WRAPPED_LINE)
