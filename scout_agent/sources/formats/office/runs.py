"""Write raised and lowered text out, and take hidden text away, before a file is parsed."""

import re
from collections.abc import Callable
from functools import partial
from itertools import groupby

from lxml import etree

from scout_agent.sources.formats.html.tree import NOT_IN_XML, Element
from scout_agent.sources.formats.marks import lowered, raised, struck_out
from scout_agent.sources.formats.office.package import Package, attribute, sibling_tag
from scout_agent.sources.formats.symbols import PRIVATE, is_symbolic, signs

Rewrite = Callable[[str], str]

RTF_SHIFTED = re.compile(
    rb"\\(super|sub)(?![a-z])((?:\s*\\[a-z]+-?\d*)*+\s*)([-+,\d]+)(?=[{}\\\r\n])",
)
RTF_STRUCK = re.compile(rb"(?<!\\)\\deleted(?![a-z])")
# The old Word format's properties: sprmCIss and sprmCSymbol; sprmCFStrike; sprmCFRMarkDel, with
# author and date, and sprmCFVanish.
DOC_UNREAD = re.compile(rb"\x48\x2a\x01|\x09\x6a.\x00.\xf0", re.DOTALL)
DOC_STRUCK = b"\x37\x08"
DOC_DELETED = re.compile(
    rb"\x00\x08(?=[\x01\x81].{0,60}?\x63\x48..\x64\x68)|\x3c\x08(?=[\x01\x81])", re.DOTALL
)
RTF_FONT = re.compile(rb"\{\\f(\d+)(?:\\[a-z]+\d*| |\{[^{}]*\})++([A-Za-z][^\\;{}]*)")
RTF_RUN = re.compile(
    rb"\{(?P<controls>(?:\\(?:f(?P<font>\d+)|(?!u-?\d)[a-z]+-?\d*)\s*)++)"
    rb"(?P<text>(?:[^\\{};]|\\u-?\d+|\\'\w\w)++)\}"
)
RTF_CHARACTER = re.compile(rb"\\u(-?\d+) ?(?:\\'..|[^\\])?|\\'([0-9a-fA-F]{2})|([^\r\n])")
RTF_SYMBOL_FIELD = re.compile(
    rb'\{\\field\s*\{\\\*\\fldinst SYMBOL (\d+) \\\\f "([^"]*)"[^{}]*\}\s*\{\\fldrslt[^{}]*\}\}'
)
RTF_HIDDEN = re.compile(rb"\{(?:\\[a-z]+-?\d* ?)*?\\v(?![a-z0])[^{}]*\}")


def _hidden(text: str) -> str:
    return ""


def _struck(text: str) -> str:
    return f" {struck_out(text)} "


def rewrite_ooxml_runs(package: Package, *patterns: str) -> None:
    """Word, PowerPoint and Excel all have runs `r`, with properties `rPr` and text `t`."""
    styles = {
        attribute(style, "styleId"): _rewrite_for(style.find("{*}rPr"))
        for style in package.tree("word/styles.xml").iter("{*}style")
    }

    fonts = {
        attribute(style, "styleId"): _font_in(style.find("{*}rPr"))
        for style in package.tree("word/styles.xml").iter("{*}style")
    }

    def rewrite_of(run: Element) -> Rewrite | None:
        properties = run.find("{*}rPr")
        if properties is None:
            return None
        named = attribute(properties.find("{*}rStyle"), "val")
        return _rewrite_for(properties) or styles.get(named)

    for tree in package.trees(*patterns):
        for run in tree.iter("{*}r"):
            if (properties := run.find("{*}rPr")) is not None:
                named = attribute(properties.find("{*}rStyle"), "val")
                _write_signs(run, _font_in(properties) or fonts.get(named, ""))
        for sign in list(tree.iter("{*}sym", "{*}noBreakHyphen")):
            _write_as_text(sign)
        for paragraph in dict.fromkeys(run.getparent() for run in tree.iter("{*}r")):
            for rewrite, runs in groupby(paragraph.iterchildren("{*}r"), rewrite_of):
                if rewrite:
                    _rewrite([text for run in runs for text in run.iterchildren("{*}t")], rewrite)


def _font_in(properties: Element | None) -> str:
    """As Word, PowerPoint and Excel name it."""
    fonts = () if properties is None else properties.iter("{*}rFonts", "{*}latin", "{*}rFont")
    names = (attribute(font, name) for font in fonts for name in ("ascii", "typeface", "val"))
    return next(filter(None, names), "")


def _write_signs(run: Element, font: str) -> None:
    for text in run.iterchildren("{*}t"):
        if is_symbolic(font):
            text.text = signs(font, text.text or "")
        elif PRIVATE.search(text.text or ""):
            shown = partial(signs, attribute(run.find("{*}rPr/{*}sym"), "typeface"))
            text.text = "".join(shown(sign) if PRIVATE.match(sign) else sign for sign in text.text)


def _write_as_text(sign: Element) -> None:
    """Word has elements for an inserted symbol and for a hyphen that does not break."""
    code = attribute(sign, "char")
    if re.fullmatch("[0-9A-Fa-f]{4}", code):
        font, character = attribute(sign, "font"), NOT_IN_XML.sub("", chr(int(code, 16)))
        sign.text = signs(font, character) if is_symbolic(font) else character
    elif sign.tag.endswith("noBreakHyphen"):
        sign.text = "-"
    else:
        return
    sign.tag = sibling_tag(sign, "t")


def _rewrite_for(properties: Element | None) -> Rewrite | None:
    if properties is None:
        return None
    if _is_on(properties.find("{*}vanish")):
        return _hidden
    if "spreadsheetml" in properties.tag and _is_on(properties.find("{*}strike")):
        return _struck  # anydoc sees this in a document, but not in a cell
    position = attribute(properties.find("{*}vertAlign"), "val")
    baseline = properties.get("baseline", "0")
    if position == "subscript" or baseline.startswith("-"):
        return lowered
    if position == "superscript" or baseline.strip("0%"):
        return raised
    return None


def _is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false")


def _rewrite(texts: list[Element], rewrite: Rewrite) -> None:
    whole = rewrite("".join(text.text or "" for text in texts))
    for text in texts:
        text.text, whole = whole, ""


def rewrite_opendocument_spans(package: Package) -> None:
    rewrites: dict[str, Rewrite] = {}
    for tree in package.trees("styles.xml", "content.xml"):
        for properties in tree.iter("{*}text-properties"):
            name, position = (
                attribute(properties.getparent(), "name"),
                attribute(properties, "text-position", "0"),
            )
            if attribute(properties, "display") == "none":
                rewrites[name] = _hidden
            elif is_symbolic(font := attribute(properties, "font-name").rstrip("123456789")):
                rewrites[name] = partial(signs, font)
            elif position.startswith(("sub", "-")):
                rewrites[name] = lowered
            elif not position.startswith("0"):
                rewrites[name] = raised
    # Comments are given apart; anydoc would run them into the sentence that they are on.
    etree.strip_elements(package.tree("content.xml"), "{*}annotation", with_tail=False)
    for span in package.tree("content.xml").iter("{*}span"):
        if span.text and (rewrite := rewrites.get(attribute(span, "style-name"))):
            span.text = rewrite(span.text)


def rewrite_rtf(body: bytes) -> bytes:
    def shifted(found: re.Match[bytes]) -> bytes:
        rewrite = raised if found[1] == b"super" else lowered
        return b"\\" + found[1] + found[2] + _rtf_escaped(rewrite(found[3].decode()))

    def with_signs(group: re.Match[bytes]) -> bytes:
        if not is_symbolic(font := fonts.get(group["font"], b"").decode("latin-1")):
            return group[0]
        codes = (
            int(number) % 0x10000 if number else int(byte, 16) if byte else ord(plain)
            for number, byte, plain in RTF_CHARACTER.findall(group["text"])
        )
        return b"{" + group["controls"] + _rtf_escaped(signs(font, "".join(map(chr, codes)))) + b"}"

    fonts = dict(
        reversed(RTF_FONT.findall(body))
    )  # the font table comes before any run that looks alike
    body = RTF_SYMBOL_FIELD.sub(_rtf_symbol, RTF_RUN.sub(with_signs, body))
    body = RTF_STRUCK.sub(rb"\\strike", RTF_HIDDEN.sub(b"", body))
    return RTF_SHIFTED.sub(shifted, body)


def _rtf_symbol(field: re.Match[bytes]) -> bytes:
    return _rtf_escaped(signs(field[2].decode("latin-1"), chr(int(field[1]) & 0xFF)))


def _rtf_escaped(text: str) -> bytes:
    return b"{\\uc1" + "".join(f"\\u{ord(sign)}?" for sign in text).encode() + b"}"


def strike_doc_deletions(body: bytes) -> bytes:
    """A tracked deletion would otherwise fuse with what replaced it, and hidden text be shown."""
    return DOC_DELETED.sub(DOC_STRUCK, body)
