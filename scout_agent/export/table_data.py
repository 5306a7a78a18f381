"""The keys that a table adds to a mission's JSON."""

from collections.abc import Mapping
from typing import Any

from scout_agent.report.blocks import Statement
from scout_agent.report.grid import NOT_RESEARCHED, is_researched, researched_table, status_of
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
                "given": {h.text: cell.text for h, cell in cells if not is_researched(h)},
                "evidence": _evidence(name, urls),
                "cells": {h.text: _cell(cell, urls) for h, cell in cells if is_researched(h)},
            }
        )
    return {"columns": [h.text for h in table.header if is_researched(h)], "rows": rows}


def _cell(cell: Statement, urls: Mapping[int, str]) -> dict[str, Any]:
    return {
        "value": cell.text if cell.quotes else "",
        "status": status_of(cell),
        "researched": bool(cell.quotes) or cell.text != NOT_RESEARCHED,
        "evidence": _evidence(cell, urls),
    }


def _evidence(cell: Statement, urls: Mapping[int, str]) -> list[dict[str, Any]]:
    return [{"url": urls[q.source], "quote": q.text, "page": q.page} for q in cell.quotes]
