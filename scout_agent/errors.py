"""The failures that are not bugs, and the exit codes they end in."""

from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    NO_REPORT = 1
    USAGE = 2
    PARTIAL = 3
    INTERRUPTED = 130


class ScoutError(Exception):
    """A problem that the user can mend; `hint` says how."""

    exit_code = Exit.NO_REPORT

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message, self.hint = message, hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class UsageError(ScoutError):
    """A wrong argument or setting, a refused key included."""

    exit_code = Exit.USAGE


class StorageError(ScoutError):
    """A journal or a store cannot be read or written."""


class ModelError(ScoutError):
    """The model gave no usable reply, retries included."""


class TooLong(ModelError):
    """A prompt does not fit the model, or a JSON reply does not fit its room: ask in parts."""


class SourceError(ScoutError):
    """A search or a page gave nothing; in a mission this is an observation for the model."""
