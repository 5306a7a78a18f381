"""A mission as the JSON that `--json` prints."""

import json
from dataclasses import asdict
from typing import Any

from scout_agent.export.markdown import to_markdown
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Statement
from scout_agent.report.report import Report


def to_bytes(state: AgentState) -> bytes:
    return f"{json.dumps(to_data(state), ensure_ascii=False, indent=2)}\n".encode()


def to_data(state: AgentState) -> dict[str, Any]:
    report = state.report or Report("", (), (), "model" if state.model else "digest")
    return {
        "id": state.id,
        "goal": state.request.goal,
        "parent": state.request.parent or None,
        "thread": state.thread,
        "status": state.status,
        "reason": state.reason,
        "mode": report.mode,
        "markdown": to_markdown(report) if state.report else "",
        "score": state.score,
        "gaps": state.critique.gaps if state.critique else [],
        "sources": [
            {"n": n, "url": source.url, "title": source.title, "retrieved": source.retrieved}
            for n, source in enumerate(report.sources, 1)
        ],
        "claims": [_claim(sentence, report) for sentence in report.claims],
        "reasoning": [
            {"text": s.text, "premises": [premise.id for premise in s.premises]}
            for s in report.reasoning
        ],
        "code": [
            _claim(c.statement, report) | {"language": c.language, "origin": c.origin}
            for c in report.code
        ],
        "notices": [{"text": notice.text} for notice in state.notices],
        "removed": [asdict(removed) for removed in report.removed],
        "changed": report.changed if state.request.kind == "refresh" else None,
        "changes": [asdict(change) for change in report.changes],
        "usage": asdict(state.usage),
    }


def _claim(sentence: Statement, report: Report) -> dict[str, Any]:
    evidence = [
        {
            "n": citation.n,
            "url": report.sources[citation.n - 1].url,
            "quote": quote.text,
            "page": quote.page,
        }
        for citation in sentence.citations
        for quote in citation.quotes
    ]
    verdict = {"verdict": sentence.verdict, "score": round(sentence.score, 3)}
    return {"id": sentence.id, "text": sentence.text, **verdict, "evidence": evidence}
