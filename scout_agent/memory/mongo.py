"""The shared store: one MongoDB document per record, with the mission's journal packed into it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import pymongo
from pymongo import errors
from pymongo.database import Database

from scout_agent.errors import StorageError
from scout_agent.memory.records import FORMAT, WITHDRAWN, Record, refuse_newer
from scout_agent.settings import Settings

Document = dict[str, Any]
TIMEOUT_MS = 1500
TLS_TIMEOUT_MS = 6000  # finding a cluster's primary over TLS takes some ten round trips
TRANSFER_SECONDS = 20  # for one batch, once the server has answered
PAUSE_SECONDS = 2
BAD_ADDRESS_SECONDS = 600
BATCH = 500
LEASE_SECONDS = 20  # for so long a machine that has died holds up its thread
DUPLICATE_KEY = 11000
COLLECTIONS = ("about", "records")
MARKER = {"_id": "scout"}  # the one document in "about", which makes both collections Scout's
NOT_SCOUTS: dict[str, Document] = {
    "about": {"$nor": [MARKER]},
    "records": {"$or": [{name: {"$exists": False}} for name in ("format", "private", "journal")]},
}


class Upload(NamedTuple):
    record: Record
    journal: bytes


class MongoStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: pymongo.MongoClient[Document] | None = None
        self._failed_at: float | None = None

    @property
    def is_worth_trying(self) -> bool:
        """After a failure the driver watches the server in the background, at no cost to us."""
        if self._failed_at is None:
            return True
        waited = monotonic() - self._failed_at
        if self._client is None:
            return waited > BAD_ADDRESS_SECONDS
        return waited > PAUSE_SECONDS and self._client.topology_description.has_writable_server()

    def connect(self) -> tuple[str, float]:
        """Comes before any write. Gives the name that Scout gave the database, and its clock."""
        with self._reaching() as db:
            wanted = {"format": 1, "name": 1, "now": "$$NOW"}
            about = db.about.find_one(MARKER, wanted)
            while not about or about.get("format") != FORMAT:
                _set_up(db)
                about = db.about.find_one(MARKER, wanted)
            return about["name"], about["now"].timestamp()

    def changed_since(self, moment: float) -> Iterator[list[Document]]:
        with self._reaching() as db:
            newer = {"changed": {"$gte": datetime.fromtimestamp(moment, UTC)}}
            with db.records.find(newer, {"journal": 0}, batch_size=BATCH) as cursor:
                while cursor.alive:
                    with pymongo.timeout(TRANSFER_SECONDS):
                        batch = cursor.to_list(BATCH)
                    yield batch

    def send(self, uploads: list[Upload]) -> None:
        writes = [
            pymongo.UpdateOne(
                {"_id": record.id, "version": {"$lt": record.version}},
                _storing(record, journal),
                upsert=True,
            )
            for record, journal in uploads
        ]
        with self._reaching() as db, pymongo.timeout(TRANSFER_SECONDS):
            try:
                db.records.bulk_write(writes, ordered=False)
            except errors.BulkWriteError as error:
                # A duplicate key means that the same version is there already, or a later one.
                if {fault["code"] for fault in error.details["writeErrors"]} != {DUPLICATE_KEY}:
                    raise

    def rewrite(self, records: list[Record]) -> None:
        """Store the same versions in a newer format."""
        writes = [
            pymongo.UpdateOne({"_id": r.id, "version": r.version}, {"$set": asdict(r)})
            for r in records
        ]
        with self._reaching() as db, pymongo.timeout(TRANSFER_SECONDS):
            db.records.bulk_write(writes, ordered=False)

    def withdraw(self, id: str, version: int) -> bool:
        """Leave only its id, unless a later version has just come."""
        marker = _storing(Record(id, WITHDRAWN, private=True), b"")
        with self._reaching() as db:
            return bool(
                db.records.update_one({"_id": id, "version": version}, marker).matched_count
            )

    def lease(self, thread: str, machine: str, mission: str) -> bool:
        """Take or keep the right to run a thread's next turn, unless another machine has it."""
        is_free = {"$or": [{"$eq": ["$machine", machine]}, {"$lt": ["$until", "$$NOW"]}]}
        ours = {
            "_id": thread,
            "machine": machine,
            "mission": mission,
            "until": {"$add": ["$$NOW", LEASE_SECONDS * 1000]},
        }
        take = [{"$replaceWith": {"$cond": [is_free, ours, "$$ROOT"]}}]
        with self._reaching() as db:
            held = db.scout_leases.find_one_and_update(
                {"_id": thread}, take, upsert=True, return_document=pymongo.ReturnDocument.AFTER
            )
        return bool(held and held["machine"] == machine)

    def release(self, thread: str, mission: str) -> None:
        with self._reaching() as db:
            db.scout_leases.delete_one({"_id": thread, "mission": mission})

    def journals(self, ids: list[str]) -> dict[str, bytes]:
        with self._reaching() as db, pymongo.timeout(TRANSFER_SECONDS):
            found = db.records.find({"_id": {"$in": ids}}, {"journal": 1})
            return {document["_id"]: bytes(document.get("journal", b"")) for document in found}

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
        self._client = self._failed_at = None

    @contextmanager
    def _reaching(self) -> Iterator[Database[Document]]:
        try:
            if self._client is None:
                uri = self._settings.mongodb_uri.get_secret_value()
                self._client = pymongo.MongoClient(uri, tz_aware=True, **_defaults(uri))
            yield self._client.get_default_database("scout")
        except (errors.PyMongoError, ValueError, OSError) as error:
            self._failed_at = monotonic()
            raise self._explain(error) from None
        self._failed_at = None

    def _explain(self, error: Exception) -> StorageError:
        """The driver's own words are left out where they may hold pieces of the address."""
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            hint = "Check the host in MONGODB_URI, or name its authority there with tlsCAFile=FILE."
            return StorageError("MongoDB's TLS certificate could not be verified.", hint)
        if isinstance(error, errors.ConnectionFailure | errors.ExecutionTimeout):
            hint = "Check MONGODB_URI, and on Atlas the list of allowed addresses."
            return StorageError("MongoDB cannot be reached.", hint)
        if isinstance(error, errors.OperationFailure):
            details = error.details or {}
            fault = details["writeErrors"][0] if details.get("writeErrors") else details
            reason = self._settings.redact(str(fault.get("errmsg", error.code)))[:200].rstrip(".")
            hint = "Check the user and password in MONGODB_URI, and the space left."
            return StorageError(f"MongoDB refused: {reason}.", hint)
        hint = "Check its host, and percent-encode signs such as @ and / in the password."
        return StorageError("MONGODB_URI is not a usable MongoDB address.", hint)


def _storing(record: Record, journal: bytes) -> Document:
    return {"$set": {**asdict(record), "journal": journal}, "$currentDate": {"changed": True}}


def _defaults(uri: str) -> dict[str, Any]:
    """The driver lets these override the address, so those that the address sets are left out."""
    given = {name.lower(): value for name, value in parse_qsl(uri.partition("?")[2])}
    uses_tls = uri.startswith("mongodb+srv:") or "true" in (given.get("tls"), given.get("ssl"))
    timeout = TLS_TIMEOUT_MS if uses_tls else TIMEOUT_MS
    timeouts = ("serverSelectionTimeoutMS", "connectTimeoutMS", "socketTimeoutMS")
    # Whoever raises one of the timeouts has a slow link, which the others would still cut short.
    asked = [given.get(name.lower(), "") for name in (*timeouts, "timeoutMS")]
    timeout = max([timeout, *(int(value) for value in asked if value.isdecimal())])
    defaults = {
        **dict.fromkeys(timeouts, timeout),
        "heartbeatFrequencyMS": PAUSE_SECONDS * 1000,
        "serverMonitoringMode": "poll",
        "retryReads": False,
        "retryWrites": False,
    }
    return {name: value for name, value in defaults.items() if name.lower() not in given}


def _set_up(db: Database[Document]) -> None:
    """Take an unused database, or raise its format, so that an older Scout refuses to touch it."""
    # In this order, a collection that another Scout has just made is seen with its marker.
    existing = [name for name in db.list_collection_names() if name in COLLECTIONS]
    marker = db.about.find_one(MARKER) or {}
    is_marked = isinstance(marker.get("format"), int)
    if is_marked:
        refuse_newer(marker["format"], f'The MongoDB database "{db.name}"')
    for name in existing:
        # Scout 0.1 left its marker even beside another project's documents.
        with pymongo.timeout(TRANSFER_SECONDS):
            is_foreign = not is_marked or db[name].find_one(NOT_SCOUTS[name], {"_id": 1})
        if is_foreign:
            raise StorageError(
                f'The collection "{name}" in the MongoDB database "{db.name}" is not Scout\'s.',
                "Name a database for Scout alone in MONGODB_URI, as in mongodb://host/scout.",
            )
    # The format is raised last, so that a set-up which is cut short is done again.
    new = {"format": 1, "name": os.urandom(8).hex()}
    db.about.update_one(MARKER, {"$setOnInsert": new}, upsert=True)
    with pymongo.timeout(TRANSFER_SECONDS):
        db.records.create_index("changed")
    db.about.update_one(MARKER, {"$max": {"format": FORMAT}})
