"""How a mission divides its work: into steps of research, and into the sections of its report."""

from dataclasses import dataclass
from typing import Literal

OPENING = 0  # the section that answers the goal, above all others
LONGEST_QUERY = 400


@dataclass(frozen=True)
class Step:
    id: int
    question: str
    queries: tuple[str, ...] = ()  # "{2}" in one stands for the answer of step 2
    needs: tuple[int, ...] = ()
    origin: Literal["plan", "replan", "critic", "user"] = "plan"
    covers: tuple[str, ...] = ()  # its share of what an expert's answer must cover


@dataclass(frozen=True)
class Clarification:
    """A question that the Planner puts to whoever reviews its plan."""

    question: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlannedSection:
    id: int
    heading: str = ""
    aim: str = ""  # what it must deliver, and in what shape
    words: int = 0


@dataclass(frozen=True)
class Outline:
    """The argument of a report. Its first section is the opening."""

    title: str
    sections: tuple[PlannedSection, ...] = (PlannedSection(OPENING),)
    example: str = ""  # the one case, with its names, that every section uses
    open_questions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rewrite:
    section: int
    instruction: str
    is_error: bool = False  # the section is wrong or unsafe as it stands


@dataclass(frozen=True)
class Exchange:
    """One earlier turn of a thread."""

    asked: str
    answered: str = ""  # empty for a turn that gave a version of the report
