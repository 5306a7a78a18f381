"""The tables that add records up. They hold nothing that a store cannot give again."""

import json
import sqlite3
from dataclasses import asdict, astuple
from string import punctuation
from typing import Any, NamedTuple

from scout_agent.journal.state import Status
from scout_agent.memory.records import FINAL, Record, Summary, fingerprint
from scout_agent.text.terms import terms

VERSION = 1  # names the file; raise it when the tables or `terms` change
PRIVATE = "§private"  # a token that no text yields
_SIGNS = "".join(sign for sign in punctuation if sign not in "'\"")
_SEARCHABLE = """
CREATE TABLE {kind}s (
  id TEXT, mission TEXT REFERENCES records ON DELETE CASCADE, started TEXT, private INT,
  wording INT, body TEXT);
CREATE INDEX {kind}s_by_id ON {kind}s (id);
CREATE INDEX {kind}s_by_mission ON {kind}s (mission);
CREATE INDEX {kind}s_by_wording ON {kind}s (wording, started);
CREATE INDEX {kind}s_by_age ON {kind}s (started);
CREATE VIRTUAL TABLE {kind}_terms USING fts5 (terms, tokenize = "ascii tokenchars '{signs}'");
CREATE VIRTUAL TABLE {kind}_counts USING fts5vocab ({kind}_terms, row);
CREATE TRIGGER last_{kind} AFTER DELETE ON {kind}s
WHEN NOT EXISTS (SELECT 1 FROM {kind}s WHERE wording = old.wording) BEGIN
  DELETE FROM {kind}_terms WHERE rowid = old.wording;
  DELETE FROM wordings WHERE id = old.wording;
END;
"""
SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
CREATE TABLE files (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE TABLE records (id TEXT PRIMARY KEY, version INT, private INT, shared INT);
CREATE INDEX unshared ON records (id) WHERE NOT shared AND NOT private;
CREATE TABLE missions (
  id TEXT PRIMARY KEY REFERENCES records ON DELETE CASCADE, goal TEXT, status TEXT, score REAL,
  started TEXT, seconds REAL, parent TEXT, kind TEXT, is_local INT);
CREATE TABLE removals (
  id TEXT PRIMARY KEY REFERENCES records ON DELETE CASCADE, kind TEXT, subject TEXT, at TEXT);
CREATE TABLE outcomes (
  mission TEXT REFERENCES records ON DELETE CASCADE, started TEXT,
  site TEXT, read INT, failed INT, cited INT);
CREATE INDEX outcomes_by_mission ON outcomes (mission);
CREATE INDEX outcomes_by_site ON outcomes (site, started);
CREATE TABLE wordings (id INTEGER PRIMARY KEY, fingerprint TEXT UNIQUE);
""" + "".join(_SEARCHABLE.format(kind=kind, signs=_SIGNS) for kind in ("lesson", "finding"))


class Entry(NamedTuple):
    """A mission's row, which costs a fifth of what its `Summary` does."""

    id: str
    goal: str
    status: Status
    score: float | None
    started: str
    seconds: float
    parent: str
    kind: str
    is_local: int
    shared: int
    file: str | None

    @property
    def summary(self) -> Summary:
        return Summary(*self[:8], bool(self.is_local))


def prepare(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA cache_size = -32000")
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        db.executescript(f"BEGIN; {SCHEMA} COMMIT;")


def put(db: sqlite3.Connection, record: Record, shared: bool = False) -> None:
    """Replace what an earlier version of the record brought, so that nothing counts twice."""
    db.execute("DELETE FROM records WHERE id = ?", (record.id,))
    _insert(db, "records", record.id, record.version, record.private, shared)
    if record.removal:
        _insert(db, "removals", record.id, *astuple(record.removal))
    if not (summary := record.summary):
        return
    _insert(db, "missions", *vars(summary).values())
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
        name, body = (
            fingerprint(found.url, found.claim),
            json.dumps(asdict(found), ensure_ascii=False),
        )
        _insert(db, "findings", name, *origin, record.private, wording, body)


def _wording(db: sqlite3.Connection, kind: str, text: str, private: bool) -> int:
    """A text is indexed once, so that a mission run daily cannot crowd a search."""
    mark = fingerprint(kind, str(private), text)
    if known := db.execute("SELECT id FROM wordings WHERE fingerprint = ?", (mark,)).fetchone():
        return int(known[0])
    number = _insert(db, "wordings", None, mark)
    tokens = " ".join(terms(text) + [PRIVATE] * private)
    db.execute(f"INSERT INTO {kind}_terms (rowid, terms) VALUES (?, ?)", (number, tokens))
    return number


def _insert(db: sqlite3.Connection, table: str, *values: object) -> int:
    marks = ",".join("?" * len(values))
    return db.execute(f"INSERT INTO {table} VALUES ({marks})", values).lastrowid or 0


def standing(db: sqlite3.Connection, name: str) -> tuple[int, bool, bool]:
    """A record's version, whether it is private, and whether MongoDB has it."""
    row = db.execute("SELECT version, private, shared FROM records WHERE id = ?", (name,))
    version, private, shared = row.fetchone() or (0, True, False)
    return version, bool(private), bool(shared)


def files(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM files")}


def forgotten(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT id FROM records WHERE version = ?", (FINAL,))}


def missions(db: sqlite3.Connection) -> list[Entry]:
    rows = db.execute(
        "SELECT missions.*, shared, name FROM missions JOIN records USING (id) "
        "LEFT JOIN files USING (id) ORDER BY missions.rowid DESC"
    )
    return list(map(Entry._make, rows))


def fact(db: sqlite3.Connection, name: str) -> Any:
    return (db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone() or [0])[0]


def note(db: sqlite3.Connection, **facts: object) -> None:
    db.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())
