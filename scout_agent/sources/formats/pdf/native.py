"""The PDFium calls that are made for every word or object, at a third of their usual cost.

ctypes neither checks their arguments nor frees the GIL for them, so pass only handles, whole
numbers, buffers and `byref`s.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as c


def _unchecked(function: Any) -> Callable[..., Any]:
    quick: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype))
    quick.argtypes = None
    return quick  # type: ignore[no-any-return]


page_object = _unchecked(c.FPDFPage_GetObject)
object_type = _unchecked(c.FPDFPageObj_GetType)
object_bounds = _unchecked(c.FPDFPageObj_GetBounds)
render_mode = _unchecked(c.FPDFTextObj_GetTextRenderMode)
clip_path = _unchecked(c.FPDFPageObj_GetClipPath)
clip_count = _unchecked(c.FPDFClipPath_CountPaths)
loose_box = _unchecked(c.FPDFText_GetLooseCharBox)
tight_box = _unchecked(c.FPDFText_GetCharBox)
origin = _unchecked(c.FPDFText_GetCharOrigin)
matrix = _unchecked(c.FPDFText_GetMatrix)
font_size = _unchecked(c.FPDFText_GetFontSize)
font_name = _unchecked(c.FPDFText_GetFontInfo)
fill_colour = _unchecked(c.FPDFText_GetFillColor)
shape_colour = _unchecked(c.FPDFPageObj_GetFillColor)
text_object = _unchecked(c.FPDFText_GetTextObject)
