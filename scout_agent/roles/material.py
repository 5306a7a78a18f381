"""The evidence that a role writes from: notes with their quotes, and passages beside them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from scout_agent.journal.state import AgentState
from scout_agent.llm.request import BYTES_PER_TOKEN, tokens_in
from scout_agent.report.evidence import Note, Quote, Source
from scout_agent.roles.prompting import within
from scout_agent.sources.store import Label, SourceStore
from scout_agent.text.passages import Passage, rank
from scout_agent.tools.showing import byline, laid_out


@dataclass
class Material:
    notes: Sequence[Note]  # those that matter most come first
    passages: Sequence[Label]
    store: SourceStore
    sources: Mapping[int, Source]
    most_tokens: int
    left_out: list[Note] = field(default_factory=list)  # of the last prompt, for want of room

    def put_first(self, numbers: Iterable[int]) -> None:
        first = set(numbers)
        self.notes = sorted(self.notes, key=lambda note: note.id not in first)

    def text(self, tokens: int) -> str:
        """As much as fits. The last notes lose their quotes before any note is left out."""
        room = min(tokens, self.most_tokens)
        bare = within(map(_claim, self.notes), tokens)
        listed, self.left_out = self.notes[: len(bare)], list(self.notes[len(bare) :])
        first_seen: dict[Quote, int] = {}
        extra = (_quotes(note, self.sources, first_seen) for note in listed)
        quoted = listed[: len(within(extra, room - tokens_in(bare)))]
        text = "Notes:\n" + with_quotes(sorted(listed, key=lambda n: n.id), self.sources, quoted)
        chars = int((tokens - tokens_in(text)) * BYTES_PER_TOKEN / 4)  # other scripts, and headings
        if labels := self.store.within(self.passages, chars):
            text += f"\n\nFurther passages:\n{laid_out(labels, self.store, self.sources, 'p')}"
        return text


async def material_for(
    subject: str, state: AgentState, store: SourceStore, most_tokens: int, chars: int = 0
) -> Material:
    """Any note may serve any subject; `chars` of passages that no note quotes come on top."""
    notes = by_relevance(list(state.notes.values()), subject)
    noted = {(quote.source, quote.start) for note in notes for quote in note.quotes}
    best = await store.best(subject, 3 * chars) if chars else []
    further = [label for label in best if (label.source, store.passage(label).start) not in noted]
    return Material(notes, store.within(further, chars), store, state.sources, most_tokens)


def by_relevance(notes: list[Note], subject: str) -> list[Note]:
    texts = [" ".join([note.claim, *(quote.text for quote in note.quotes)]) for note in notes]
    ranked = [index for index, _ in rank([Passage(0, len(t), t) for t in texts], subject)]
    return [notes[index] for index in dict.fromkeys([*ranked, *range(len(notes))])]


def with_quotes(
    notes: Iterable[Note], sources: Mapping[int, Source], quoted: Iterable[Note]
) -> str:
    lines, first_seen = [], dict[Quote, int]()
    numbers = {note.id for note in quoted}
    for note in notes:
        if note.id not in numbers:
            lines.append(_claim(note))
        else:
            head = f"[n{note.id}]" if note.is_bare_quote else _claim(note)
            lines += [head, _quotes(note, sources, first_seen)]
    return "\n".join(lines)


def _claim(note: Note) -> str:
    worked = f" (calculated: {note.calculation})" if note.calculation else ""
    return f"[n{note.id}] {note.claim}{worked}"


def _quotes(note: Note, sources: Mapping[int, Source], first_seen: dict[Quote, int]) -> str:
    lines = []
    for quote in note.quotes:
        if first_seen.setdefault(quote, note.id) != note.id:
            lines.append(f"Quote as in n{first_seen[quote]}")
        else:
            about = " § ".join(filter(None, (byline(sources[quote.source]), quote.context)))
            lines.append(f'{about}: "{quote.text}"')
    return indent("\n".join(lines), "  ")
