"""The tools that bring passages: a search for each kind of connector, fetch_page, and memory."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import islice

from pydantic import Field

from scout_agent.errors import SourceError
from scout_agent.llm.parsing import Shape
from scout_agent.pacing import in_thread
from scout_agent.report.evidence import Finding, Source
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.ranking import in_turns
from scout_agent.sources.searcher import WEB_SEARCH, Found
from scout_agent.sources.store import Label
from scout_agent.text.terms import terms
from scout_agent.text.wording import count
from scout_agent.tools.showing import byline
from scout_agent.tools.tool import Observation, StepContext, Tool

PAGES_SHOWN, LINKS_SHOWN, HITS_NAMED = 4, 4, 4
CHARS_PER_FETCH = 10_000
# A page nearly as relevant as the search's best gets all its room, and a poor one a sixth.
GOOD_PAGE, LEAST_SHARE = 0.7, 0.4
WEAKEST = 0.15  # of the best passage's score; a weaker one shares only a common word or two


class Search(Shape):
    query: str = Field(min_length=1, max_length=400)


class FetchPage(Shape):
    source: str = Field(description="A source number, or a link that was shown")
    focus: str = ""
    after: str = ""


def search_tool(name: str, description: str = "", pages: int = PAGES_SHOWN) -> Tool:
    async def search(context: StepContext, call: Search) -> Observation:
        web = context.may_query_web
        found = await context.searcher.search(call.query, context.step, web, pages, name)
        context.searches.append(found)
        if found.failures and not found.answered:
            raise SourceError(" ".join(found.failures.values()))
        if not found.hits:
            return Observation("no results", "No results. Try other words.")
        passages = await best_passages(context, found.ready, found, call.query)
        # Another search of the same turn may have shown them meanwhile.
        passages = [label for label in passages if label not in context.shown]
        also = [*_not_opened(context, found), *_promising_links(context, found.ready, call.query)]
        summary = f"{len(found.hits)} found, {len(found.ready)} read"
        return _showing(context, passages, summary, also)

    usual = "Search, and get the most relevant passages of the best pages."
    return Tool(name, Search, search, usual if name == WEB_SEARCH else description)


def memory_tool(search: Callable[[str], list[Finding]]) -> Tool:
    async def recall(context: StepContext, call: Search) -> Observation:
        store = context.searcher.store
        findings = context.searcher.policy.citable(await in_thread(search, call.query))
        recalled = dict.fromkeys(store.recall(finding).id for finding in findings)
        labels = [label for n in recalled if n in store.current() for label in store.labels(n)]
        return _showing(context, labels, count(len(findings), "finding"))

    return Tool("memory_search", Search, recall, "Search the quotes kept from earlier research.")


async def fetch_page(context: StepContext, call: FetchPage) -> Observation:
    store, source = context.searcher.store, _source_named(context, call.source)
    await asyncio.shield(store.read(source.id, context.step))
    if reason := context.journal.state.unreadable.get(source.id):
        raise SourceError(f"{source.site}: {reason}")
    focus, after = call.focus or context.subject, call.after.strip("[] ").rpartition(".")[2]
    labels = store.labels(source.id)
    if after.isdecimal():
        labels = labels[int(after[:9]) :]
    else:
        # The best come first, and what room is left goes to the top of the page.
        labels = [label for label, _ in await store.ranked(source.id, focus)] + labels
        labels = [label for label in labels if label not in context.shown]
    labels = store.within(labels, CHARS_PER_FETCH)
    summary = f"{count(len(labels), 'passage')} from {source.site}"
    return _showing(context, labels, summary, _promising_links(context, [source.id], focus))


FETCH_PAGE = Tool(
    "fetch_page",
    FetchPage,
    fetch_page,
    "Read more of a source: the passages that suit `focus`, or those after the label `after`.",
)


async def best_passages(
    context: StepContext, sources: list[int], found: Found, query: str = ""
) -> list[Label]:
    """Unseen passages of these hits, each page's best first, so that any cut spares the best."""
    store, focus = context.searcher.store, f"{context.subject} {query}"
    pages = {number: found.hits[number].pages for number in {*found.ready, *sources}}
    relevance = await store.relevance(pages, f"{context.question} {query}")

    async def of_one(source: int) -> list[Label]:
        share = min(max(relevance.get(source, 0) / GOOD_PAGE, LEAST_SHARE), 1) ** 2
        chars = int(context.page_chars * share)
        scored = await store.ranked(source, focus, pages[source])
        labels = [label for label, score in scored if score >= WEAKEST * scored[0][1]]
        if len(store.text(source)) <= chars:
            labels += store.labels(source)
        return store.within([label for label in labels if label not in context.shown], chars)

    return in_turns(await asyncio.gather(*map(of_one, sources)))


async def arrivals(context: StepContext) -> list[Label]:
    """The best passages of slow hits that have come in since their search was shown."""
    state, labels = context.journal.state, list[Label]()
    for found in context.searches:
        seen = {label.source for label in [*context.shown, *labels]}
        arrived = [number for number in found.late if number in state.read]
        found.late = [number for number in found.late if number not in arrived]
        labels += await best_passages(context, [n for n in arrived if n not in seen], found)
    return labels


def _showing(
    context: StepContext, labels: list[Label], summary: str, also: Iterable[str] = ()
) -> Observation:
    context.shown.update(labels)
    lines = list(also) if labels else ["No passages that you have not seen.", *also]
    return Observation(summary, "\n".join(lines), tuple(labels))


def _not_opened(context: StepContext, found: Found) -> list[str]:
    """A snippet helps to choose a page; it has no label, so it can never be cited."""
    unreadable = context.journal.state.unreadable
    shown = {label.source for label in context.shown}.union(found.ready)
    rest = [n for n in found.hits if n not in shown and n not in unreadable]
    sources = context.journal.state.sources
    return [
        f"Not opened: [{n}] {byline(sources[n])}: {found.hits[n].snippet[:100]}"
        for n in rest[:HITS_NAMED]
    ]


def _links(context: StepContext, sources: Iterable[int]) -> list[str]:
    policy, links = context.searcher.policy, context.searcher.store.links
    if not policy.models_may_query_web:
        return []
    return [url for number in sources for url in links.get(number, ()) if policy.permits(url)]


def _promising_links(context: StepContext, sources: list[int], focus: str) -> list[str]:
    """The unread links whose paths share most words with the focus."""
    wanted, store = set(terms(focus)), context.searcher.store
    shared = {
        url: len(wanted & set(terms(url.split("/", 3)[-1]))) for url in _links(context, sources)
    }
    best = sorted(filter(shared.get, shared), key=lambda url: -shared[url])
    unread = list(islice((url for url in best if not store.find(url)), LINKS_SHOWN))
    return [f"Links: {' '.join(unread)}"] if unread else []


def _source_named(context: StepContext, name: str) -> Source:
    """Only what a search, a page or the user offered, so that no address can be composed."""
    state, store = context.journal.state, context.searcher.store
    number = name.lower().removeprefix("source").strip("[] ").partition(".")[0]
    offered = context.searcher.policy.typed_addresses(state.steering) + _links(context, store.links)
    source = None
    if number.isdecimal() and (named := state.sources.get(int(number[:9]))):
        source = store.register(Hit(named.url, named.title))  # a recalled page is read afresh
    elif name in offered:
        source = store.register(Hit(name, ""))
    elif "://" in name:
        source = store.find(name)
    if not source or source.id in state.dropped:
        raise SourceError("not a source or a link that was shown; use web_search to find it")
    return source
