"""The tools' parameters, each with what the calling model is told of it."""

from typing import Annotated

from pydantic import Field

from scout_agent.export.files import FORMATS
from scout_agent.journal import request

Names = tuple[str, ...]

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

Docs = Annotated[Names, Field(description="Local files and folders, read instead of the web")]
Sources = Annotated[Names, Field(description="Servers in the user's mcp.json, instead of the web")]
Web = Annotated[bool, Field(description="Search the web as well as `docs` and `sources`")]
Papers = Annotated[bool, Field(description="Also search scholarly indexes")]
Sites = Annotated[Names, Field(description="Read only these domains")]
ExcludedSites = Annotated[Names, Field(description="Never read these domains")]
Recent = Annotated[request.Recent | None, Field(description="Search only pages as new as this")]

Depth = Annotated[request.Depth, Field(description="How much to research and to write")]
Language = Annotated[str, Field(description="Of the report; by default the goal's")]
Words = Annotated[int | None, Field(description="About how long the report should be")]
Strict = Annotated[bool, Field(description="Publish nothing from the model's memory unconfirmed")]
MaxSteps = Annotated[int | None, Field(description="The most steps of research")]
Parallel = Annotated[int | None, Field(description="How many steps run at once")]
MaxCost = Annotated[float | None, Field(description="The most to spend, in the model's currency")]
MaxTime = Annotated[float | None, Field(description="The most seconds to take")]
UseModel = Annotated[bool, Field(description="False works from quotes alone, at no cost")]
UseMemory = Annotated[bool, Field(description="Recall what earlier missions found")]

Wait = Annotated[float, Field(ge=0, description="Seconds to wait for the result")]
Quotes = Annotated[bool, Field(description="Also return each claim with its quotes")]
