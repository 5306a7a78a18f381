"""False statements that are slipped in among the real ones, to tell whether a judge is reading.

Each is a sentence from the mission's own sources with its meaning turned, so it is on the report's
topic and needs no model to write it.
"""

import re
from collections.abc import Sequence
from random import Random

from scout_agent.report.citing import lines_of, on_one_line
from scout_agent.report.evidence import Quote
from scout_agent.text.contradiction import NEGATION
from scout_agent.text.terms import terms

VERB = re.compile(r"\b(?:is|are|was|were|can|will|must)\b(?! (?:to|also|only|still|be \w+ed or)\b)")
DENIED_VERB = re.compile(r"\b(is|are|was|were|can|will|must|does|do) ?not\b")
FIGURE = re.compile(r"(?<![\w.,-])[1-9]\d*+(?!-\d)")
LIST_MARKER = re.compile(r"^(?:[-*]|[\d.]+[.)]) ")  # another number there would make nothing false
# With one of these, a sentence and its denial may both be true, or neither can be told alone.
HEDGED = re.compile(
    r"^(?:It|This|That|These|Those|They|There|Here|For|Note|See)\b|[|:;(]"
    r"|\b(?:if|unless|when|whether|which|that|may|might|some|sometimes|often|or)\b",
    re.IGNORECASE,
)
WORDS = range(6, 36)
# For a batch of labels in a mission that has read nothing.
NOTICE = Quote(0, 0, 0, "The footbridge at the harbour is closed to cyclists in winter.")


def controls(chance: Random, quotes: Sequence[Quote], topic: str) -> list[tuple[str, Quote]]:
    """Up to two false statements, each with the sentence that says otherwise."""
    wanted = set(terms(topic))
    some = chance.sample(quotes, min(len(quotes), 30))
    lines = {line.text: line for quote in some for line in lines_of(quote)}

    def fitness(line: Quote) -> tuple[bool, bool, bool, float]:
        is_sentence = len(line.text.split()) in WORDS and not line.text.startswith(("|", " "))
        own = set(terms(line.text))
        nearness = len(own & wanted) / (len(own) + 1) + chance.random() / 2
        return (
            is_sentence,
            bool(_turned(LIST_MARKER.sub("", line.text))),
            not HEDGED.search(line.text),
            nearness,
        )

    best = sorted(lines.values(), key=fitness, reverse=True)[:2] or [NOTICE]
    return [(_falsified(LIST_MARKER.sub("", on_one_line(q.text)), chance), q) for q in best]


def _falsified(sentence: str, chance: Random) -> str:
    """In a script whose negation Scout does not know, a figure is made up."""
    words = sentence.rstrip(".।。")
    return _turned(sentence) or f"{words} ({chance.randint(11, 89)}%){sentence[len(words) :]}"


def _turned(sentence: str) -> str:
    if DENIED_VERB.search(sentence):
        return DENIED_VERB.sub(r"\1", sentence, count=1)
    if VERB.search(sentence) and not NEGATION.search(sentence):
        return VERB.sub(r"\g<0> not", sentence, count=1).replace("can not", "cannot")
    if FIGURE.search(sentence):
        return FIGURE.sub(lambda n: str(int(n[0][:12]) * 3 + 1), sentence, count=1)
    return ""
