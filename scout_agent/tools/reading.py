"""The tools that bring passages: web_search, fetch_page, wikipedia and memory_search."""

import asyncio
from collections.abc import Iterable
from itertools import groupby, islice
from time import monotonic

from pydantic import Field

from scout_agent.errors import SourceError
from scout_agent.llm.parsing import Shape
from scout_agent.pacing import in_thread
from scout_agent.report.evidence import Source
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.shelf import Label
from scout_agent.text.terms import terms
from scout_agent.text.wording import count
from scout_agent.tools.registry import Observation, Tool, Workspace

PAGES_SHOWN, SPARE_PAGES, LINKS_SHOWN = 4, 2, 4
PAGES_FOR_DIGEST = 7  # no prompt grows with them
CHARS_PER_HIT, CHARS_PER_FETCH = 1500, 5000
HEDGE = 0.15  # seconds
PATIENCE = 1.5  # seconds that a slow page may hold up a round which has others to show


class WebSearch(Shape):
    """Search, and get the most relevant passages of the best pages."""

    query: str = Field(min_length=1, max_length=400)


class FetchPage(Shape):
    """Read more of a source: the passages that suit `focus`, or those after the label `after`."""

    source: str = Field(description="A source number, or a link that was shown")
    focus: str = ""
    after: str = ""


class Wikipedia(Shape):
    """Look a topic up in Wikipedia."""

    query: str = Field(min_length=1, max_length=300)


class MemorySearch(Shape):
    """Search the quotes kept from earlier research."""

    query: str = Field(min_length=1, max_length=400)


async def web_search(space: Workspace, call: WebSearch) -> Observation:
    hits = await space.desk.find(call.query, space.may_query_web)
    return await read_hits(
        space, hits, call.query, PAGES_SHOWN if space.desk.state.model else PAGES_FOR_DIGEST
    )


async def wikipedia(space: Workspace, call: Wikipedia) -> Observation:
    assert space.desk.wikipedia
    hits = [
        hit for hit in await space.desk.wikipedia.find(call.query) if space.desk.permits(hit.url)
    ]
    return await read_hits(space, hits, call.query, pages=1, spare=0, chars=CHARS_PER_FETCH)


async def memory_search(space: Workspace, call: MemorySearch) -> Observation:
    desk = space.desk
    assert desk.memory
    findings = desk.citable(await in_thread(desk.memory.search, call.query, False, 5))
    sources = [desk.shelf.recall(finding).id for finding in findings]
    labels = [Label(s, n + 1) for s in sources for n in range(len(desk.shelf.passages(s)))]
    return show(space, labels, count(len(findings), "finding"))


async def fetch_page(space: Workspace, call: FetchPage) -> Observation:
    shelf, source = space.desk.shelf, _source_named(space, call.source)
    await asyncio.shield(shelf.read(source, space.step))
    if (number := shelf.readable(source.id)) is None:
        raise SourceError(f"{source.site}: {space.desk.state.unreadable[source.id]}")
    focus, after = call.focus or space.question, call.after.strip("[] ").rpartition(".")[2]
    labels = [] if after.isdecimal() else await shelf.best(focus, CHARS_PER_FETCH, [number])
    if not labels:
        labels = _reading_on(space, number, int(after[:9]) if after.isdecimal() else 0)
    also = _promising_links(space, [number], focus)
    return show(space, labels, f"{count(len(labels), 'passage')} from {source.site}", also)


async def read_hits(
    space: Workspace,
    hits: list[Hit],
    query: str,
    pages: int,
    spare: int = SPARE_PAGES,
    chars: int = CHARS_PER_HIT,
) -> Observation:
    shelf, state = space.desk.shelf, space.desk.state
    if not hits:
        return Observation("No results. Try other words.", "no results")
    found = {shelf.register(hit.url, hit.title).id: hit for hit in hits[:10]}
    ready = await _read_enough(space, found, pages, spare)
    focus = f"{space.question} {query}" if query != space.question else query
    picks = await asyncio.gather(*(shelf.best(focus, chars, [n], space.shown) for n in ready))
    # A snippet helps to choose a page; it has no label, so it can never be cited.
    rest = [n for n in found if shelf.readable(n) not in ready and n not in state.unreadable]
    also = [f"Not opened: [{n}] {found[n].title}: {found[n].snippet[:100]}" for n in rest[:3]]
    also += _promising_links(space, ready, query)
    labels = [label for picked in picks for label in picked]
    return show(space, labels, f"{len(hits)} found, {len(ready)} read", also)


async def _read_enough(
    space: Workspace, found: dict[int, Hit], pages: int, spare: int
) -> list[int]:
    """Read the best hits, and go on without the slow ones once patience has run out."""
    desk, state, start, hedged = space.desk, space.desk.state, monotonic(), False
    while True:
        hopeful = [number for number in found if number not in state.unreadable]
        # Spares hide a slow network, so they are fetched only once it has proved slow.
        on_the_way = any(state.sources[n].url in desk.fetcher.downloading for n in hopeful[:pages])
        hedged |= on_the_way and monotonic() - start >= HEDGE
        tried = hopeful[: pages + spare * hedged]
        reads = {n: desk.shelf.read(state.sources[n], space.step, found[n].text) for n in tried}
        for read in reads.values():
            if read.done():
                read.result()  # a bug in reading keeps its traceback
        ready = list(dict.fromkeys(filter(None, map(desk.shelf.readable, tried))))[:pages]
        awaited = [state.sources[n].url for n in tried[:pages] if not reads[n].done()]
        # A page that has arrived is worth more waiting: only this machine is slow, not the site.
        patience = PATIENCE if desk.fetcher.downloading.issuperset(awaited) else 10 * PATIENCE
        left = start + patience - monotonic()
        if not awaited or (left <= 0 and 2 * len(ready) >= min(pages + 1, len(hopeful))):
            return ready
        pending = [read for read in reads.values() if not read.done()]
        await asyncio.wait(
            pending,
            timeout=min(left, HEDGE) if left > 0 else None,
            return_when="FIRST_COMPLETED",
        )


def show(
    space: Workspace, labels: Iterable[Label], summary: str, also: Iterable[str] = ()
) -> Observation:
    """Lay passages out under their sources, in the order of each page."""
    shelf, labels = space.desk.shelf, list(dict.fromkeys(labels))
    order = {source: n for n, source in enumerate(dict.fromkeys(label.source for label in labels))}
    lines, heads = [], []
    ordered = sorted(labels, key=lambda label: (order[label.source], label.passage))
    for number, group in groupby(ordered, lambda label: label.source):
        heads.append(f"Source {number}: {byline(space.desk.state.sources[number])}")
        lines += ["", heads[-1]]
        for context, within in groupby(group, lambda label: shelf.passage(label).context):
            lines += [f"§ {context}"] if context else []
            lines += [f"[{label}] {shelf.passage(label).text}" for label in within]
    space.shown.update(labels)
    shelf.shown.update(order)
    text = "\n".join([*(lines or ["No passages that you have not seen."]), "", *also]).strip()
    return Observation(text, summary, gist="\n".join([*heads, "(passages put away)", *also]))


def byline(source: Source) -> str:
    published = source.published and f"published {source.published}"
    recalled = f"recalled, read on {source.retrieved}" if source.origin == "memory" else ""
    return f"{source.title} ({', '.join(filter(None, (source.site, published, recalled)))})"


def _reading_on(space: Workspace, source: int, after: int) -> list[Label]:
    labels, chars = list[Label](), 0
    for n, passage in enumerate(space.desk.shelf.passages(source)[after:], after + 1):
        if (chars := chars + len(passage.text)) > CHARS_PER_FETCH and labels:
            break
        labels.append(Label(source, n))
    return labels


def _links(space: Workspace, sources: Iterable[int]) -> list[str]:
    """After local text, even the choice of a link could carry some of it out."""
    links = (url for number in sources for url in space.desk.shelf.links.get(number, ()))
    return list(filter(space.desk.permits, links)) if space.may_query_web else []


def _promising_links(space: Workspace, sources: list[int], focus: str) -> list[str]:
    """The unread links whose paths share most words with the focus."""
    wanted, shelf = set(terms(focus)), space.desk.shelf
    shared = {
        url: len(wanted & set(terms(url.split("/", 3)[-1]))) for url in _links(space, sources)
    }
    best = sorted(filter(shared.get, shared), key=lambda url: -shared[url])
    unread = list(islice((url for url in best if not shelf.find(url)), LINKS_SHOWN))
    return [f"Links: {' '.join(unread)}"] if unread else []


def _source_named(space: Workspace, name: str) -> Source:
    """Only what a search, a page or the user offered, so that no address can be composed."""
    desk = space.desk
    number = name.lower().removeprefix("source").strip("[] ").partition(".")[0]
    if number.isdecimal() and (source := desk.state.sources.get(int(number[:9]))):
        return desk.shelf.register(source.url, source.title)  # a recalled page is read afresh
    if name in desk.given_addresses() or name in _links(space, desk.shelf.links):
        return desk.shelf.register(name)
    if "://" in name and (source := desk.shelf.find(name)):
        return source
    raise SourceError("not a source or a link that was shown; use web_search to find it")


WEB_SEARCH = Tool("web_search", WebSearch, web_search)
FETCH_PAGE = Tool("fetch_page", FetchPage, fetch_page)
WIKIPEDIA = Tool("wikipedia", Wikipedia, wikipedia)
MEMORY_SEARCH = Tool("memory_search", MemorySearch, memory_search)
