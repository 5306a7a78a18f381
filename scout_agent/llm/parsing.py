"""JSON as models really write it: fenced, wrapped in prose, sloppy or cut off."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from scout_agent.text.cleaning import clean

DECODER = json.JSONDecoder(strict=False)
LONGEST_REPAIR = 30_000  # repair is slower than linear


class Shape(BaseModel):
    """The shape of a reply or of a tool's arguments. Asked for strictly, read leniently."""

    model_config = ConfigDict(
        defer_build=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        json_schema_serialization_defaults_required=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, value: Any) -> Any:
        """A bare string in place of an object is its first field."""
        return {next(iter(cls.model_fields)): value} if isinstance(value, str) else value

    @field_validator("*", mode="before")
    @classmethod
    def _forgive(cls, value: Any, info: Any) -> Any:
        field = cls.model_fields[info.field_name]
        if value is None and not field.is_required():
            return field.get_default(call_default_factory=True)
        wants_list = getattr(field.annotation, "__origin__", None) is list
        return [value] if wants_list and not isinstance(value, list) else value


def schema_of(shape: type[BaseModel], all_required: bool = True) -> dict[str, Any]:
    """The JSON schema with references written out and nothing that only costs tokens."""
    schema = shape.model_json_schema(mode="serialization" if all_required else "validation")

    def lean(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return lean(schema["$defs"][node["$ref"].rpartition("/")[2]])
        kept = {k: v for k, v in node.items() if k not in ("title", "default", "$defs")}
        if "items" in kept:
            kept["items"] = lean(kept["items"])
        if "properties" in kept:
            kept["properties"] = {k: lean(v) for k, v in kept["properties"].items()}
            kept.pop("description", None)
        return kept

    return lean(schema)


def parse(text: str) -> Any:
    """The JSON value in the text, or None."""
    start = text.find("{")
    if start < 0:
        return None
    with suppress(ValueError, RecursionError):
        return _cleaned(DECODER.raw_decode(text, start)[0])
    import json_repair

    with suppress(ValueError, RecursionError):
        value = json_repair.loads(text[start : start + LONGEST_REPAIR])
        return _cleaned(value[-1] if isinstance(value, list) and value else value)
    return None


def is_whole(text: str) -> bool:
    """Whether a JSON object stands in the text from its opening brace to its closing one."""
    try:
        DECODER.raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return False
    return True


def whole_items(text: str) -> Iterator[Any]:
    """The objects of the first list that have arrived whole, in JSON that may be unfinished."""
    opening = re.search(r"\[\s*(?=\{)", text)
    position = opening.end() if opening else len(text)
    with suppress(ValueError, RecursionError):
        while text.startswith("{", position):
            item, end = DECODER.raw_decode(text, position)
            yield _cleaned(item)
            position = len(text) - len(text[end:].lstrip(", \t\r\n"))


def _cleaned(value: Any) -> Any:
    """An escape such as \\u001b becomes a control character only once it is decoded."""
    if isinstance(value, dict):
        return {clean(str(key)): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value) if isinstance(value, str) else value
