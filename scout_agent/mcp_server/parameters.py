"""The tools' parameters, each with what the calling model is told of it."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any, TypeVar

from pydantic import Field

from scout_agent.export.files import FORMATS
from scout_agent.journal import request

WITHOUT_MODEL = "False works from quotes alone, at no cost"
Names = tuple[str, ...]
Method = TypeVar("Method", bound=Callable[..., Any])

Goal = Annotated[str, Field(description="The question, with all that is known to matter")]
Message = Annotated[str, Field(description="A question about the report, or a change to it")]
Id = Annotated[str, Field(description='As an earlier call gave it, or "last"')]
Rows = Annotated[Names, Field(description="The things to compare; by default research finds them")]
Columns = Annotated[
    Names,
    Field(
        description='Each is "NAME", "NAME: question", or "NAME = SQL expression" over the others'
    ),
]
DataFiles = Annotated[Names, Field(description="Spreadsheets, CSV files, or folders of them")]
Sql = Annotated[str, Field(description="One SELECT, in DuckDB's SQL; empty lists the tables")]
Markdown = Annotated[str, Field(description="The report, with its links or its source list")]
Format = Annotated[str, Field(description=f"One of {', '.join(FORMATS)}")]
Folder = Annotated[str, Field(min_length=1, description="Where to put the file")]
Citations = Annotated[str, Field(description="brief, full or none; by default the format's own")]
Title = Annotated[str, Field(description="In place of the report's own")]
Search = Annotated[str, Field(description="The words to look for")]
Limit = Annotated[int, Field(description="The most results to return")]
UseModel = Annotated[bool, Field(description=WITHOUT_MODEL)]
Wait = Annotated[float, Field(ge=0, description="Seconds to wait for the result")]
Quotes = Annotated[bool, Field(description="Also return each claim with its quotes")]

# The fields of a `MissionRequest` that a tool may take, each with its type.
WHERE_TO_LOOK: dict[str, tuple[Any, str]] = {
    "docs": (Names, "Local files and folders, read instead of the web"),
    "sources": (Names, "Servers in the user's mcp.json, instead of the web"),
    "web": (bool, "Search the web as well as `docs` and `sources`"),
    "papers": (bool, "Also search scholarly indexes"),
    "sites": (Names, "Read only these domains"),
    "exclude_sites": (Names, "Never read these domains"),
}
OPTIONS: dict[str, tuple[Any, str]] = {
    "depth": (request.Depth, "How much to research and to write"),
    **WHERE_TO_LOOK,
    "recent": (request.Recent | None, "Search only pages as new as this"),
    "language": (str, "Of the report; by default the goal's"),
    "words": (int | None, "About how long the report should be"),
    "strict": (bool, "Publish nothing from the model's memory unconfirmed"),
    "max_steps": (int | None, "The most steps of research"),
    "parallel": (int | None, "How many steps run at once"),
    "max_cost": (float | None, "The most to spend, in the model's currency"),
    "max_time": (float | None, "The most seconds to take"),
    "use_model": (bool, WITHOUT_MODEL),
    "use_memory": (bool, "Recall what earlier missions found"),
}


def with_options(*names: str) -> Callable[[Method], Method]:
    """Shows clients these options in place of the tool's `**options`."""

    def extend(tool: Method) -> Method:
        declared = signature(tool)
        own = [p for p in declared.parameters.values() if p.kind != p.VAR_KEYWORD]
        tool.__signature__ = declared.replace(parameters=[*own, *map(_option, names)])  # type: ignore[attr-defined]
        return tool

    return extend


def _option(name: str) -> Parameter:
    type_, description = OPTIONS[name]
    default = getattr(request.MissionRequest, name)
    annotation: Any = Annotated[type_, Field(description=description)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
