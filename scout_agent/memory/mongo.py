"""The shared store: one MongoDB document per record, with the mission's journal packed into it."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from time import monotonic
from typing import Any

import pymongo
from pymongo import errors
from pymongo.database import Database
from pymongo.synchronous import monitor

from scout_agent.errors import StorageError
from scout_agent.memory.records import FORMAT, Record, refuse_newer
from scout_agent.settings import Settings

Document = dict[str, Any]
PATIENCE_MS = 1500
TRANSFER_SECONDS = 20  # for one batch, once the server has answered
PAUSE_SECONDS = 2
BAD_ADDRESS_SECONDS = 600
BATCH = 500
DUPLICATE_KEY = 11000


class MongoStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: pymongo.MongoClient[Document] | None = None
        self._failed_at: float | None = None
        # At exit the driver would wait half a second for its daemon threads to wake and stop.
        if hook := getattr(monitor, "_shutdown_resources", None):
            atexit.unregister(hook)

    @property
    def is_worth_trying(self) -> bool:
        """After a failure the driver watches the server in the background, at no cost to us."""
        if self._failed_at is None:
            return True
        waited = monotonic() - self._failed_at
        if self._client is None:
            return waited > BAD_ADDRESS_SECONDS
        return waited > PAUSE_SECONDS and self._client.topology_description.has_writable_server()

    def greet(self) -> tuple[str, float]:
        """The name that this database was given when Scout first used it, and its clock."""
        with self._reaching() as db:
            wanted = {"format": 1, "name": 1, "now": "$$NOW"}
            while not (about := db.about.find_one({"_id": "scout"}, wanted)):
                db.records.create_index("changed")
                first = {"$setOnInsert": {"format": FORMAT, "name": os.urandom(8).hex()}}
                db.about.update_one({"_id": "scout"}, first, upsert=True)
            refuse_newer(about["format"], f'The MongoDB database "{db.name}"')
            return about["name"], about["now"].timestamp()

    def changed_since(self, moment: float) -> Iterator[list[Document]]:
        with self._reaching() as db:
            newer = {"changed": {"$gte": datetime.fromtimestamp(moment, UTC)}}
            with db.records.find(newer, {"journal": 0}, batch_size=BATCH) as cursor:
                while cursor.alive:
                    with pymongo.timeout(TRANSFER_SECONDS):
                        batch = cursor.to_list(BATCH)
                    yield batch

    def send(self, parcels: list[tuple[Record, bytes]]) -> None:
        writes = [
            pymongo.UpdateOne(
                {"_id": record.id, "version": {"$lt": record.version}},
                {"$set": {**asdict(record), "journal": journal}, "$currentDate": {"changed": True}},
                upsert=True,
            )
            for record, journal in parcels
        ]
        with self._reaching() as db, pymongo.timeout(TRANSFER_SECONDS):
            try:
                db.records.bulk_write(writes, ordered=False)
            except errors.BulkWriteError as error:
                # A duplicate key means that the same version is there already, or a later one.
                if {fault["code"] for fault in error.details["writeErrors"]} != {DUPLICATE_KEY}:
                    raise

    def journal(self, mission: str) -> bytes:
        with self._reaching() as db, pymongo.timeout(TRANSFER_SECONDS):
            found = db.records.find_one({"_id": mission}, {"journal": 1}) or {}
            return bytes(found.get("journal", b""))

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
        self._client = self._failed_at = None

    @contextmanager
    def _reaching(self) -> Iterator[Database[Document]]:
        try:
            if self._client is None:
                self._client = pymongo.MongoClient(
                    self._settings.mongodb_uri.get_secret_value(),
                    serverSelectionTimeoutMS=PATIENCE_MS,
                    connectTimeoutMS=PATIENCE_MS,
                    socketTimeoutMS=PATIENCE_MS,
                    heartbeatFrequencyMS=PAUSE_SECONDS * 1000,
                    serverMonitoringMode="poll",
                    retryReads=False,
                    retryWrites=False,
                    tz_aware=True,
                )
            yield self._client.get_default_database("scout")
        except (errors.PyMongoError, ValueError, OSError) as error:
            self._failed_at = monotonic()
            raise self._explain(error) from None
        self._failed_at = None

    def _explain(self, error: Exception) -> StorageError:
        """The driver's own words are left out where they may hold pieces of the address."""
        if isinstance(error, errors.ConnectionFailure | errors.ExecutionTimeout):
            hint = "Check MONGODB_URI, and on Atlas the list of allowed addresses."
            return StorageError("MongoDB cannot be reached.", hint)
        if isinstance(error, errors.OperationFailure):
            fault = ((error.details or {}).get("writeErrors") or [error.details or {}])[0]
            reason = self._settings.redact(str(fault.get("errmsg", error.code)))[:200].rstrip(".")
            hint = "Check the user and password in MONGODB_URI, and the space left."
            return StorageError(f"MongoDB refused: {reason}.", hint)
        hint = "Check its host, and percent-encode signs such as @ and / in the password."
        return StorageError("MONGODB_URI is not a usable MongoDB address.", hint)
