"""Reads the lines of a format 2 journal as format 3, one event for each line."""

from typing import Any

from scout_agent.journal import events as ev

Json = dict[str, Any]


def upgrade(fields: Json) -> ev.Event:
    if fields["event"] == "MissionStarted":
        request = fields["request"]
        is_private = bool(request.get("docs") or request.get("rows_file"))
        fields |= {"format": ev.FORMAT, "is_private": is_private}
    return ev.from_fields(_typed(fields))


def _typed(value: Any) -> Any:
    """Format 2 told a private source by its address, and kept a statement's sums as one line."""
    if isinstance(value, list):
        return list(map(_typed, value))
    if not isinstance(value, dict):
        return value
    fields = {name: _typed(inner) for name, inner in value.items()}
    if "origin" in fields and "url" in fields:
        fields["is_private"] = fields["url"].startswith("file:")
    if "text" in fields and fields.get("calculation"):
        fields["calculations"] = list(map(_calculation, fields["calculation"].split("; ")))
    return fields


def _calculation(worked: str) -> Json:
    """What followed ", or" was a guess at the figure in the text, and at times the wrong one."""
    formula, _, result = worked.partition(" = ")
    return {"formula": formula, "inputs": [], "result": result.partition(", or ")[0]}
