"""Reads the lines of a format 2 journal as format 3, one event for each line."""

from typing import Any

from scout_agent.journal import events as ev

Json = dict[str, Any]


def upgrade(fields: Json) -> ev.Event:
    fields = _typed(fields)
    match fields["event"]:
        case "MissionStarted":
            request = fields["request"]
            is_private = bool(request.get("docs") or request.get("rows_file"))
            fields |= {"format": ev.FORMAT, "is_private": is_private}
        case "SectionChecked":
            fields = {"event": "Judged", "at": fields["at"], "statements": _ruled_on(fields)}
        case "Critiqued" if fields.get("kept", True):
            fields["objections"] = list(map(_objection, fields.get("rewrites", ())))
        case "Critiqued" | "Outlined" | "RoundStarted" | "Drafted" | "DraftEnded":
            fields = _as_thought(fields)
    return ev.from_fields(fields)


def _as_thought(fields: Json) -> Json:
    """Format 2 outlined a report and wrote its sections side by side. That work stays in the
    trace, and a mission that had not finished it writes one draft from its notes.
    """
    role, call, lines = "critic", 0, [r["instruction"] for r in fields.get("rewrites", ())]
    if fields["event"] == "Critiqued":
        lines.insert(0, f"{fields['score']:g}/10, so the earlier draft stayed.")
    elif outline := fields.get("outline"):
        role, lines = "outliner", [outline["title"], outline.get("example", "")]
        lines += (f"{s['heading']}: {s['aim']}" for s in outline["sections"] if s["heading"])
        lines += outline.get("open_questions", ())
    text = "".join(f"{line}\n" for line in lines if line)
    if "section" in fields:
        role, call, text = "writer", -1 - fields["section"], fields.get("text", "")
    thought = {"call": call, "role": role, "step": None, "text": text}
    return {"event": "Thought", "at": fields["at"], **thought}


def _ruled_on(checked: Json) -> list[Json]:
    removed = [gone | {"verdict": "unsupported"} for gone in checked.get("removed", ())]
    return [*_statements_in(checked["content"]), *removed]


def _statements_in(value: Any) -> list[Json]:
    if isinstance(value, dict) and "text" in value:
        return [value]
    if isinstance(value, dict):
        return _statements_in(list(value.values()))
    if isinstance(value, list):
        return [statement for inner in value for statement in _statements_in(inner)]
    return []


def _objection(rewrite: Json) -> Json:
    return {"text": rewrite["instruction"], "is_error": rewrite.get("is_error", False)}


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
    if "claim" in fields and fields.get("calculation"):
        fields["claim"] += f" ({fields['calculation']})"
    if "note" in fields and "quotes" in fields:  # a table's value had a note once it was judged
        fields["is_judged"] = bool(fields["note"])
    if "rows_from" in fields:  # a partly filled column stood twice in its table
        names = {column["name"].casefold() for column in fields["columns"]}
        fields["header"] = [
            f"{h} (given)" if h.casefold() in names else h for h in fields["header"]
        ]
    return fields


def _calculation(worked: str) -> Json:
    """What followed ", or" was a guess at the figure in the text, and at times the wrong one."""
    formula, _, result = worked.partition(" = ")
    return {"formula": formula, "inputs": [], "result": result.partition(", or ")[0]}
