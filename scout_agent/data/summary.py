"""What a whole table holds, in a few lines, so that no sample has to stand for it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from scout_agent.data.table import Column, DataTable, Value
from scout_agent.text.wording import abridged, count

COMMONEST = 6
SAMPLE = "any excerpt is a sample"  # in the heading of a long table's rows


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str
    unit: str
    filled: int
    distinct: int | None = 0  # of text; None if there are too many to count
    commonest: tuple[tuple[str, int], ...] = ()  # of text, each with its number of rows
    least: str = ""
    most: str = ""
    total: str = ""

    def holds(self, rows: int) -> str:
        if not self.filled:
            return "empty"
        values = [abridged(text, 40) + f" ({n:,})" * (n > 1) for text, n in self.commonest]
        if self.distinct == len(values) > 0:
            parts = [", ".join(values)]
        elif self.distinct != 0:
            many = count(self.distinct, "different value") if self.distinct else "many values"
            parts = [f"{many}, such as {', '.join(values[:3])}" if values else many]
        else:
            parts = [f"from {self.least} to {self.most}", self.total and f"total {self.total}"]
        blank = f"{rows - self.filled:,} blank" if self.filled < rows else ""
        return "; ".join(filter(None, [*parts, blank]))


def summary_text(
    name: str, rows: int, columns: Sequence[ColumnSummary], doubts: Sequence[str]
) -> str:
    size = f"The table {name} has {count(rows, 'row')} and {count(len(columns), 'column')}."
    lines = [
        f"- {column.name}{column.unit and f' ({column.unit})'}: {column.holds(rows)}."
        for column in columns
    ]
    parts = [f"{size} Over all its rows:", *lines, *(f"- {doubt}" for doubt in doubts)]
    return f"# Summary: {name}\n\n" + "\n".join(" ".join(part.split()) for part in parts)


def summarised(table: DataTable) -> list[ColumnSummary]:
    return [
        _summary(column, [v for row in table.rows if (v := row.cells[place].value) is not None])
        for place, column in enumerate(table.columns)
        if not column.is_hidden
    ]


def _summary(column: Column, values: list[Value]) -> ColumnSummary:
    about = (column.name or f"Column {column.place + 1}", column.kind, column.unit, len(values))
    if column.kind in ("text", "boolean") or not values:
        times = Counter(map(in_full, values))
        # A value that occurs once is best quoted in its row.
        repeated = tuple(value for value in times.most_common(COMMONEST) if value[1] > 1)
        return ColumnSummary(*about, len(times), repeated)
    ordered = sorted(values)  # type: ignore[type-var]
    numbers = [value for value in values if isinstance(value, Decimal)]
    total = in_full(sum(numbers)) if numbers else ""
    return ColumnSummary(*about, least=in_full(ordered[0]), most=in_full(ordered[-1]), total=total)


def in_full(value: object) -> str:
    """With no exponent, and without the noise in the last digits of a float."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return in_full(Decimal(f"{value:.15g}"))
        case Decimal():
            digits = f"{value:f}" if value else "0"
            return digits.rstrip("0").rstrip(".") if "." in digits else digits
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
