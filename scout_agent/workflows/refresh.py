"""A refresh: an earlier report's claims against today's pages, leading today's report."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scout_agent.checking.judge import Case, Judge
from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_agent.pacing import in_thread
from scout_agent.report.blocks import (
    Block,
    Citation,
    Prose,
    Section,
    Statement,
    label,
    statements_in,
)
from scout_agent.report.evidence import Quote, Source, readings
from scout_agent.report.report import Change, Report, assemble
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.store import quote_of
from scout_agent.text.figures import missing_figures
from scout_agent.text.matching import best_passages, match
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms
from scout_agent.workflows.stages.drafting import write_and_review
from scout_agent.workflows.stages.inheriting import was_edited
from scout_agent.workflows.stages.publishing import compose, partial, publish
from scout_agent.workflows.stages.remembering import learn, prepare_sources, recall
from scout_agent.workflows.stages.research import research
from scout_agent.workflows.stages.run import Run

SAME_SUBJECT = 0.6  # the share of its words that a sentence keeps when only its figure changes
NEGATION = re.compile(r"\b(?:not|no|never|cannot|nicht|pas)\b|n['’]t\b|नहीं|[不没未]", re.IGNORECASE)
TITLES = {
    "changed": "Changed",
    "new": "New",
    "unbacked": "No longer backed by its page",
    "unchecked": "Could not be rechecked",
    "unchanged": "Unchanged",
}
Told = tuple[Change, tuple[Statement, ...]]  # a change, and how the report tells it


async def refresh(run: Run) -> None:
    await prepare_sources(run)
    await recall(run)
    await _take_over_plan(run)
    await research(run)
    critique = await write_and_review(run) if run.state.notes else None
    today = compose(run.state)
    report = partial(today, ["The time limit was reached before the two reports were compared."])
    async with run.budget.writing():
        folder = await in_thread(run.library.folder, run.state.request.parent)
        report = await lead_with_changes(today, folder, run)
    publish(run.journal, report)
    if critique and critique not in run.state.critiques:
        run.journal.emit(critique)
    await learn(run)


async def _take_over_plan(run: Run) -> None:
    """The same questions and queries, so that a difference comes from the sources."""
    if run.state.plan == "settled":
        return
    line = [(await in_thread(run.library.load, run.state.request.parent))[0]]
    while line[-1].request.kind in ("ask", "restore"):
        line.append((await in_thread(run.library.load, line[-1].request.parent))[0])
    steps: list[Step] = []
    for mission in filter(lambda earlier: earlier.is_version, reversed(line)):
        offset = max((step.id for step in steps), default=0)
        for step in mission.steps_with("done", "failed"):
            origin = "replan" if step.origin == "critic" else step.origin
            needs = () if offset else step.needs
            steps.append(replace(step, id=step.id + offset, needs=needs, origin=origin))
    for step in steps or [Step(1, run.state.request.goal)]:
        run.journal.emit(ev.StepPlanned(step))
    first = line[-1].frame
    run.journal.emit(ev.PlanFramed(first.title, first.language, first.assumption))
    run.journal.emit(ev.PlanSettled())


async def lead_with_changes(report: Report, folder: MissionFolder, run: Run) -> Report:
    parent, _ = folder.load()
    assert parent.report
    comparison = Comparison(parent, run)
    found = await comparison.recheck(list(_claims(parent.report)), run.judge)
    # Another choice from pages that have not changed is no news, and nor are other words.
    seen = [_flat(folder.source_text(number) or "") for number in parent.read]
    said = [
        text
        for change, _ in found
        for text in (change.claim, change.old_quote, change.new_quote)
        if text
    ]
    seen += map(_flat, said)
    for claim in _claims(report):
        fresh = [q for q in claim.quotes if not any(_stands(q, text) for text in seen)]
        fresh = [q for q in fresh if not _untouched(run.state.sources[q.source], parent.started)]
        if fresh and not any(match(claim.text, [text]).ok for text in said):
            url = run.state.sources[fresh[0].source].url
            found.append((Change("new", claim.text, url, new_quote=fresh[0].text), (claim,)))
    report = replace(report, changes=tuple(change for change, _ in found))
    sections = list(report.sections)
    if sections and not sections[0].heading.text:
        sections[0] = replace(sections[0], heading=label("Today's report"))
    changes = _changes(found, parent.started[:10], report.changed)
    whole = assemble(report.title, [changes, *sections], run.state.sources)
    return replace(report, sections=whole.sections, sources=whole.sources, change_sections=1)


def _changes(found: list[Told], since: str, changed: bool) -> Section:
    groups = {
        title: [told for c, told in found if c.kind == kind] for kind, title in TITLES.items()
    }
    counts = ", ".join(f"{len(told)} {title.lower()}" for title, told in groups.items() if told)
    summary = f"Claims: {counts or 'none'}."
    blocks: list[Block] = [
        Prose((label(summary if changed else f"No change was found. {summary}"),))
    ]
    for number, (title, told) in enumerate(groups.items(), 1):
        if any(told):
            items = tuple(Prose(statements, "bullet") for statements in told)
            blocks.append(Section(f"changes.{number}", label(title), items))
    return Section("changes", label(f"What changed since {since}"), tuple(blocks))


class Comparison:
    def __init__(self, parent: AgentState, run: Run) -> None:
        self.parent, self.store, self.journal = parent, run.searcher.store, run.journal
        self.sources = run.state.sources
        self._today: dict[int, int] = {}  # from a source's earlier number to today's

    async def recheck(self, claims: list[Statement], judge: Judge) -> list[Told]:
        for number in dict.fromkeys(quote.source for claim in claims for quote in claim.quotes):
            source = self.parent.sources[number]
            self._today[number] = self.store.register(Hit(source.url, source.title)).id
        await asyncio.gather(*(self.store.read(n, 0) for n in self._today.values()))
        now = {claim: self._in_their_place(claim.quotes) for claim in claims}
        moved = {
            c: quotes for c, quotes in now.items() if quotes and _texts(quotes) != _texts(c.quotes)
        }
        asked = [
            Case(c.text, readings(quotes, self.sources, [c.calculation]))
            for c, quotes in moved.items()
        ]
        judged = zip(moved, await judge.rule(asked), strict=True)
        failed = {
            claim
            for claim, judgement in judged
            if judgement.verdict == "unsupported"
            or (judgement.verdict == "matched" and _is_reversed(claim.quotes, moved[claim]))
        }
        return [self._outcome(claim, now[claim], claim in failed) for claim in claims]

    def _in_their_place(self, quotes: list[Quote]) -> list[Quote] | None:
        """Each quote if it still stands, else its likeliest successor; None if a page is unread."""
        standing = []
        for quote in quotes:
            number = self._today[quote.source]
            if (text := self.journal.text(number)) is None:
                return None
            if _stands(quote, _flat(text)):
                standing.append(replace(quote, source=number))
            else:
                found = best_passages(quote.text, self.store.passages(number), 2)
                standing += [quote_of(number, passage) for passage in found]
        return standing

    def _outcome(self, claim: Statement, now: list[Quote] | None, failed: bool) -> Told:
        then = _texts(claim.quotes)
        url = self.parent.sources[claim.citations[0].source].url
        change = Change("unchanged", claim.text, url, " ".join(then))
        if now is None:
            return replace(change, kind="unchecked"), (self._as_it_was(claim),)
        # A derived figure is in no quote, so there the quotes' own figures are compared.
        lost = missing_figures(" ".join(then) if claim.calculation else claim.text, _texts(now))
        lost = [figure for figure in lost if not missing_figures(figure, then)]
        if now and not (failed or lost):
            return change, ()
        if not (lost and (successor := _successor(then, lost, now))):
            return replace(change, kind="unbacked"), (self._as_it_was(claim),)
        words, quote = successor
        old, new = ", ".join(lost), ", ".join(missing_figures(words, then))
        if len(_sentences(claim.text)) > 1:  # a whole passage, which may have changed elsewhere too
            words = _flat(quote.text)
        today = Statement(words, (Citation(quote.source, (quote,)),), "supported", 1)
        told = label(f"{old} → {new}. Was:"), self._as_it_was(claim), label("Now:"), today
        return replace(
            change, kind="changed", new_quote=quote.text, old_figure=old, new_figure=new
        ), told

    def _as_it_was(self, claim: Statement) -> Statement:
        """Its old quotes become recalled sources, which show the day that they were read."""
        citations = []
        for citation in claim.citations:
            text = "\n\n".join(quote.text for quote in citation.quotes)
            kept = self.store.recollect(self.parent.sources[citation.source], text).id
            starts = (
                (quote, (self.journal.text(kept) or text).index(quote.text))
                for quote in citation.quotes
            )
            quotes = (replace(q, source=kept, start=at, end=at + len(q.text)) for q, at in starts)
            citations.append(Citation(kept, tuple(quotes)))
        return replace(claim, citations=tuple(citations))


def _successor(then: list[str], lost: list[str], now: list[Quote]) -> tuple[str, Quote] | None:
    """The sentence that says what the one with a lost figure said, with another figure."""
    olds = [
        s
        for text in then
        for s in _sentences(text)
        if any(not missing_figures(f, [s]) for f in lost)
    ]
    news = [(s, quote) for quote in now for s in _sentences(quote.text) if missing_figures(s, then)]
    pairs = [(_kinship(old, new[0]), new) for old in olds for new in news]
    share, best = max(pairs, key=lambda pair: pair[0], default=(0, None))
    return best if share >= SAME_SUBJECT else None


def _untouched(source: Source, since: str) -> bool:
    return source.is_local and not was_edited(source, since)


def _is_reversed(then: list[Quote], now: list[Quote]) -> bool:
    """Matching is blind to negation, so a sentence that gained or lost one is looked for here."""
    news = [sentence for quote in now for sentence in _sentences(quote.text)]
    for old in (sentence for quote in then for sentence in _sentences(quote.text)):
        share, new = max((_kinship(old, new) + (old == new), new) for new in news)
        if share >= SAME_SUBJECT and bool(NEGATION.search(old)) != bool(NEGATION.search(new)):
            return True
    return False


def _kinship(old: str, new: str) -> float:
    words = {term for term in terms(old) if not term[0].isdigit()}
    return len(words & set(terms(new))) / max(len(words), 1)


def _stands(quote: Quote, flat_text: str) -> bool:
    """A quote that ends in 6 does not stand in a text that now says 60."""
    words = re.escape(_flat(quote.text))
    return bool(re.search(rf"{words}(?![0-9A-Za-z]|[.,]\d)(?<![0-9A-Za-z]{words})", flat_text))


def _claims(report: Report) -> Iterator[Statement]:
    for statement in statements_in(report.body):
        if statement.kind == "fact":
            yield replace(statement, text=statement.in_context, row="", column="")


def _texts(quotes: Sequence[Quote]) -> list[str]:
    return [_flat(quote.text) for quote in quotes]


def _sentences(text: str) -> list[str]:
    return [_flat(text[start:end]) for start, end in sentence_spans(text)]


def _flat(text: str) -> str:
    return " ".join(text.split())
