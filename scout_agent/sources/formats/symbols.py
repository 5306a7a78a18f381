"""Fonts that draw signs at the places of letters: in Symbol, "5 mg" shows as "5 µg"."""

import re

# From the space to the tilde, and from 0xA1 on.
SYMBOL = (
    dict(
        enumerate(
            " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾"
            "αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
            0x20,
        )
    )
    | dict(
        enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA1)
    )
    | {0xF1: "〉", 0xF2: "∫"}
)
DINGBATS = re.compile(r"wingdings|webdings|dingbats", re.IGNORECASE)
BOXES = {**dict.fromkeys("xýþRST", "☒"), **dict.fromkeys("o¨q£", "☐"), "ü": "✓", "û": "✗"}
# Where Windows keeps the glyphs of such a font.
PRIVATE = re.compile("[\uf020-\uf0ff]")


def is_symbolic(font: str) -> bool:
    return font.strip("'\" ").lower() in ("symbol", "symbolmt") or bool(DINGBATS.search(font))


def signs(font: str, text: str) -> str:
    """What the text shows in a font that `is_symbolic`, character for character."""
    shown = _dingbat if DINGBATS.search(font) else _symbol
    return "".join(
        shown(ord(sign) & 0xFF) if " " < sign <= "ÿ" or PRIVATE.match(sign) else sign
        for sign in text
    )


def _symbol(code: int) -> str:
    return SYMBOL.get(code, " " if code == 0xA0 else "\ufffd")


def _dingbat(code: int) -> str:
    return " " if code == 0x20 else BOXES.get(chr(code), "•")
