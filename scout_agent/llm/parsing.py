"""JSON as models really write it: fenced, wrapped in prose, sloppy or unfinished."""

import json
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import Any, get_origin

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from scout_agent.text.cleaning import clean

DECODER = json.JSONDecoder(strict=False)
OPENING = re.compile(r"\[\s*\{|\{")
FIRST_ITEM, NEXT_ITEM = re.compile(r"\[\s*(?=\{)"), re.compile(r"[,\s]*(?=\{)")
LONGEST_REPAIR = 30_000  # repair is slower than linear
BOUNDS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems", "minLength", "maxLength"),
}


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
    def _unwrap(cls, value: Any) -> Any:
        """In place of the object, a string is its first field and a list is its first list.

        An object with none of the fields may wrap the right one. It never stands for the defaults.
        """
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        if not fields:
            return value
        while isinstance(value, dict) and (inner := _wrapped(value, fields.keys())) is not None:
            value = inner
        if isinstance(value, str):
            return {next(iter(fields)): value}
        lists = [name for name, field in fields.items() if _is_list(field.annotation)]
        if isinstance(value, list) and lists:
            return {lists[0]: value}
        if isinstance(value, dict) and value and not value.keys() & fields.keys():
            raise ValueError(f"expected the fields {', '.join(fields)}")
        return value

    @field_validator("*", mode="before")
    @classmethod
    def _forgive(cls, value: Any, info: Any) -> Any:
        field = cls.model_fields[info.field_name]
        if value is None and not field.is_required():
            return field.get_default(call_default_factory=True)
        if _is_list(field.annotation) and not isinstance(value, list):
            return [value]
        return value


def _wrapped(value: dict[str, Any], fields: Set[str]) -> Any:
    """What `{"outline": …}` or `{"steps": {"steps": …}}` holds; None if it is no wrapper."""
    nested = [(key, inner) for key, inner in value.items() if isinstance(inner, dict | list)]
    if len(nested) != 1:
        return None
    key, inner = nested[0]
    if isinstance(inner, list):
        return inner if len(value) == 1 and key not in fields else None
    is_doubled = len(value) == 1 and key in inner
    return inner if is_doubled or not value.keys() & fields else None


def _is_list(annotation: object) -> bool:
    return get_origin(annotation) is list


def schema_of(shape: type[BaseModel], all_required: bool = True) -> dict[str, Any]:
    """The JSON schema with references written out and nothing that only costs tokens."""
    schema = shape.model_json_schema(mode="serialization" if all_required else "validation")

    def lean(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return lean(schema["$defs"][node["$ref"].rpartition("/")[2]])
        kept = {k: v for k, v in node.items() if k not in ("title", "default", "$defs")}
        if "items" in kept:
            kept["items"] = lean(kept["items"])
        if "anyOf" in kept:
            kept["anyOf"] = [lean(option) for option in kept["anyOf"]]
        if "properties" in kept:
            kept["properties"] = {k: lean(v) for k, v in kept["properties"].items()}
            kept.pop("description", None)
        return kept

    return lean(schema)


def terse_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """Every field is given, or a weak model would reply {}; its items may leave theirs out."""
    schema = schema_of(shape, all_required=False)
    return schema | {"required": list(schema["properties"])}


def strict(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema as strict servers want it: closed objects, every field required, no bounds."""
    kept = {key: value for key, value in schema.items() if key not in BOUNDS}
    if "items" in kept:
        kept["items"] = strict(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [strict(option) for option in kept["anyOf"]]
    if kept.get("type") == "object":
        fields = {name: strict(field) for name, field in kept.get("properties", {}).items()}
        kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return kept


def parse(text: str) -> Any:
    """The JSON object, or list of objects, in the text; None if there is none."""
    if not (opening := OPENING.search(text)):
        return None
    with suppress(ValueError, RecursionError):
        return _cleaned(DECODER.raw_decode(text, opening.start())[0])
    if len(text) > LONGEST_REPAIR:
        return None
    import json_repair

    with suppress(ValueError, RecursionError):
        value = json_repair.loads(text[opening.start() :])
        if opening[0] == "{" and isinstance(value, list) and value:
            value = value[-1]  # several objects in a row: a model that corrected itself
        return _cleaned(value)
    return None


def is_whole(text: str) -> bool:
    """Whether the JSON in the text is there from its opening bracket to its closing one."""
    if opening := OPENING.search(text):
        with suppress(ValueError, RecursionError):
            DECODER.raw_decode(text, opening.start())
            return True
    return False


def whole_items(text: str) -> Iterator[Any]:
    """The objects of the first list that have arrived whole, in JSON that may be unfinished.

    Partial-JSON parsers close what is open, and so cannot tell a whole object from half of one.
    """
    before = FIRST_ITEM.search(text)
    with suppress(ValueError, RecursionError):
        while before:
            item, end = DECODER.raw_decode(text, before.end())
            yield _cleaned(item)
            before = NEXT_ITEM.match(text, end)


def _cleaned(value: Any) -> Any:
    """An escape such as \\u001b becomes a control character only once it is decoded."""
    if isinstance(value, dict):
        return {clean(str(key)): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value) if isinstance(value, str) else value
