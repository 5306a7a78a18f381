"""Rank local documents by what they are called and what they say, and then each one's pages."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from scout_agent.text.dates import dates_in
from scout_agent.text.passages import bm25
from scout_agent.text.terms import terms

MOST_PAGES = 8
HEADING_WEIGHT = 5
FIGURES_WEIGHT = 1  # what a file's densest table gains, for a question that has a figure or a year
# Of the best opening. A word of one file's name alone counts 1, as does the folder's best page.
OPENING_WEIGHT = 0.5
NARROW = 0.25  # a word that is in a greater share of the names singles out no files
WORD = re.compile(r"[^\W\d_]+")
YEAR = re.compile(r"(?:19|20)\d\d")
CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
ABBREVIATION = re.compile(r"\b[A-Z]{3,5}\b")


class Part(NamedTuple):
    """The search terms of a PDF's page, or of a section of any other document."""

    headings: str
    body: str
    figures: float  # amounts such as 1,250 or 3.5, as a share of its words


class Cover(NamedTuple):
    """What says which document a file is."""

    name: PurePath  # below the folder that is searched
    title: str
    opening: str  # as labels


class LabelledFiles:
    """The files that bear each label: a term or a date that says what a document is."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self.total = len(labels)
        self.bearers: dict[str, set[str]] = defaultdict(set)
        for url, own in labels.items():
            for label in own:
                self.bearers[label].add(url)

    def scores(self, wanted: set[str]) -> dict[str, float]:
        """A label counts 1 if one file alone bears it, and nearly 0 if all do."""
        scores: dict[str, float] = defaultdict(float)
        for label in sorted(wanted & self.bearers.keys()):
            rarity = math.log((self.total + 1) / len(self.bearers[label]), self.total + 1)
            for url in self.bearers[label]:
                scores[url] += rarity
        return scores


class Ranking:
    def __init__(self, files: Mapping[str, Cover]) -> None:
        self._names = LabelledFiles({url: _labels_of_name(file) for url, file in files.items()})
        self._openings = LabelledFiles({url: file.opening.split() for url, file in files.items()})

    def best_first(self, query: str, contents: Mapping[str, float]) -> list[str]:
        """`contents` gives the score of each file's best part."""
        wanted = self._wanted(query)
        scores = self._names.scores(wanted)
        for others, weight in ((self._openings.scores(wanted), OPENING_WEIGHT), (contents, 1)):
            best = max(others.values(), default=0)
            for url, score in others.items():
                scores[url] += weight * score / best
        ranked = sorted(scores, key=lambda url: (-scores[url], url))
        # Only a few PDFs are opened for a search, so each subject's best goes before any second.
        groups = (sorted(group) for group in self._groups(_proper(query)))
        firsts = (max(group, key=scores.__getitem__) for group in groups)
        promoted = {url for url in firsts if url.lower().endswith(".pdf")}
        return sorted(ranked, key=lambda url: url != ranked[0] and url not in promoted)

    def named_by(self, query: str) -> set[str]:
        """The files that it singles out by a proper name or a date, such as Nike's."""
        return self.suggested_by(_proper(query))

    def suggested_by(self, query: str) -> set[str]:
        return set().union(*self._groups(query))

    def _groups(self, query: str) -> list[set[str]]:
        """For each of its words and dates that is in only a few names, those files."""
        wanted = (label for label in self._wanted(query) if not label.isdecimal())
        groups = (self._names.bearers.get(label, set()) for label in wanted)
        return [group for group in groups if 0 < len(group) <= max(1, NARROW * self._names.total)]

    def _wanted(self, query: str) -> set[str]:
        """File names run words together, and questions cut them short."""
        words = WORD.findall(query)
        joined = ("".join(words[i : i + n]) for n in (2, 3) for i in range(len(words) - n + 1))
        short = tuple(word.lower() for word in ABBREVIATION.findall(query))
        lengthened = (label for label in self._names.bearers if label.startswith(short))
        wanted = {*labels_in(query), *terms(" ".join(joined)), *lengthened}
        # A report covers the years before its own too.
        return wanted.difference(sorted(filter(YEAR.fullmatch, wanted))[:-1])


def best_pages(pages: Sequence[Part], query: str) -> tuple[int, ...]:
    """Within one file, since a word that is rare elsewhere may be on its every page."""
    texts = [f" {page.body} " + f"{page.headings} " * (HEADING_WEIGHT - 1) for page in pages]
    counts = (
        {index: count for index, text in enumerate(texts) if (count := text.count(f" {phrase} "))}
        for phrase in phrases_in(query)
    )
    scores = bm25(counts, list(map(len, texts)))
    densest = max((page.figures for page in pages), default=0)
    if densest and any(map(str.isdecimal, query)):
        for index in scores:
            scores[index] *= 1 + FIGURES_WEIGHT * math.sqrt(pages[index].figures / densest)
    return tuple(index + 1 for index in sorted(scores, key=lambda i: -scores[i])[:MOST_PAGES])


def phrases_in(query: str) -> list[str]:
    """Each term, and each pair of neighbours."""
    wanted = terms(query)
    return list(dict.fromkeys([*wanted, *map(" ".join, pairwise(wanted))]))


def _proper(query: str) -> str:
    return " ".join(word for word in query.split() if not word.islower())


def _labels_of_name(file: Cover) -> list[str]:
    """A note that is headed by a date is as good as named by it."""
    name = file.name.with_suffix("").as_posix()
    return [*labels_in(f"{name} {CAMEL_CASE.sub(' ', name)}"), *dates_in(file.title)]


def labels_in(text: str) -> list[str]:
    """A single letter or digit counts only with its neighbour, as in Q2 or 10-K."""
    found = terms(text)
    pairs = [first + second for first, second in pairwise(found) if 1 in (len(first), len(second))]
    return [*(term for term in found if len(term) > 1), *pairs, *dates_in(text)]
