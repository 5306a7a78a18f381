"""The index's tables. They hold nothing that a store cannot give again."""

import sqlite3
from string import punctuation

VERSION = 3  # names the file; raise it when the tables or `terms` change
FULL_TEXT = ("lesson_terms", "finding_terms", "reports")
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
_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
CREATE TABLE files (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE TABLE records (id TEXT PRIMARY KEY, version INT, private INT, shared INT);
CREATE INDEX unshared ON records (id) WHERE NOT shared AND NOT private;
CREATE TABLE uploads (id TEXT PRIMARY KEY, version INT) WITHOUT ROWID;
CREATE TABLE covers (id TEXT PRIMARY KEY REFERENCES records ON DELETE CASCADE);
CREATE TABLE missions (
  number INTEGER PRIMARY KEY, id TEXT UNIQUE REFERENCES records ON DELETE CASCADE, goal TEXT,
  status TEXT, score REAL, started TEXT, seconds REAL, parent TEXT, kind TEXT, is_local INT,
  thread TEXT, title TEXT, is_version INT, changed INT, project TEXT);
CREATE INDEX missions_by_parent ON missions (parent);
CREATE INDEX missions_by_thread ON missions (thread);
CREATE VIRTUAL TABLE reports USING fts5 (words, text UNINDEXED, tokenize = ascii, detail = none);
CREATE TRIGGER report_of_mission AFTER DELETE ON missions BEGIN
  DELETE FROM reports WHERE rowid = old.number;
END;
CREATE TABLE removals (
  id TEXT PRIMARY KEY REFERENCES records ON DELETE CASCADE, kind TEXT, subject TEXT, at TEXT);
CREATE TABLE outcomes (
  mission TEXT REFERENCES records ON DELETE CASCADE, started TEXT,
  site TEXT, read INT, failed INT, cited INT);
CREATE INDEX outcomes_by_mission ON outcomes (mission);
CREATE INDEX outcomes_by_site ON outcomes (site, started);
CREATE TABLE wordings (id INTEGER PRIMARY KEY, fingerprint TEXT UNIQUE);
""" + "".join(_SEARCHABLE.format(kind=kind, signs=_SIGNS) for kind in ("lesson", "finding"))


def prepare(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA cache_size = -32000")
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")


def erase_deleted(db: sqlite3.Connection) -> None:
    """Deleted words stay in the full-text segments and in free pages until both are rewritten."""
    with db:
        for table in FULL_TEXT:
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    db.execute("VACUUM")
