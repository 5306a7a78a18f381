"""Join the words that a line's end broke, and keep the hyphens that belong to a word."""

import re
from collections.abc import Container
from functools import cache

# PDFium puts U+FFFE for most hyphens that end a line. In a table the line break is a space by now.
BREAK = re.compile(r"[-‐\ufffe\xad](?:(?<=\w[-‐])\n|(?<![-‐])[ \n]?)(\w+)")
CONJUNCTIONS = ("and", "or", "to", "und", "oder")
LONGEST_WORD = 40


def mend_hyphens(text: str) -> str:
    # The halves of a broken word are no evidence of how the document spells.
    unbroken, breaks = BREAK.subn("_", text)
    if breaks:
        words = {word.strip('.,;:()“”"').lower() for word in set(unbroken.split())}
        text = BREAK.sub(lambda found: _joint(found, words) + found[1], text)
    return text.replace("\ufffe", "-").replace("\xad", "")


def _joint(found: re.Match[str], words: Container[str]) -> str:
    before = found.string[max(0, found.start() - LONGEST_WORD) : found.start()]
    start, end = re.split(r"\W", before)[-1], found[1]
    if "\xad" in found[0]:
        return ""
    if not (start[-1:].isalpha() and end[0].isalpha()) or start[-1].isupper() != end[0].isupper():
        return "-"
    start, end = start.lower(), end.lower()
    if f"{start}-{end}" in words:
        return "-"
    if _is_word(start + end, words):
        return ""
    if end in CONJUNCTIONS:
        return "- "  # as in "pre- and post-war"
    return "-" if _is_word(start, words) and _is_word(end, words) else ""


def _is_word(word: str, words: Container[str]) -> bool:
    return word in words or word in _english()


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
