"""What has become of each statement whose source has been read again, or dropped."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from scout_agent.checking.changes import Difference, PageToday, is_quoted, rests_on, undoes
from scout_agent.checking.drafts import current_version
from scout_agent.checking.working import with_inputs
from scout_agent.journal import events as ev
from scout_agent.pacing import in_thread
from scout_agent.report.blocks import Statement, label
from scout_agent.report.citing import cite, joined, on_one_line, verbatim
from scout_agent.report.draft import statements_of
from scout_agent.report.evidence import Quote
from scout_agent.report.labels import Labels, labels_for
from scout_agent.report.report import Change
from scout_agent.sources.store import quote_of
from scout_agent.text.matching import best_passages
from scout_agent.tools.notes import keep
from scout_agent.workflows.stages.run import Run

BY_WEIGHT = ["figure", "reversed", "moved", "word", "gone", "reworded"]
DROPPED = "its source may no longer be cited"


@dataclass(frozen=True)
class Outcome:
    change: Change
    today: Statement  # on today's quotes; `unsupported` if it no longer holds
    told: tuple[Statement, ...] = ()  # how a refresh tells it
    is_unread: bool = False


@dataclass
class Recheck:
    claim: Statement
    quotes: list[Quote] = field(default_factory=list)  # what now stands in the place of its own
    differences: list[Difference] = field(default_factory=list)
    failure: str = ""  # why one of its pages was not read


async def carry_over(run: Run, statements: Sequence[Statement]) -> list[Outcome]:
    """Compares them, and journals what each becomes, with notes of the quotes that it then has."""
    outcomes = await compare(run, statements)
    if outcomes:
        run.journal.emit(ev.Judged(tuple(outcome.today for outcome in outcomes)))
    quotes = (quote for s in statements_of(current_version(run.state)) for quote in s.quotes)
    keep(run.journal, 0, (quote for quote in quotes if quote.source not in run.state.dropped))
    return outcomes


async def compare(run: Run, statements: Sequence[Statement]) -> list[Outcome]:
    """One for each that quotes such a source. Only a reworded sentence takes a model."""
    pages = _Pages(run)
    concerned = [s for s in statements if any(pages.is_outdated(quote) for quote in s.quotes)]
    rechecks = await in_thread(lambda: list(map(pages.recheck, concerned)))
    doubtful = [one for one in rechecks if run.model and _needs_a_judge(one)]
    rulings = await run.judge.rule([_on(one.claim, one.quotes) for one in doubtful])
    ruled = {s.id: s for s in rulings if s.verdict != "unchecked"}
    labels = labels_for(run.state.language, run.state.request.goal)
    return [_outcome(one, ruled.get(one.claim.id), run, labels) for one in rechecks]


class _Pages:
    def __init__(self, run: Run) -> None:
        self._state, self._store = run.state, run.searcher.store
        self._page = cache(self._page_today)
        report = run.state.inherited.report if run.state.inherited else None
        self._findings = {s.id for s in (report.sources if report else ()) if s.origin == "memory"}

    def is_outdated(self, quote: Quote) -> bool:
        is_recalled = self._state.sources[quote.source].origin == "memory"
        is_refreshed = is_recalled and self._state.request.kind == "refresh"
        return is_refreshed or quote.source in self._state.dropped

    def recheck(self, claim: Statement) -> Recheck:
        one = Recheck(claim)
        for quote in claim.quotes:
            source = self._state.sources[quote.source]
            today = self._store.fresh_copy(source)
            if not self.is_outdated(quote):
                one.quotes.append(quote)
            elif today and today.id not in self._state.dropped:
                self._compare(one, quote, today.id)
            elif quote.source in self._state.dropped:
                one.failure = DROPPED
            else:
                tried = self._store.register_again(source).id
                one.failure = f"{source.site}: {self._state.unreadable.get(tried, 'not read')}"
                one.quotes.append(quote)
        return one

    def _compare(self, one: Recheck, quote: Quote, today: int) -> None:
        earlier_text = self._store.text(quote.source) or quote.text
        if earlier_text == self._store.text(today):
            one.quotes.append(replace(quote, source=today))
            return
        page = self._page(today)
        lines, found = page.compare(quote, earlier_text, quote.source in self._findings)
        one.quotes += joined(lines, page.passages)
        one.differences += found
        if any(difference.kind == "gone" for difference in found) and not is_quoted(one.claim):
            best = best_passages(one.claim.in_context, self._store.passages(today), 2)
            one.quotes += (quote_of(today, passage) for passage in best)

    def _page_today(self, number: int) -> PageToday:
        text = self._store.text(number)
        if self._state.sources[number].metadata.query:
            return PageToday([self._store.whole(number)], text)
        return PageToday(list(map(self._store.quote, self._store.labels(number))), text)


def _on(claim: Statement, quotes: Sequence[Quote]) -> Statement:
    """The same words on other quotes."""
    moved = replace(claim, citations=cite(quotes), premises=())
    if any(given.quote for calculation in claim.calculations for given in calculation.inputs):
        assumed = (i.value for one in claim.calculations for i in one.inputs if not i.quote)
        moved = with_inputs(moved, (), " ".join(assumed))
    if claim.kind == "reasoning":
        return replace(moved, citations=(), premises=tuple(map(verbatim, moved.quotes)))
    return moved


def _needs_a_judge(one: Recheck) -> bool:
    if one.claim.kind == "code" or is_quoted(one.claim) or _certain(one):
        return False
    is_open = one.failure == DROPPED or (one.differences and not one.failure)
    return bool(is_open and (one.quotes or one.claim.kind == "reasoning"))


def _certain(one: Recheck) -> Difference | None:
    return next((d for d in _weightiest_first(one) if undoes(d, one.claim)), None)


def _weightiest_first(one: Recheck) -> list[Difference]:
    return sorted(one.differences, key=lambda difference: BY_WEIGHT.index(difference.kind))


def _decisive(one: Recheck, ruled: Statement | None) -> Difference | None:
    """The difference to report, if the claim no longer holds or may not."""
    if one.claim.kind == "code" or (ruled and ruled.verdict == "supported"):
        return None
    if certain := _certain(one):
        return certain
    bearing = [d for d in _weightiest_first(one) if rests_on(one.claim, d.was)]
    if ruled and one.differences:
        found = (bearing or one.differences)[0]
        return replace(found, kind="reversed") if found.kind == "reworded" else found
    # A figure that the claim does not use may change freely.
    return next((difference for difference in bearing if difference.kind != "figure"), None)


def _outcome(one: Recheck, ruled: Statement | None, run: Run, labels: Labels) -> Outcome:
    claim, sources = one.claim, run.state.sources
    quoted = " ".join(" ".join(quote.text.split()) for quote in claim.quotes)
    change = Change("unchanged", claim.in_context, sources[claim.quotes[0].source].url, quoted)
    was = replace(claim, text=claim.in_context, row="", column="", is_bold=False)
    is_passed = ruled and ruled.verdict == "supported"
    today = ruled if ruled and is_passed else _on(claim, one.quotes)
    if difference := _decisive(one, ruled):
        change = replace(change, url=sources[difference.was.quote.source].url)
        change, told = _told(change, was, difference, labels)
        if is_quoted(claim) and one.quotes:  # a digest's quote gives way to today's
            today = replace(today, text=" … ".join(on_one_line(q.text) for q in one.quotes))
        elif change.kind == "unchecked" and run.state.request.kind == "refresh":
            today = claim
        else:
            today = replace(today, verdict="unsupported", reason="its source no longer says so")
        return Outcome(change, today, told)
    if one.failure == DROPPED and not (is_passed or claim.kind == "code"):
        today = replace(today, verdict="unsupported", reason=DROPPED)
        return Outcome(replace(change, kind="unbacked"), today, (was,))
    if one.failure and one.failure != DROPPED:
        told = (was, label(f"({one.failure})"))
        return Outcome(replace(change, kind="unchecked"), today, told, is_unread=True)
    return Outcome(change, today)


def _told(
    change: Change, was: Statement, difference: Difference, labels: Labels
) -> tuple[Change, tuple[Statement, ...]]:
    if not difference.now:
        return replace(change, kind="unbacked"), (was,)
    change, opening = replace(change, new_quote=difference.now.quote.text), labels.was
    if difference.kind == "reworded":
        change, opening = replace(change, kind="unchecked"), f"{labels.reworded} {opening}"
    elif difference.kind == "reversed":
        change = replace(change, kind="unbacked")
    else:
        old, new = difference.old, difference.new
        change = replace(change, kind="changed", old_figure=old, new_figure=new)
        opening = f"{old or '…'} → {new or '…'}. {opening}"
    return change, (label(opening), was, label(labels.now), verbatim(difference.now.quote))
