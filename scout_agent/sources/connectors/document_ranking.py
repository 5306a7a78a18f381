"""Rank local documents by what they are called and by their best parts."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath

from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.document_index import File, Index
from scout_agent.text.terms import terms

MOST_HITS, MOST_PAGES = 10, 8
# How surely a term says what a document is, by where the term stands.
NAME, FOLDER, TITLE, OPENING = 1.0, 1.0, 0.6, 0.3
CONTENT_WEIGHT = 1.0  # of the best part in the folder, where a name that is unique counts 1
WORD = re.compile(r"[^\W\d_]+")
CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
ABBREVIATION = re.compile(r"\b[A-Z]{3,5}\b")


class Ranking:
    def __init__(self, index: Index, files: Sequence[File], names: Mapping[str, PurePath]) -> None:
        """`names` gives each file's path below the folder that is searched."""
        self._index = index
        self._files = {file.url: file for file in files}
        self._labelled: dict[str, dict[str, float]] = defaultdict(dict)  # term, url: weight
        for file in files:
            for term, weight in _labels(file, names[file.url]).items():
                self._labelled[term][file.url] = weight

    def search(self, query: str, within: str = "") -> list[Hit]:
        parts = self._index.scores(_phrases(terms(query)), within)
        scores = self._label_scores(query)
        best = {url: max(found.values()) for url, found in parts.items()}
        top = max(best.values(), default=0)
        for url, score in best.items():
            scores[url] += CONTENT_WEIGHT * score / top
        urls = [url for url in scores if url in self._files and within in ("", url)]
        urls.sort(key=lambda url: (-scores[url], url))
        return [_hit(self._files[url], parts.get(url, {})) for url in urls[:MOST_HITS]]

    def _label_scores(self, query: str) -> dict[str, float]:
        scores: dict[str, float] = defaultdict(float)
        for term in self._spellings(query):
            labelled = self._labelled.get(term, {})
            files_by_weight = Counter(labelled.values())
            for url, weight in labelled.items():
                rivals = sum(n for other, n in files_by_weight.items() if other >= weight)
                scores[url] += weight * _rarity(rivals, len(self._files))
        return scores

    def _spellings(self, query: str) -> set[str]:
        """File names run words together, and questions cut them short."""
        words = WORD.findall(query)
        joined = ("".join(words[i : i + n]) for n in (2, 3) for i in range(len(words) - n + 1))
        short = tuple(word.lower() for word in ABBREVIATION.findall(query))
        lengthened = (
            term
            for term, labelled in self._labelled.items()
            if term.startswith(short) and NAME in labelled.values()
        )
        return {*terms(query), *terms(" ".join(joined)), *lengthened}


def _rarity(having: int, total: int) -> float:
    """1 for a term of one file alone, and near 0 for a term of all."""
    return math.log((total + 1) / having) / math.log(total + 1)


def _labels(file: File, name: PurePath) -> dict[str, float]:
    labels = dict.fromkeys(file.opening.split(), OPENING)
    for text, weight in ((file.title, TITLE), (str(name.parent), FOLDER), (name.stem, NAME)):
        labels |= dict.fromkeys(terms(f"{text} {CAMEL_CASE.sub(' ', text)}"), weight)
    return labels


def _phrases(wanted: list[str]) -> list[str]:
    """Each term, and each pair of neighbours, which counts again where it stands together."""
    return list(dict.fromkeys([*wanted, *map(" ".join, pairwise(wanted))]))


def _hit(file: File, parts: Mapping[int, float]) -> Hit:
    if not file.has_pages:
        return Hit(file.url, file.title)
    pages = sorted(parts, key=lambda page: -parts[page])
    return Hit(file.url, file.title, pages=tuple(pages[:MOST_PAGES]))
