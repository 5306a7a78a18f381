"""The keys that a table adds to a mission's JSON."""

from collections.abc import Mapping
from typing import Any

from scout_agent.report.blocks import Statement
from scout_agent.report.grid import (
    NOT_CALCULATED,
    NOT_RESEARCHED,
    is_researched,
    researched_table,
    status_of,
)
from scout_agent.report.report import Report


def table_data(report: Report) -> dict[str, Any]:
    if not (table := researched_table(report)):
        return {}
    urls = {source.id: source.url for source in report.sources}
    rows = []
    for name, *rest in table.rows:
        cells = list(zip(table.header[1:], rest, strict=True))
        rows.append(
            {
                "name": name.text,
                "given": {h.text: cell.text for h, cell in cells if not cell.column},
                "evidence": _evidence(name, urls),
                "cells": {h.text: _cell(cell, urls) for h, cell in cells if is_researched(h)},
            }
        )
    return {"columns": [h.text for h in table.header if is_researched(h)], "rows": rows}


def _cell(cell: Statement, urls: Mapping[int, str]) -> dict[str, Any]:
    if not cell.column:  # the user's own, in a column that was partly filled
        return {"value": cell.text, "status": "found", "researched": False, "evidence": []}
    data = {
        "value": "" if cell.kind == "label" else cell.text,
        "status": status_of(cell),
        "researched": bool(cell.quotes) or cell.text != NOT_RESEARCHED,
        "evidence": _evidence(cell, urls),
    }
    if cell.calculations:
        [working] = cell.calculations
        inputs = {given.name: given.value for given in working.inputs}
        return data | {"formula": working.formula, "inputs": inputs}
    if cell.text.startswith(NOT_CALCULATED):
        return data | {"reason": cell.text.partition(": ")[2]}
    return data


def _evidence(cell: Statement, urls: Mapping[int, str]) -> list[dict[str, Any]]:
    return [{"url": urls[q.source], "quote": q.text, "page": q.page} for q in cell.quotes]
