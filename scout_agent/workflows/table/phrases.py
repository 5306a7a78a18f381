"""The changes to a table that are understood with no model."""

import re
from collections.abc import Callable
from functools import partial

from scout_agent.journal.table import Column, TablePlan
from scout_agent.roles.amender import Amendment, Renaming
from scout_agent.roles.tabulator import ProposedChart, ProposedColumn, ProposedSorting

Says = Callable[[str], re.Match[str] | None]
REMOVE = "(?:remove|drop|delete)"
DESCENDING = r"desc(?:ending)?|(?:largest|highest|newest|latest) first"
ASCENDING = r"asc(?:ending)?|(?:smallest|lowest|oldest|earliest) first"


def amendment_in(message: str, plan: TablePlan) -> Amendment:
    """Empty if the message is none of the phrases. Its names are not looked up."""

    says = partial(_matching, message)
    return _of_contents(says) or _of_form(says, plan) or Amendment()


def _matching(message: str, pattern: str) -> re.Match[str] | None:
    return re.fullmatch(rf"(?is)(?:please )?{pattern}", message.strip())


def _of_contents(says: Says) -> Amendment | None:
    if found := says(rf"(keep|{REMOVE})(?: only)?(?: the)?(?: rows)? where (.+?)\.?"):
        is_kept = found[1].lower() == "keep"
        return Amendment(keep_where=found[2]) if is_kept else Amendment(drop_where=found[2])
    if found := says(r"add (?:an? |the )?columns?:? +(.+?)\.?"):
        return Amendment(columns=list(map(_column, _names(found[1]))))
    if found := says(r"add (?:an? |the )?rows?:? +(.+?)\.?"):
        return Amendment(rows=_names(found[1]))
    if found := says(rf"{REMOVE} (?:the )?columns?:? +(.+?)\.?"):
        return Amendment(drop_columns=_names(found[1]))
    if found := says(rf"{REMOVE} (?:the )?rows?:? +(.+?)\.?"):
        return Amendment(drop_rows=_names(found[1]))
    return None


def _of_form(says: Says, plan: TablePlan) -> Amendment | None:
    if says(rf"{REMOVE} (?:the )?charts?\.?"):
        return Amendment(drop_charts=True)
    if found := says(r"(?:sort|order)(?: it| them| the table| the rows)? by (.+?)\.?"):
        return Amendment(sort=list(map(_sorting, _names(found[1]))))
    if found := says(r"rename (?:the )?(?:column |row )?(.+?) to (.+?)\.?"):
        return Amendment(rename=[Renaming(old=_bare(found[1]), new=_bare(found[2]))])
    if found := says(r"move (?:the )?(?:column )?(.+?) (before|after) (.+?)\.?"):
        moved, other = _bare(found[1]), _bare(found[3])
        rest = [heading for heading in plan.headings if heading != plan.heading(moved)]
        if plan.heading(other) not in rest:
            return Amendment(order=[moved, other])
        place = rest.index(plan.heading(other)) + (found[2].lower() == "after")
        return Amendment(order=[*rest[:place], moved, *rest[place:]])
    if found := says(r"look again(?: (?:at|for) (.+?))?\.?"):
        return Amendment(again=_names(found[1] or plan.header[0]))
    if found := says(r"(?:add an? )?(?:(bar|line|scatter) )?chart (?:of )?(.+?)\.?"):
        chart = {"form": (found[1] or "bar").lower(), "y": _names(found[2])}
        return Amendment(chart=ProposedChart.model_validate(chart))
    return None


def _names(text: str) -> list[str]:
    return [_bare(name) for name in re.split(r"[;\n]", text) if name.strip(" :")]


def _bare(name: str) -> str:
    return re.sub(r'^["“]([^"]+)["”]$', r"\1", name.strip())


def _column(typed: str) -> ProposedColumn:
    column = Column.parse(typed)
    # A wrong formula is refused when the change is made, in words for the user.
    return ProposedColumn.model_construct(
        name=column.name, question=column.question, formula=column.formula
    )


def _sorting(typed: str) -> ProposedSorting:
    found = re.fullmatch(rf"(?is)(.+?)(?:,? (?:({DESCENDING})|{ASCENDING}))?", typed)
    assert found
    return ProposedSorting(column=_bare(found[1]), descending=bool(found[2]))
