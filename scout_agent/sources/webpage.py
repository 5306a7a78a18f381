"""The main text of an HTML or Markdown page.

trafilatura is good at telling content from furniture, but it drops a manual's headings and
flattens its code. So it only chooses among the page's blocks, which keep their own form.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from urllib.parse import urldefrag, urljoin

from lxml import etree, html

from scout_agent.errors import SourceError
from scout_agent.evidence.text import UNSPACED
from scout_agent.sources.blocks import HEADINGS, Block, Element, as_text, blocks_of, tidy
from scout_agent.sources.extract import Page
from scout_agent.sources.walls import refuse_wall

with warnings.catch_warnings(action="ignore"):  # urllib3 warns of a SOCKS extra that is not used
    import trafilatura
    from htmldate import find_date

MOST_LINKS = 300
MOST_ELEMENTS = 12_000  # past this, a page is nearly all content and trafilatura is slow
RUN = 4  # words in a row by which a block is recognised
TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
FRONT_MATTER = re.compile(r"\A---\n((?:[\w-]+:.*\n)(?:.*\n){0,100}?)---\n")
FURNITURE = "//nav|//footer|//aside|//noscript|//*[@role='navigation']"
IN_REFERENCE = etree.XPath(
    "(ancestor-or-self::*[self::pre or self::dl or self::table[.//th] or self::li[string-length() > 50]] or self::p[code])"
    " and not(ancestor::*[self::nav or self::aside or self::footer or self::figure])"
)


def read_html(source: str, url: str) -> Page:
    tree = _parse(source)
    named = " ".join((tree.findtext(".//title") or "").split())
    base = next(_absolute(tree.xpath("//base/@href"), url), url)
    original = next(_absolute(tree.xpath("//link[@rel='canonical']/@href"), base), "")
    title = next(iter(tree.xpath("//meta[@property='og:title']/@content")), "").strip() or named
    news = "article" in tree.xpath("//meta[@property='og:type']/@content")
    scripted = tree.find(".//script") is not None
    large = tree.xpath("count(//*)") > MOST_ELEMENTS
    published = find_date(deepcopy(tree), extensive_search=False, original_date=True, url=url)
    tidy(tree)
    blocks = [] if large else _chosen(tree, url)
    if not blocks:
        for element in tree.xpath(FURNITURE):
            element.clear(keep_tail=True)
        blocks = blocks_of(tree)
    if news:
        blocks = [b for b in blocks if b.tag != "h1" or b.text not in title + named] or blocks
    text = as_text(blocks)
    refuse_wall(named, text, url)
    if scripted and not text:
        raise SourceError("a page that needs JavaScript")
    return Page(str(title), text, published or "", _links(blocks, base), original)


def read_markdown(source: str, url: str) -> Page:
    from markdown_it import MarkdownIt

    front = FRONT_MATTER.match(source)
    fields = (
        dict(re.findall(r"""^(title|date): *["']?(.*?)["']?$""", front[1], re.M)) if front else {}
    )
    markup = MarkdownIt("commonmark").enable("table").render(source[front.end() if front else 0 :])
    tree = _parse(f"<body>{markup}</body>")
    tidy(tree)
    blocks = blocks_of(tree)
    title = fields.get("title") or next((b.text for b in blocks[:5] if b.tag in HEADINGS), "")
    date = re.match(r"\d{4}-\d\d-\d\d", fields.get("date", ""))
    return Page(title, as_text(blocks), date[0] if date else "", _links(blocks, url))


def _parse(source: str) -> Element:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        tree = html.document_fromstring(source.encode(), parser)
    except etree.ParserError:
        raise SourceError("no text") from None
    if any("depth" in error.message for error in parser.error_log):
        raise SourceError("nested too deeply")
    return tree


def _chosen(tree: Element, url: str) -> list[Block]:
    main = trafilatura.extract(deepcopy(tree), url=url, include_comments=False) or ""
    blocks = blocks_of(tree)
    lines = {"".join(TOKEN.findall(line)) for line in main.split("\n")} - {""}
    listed = ["".join(TOKEN.findall(block.text)) in lines for block in blocks]
    runs = Counter(_runs(main))
    kept = [_claim_runs(block, runs) for block in blocks]
    if not any(kept):
        return []
    data = [_is_reference(block) for block in blocks]
    first, last = kept.index(True), len(kept) - 1 - kept[::-1].index(True)
    while any(listed[last + 1 : last + 3]) or any(data[last + 1 : last + 2]):
        last += 1
    while first and (listed[first - 1] or data[first - 1] or blocks[first - 1].tag in HEADINGS):
        first -= 1
    for index in range(last, first - 1, -1):
        block = blocks[index]
        if block.tag in (*HEADINGS, "dt"):
            kept[index] = index < last and kept[index + 1] or (block.tag == "dt" and data[index])
        elif block.tag != "table" and block.linked > 0.9 * len(block.text) and block.linked > 30:
            kept[index] = False  # the headline of another story
        else:
            short = listed[index] and len(_runs(block.text)) <= RUN
            kept[index] = kept[index] or short or data[index]
    return [block for block, keep in zip(blocks, kept, strict=True) if keep]


def _claim_runs(block: Block, runs: Counter[tuple[str, ...]]) -> bool:
    """Whether most of the block is main text that no earlier block, such as a teaser, has taken."""
    own = _runs(block.text)
    found = len(own) > RUN and sum(runs[run] > 0 for run in own) > len(own) / 2
    if found:
        runs.subtract(own)
    return found


def _is_reference(block: Block) -> bool:
    """Code, data and definitions amid the main text belong to it, however terse they are."""
    return block.linked < len(block.text) * 0.7 and bool(IN_REFERENCE(block.element))


def _runs(text: str) -> list[tuple[str, ...]]:
    words = TOKEN.findall(text)
    return list(zip(*(words[offset:] for offset in range(RUN)), strict=False))


def _links(blocks: list[Block], base: str) -> tuple[str, ...]:
    written = dict.fromkeys(link.partition("#")[0] for block in blocks for link in block.links)
    return tuple(dict.fromkeys(_absolute(list(filter(None, written))[:MOST_LINKS], base)))


def _absolute(links: list[str], base: str) -> Iterator[str]:
    for link in links:
        with suppress(ValueError):
            address = urldefrag(urljoin(base, link.strip())).url
            if address.startswith(("http://", "https://")) and address.isprintable():
                yield address
