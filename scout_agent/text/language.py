"""Whether a text is plainly in another language than the one that it should be in."""

import re
import unicodedata
from collections import Counter

ENGLISH = frozenset(["the", "and", "of", "that", "with", "for", "is", "are", "it", "you", "this"])
FEWEST_LETTERS = 150  # too few tell nothing
# Of a text's words. English prose has a fifth, and a table of English names hardly any.
SURELY_ENGLISH, SURELY_NOT = 0.08, 0.01
SCRIPTS = {
    "ARABIC": "ar fa ur",
    "BENGALI": "as bn",
    "CYRILLIC": "ru uk",
    "DEVANAGARI": "hi mr ne",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "KANNADA": "kn",
    "MALAYALAM": "ml",
    "ORIYA": "or",
    "TAMIL": "ta",
    "TELUGU": "te",
}


def is_in(text: str, language: str) -> bool:
    """`language` is a BCP 47 tag, or else a name. Where nothing tells, the answer is yes."""
    text = re.sub("`[^`]+`", "", text)
    letters = [sign for sign in text if sign.isalpha()]
    if not language or len(letters) < FEWEST_LETTERS:
        return True
    primary, words = language.partition("-")[0].lower(), text.lower().split()
    scripts = Counter(unicodedata.name(sign, "").partition(" ")[0] for sign in letters)
    for script, tags in SCRIPTS.items():
        if primary in tags.split() and "Latn" not in language:
            return scripts[script] > len(letters) / 5
    english = sum(word in ENGLISH for word in words) / len(words)
    if primary == "en":
        is_long = len(letters) > 4 * FEWEST_LETTERS
        return scripts["LATIN"] > len(letters) / 2 and (english > SURELY_NOT or not is_long)
    return english < SURELY_ENGLISH
