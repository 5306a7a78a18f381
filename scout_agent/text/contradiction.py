"""The plain ways in which an English claim says the reverse of its quotes."""

import re
from collections.abc import Sequence

from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms

NEGATION = re.compile(
    r"\b(?:(?<!or )not(?! only| just| until)|no(?!\.| (?:more|less|fewer|later) than)(?: longer)?"
    r"|never|none|neither|nor|cannot|without|(?:unable|fail(?:s|ed)?|refus(?:es|ed)|yet) to"
    r"|lack(?:s|ed)?)\b(?!-)|n['’]t\b",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"[;:()|]|, | (?:but|and|while|whereas|although|though|because|unless) ")
NEGATING_PREFIX = re.compile(
    r"(?:un|non-?|dis|i[nmlr](?=\w+(?:al|ble|ive|ent|ate|ect|id)$))(\w{4,})"
)
OPPOSITES = """
    rise rises rose risen rising increase increases increased increasing grew grow grows grown
    growth raised raises gained climbed / fall falls fell fallen falling decrease decreases
    decreased decreasing decline declines declined drop drops dropped shrank reduced reduces
    lowered lowers cut,
    higher more larger greater bigger above / lower less fewer smaller below,
    highest most largest biggest maximum / lowest least smallest minimum,
    faster fastest / slower slowest, longer longest / shorter shortest, better best / worse worst,
    cheaper cheapest / dearer costlier, older oldest / younger youngest newer newest,
    open opens opened reopened / closed closes shut, before earlier / after later,
    won wins / lost loses, profit profits surplus / loss losses deficit,
    allow allows allowed permitted permits approved approves accepted / banned bans prohibited
    prohibits forbidden forbids rejected rejects denied, enabled enables / disabled disables,
    included includes / excluded excludes, added adds / removed removes,
    required mandatory compulsory / optional voluntary, safe / dangerous, true / false,
    succeeded passed / failed, supports supported / opposes opposed, positive / negative,
    imports imported / exports exported, bought / sold, public / private, convicted / acquitted
"""
SIDES = [[frozenset(side.split()) for side in pair.split("/")] for pair in OPPOSITES.split(",")]
SAME_SUBJECT = 0.6  # the share of a claim's terms that a sentence must hold to contradict it


def contradiction(claim: str, quotes: Sequence[str]) -> str:
    """How the quotes say the reverse of the claim, or "" if they do not plainly do so."""
    own = set(terms(NEGATION.sub(" ", claim)))
    sentences = [quote[start:end] for quote in quotes for start, end in sentence_spans(quote)]
    # Of a claim's two terms, one may be the very word that is reversed.
    needed = 1 if len(own) == 2 else SAME_SUBJECT * len(own)
    close = [sentence for sentence in sentences if len(own & set(terms(sentence))) >= needed]
    if not (own and close):
        return ""
    if opposite := _opposite(claim, close):
        return opposite
    if _is_denied(close, [claim]):
        return "its quotes deny it"
    if _is_denied([claim], close):
        return "it denies what its quotes state"
    return ""


def _is_denied(denying: list[str], stating: list[str]) -> bool:
    """Whether one side negates words that the other states, and each side does only that."""
    for sentence in denying:
        subject = set(terms(NEGATION.sub(" ", sentence)))
        for negated in _negated(sentence):
            stated = [words for words in _affirmed(stating) if _repeats(words, negated, subject)]
            shared = set(negated).intersection(*stated)
            also_stated = any(shared <= words for words in _affirmed(denying))
            also_denied = any(shared & set(words) for one in stating for words in _negated(one))
            if stated and not (also_stated or also_denied):
                return True
    return False


def _repeats(words: set[str], negated: list[str], subject: set[str]) -> bool:
    """Whether a clause has the first negated term, half of them all, and more than one word."""
    if negated[0] not in words or len(words & subject) < min(2, len(subject)):
        return False
    return 2 * len(words.intersection(negated)) >= len(set(negated))


def _negated(sentence: str) -> list[list[str]]:
    """The terms that follow each negation, to the end of its clause."""
    scopes = (
        scope for clause in CLAUSE_END.split(sentence) for scope in NEGATION.split(clause)[1:]
    )
    return [found for scope in scopes if (found := terms(scope))]


def _affirmed(sentences: list[str]) -> list[set[str]]:
    """The terms of each clause, up to any negation."""
    clauses = (clause for sentence in sentences for clause in CLAUSE_END.split(sentence))
    return [set(terms(NEGATION.split(clause)[0])) for clause in clauses]


def _opposite(claim: str, sentences: list[str]) -> str:
    quoted = " ".join(sentences)
    if bool(NEGATION.search(claim)) != bool(NEGATION.search(quoted)):
        return ""  # "not open" may well be "closed"
    own, theirs = _words(claim), _words(quoted)
    pairs = [*SIDES, *_prefixed(own | theirs)]
    for first, second in pairs:
        for side, other in ((first, second), (second, first)):
            if own & side and theirs & other and not (own & other or theirs & side):
                return f'it says "{min(own & side)}" where its quotes say "{min(theirs & other)}"'
    return ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"(?:non-)?[a-z]+", text.lower()))


def _prefixed(words: set[str]) -> list[list[frozenset[str]]]:
    """Pairs such as safe and unsafe, legal and illegal."""
    found = (NEGATING_PREFIX.fullmatch(word) for word in sorted(words))
    return [[frozenset({word[0]}), frozenset({word[1]})] for word in found if word]
