"""A mission as the JSON that `--json` prints."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from scout_agent.export.captions import Citations, worked
from scout_agent.export.markdown import to_markdown
from scout_agent.export.table_data import table_data
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Chart, Code, Statement
from scout_agent.report.charts import plot_of
from scout_agent.report.evidence import Calculation, Quote, Source
from scout_agent.report.report import Report

Json = dict[str, Any]


def to_bytes(state: AgentState, citations: Citations = "brief") -> bytes:
    return f"{json.dumps(to_data(state, citations), ensure_ascii=False, indent=2)}\n".encode()


def to_data(state: AgentState, citations: Citations = "brief") -> Json:
    report = state.report or Report("", (), (), "model" if state.model else "digest")
    return {
        "id": state.id,
        "goal": state.request.goal,
        "parent": state.request.parent or None,
        "thread": state.thread,
        "status": state.status,
        "reason": state.reason,
        "mode": report.mode,
        "model": state.model or None,
        "markdown": to_markdown(report, citations) if state.report else "",
        "score": state.score,
        "gaps": list(state.critique.gaps) if state.critique else [],
        "sources": [_source(n, source) for n, source in enumerate(report.sources, 1)],
        **_statements(report),
        "notices": [{"text": notice.text} for notice in state.notices],
        "removed": list(map(asdict, report.removed)),
        "changed": report.changed if state.request.kind == "refresh" else None,
        "changes": list(map(asdict, report.changes)),
        "usage": asdict(state.usage),
        **table_data(report),
    }


def _source(n: int, source: Source) -> Json:
    metadata = source.metadata
    data = {"n": n, "url": source.url, "title": source.title, "retrieved": source.retrieved}
    return data | _known(
        authors=list(metadata.authors),
        doi=metadata.doi,
        published=source.published,
        venue=metadata.venue,
        archived=metadata.archived,
        caveats=list(metadata.caveats),
    )


def _statements(report: Report) -> Json:
    return {
        "claims": [_claim(claim, report.sources) for claim in report.claims],
        "reasoning": [_reasoning(statement, report.sources) for statement in report.reasoning],
        "unconfirmed": [{"text": statement.in_context} for statement in report.unconfirmed],
        "charts": list(map(_chart, report.charts)),
        "code": [_code(code, report.sources) for code in report.code],
    }


def _statement(statement: Statement) -> Json:
    data = {"id": statement.id, "text": statement.text, "verdict": statement.verdict}
    if statement.row or statement.column:
        data |= {"row": statement.row, "column": statement.column}
    calculation = "; ".join(map(worked, statement.calculations))
    return data | _known(calculation=calculation, reason=statement.reason)


def _claim(claim: Statement, sources: Sequence[Source]) -> Json:
    quotes = [_quote(quote, sources) for citation in claim.citations for quote in citation.quotes]
    evidence = quotes + _calculations(claim, sources)
    return _statement(claim) | {"score": round(claim.score, 3), "evidence": evidence}


def _quote(quote: Quote, sources: Sequence[Source]) -> Json:
    n, source = next((n, s) for n, s in enumerate(sources, 1) if s.id == quote.source)
    data = {
        "kind": "quote",
        "n": n,
        "url": source.url,
        "quote": quote.text,
        "page": quote.page,
        "locator": quote.locator or None,
    }
    if query := source.metadata.query:
        data |= {"kind": "query", "sql": query.sql, "rows": list(map(list, query.rows))}
    return data | _known(ocr=quote.is_ocr)


def _calculations(statement: Statement, sources: Sequence[Source]) -> list[Json]:
    """Each has the keys of a quote too, which are those of its first quoted input."""
    listed = {source.id for source in sources}

    def cited(quotes: Iterable[Quote | None]) -> Json:
        return next((_quote(q, sources) for q in quotes if q and q.source in listed), {})

    def evidence(calculation: Calculation) -> Json:
        given = calculation.inputs
        inputs = [{"name": one.name, "value": one.value} | cited([one.quote]) for one in given]
        first = cited([*(one.quote for one in given), *statement.quotes])
        place = {key: first.get(key) for key in ("n", "url", "quote", "page", "locator")}
        return {"kind": "calculation", **place, "formula": calculation.formula, "inputs": inputs}

    return list(map(evidence, statement.calculations))


def _reasoning(statement: Statement, sources: Sequence[Source]) -> Json:
    data = _statement(statement) | {"premises": [premise.id for premise in statement.premises]}
    return data | _known(evidence=_calculations(statement, sources))


def _chart(chart: Chart) -> Json:
    plot = plot_of(chart)
    across = plot.positions if chart.form == "scatter" else plot.labels
    return {
        "title": chart.title.text,
        "kind": chart.form,
        "columns": [heading.text for heading in chart.table.header],
        "rows": list(map(list, zip(across, *plot.series.values(), strict=True))),
    }


def _code(code: Code, sources: Sequence[Source]) -> Json:
    return _claim(code.statement, sources) | {"language": code.language, "origin": code.origin}


def _known(**values: object) -> Json:
    return {name: value for name, value in values.items() if value}
