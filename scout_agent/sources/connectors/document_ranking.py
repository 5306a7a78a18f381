"""Rank local documents by what they are called and what they say, and then each one's pages."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath

from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.document_entries import Part
from scout_agent.sources.connectors.document_index import HEADING_WEIGHT, File, Index
from scout_agent.text.terms import terms

MOST_HITS, MOST_PAGES = 10, 8
# How surely a term says what a document is, by where the term stands.
NAME, TITLE, OPENING = 1.0, 0.5, 0.1
CONTENT_WEIGHT = 1.0  # of the best part in the folder, where a name that is unique counts 1
# A year tells editions apart however common it is, and a report also covers earlier years.
LATEST_YEAR, EARLIER_YEAR = 0.5, 0.2
SATURATION, LENGTH_SHARE = 1.2, 0.75  # BM25's k1 and b
WORD = re.compile(r"[^\W\d_]+")
YEAR = re.compile(r"(?:19|20)\d\d")
CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
ABBREVIATION = re.compile(r"\b[A-Z]{3,5}\b")


class Ranking:
    def __init__(self, index: Index, files: Sequence[File], names: Mapping[str, PurePath]) -> None:
        """`names` gives each file's path below the folder that is searched."""
        self._index, self._names = index, names
        self._files = {file.url: file for file in files}
        self._labelled: dict[str, dict[str, float]] = defaultdict(dict)  # label, url: weight
        for file in files:
            for label, weight in _labels_of(file, names[file.url]).items():
                self._labelled[label][file.url] = weight

    def search(self, query: str, within: str = "") -> list[Hit]:
        scores = self._label_scores(query)
        contents = self._index.scores(_phrases(terms(query)), within)
        best = max(contents.values(), default=0)
        for url, score in contents.items():
            scores[url] += CONTENT_WEIGHT * score / best
        urls = [url for url in scores if url in self._files and within in ("", url)]
        urls.sort(key=lambda url: (-scores[url], url))
        return [self._hit(self._files[url], query) for url in urls[:MOST_HITS]]

    def _label_scores(self, query: str) -> dict[str, float]:
        wanted = self._spellings(query)
        years = sorted(filter(YEAR.fullmatch, wanted))
        scores: dict[str, float] = defaultdict(float)
        for label in wanted.difference(years):
            labelled = self._labelled.get(label, {})
            files_by_weight = Counter(labelled.values())
            for url, weight in labelled.items():
                rivals = sum(n for other, n in files_by_weight.items() if other >= weight)
                scores[url] += weight * _rarity(rivals, len(self._files))
        for year in years:
            for url, weight in self._labelled.get(year, {}).items():
                scores[url] += weight * (LATEST_YEAR if year == years[-1] else EARLIER_YEAR)
        return scores

    def _spellings(self, query: str) -> set[str]:
        """File names run words together, and questions cut them short."""
        words = WORD.findall(query)
        joined = ("".join(words[i : i + n]) for n in (2, 3) for i in range(len(words) - n + 1))
        short = tuple(word.lower() for word in ABBREVIATION.findall(query))
        lengthened = (
            label
            for label, labelled in self._labelled.items()
            if label.startswith(short) and NAME in labelled.values()
        )
        return {*_labels(terms(query)), *terms(" ".join(joined)), *lengthened}

    def _hit(self, file: File, query: str) -> Hit:
        if not file.has_pages:
            return Hit(file.url, file.title)
        # The words that name the file say nothing of where in it to look.
        name = str(self._names[file.url].with_suffix("")).lower()
        wanted = terms(query)
        topical = [
            term for term in wanted if not (term.isalpha() and len(term) > 3 and term in name)
        ]
        parts = self._index.parts(file.url)
        pages = _best_pages(parts, topical) or _best_pages(parts, wanted)
        return Hit(file.url, file.title, pages=pages)


def _best_pages(pages: Sequence[Part], wanted: list[str]) -> tuple[int, ...]:
    """BM25 within one file, where a word that is rare elsewhere may be on every page."""
    texts = [f" {page.body} " + f"{page.headings} " * (HEADING_WEIGHT - 1) for page in pages]
    usual = sum(map(len, texts)) / max(len(texts), 1)
    scores: dict[int, float] = defaultdict(float)
    holders: dict[str, Sequence[int]] = {}
    for phrase in _phrases(wanted):
        among = holders.get(phrase.partition(" ")[0], range(len(texts)))
        counts = {i: n for i in among if (n := texts[i].count(f" {phrase} "))}
        holders[phrase] = list(counts)
        rarity = math.log(1 + (len(texts) - len(counts) + 0.5) / (len(counts) + 0.5))
        for index, count in counts.items():
            length = 1 - LENGTH_SHARE + LENGTH_SHARE * len(texts[index]) / usual
            scores[index + 1] += rarity * count / (count + SATURATION * length)
    return tuple(sorted(scores, key=lambda page: (-scores[page], page))[:MOST_PAGES])


def _rarity(having: int, total: int) -> float:
    """1 for a label of one file alone, and near 0 for a label of all."""
    return math.log((total + 1) / having) / math.log(total + 1)


def _labels_of(file: File, name: PurePath) -> dict[str, float]:
    labels = dict.fromkeys(_labels(file.opening.split()), OPENING)
    for text, weight in ((file.title, TITLE), (f"{name.parent} {name.stem}", NAME)):
        labels |= dict.fromkeys(_labels(terms(f"{text} {CAMEL_CASE.sub(' ', text)}")), weight)
    return labels


def _labels(found: list[str]) -> list[str]:
    """A single letter or digit counts only with its neighbour, as in Q2 or 10-K."""
    pairs = [first + second for first, second in pairwise(found) if 1 in (len(first), len(second))]
    return [term for term in found if len(term) > 1] + pairs


def _phrases(wanted: list[str]) -> list[str]:
    """Each term, and each pair of neighbours: "loan terms" and "terms of the loan" are one."""
    pairs = map(" ".join, [*pairwise(wanted), *pairwise(reversed(wanted))])
    return list(dict.fromkeys([*wanted, *pairs]))
