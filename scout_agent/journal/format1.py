"""Reads the lines of a format 1 journal as format 2, and so as format 3."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scout_agent.journal import events as ev
from scout_agent.journal import format2
from scout_agent.report.labels import language_with_heading
from scout_agent.report.report import assemble

Json = dict[str, Any]


class Upgrader:
    """Holds what format 1 left unsaid in a line because an earlier line had said it."""

    def __init__(self) -> None:
        self._headings: dict[int, str] = {}

    def upgrade(self, fields: Json) -> ev.Event:
        match fields["event"]:
            case "MissionStarted":
                fields |= {"request": fields["brief"], "format": ev.FORMAT}
            case "Replanned" if fields["decision"] == "finish":
                # With a reason, the Replanner had dropped the steps that were left.
                fields["decision"] = "revise" if fields["reason"] else "continue"
            case "Outlined":
                fields = self._outlined(fields)
            case "SectionChecked":
                number, blocks = fields["section"], fields["blocks"]
                fields["content"] = _section(str(number), self._headings.get(number, ""), blocks)
            case "ReportWritten":
                return self._report_written(fields)
        return format2.upgrade(fields)

    def _outlined(self, fields: Json) -> Json:
        outline = fields["outline"]
        if not outline["sections"]:  # the Planner's title, before there was anything to outline
            return {"event": "PlanFramed", "at": fields["at"], "title": outline["title"]}
        self._headings = {section["id"]: section["heading"] for section in outline["sections"]}
        self._headings[0] = outline["title"]
        for section in outline["sections"]:
            section["aim"] = f"As {section['shape']}. {section['aim']}".strip()
        return fields

    def _report_written(self, fields: Json) -> ev.Event:
        old = fields["report"]
        lead, body = old["blocks"][: old["lead"]], old["blocks"][old["lead"] :]
        changes = [*_sections(lead, "changes")]
        if changes and not changes[-1]["blocks"]:  # "Today's report" headed the opening
            body, changes = [lead[-1], *body], changes[:-1]
        sections = [*changes, *_sections(body, "")]
        fields["report"] = old | {"sections": sections, "change_sections": len(changes)}
        # Format 1 kept no language, but a heading in it.
        fields["report"]["language"] = language_with_heading(old["sources_heading"])
        event = format2.upgrade(fields)
        assert isinstance(event, ev.ReportWritten)
        report = event.report
        sources = {source.id: source for source in report.sources}
        addressed = assemble(report.title, report.sections, sources, report.sources).sections
        return ev.ReportWritten(replace(report, sections=addressed), at=event.at)


def _sections(blocks: list[Json], prefix: str, level: int = 2) -> Iterator[Json]:
    groups: list[tuple[str, list[Json]]] = [("", [])]
    for block in blocks:
        if block["kind"] == "heading" and block["level"] <= level:
            groups.append((block["text"], []))
        else:
            groups[-1][1].append(block)
    for number, (heading, within) in enumerate(groups):
        if heading or within:
            yield _section(f"{prefix}{number}", heading, within, level)


def _section(id: str, heading: str, blocks: list[Json], level: int = 2) -> Json:
    first = next((n for n, block in enumerate(blocks) if block["kind"] == "heading"), len(blocks))
    own, number = [], 0
    for block in blocks[:first]:
        number = number + 1 if block["kind"] == "numbered" else 0
        own.append(_table(block) if block["kind"] == "table" else _prose(block, number))
    within = list(_sections(blocks[first:], f"{id}.", level + 1)) if blocks[first:] else []
    return {"id": id, "heading": _statement({"text": heading}), "blocks": own + within}


def _prose(block: Json, number: int) -> Json:
    statements = list(map(_statement, block["sentences"]))
    return {"kind": block["kind"], "statements": statements, "number": number}


def _table(block: Json) -> Json:
    names, rows = block["header"], []
    for first, *cells in block["rows"]:
        pairs = zip(cells, names[1:], strict=True)
        placed = (cell | {"row": first["text"], "column": name} for cell, name in pairs)
        rows.append(list(map(_statement, [first | {"column": names[0]}, *placed])))
    return {"kind": "table", "header": [_statement({"text": name}) for name in names], "rows": rows}


def _statement(sentence: Json) -> Json:
    return sentence | {"kind": "fact" if sentence.get("verdict") else "label"}
