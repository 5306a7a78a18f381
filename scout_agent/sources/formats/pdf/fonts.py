"""Fonts whose glyphs are not the characters that the file says they are."""

import re

from scout_agent.sources.formats.symbols import DINGBATS, PRIVATE, signs

# These draw Indian and other scripts at the places of Latin letters.
LEGACY = re.compile(
    r"kruti|devlys|chanakya|shusha|shivaji|shree-?(dev|lipi)|dvb?w?-?tt|aps-?dv|akruti|preeti"
    r"|kantipur|sutonny|bamini|anmollipi|gurbaniakhar|ml-?tt|nudi\b|fm-?abhaya|zawgyi",
    re.IGNORECASE,
)
NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
RARE_SIGN = re.compile(r"[!\"#&'*;<>@\[\\\]^`{|}~]")
SHORTEST_SAMPLE = 30  # characters; fewer are a bullet, a formula or a logo


def is_broken(font: str, text: str, is_unmapped: bool) -> bool:
    """`text` is all that a page has in this font."""
    if LEGACY.search(font):
        return True
    if len(text) < SHORTEST_SAMPLE or len(set(text)) < 8:
        return False
    if len(NO_CHARACTER.findall(text)) > len(text) / 4:
        return True
    if text.count("k") > len(text) / 7 and text.count("k") > 3 * text.count("e"):
        return True  # Hindi in such a font, under any name: its commonest stroke is on that key
    # Old fonts often have no map and yet use the usual codes.
    return is_unmapped and _is_noise(text)


def _is_noise(text: str) -> bool:
    letters = re.findall("[a-z]", text.lower())
    vowels = sum(letter in "aeiouy" for letter in letters)
    odd = len(NO_CHARACTER.findall(text)) * 3 + len(RARE_SIGN.findall(text))
    return odd > len(text) / 5 or (len(letters) > len(text) / 2 and vowels < len(letters) / 5)


def as_shown(text: str, font: str) -> str:
    """Dingbats as the signs that they show, and an unknown glyph as U+FFFD."""
    if len(text) <= 3 and DINGBATS.search(font):
        return signs(font, text)
    if not NO_CHARACTER.search(text):
        return text
    if "symbol" in font.lower():
        text = PRIVATE.sub(lambda sign: signs(font, sign[0]), text)
    return NO_CHARACTER.sub("\ufffd", re.sub("^[\uf000-\uf0ff](?= |$)", "•", text))
