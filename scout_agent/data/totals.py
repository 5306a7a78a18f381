"""Tell the rows that sum others up, so that nothing is counted twice."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from scout_agent.data.table import Column, Row
from scout_agent.text.wording import abridged, count

WORDS = (
    "(?:grand |sub-? ?)?totals?|sum|average|mean|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|totaal"
    "|totale|totalt|sous-total|suma|summa|razem|toplam|итого|всего|कुल|योग|合计|合計|总计|小计|小計"
)
MENTIONS_TOTAL = rf"(?i)^(?:{WORDS})(?:[ :(]|$)|[ (](?:{WORDS})[:)]?$"
SAYS_TOTAL = re.compile(rf"(?i)(?:{WORDS}) ?:?")


def totals_among(rows: Sequence[Row], columns: Sequence[Column]) -> tuple[list[Row], list[str]]:
    """Those rows, and the doubts. A firm may be called Total, so the figures have their say."""
    if len(rows) < 2 or not any(column.kind == "number" for column in columns):
        return [], []
    totals, suspects = [], []
    for row, is_total in _verdicts(rows):
        (totals if is_total else suspects).append(row)
    doubts = [f"Left out as totals: {listed(totals)}."] if totals else []
    if suspects:
        doubts.append(f"Counted as data, but may be totals: {listed(suspects)}.")
    return totals, doubts


def listed(rows: Sequence[Row]) -> str:
    shown = [
        f"row {row.number}" + "".join(f" “{abridged(label, 30)}”" for label in _labels(row)[:1])
        for row in rows[:3]
    ]
    return ", ".join(shown) + (f" and {count(len(rows) - 3, 'other')}" if len(rows) > 3 else "")


def _verdicts(rows: Sequence[Row]) -> Iterator[tuple[Row, bool]]:
    """Each row that may be a total, and whether it is."""
    mentions = re.compile(MENTIONS_TOTAL).search
    labelled = {row.number for row in rows if any(map(mentions, _labels(row)))}
    last = next((row for row in reversed(rows) if row.number not in labelled), rows[-1])
    usual_labels = len(_labels(rows[len(rows) // 2 - 1]))
    marks = [0]  # where each group of `counted` begins
    counted: list[Row] = []
    for place, row in enumerate(rows):
        verdict = None
        if row.number in labelled:
            is_bare = all(map(SAYS_TOTAL.fullmatch, _labels(row)))
            stands_apart = row.number >= last.number or len(_labels(row)) < usual_labels
            below = [r for r in rows if r.number not in labelled] if place == 0 else []
            groups = [counted[marks[-1] :], counted, below] if len(marks) < 1_000 else []
            verdict = (is_bare and stands_apart) or any(_matches(row, g) for g in groups)
        elif row is last or (usual_labels and not _labels(row)):
            verdict = _unlabelled_verdict(row, counted[marks[-1] :], usual_labels)
            if verdict is None and row is last:
                verdict = _unlabelled_verdict(row, counted, usual_labels)
        if verdict is not None:
            yield row, verdict
        if verdict:
            marks.append(len(counted))
        else:
            counted.append(row)


def _unlabelled_verdict(row: Row, above: Sequence[Row], usual_labels: int) -> bool | None:
    """One column may add up by chance, as in 1, 2, 3."""
    matches = _matches(row, above) if len(above) > 1 else 0
    if matches and len(_labels(row)) < usual_labels:
        return True
    if matches and len(above) > 2:
        return matches > 1
    return None


def _labels(row: Row) -> list[str]:
    return [
        cell.text
        for cell in row.cells
        if cell.text and not isinstance(cell.value, Decimal) and cell.text != "-"
    ]


def _matches(row: Row, group: Sequence[Row]) -> int:
    """How many of its figures are the group's sums, as far as they are rounded."""
    found = 0
    for place, cell in enumerate(row.cells):
        if isinstance(cell.value, Decimal) and cell.value:
            figures = [v for other in group if isinstance(v := other.cells[place].value, Decimal)]
            last_digit = Decimal(1).scaleb(min(0, int(cell.value.as_tuple().exponent)))
            slack = min(last_digit, abs(cell.value) / 10_000)
            found += abs(sum(figures) - cell.value) <= slack
    return found
