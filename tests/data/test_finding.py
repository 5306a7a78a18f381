"""Tables are found in files as people keep them."""

import io
import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest

from scout_agent.errors import SourceError
from scout_agent.sources.formats.extract import extract
from scout_agent.sources.formats.tables import tables_in


def table_in(text):
    [table] = tables_in(text if isinstance(text, bytes) else text.encode(), "a.csv")
    return table


def names(table):
    return [column.name for column in table.columns]


def values(table):
    return [[cell.value for cell in row.cells] for row in table.rows]


def column_of(*cells, separator=";"):
    lines = [f'r{n}{separator}"{cell}"' for n, cell in enumerate(cells)]
    table = table_in("\n".join([f"Name{separator}Value", *lines]))
    return [row[1] for row in values(table)], table.columns[1], " ".join(table.doubts)


def saved(rows, prepare=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    prepare(book.active)
    book.save(body := io.BytesIO())
    return body.getvalue()


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["1,250", "0,75"], "1.25 0.75", ""),
        (["12.500", "1.250.000"], "12500 1250000", ""),
        (["₹1,23,456.50", "₹12,34,56,789", "7"], "123456.5 123456789 7", "₹"),
        (["Rs. 1,00,000/-", "Rs. 5.5"], "100000 5.5", "Rs."),
        (["1 234,5 €", "(20,00 €)", "3,1-"], "1234.5 -20 -3.1", "€"),
        (["-$5.25", "$-6", "−$7", "$1'000"], "-5.25 -6 -7 1000", "$"),
        (["5%", "12.5 %"], "5 12.5", "%"),
        (["1.5e3", ".5", "3504."], "1500 0.5 3504", ""),
        (["2.5 lakh", "30 lakh"], "2.5 30", "lakh"),
    ],
)
def test_numbers_in_any_spelling(cells, numbers, unit):
    found, column, doubts = column_of(*cells)
    assert (found, column.unit, doubts) == (list(map(Decimal, numbers.split())), unit, "")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["01/02/2024", "13/02/2024"], date(2024, 2, 1)),
        (["01/02/24", "01/13/24"], date(2024, 1, 2)),
        (["March 5th, 2024", "2024-03-06", "Thu, 7 Mar 2024"], date(2024, 3, 5)),
        (["5-Sept-24", "2024年3月5日"], date(2024, 9, 5)),
        (["Apr 13  2017 12:15:00 AM", "2017-04-14"], datetime(2017, 4, 13, 0, 15)),
        (["2024-03-05T10:00:00+05:30", "2024-03-05T10:00:00Z"], datetime(2024, 3, 5, 4, 30)),
        (["7:13 PM", "08:00:00"], time(19, 13)),
        (["01:30:00", "02:00:00", "36:00:00"], timedelta(minutes=90)),
    ],
)
def test_dates_in_any_spelling(cells, expected):
    found, _, doubts = column_of(*cells)
    assert (found[0], doubts) == (expected, "")
    assert None not in found


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["1.250", "3.200"], "“1.250” may be 1250 or 1.250"),
        (["01/02/2024", "03/04/2024"], "may be 2024-01-02 or 2024-02-01"),
        (["13/01/2024", "01/13/2024"], "not all written in one way"),
        (["£25", "€30"], "not all in one unit"),
        (["5%", "6%", "0.05", "0.07"], "not all in one unit"),
        (["1", "2", "3", "tbd", "soon"], "such as “tbd”"),
        (["3.1", "3.10"], "as versions do"),
        (["00501", "10115"], ""),
        (["+441234567890", "+491234567890"], ""),
        (["A10", "A11"], ""),
        (["1.2.10", "1.3.11"], ""),
    ],
)
def test_what_is_ambiguous_or_a_code_stays_text(cells, doubt):
    found, _, doubts = column_of(*cells)
    assert found == cells
    assert doubt in doubts if doubt else not doubts


def test_other_columns_and_the_separator_settle_a_spelling():
    table = table_in("Firm;Kg;Sales;From;To\nA;0,5;1.250;01.02.2024;28.02.2024")
    assert values(table)[0][2:4] == [1250, date(2024, 2, 1)]
    assert column_of("1.250", "3.200", separator=",")[0] == [Decimal("1.25"), Decimal("3.2")]


def test_what_is_not_converted_is_named_and_keeps_its_text():
    table = table_in("Firm,Kg\nA,1\nB,about 5\nC,n/a\nD,20\nE,")
    assert [row[1] for row in values(table)] == [1, None, None, 20, None]
    assert table.doubts == ("“Kg”: no number could be read in 2 cells (“about 5”, “n/a”).",)
    assert table.rows[1].cells[1].text == "about 5"


@pytest.mark.parametrize(
    ("rows", "counted", "doubt"),
    [
        ("A,1|B,20|Total,21", "A B", "Left out"),
        ("A,1|B,20||Total,", "A B", "Left out"),
        ("Total,21|A,1|B,20", "A B", "Left out"),
        ("A,1|B,20|,21", "A B", "Left out"),
        ("A,1|B,20|North total,21|C,5|South total,5|Grand total,26", "A B C", "Left out"),
        ("A,1|B,20|Total,21|Average,10.5|Source: our books", "A B", "Left out"),
        ("A,1|Total,7|B,20", "A Total B", "may be totals"),
        ("A,1|B,20|Total Energies,7", "A B Total Energies", "may be totals"),
        ("A,1|B,20|C,300|All,321", "A B C All", "may be totals"),
    ],
)
def test_totals_are_not_counted_twice(rows, counted, doubt):
    table = table_in("Firm,Sales\n" + rows.replace("|", "\n"))
    assert " ".join(row[0] for row in values(table)) == counted
    assert doubt in table.doubts[0]


def test_a_row_that_adds_up_by_chance_is_data():
    assert len(table_in("id,a,b\n1,0,1\n2,1,0\n3,0,0\n4,1,1").rows) == 4


def test_one_column_with_decimal_commas():
    assert values(table_in("Kg\n1,5\n2,75\n3")) == [[Decimal("1.5")], [Decimal("2.75")], [3]]


def test_a_total_with_any_label_is_known_by_its_sums():
    table = table_in("Day,In,Out\n2024-01-01,1,5\n2024-01-02,20,6\n2024-01-03,4,9\nAll days,25,20")
    assert (len(table.rows), len(table.totals), table.columns[0].kind) == (3, 1, "date")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Review\n\nFirm,Founded,Owner\nA,,\nB,,\nC,,", ["Firm", "Founded", "Owner"]),
        ("Account:,12\nBy:,Us\n\nFirm,In,Out\nA,1,2\nB,5,9", ["Firm", "In", "Out"]),
        (
            "Firm,2023,,2024,\n,H1,H2,H1,H2\nA,1,2,3,4",
            ["Firm", "2023 H1", "2023 H2", "2024 H1", "2024 H2"],
        ),
        ("Firm,Weight\n,kg\nA,1\nB,5", ["Firm", "Weight kg"]),
        ("Firm,Weight\nA,unknown\nB,5\nC,7", ["Firm", "Weight"]),
        ("Firm,31.01.2024,29.02.2024\nA,1,2\nB,5,9", ["Firm", "31.01.2024", "29.02.2024"]),
        ("Firm,Q1,,Q2,Q3\nA,1,,2,3\nB,5,,9,1", ["Firm", "Q1", "Q2", "Q3"]),
        ("A,7\nB,5", ["", ""]),
    ],
)
def test_the_header_is_found(text, expected):
    assert names(table_in(text)) == expected


def test_tables_beside_and_below_each_other_are_kept_apart():
    text = b"Supplier,Price,,Customer,Discount\nA,100,,Z,5%\nB,200,,Y,9%\n\nPort,Ships\nAyr,4"
    tables = tables_in(text, "a.csv")
    assert list(map(values, tables)) == [
        [["A", 100], ["B", 200]],
        [["Z", 5], ["Y", 9]],
        [["Ayr", 4]],
    ]
    assert "| Customer | Discount |\n| Z | 5% |" in extract(text, "", "file:///a.csv").text


def test_a_header_of_three_merged_rows():
    rows = [["Ballot"], [None, "Answer"], [None, "For", None, "Against"], [None, *["no.", "%"] * 2]]
    body = saved(
        [*rows, ["Ward 1", 18, 56, 14, 44], ["Ward 2", 26, 60, 17, 40]],
        lambda sheet: [sheet.merge_cells(cells) for cells in ("B2:E2", "B3:C3", "D3:E3")],
    )
    table = table_in(body)
    assert table.titles == ("Ballot",)
    assert names(table)[1:4] == ["Answer For no.", "Answer For %", "Answer Against no."]


@pytest.mark.parametrize(
    ("value", "format", "text"),
    [
        (-500, "0;[Red]0", "-500"),
        (1234567, "#,##0,", "1234567"),
        (1234567, '0,,"m"', "1234567"),
        (1234.56, "#,##0", "1234.56"),
        (0.123456, "0%", "12.3456%"),
        (42, ";;;", "42"),
        (501, "00000", "00501"),
        (-1234.5, "#,##0.00\\ [$€-407]", "-€1234.50"),
        (5, '0" kg"', "5 kg"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_no_number_format_changes_a_value(value, format, text):
    def prepare(sheet):
        sheet["B2"].number_format = format

    cell = table_in(saved([["Item", "Value"], ["A", value]], prepare)).rows[0].cells[1]
    assert (cell.text, cell.stored) == (text, pytest.approx(value))


def test_hidden_cells_links_and_merged_figures():
    def prepare(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
        sheet["A2"].hyperlink = "https://example.org/a"
        sheet.merge_cells("C3:C4")

    rows = [["Firm", "Account", "Spend"], ["A\nLtd", "x", 100], ["B", "y", 250], ["C", "z"]]
    table = table_in(saved(rows, prepare))
    assert values(table) == [["A\nLtd", "x", 100], ["B", "y", 250], ["C", "z", None]]
    assert table.rows[0].cells[0].link == "https://example.org/a"
    assert table.doubts == ("It includes 1 hidden row.", "It includes hidden columns: “Account”.")


def test_cells_far_apart_are_refused():
    with pytest.raises(SourceError, match="millions of places apart"):
        table_in(saved([["a"]], lambda sheet: sheet.cell(1_000_000, 16_000, "b")))


@pytest.mark.parametrize("line_end", ["\r", "\n"])
def test_a_file_from_a_mac(line_end):
    body = line_end.join(["Item,Price", "Café table,£25", "Crème jug,€30"]).encode("mac_roman")
    assert values(table_in(body)) == [["Café table", "£25"], ["Crème jug", "€30"]]


def test_the_text_begins_with_the_whole_and_calls_its_rows_a_sample():
    rows = "".join(f"A{n},{'paid' if n % 4 else 'overdue'},{n}\n" for n in range(1, 101))
    text = extract(f"order,status,amount\n{rows}Total,,5050".encode(), "", "file:///a.csv").text
    summary, _, rest = text.partition("# Sheet: ")
    for words in ("100 rows", "paid (75), overdue (25)", "from 1 to 100; total 5050", "Left out"):
        assert words in summary
    assert rest.startswith("a · any excerpt is a sample of its 100 rows\n| order |")


def test_no_cell_of_any_grid_is_lost():
    chance = random.Random(1)
    kinds = ["", "", "", "Total", "n/a", "5", "1.250", "7%", "2024", "01/02/2024", "w{}", "w{}"]
    for _ in range(500):
        width = chance.randint(2, 7)
        grid = [
            [chance.choice(kinds).format(f"{row}x{column}x") for column in range(width)]
            if chance.random() < 0.85
            else []
            for row in range(chance.randint(1, 9))
        ]
        body = "\n".join(["sep=,", *map(",".join, grid)]).encode()
        words = [cell for row in grid for cell in row if cell.startswith("w")]
        text = extract(body, "", "file:///a.csv").text if words else ""
        assert all(word in text for word in words), body
