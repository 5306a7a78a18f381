"""What the roles ask of each other: steps of research, and objections to a draft."""

from dataclasses import dataclass
from typing import Literal

from scout_agent.report.edits import Place

LONGEST_QUERY = 400


@dataclass(frozen=True)
class Step:
    id: int
    question: str
    queries: tuple[str, ...] = ()  # "{2}" in one stands for the answer of step 2
    needs: tuple[int, ...] = ()
    origin: Literal["plan", "replan", "critic", "user"] = "plan"
    covers: tuple[str, ...] = ()  # its share of what an expert's answer must cover
    reads_all: bool = False  # it is about each of the user's documents


@dataclass(frozen=True)
class Clarification:
    """A question that the Planner puts to whoever reviews its plan."""

    question: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Objection:
    text: str
    place: Place | None = None
    is_error: bool = False  # the draft is wrong or unsafe as it stands


@dataclass(frozen=True)
class Exchange:
    """One earlier turn of a thread."""

    asked: str
    answered: str = ""  # empty for a turn that gave a version of the report
