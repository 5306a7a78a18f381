"""What the index knows of missions themselves: their summaries, and the text of their reports."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scout_agent.journal.state import Status
from scout_agent.memory.records import FINAL, WITHDRAWN, Summary
from scout_agent.text.terms import UNSPACED

WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


class MissionRow(NamedTuple):
    """A `Summary` and where it is stored. Ten thousand of these cost a fifth as much to make."""

    id: str
    goal: str
    status: Status
    score: float | None
    started: str
    seconds: float
    parent: str
    kind: str
    is_local: int
    thread: str
    title: str
    is_version: int
    changed: int | None
    project: str
    shared: int  # MongoDB has this version
    uploaded: int | None  # the version that MongoDB has
    file: str | None  # the name of its record's file on this machine

    def summary(self, thread: str) -> Summary:
        changed = None if self.changed is None else bool(self.changed)
        is_private, is_version = bool(self.is_local) or self.is_withdrawn, bool(self.is_version)
        return Summary(*self[:8], is_private, thread, self.title, is_version, changed, self.project)

    @property
    def is_withdrawn(self) -> bool:
        return self.uploaded == WITHDRAWN


def rows(db: sqlite3.Connection) -> list[MissionRow]:
    return _select(db, "ORDER BY number DESC")


def related_rows(db: sqlite3.Connection, ids: Iterable[str]) -> list[MissionRow]:
    """Those of `ids`, and of every mission that a chain of parents or threads links to them."""
    where = " OR ".join(
        f"missions.{column} IN (SELECT value FROM json_each(?1))"
        for column in ("id", "parent", "thread")
    )
    found: dict[str, MissionRow] = {}
    asked, wanted = {""}, set(ids)
    while wanted := wanted - asked:
        asked |= wanted
        for row in _select(db, f"WHERE {where}", json.dumps(list(wanted))):
            found[row.id] = row
            wanted.update((row.id, row.parent, row.thread))
    return list(found.values())


def in_private_threads(db: sqlite3.Connection) -> list[MissionRow]:
    """All of each private thread that began in the open, or that MongoDB has ever had."""
    found = db.execute(
        "SELECT id FROM missions WHERE is_local AND (parent != '' OR id IN "
        "(SELECT id FROM uploads)) UNION SELECT id FROM uploads WHERE version = ?",
        (WITHDRAWN,),
    )
    return related_rows(db, [id for (id,) in found])


def turns_of_forgotten(db: sqlite3.Connection) -> dict[str, bool]:
    """The missions that a tombstone covers, and whether each is private."""
    covered = "IN (SELECT id FROM covers)"
    sql = f"SELECT id, is_local FROM missions WHERE parent {covered} OR thread {covered}"
    return {id: bool(is_private) for id, is_private in db.execute(sql)}


def _select(db: sqlite3.Connection, clause: str, *values: str) -> list[MissionRow]:
    columns = ", ".join(MissionRow._fields[:-2])
    tables = (
        "missions JOIN records USING (id) LEFT JOIN uploads USING (id) LEFT JOIN files USING (id)"
    )
    found = db.execute(f"SELECT {columns}, uploads.version, name FROM {tables} {clause}", values)
    return list(map(MissionRow._make, found))


def all_ids(db: sqlite3.Connection) -> set[str]:
    return {id for (id,) in db.execute("SELECT id FROM missions")}


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM missions").fetchone()[0])


def shared_ids(db: sqlite3.Connection) -> set[str]:
    found = db.execute("SELECT id FROM missions JOIN records USING (id) WHERE shared")
    return {id for (id,) in found}


def forgotten_ids(db: sqlite3.Connection) -> set[str]:
    return {id for (id,) in db.execute("SELECT id FROM records WHERE version = ?", (FINAL,))}


def put_report(db: sqlite3.Connection, number: int, text: str) -> None:
    words = " ".join(dict.fromkeys(WORD.findall(text.casefold())))
    db.execute("INSERT INTO reports (rowid, words, text) VALUES (?, ?, ?)", (number, words, text))


def may_mention(db: sqlite3.Connection, word: str) -> set[str]:
    """The missions whose report has a word that starts with each run of letters in `word`."""
    starts = [f'"{start}"*' for start in WORD.findall(word.casefold())]
    if not starts:
        return all_ids(db)
    sql = "SELECT id FROM missions WHERE number IN (SELECT rowid FROM reports(?))"
    return {id for (id,) in db.execute(sql, (" AND ".join(starts),))}


def report_texts(db: sqlite3.Connection, ids: Sequence[str]) -> dict[str, str]:
    found = db.execute(
        "SELECT id, text FROM missions CROSS JOIN reports ON reports.rowid = number "
        "WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(ids),),
    )
    return dict(found)
