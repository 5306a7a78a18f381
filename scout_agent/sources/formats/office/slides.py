"""A presentation, slide by slide, with its speaker's notes."""

from html import escape

import anydoc
from lxml import etree

from scout_agent.sources.formats.office.convert import Markup
from scout_agent.sources.formats.office.package import Package

# A line of its own at the top of each slide, as anydoc runs all slides together.
MARK = "\ue000"
PPTX_SHAPE = """<p:sp xmlns:p="{p}" xmlns:a="{a}"><p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/>
<p:nvPr/></p:nvSpPr><p:spPr/><p:txBody><a:bodyPr/><a:p><a:r><a:t>{text}</a:t></a:r></a:p>
</p:txBody></p:sp>"""
ODP_FRAME = (
    """<d:frame xmlns:d="{d}" xmlns:t="{t}"><d:text-box><t:p>{text}</t:p></d:text-box></d:frame>"""
)
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
ODF_TEXT = "urn:oasis:names:tc:opendocument:xmlns:text:1.0"


def mark_pptx_slides(package: Package) -> None:
    parts = package.related("ppt/presentation.xml")
    for number, entry in enumerate(
        package.tree("ppt/presentation.xml").iterfind("{*}sldIdLst/*"), 1
    ):
        part = next((parts[value] for value in entry.attrib.values() if value in parts), "")
        slide = package.tree(part)
        label = f"{number} (hidden)" if slide.get("show") in ("0", "false") else number
        for shapes in slide.iterfind("{*}cSld/{*}spTree"):
            namespaces = {"p": etree.QName(slide).namespace, "a": slide.nsmap.get("a", DRAWING)}
            shapes.insert(
                0, etree.fromstring(PPTX_SHAPE.format(text=f"{MARK}{label}", **namespaces))
            )


def mark_odp_slides(package: Package) -> None:
    for number, page in enumerate(package.tree("content.xml").iter("{*}page"), 1):
        frame = ODP_FRAME.format(d=etree.QName(page).namespace, t=ODF_TEXT, text=f"{MARK}{number}")
        page.insert(0, etree.fromstring(frame))


def slides_markup(document: anydoc.Document, markup: Markup) -> str:
    return "".join(_slide(label, blocks, markup) for label, blocks in _slides(document.blocks))


def _slides(blocks: list[anydoc.Block]) -> list[tuple[str, list[anydoc.Block]]]:
    slides: list[tuple[str, list[anydoc.Block]]] = [("", [])]
    for block in blocks:
        text = "".join(inline.text or "" for inline in block.content or [])
        if text.startswith(MARK):
            slides.append((text.removeprefix(MARK), []))
        else:
            slides[-1][1].append(block)
    return slides


def _slide(label: str, blocks: list[anydoc.Block], markup: Markup) -> str:
    parts = [f"<h1>Slide {escape(label)}</h1>"] if label else []
    for block in blocks:
        if block.kind == "block_quote":
            parts.append("<h3>Speaker's notes</h3>")
        parts.append(markup.blocks([block]))
        if block.kind == "heading":  # often all that a slide claims, and no heading can be quoted
            parts.append(f"<p>{markup.inlines(block.content or [])}</p>")
    return "".join(parts)
