"""Puts records into the index, and keeps track of which store has which."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, astuple
from typing import Any, NamedTuple

from scout_agent.memory import missions
from scout_agent.memory.records import FINAL, WITHDRAWN, Record, Summary, fingerprint
from scout_agent.text.terms import terms

PRIVATE = "§private"  # a token that no text yields


class RecordState(NamedTuple):
    """The defaults stand for a record that the index does not have."""

    version: int = 0
    private: bool = True
    shared: bool = False  # MongoDB has this version

    @property
    def is_forgotten(self) -> bool:
        return self.version == FINAL


def put(db: sqlite3.Connection, record: Record, shared: bool = False) -> None:
    """Replace what an earlier version of the record brought, so that nothing counts twice."""
    if record.version == FINAL and 0 < state_of(db, record.id).version < FINAL:
        set_facts(db, holds_forgotten_words=True)
    db.execute("DELETE FROM records WHERE id = ?", (record.id,))
    _insert(db, "records", record.id, record.version, record.private, shared)
    if record.covers_turns:
        _insert(db, "covers", record.id)
    if record.removal:
        _insert(db, "removals", record.id, *astuple(record.removal))
    if record.summary:
        _put_mission(db, record, record.summary)


def _put_mission(db: sqlite3.Connection, record: Record, summary: Summary) -> None:
    number = _insert(db, "missions", None, *vars(summary).values())
    missions.put_report(db, number, record.text)
    origin = record.id, summary.started
    for outcome in record.outcomes:
        _insert(db, "outcomes", *origin, *vars(outcome).values())
    for text in record.lessons:
        # A lesson seldom names its subject; the goal that taught it does.
        wording = _wording(db, "lesson", f"{text}\n{summary.goal}", record.private)
        _insert(db, "lessons", fingerprint(text), *origin, record.private, wording, text)
    for found in record.findings:
        text = "\n".join((found.claim, found.quote, found.title, found.context))
        wording = _wording(db, "finding", text, record.private)
        id = fingerprint(found.url, found.claim)
        body = json.dumps(asdict(found), ensure_ascii=False)
        _insert(db, "findings", id, *origin, record.private, wording, body)


def _wording(db: sqlite3.Connection, kind: str, text: str, private: bool) -> int:
    """A text is indexed once, so that a mission run daily cannot crowd a search."""
    key = fingerprint(kind, str(private), text)
    if known := db.execute("SELECT id FROM wordings WHERE fingerprint = ?", (key,)).fetchone():
        return int(known[0])
    number = _insert(db, "wordings", None, key)
    tokens = terms(text)
    if private:
        tokens.append(PRIVATE)
    db.execute(f"INSERT INTO {kind}_terms (rowid, terms) VALUES (?, ?)", (number, " ".join(tokens)))
    return number


def _insert(db: sqlite3.Connection, table: str, *values: object) -> int:
    marks = ",".join("?" * len(values))
    return db.execute(f"INSERT INTO {table} VALUES ({marks})", values).lastrowid or 0


def state_of(db: sqlite3.Connection, id: str) -> RecordState:
    row = db.execute("SELECT version, private, shared FROM records WHERE id = ?", (id,)).fetchone()
    return RecordState(row[0], bool(row[1]), bool(row[2])) if row else RecordState()


def files(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM files")}


def replace_file(db: sqlite3.Connection, id: str, name: str) -> str | None:
    """Note which file holds a record; returns the one that held it before."""
    before = db.execute("SELECT name FROM files WHERE id = ?", (id,)).fetchone()
    db.execute("REPLACE INTO files VALUES (?, ?)", (id, name))
    return str(before[0]) if before else None


def drop_file(db: sqlite3.Connection, id: str, name: str) -> None:
    """A record goes with its file, unless MongoDB has it too."""
    if db.execute("DELETE FROM files WHERE id = ? AND name = ?", (id, name)).rowcount:
        db.execute("DELETE FROM records WHERE id = ? AND NOT shared", (id,))


def unshared_files(db: sqlite3.Connection) -> list[str]:
    """Those whose records MongoDB should have and lacks, newest first."""
    rows = db.execute(
        "SELECT name FROM records INDEXED BY unshared JOIN files USING (id) "
        "WHERE NOT shared AND NOT private ORDER BY records.rowid DESC"
    )
    # A private mission's tombstone goes too, if other machines may have copies from earlier days.
    tombstones = db.execute(
        "SELECT name FROM uploads JOIN records USING (id) JOIN files USING (id) "
        "WHERE private AND records.version = ?1 AND uploads.version < ?1",
        (FINAL,),
    )
    return [name for (name,) in (*tombstones, *rows)]


def mark_shared(db: sqlite3.Connection, records: Iterable[Record]) -> None:
    versions = [(record.id, record.version) for record in records]
    db.executemany("UPDATE records SET shared = 1 WHERE id = ? AND version = ?", versions)
    db.executemany(
        "INSERT INTO uploads VALUES (?1, ?2) ON CONFLICT DO UPDATE SET version = max(version, ?2)",
        versions,
    )


def mark_withdrawn(db: sqlite3.Connection, id: str) -> bool:
    """Drop what came from MongoDB; a file here is taken in again. False if this was known."""
    before = db.execute("SELECT version FROM uploads WHERE id = ?", (id,)).fetchone()
    if before and before[0] >= WITHDRAWN:
        return False
    db.execute("REPLACE INTO uploads VALUES (?, ?)", (id, WITHDRAWN))
    if db.execute("DELETE FROM records WHERE id = ? AND shared", (id,)).rowcount:
        db.execute("DELETE FROM files WHERE id = ?", (id,))
        set_facts(db, listed=None, holds_forgotten_words=True)
    return True


def mark_nothing_shared(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM records WHERE id NOT IN (SELECT id FROM files)")
    db.execute("UPDATE records SET shared = 0")
    db.execute("DELETE FROM uploads")


def fact(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_facts(db: sqlite3.Connection, **facts: object) -> None:
    db.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())
