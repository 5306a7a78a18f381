"""What a check can come to, and how every screen and export shows it."""

from typing import Literal, NamedTuple

Verdict = Literal["supported", "matched", "unsupported", "unchecked"]


class Shown(NamedTuple):
    sign: str
    meaning: str
    outcome: Literal["success", "warning", "error"]


# Only `supported` is a pass: words and figures can match while the meaning differs.
VERDICTS: dict[Verdict, Shown] = {
    "supported": Shown("✓", "Supported by the quote", "success"),
    "matched": Shown("≈", "Words and figures match; the meaning was not judged", "warning"),
    "unsupported": Shown("✗", "Not supported by the quote", "error"),
    "unchecked": Shown("?", "Not checked", "warning"),
}
