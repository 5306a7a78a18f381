"""What a page's elements and roles say about its text: citations, quotations and asides."""

import re
from itertools import takewhile

from bs4 import BeautifulSoup, Tag

MARK = "[role=doc-biblioref]"
ENTRY = "[role=doc-biblioentry]"
EVIDENCE = "[role=doc-bibliography] details, [role=doc-endnotes] details"
CONTROLS = "nav, noscript, button, form, svg, [hidden]"
REMARKS = "header, footer, figcaption, small[role=note], span[role=note], bdi[role=note]"
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
QUOTED_PARTS = ("blockquote", "table", "pre")


def take_evidence(page: BeautifulSoup) -> str:
    """Leave marks as `[1]` or `[† 1, 2]` and entries as lines. Gives the text behind the marks."""
    targets = {f"#{tag['id']}": tag for tag in page.select("[id]")}
    evidence = list(page.select(EVIDENCE))
    for entry in page.select(ENTRY):
        _as_line(entry, page)
    listed = {number for entry in page.select(ENTRY) for number in _numbers(entry)[:1]}
    for mark in page.select(MARK):
        is_reasoning = re.fullmatch(r"\W?†", _words(mark))
        if not is_reasoning and listed.isdisjoint(_numbers(mark)):
            del mark["role"]  # only its link can tell what it cites
            continue
        note = targets.get(str(mark.attrs.pop("href", "")))
        if footnote := _footnote_after(mark):
            note = targets.get(str(footnote.extract()["href"]))
            evidence += [note] if note else []
        if is_reasoning:
            cited = note.select(MARK) if note else []
            premises = sorted({number for own in cited for number in _numbers(own)})
            mark.string = f"[† {', '.join(map(str, premises))}]"
        else:
            mark.string = re.sub(r"^\W(?=\[)", "", _words(mark))  # without the sign of a verdict
    return " ".join(_words(part.extract()) for part in evidence)


def _footnote_after(mark: Tag) -> Tag | None:
    """Word has no link from a mark to its quote, but a footnote beside it."""
    beside = mark.next_sibling
    if isinstance(beside, Tag) and beside.name == "sup":
        return beside.select_one('a[href^="#footnote-"]')
    return None


def _numbers(mark: Tag) -> list[int]:
    return [int(number) for number in re.findall(r"\[(\d{1,3})\]", mark.get_text())]


def _as_line(entry: Tag, page: BeautifulSoup) -> None:
    number = entry.select_one(":scope > b:first-child")
    if number and number.get_text().isdecimal():
        number.replace_with(f"[{number.get_text()}] ")
    for line_break in entry.select("br"):
        line_break.replace_with(" ")
    for details in entry.select("strong + small"):
        details.insert_before("· ")
    link = entry.select_one('a[href]:not([href^="#"])')
    entry.string = f"{_words(entry)} "
    if link:
        entry.append(page.new_tag("a", href=str(link["href"]), string="link"))
    entry.name = "p"


def join_quotations(page: BeautifulSoup) -> None:
    """A quoted table or listing is one passage, which the mark after it cites."""
    for caption in page.select(f"figcaption:has({MARK})"):
        parts = list(takewhile(_is_uncited_part, caption.find_previous_siblings(True)))
        if any(part.name != "pre" for part in parts):
            quotation = page.new_tag("blockquote")
            quotation.extend([*reversed(parts), *caption.select(MARK)])
            caption.insert_before(quotation)
    for quotation in page.select(f"blockquote:has({MARK}):has(table, pre)"):
        for table in quotation.select("table"):
            rows = (" · ".join(map(_words, row.select("th, td"))) for row in table.select("tr"))
            table.string = "; ".join(rows)
        for part in quotation.select("table, pre, code, div, p, blockquote"):
            part.name = "span"
            part.append(" ")


def _is_uncited_part(element: Tag) -> bool:
    return element.name in QUOTED_PARTS and not element.select_one(MARK)


def take_asides(page: BeautifulSoup) -> list[str]:
    """Take out what tells of the report and not of its subject, and give its text."""
    asides = [_words(control.extract()) for control in page.select(CONTROLS)]
    for remark in page.select(REMARKS):
        if _cites(remark) and not _is_under_code(remark):
            continue
        for heading in remark.find_all(HEADINGS):
            remark.insert_before(heading)
        asides.append(_words(remark.extract()))
    return asides


def _cites(element: Tag) -> bool:
    has_link = element.select_one('a[href*="://"]')
    return bool(has_link or re.search(r"\[[\d^†]|https?://", element.get_text()))


def _is_under_code(element: Tag) -> bool:
    above = element.find_previous_sibling(True)
    return element.name == "figcaption" and isinstance(above, Tag) and above.name == "pre"


def _words(element: Tag) -> str:
    return " ".join(element.get_text().replace("\u2060", " ").split())
