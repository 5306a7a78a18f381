"""Text from users, pages and models, made safe to show."""

import re

CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)


def clean(text: str) -> str:
    """Remove what could drive a terminal, reorder what is shown or hide words from the reader."""
    return CONTROL.sub("", text)


def clean_line(text: str) -> str:
    return " ".join(clean(text).split())
