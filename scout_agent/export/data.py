"""A mission as the JSON that `--json` prints."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from scout_agent.export.markdown import to_markdown
from scout_agent.export.table_data import table_data
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Code, Statement
from scout_agent.report.evidence import Source
from scout_agent.report.report import Report

Json = dict[str, Any]


def to_bytes(state: AgentState) -> bytes:
    return f"{json.dumps(to_data(state), ensure_ascii=False, indent=2)}\n".encode()


def to_data(state: AgentState) -> Json:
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
        "markdown": to_markdown(report) if state.report else "",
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
        "reasoning": list(map(_reasoning, report.reasoning)),
        "code": [_code(code, report.sources) for code in report.code],
    }


def _statement(statement: Statement) -> Json:
    data = {"id": statement.id, "text": statement.text, "verdict": statement.verdict}
    if statement.row or statement.column:
        data |= {"row": statement.row, "column": statement.column}
    return data | _known(calculation=statement.calculation, reason=statement.reason)


def _claim(claim: Statement, sources: Sequence[Source]) -> Json:
    evidence = [
        {
            "n": citation.n,
            "url": sources[citation.n - 1].url,
            "quote": quote.text,
            "page": quote.page,
            "locator": quote.locator or None,
        }
        for citation in claim.citations
        for quote in citation.quotes
    ]
    return _statement(claim) | {"score": round(claim.score, 3), "evidence": evidence}


def _reasoning(statement: Statement) -> Json:
    return _statement(statement) | {"premises": [premise.id for premise in statement.premises]}


def _code(code: Code, sources: Sequence[Source]) -> Json:
    return _claim(code.statement, sources) | {"language": code.language, "origin": code.origin}


def _known(**values: object) -> Json:
    return {name: value for name, value in values.items() if value}
