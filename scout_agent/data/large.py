"""Tables too large to go through Python: a sample decides how each column is read, and DuckDB
reads every row in just that way. Its own sniffer is never asked, as it guesses in silence."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from scout_agent.data.columns import DURATION, typed, unconverted, value_of
from scout_agent.data.database import (
    AS_WRITTEN,
    Connection,
    decimals_in,
    described,
    literal,
    names_of,
    type_of,
)
from scout_agent.data.delimited import cell_of
from scout_agent.data.files import LoadedTable, quoted
from scout_agent.data.layout import NOTE
from scout_agent.data.spelling import (
    amount_in,
    date_format,
    digits_pattern,
    is_negative,
    is_number_or_date,
)
from scout_agent.data.summary import in_full
from scout_agent.data.table import Cell, Column, Row
from scout_agent.data.totals import MENTIONS_TOTAL, totals_among

SAMPLE_CELLS, MOST_SHAPES = 12_000, 200
MOST_READINGS = 4
LAST_ROWS = 10  # among which notes and an unlabelled total are sought
MOST_TOTALS, BLOCK = 20_000, 256


def write_texts(
    connection: Connection,
    key: str,
    sheet: str,
    texts: str,
    untyped: list[Column],
    usual_mark: str,
    first_row: int | None,
) -> LoadedTable:
    """`texts` selects c0, c1… as text. Only a sheet has a `first_row`, and may have totals.

    Values that the sample did not foresee join it, and the rows are read again if that matters.
    """
    size = max(200, SAMPLE_CELLS // len(untyped))
    sampled = connection.sql(f"FROM ({texts}) USING SAMPLE reservoir({size} ROWS) REPEATABLE (1)")
    header = [column.name for column in untyped]
    records = ([text or "" for text in row] for row in sampled.fetchall())
    sample = [Row(0, list(map(cell_of, record))) for record in records if record != header]
    columns, doubts = typed(untyped, sample, usual_mark)
    rows, written = _trimmed(texts, untyped, is_sheet=bool(first_row)), ""
    for _ in range(MOST_READINGS):
        conversions = _conversions(columns, sample)
        if conversions == written:
            break
        connection.execute(f"CREATE OR REPLACE TABLE {key} AS SELECT {conversions} FROM ({rows})")
        written, used, used_doubts = conversions, columns, doubts
        sample += list(_unforeseen(connection, key, columns, sample))
        columns, doubts = typed(untyped, sample, usual_mark)
    if first_row:
        used_doubts += _drop_totals(connection, key, used, first_row)
    names = names_of(used)
    used_doubts += _name_columns(connection, key, used, names)
    units = {name: column.unit for name, column in zip(names, used, strict=True)}
    return described(connection, key, sheet, units, used_doubts)


def _trimmed(texts: str, columns: Sequence[Column], is_sheet: bool) -> str:
    """A sheet also loses its blank rows and the repeats of its header."""
    cells = ", ".join(f"nullif(trim(c{n}), '') AS c{n}" for n in range(len(columns)))
    is_blank = " AND ".join(f"coalesce(trim(c{n}), '') = ''" for n in range(len(columns)))
    is_header = " AND ".join(
        f"coalesce(c{n}, '') = {literal(column.name)}" for n, column in enumerate(columns)
    )
    kept = f"CASE WHEN {is_header} THEN false WHEN c0 >= '!' THEN true ELSE NOT ({is_blank}) END"
    return f"SELECT {cells} FROM ({texts}) WHERE {kept if is_sheet else 'true'}"


def _conversions(columns: Sequence[Column], sample: Sequence[Row]) -> str:
    """Column vN holds the value of cN, and sN its text if it has no value."""
    selected = []
    for n, column in enumerate(columns):
        if column.kind == "text":
            selected += [f"nfc_normalize(c{n}) AS v{n}", f"NULL::VARCHAR AS s{n}"]
            continue
        values = {row.cells[n].text: value_of(row.cells[n], column) for row in sample}
        values = {text: value for text, value in values.items() if value is not None}
        selected.append(f"{_conversion(f'c{n}', column, values)} AS v{n}")
        selected.append(f"CASE WHEN v{n} IS NULL THEN c{n} END AS s{n}")
    return ", ".join(selected)


def _conversion(text: str, column: Column, seen: dict[str, Any]) -> str:
    """It accepts only the spellings that were seen, and gives NULL for any other."""
    type = type_of(column, seen.values())
    if column.kind == "number":
        return _number(text, column.decimal_mark, type, seen)
    if column.kind in ("boolean", "duration"):
        pattern = DURATION.pattern if column.kind == "duration" else "(?i)true|false"
        return f"CASE WHEN regexp_full_match({text}, '{pattern}') THEN {text}::{type} END"
    # DuckDB reads the year 24 where %Y meets "24", so two-digit years are tried first.
    formats = sorted({date_format(each, column.is_day_first) for each in seen}, key=str.swapcase)
    spaced = f"regexp_replace({text}, '\\s+', ' ', 'g')" if "  " in "".join(formats) else text
    listed = ", ".join(literal(" ".join(format.split())) for format in formats)
    return f"try_strptime({spaced}, [{listed}])::TIMESTAMP::{type}"


def _number(text: str, mark: str, type: str, seen: dict[str, Decimal]) -> str:
    amounts = [amount for each in seen if (amount := amount_in(each, mark))]
    exponent = r"(?:[eE][-+]?\d\d?)?" if any("e" in a.digits.lower() for a in amounts) else ""
    type = "DOUBLE" if exponent else type
    decimals = rf"\d{{0,{decimals_in(seen.values())}}}0*"
    # A leading zero or a great length may make the column one of codes, so neither is accepted.
    digits = digits_pattern(mark, r"0|[1-9]\d{0,17}", r"\d*" if type == "DOUBLE" else decimals)
    if mark == "." and all(re.fullmatch(r"-?[\d.]+([eE].*\d)?", each) for each in seen):
        digits, plain = rf"-?{digits}{exponent}", text
        spellings = {("", "")}
    else:
        plain = rf"replace(regexp_replace({text}, 'Rs\.|kr\.|[^\d{mark}]', '', 'g'), ',', '.')"
        spellings = {(amount.before, amount.after) for amount in amounts}
    cases = []
    for before, after in sorted(spellings):
        pattern = literal(rf"\Q{before}\E{digits}\Q{after}\E")
        sign = "-" if is_negative(before, after) else ""
        cases.append(
            f"WHEN regexp_full_match({text}, {pattern}) THEN {sign}try_cast({plain} AS {type})"
        )
    return f"CASE {' '.join(cases)} END"


def _unforeseen(
    connection: Connection, key: str, columns: Sequence[Column], sample: Sequence[Row]
) -> Iterator[Row]:
    """Numbers and dates that were not converted, one of each shape, as rows of their own.

    A column that is blank throughout the sample gives its first values instead.
    """
    for n in range(len(columns)):
        seen = {row.cells[n].text for row in sample} - {""}
        shape = rf"regexp_replace(s{n}, '\d', '0', 'g')"
        strays = f"SELECT min(s{n}) FROM {key} WHERE s{n} IS NOT NULL GROUP BY {shape} ORDER BY 1"
        first = f"SELECT v{n} FROM {key} WHERE v{n} IS NOT NULL"
        for (text,) in connection.sql(strays if seen else first).limit(MOST_SHAPES).fetchall():
            if not seen or (text not in seen and is_number_or_date(text)):
                yield Row(0, [cell_of(text if place == n else "") for place in range(len(columns))])


def _drop_totals(
    connection: Connection, key: str, columns: Sequence[Column], first_row: int
) -> list[str]:
    """The rows between those that may be totals are summed into a few, which stand in for them."""
    labels = [f"v{c.place}" if c.kind == "text" else f"s{c.place}" for c in columns[:3]]
    mentions = " OR ".join(
        f"regexp_matches({label}, {literal(MENTIONS_TOTAL)})" for label in labels
    )
    connection.execute(
        f"CREATE TEMP TABLE suspects AS SELECT rowid AS place FROM {key}"
        f" WHERE {mentions} OR rowid >= (SELECT count(*) FROM {key}) - {LAST_ROWS}"
        f" ORDER BY rowid DESC LIMIT {MOST_TOTALS}"
    )
    merges = ["sum" if column.kind == "number" else "any_value" for column in columns]
    cells = ", ".join(f"{m}(v{n}) AS v{n}, any_value(s{n}) AS s{n}" for n, m in enumerate(merges))
    # Joining every row would take longer than loading it, so blocks with no suspect go as one.
    block = f"rowid - rowid % {BLOCK}"
    has_suspect = f"{block} IN (SELECT place - place % {BLOCK} FROM suspects)"
    blocks = f"SELECT CASE WHEN {has_suspect} THEN rowid ELSE {block} END AS first, {cells}"
    groups = connection.sql(
        f"SELECT min(first), min(first) = place, {cells} FROM ({blocks} FROM {key} GROUP BY 1)"
        " ASOF JOIN suspects ON first <= place"
        " GROUP BY place, CASE WHEN first < place THEN first % 3 END ORDER BY 1"
    ).fetchall()
    rows = [_stand_in(first_row + group[0], group[2:]) for group in groups]
    notes = []
    while rows and len(columns) > 1 and _is_note(rows[-1]):
        notes.append(rows.pop())
    totals, doubts = totals_among(rows, columns)
    single = {first_row + place for place, is_suspect, *_ in groups if is_suspect}
    places = [row.number - first_row for row in (*totals, *notes) if row.number in single]
    connection.execute(f"DELETE FROM {key} WHERE rowid IN (SELECT unnest(?::BIGINT[]))", [places])
    if len(connection.table("suspects").fetchall()) == MOST_TOTALS:
        doubts.append(f"Only the last {MOST_TOTALS:,} rows that may be totals were checked.")
    return doubts + [f"Left out as a note: “{row.cells[0].text[:100]}”." for row in notes]


def _stand_in(number: int, values_and_strays: Sequence[Any]) -> Row:
    cells = []
    for value, stray in zip(values_and_strays[::2], values_and_strays[1::2], strict=True):
        is_number = type(value) in (int, float, Decimal)
        text = in_full(value) or stray or ""
        cells.append(Cell(text, Decimal(text) if is_number else None))
    return Row(number, cells)


def _is_note(row: Row) -> bool:
    first, *rest = (cell.text for cell in row.cells)
    return not any(rest) and row.cells[0].value is None and bool(NOTE.match(first))


def _name_columns(
    connection: Connection, key: str, columns: Sequence[Column], names: Sequence[str]
) -> list[str]:
    """Makes the view `key` of its rows, and says what was not converted."""
    doubts, selected = [], []
    for n, (name, column) in enumerate(zip(names, columns, strict=True)):
        selected.append(f"v{n} AS {quoted(name)}")
        strays = connection.sql(f"SELECT s{n} FROM {key} WHERE s{n} IS NOT NULL")
        [(how_many,)] = strays.count("*").fetchall()
        if how_many:
            selected.append(f"s{n} AS {quoted(name + AS_WRITTEN)}")
            examples = [text for (text,) in strays.limit(100).fetchall()]
            doubts.append(unconverted(column, how_many, examples))
    connection.execute(f"ALTER TABLE {key} RENAME TO {key}_rows")
    connection.execute(f"CREATE VIEW {key} AS SELECT {', '.join(selected)} FROM {key}_rows")
    return doubts
