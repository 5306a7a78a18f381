"""A mission's request is checked before anything is stored or paid for."""

import os
import re
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from scout_agent.errors import UsageError
from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings
from scout_agent.settings.servers import servers_named
from scout_agent.sources.guard import domain_of
from scout_agent.text.cleaning import clean
from scout_agent.workflows.table.request import with_table

MAX_GOAL = 10_000
RANGES = {
    "max_steps": (1, 40),
    "parallel": (1, 16),
    "words": (30, 10_000),
    "max_cost": (1e-6, 1e9),
    "max_time": (1, 1e9),
}


def checked(request: MissionRequest, settings: Settings) -> MissionRequest:
    goal = clean(str(request.goal).replace("\r\n", "\n")).removeprefix("\ufeff").strip()
    if not goal:
        raise UsageError("The goal is empty.", "Give a question to research.")
    if len(goal) > MAX_GOAL:
        hint = "Pass long material with --docs."
        raise UsageError(f"The goal has {len(goal):,} characters; the limit is {MAX_GOAL:,}.", hint)
    docs = tuple(map(_document, request.docs))
    try:
        request = TypeAdapter(MissionRequest).validate_python(
            asdict(replace(request, goal=goal, docs=docs))
        )
    except ValidationError as error:
        raise UsageError("{loc[0]}: {msg}.".format(**error.errors()[0])) from None
    for name, (least, most) in RANGES.items():
        if (value := getattr(request, name)) is not None and not least <= value <= most:
            raise UsageError(f"--{name.replace('_', '-')} must be from {least:g} to {most:g}.")
    if request.papers and not request.uses_web:
        raise UsageError("--papers searches the web, and --docs alone never does.", "Add --web.")
    if request.kind == "table":
        request = with_table(request)
    elif request.columns or request.rows:
        raise UsageError("Only a table has rows and columns.", "Use scout_agent.table().")
    return replace(
        request, sites=_domains(request.sites), exclude_sites=_domains(request.exclude_sites)
    )


def require_services(request: MissionRequest, settings: Settings) -> None:
    if request.use_model:
        settings.require_model()
        if request.max_cost and not any(settings.prices):
            hint = "Set SCOUT_PRICE_INPUT and SCOUT_PRICE_OUTPUT."
            raise UsageError("--max-cost needs this model's prices.", hint)
    if request.uses_web:
        settings.require_search()
    servers_named(request.sources, settings)


def _document(given: str) -> str:
    if not str(given).strip():
        raise UsageError("--docs names no file or folder.", 'For the working folder, give ".".')
    path = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 (never raises)
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise UsageError(f"There is no file or folder {path}.")
    return str(path)


def _domains(given: tuple[str, ...]) -> tuple[str, ...]:
    names = [name for entry in given for name in entry.replace(",", " ").split()]
    if wrong := [name for name in names if not re.search(r"\w\.\w|^localhost$|:", domain_of(name))]:
        raise UsageError(f"{wrong[0]!r} is not a domain.", "Give one such as example.org.")
    return tuple(map(domain_of, names))
