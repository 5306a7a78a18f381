"""Standing instructions: a person's SCOUT.md in the config folder, and a project's in its own."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scout_agent.errors import StorageError, UsageError
from scout_agent.files import write_atomically
from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings
from scout_agent.text.cleaning import clean

NAME = "SCOUT.md"
LONGEST = 10_000  # characters of one file; every prompt pays for them
FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
KEYS = ("docs", "web", "sites", "sources")
UNUSED = f"Not used from {NAME}: {{}}. Its front matter can name only {', '.join(KEYS)}."
REMEMBER = re.compile(
    r"(?:please,? )?remember(?: that\b| this ?[:,]|:)[\s:,]*(.*[^?])", re.IGNORECASE
)


@dataclass(frozen=True)
class Instructions:
    text: str = ""
    front_matter: dict[Any, Any] = field(default_factory=dict)


def personal_file(settings: Settings) -> Path:
    return settings.config_file.with_name(NAME)


def project_file(folder: str = "") -> Path:
    return Path(folder).expanduser().resolve() / NAME


def current_project(settings: Settings, folder: str = "") -> str:
    """The folder, by default the working one, if it has a SCOUT.md of its own."""
    file = project_file(folder)
    is_personal = file.parent == personal_file(settings).parent.resolve()
    return str(file.parent) if os.path.isfile(file) and not is_personal else ""  # noqa: PTH113 (never raises)


def with_instructions(request: MissionRequest, settings: Settings) -> MissionRequest:
    """A thread keeps its project. One that has none takes the working folder's."""
    project = current_project(settings, request.project)
    if request.project and not (project or request.thread):
        raise UsageError(f"There is no {project_file(request.project)}, so that is no project.")
    texts = [_read(_personal(settings)).text, _read_project(project).text if project else ""]
    instructions = "\n\n".join(filter(None, texts))
    return replace(request, instructions=instructions, project=project or request.project)


def with_project_sources(request: MissionRequest) -> tuple[MissionRequest, list[str]]:
    """The front matter fills in what a new mission leaves open. Also gives the keys passed over."""
    if not request.project:
        return request, []
    file, matter = project_file(request.project), _read_project(request.project).front_matter
    request = replace(request, sites=request.sites or _names(matter, "sites", file))
    if not (request.docs or request.sources):
        if not isinstance(web := matter.get("web", False), bool):
            raise UsageError(f"web in {file} must be true or false.")
        docs = tuple(_within(file, name) for name in _names(matter, "docs", file))
        sources = _names(matter, "sources", file)
        request = replace(request, docs=docs, sources=sources, web=request.web or web)
    return request, [str(key) for key in matter if key not in KEYS]


def in_use(request: MissionRequest, settings: Settings) -> str:
    """What the user is told. It names no path, since a report that is handed on may repeat it."""
    files = []
    if _read(_personal(settings)).text:
        files.append(
            f"the {NAME} that .env leads to" if settings.is_home_from_dotenv else f"your own {NAME}"
        )
    if request.project and current_project(settings, request.project):
        files.append(f"the {NAME} of the project “{Path(request.project).name}”")
    return f"Following {' and '.join(files)}." if files else ""


def line_to_remember(message: str) -> str:
    """What follows "Remember that", unless the message is a question or has several lines."""
    if not (asked := REMEMBER.fullmatch(message.strip())):
        return ""
    line = " ".join(asked[1].split())
    return line if re.search(r"\w", line) else ""


def remember(line: str, project: str, settings: Settings) -> Path:
    """Add it to the project's file or, with no project here, to the person's own."""
    project = project and current_project(settings, project)
    file = _own_file_of(project) if project else _personal(settings)
    text = _text(file).rstrip("\n")
    if f"- {line}" in text.splitlines():
        return file
    text = f"{text}\n- {line}\n".lstrip("\n")
    if len(text) > LONGEST:
        raise UsageError(f"{file} is full, at {LONGEST:,} characters.", "Shorten it first.")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(file, text.encode(), keep_mode=True)
    except OSError as error:
        raise StorageError(f"Cannot write {file}: {error.strerror}.") from None
    return file


def _personal(settings: Settings) -> Path:
    """A config folder that the working folder's .env has chosen is trusted as a project is."""
    file = personal_file(settings)
    return _own_file_of(str(file.parent)) if settings.is_home_from_dotenv else file


def _own_file_of(project: str) -> Path:
    """A project may be a stranger's, whose link would put any file of the user's in a prompt."""
    file = project_file(project)
    if not Path(os.path.realpath(file)).is_relative_to(file.parent):
        raise UsageError(f"{file} is a link to a file outside its folder.", "Copy the file in.")
    return file


def _read_project(project: str) -> Instructions:
    return _read(_own_file_of(project))


def _text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            saved = stream.read(4 * LONGEST + 4)
        text = saved.decode(json.detect_encoding(saved)) if len(saved) <= 4 * LONGEST else None
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeError:
        raise UsageError(f"{file} cannot be read.", "Save it as UTF-8.") from None
    if text is None or len(text) > LONGEST:
        hint = "Keep instructions in it, and name longer material under docs."
        raise UsageError(f"{file} has more than {LONGEST:,} characters.", hint)
    return clean(text.replace("\r\n", "\n"))


def _read(file: Path) -> Instructions:
    text = _text(file)
    if not (found := FRONT_MATTER.match(text)):
        return Instructions(text.strip())
    import yaml

    try:
        matter = yaml.safe_load(found[1]) or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        matter = None
    if not isinstance(matter, dict):
        hint = 'Write lines such as "docs: [notes, contracts]" between the two "---".'
        raise UsageError(f"The front matter of {file} cannot be read.", hint)
    return Instructions(text[found.end() :].strip(), matter)


def _names(matter: dict[Any, Any], key: str, file: Path) -> tuple[str, ...]:
    value = matter.get(key) or []
    names = value if isinstance(value, list) else [value]
    # YAML reads the name of a folder such as 2024 as a number.
    if not all(isinstance(name, str | int) and str(name).strip() for name in names):
        raise UsageError(f"{key} in {file} must be a name or a list of names.")
    return tuple(map(str, names))


def _within(file: Path, name: str) -> str:
    # Asked of the name first: on Windows, a look at \\host\share connects to it.
    for locate in (os.path.normpath, os.path.realpath):
        path = Path(locate(file.parent / name))
        if name.startswith("~") or not path.is_relative_to(file.parent):
            hint = "Give it with --docs instead."
            raise UsageError(f"{file} names {name}, which is outside its folder.", hint)
    if any(part.startswith(".") for part in path.relative_to(file.parent).parts):
        raise UsageError(f"{file} names {name}, which is hidden.", "Give it with --docs instead.")
    if not path.exists():
        raise UsageError(f"{file} names {name}, and there is no such file or folder.")
    return str(path)
