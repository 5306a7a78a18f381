"""What a mission is asked to do, and the steps and sections it is divided into."""

from dataclasses import dataclass
from typing import Literal

Depth = Literal["quick", "standard", "deep"]
Recent = Literal["day", "week", "month", "year"]


@dataclass(frozen=True)
class MissionRequest:
    """The goal and the options of `scout run`; None means the depth's own value."""

    goal: str
    depth: Depth = "standard"
    max_steps: int | None = None
    parallel: int | None = None
    words: int | None = None
    docs: tuple[str, ...] = ()
    web: bool = False  # with `docs`: use the web as well
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    recent: Recent | None = None
    language: str = ""
    max_cost: float | None = None
    max_time: float | None = None
    papers: bool = False  # search scholarly indexes as well
    use_model: bool = True
    use_memory: bool = True
    review_plan: bool = False
    kind: Literal["research", "ask", "refresh", "table"] = "research"
    parent: str = ""  # the mission that a turn or a refresh starts from
    thread: str = ""  # the first mission of its thread; empty in that one, and in format 1
    follows: str = ""  # that mission's goal, which a follow-up question may lean on

    @property
    def uses_web(self) -> bool:
        return self.web or not self.docs


@dataclass(frozen=True)
class Step:
    id: int
    question: str
    queries: tuple[str, ...] = ()
    needs: tuple[int, ...] = ()
    origin: Literal["plan", "replan", "critic", "user"] = "plan"
    section: int | None = None  # for a critic's gap: the section that its notes go to


@dataclass(frozen=True)
class Section:
    """One writer's share of the report. Section 0 is the opening answer."""

    id: int
    heading: str
    notes: tuple[int, ...]
    shape: Literal["prose", "list", "table"] = "prose"
    aim: str = ""


@dataclass(frozen=True)
class Outline:
    title: str
    sections: tuple[Section, ...]
    open_questions: tuple[str, ...] = ()
    # The fixed headings, in the report's language.
    questions_heading: str = "Open questions"
    sources_heading: str = "Sources"
    questions_lead: str = "Not settled by the sources that were read:"
