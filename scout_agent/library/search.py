"""Finds the missions whose goal, title or report holds every word of a search."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from scout_agent.library.threads import Listed
from scout_agent.memory import Memory
from scout_agent.text.cleaning import clean

SHORTEST_PREFIX = 4  # fewer characters of an id match by chance
BATCH = 100


def mentions(id: str, text: str, word: str) -> bool:
    return word in text.casefold() or _names(id, word)


def matches(
    missions: Iterable[Listed], search: str, memory: Memory, unindexed: Mapping[str, str]
) -> Iterator[tuple[Listed, str]]:
    """Each mission that matches, with its best line. Reports are read only as they are needed."""
    words = clean(search).casefold().split()
    in_reports = memory.may_mention(words)

    def may_match(mission: Listed) -> bool:
        heading = f"{mission.goal}\n{mission.title}"
        return mission.id in unindexed or all(
            mission.id in in_reports[word] or mentions(mission.id, heading, word) for word in words
        )

    candidates = filter(may_match, missions)
    while batch := list(islice(candidates, BATCH)):
        reports = memory.report_texts([mission.id for mission in batch]) | dict(unindexed)
        for mission in batch:
            text = "\n".join((mission.goal, mission.title, reports.get(mission.id, "")))
            wanted = [word for word in words if not _names(mission.id, word)]
            if (line := _best_line(text, wanted)) is not None:
                yield mission, line


def _names(id: str, word: str) -> bool:
    return len(word) >= SHORTEST_PREFIX and id.startswith(word)


def _best_line(text: str, words: list[str]) -> str | None:
    """The first line with the most of the words, or None if the text lacks any of them."""
    folded = text.casefold()
    if not all(word in folded for word in words):
        return None
    best, most = "", 0
    for line, folded_line in zip(text.split("\n"), folded.split("\n"), strict=True):
        found = sum(word in folded_line for word in words)
        if found > most:
            best, most = line, found
        if most == len(words):
            break
    return best
