"""Right-to-left text, from the order in which it is seen to the order in which it is read."""

import re

LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{LETTERS}]")
OTHER_LETTER = rf"[^\W\d_{LETTERS}]"
NUMBER = r"[$€£₪]?\d+(?:[.,:/\u066b\u066c-]\d+)*[%\u066a]?"
# What still reads from the left inside a right-to-left line, and the reverse.
FORWARD = re.compile(rf"({OTHER_LETTER}(?:[^{LETTERS}]*(?:{OTHER_LETTER}))?\d*|{NUMBER})")
BACKWARD = re.compile(rf"[{LETTERS}](?:(?:(?!{OTHER_LETTER}).)*[{LETTERS}])?")
MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
LAM_ALEF = re.compile("\u0644[\u0622\u0623\u0625\u0627]")
MISMATCHED = re.compile(r"[^(]*\)[^()]*\(")


def is_right_to_left(text: str) -> bool:
    if not RIGHT_TO_LEFT.search(text):
        return False
    return len(RIGHT_TO_LEFT.findall(text)) > len(re.findall(OTHER_LETTER, text))


def as_seen(glyph: str) -> str:
    """A ligature's letters from the left. PDFium gives them so, except for lam and alef."""
    return glyph[::-1] if LAM_ALEF.fullmatch(glyph) else glyph


def reading_order(seen: str, on_right_to_left_page: bool) -> str:
    if not RIGHT_TO_LEFT.search(seen):
        return seen
    at_an_end = RIGHT_TO_LEFT.search(seen[:2] + seen[-2:])
    if is_right_to_left(seen) or (on_right_to_left_page and at_an_end):
        return _reversed(seen)
    return BACKWARD.sub(lambda run: _reversed(run[0]), seen)


def _reversed(seen: str) -> str:
    parts = FORWARD.split(seen)
    parts[::2] = [part[::-1] for part in parts[::2]]
    text = "".join(reversed(parts))
    # Some files name a bracket by its shape and others by its meaning.
    return text.translate(MIRRORED) if MISMATCHED.match(text) else text
