"""What has become of each claim of an earlier report, and what is new in today's."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from scout_agent.checking.changes import (
    Difference,
    PageToday,
    basis,
    flat,
    is_quoted,
    rests_on,
    stands_in,
    undoes,
)
from scout_agent.checking.judge import Case, Judge, Ruling
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.pacing import in_thread
from scout_agent.report.blocks import Citation, Statement, label, statements_in
from scout_agent.report.citing import passing_note, verbatim
from scout_agent.report.evidence import Quote, readings
from scout_agent.report.labels import labels_for
from scout_agent.report.report import Change, Report
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.store import SourceStore, quote_of
from scout_agent.text.matching import best_passages, match
from scout_agent.text.terms import terms
from scout_agent.workflows.stages.inheriting import was_edited

RESTATES = 0.8  # the match at which a sentence only says again what was known
BY_WEIGHT = ["figure", "reversed", "moved", "word", "gone", "reworded"]
EDITED = "Its page has been edited. It fails unless the quotes give it as true now."


@dataclass(frozen=True)
class Outcome:
    change: Change
    told: tuple[Statement, ...] = ()  # how the report tells it
    is_unread: bool = False


@dataclass(frozen=True)
class Recheck:
    claim: Statement
    quotes: list[Quote]  # what now stands in the place of its own
    differences: list[Difference]
    failure: str  # why one of its pages was not read


class Comparison:
    def __init__(
        self,
        earlier: AgentState,
        report: Report,
        folder: MissionFolder,
        store: SourceStore,
        state: AgentState,
    ) -> None:
        self.earlier, self._claims = earlier, _watched(report)
        self._store, self._state = store, state
        self.labels = labels_for(state.language, state.request.goal)
        self._earlier_text = cache(lambda number: folder.source_text(number) or "")
        self._page = cache(self._page_today)
        self._numbers: dict[int, int] = {}  # from a source's earlier number to today's

    async def outcomes(self, today: Report, judge: Judge) -> list[Outcome]:
        await self._read_pages()
        rechecks = await in_thread(lambda: [self._recheck(claim) for claim in self._claims])
        edited = [one for one in rechecks if one.differences and one.quotes and not one.failure]
        rulings = await judge.rule([self._case(one) for one in edited])
        ruled = {one.claim: ruling for one, ruling in zip(edited, rulings, strict=True)}
        cited = {line.text for claim in today.claims for line in basis(claim, claim.quotes)}
        outcomes = [self._outcome(one, ruled.get(one.claim), cited) for one in rechecks]
        return outcomes + await in_thread(lambda: list(self._news(today, rechecks)))

    async def _read_pages(self) -> None:
        for number in dict.fromkeys(q.source for claim in self._claims for q in claim.quotes):
            source = self.earlier.sources[number]
            self._numbers[number] = self._store.register(Hit(source.url, source.title)).id
        await asyncio.gather(*(self._store.read(number, 0) for number in self._numbers.values()))

    def _page_today(self, number: int) -> PageToday:
        passages = [quote_of(number, passage) for passage in self._store.passages(number)]
        return PageToday(passages, self._store.text(number))

    def _why_unread(self, number: int) -> str:
        source = self._state.sources[number]
        if source.metadata.archived:  # an old copy says nothing of today
            return f"{source.site}: the page is gone"
        if number not in self._state.read:
            return f"{source.site}: {self._state.unreadable.get(number, 'not read')}"
        return ""

    def _recheck(self, claim: Statement) -> Recheck:
        quotes: list[Quote] = []
        differences: list[Difference] = []
        failure = ""
        for quote in claim.quotes:
            number = self._numbers[quote.source]
            if cause := self._why_unread(number):
                failure = cause
                continue
            is_recalled = self.earlier.sources[quote.source].origin == "memory"
            earlier_text = self._earlier_text(quote.source) or quote.text
            standing, found = self._page(number).compare(quote, earlier_text, is_recalled)
            if any(difference.kind == "gone" for difference in found):
                best = best_passages(claim.text, self._store.passages(number), 2)
                standing += [quote_of(number, passage) for passage in best]
            quotes += standing
            differences += found
        return Recheck(claim, list(dict.fromkeys(quotes)), differences, failure)

    def _case(self, one: Recheck) -> Case:
        quotes = readings(one.quotes, self._state.sources, [one.claim.calculation])
        return Case(one.claim.text, quotes, remark=EDITED)

    def _outcome(self, one: Recheck, ruling: Ruling | None, cited: set[str]) -> Outcome:
        claim = one.claim
        url = self.earlier.sources[claim.citations[0].source].url
        change = Change("unchanged", claim.text, url, " ".join(flat(q.text) for q in claim.quotes))
        if difference := _decisive(one, ruling):
            url = self.earlier.sources[difference.was.quote.source].url
            return self._changed(replace(change, url=url), claim, difference)
        if one.failure:
            told = self._as_it_was(claim), label(f"({one.failure})")
            return Outcome(replace(change, kind="unchecked"), told, is_unread=True)
        if all(line.text in cited for line in basis(claim, one.quotes)):
            return Outcome(change)
        # Listed, so that the next refresh still watches it.
        return Outcome(change, (replace(claim, citations=_citations(one.quotes)),))

    def _changed(self, change: Change, claim: Statement, difference: Difference) -> Outcome:
        if not difference.now:
            return Outcome(replace(change, kind="unbacked"), (self._as_it_was(claim),))
        quote = difference.now.quote
        now = verbatim(passing_note(quote))
        if not (is_quoted(claim) or difference.now.text.startswith("|")):
            now = replace(now, text=difference.now.text)  # the rest of the passage is not at issue
        change, was = replace(change, new_quote=quote.text), self.labels.was
        if difference.kind == "reworded":
            change, opening = replace(change, kind="unchecked"), f"{self.labels.reworded} {was}"
        elif difference.kind == "reversed":
            change, opening = replace(change, kind="unbacked"), was
        else:
            old, new = difference.old, difference.new
            change = replace(change, kind="changed", old_figure=old, new_figure=new)
            opening = f"{old or '…'} → {new or '…'}. {was}"
        return Outcome(
            change, (label(opening), self._as_it_was(claim), label(self.labels.now), now)
        )

    def _as_it_was(self, claim: Statement) -> Statement:
        sources = self.earlier.sources
        quotes = [self._store.recall_quote(sources[quote.source], quote) for quote in claim.quotes]
        return replace(claim, citations=_citations(quotes))

    def _news(self, today: Report, rechecks: Sequence[Recheck]) -> Iterator[Outcome]:
        """Another choice from pages that have not changed is no news, and nor are other words."""
        known = [claim.text for claim in self._claims]
        known += [quote.text for claim in self._claims for quote in claim.quotes]
        seen = self._seen(known, rechecks)
        for claim in map(_alone, today.claims):
            lines = basis(claim, list(filter(self._may_be_news, claim.quotes)))
            fresh = (line for line in lines if not stands_in(line.text, seen))
            news = next((line.quote for line in fresh if not _restates(line.text, known)), None)
            if news and (is_quoted(claim) or not _restates(claim.text, known)):
                url = self._state.sources[news.source].url
                yield Outcome(Change("new", claim.text, url, new_quote=news.text), (claim,))

    def _seen(self, known: list[str], rechecks: Sequence[Recheck]) -> str:
        """The earlier pages and claims, and the lines that have taken a claim's place."""
        pages = [self._earlier_text(number) for number in self.earlier.read]
        told = [d.now.text for one in rechecks for d in one.differences if d.now]
        return "\n".join(map(flat, [*pages, *known, *told]))

    def _may_be_news(self, quote: Quote) -> bool:
        source = self._state.sources[quote.source]
        if source.is_local:
            return was_edited(source, self.earlier.started)
        return not source.metadata.archived


def _watched(report: Report) -> list[Statement]:
    """Each claim once, with those that an earlier refresh carried over."""
    superseded = _superseded(report)
    claims = [_alone(c) for c in report.claims if c.quotes and c.id not in superseded]
    return list({(c.text, *(quote.text for quote in c.quotes)): c for c in claims}.values())


def _superseded(report: Report) -> set[str]:
    """The ids of the old statements that a refresh showed beside what has become of them."""
    unread = {c.claim for c in report.changes if c.kind == "unchecked" and not c.new_quote}
    recalled = {source.id for source in report.sources if source.origin == "memory"}
    return {
        statement.id
        for statement in statements_in(report.sections[: report.change_sections])
        if any(quote.source in recalled for quote in statement.quotes)
        and statement.text not in unread
    }


def _alone(claim: Statement) -> Statement:
    return replace(claim, text=claim.in_context, row="", column="")


def _decisive(one: Recheck, ruling: Ruling | None) -> Difference | None:
    """The difference to report, if the claim no longer holds or may not."""
    differences = sorted(one.differences, key=lambda d: BY_WEIGHT.index(d.kind))
    if certain := next((d for d in differences if undoes(d, one.claim)), None):
        return certain
    bearing = [d for d in differences if rests_on(one.claim, d.was)]
    if ruling and ruling.is_final:
        if ruling.verdict == "supported":
            return None
        found = (bearing or differences)[0]
        return replace(found, kind="reversed") if found.kind == "reworded" else found
    # A figure that the claim does not use may change freely.
    return next((d for d in bearing if d.kind != "figure"), None)


def _restates(text: str, known: Sequence[str]) -> bool:
    own = set(terms(text))
    alike = (other for other in known if 2 * len(own.intersection(terms(other))) >= len(own))
    matches = (match(text, [other]) for other in alike)
    return any(found.ok and found.score >= RESTATES for found in matches)


def _citations(quotes: Sequence[Quote]) -> tuple[Citation, ...]:
    ordered = sorted(quotes, key=lambda quote: quote.source)
    by_source = groupby(ordered, key=lambda quote: quote.source)
    return tuple(Citation(source, tuple(own)) for source, own in by_source)
