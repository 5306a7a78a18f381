"""What kind of value a column holds. What could be read in two ways stays text, and is named."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import TypeVar

from scout_agent.data.spelling import (
    CURRENCY,
    MISSING,
    WrittenNumber,
    amount_in,
    date_format,
    is_number_or_date,
    moment_in,
)
from scout_agent.data.table import Cell, Column, Kind, Row, Value
from scout_agent.text.wording import abridged, count

T = TypeVar("T")
CODE = r"0\d+|\+\d{8,}|\d{19,}"
VERSION = re.compile(r"\d\d?\.(?:\d|[12]\d)")
NAMES_VERSIONS = re.compile(r"(?i)\b(version|release)$")
NAMES_DATES = re.compile(r"(?i)(?<![a-z])(date|datum|fecha)(?![a-z])")
DURATION = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d)")
BOOLEANS = {"true": True, "false": False}
GLANCE = 200  # values; if none of these is of a kind, the others are not tried
MOST_STRAYS = 0.1  # the share of a column's values that may be of another kind


class Ambiguous(Exception):
    """Says why a column stays text."""


def typed(
    columns: Sequence[Column], rows: Sequence[Row], usual_mark: str
) -> tuple[list[Column], list[str]]:
    """The columns with their kinds, and the doubts.

    A column that does not show its decimal mark or its order of day and month follows the others.
    """
    cells = [[row.cells[place] for row in rows] for place in range(len(columns))]
    filled = [[c for c in own if c.text and not MISSING.fullmatch(c.text)] for own in cells]
    written = [{cell.text for cell in own if _is_written(cell)} for own in filled]
    marks = [_fitting(texts, amount_in, ".", ",") for texts in written]
    orders = [_fitting(texts, moment_in, True, False) for texts in written]
    table_marks = _agreed(marks) or list(usual_mark or ".,")
    table_orders = _agreed(orders) or [True, False]
    found, doubts = [], []
    for column, own, own_marks, own_orders in zip(columns, filled, marks, orders, strict=True):
        try:
            column = (
                _as_numbers(column, own, own_marks if len(own_marks) == 1 else table_marks)
                or _as_dates(column, own, own_orders if len(own_orders) == 1 else table_orders)
                or _as_other(column, own)
            )
        except Ambiguous as why:
            doubts.append(f"{named(column)} is kept as text: {why}.")
        if column.kind == "number" and NAMES_DATES.search(column.name) and _are_days(own):
            doubts.append(f"{named(column)} may count days from 1899-12-30, as spreadsheets do.")
        found.append(column)
    return found, doubts


def value_of(cell: Cell, column: Column) -> Value:
    match column.kind:
        case "text":
            return cell.text or None
        case "number":
            amount = _amount(cell, column.decimal_mark)
            return amount.number if amount and _has_unit(amount, column.unit) else None
        case "boolean":
            return BOOLEANS.get(cell.text.lower())
        case "duration":
            parts = DURATION.fullmatch(cell.text)
            return parts and timedelta(0, int(parts[1]) * 3600 + int(parts[2]) * 60 + int(parts[3]))
    moment = moment_in(cell.text, column.is_day_first)
    if not moment or (column.kind == "time") != (_date_kind(cell.text) == "time"):
        return None
    if column.kind == "datetime":
        return moment
    return moment.date() if column.kind == "date" else moment.time()


def unconverted(column: Column, how_many: int, examples: Iterable[str]) -> str:
    shown = ", ".join(f"“{abridged(text, 30)}”" for text in list(dict.fromkeys(examples))[:3])
    return (
        f"{named(column)}: no {column.kind} could be read in {count(how_many, 'cell')} ({shown})."
    )


def named(column: Column) -> str:
    return f"“{abridged(column.name, 60)}”" if column.name else f"Column {column.place + 1}"


def _are_days(cells: Sequence[Cell]) -> bool:
    return all(re.fullmatch(r"[2-5]\d{4}([.,]\d+)?", cell.text) for cell in cells)


def _is_written(cell: Cell) -> bool:
    """Unlike a workbook's own number, whose text is Scout's."""
    return type(cell.stored) is not float


def _amount(cell: Cell, mark: str) -> WrittenNumber | None:
    return amount_in(cell.text, mark if _is_written(cell) else ".")


def _has_unit(amount: WrittenNumber, unit: str) -> bool:
    """A currency's sign is often left off, but 0.05 among percentages may be either."""
    if amount.unit or not unit:
        return amount.unit == unit
    return not amount.number or bool(re.fullmatch(CURRENCY, unit))


def _fitting(texts: set[str], read: Callable[[str, T], object], *ways: T) -> list[T]:
    """The ways that read the most of them, if they are mostly of that kind."""
    if not any(read(text, way) for text in islice(texts, GLANCE) for way in ways):
        return list(ways)
    fits = {way: sum(read(text, way) is not None for text in texts) for way in ways}
    most = max(fits.values())
    return [way for way in ways if fits[way] == most or most <= len(texts) / 2]


def _agreed(choices: list[list[T]]) -> list[T]:
    """What the columns that leave no choice have chosen."""
    return list({ways[0] for ways in choices if len(ways) == 1})


def _is_nearly_all(part: int, whole: int) -> bool:
    return part > whole / 2 and whole - part <= max(1, whole * MOST_STRAYS)


def _require_one_reading(cells: Iterable[Cell], readings: list[Column]) -> None:
    for cell in cells if len(readings) > 1 else ():
        first, second = (value_of(cell, reading) for reading in readings)
        if first != second:
            choice = f"may be {first} or {second}" if first and second else "is unlike the rest"
            raise Ambiguous(f"“{cell.text}” {choice}")


def _as_numbers(column: Column, cells: list[Cell], marks: list[str]) -> Column | None:
    amounts = [amount for cell in cells if (amount := _amount(cell, marks[0]))]
    if not _is_nearly_all(len(amounts), len(cells)) or _holds_codes(column, cells):
        return None
    units = sorted({amount.unit for amount in amounts} - {""})
    fits = {unit: sum(_has_unit(amount, unit) for amount in amounts) for unit in ["", *units[:1]]}
    unit = max(fits, key=fits.__getitem__)
    if len(units) > 1 or not _is_nearly_all(fits[unit], len(cells)):
        raise Ambiguous(f"its values are not all in one unit ({', '.join(units[:4])})")
    readings = [replace(column, kind="number", unit=unit, decimal_mark=m) for m in sorted(marks)]
    marked = (cell for cell in cells if _is_written(cell) and not cell.text.isdigit())
    _require_one_reading(marked, readings)
    return readings[-1]


def _holds_codes(column: Column, cells: list[Cell]) -> bool:
    texts = {cell.text for cell in cells}
    if NAMES_VERSIONS.search(column.name) or any(map(re.compile(CODE).fullmatch, texts)):
        return True
    twins = [text for text in texts if text.endswith(".1") and f"{text}0" in texts]
    if twins and all(map(VERSION.fullmatch, texts)):
        raise Ambiguous(f"it has both {min(twins)} and {min(twins)}0, as versions do")
    return False


def _as_dates(column: Column, cells: list[Cell], orders: list[bool]) -> Column | None:
    kinds = Counter(_date_kind(cell.text) for cell in cells if moment_in(cell.text, orders[0]))
    days = kinds["date"] + kinds["datetime"]
    if not _is_nearly_all(max(days, kinds["time"]), len(cells)):
        return None
    kind: Kind = "time" if kinds["time"] > days else "datetime" if kinds["datetime"] else "date"
    unit = "UTC" if any("%z" in date_format(cell.text, True) for cell in cells[:100]) else ""
    readings = [replace(column, kind=kind, unit=unit, is_day_first=way) for way in sorted(orders)]
    _require_one_reading(dict.fromkeys(cells), readings)
    is_too_late = kind == "time" and kinds["time"] < sum(map(_is_duration, cells))
    return None if is_too_late else readings[0]


def _date_kind(text: str) -> Kind:
    if ":" not in text:
        return "date"
    return "time" if ":" in text[:3] else "datetime"


def _is_duration(cell: Cell) -> bool:
    return bool(DURATION.fullmatch(cell.text))


def _as_other(column: Column, cells: list[Cell]) -> Column:
    if _is_nearly_all(sum(map(_is_duration, cells)), len(cells)):
        return replace(column, kind="duration")
    if cells and all(cell.text.lower() in BOOLEANS for cell in cells):
        return replace(column, kind="boolean")
    others = [cell.text for cell in cells[:GLANCE] if not is_number_or_date(cell.text)]
    if len(others) < len(cells[:GLANCE]) / 2 and not _holds_codes(column, cells):
        if others:
            raise Ambiguous(f"among its numbers or dates are such as “{abridged(others[0], 30)}”")
        raise Ambiguous("its numbers or dates are not all written in one way")
    return column
