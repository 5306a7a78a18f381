"""Join the words that a line's end broke, and keep the hyphens that belong to a word."""

import re
from collections.abc import Container
from functools import cache

# PDFium puts U+FFFE for most hyphens that end a line. In a table the line break is a space by now.
BREAK = re.compile(r"(?:[\ufffe\xad][ \n]?|(?<=\w)[-‐]\n)(?=(\w+))")
LONGEST_WORD = 40


def mend_hyphens(text: str) -> str:
    if BREAK.search(text):
        # The halves of a broken word are no evidence of how the document spells.
        unbroken = re.sub(r"(?:[\ufffe\xad][ \n]?|-\n)\w+", "_", text)
        words = {word.strip('.,;:()“”"') for word in set(unbroken.lower().split())}
        text = BREAK.sub(lambda found: _joint(found, words), text)
    return text.replace("\ufffe", "-").replace("\xad", "")


def _joint(found: re.Match[str], words: Container[str]) -> str:
    before = found.string[max(0, found.start() - LONGEST_WORD) : found.start()]
    start = re.split(r"\W", before)[-1]
    if (
        found[1] in ("and", "or", "to", "und", "oder")
        and start.lower() + found[1] not in _english()
    ):
        return "- "  # as in "pre- and post-war"
    return "" if "\xad" in found[0] or _is_one_word(start, found[1], words) else "-"


def _is_one_word(start: str, end: str, words: Container[str]) -> bool:
    if not (start[-1:].isalpha() and end[0].isalpha()) or start[-1].isupper() != end[0].isupper():
        return False
    start, end = start.lower(), end.lower()
    if f"{start}-{end}" in words:
        return False
    if start + end in words or start + end in _english():
        return True
    return not all(half in words or half in _english() for half in (start, end))


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker()
