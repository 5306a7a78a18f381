"""What a mission is asked to do."""

from dataclasses import dataclass
from typing import Literal

from scout_agent.journal.table import Original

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
    web: bool = False  # with `docs` or `sources`: use the web as well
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
    kind: Literal["research", "ask", "restore", "refresh", "table"] = "research"
    parent: str = ""  # the mission that a turn or a refresh starts from
    thread: str = ""  # the first mission of its thread; empty in that one, and in format 1
    columns: tuple[str, ...] = ()  # of a table, each "NAME" or "NAME: question"
    rows: tuple[tuple[str, ...], ...] = ()  # each a name, then the rows file's other cells
    header: tuple[str, ...] = ()  # of the rows file
    originals: tuple[tuple[Original, ...], ...] = ()  # the numbers, formats and links of `rows`
    rows_file: str = ""
    rows_doubts: tuple[str, ...] = ()  # what was ambiguous in it, or left out
    follows_table: bool = False  # it is a turn or a refresh in a table's thread
    is_challenge: bool = False  # the goal holds a sentence of the report, not the user's own words
    strict: bool = False  # publish no unconfirmed statement
    sources: tuple[str, ...] = ()  # MCP servers, by their names in mcp.json
    instructions: str = ""  # the user's standing instructions
    project: str = ""  # the folder whose SCOUT.md it follows
    shuns_model: bool = False  # its thread was given private sources with no model, and keeps so
    rivals: tuple[str, ...] = ()  # versions made beside its own line, of which the user was told

    @property
    def inputs(self) -> tuple[str, ...]:
        """The user's files and folders, which no export may overwrite."""
        return (*self.docs, self.rows_file) if self.rows_file else self.docs

    @property
    def has_private_sources(self) -> bool:
        """Known before any is opened; each source then says so of itself."""
        return bool(self.docs or self.sources or self.rows_file)

    @property
    def uses_web(self) -> bool:
        return self.web or not (self.docs or self.sources)

    @property
    def recalls(self) -> bool:
        """A refresh must rest on today's pages alone."""
        return self.use_memory and self.kind != "refresh"
