"""The tools that bring passages: searches, fetch_page, memory, and a connector's own actions."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from pydantic import Field

from scout_agent.errors import SourceError
from scout_agent.llm.parsing import Shape
from scout_agent.pacing import in_thread
from scout_agent.report.evidence import Finding, Source
from scout_agent.report.marks import notes_behind
from scout_agent.sources.connectors.connector import Action, Connector, Hit
from scout_agent.sources.searcher import WEB_SEARCH
from scout_agent.text.terms import terms
from scout_agent.text.wording import count
from scout_agent.tools.notes import keep
from scout_agent.tools.tool import Observation, StepContext, Tool

PAGES_READ, LINKS_SHOWN = 4, 3
CHARS_PER_FETCH = 8000
RESULT_CHARS = 3000  # of a query's result, for the Executor; the Writer gets all of it


class Search(Shape):
    query: str = Field(min_length=1, max_length=400)


class FetchPage(Shape):
    source: str = Field(description="A source's number, or a link or file name that was shown")
    focus: str = ""
    after: str = ""


def search_tool(name: str, description: str = "", pages: int = PAGES_READ) -> Tool:
    """Its passages are chosen when the next turn begins, from all that has arrived by then."""

    async def search(context: StepContext, call: Search) -> Observation:
        web = context.may_query_web
        found = await context.searcher.search(call.query, context.step.id, web, pages, name)
        context.searches.append(found)
        if found.failures and not found.answered:
            raise SourceError(" ".join(found.failures.values()))
        if not found.hits:
            return Observation("no results", "No results. Try other words.")
        summary = f"{len(found.hits)} found, {len(found.ready)} read"
        return Observation(summary, links=_promising_links(context, found.ready, call.query))

    usual = "Search, and get the best passages of the best pages."
    return Tool(name, Search, search, usual if name == WEB_SEARCH else description)


def memory_tool(search: Callable[[str], list[Finding]]) -> Tool:
    async def recall(context: StepContext, call: Search) -> Observation:
        store = context.searcher.store
        findings = context.searcher.policy.citable(await in_thread(search, call.query))
        recalled = dict.fromkeys(store.recall(finding).id for finding in findings)
        labels = [label for n in recalled if n in store.current() for label in store.labels(n)]
        return Observation(count(len(findings), "finding"), passages=tuple(labels))

    return Tool("memory_search", Search, recall, "Search the quotes kept from earlier research.")


def action_tool(connector: Connector, action: Action) -> Tool:
    async def act(context: StepContext, arguments: Mapping[str, Any]) -> Observation:
        source = context.searcher.register(connector, await connector.act(action.name, arguments))
        source = await _read(context, source)
        if not source.metadata.query:
            return await _passages_of(context, source, context.subject)
        # A result means nothing in pieces, and a chart is drawn from all of it.
        result = context.searcher.store.whole(source.id)
        keep(context.journal, context.step.id, [result])
        rows = count(len(source.metadata.query.rows), "row")
        return Observation(f"{rows}, kept", f"\n{result.text[:RESULT_CHARS]}")

    return Tool(action.name, action.parameters, act, action.description, reads=False)


async def fetch_page(context: StepContext, call: FetchPage) -> Observation:
    source = await _read(context, _source_named(context, call.source))
    after = call.after.strip("[] ").rpartition(".")[2]
    return await _passages_of(context, source, call.focus or context.subject, after)


FETCH_PAGE = Tool(
    "fetch_page",
    FetchPage,
    fetch_page,
    "Read more of a source: the passages that suit `focus`, or those after the label `after`.",
)


async def _read(context: StepContext, source: Source) -> Source:
    await asyncio.shield(context.searcher.store.read(source.id, context.step.id))
    if reason := context.journal.state.unreadable.get(source.id):
        raise SourceError(f"{source.site}: {reason}")
    return context.journal.state.sources[source.id]


async def _passages_of(
    context: StepContext, source: Source, focus: str, after: str = ""
) -> Observation:
    """Asked for outright, a passage is shown even if another step has passed it over."""
    store, notes = context.searcher.store, context.journal.state.notes
    labels = store.labels(source.id)
    if after.isdecimal():
        labels = labels[int(after[:9]) :]
    else:
        # The best come first, and what room is left goes to the top of the page.
        labels = [label for label, _ in await store.ranked(source.id, focus)] + labels
    unseen = store.within(
        [label for label in labels if label not in context.shown], CHARS_PER_FETCH
    )
    labels = [label for label in unseen if not notes_behind([store.quote(label)], notes)]
    summary = f"{count(len(labels), 'new passage')} from {source.site}"
    links = _promising_links(context, [source.id], focus)
    return Observation(summary, passages=tuple(labels), links=links)


def _links(context: StepContext, sources: Iterable[int]) -> list[str]:
    policy, links = context.searcher.policy, context.searcher.store.links
    if not policy.models_may_query_web:
        return []
    return [url for number in sources for url in links.get(number, ()) if policy.permits(url)]


def _promising_links(context: StepContext, sources: list[int], focus: str) -> tuple[str, ...]:
    """The unread links whose paths share most words with the focus."""
    wanted, store = set(terms(focus)), context.searcher.store
    shared = {
        url: len(wanted & set(terms(url.split("/", 3)[-1]))) for url in _links(context, sources)
    }
    best = sorted(filter(shared.get, shared), key=lambda url: -shared[url])
    return tuple(islice((url for url in best if not store.find(url)), LINKS_SHOWN))


def _source_named(context: StepContext, name: str) -> Source:
    """Only what a search, a page or the user offered, so that no address can be composed."""
    state, searcher, store = context.journal.state, context.searcher, context.searcher.store
    number = name.lower().removeprefix("source").strip("[] ").partition(".")[0]
    if name in searcher.policy.typed_addresses() + _links(context, store.links):
        source: Source | None = store.register(Hit(name, ""))
    elif "://" in name:
        source = store.find(name)
    else:
        source = None if name.isdecimal() else searcher.named(name)
    if not source and number.isdecimal() and (named := state.sources.get(int(number[:9]))):
        source = store.register_again(named)  # a recalled page is read afresh
    if not source or source.id in state.dropped:
        raise SourceError("not a source or a link that was shown; use web_search to find it")
    return source
