"""Writing a file so that a reader, a kill or a full disk finds all of the old one or the new."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def write_atomically(file: Path, data: bytes, mode: int = 0o600, keep_mode: bool = False) -> None:
    """By default only the user can read it. Raises OSError, and then leaves `file` as it was.

    A symbolic link stays, and what it points to is replaced. With `keep_mode`, `mode` is only
    for a file that is new.
    """
    file = Path(os.path.realpath(file))
    draft = file.with_name(f".{os.urandom(6).hex()}")
    try:
        draft.touch(mode=mode)
        if keep_mode and file.exists():
            shutil.copymode(file, draft)
        draft.write_bytes(data)
        draft.replace(file)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
