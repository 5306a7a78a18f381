"""Finds, merges and scores what the index holds; every store ranks through this one module."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations, groupby, islice
from math import ceil, log

from pydantic import TypeAdapter

from scout_agent.memory.index import PRIVATE
from scout_agent.memory.records import Domain, Known, Lesson, fingerprint
from scout_agent.report.evidence import Finding
from scout_agent.text.terms import terms

CANDIDATES = 200
QUERY_TERMS = 40
RANKED_ROWS = 12_000  # SQLite scores every row that matches, which takes a microsecond or two each
ALIKE = 0.5  # the share of their terms that two wordings of one lesson have in common
PAIRED_TERMS = 16
NEUTRAL = 0.5
UNCITED = 0.7  # what a site that was read and not cited is worth
WEIGHT = 0.25  # of the latest mission in a site's score


def matching(
    db: sqlite3.Connection,
    kind: str,
    query: str,
    local: bool,
    strict: bool = False,
    typing: bool = False,
) -> list[int]:
    """Wordings, best first. A `strict` match shares enough terms to be on the same subject."""
    wanted = terms(query)
    counts = {term: _count(db, kind, term) for term in dict.fromkeys(wanted)}
    telling = _telling(counts)
    needed = _terms_needed(len(telling)) if strict else 0
    if typing and wanted and not counts[wanted[-1]]:
        counts |= _completions(db, kind, wanted[-1])
    counts = _rarest(counts)
    total = db.execute("SELECT max(id) FROM wordings").fetchone()[0]
    weights = {term: log(1 + total / count) for term, count in counts.items()}
    ranked = []
    for wording, text in _candidates(db, kind, counts, local).items():
        tokens = text.split()
        shared = sorted(weights.keys() & tokens)
        if len(telling.intersection(shared)) >= needed:
            score = sum(weights[term] for term in shared) / (1 + len(tokens) / 400)
            ranked.append((-score, text, wording))
    return [wording for *_, wording in sorted(ranked)]


def project_first(
    db: sqlite3.Connection, kind: str, wordings: list[int], project: str
) -> list[int]:
    if not project:
        return wordings
    sql = (
        f"SELECT wording FROM {kind}s JOIN missions ON missions.id = mission "
        "WHERE project = ? AND wording IN (SELECT value FROM json_each(?))"
    )
    own = {wording for (wording,) in db.execute(sql, (project, json.dumps(wordings)))}
    return sorted(wordings, key=lambda wording: wording not in own)


def _telling(query_terms: Collection[str]) -> set[str]:
    """One Chinese character says little of a subject, unless it is all there is."""
    return {term for term in query_terms if len(term) > 1 or term.isascii()} or set(query_terms)


def _terms_needed(telling: int) -> int:
    """A text is on a query's subject if it shares 30% of its terms: at least two, at most five."""
    return min(telling, max(2, ceil(telling * 0.3)), 5)


def _rarest(counts: dict[str, int]) -> dict[str, int]:
    present = sorted((count, term) for term, count in counts.items() if count)
    return {term: count for count, term in present[:QUERY_TERMS]}


def _completions(db: sqlite3.Connection, kind: str, start: str) -> dict[str, int]:
    sql = f"SELECT term, doc FROM {kind}_counts WHERE term > ?1 AND term < ?1 || x'f7' LIMIT 20"
    return dict(db.execute(sql, (start,)))


def _count(db: sqlite3.Connection, kind: str, term: str) -> int:
    row = db.execute(f"SELECT doc FROM {kind}_counts WHERE term = ?", (term,)).fetchone()
    return row[0] if row else 0


def _candidates(
    db: sqlite3.Connection, kind: str, counts: dict[str, int], local: bool
) -> dict[int, str]:
    """The best rows with any rare term, and the newest with the common ones; rarest come first."""
    rare, common, rows = [], [], 0
    for term, count in counts.items():
        rows += count
        quoted = '"' + term.replace('"', '""') + '"'
        if rows <= RANKED_ROWS:
            rare.append(quoted)
        else:
            common.append(quoted)
    searches = [(" OR ".join(rare), "rank")]
    searches += [(" AND ".join(common[:size]), "rowid DESC") for size in (1, 2, 3, 5)]
    found: dict[int, str] = {}
    for match, order in dict(searches).items():
        if match:
            sql = f"SELECT rowid, terms FROM {kind}_terms(?) ORDER BY {order} LIMIT {CANDIDATES}"
            found.update(db.execute(sql, (match if local else f'({match}) NOT "{PRIVATE}"',)))
    return found


def findings(db: sqlite3.Connection, wordings: list[int] | None, limit: int) -> list[Known]:
    """The latest finding with each wording, or with None the newest findings of all."""
    sql = "SELECT id, body, mission FROM findings {} ORDER BY started DESC, mission, id"
    if wordings is None:
        rows: Iterable[tuple[str, str, str]] = db.execute(sql.format(""))
    else:
        rows = (row for n in wordings for row in db.execute(sql.format("WHERE wording = ?"), (n,)))
    seen, adapter = set(_removed(db, "finding")), TypeAdapter(Finding)

    def distinct() -> Iterator[Known]:
        for name, body, mission in rows:
            if name not in seen:
                seen.add(name)
                yield Known(name, adapter.validate_json(body), mission)

    return list(islice(distinct(), limit))


def lessons(db: sqlite3.Connection, wordings: list[int] | None = None) -> list[Lesson]:
    """Rewordings merged, and those that the most missions taught first."""
    where = "" if wordings is None else f"WHERE wording IN ({','.join(map(str, wordings))})"
    places = {wording: place for place, wording in enumerate(wordings or ())}
    missions: dict[str, set[str]] = defaultdict(set)
    place: dict[str, int] = {}
    for text, mission, wording in db.execute(f"SELECT body, mission, wording FROM lessons {where}"):
        missions[text].add(mission)
        place[text] = min(places.get(wording, 0), place.get(text, len(places)))
    removed = _removed(db, "lesson")
    # The removed ones lead, so that each gathers its rewordings.
    texts = [*sorted(removed), *sorted(missions, key=lambda text: (-len(missions[text]), text))]
    merged = [
        Lesson(fingerprint(text), text, len(set().union(*(missions[t] for t in alike))))
        for text, alike in _merge(texts).items()
        if text not in removed
    ]
    return sorted(merged, key=lambda lesson: (-lesson.count, place[lesson.text], lesson.text))


def _merge(texts: list[str]) -> dict[str, list[str]]:
    """Each text joins the earlier one that it is most like, or leads a group of its own."""
    bags = {text: frozenset(terms(text) or [text]) for text in texts}
    counts = Counter(term for bag in bags.values() for term in bag)
    groups: dict[str, list[str]] = {}
    leaders: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for text, bag in bags.items():
        pairs = _pairs_of_rarer_terms(bag, counts)
        near = {leader for pair in pairs for leader in leaders.get(pair, ())}
        likeness, leader = max(((_overlap(bag, bags[n]), n) for n in near), default=(0, text))
        if likeness >= ALIKE:
            groups[leader].append(text)
            continue
        groups[text] = [text]
        for pair in pairs:
            leaders[pair].append(text)
    return groups


def _pairs_of_rarer_terms(bag: frozenset[str], counts: Counter[str]) -> list[tuple[str, ...]]:
    """Two bags that are alike must share one of these, and few others do."""
    rarer = sorted(bag, key=lambda t: (counts[t], t))[: min(len(bag) // 2 + 2, PAIRED_TERMS)]
    pairs: list[tuple[str, ...]] = list(combinations(rarer, 2))
    if len(bag) <= 2:
        pairs += [(term,) for term in rarer]
    return pairs


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def domains(db: sqlite3.Connection, sites: list[str] | None = None) -> list[Domain]:
    """A score starts neutral and moves towards each mission's experience, so old ones fade."""
    where = "" if sites is None else "WHERE site IN (SELECT value FROM json_each(?))"
    rows = db.execute(
        f"SELECT site, started, read, failed, cited FROM outcomes {where} "
        "ORDER BY site, started, mission",
        () if sites is None else (json.dumps(sites),),
    )
    cleared, found = _removed(db, "domain"), []
    for site, visits in groupby(rows, key=lambda row: row[0]):
        since = cleared.get(site, "")
        if counted := [visit[2:] for visit in visits if visit[1] > since]:
            found.append(_domain(site, counted))
    return sorted(found, key=lambda domain: (-domain.score, domain.site))


def _domain(site: str, visits: list[tuple[int, int, int]]) -> Domain:
    score = NEUTRAL
    for read, failed, cited in visits:
        experience = read / max(read + failed, 1)
        if not cited:
            experience *= UNCITED
        score += WEIGHT * (experience - score)
    read, failed, cited = map(sum, zip(*visits, strict=True))
    return Domain(site, round(score, 3), read, failed, cited)


def _removed(db: sqlite3.Connection, kind: str) -> dict[str, str]:
    return dict(db.execute("SELECT subject, at FROM removals WHERE kind = ?", (kind,)))
