"""Writing a file so that a reader, a kill or a full disk finds all of the old one or the new."""

import os
from contextlib import suppress
from pathlib import Path


def write_atomically(file: Path, data: bytes, mode: int = 0o600) -> None:
    """By default only the user can read it. Raises OSError, and then leaves `file` as it was."""
    draft = file.with_name(f".{os.urandom(6).hex()}")
    try:
        draft.touch(mode=mode)
        draft.write_bytes(data)
        draft.replace(file)
    except OSError:
        with suppress(OSError):
            draft.unlink()
        raise
