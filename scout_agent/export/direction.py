"""Whether text reads from left to right or from right to left."""

import re
from collections.abc import Iterator
from typing import Literal

Direction = Literal["ltr", "rtl"]
# Hebrew, Arabic, Syriac, Thaana and N'Ko, and their presentation forms.
RTL_RANGES = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RTL = re.compile(f"[{RTL_RANGES}]")
DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
# What reads against the direction of the text around it.
OPPOSED = {
    "ltr": re.compile(rf"([{RTL_RANGES}](?:[\W\d]{{0,20}}[{RTL_RANGES}])*)"),
    "rtl": re.compile(rf"({DATE}|[^\W\d{RTL_RANGES}](?:[^{RTL_RANGES}]*[^\W{RTL_RANGES}])?)"),
}
LETTER = re.compile(r"[^\W\d_]")
CODE = re.compile(r"`[^`]+`")


def direction_of(text: str, around: Direction = "ltr") -> Direction:
    """By most of its words, not by the first, which is often a name in Latin letters.

    Arabic or Hebrew prose may be mostly such names, so within it one word is enough.
    """
    if not RTL.search(text):
        return "ltr" if LETTER.search(text) else around
    words = [word for word in CODE.sub(" ", text).split() if LETTER.search(word)]
    rtl = sum(1 for word in words if RTL.search(word))
    return "rtl" if around == "rtl" or 2 * rtl > len(words) else "ltr"


def stretches(text: str, direction: Direction) -> Iterator[tuple[str, bool]]:
    """Text in pieces, each with whether it reads from right to left."""
    for index, piece in enumerate(OPPOSED[direction].split(text)):
        is_opposed = index % 2 == 1
        if piece:
            yield piece, (direction == "rtl") != is_opposed
