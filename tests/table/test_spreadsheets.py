"""CSV and XLSX, read back by other libraries."""

import csv
import io

import openpyxl
import pytest

from scout_agent.errors import UsageError
from scout_agent.export.files import to_bytes
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Citation, Prose, Section, Statement, Table, label
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.report import assemble

SOURCE = Source(1, "https://register.example/a?b=1", "=Register", retrieved="2026-05-01")
NUMBERS = {"1,234.5": 1234.5, "-1": -1, "+3": 3, "1987": 1987, "0.10": 0.1}
TEXTS = [
    "=1+1",
    "+SUM(A1)",
    "-2+3",
    "@me",
    "{=A1}",
    "007",
    "1.2.3",
    "1,5",
    "1234567890123456",
    "3 or 4",
]


def state_with(*blocks):
    return AgentState(report=assemble("Firms", [Section("0", label(""), blocks)], {1: SOURCE}))


def table_of(texts):
    def cell(text):
        quote = Quote(1, 0, 9, f"=It is {text}.", "Facts")
        return Statement(text, (Citation(1, (quote,)),), "supported", row="=Firm", column="Value")

    rows = tuple((label("=Firm"), cell(text)) for text in texts)
    return Table((label("Name"), Statement("Value", kind="label", column="Value")), rows)


def test_in_csv_only_a_number_may_start_like_a_formula():
    content = to_bytes(state_with(table_of(["-1", "+3.5", "-2+3", "@me", 'é, "x"'])), "csv")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row[1] for row in rows] == ["Value", "-1", "+3.5", "'-2+3", "'@me", 'é, "x"']
    assert rows[1][0] == "'=Firm"


def test_xlsx_has_real_numbers_no_formulas_and_the_evidence():
    book = openpyxl.load_workbook(
        io.BytesIO(to_bytes(state_with(table_of([*NUMBERS, *TEXTS])), "xlsx"))
    )
    cells = book["Table"]["B"][1:]
    assert [cell.value for cell in cells] == [*NUMBERS.values(), *TEXTS]
    assert [cell.number_format for cell in cells[:5]] == ["#,##0.0", "0", "0", "0", "0.00"]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert cells[3].comment.text == f"“=It is 1987.”\n{SOURCE.url}"
    evidence = book["Evidence"][5]
    assert [cell.value for cell in evidence[:5]] == ["B5", "=Firm", "Value", "1987", "=It is 1987."]
    assert evidence[7].hyperlink.target == SOURCE.url


@pytest.mark.parametrize(
    ("texts", "shown"),
    [
        (["€25 a month", "€7 a month"], [(25, '"€"0" a month"'), (7, '"€"0" a month"')]),
        (["8 MB", "1 GB"], [("8 MB", "General"), ("1 GB", "General")]),
        (["3M", "Osk Group"], [("3M", "General"), ("Osk Group", "General")]),
    ],
)
def test_amounts_are_numbers_only_where_a_column_can_be_added_up(texts, shown):
    book = openpyxl.load_workbook(io.BytesIO(to_bytes(state_with(table_of(texts)), "xlsx")))
    assert [(cell.value, cell.number_format) for cell in book["Table"]["B"][1:]] == shown


def test_a_given_column_of_codes_stays_text_throughout():
    header, *rows = (
        tuple(map(label, line.split())) for line in ("Firm Zip Staff", "A 0150 12", "B 8320 0")
    )
    book = openpyxl.load_workbook(io.BytesIO(to_bytes(state_with(Table(header, (*rows,))), "xlsx")))
    assert list(book["Table"].values)[1:] == [("A", "0150", 12), ("B", "8320", 0)]


def test_a_report_without_a_table_is_refused():
    with pytest.raises(UsageError, match="no table"):
        to_bytes(state_with(Prose((label("Words."),))), "xlsx")
