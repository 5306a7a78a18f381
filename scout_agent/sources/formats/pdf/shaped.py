"""Indian scripts, in which one glyph may be several letters and stand before its turn.

Their text is right only where the file spells each syllable out, as `ActualText`. PDFium repeats
and spaces those syllables wrongly, so such a page is read object by object.
"""

import ctypes
import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as c

from scout_agent.sources.formats.pdf.characters import Characters
from scout_agent.sources.formats.pdf.geometry import Box, Span

LETTER = re.compile("[\u0900-\u0963\u0971-\u0dff]")
# The blocks from Devanagari to Malayalam are laid out alike.
VOWEL_SIGNS = "".join(f"{chr(at + 0x3E)}-{chr(at + 0x4C)}" for at in range(0x900, 0xD80, 0x80))
STRAY_VOWEL_SIGN = re.compile(rf"(?:^|[\s{VOWEL_SIGNS}])[{VOWEL_SIGNS}]")
WIDEST_SPACE, NARROWEST_SPACE, MOST_SHIFT = 0.8, 0.21, 0.45  # in font sizes


def spelt_out(source: pdfium.PdfPage, characters: Characters) -> list[Span]:
    """Nothing if the page spells out no syllable."""
    stretches = _stretches(characters)
    spans: list[Span] = []
    syllable, is_spelt, follows_space = b"", False, False
    for item in source.get_objects([c.FPDF_PAGEOBJ_TEXT]):
        mark, spelling = _actual_text(item.raw)
        pieces = list(filter(None, (_piece(own, characters) for own in stretches[bytes(item.raw)])))
        if mark and mark == syllable:
            spans[-1].right = max(spans[-1].right, _bounds(item, characters.upright).right)
            continue
        if mark and pieces:  # PDFium gives it the room of its first glyph alone
            right = _bounds(item, characters.upright).right
            pieces = [replace(pieces[0], text=spelling, right=right)] if spelling else []
            syllable, is_spelt = mark * len(pieces), is_spelt or bool(LETTER.search(spelling))
        for piece in pieces:
            _add(spans, piece, follows_space)
            follows_space = False
        follows_space = not pieces and not mark  # PDFium leaves out an object that is only a space
    return spans if is_spelt else []


def _stretches(characters: Characters) -> dict[bytes, list[list[int]]]:
    """By the address of each object, its characters between the spaces that PDFium has guessed."""
    stretches = defaultdict(list)

    def painter(index: int) -> bytes:
        return b"" if characters.is_generated(index) else bytes(characters.object_at(index))

    for address, indices in groupby(range(len(characters.text)), painter):
        stretches[address].append(list(indices))
    return stretches


def _piece(indices: list[int], characters: Characters) -> Span | None:
    lefts, _, rights, _ = characters.edges(indices)
    span = characters.span((indices[0], indices[-1] + 1, min(lefts), max(rights)))
    return span if span and span.text.strip() else None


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
