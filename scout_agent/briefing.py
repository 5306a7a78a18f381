"""A brief is checked before anything is stored or paid for."""

import re
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from scout_agent.errors import UsageError
from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings
from scout_agent.sources.guard import domain_of
from scout_agent.text.cleaning import clean

MAX_GOAL = 10_000
RANGES = {
    "max_steps": (1, 20),
    "parallel": (1, 12),
    "words": (30, 10_000),
    "max_cost": (1e-6, 1e9),
    "max_time": (1, 1e9),
}


def checked(brief: MissionRequest, settings: Settings) -> MissionRequest:
    goal = clean(str(brief.goal).replace("\r\n", "\n")).removeprefix("\ufeff").strip()
    if not goal:
        raise UsageError("The goal is empty.", "Give a question to research.")
    if len(goal) > MAX_GOAL:
        hint = "Pass long material with --docs."
        raise UsageError(f"The goal has {len(goal):,} characters; the limit is {MAX_GOAL:,}.", hint)
    docs = tuple(str(Path(path).expanduser().absolute()) for path in brief.docs)
    try:
        brief = TypeAdapter(MissionRequest).validate_python(
            asdict(replace(brief, goal=goal, docs=docs))
        )
    except ValidationError as error:
        raise UsageError("{loc[0]}: {msg}.".format(**error.errors()[0])) from None
    for name, (least, most) in RANGES.items():
        if (value := getattr(brief, name)) is not None and not least <= value <= most:
            raise UsageError(f"--{name.replace('_', '-')} must be from {least:g} to {most:g}.")
    if missing := [path for path in docs if not Path(path).exists()]:
        raise UsageError(f"There is no file or folder {missing[0]}.")
    require_services(brief, settings)
    return replace(brief, sites=_domains(brief.sites), exclude_sites=_domains(brief.exclude_sites))


def require_services(brief: MissionRequest, settings: Settings) -> None:
    if brief.use_model:
        settings.require_model()
        if brief.max_cost and not any(settings.prices):
            hint = "Set SCOUT_PRICE_INPUT and SCOUT_PRICE_OUTPUT."
            raise UsageError("--max-cost needs this model's prices.", hint)
    if brief.uses_web:
        settings.require_search()


def _domains(given: tuple[str, ...]) -> tuple[str, ...]:
    names = [name for entry in given for name in entry.replace(",", " ").split()]
    if wrong := [name for name in names if not re.search(r"\w\.\w|^localhost$|:", domain_of(name))]:
        raise UsageError(f"{wrong[0]!r} is not a domain.", "Give one such as example.org.")
    return tuple(map(domain_of, names))
