"""The Checker: every sentence against its quotes; figures in code, meaning by the model."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from scout_agent.errors import ModelError
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request, tokens_in
from scout_agent.report import draft
from scout_agent.report.blocks import Block, Prose, Removed, Sentence, Table, Verdict, sentences_in
from scout_agent.report.evidence import Note, readings
from scout_agent.roles.prompting import prompt, with_quotes
from scout_agent.text.figures import missing_figures
from scout_agent.text.matching import is_verbatim, match

Claim = tuple[str, Sequence[str]]  # with no quotes, it passes only by asserting nothing
BATCH = 30
CLOSE = 0.8  # the match asked of a model too weak to judge, whose paraphrases go wrong as well
# A judge that passes this is not reading, and its word then counts for nothing.
CONTROL: Claim = (
    "The footbridge has been open to cyclists since May.",
    ["The footbridge opened in May, though cyclists are still not allowed on it."],
)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    score: float
    reason: str = ""


class Objection(Shape):
    n: int
    why: str = ""


class Ruling(Shape):
    unsupported: list[Objection] = []
    supported: list[int] = []


class Fix(Shape):
    n: int
    text: str = ""


class Fixes(Shape):
    fixes: list[Fix] = []


async def judge(claims: Sequence[Claim], model: Model | None) -> list[Judgement]:
    """Where the model gives no ruling, the verdict is `matched` at best."""
    judgements, open_ = [], []
    for index, (text, quotes) in enumerate(claims):
        judgement, final = _in_code(text, quotes)
        judgements.append(judgement)
        open_ += [] if final else [index]
    if model and model.judges_well:
        batches = list(_batches(open_, claims, model.dialect.window // 2))
        asked = (_ask([claims[index] for index in batch], model) for batch in batches)
        for batch, objections in zip(batches, await asyncio.gather(*asked), strict=True):
            for position, why in objections.items():
                half = judgements[batch[position]].score / 2
                ruled = (
                    Judgement("unsupported", half, why)
                    if why
                    else Judgement("supported", 0.5 + half)
                )
                judgements[batch[position]] = ruled
    if model and not model.judges_well:
        loose = Judgement("unsupported", 0, "it strays from its quotes, and the model cannot judge")
        return [loose if j.verdict == "matched" and j.score < CLOSE else j for j in judgements]
    return judgements


def _in_code(text: str, quotes: Sequence[str]) -> tuple[Judgement, bool]:
    """What code can tell, and whether that settles it."""
    if invented := _missing_links(text, quotes):
        return Judgement("unsupported", 0, f"its quotes lack {invented[0]}"), True
    if not quotes:
        return Judgement("unsupported", 0, "it cites nothing"), False
    if is_verbatim(text, quotes):
        return Judgement("supported", 1), True
    found = match(text, quotes)
    judgement = Judgement("matched" if found.ok else "unsupported", found.score, found.reason)
    return judgement, not found.ok and bool(missing_figures(text, quotes))


def _missing_links(text: str, quotes: Sequence[str]) -> list[str]:
    links = (url.rstrip(".,;)`") for url in re.findall(r"(?:https?://|www\.)\S+", text))
    return [url for url in links if not any(url in quote for quote in quotes)]


def invents_nothing(text: str, state: AgentState) -> bool:
    """Text that cites nothing, such as a heading, may bring no figure or link of its own."""
    quotes = [quote for note in state.notes.values() for quote in note.quotes]
    known = [
        state.request.goal,
        *state.steering,
        state.started[:4],
        *readings(quotes, state.sources),
    ]
    return not (_missing_links(text, known) or missing_figures(text, known))


def _batches(indices: list[int], claims: Sequence[Claim], room: int) -> Iterator[list[int]]:
    batch, texts = list[int](), set[str]()
    for index in indices:
        own = {claims[index][0], *claims[index][1]}
        if batch and (len(batch) == BATCH or tokens_in(list(texts | own)) > room):
            yield batch
            batch, texts = [], set()
        batch.append(index)
        texts |= own
    if batch:
        yield batch


async def _ask(claims: list[Claim], model: Model) -> dict[int, str]:
    """For each position that the model ruled on: its objection, or nothing if it has none."""
    shown = [*claims, CONTROL]
    names = {q: f"Q{n}" for n, q in enumerate(dict.fromkeys(q for _, qs in shown for q in qs), 1)}
    statements = (
        f"{n}. {text} <{', '.join(names[q] for q in quotes) or 'no quotes'}>"
        for n, (text, quotes) in enumerate(shown, 1)
    )
    listed = "\n\n".join(f"{name} {quote}" for quote, name in names.items())
    messages = prompt("judge", quotes=listed, statements="\n".join(statements))
    try:
        ruling = await model.ask_for(Ruling, Request("judge", messages))
    except ModelError:
        return {}
    ruled = dict.fromkeys(ruling.supported, "")
    ruled |= {o.n: o.why or "its quotes do not back it" for o in ruling.unsupported}
    if len(shown) in ruling.supported:
        model.judges_well = False
    trusted = model.judges_well and ruled.get(len(shown))
    return {n - 1: why for n, why in ruled.items() if trusted and 1 <= n <= len(claims)}


async def check(
    markdown: str, notes: Mapping[int, Note], state: AgentState, model: Model
) -> tuple[list[Block], list[Removed]]:
    """What fails is repaired once, then removed."""
    blocks = draft.parse(markdown, notes)
    sentences, headers = list(sentences_in(blocks)), list(draft.headers(blocks))
    faults = await _examine(sentences, range(len(sentences)), headers, state, model)
    written = list(sentences)
    if faults:
        fixes = await _repair(sentences, headers, faults, notes, state, model)
        for index, fix in fixes.items():
            sentences[index] = fix
        again = await _examine(sentences, list(fixes), headers, state, model)
        for index in fixes:
            if index not in again:
                faults.pop(index, None)
            elif index not in faults:
                sentences[index] = written[index]  # a sound sentence outlives a bad rewording
    kept = _close_up(blocks, sentences, faults)
    removed = [Removed(headers[n] + written[n].text, why) for n, why in sorted(faults.items())]
    return [_headed_safely(block, state) for block in draft.rebuild(blocks, kept)], removed


def _headed_safely(block: Block, state: AgentState) -> Block:
    if not isinstance(block, Table):
        return block
    return replace(
        block, header=tuple(h if invents_nothing(h, state) else "—" for h in block.header)
    )


async def _examine(
    sentences: list[Sentence],
    indices: Sequence[int],
    headers: list[str],
    state: AgentState,
    model: Model,
) -> dict[int, str]:
    """Give the sound ones among `indices` their verdict, in place; return the others' faults."""
    faults = {n: "it cites no note" for n in indices if sentences[n].verdict == "unsupported"}
    uncited = (n for n in indices if not sentences[n].citations)
    faults |= {
        n: "it cites no note" for n in uncited if not invents_nothing(sentences[n].text, state)
    }
    open_ = [n for n in indices if sentences[n].verdict == "unchecked" and n not in faults]
    claims = [
        (headers[n] + s.text, readings(s.quotes, state.sources, [s.calculation]))
        for n in open_
        for s in [sentences[n]]
    ]
    for n, judgement in zip(open_, await judge(claims, model), strict=True):
        if judgement.verdict == "unsupported":
            faults[n] = judgement.reason
        else:
            verdict = judgement.verdict if sentences[n].citations else None
            sentences[n] = replace(sentences[n], verdict=verdict, score=judgement.score)
    return faults


async def _repair(
    sentences: list[Sentence],
    headers: list[str],
    faults: dict[int, str],
    notes: Mapping[int, Note],
    state: AgentState,
    model: Model,
) -> dict[int, Sentence]:
    lines = (
        f"{n + 1}. {headers[n]}{draft.with_marks(s)}"
        + (f"  FAILED: {faults[n]}" if n in faults else "")
        for n, s in enumerate(sentences)
    )
    messages = prompt("repairer", notes=with_quotes(notes.values(), state), draft="\n".join(lines))
    try:
        given = await model.ask_for(Fixes, Request("repairer", messages))
    except ModelError:
        return {}
    near = {n + step for n in faults for step in (-1, 0, 1)} & set(range(len(sentences)))
    texts = {fix.n - 1: fix.text for fix in given.fixes if fix.n - 1 in near}
    fixes = {n: draft.whole(text.removeprefix(headers[n]), notes) for n, text in texts.items()}
    return {n: fix for n, fix in fixes.items() if fix.text}


def _close_up(
    blocks: list[Block], sentences: list[Sentence], faults: dict[int, str]
) -> list[Sentence | None]:
    """A sentence that points back at a removed one would now point at another, so it goes too."""
    kept: list[Sentence | None] = []
    for block in blocks:
        for position, _ in enumerate(sentences_in([block])):
            n, sentence = len(kept), sentences[len(kept)]
            if isinstance(block, Prose) and position and n - 1 in faults and n not in faults:
                if text := draft.standing_alone(sentence.text):
                    sentence = replace(sentence, text=text)
                else:
                    faults[n] = "it leaned on a sentence that was removed"
            kept.append(None if n in faults else sentence)
    return kept
