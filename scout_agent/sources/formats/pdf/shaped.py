"""Indian scripts, in which one glyph may be several letters and stand before its turn.

Their text is right only where the file spells each syllable out, as `ActualText`. PDFium repeats
and spaces those syllables wrongly, so such a page is read object by object.
"""

import ctypes
import re
from collections import defaultdict
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as c

from scout_agent.sources.formats.pdf.characters import Characters
from scout_agent.sources.formats.pdf.geometry import Box, Span

LETTER = re.compile("[\u0900-\u0963\u0971-\u0dff]")
# The blocks from Devanagari to Malayalam are laid out alike.
VOWEL_SIGNS = "".join(f"{chr(at + 0x3E)}-{chr(at + 0x4C)}" for at in range(0x900, 0xD80, 0x80))
STRAY_VOWEL_SIGN = re.compile(rf"(?:^|[\s{VOWEL_SIGNS}])[{VOWEL_SIGNS}]")
WIDEST_SPACE, NARROWEST_SPACE, MOST_SHIFT = 0.8, 0.28, 0.45  # in font sizes, from ink to ink


def spelt_out(source: pdfium.PdfPage, characters: Characters) -> list[Span]:
    """Nothing if the page spells out no syllable."""
    indices = defaultdict(list)
    for index in range(len(characters.text)):
        if not characters.is_generated(index):
            indices[bytes(characters.object_at(index))].append(index)
    spans: list[Span] = []
    syllable, is_spelt, follows_space = b"", False, False
    for item in source.get_objects([c.FPDF_PAGEOBJ_TEXT]):
        own = indices[bytes(item.raw)]
        text = "".join(characters.text[index] for index in own)
        box = _bounds(item, characters.upright)
        mark, spelling = _actual_text(item.raw)
        if mark and mark == syllable:
            spans[-1].right = max(spans[-1].right, box.right)
            continue
        piece = text.strip() and characters.span((own[0], own[0] + 1, box.left, box.right))
        if piece:
            _add(spans, replace(piece, text=spelling or text), follows_space)
            syllable, is_spelt = mark, is_spelt or bool(LETTER.search(spelling))
        follows_space = not piece and not mark
    return spans if is_spelt else []


def is_misspelt(text: str) -> bool:
    return len(STRAY_VOWEL_SIGN.findall(text)) > len(LETTER.findall(text)) / 200


def shares_letters(characters: Characters) -> bool:
    """Whether different glyphs claim to be one letter, as in the PDFs that Word makes."""
    looks = defaultdict(set)
    for letter in LETTER.finditer(characters.text):
        font, size, width = characters.look(letter.start())
        looks[letter[0], font, size].add(width)
    return any(max(widths) - min(widths) > size / 20 for (_, _, size), widths in looks.items())


def _add(spans: list[Span], piece: Span, follows_space: bool) -> None:
    last = spans[-1] if spans else None
    if (
        last
        and last.size == piece.size
        and abs(last.baseline - piece.baseline) < MOST_SHIFT * last.size
    ):
        gap = (piece.left - last.right) / last.size
        if -2 < gap < WIDEST_SPACE:
            last.text += f" {piece.text}" if follows_space or gap > NARROWEST_SPACE else piece.text
            last.right = max(last.right, piece.right)
            return
    spans.append(replace(piece, follows_space=follows_space))


def _bounds(item: pdfium.PdfObject, upright: pdfium.PdfMatrix) -> Box:
    edges = item.get_bounds()
    while item := item.container:
        edges = item.get_matrix().on_rect(*edges)
    return Box(*upright.on_rect(*edges))


def _actual_text(item: object) -> tuple[bytes, str]:
    """The address of the mark that the object's syllable shares, and its spelling."""
    buffer, length = (ctypes.c_ubyte * 4096)(), ctypes.c_ulong()
    for index in range(c.FPDFPageObj_CountMarks(item)):
        mark = c.FPDFPageObj_GetMark(item, index)
        if c.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", buffer, len(buffer), length):
            raw = bytes(buffer)[: length.value]
            return bytes(mark), raw.decode("utf-16" if raw[:1] == b"\xfe" else "latin-1", "replace")
    return b"", ""
