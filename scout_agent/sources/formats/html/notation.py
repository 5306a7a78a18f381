"""Write down what a page shows by position or line: exponents, fractions, cents, struck text.

Joined naively, the pieces of 10⁶, 3½ or $19⁹⁹ give figures that the page never showed.
"""

import re
from itertools import islice

from lxml import etree

from scout_agent.sources.formats.html.mathml import formula
from scout_agent.sources.formats.html.styles import Style
from scout_agent.sources.formats.html.tree import (
    BLOCKS,
    Element,
    flat,
    names,
    remove,
    replace_with,
    text_after,
    text_before,
)
from scout_agent.sources.formats.marks import lowered, raised, struck_out
from scout_agent.text.sentences import STRUCK_OUT

FOOTNOTE_MARK = re.compile(r"\[\w{1,3}\]|\[(?:edit|citation needed)\]|[¶#§🔗]")
STRUCK_CLASS = re.compile(
    r"line-?through|(?<![a-z])strike(?:-?through|-?out|d)?(?![\w-])|crossed-?out"
    r"|(?:old|was)[-_]?price|price[-_]+(?:old|was)\b"
)
CENTS_CLASS = re.compile(
    r"(?<![a-z])(?:cents?|pence|paise|decimals?|minor)(?![a-z])|price.fraction"
)
RAISED_CLASS = re.compile(r"(?<![a-z])(?:sup|super|superscript|footnote-?ref\w*|fnref\w*)(?![a-z])")
EMPHASIS_CLASS = re.compile(r"highlight|match|mark|bold|italic|nowrap")
EMPHASIS = {"b", "strong", "i", "em", "u", "mark", "font", "span", "ins", "wbr"}
SPACING = {"display", "margin", "padding", "float", "position"}
CURRENCY_SIGN = re.compile(r"[$£€¥₹]\s?$")
DENOMINATOR = re.compile(r"den(?:ominator)?\b")
LONGEST_MARK = 40


def spell_out_notation(tree: Element, styles: dict[Element, Style]) -> None:
    for math in tree.xpath("//*[self::math or name()='mml:math'][not(ancestor::math)]"):
        text = formula(math)
        replace_with(math, f" {text}" if text_before(math)[-1:].isdigit() else text)
    for element, style in styles.items():
        _name_by_style(element, style)
    for numerator in list(filter(_is_numerator, tree.iter("sup", "span"))):
        _write_fraction(numerator)
    for link in list(tree.iter("a")):
        _write_footnote_link(link)
    for element in reversed(list(tree.iter("sup", "sub"))):
        _write_shifted(element)
    for element in tree.xpath("//*[self::del or self::s or self::strike or @data-struck]"):
        _write_struck(element)
    _separate_figures(tree, styles)


def _name_by_style(element: Element, style: Style) -> None:
    classes = element.get("class", "").lower()
    if "line-through" in style.get("text-decoration", "") or STRUCK_CLASS.search(classes):
        element.set("data-struck", "")
    if element.tag in ("span", "a", "small", "font"):
        is_lifted = style.get("position") == "relative" and style.get("top", "").startswith("-")
        if style.get("vertical-align") == "super" or is_lifted or RAISED_CLASS.search(classes):
            element.tag = "sup"
        elif style.get("vertical-align") == "sub":
            element.tag = "sub"


def _is_numerator(element: Element) -> bool:
    if element.tag != "sup":
        return element.get("class") in ("num", "numerator")
    return text_after(element).startswith(("/", "⁄"))


def _write_fraction(numerator: Element) -> None:
    below = (
        e
        for e in islice(numerator.itersiblings(), 2)
        if e.tag == "sub" or DENOMINATOR.match(names(e))
    )
    if (denominator := next(below, None)) is None:
        return
    text = f"{flat(numerator)}/{flat(denominator)}"
    if numerator.getnext() is not denominator:  # the stroke has an element of its own
        numerator.getnext().clear()
    numerator.tail = None
    replace_with(numerator, f" {text}" if text_before(numerator)[-1:].isdigit() else text)
    remove(denominator)


def _write_footnote_link(link: Element) -> None:
    if len(link) > 2:
        return
    mark = flat(link)
    if FOOTNOTE_MARK.fullmatch(mark):
        remove(link)
    elif (
        mark.isdigit() and link.get("href", "").startswith("#") and not link.xpath("ancestor::sup")
    ):
        before = text_before(link)
        if before[-1:].strip() and before[-1] not in "[(§#-–" and link.find("sup") is None:
            link.tag = "sup"


def _write_shifted(element: Element) -> None:
    text = "".join(element.itertext())
    if FOOTNOTE_MARK.fullmatch(text.strip()):
        remove(element)
    elif len(text) > LONGEST_MARK:  # small print, not a mark
        element.tag, element.text = "span", f" {element.text or ''}"
    elif element.tag == "sup" and _is_cents(element):
        replace_with(element, f".{text}")
    elif element.xpath("boolean(.//del | .//s | .//strike | self::*[@data-struck])"):
        replace_with(element, f" {struck_out(text)} ")
    else:
        replace_with(element, raised(text) if element.tag == "sup" else lowered(text))


def _is_cents(element: Element) -> bool:
    if not CENTS_CLASS.search(names(element)) or not re.fullmatch(r"\d\d", flat(element)):
        return False
    return text_before(element)[-1:].isdigit()


def _write_struck(element: Element) -> None:
    """Struck blocks and cells are marked one by one, so that lists and tables keep their shape."""
    if next(element.iterdescendants(*BLOCKS), None) is None:
        _write_struck_line(element)
        return
    element.attrib.pop("data-struck", None)
    element.text = _marked(element.text)
    for child in element:
        child.tail = _marked(child.tail)
        _write_struck(child)


def _marked(text: str | None) -> str:
    return struck_out(STRUCK_OUT.sub(_words_of, text or ""))


def _words_of(mark: re.Match[str]) -> str:
    return mark[0].removeprefix("[struck out: ").removesuffix("]")


def _write_struck_line(element: Element) -> None:
    if not (text := flat(element)):
        return
    sign = _take_currency_sign(element)
    before = " " if text_before(element)[-1:].isalnum() else ""
    after = "" if text_after(element)[:1] in ".,;:)" else " "
    del element[:]
    element.text = f"{before}{_marked(sign + text)}{after}{sign}"


def _take_currency_sign(element: Element) -> str:
    """In £<del>120</del><ins>95</ins> the sign belongs to both prices."""
    previous = element.getprevious()
    holder, slot = (element.getparent(), "text") if previous is None else (previous, "tail")
    sign = CURRENCY_SIGN.search(getattr(holder, slot, None) or "")
    if not sign or not text_after(element)[:1].isdigit():
        return ""
    setattr(holder, slot, sign.string[: sign.start()])
    return sign[0]


def _separate_figures(tree: Element, styles: dict[Element, Style]) -> None:
    """Digits on both sides of a tag are one figure only if the tag merely emphasises."""
    last = ""  # the end of the text so far
    crossed: list[Element] = []  # the elements that have opened or closed since
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        if element.tag in BLOCKS or element.tag == "br":
            last, crossed = "", []
        crossed.append(element)
        slot = "text" if event == "start" else "tail"
        if not (text := getattr(element, slot)):
            continue
        if text[0].isdecimal() and last[-1:].isdecimal() and not element.xpath("ancestor::pre"):
            setattr(element, slot, _separator(text, last, crossed, styles) + text)
        last, crossed = text, []


def _separator(text: str, last: str, crossed: list[Element], styles: dict[Element, Style]) -> str:
    if re.match(r"\d\d(?!\d)", text) and CENTS_CLASS.search(names(crossed[-1])):
        return "."
    is_counter = len(text) == len(last) == 1 and names(crossed[0]) == names(crossed[-1])
    if is_counter or all(_only_emphasises(element, styles.get(element, {})) for element in crossed):
        return ""
    # After a plain space, three digits would pass for a group of thousands.
    return " · " if re.match(r"\d{3}(?!\d)", text) else " "


def _only_emphasises(element: Element, style: Style) -> bool:
    if element.tag not in EMPHASIS or style.keys() & SPACING:
        return False
    classes = element.get("class", "")
    return not classes or bool(style) or bool(EMPHASIS_CLASS.search(classes))
