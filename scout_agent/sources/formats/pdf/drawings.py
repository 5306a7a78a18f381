"""What a page holds besides its text: lines, fills, pictures, form fields and corrections."""

import ctypes
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import repeat

import pypdfium2 as pdfium
import pypdfium2.raw as c

from scout_agent.sources.formats.pdf import native
from scout_agent.sources.formats.pdf.geometry import Box, Colour, Span

THICKEST_RULE = 2.5  # points, with the width of the stroke
DEEPEST_NESTING = 8
UNSEEN = c.FPDF_ANNOT_FLAG_HIDDEN | c.FPDF_ANNOT_FLAG_NOVIEW
PASSWORD = c.FPDF_FORMFLAG_TEXT_PASSWORD
TICKED_FIELDS = (c.FPDF_FORMFIELD_CHECKBOX, c.FPDF_FORMFIELD_RADIOBUTTON)
VALUE_SIZE = 10  # points; a field's own font size is often "automatic"


@dataclass
class Drawings:
    objects: list["c.FPDF_PAGEOBJECT"]  # those of the page itself, in the order of painting
    late_fills: list[tuple[int, Box]] = field(default_factory=list)  # with their places in that
    rules: list[Box] = field(default_factory=list)
    fills: list[Box] = field(default_factory=list)  # every shape that is not a rule
    by_colour: dict[Colour, list[Box]] = field(default_factory=dict)  # the same
    pictures: list[Box] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)  # by a reviewer's annotation
    values: list[Span] = field(default_factory=list)  # filled in, or typed onto the page

    @cached_property
    def places(self) -> dict[bytes, int]:
        """Of `objects`, by their addresses."""
        return {bytes(item): place for place, item in enumerate(self.objects)}


def drawings_on(page: pdfium.PdfPage, upright: pdfium.PdfMatrix) -> Drawings:
    count = c.FPDFPage_CountObjects(page)
    drawings = Drawings(list(map(native.page_object, repeat(page.raw), range(count))))
    _add_shapes(drawings, drawings.objects, upright, DEEPEST_NESTING)
    drawings.rules = _unbroken(drawings.rules)
    for index in range(c.FPDFPage_GetAnnotCount(page)):
        annotation = c.FPDFPage_GetAnnot(page, index)
        if not c.FPDFAnnot_GetFlags(annotation) & UNSEEN:
            _add_annotation(drawings, annotation, page.formenv, upright)
        c.FPDFPage_CloseAnnot(annotation)
    return drawings


def _add_shapes(
    drawings: Drawings, objects: Iterable[object], matrix: pdfium.PdfMatrix, depth: int
) -> None:
    sides = (ctypes.c_float * 4)()
    to_sides = [ctypes.byref(sides, 4 * index) for index in range(4)]
    colour = (ctypes.c_uint * 4)()
    to_colour = [ctypes.byref(colour, 4 * index) for index in range(4)]
    is_moved = matrix != pdfium.PdfMatrix()
    follows_text = False
    for place, item in enumerate(objects):
        kind = native.object_type(item)
        if kind == c.FPDF_PAGEOBJ_TEXT:
            follows_text = True
            continue
        native.object_bounds(item, *to_sides)
        box = Box(*sides[:])
        if is_moved:
            box = Box(*matrix.on_rect(*box))
        if kind == c.FPDF_PAGEOBJ_FORM and depth:
            own = c.FS_MATRIX()
            c.FPDFPageObj_GetMatrix(item, own)
            inside = map(
                partial(c.FPDFFormObj_GetObject, item), range(c.FPDFFormObj_CountObjects(item))
            )
            _add_shapes(
                drawings, inside, pdfium.PdfMatrix.from_raw(own).multiply(matrix), depth - 1
            )
        elif box.top - box.bottom <= THICKEST_RULE:
            drawings.rules.append(box)
        elif kind == c.FPDF_PAGEOBJ_IMAGE:
            drawings.pictures.append(box)
        else:
            drawings.fills.append(box)
            native.shape_colour(item, *to_colour)
            drawings.by_colour.setdefault(tuple(colour), []).append(box)
            if follows_text and depth == DEEPEST_NESTING:
                drawings.late_fills.append((place, box))


def _unbroken(pieces: list[Box]) -> list[Box]:
    """A table's line is drawn cell by cell."""
    rules: list[Box] = []
    for piece in sorted(pieces, key=lambda box: (round(box.top), box.left)):
        if rules and round(rules[-1].top) == round(piece.top) and piece.left < rules[-1].right + 1:
            left, bottom, right, top = rules[-1]
            rules[-1] = Box(left, bottom, max(right, piece.right), top)
        else:
            rules.append(piece)
    return [rule for rule in rules if rule.right - rule.left > THICKEST_RULE]


def _add_annotation(
    drawings: Drawings, annotation: object, form: object, upright: pdfium.PdfMatrix
) -> None:
    kind = c.FPDFAnnot_GetSubtype(annotation)
    if kind == c.FPDF_ANNOT_STRIKEOUT:
        drawings.struck += [Box(*upright.on_rect(*box)) for box in _marked_areas(annotation)]
        return
    value = ""
    if kind == c.FPDF_ANNOT_FREETEXT:
        value = _string(partial(c.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    elif kind == c.FPDF_ANNOT_WIDGET and form:
        value = _field_value(annotation, form)
    if value := " ".join(value.split()):
        box = Box(*upright.on_rect(*_area(annotation)))
        # One line is centred in its field, and several start at the top.
        height = box.top - box.bottom
        baseline = box.top - min(height / 2 + VALUE_SIZE / 3, 1.6 * VALUE_SIZE)
        right = min(box.right, box.left + len(value) * VALUE_SIZE)
        drawings.values.append(Span(value, box.left, right, baseline, VALUE_SIZE, order=0))


def _field_value(annotation: object, form: object) -> str:
    kind = c.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in TICKED_FIELDS:
        return "☒" if c.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if (
        kind == c.FPDF_FORMFIELD_TEXTFIELD
        and c.FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD
    ):
        return ""
    # A list shows its options' labels, while its value may be a code.
    chosen = [
        _string(partial(c.FPDFAnnot_GetOptionLabel, form, annotation, index))
        for index in range(c.FPDFAnnot_GetOptionCount(form, annotation))
        if c.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]
    return ", ".join(chosen) or _string(partial(c.FPDFAnnot_GetFormFieldValue, form, annotation))


def _marked_areas(annotation: object) -> list[Box]:
    areas = []
    for index in range(c.FPDFAnnot_CountAttachmentPoints(annotation)):
        quad = c.FS_QUADPOINTSF()
        c.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append(Box(min(xs), min(ys), max(xs), max(ys)))
    return areas or [_area(annotation)]


def _area(annotation: object) -> Box:
    rect = c.FS_RECTF()
    c.FPDFAnnot_GetRect(annotation, rect)
    return Box(rect.left, rect.bottom, rect.right, rect.top)


def _string(getter: Callable[[object, int], int]) -> str:
    size = getter(None, 0)
    buffer = (c.FPDF_WCHAR * (size // 2))()
    getter(buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
