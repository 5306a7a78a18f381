"""Asking for the rest of a text that ran out of room, and joining the two parts."""

import re
from dataclasses import replace

from scout_agent.llm.reply import Json
from scout_agent.llm.request import Request, tokens_in

GO_ON = """\
Your reply was cut off. Write the rest of it, with no preface, and do not start again.
Begin by repeating its last words exactly, and carry straight on from them. They are:

"""
LAST_WORDS, LONGEST_LINE = 60, 400  # characters
LEAD_IN = re.compile(r"\s*(…|\.\.\.)?\s*")
WORD = re.compile(r"\w+")


def request_for_rest(request: Request, written: str) -> Request:
    turns: list[Json] = [
        {"role": "assistant", "content": written},
        {"role": "user", "content": GO_ON + _last_words(written)},
    ]

    def build(room: int) -> list[Json]:
        return [*request.prompt(room - tokens_in(turns)), *turns]

    return replace(request, messages=build, reasoning=None)


def _last_words(written: str) -> str:
    """From the start of a line where they can be, since a table's cells may all look alike."""
    line_start = written.rfind("\n", 0, -LAST_WORDS) + 1
    if len(written) - line_start <= LONGEST_LINE:
        return written[line_start:]
    return written[-LAST_WORDS:].split(" ", 1)[-1]


def joined(written: str, rest: str, finished: bool = True) -> str:
    """Both as one text, whether the model repeated its last words, started again or went on.

    While `rest` is arriving the result only grows, unless the model starts again in other words.
    """
    words = LEAD_IN.sub("", rest, count=1)
    if words in written and (not finished or len(words) > LAST_WORDS):
        return written
    if not finished and len(words) < LAST_WORDS:
        return written
    if repeated := _overlap(written, words):
        return written + words[repeated:]
    if words.startswith(written[:LAST_WORDS]):
        return words
    if _lacks_space(written, rest):
        return f"{written} {rest}"
    return written + rest


def _overlap(written: str, rest: str) -> int:
    """The length of the longest ending of `written` with which `rest` begins."""
    start = written.find(rest[:1])
    while rest and start >= 0:
        ending = written[start:]
        # A few letters or a sign can be the same by chance.
        starts_a_word = not written[start - 1 : start].isalnum() and WORD.search(ending)
        if rest.startswith(ending) and (starts_a_word or len(ending) >= 8):
            return len(ending)
        start = written.find(rest[0], start + 1)
    return 0


def _lacks_space(written: str, rest: str) -> bool:
    """Models drop the space that would open a reply, but a cut can also fall inside a word."""
    first = WORD.match(rest)
    if not first or first[0][0].isdigit():
        return False
    if written[-1] in ".,;:!?]":
        return True
    known = WORD.findall(written)
    return written[-1].isalnum() and first[0] in known and known[-1] + first[0] not in known
