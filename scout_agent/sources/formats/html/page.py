"""A web page as its main text, with what it says of itself."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urldefrag, urljoin

from scout_agent.sources.formats.blocked_pages import NEEDS_SCRIPT, refuse_wall, wall_of
from scout_agent.sources.formats.document import Document, NeedsScript, Redirected
from scout_agent.sources.formats.file import File
from scout_agent.sources.formats.html import embedded, paywalls, streamed
from scout_agent.sources.formats.html.blocks import Block, as_text, links_of, tidy
from scout_agent.sources.formats.html.linked import sheets_beside
from scout_agent.sources.formats.html.maintext import main_blocks
from scout_agent.sources.formats.html.metadata import first_meta, metadata_of, published
from scout_agent.sources.formats.html.threads import posts_of
from scout_agent.sources.formats.html.tree import HEADINGS, Element, absolute, parse

SHORTEST_ARTICLE = 500
SHORTEST_PAGE = 200  # beside an empty element that a script is meant to fill
SHORTEST_DESCRIPTION = 30
LONGEST_DELAY = 30  # seconds; a later refresh is a timeout, not a move
REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
COPYRIGHT = re.compile(r"©|\(c\) \d{4}|^copyright|all rights reserved", re.IGNORECASE)
EMPTY_MOUNT = (
    "boolean(//*[@id='app' or @id='root' or @id='__next' or @id='__nuxt' or self::app-root]"
    "[not(normalize-space())])"
)


@dataclass(frozen=True)
class _Head:
    """What a page declares, taken before its scripts and hidden parts are removed."""

    page: Document  # still without its text
    title: str  # of the browser's tab
    base: str
    description: str
    article: str
    refreshes_to: str
    is_news: bool


def read(file: File) -> Document:
    tree = parse(streamed.without_stand_ins(file.text))
    streamed.put_parts_in_place(tree)
    things = embedded.linked_data(tree)
    head = _head(tree, things, file.url)
    for_subscribers = paywalls.is_for_subscribers(tree, things)
    scripts = embedded.script_sources(tree)
    is_scripted = tree.find(".//script") is not None
    tidy(tree, [*sheets_beside(file.body, file.url)] if file.is_local else file.style_sheets)
    has_mount = tree.xpath(EMPTY_MOUNT)
    blocks = _without_headline(main_blocks(tree, posts_of(tree, things, file.url)), head)
    page = replace(head.page, text=as_text(blocks), links=links_of(blocks, head.base))

    is_thin = len(page.text) < SHORTEST_ARTICLE
    if is_thin and head.refreshes_to:
        raise Redirected(head.refreshes_to)
    opening = paywalls.teaser(blocks, for_subscribers)
    if opening and not _is_shell(opening, head.title, has_mount):
        page = _partial(page, as_text(opening))
    elif is_thin and len(head.article) > len(page.text):
        page = replace(page, text=head.article)
    elif is_scripted and _is_shell(blocks, head.title, has_mount):
        page = _from_data(page, embedded.hydrated_text(scripts, things), head.description, file)
    return _unless_a_wall(page, head.title, file)


def _head(tree: Element, things: list[dict[str, Any]], url: str) -> _Head:
    title = " ".join(tree.xpath("string(//title[not(ancestor::svg)])").split())
    base = next(absolute(tree.xpath("//base/@href"), url), url)
    page = Document(
        title=first_meta(tree, "citation_title", "og:title") or title,
        text="",
        published=published(tree, things, url),
        original=next(absolute(tree.xpath("//link[@rel='canonical']/@href"), base), ""),
        metadata=metadata_of(tree),
    )
    return _Head(
        page,
        title,
        base,
        description=first_meta(tree, "citation_abstract", "og:description", "description"),
        article=embedded.declared_article(things),
        refreshes_to=_refresh_target(tree, base, url),
        is_news=first_meta(tree, "og:type") == "article",
    )


def _without_headline(blocks: list[Block], head: _Head) -> list[Block]:
    """A news story's headline is its title already."""
    if not head.is_news:
        return blocks
    titles = head.page.title + head.title
    return [block for block in blocks if block.tag != "h1" or block.text not in titles] or blocks


def _unless_a_wall(page: Document, title: str, file: File) -> Document:
    if not file.is_local:
        refuse_wall(title, page.text)
    return page


def _refresh_target(tree: Element, base: str, url: str) -> str:
    for tag in tree.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
        refresh = tag.get("http-equiv").lower() == "refresh" and REFRESH.match(
            tag.get("content", "")
        )
        if refresh and int(refresh[1]) <= LONGEST_DELAY:
            with suppress(ValueError):
                target = urldefrag(urljoin(base, refresh[2].strip())).url
                schemes = (
                    ("http:", "https:", "file:") if url.startswith("file:") else ("http:", "https:")
                )
                if target.startswith(schemes) and target != urldefrag(url).url:
                    return target
    return ""


def _is_shell(blocks: list[Block], title: str, has_mount: bool) -> bool:
    """Whether the page has nothing to say beyond its menus, its title and a request for scripts."""
    text = "\n\n".join(block.text for block in blocks if _says_something(block))
    if has_mount and len(text) < SHORTEST_PAGE:
        return True
    if not text:  # unless it is an index, whose links are its content
        return len(as_text(blocks)) < SHORTEST_ARTICLE
    return text in title or wall_of("", text) == NEEDS_SCRIPT


def _says_something(block: Block) -> bool:
    is_copyright = len(block.text) < SHORTEST_PAGE and COPYRIGHT.search(block.text)
    return not (block.tag in HEADINGS or block.is_mostly_links or is_copyright)


def _from_data(page: Document, hydrated: str, description: str, file: File) -> Document:
    if not file.is_local and wall_of(page.title, page.text) != NEEDS_SCRIPT:
        refuse_wall(page.title, page.text)  # a bot wall has a description too
    if len(hydrated) > len(description):
        return replace(page, text=hydrated, links=())
    if len(description) >= SHORTEST_DESCRIPTION:
        return _partial(replace(page, links=()), description)
    if file.is_local and page.text:
        return page
    raise NeedsScript


def _partial(page: Document, text: str) -> Document:
    return replace(page, text=text, metadata=replace(page.metadata, caveats=("partial",)))
