"""The Repairer: mends the statements of a section that failed their check."""

from collections.abc import Mapping, Sequence

from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.report import marks
from scout_agent.report.blocks import Statement
from scout_agent.roles.material import Material
from scout_agent.roles.prompting import fitted


class Fix(Shape):
    n: int
    text: str = ""


class Fixes(Shape):
    fixes: list[Fix] = []


async def repair(
    statements: Sequence[Statement],
    faults: Mapping[str, str],
    goal: str,
    material: Material,
    model: Model,
) -> dict[str, str]:
    """New Markdown, by id, for the statements that it changes; empty to delete one."""
    lines = []
    for number, statement in enumerate(statements, 1):
        lines.append(f"{number}. {_as_written(statement)}")
        if statement.id in faults:
            lines.append(f"   FAILED: {faults[statement.id]}")
    messages = fitted("repairer", "evidence", material.text, goal=goal, draft="\n".join(lines))
    given = await model.ask_for(Fixes, Request("repairer", messages))
    fixes = (fix for fix in given.fixes if 1 <= fix.n <= len(statements))
    return {statements[fix.n - 1].id: fix.text for fix in fixes}


def _as_written(statement: Statement) -> str:
    if statement.kind == "code":
        return f"\n``` [{marks.references(statement)}]\n{statement.text}\n```"
    place = ", ".join(filter(None, (statement.row, statement.column)))
    return f"(cell {place}) {marks.marked(statement)}" if place else marks.marked(statement)
