"""What a page's elements and roles say about its text: citations, quotations and asides."""

import re
from itertools import takewhile

from lxml import html

from scout_agent.sources.formats.html.tree import BLOCKS, HEADINGS, Element, flat, replace_with

MARK = ".//*[@role='doc-biblioref']"
ENTRY = ".//*[@role='doc-biblioentry']"
EVIDENCE = (
    "//*[@role='doc-bibliography']//details"
    f" | //*[@role='doc-appendix'][{MARK[1:]}][//*[@role='doc-bibliography']]"
    f" | //*[@role='doc-endnotes'][details or {MARK}]"
)
# In Scout's Word files, whatever follows the first heading after the sources.
APPENDIX = f"({ENTRY[1:]})[last()][{MARK[1:]}]/following-sibling::h1[1]"
CONTROLS = "//nav | //noscript | //button | //form | //svg | //*[@hidden]"
REMARKS = "//header | //footer | //figcaption | (//small | //span | //bdi)[@role='note']"
QUOTED_PARTS = ("blockquote", "table", "pre")


def take_evidence(page: Element) -> str:
    """Leave marks as `[1]` or `[† 1, 2]` and entries as lines. Gives the text behind the marks."""
    evidence = page.xpath(EVIDENCE)
    for heading in page.xpath(APPENDIX):
        evidence += [heading, *heading.itersiblings()]
    words = " ".join(map(_taken, evidence))
    for entry in page.findall(ENTRY):
        _as_line(entry)
    listed = {number for entry in page.findall(ENTRY) for number in _numbers(entry)[:1]}
    for aside in page.xpath("//figcaption//span[@role='note']"):
        if re.fullmatch(r"\[[\d, ]+\]", _words(aside)):  # a caption's mark, in Word
            aside.tag, aside.attrib["role"] = "a", "doc-biblioref"
    for mark in page.findall(MARK):
        if sign := re.fullmatch(r"\W?([†‡])", _words(mark)):
            _set_text(mark, f" [{sign[1]} {''.join(mark.xpath('*/@data-sources'))}]")
        elif listed.isdisjoint(_numbers(mark)):
            del mark.attrib["role"]  # only its link can tell what it cites
            continue
        else:  # without the sign of a verdict
            _set_text(mark, re.sub(r"^\W(?=\[)", "", _words(mark)))
        mark.attrib.pop("href", None)
    return words


def _numbers(mark: Element) -> list[int]:
    return [int(number) for number in re.findall(r"(?<=[\[ ])\d{1,3}(?=[\],])", flat(mark))]


def _as_line(entry: Element) -> None:
    for number in entry.xpath("*[1][self::b][number(.) > 0]"):
        replace_with(number, f"[{flat(number)}] ")
    for line_break in entry.findall(".//br"):
        replace_with(line_break, " ")
    for details in entry.xpath(".//strong/following-sibling::*[1][self::small]"):
        details.text = f"· {details.text or ''}"
    addresses = entry.xpath(".//a/@href[not(starts-with(., '#'))]")
    _set_text(entry, f"{_words(entry)} ")
    entry.extend(new("a", "link", href=address) for address in addresses[:1])
    entry.tag = "p"


def join_quotations(page: Element) -> None:
    """A quotation of several blocks is one passage, which the mark after it cites."""
    for caption in page.xpath(f"//figcaption[{MARK}]"):
        parts = list(takewhile(_is_uncited_part, caption.itersiblings(preceding=True)))
        if any(part.tag != "pre" for part in parts):
            caption.addprevious(quotation := new("blockquote", ""))
            quotation.extend([*reversed(parts), *caption.findall(MARK)])
    for quotation in page.xpath(f"//blockquote[{MARK}][.//table or .//pre or count({MARK}) = 1]"):
        rows = quotation.findall(".//tr")
        for row in rows:
            cells = " · ".join(map(_words, row))
            _set_text(row, f"{row.text or ''}{cells}{'' if row is rows[-1] else ';'}")
        for part in quotation.iterdescendants(*(BLOCKS - {"figcaption"}), "code", "br"):
            part.tag, part.tail = "span", f" {part.tail or ''}"


def _is_uncited_part(element: Element) -> bool:
    return element.tag in QUOTED_PARTS and element.find(MARK) is None


def take_asides(page: Element) -> list[str]:
    """Take out what tells of the report and not of its subject, and give its text."""
    asides = list(map(_taken, page.xpath(CONTROLS)))
    for remark in page.xpath(REMARKS):
        is_under_code = remark.xpath("self::figcaption/preceding-sibling::*[1][self::pre]")
        if _cites(remark) and not is_under_code:
            continue
        for heading in list(remark.iter(*HEADINGS)):
            heading.drop_tree()
            heading.tail = ""
            remark.addprevious(heading)
        asides.append(_taken(remark))
    return asides


def _cites(element: Element) -> bool:
    has_link = element.xpath(".//a[contains(@href, '://')]")
    return bool(has_link or re.search(r"\[[\d^†]|https?://", flat(element)))


def new(tag: str, text: str, **attributes: str) -> Element:
    element = html.Element(tag, **attributes)
    element.text = text
    return element


def _set_text(element: Element, text: str) -> None:
    element[:], element.text = [], text


def _taken(element: Element) -> str:
    if element.getparent() is not None:
        element.drop_tree()
    return _words(element)


def _words(element: Element) -> str:
    return " ".join(flat(element).replace("\u2060", " ").split())
