"""What a page says of itself: its date, its authors and where it was published."""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import Any

from lxml import html

from scout_agent.report.evidence import Metadata
from scout_agent.sources.formats.html.tree import Element, flat, names

DOI = re.compile(r"10\.\d{4,9}/\S+")
CITATION_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?![\d/-])")
ABOUT_OTHER_THINGS = re.compile(
    r"(?<![a-z])(?:comments?|repl(?:y|ies)|answers?|reviews?|related|sidebar|recommended|latest)"
    r"(?![a-z])"
)
VENUES = ("citation_journal_title", "citation_conference_title", "citation_book_title")
LONGEST_DATELINE = 80  # characters besides the date; more is a sentence about some event
MOST_CANDIDATES = 200


def meta(tree: Element, *wanted: str) -> list[str]:
    """The values of the first of these `meta` names that the page uses."""
    found: dict[str, list[str]] = {name: [] for name in wanted}
    for tag in tree.iter("meta"):
        name = (tag.get("name") or tag.get("property") or "").lower()
        if name in found and (content := " ".join(tag.get("content", "").split())):
            found[name].append(content)
    return next(filter(None, found.values()), [])


def first_meta(tree: Element, *wanted: str) -> str:
    return next(iter(meta(tree, *wanted)), "")


def metadata_of(tree: Element) -> Metadata:
    authors = meta(tree, "citation_author") or first_meta(tree, "citation_authors").split(";")
    doi = DOI.search(first_meta(tree, "citation_doi", "prism.doi", "dc.identifier"))
    return Metadata(
        authors=tuple(dict.fromkeys(name.strip() for name in authors if name.strip())),
        venue=first_meta(tree, *VENUES),
        doi=doi[0] if doi else "",
    )


def published(tree: Element, things: list[dict[str, Any]], url: str) -> str:
    """Only a date that the page declares as its own: others may be about anything."""
    from htmldate import find_date

    cited = first_meta(tree, "citation_publication_date", "citation_date", "citation_online_date")
    if parts := CITATION_DATE.match(cited):
        return "-".join(part.zfill(2) for part in parts.groups() if part)
    declared = html.Element("html")
    for date in _linked_dates(things):
        declared.append(html.Element("meta", itemprop="datePublished", content=date))
    for element in map(deepcopy, _own_declarations(tree)):
        element.tail = None
        declared.append(element)
    return find_date(declared, extensive_search=False, original_date=True, url=url) or ""


def _linked_dates(things: list[dict[str, Any]]) -> Iterator[str]:
    for thing in things:
        date = str(thing.get("datePublished") or thing.get("uploadDate") or "")
        if date and date.isprintable() and thing.get("@type") not in ("Comment", "Answer"):
            yield date


def _own_declarations(tree: Element) -> Iterator[Element]:
    yield from filter(_is_about_the_page, tree.xpath("//meta")[:MOST_CANDIDATES])
    times = filter(_is_about_the_page, tree.xpath("//time[@datetime]")[:MOST_CANDIDATES])
    yield from islice(filter(_is_dateline, times), 1)


def _is_about_the_page(element: Element) -> bool:
    for above in element.iterancestors():
        if above.tag in ("aside", "nav") or "Comment" in above.get("itemtype", ""):
            return False
        # The wrapper of a whole article often has a class such as "has-comments".
        if ABOUT_OTHER_THINGS.search(names(above)) and above.find(".//h1") is None:
            return above.tag in ("body", "html")
    return True


def _is_dateline(time: Element) -> bool:
    if time.get("pubdate") is not None or time.get("itemprop") == "datePublished":
        return True
    line = time.getparent()
    if line.tag not in ("p", "li", "td"):
        return True
    is_sentence = flat(line).endswith(".") and not re.search("(?i)publish|post|by ", flat(line))
    return not is_sentence and len(flat(line)) - len(flat(time)) <= LONGEST_DATELINE
