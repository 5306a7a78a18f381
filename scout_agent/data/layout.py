"""Where the tables of a sheet lie, and which of their rows are titles, header and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise, zip_longest
from statistics import median_high

from scout_agent.data.spelling import MISSING, amount_in, moment_in
from scout_agent.errors import SourceError

YEAR = re.compile(r"(?:19|20)\d\d")
NOTE = re.compile(r"[*#(†¹²³]|.*:|(?:\S+\s+){5}|(?i:source|note|generated|exported|end of)s?\b")
TOP_ROWS = 30  # in which a header is sought
MOST_HEADER_ROWS = 4

Texts = dict[int, list[str]]  # the rows that hold something, by their number


@dataclass(frozen=True)
class Layout:
    places: list[int]  # of its columns in the sheet
    names: list[str]
    header_row: int  # 0 if it has none
    body: list[int]
    asides: list[tuple[int, str]]


def layouts(rows: Texts) -> Iterator[Layout]:
    for band in _stacked(rows):
        parts = list(_side_by_side(band))
        for part in parts:
            yield from map(_layout, _stacked(part) if len(parts) > 1 else [part])


def _stacked(rows: Texts) -> Iterator[Texts]:
    """After empty rows a table goes on, unless a header of its own follows."""
    table: Texts = {}
    header: list[str] = []
    has_figures = False
    for run in _runs(rows):
        own = run[_header_row(run)]
        is_header = len(run) > 1 and _filled(own) > 1 and not _has_value(own)
        is_titled = _filled(run[min(run)]) == 1
        is_repeat = own == header and not is_titled
        is_new = _has_figures(run) if has_figures else is_titled and len(table) > 2
        if table and is_header and is_new and not is_repeat and not _is_preamble(table, own):
            yield table
            table, header, has_figures = {}, [], False
        table.update(run)
        header = own if is_header and not has_figures else header
        has_figures |= _has_figures(run)
    if table:
        yield table


def _is_preamble(rows: Texts, header: list[str]) -> bool:
    """Such as "Account:, 1234" above a statement: pairs with no header of their own."""
    if len(rows) >= TOP_ROWS or max(map(_filled, rows.values())) > 2:
        return False
    pairs = [row for row in rows.values() if _filled(row) == 2]
    is_table = len(pairs) > 2 and all(map(_has_figure, pairs[1:])) and not _has_value(pairs[0])
    return not is_table and (_filled(header) > 2 or all(NOTE.match(row[0]) for row in pairs))


def _runs(rows: Texts) -> Iterator[Texts]:
    """Rows with no gap between them; a lone title belongs to the rows below it."""
    run: Texts = {}
    is_title = True
    for number, row in rows.items():
        if not is_title and number - 1 not in run:
            yield run
            run, is_title = {}, True
        run[number] = row
        is_title = is_title and _filled(row) == 1
    if run:
        yield run


def _side_by_side(rows: Texts) -> Iterator[Texts]:
    """An empty column parts two tables, unless it only sets more figures of the same rows apart."""
    used = _used([row for row in rows.values() if _filled(row) > 1])
    spans = [[p for _, p in run] for _, run in groupby(enumerate(used), lambda n: n[1] - n[0])]
    starts = [0]
    for left, right in pairwise(spans[:TOP_ROWS]):
        if len(left) > 1 and len(right) > 1 and _are_apart(*(_cut(rows, s) for s in (left, right))):
            starts.append(right[0])
    if len(starts) == 1:
        yield rows
        return
    for start, end in pairwise([*starts, max(map(len, rows.values()))]):
        part = {number: [""] * start + row[start:end] for number, row in rows.items()}
        yield {number: row for number, row in part.items() if any(row)}


def _are_apart(left: Texts, right: Texts) -> bool:
    header = _header_row(right)
    keys = [row[0] for number, row in right.items() if number > header]
    if not keys or not all(keys):
        return False
    is_labelled = not _has_figure(keys) and _has_figures(left) and _has_figures(right)
    return is_labelled or abs(max(left) - max(right)) > 1 or max(right) > max(left)


def _cut(rows: Texts, places: list[int]) -> Texts:
    if len(places) * len(rows) > 1_000_000 + 20 * sum(map(len, rows.values())):
        raise SourceError("a sheet in which a few rows are thousands of times wider than the rest")
    cut = {n: [row[p] if p < len(row) else "" for p in places] for n, row in rows.items()}
    return {number: row for number, row in cut.items() if any(row)}


def _used(rows: Sequence[list[str]]) -> list[int]:
    return sorted({place for row in rows for place, text in enumerate(row) if text})


def _layout(sheet_rows: Texts) -> Layout:
    first = _header_row(sheet_rows)
    notes = _notes(sheet_rows, first)
    places = _used([row for n, row in sheet_rows.items() if n >= first and n not in notes])
    rows = _cut(sheet_rows, places)
    header = _header_rows(rows, first)
    repeats = [rows[number] for number in header] if len(places) > 1 else []
    below = max(header, default=first - 1)
    body = [n for n, row in rows.items() if n > below and n not in notes and row not in repeats]
    titles = [number for number in sheet_rows if number < min(header, default=first)]
    names = one_header([rows[n] if n == header[-1] else _spread(rows[n]) for n in header])
    asides = [(number, _as_line(sheet_rows[number])) for number in [*titles, *sorted(notes)]]
    return Layout(places, names or [""] * len(places), max(header, default=0), body, asides)


def _header_row(rows: Texts) -> int:
    """The number of the first row below any titles."""
    top = dict(islice(rows.items(), TOP_ROWS))
    fullest = max(top, key=lambda number: _weight(top[number]))
    above = [row for number, row in top.items() if number < fullest]
    reach = _used([top[fullest]])[-1]
    are_titles = all(_weight(r) == 1 or (_filled(r) == 2 and _used([r])[-1] < reach) for r in above)
    stands_out = len(above) < 2 or _filled(top[fullest]) > 2 or fullest - 1 not in top
    if are_titles and stands_out and not _has_value(top[fullest]) and fullest != max(rows):
        return fullest
    usual = median_high(map(_weight, top.values()))
    return next(number for number, row in top.items() if _weight(row) > usual / 2)


def _weight(row: list[str]) -> int:
    is_remark = row[0].startswith("# ") or (_filled(row) == 2 and row[0].endswith(":"))
    return 1 if is_remark else _filled(row)


def _header_rows(rows: Texts, first: int) -> list[int]:
    below = [row for number, row in islice(rows.items(), 2 * TOP_ROWS) if number > first]
    if below and _is_data(rows[first], below[0]):
        return []
    figures = [
        place
        for place, texts in enumerate(zip(*below, strict=True))
        if sum(map(_is_figure, texts)) >= len(texts) / 2
    ]
    header = [first]
    while len(header) < MOST_HEADER_ROWS:
        upper, lower = rows.get(header[0] - 1), rows.get(header[-1] + 1)
        if upper and _groups_columns(upper, rows[header[0]]):
            header.insert(0, header[0] - 1)
        elif lower and header[-1] + 1 < max(rows) and _goes_on(rows[header[-1]], lower, figures):
            header.append(header[-1] + 1)
        else:
            break
    return header


def _is_data(row: list[str], following: list[str]) -> bool:
    """Rising figures, such as 10, 20, 30, are more likely to head columns."""
    figures = [amount.number for text in row if (amount := amount_in(text, "."))]
    is_scale = len(figures) > 2 and all(a < b for a, b in pairwise(figures))
    is_alike = list(map(_is_figure, row)) == list(map(_is_figure, following))
    return _has_figure(row) and is_alike and bool(row[0]) and not is_scale


def _groups_columns(upper: list[str], lower: list[str]) -> bool:
    """A merged cell over some of the columns is the top of their header, not a title."""
    is_title = _filled(upper) == 1 and (bool(upper[0]) or sum(map(bool, upper)) == 1)
    is_needed = len(set(lower)) < len(lower) or _share_first_name(upper, lower)
    return is_needed and not is_title and not _has_figure(upper)


def _goes_on(upper: list[str], lower: list[str], figures: list[int]) -> bool:
    """A row of words over the columns of figures names them, or gives their units."""
    words = [lower[p] for p in figures if lower[p] and not MISSING.fullmatch(lower[p])]
    if _has_figure(lower) or not words:
        return names_columns_of_groups(upper, lower)
    is_grouped = len(set(upper)) < len(upper)
    return is_grouped or _share_first_name(upper, lower)


def names_columns_of_groups(groups: list[str], below: list[str]) -> bool:
    """Whether a header goes on in a second row, as "Height, Height" does in "high, low"."""
    neighbours = pairwise(zip(groups, below, strict=False))
    grouped = [(left[1], right[1]) for left, right in neighbours if left[0] == right[0] != ""]
    is_named = bool(grouped) and all(left and right for left, right in grouped)
    return is_named and not _has_figure(below) and _share_first_name(groups, below)


def _share_first_name(upper: list[str], lower: list[str]) -> bool:
    """The first column has its name in one of the rows; two names there mean a row of values."""
    return len({upper[0], lower[0]} - {"", "-"}) < 2


def one_header(rows: list[list[str]]) -> list[str]:
    columns = (dict.fromkeys(column) for column in zip_longest(*rows, fillvalue=""))
    return [" ".join(" ".join(name for name in names if name != "-").split()) for names in columns]


def _spread(groups: list[str]) -> list[str]:
    """Saved as CSV, a merged cell is blank but for its first column."""
    spread = groups[:2]
    for text in groups[2:]:
        spread.append(text or spread[-1])
    return spread


def _notes(rows: Texts, header: int) -> set[int]:
    """The remarks below a table of several columns."""
    last = max((n for n, row in rows.items() if _weight(row) > 1), default=header)
    if last <= header:
        return set()
    lone = [number for number in rows if number > last]
    first = next((n for n in lone if NOTE.match(_as_line(rows[n]))), None)
    return {number for number in lone if first and number >= first}


def _as_line(row: list[str]) -> str:
    return " ".join(" · ".join(dict.fromkeys(filter(None, row))).split())


def _filled(row: list[str]) -> int:
    """A title that is merged across the table fills one cell, however often it is repeated."""
    texts = [text for text in row if text]
    return 1 if len(set(texts)) == 1 and not _is_figure(texts[0]) else len(texts)


def _is_figure(text: str) -> bool:
    return not YEAR.fullmatch(text) and bool(amount_in(text, ".") or amount_in(text, ","))


def _has_figure(row: list[str]) -> bool:
    return any(map(_is_figure, row))


def _has_value(row: list[str]) -> bool:
    """Dates may head columns, but not the first."""
    first = next(filter(None, row))
    return _has_figure(row) or any(moment_in(first, order) for order in (True, False))


def _has_figures(rows: Texts) -> bool:
    return any(_filled(row) > 1 and _has_figure(row) for row in rows.values())
