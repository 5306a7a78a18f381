"""What a typed message asks for besides its words: paths, `@` names and pasted text."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scout_agent.sources.formats.names import is_document, is_secret

WEB = "web"
# Code in backticks is only spoken of. A terminal quotes a dropped file, or escapes its spaces.
WORD = re.compile(r"""`[^`]*`|(?<!\w)@?(?:"[^"\n]+"|'[^'\n]+')(?!\w)|(?:\\ |[^\s(])+""")
# These are taken by name alone. "README.md" or "package.json" is as often a question's subject.
PAPERWORK = (".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".ods", ".csv", ".tsv", ".parquet")
SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/", "/var/")  # asked about, as a rule


@dataclass
class Message:
    text: str = ""
    docs: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    web: bool = False
    pasted: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.text or self.docs or self.sources or self.web)


def read_message(typed: str, pastes: Mapping[str, str], servers: Collection[str]) -> Message:
    """`pastes` is keyed by the words that stand for each. A paste alone is the message itself."""
    if typed.strip() in pastes:
        return Message(pastes[typed.strip()].strip())
    message = Message(pasted=[text for stand_in, text in pastes.items() if stand_in in typed])
    rest = []  # the words that name no source

    def take(found: re.Match[str]) -> str:
        word = found[0].rstrip(".,;:!?)")
        name, stop = word.removeprefix("@"), found[0][len(word) :]
        if word == f"@{WEB}":
            message.web, name = True, "the web"
        elif word.startswith("@") and name in servers:
            message.sources.append(name)
        elif path := _path_in(word):
            message.docs.append(str(path))
            name = path.name  # the folders above it are no part of the question
        else:
            rest.append(word)
            return found[0]
        return name + stop

    text = WORD.sub(take, typed).strip()
    message.text = text if rest else ""
    return message


def _path_in(word: str) -> Path | None:
    """Unless `@` asks for it, only what is plainly meant to be read: it goes to the model."""
    name = word.removeprefix("@").strip("\"'").replace("\\ ", " ")
    try:
        path = Path(name).expanduser().resolve()
        if not (name.strip(os.sep) and path.exists()):
            return None
    except (OSError, RuntimeError, ValueError):
        return None  # too long, or with a character that no path can hold
    if word.startswith("@"):
        return path
    is_hidden = any(part.startswith(".") for part in path.parts)
    if is_hidden or is_secret(path.name) or name.startswith(SYSTEM):
        return None
    if path.is_dir():
        is_named = Path(name).name not in ("", "..", "~") and len(path.parts) > 2
        return path if os.sep in name and is_named else None
    is_named = os.sep in name and bool(path.suffix) and is_document(path.name)
    return path if is_named or path.suffix.lower() in PAPERWORK else None


def completion(line: str, servers: Collection[str]) -> str:
    """The rest of the path or the `@` name that ends the line."""
    word = re.split(r"(?<!\\) ", line)[-1]
    typed = word.removeprefix("@").replace("\\ ", " ")
    if word.startswith("@") and typed:
        if names := [name for name in (WEB, *servers) if name.startswith(typed)]:
            return names[0].removeprefix(typed)
    elif os.sep not in typed:
        return ""
    return rest_of_path(typed).replace(" ", "\\ ")


def rest_of_path(typed: str) -> str:
    """As far as all its matches agree."""
    folder, separator, start = typed.rpartition(os.sep)
    try:
        entries = Path(folder + separator).expanduser().iterdir()
        paths = [path for path in entries if path.name.startswith(start)]
    except (OSError, RuntimeError, ValueError):
        return ""  # the mission names what is wrong with a path, once it is whole
    shared = os.path.commonprefix([path.name for path in paths])  # noqa: RUF071 - letter by letter
    if len(paths) == 1 and paths[0].is_dir():
        shared += os.sep
    return shared[len(start) :]
