"""A Word report as HTML, with its footnotes linked and its styles as elements and roles."""

import re
from html import escape
from itertools import groupby

import anydoc

from scout_agent.sources.formats.html.tree import Element, parse
from scout_agent.sources.formats.office import runs
from scout_agent.sources.formats.office.convert import Markup, parsed
from scout_agent.sources.formats.office.package import Package, attribute

STYLES = {  # by name: an element and its role
    "Title": ("h1", ""),
    "Subtitle": ("header", ""),
    "Notice": ("header", ""),
    "Caption": ("figcaption", ""),
    "Source Code": ("pre", ""),
    "HTML Preformatted": ("pre", ""),
    "Quote": ("blockquote", ""),
    "Bibliography": ("p", "doc-biblioentry"),
    "Inline Code": ("code", ""),
    "Citation Mark": ("a", "doc-biblioref"),
    "Aside": ("span", "note"),
    "Warning": ("span", "note"),
}
# anydoc gives no style's name, so private-use signs carry the names through it.
PARAGRAPH = re.compile("\ue010([\\w ]+)\ue011")
RUN = re.compile("\ue012([\\w ]+)\ue011([^\ue013]*)\ue013")


def to_tree(body: bytes) -> Element:
    package = Package(body)
    parts = ("word/document*.xml", "word/*notes.xml")
    runs.rewrite_ooxml_runs(package, *parts)
    named = {
        attribute(style, "styleId"): attribute(style.find("{*}name"), "val").title()
        for style in package.tree("word/styles.xml").iter("{*}style")
    }
    known = {name.title(): name for name in STYLES}
    styles = {id: known[name] for id, name in named.items() if name in known}
    for tree in package.trees(*parts):
        for paragraph in tree.iter("{*}p"):
            _mark(paragraph, styles)
    html = _WithNotes(parsed(package.as_bytes(), "docx")).whole()
    page = parse("<body>" + PARAGRAPH.sub(r'<i title="\1"></i>', RUN.sub(_element, html)))
    for mark in page.xpath("//i[@title]"):
        block = mark.xpath("ancestor::*[self::p or self::h1 or self::h2 or self::body][1]")[0]
        if block.tag != "body" and mark.get("title") in STYLES:
            block.tag, role = STYLES[mark.get("title")]
            block.set("role", role)
    return page


def _mark(paragraph: Element, styles: dict[str, str]) -> None:
    def style_of(element: Element, path: str) -> str:
        style = element.find(path)
        if name := styles.get(attribute(style, "val"), ""):
            style.getparent().remove(style)
        return name

    for name, alike in groupby(paragraph.iter("{*}r"), lambda r: style_of(r, "*/{*}rStyle")):
        if name and (texts := [text for run in alike for text in run.iter("{*}t")]):
            texts[0].text = f"\ue012{name}\ue011{texts[0].text or ''}"
            texts[-1].text = f"{texts[-1].text or ''}\ue013"
    name, first = style_of(paragraph, "{*}pPr/{*}pStyle"), paragraph.find(".//{*}t")
    if name and first is not None:
        first.text = f"\ue010{name}\ue011{first.text or ''}"


def _element(run: re.Match[str]) -> str:
    tag, role = STYLES.get(run[1], ("span", ""))
    return f'<{tag} role="{role}">{run[2]}</{tag}>'


class _WithNotes(Markup):
    def whole(self) -> str:
        notes = "".join(
            f'<div id="footnote-{escape(note.id)}">{self.blocks(note.blocks)}</div>'
            for note in self._document.notes
        )
        return self.blocks(self._document.blocks) + notes

    def _inline(self, inline: anydoc.Inline) -> str:
        if inline.kind == "note_ref":
            return f'<sup><a href="#footnote-{escape(inline.note_id or "")}">1</a></sup>'
        if inline.target and inline.target.kind == "relative":
            return (
                f'<a href="{escape(inline.target.value)}">{self.inlines(inline.content or [])}</a>'
            )
        return super()._inline(inline)
