"""Reading and deleting a mission's folder, with errors that name the file."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scout_agent.errors import StorageError
from scout_agent.journal.events import Event
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.memory import Memory


@contextmanager
def reading(folder: MissionFolder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot read {folder.journal}: {error.strerror}.") from None


def load(folder: MissionFolder) -> tuple[AgentState, list[Event]]:
    with reading(folder):
        state, events = folder.load()
    if state.id != folder.path.name:
        raise StorageError(f"{folder.journal} belongs to mission {state.id}.", "Rename its folder.")
    return state, events


def journal_size(missions: Path, id: str) -> int | None:
    """None if there is no journal, and -1 if it cannot be told."""
    try:
        # Path objects would double the time that ten thousand missions take.
        return os.stat(f"{missions}/{id}/journal.jsonl").st_size  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return -1


def forget_documents(folder: MissionFolder, memory: Memory) -> None:
    """Drop what is cached of the documents that the mission read."""
    if not (memory.record_state(folder.path.name).private and folder.journal.exists()):
        return
    try:
        paths = load(folder)[0].request.docs
    except StorageError as error:
        memory.warn(f"{error} Any documents that it read stay in their index.")
        return
    if paths:
        from scout_agent.sources.connectors import data_cache, documents

        documents.forget_documents(paths, memory.settings.cache_dir)
        data_cache.forget_data(paths, memory.settings.cache_dir)


def erase(folder: MissionFolder, memory: Memory) -> None:
    """What is left here of a mission that has a tombstone."""
    forget_documents(folder, memory)
    delete(folder)


def delete(folder: MissionFolder) -> None:
    shutil.rmtree(folder.path, ignore_errors=True)
    if folder.path.exists():
        raise StorageError(f"Cannot delete {folder.path}.", "Check its permissions.")
