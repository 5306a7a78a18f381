"""Tell the rows that sum others up, so that nothing is counted twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from statistics import median_high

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
    verdicts = list(_verdicts(rows))
    totals = [row for row, is_total in verdicts if is_total]
    suspects = [row for row, is_total in verdicts if not is_total]
    doubts = [f"Left out as totals: {rows_named(totals)}."] if totals else []
    if suspects:
        doubts.append(f"Counted as data, but may be totals: {rows_named(suspects)}.")
    return totals, doubts


def rows_named(rows: Sequence[Row]) -> str:
    shown = [
        f"row {row.number} “{abridged(' '.join(_labels(row)), 30)}”".removesuffix(" “”")
        for row in rows[:3]
    ]
    return ", ".join(shown) + (f" and {count(len(rows) - 3, 'other')}" if len(rows) > 3 else "")


class _Sums:
    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.addends: Counter[int] = Counter()
        self.by_column: dict[int, Decimal] = defaultdict(Decimal)
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        for place, cell in enumerate(row.cells):
            if isinstance(cell.value, Decimal) and cell.value:
                self.by_column[place] += cell.value
                self.addends[place] += 1

    def found_in(self, row: Row, least_addends: int = 1) -> int:
        """How many of the row's figures are these sums, as far as they are rounded."""
        found = 0
        for place, cell in enumerate(row.cells):
            if isinstance(cell.value, Decimal) and self.addends[place] >= least_addends:
                last_digit = Decimal(1).scaleb(min(0, int(cell.value.as_tuple().exponent)))
                slack = min(last_digit, abs(cell.value) / 10_000)
                found += bool(cell.value) and abs(self.by_column[place] - cell.value) <= slack
        return found


def _verdicts(rows: Sequence[Row]) -> Iterator[tuple[Row, bool]]:
    """Each row that may be a total, and whether it is."""
    mentions = re.compile(MENTIONS_TOTAL).search
    labelled = {row.number for row in rows if any(map(mentions, _labels(row)))}
    others = [row for row in rows if row.number not in labelled] or rows
    usual_labels = median_high(len(_labels(row)) for row in others[:100])
    group, above = _Sums(), _Sums()
    for row in rows:
        labels, verdict = _labels(row), None
        lacks_labels = len(labels) < usual_labels
        if row.number in labelled:
            stands_apart = lacks_labels or row.number > others[-1].number
            summed = [_Sums(others)] if row is rows[0] else [group, above]
            verdict = any(sums.found_in(row) for sums in summed) or (
                stands_apart and all(map(SAYS_TOTAL.fullmatch, labels))
            )
        elif row is others[-1] or (lacks_labels and not labels):
            verdict = _unlabelled_verdict(row, [group, above], lacks_labels)
        if verdict is not None:
            yield row, verdict
        if verdict:
            group = _Sums()
        else:
            group.add(row)
            above.add(row)


def _unlabelled_verdict(row: Row, summed: list[_Sums], lacks_labels: bool) -> bool | None:
    """A few figures may add up by chance, as 1, 2 and 3 do."""
    found = max(sums.found_in(row, 2 if lacks_labels else 3) for sums in summed)
    if not found:
        return None
    return found > 1 or (lacks_labels and not _labels(row))


def _labels(row: Row) -> list[str]:
    return [
        cell.text
        for cell in row.cells
        if cell.text and not isinstance(cell.value, Decimal) and cell.text != "-"
    ]
