"""An HTML or Markdown page as its main text, with what it says of itself."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from html import escape
from urllib.parse import urldefrag, urljoin

from lxml import etree, html

from scout_agent.errors import SourceError
from scout_agent.sources.formats.blocked_pages import refuse_wall
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.html.blocks import (
    HEADINGS,
    Block,
    Element,
    as_text,
    blocks_of,
    tidy,
)
from scout_agent.sources.formats.html.maintext import main_blocks

MOST_LINKS = 300
DATE_DECLARATIONS = "//meta | //script[@type='application/ld+json'] | (//time[@datetime])[1]"
SHORTEST_ARTICLE = 500
FRONT_MATTER = re.compile(r"\A---\n([\w-]+:.*\n(?:.*\n){0,100}?)---\n")
FIELD = re.compile(r"""^(title|date): *["']?(.*?)["']?$""", re.MULTILINE)
STYLING_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|br|su[bp]|span|img|kbd|code|small)\b|<!--", re.I)
ARTICLE_BODY = re.compile(r'"articleBody"\s*:\s*("(?:[^"\\]|\\.)*+")')


def read_html(source: str, url: str) -> Document:
    tree = _parse(source)
    named = " ".join(tree.xpath("string(//title)").split())
    title = tree.xpath("normalize-space(//meta[@property='og:title']/@content)") or named
    base = next(_absolute(tree.xpath("//base/@href"), url), url)
    original = next(_absolute(tree.xpath("//link[@rel='canonical']/@href"), base), "")
    published = _published(tree, url)
    is_news = "article" in tree.xpath("//meta[@property='og:type']/@content")
    is_scripted = tree.find(".//script") is not None
    tidy(tree)
    blocks = main_blocks(tree)
    if is_news:  # the headline is the title already
        blocks = [b for b in blocks if b.tag != "h1" or b.text not in title + named] or blocks
    text = as_text(blocks)
    if len(text) < SHORTEST_ARTICLE:
        text = max(text, _declared_article(source), key=len)
    refuse_wall(named, text, url)
    if is_scripted and text.lstrip("# ") in named and not url.startswith("file:"):
        raise SourceError("a page that needs JavaScript")
    return Document(str(title), text, published, _links(blocks, base), original)


def read_markdown(source: str, url: str) -> Document:
    from markdown_it import MarkdownIt

    front = FRONT_MATTER.match(source)
    fields = dict(FIELD.findall(front[1])) if front else {}
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(source[front.end() if front else 0 :])
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "html_inline" and not STYLING_TAG.match(token.content):
            token.content = escape(token.content)  # List<String> is no markup
    tree = _parse(f"<body>{parser.renderer.render(tokens, parser.options, {})}</body>")
    tidy(tree)
    blocks = blocks_of(tree)
    title = fields.get("title") or next((b.text for b in blocks[:5] if b.tag in HEADINGS), "")
    date = re.match(r"\d{4}-\d\d-\d\d", fields.get("date", ""))
    return Document(title, as_text(blocks), date[0] if date else "", _links(blocks, url))


def _published(tree: Element, url: str) -> str:
    """Only a date that the page declares: one found in its text may be about anything."""
    from htmldate import find_date

    declared = html.Element("html")
    declared.extend(map(deepcopy, tree.xpath(DATE_DECLARATIONS)))
    for element in declared:
        element.tail = None
    return find_date(declared, extensive_search=False, original_date=True, url=url) or ""


def _parse(source: str) -> Element:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # Browsers read on past a stray closing tag, and so must this.
    source = re.sub(r"(?i)</(?:body|html)\s*>", "", source)
    try:
        tree = html.document_fromstring(source.encode(), parser)
    except etree.ParserError:
        raise SourceError("no text") from None
    if any("depth" in error.message for error in parser.error_log):
        raise SourceError("nested too deeply")
    return tree


def _declared_article(source: str) -> str:
    """A page that a script draws may still carry its article as JSON-LD, for search engines."""
    with suppress(ValueError):
        if found := ARTICLE_BODY.search(source):
            return as_text(blocks_of(_parse(f"<body>{json.loads(found[1], strict=False)}")))
    return ""


def _links(blocks: list[Block], base: str) -> tuple[str, ...]:
    written = dict.fromkeys(link.partition("#")[0] for block in blocks for link in block.links)
    return tuple(dict.fromkeys(_absolute(list(filter(None, written))[:MOST_LINKS], base)))


def _absolute(links: list[str], base: str) -> Iterator[str]:
    for link in links:
        with suppress(ValueError):
            address = urldefrag(urljoin(base, link.strip())).url
            if address.startswith(("http://", "https://")) and address.isprintable():
                yield address
