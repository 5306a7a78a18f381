"""Which passages a step is shown, and how: under their sources, each with its label."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import filterfalse, groupby

from scout_agent.data.summary import SAMPLE
from scout_agent.journal.plan import Step
from scout_agent.report.evidence import Quote, Source
from scout_agent.sources.ranking import in_turns
from scout_agent.sources.searcher import Found
from scout_agent.sources.store import Label, SourceStore
from scout_agent.text.terms import terms
from scout_agent.text.wording import abridged, set_off
from scout_agent.tools.tool import StepContext

PER_PLACE = 0.8  # what is left of a passage's score for each place that its hit ranks lower
ELSEWHERE = 0.4  # and if it is from a page that was read for another search
WEAKEST = 0.35  # of the best passage's score; a weaker one shares only a common word or two
SHORT_PAGE = 2000  # characters; it is shown whole, as it may answer in other words
SURELY_OWN = 2  # of a search's best passages
HITS_NAMED = 8
MOST_SAMPLES = 3  # passages of long tables, for one search


async def best_unseen(context: StepContext, searches: Sequence[Found]) -> list[Label]:
    """Of all that the mission has read by now, each search's best before any one's second best."""
    store, lists = context.searcher.store, []
    for found in searches:
        readable = set(store.current())
        own = [number for number in found.hits if number in readable]
        weights = dict.fromkeys(readable, ELSEWHERE)
        weights |= {number: max(PER_PLACE**place, ELSEWHERE) for place, number in enumerate(own)}
        pages = {number: found.hits[number].pages for number in own}
        scored = await store.rank(f"{found.query} {context.subject}", weights, pages)
        labels = [label for label, score in scored if score >= WEAKEST * scored[0][1]]
        # A word in a header matches every row, and more rows tell no more of the whole.
        samples = [label for label in labels if SAMPLE in store.passage(label).heading]
        labels = list(filterfalse(set(samples[MOST_SAMPLES:]).__contains__, labels))
        short = (number for number in own if len(store.text(number)) <= SHORT_PAGE)
        lists.append(labels + [label for number in short for label in store.labels(number)])
    is_anothers = _suits_another_step(context)
    unseen = ([label for label in labels if label not in store.seen] for labels in lists)
    return in_turns(
        own[:SURELY_OWN] + list(filterfalse(is_anothers, own[SURELY_OWN:])) for own in unseen
    )


def _suits_another_step(context: StepContext) -> Callable[[Label], bool]:
    """No passage is shown twice, so the first step to read must not take all."""
    store, state = context.searcher.store, context.journal.state

    def terms_of(step: Step) -> set[str]:
        return set(terms(" ".join([step.question, *step.queries])))

    own = terms_of(context.step)
    waiting = (step for step in state.steps_with("running") if step.id not in store.readers)
    others = [terms_of(step) for step in waiting if step.id != context.step.id]

    def suits(label: Label) -> bool:
        held = store.passage(label).counts.keys()
        return any(len(held & other) > len(held & own) + 1 for other in others)

    return suits


def not_shown(context: StepContext, searches: Sequence[Found], shown: Sequence[Label]) -> str:
    """The other hits by their titles, for the model to open. A snippet is never evidence."""
    state, known = context.journal.state, {label.source for label in shown}
    hits = dict.fromkeys(in_turns(found.hits for found in searches))
    rest = [number for number in hits if number not in known and number not in state.unreadable]
    titles = (f"{n}: {abridged(state.sources[n].title, 90)}" for n in rest[:HITS_NAMED])
    return f"Other hits, which fetch_page opens: {' | '.join(titles)}" if rest else ""


def laid_out(labels: Sequence[Label], store: SourceStore, sources: Mapping[int, Source]) -> str:
    """In the order of each page, and a page that repeats another last."""
    order = {source: n for n, source in enumerate(dict.fromkeys(label.source for label in labels))}

    def place(label: Label) -> tuple[bool, int, int]:
        return label.source in store.reprint_of, order[label.source], label.passage

    ordered = sorted(set(labels), key=place)
    return under_sources(((str(label), store.quote(label)) for label in ordered), sources)


def under_sources(named: Iterable[tuple[str, Quote]], sources: Mapping[int, Source]) -> str:
    """A heading is given once, and words that another source has just shown are not repeated."""
    lines, told = [], dict[str, tuple[str, int]]()
    for number, group in groupby(named, lambda pair: pair[1].source):
        lines += ["", f"Source {number}: {set_off(byline(sources[number]))}"]
        before = Quote(number, 0, 0, "")
        for name, quote in group:
            if context := _new_context(quote, before, sources[number].title):
                lines.append(f"§ {set_off(context)}")
            first, source = told.setdefault(quote.text, (name, number))
            text = set_off(quote.text) if source == number else f"(the words of {first})"
            lines.append(f"[{name}] {text}")
            before = quote
    return "\n".join(lines).strip()


def _new_context(quote: Quote, before: Quote, title: str) -> str:
    """What it stands under, less what the title or the passage before it has just shown."""
    if quote.context == before.context:
        return ""
    headings, *below = quote.context.split("\n")
    shown = f"{before.text}\n{quote.text}"
    below = [line for line in below if line.lstrip("…") not in shown]
    if headings == before.context.partition("\n")[0] and not below:
        return ""
    path = [heading for heading in headings.split(" › ") if heading not in title]
    return "\n".join([" › ".join(path) or headings or title, *below])


def byline(source: Source) -> str:
    if source.is_users_message:
        return "the asker's own message"
    about = [source.site, *source.metadata.caveats]
    if source.published:
        about.append(f"published {source.published}")
    if source.metadata.archived:
        about.append(f"as archived on {source.metadata.archived}")
    if source.origin == "memory":
        about.append(f"recalled, read on {source.retrieved}")
    if source.metadata.query:
        about.append(f"the result of {source.metadata.query.sql}")
    return f"{source.title} ({', '.join(filter(None, about))})"
