from dataclasses import replace

from scout_agent.report.backing import (
    as_one,
    backing_of,
    best_first,
    in_short,
    marked_spans,
    under_one_mark,
)
from scout_agent.report.citing import lines_of
from scout_agent.report.evidence import Quote
from tests.export.reports import HOUR, quoting, reasoned, remembered, said, stored_by_0_2

RESOLUTION = "The resolution of a datetime is one microsecond."


def test_the_sentence_that_backs_a_cell_comes_first_with_its_exact_place():
    [cell] = stored_by_0_2().report.claims
    [shown], folded = backing_of(cell)
    whole = best_first(cell)[0]
    assert shown.text == RESOLUTION and folded[0] == whole == cell.quotes[-1]
    assert whole.text[shown.start - whole.start : shown.end - whole.start] == RESOLUTION


def test_a_long_table_opens_on_one_row_under_its_header():
    rows = [f"| Item {n} | {n},{n}00 | {n}50 |" for n in range(1, 10)]
    table = "\n".join(["| Line | 2023 | 2022 |", "|---|---|---|", *rows])
    [row], folded = backing_of(quoting("It came to 7,700.", table, context="Income"))
    assert (row.text, row.context, len(folded)) == (rows[6], "Income\n| Line | 2023 | 2022 |", 1)


def test_a_quote_in_another_language_is_shown_whole():
    [cell] = stored_by_0_2().report.claims
    cell = replace(cell, text="एक माइक्रोसेकंड", row="")
    assert backing_of(cell).shown == cell.quotes[:2]


def test_phrases_and_figures_are_marked_and_stray_words_are_not():
    text = "The turbines of the array turn. In 2018 a seal saw one array."
    spans = marked_spans(said("The array's turbine was built in 2018."), text)
    assert [text[start:end] for start, end in spans] == ["turbines of the array", "2018"]


def test_a_premise_is_its_own_words_or_the_sentence_that_the_reasoning_draws_on():
    [cell] = stored_by_0_2().report.claims
    bare = replace(cell, text=" … ".join(quote.text for quote in cell.quotes), row="")
    advice = reasoned("So a resolution below a microsecond is lost.")
    assert in_short(bare, advice) == RESOLUTION
    assert in_short(cell, advice) == "datetime object: One microsecond"


def test_only_plain_reasoning_shares_a_mark():
    one, two = said("One.", 1), said("Two.", 2)
    run = [reasoned("A.", one), reasoned("B.", one, two)]
    others = [reasoned("C.", calculations=(HOUR,)), remembered("D."), remembered("E."), one]
    assert under_one_mark(run + others) == [run, *([other] for other in others)]
    assert (as_one(run).text, as_one(run).premises) == ("A. B.", (one, two))


def test_a_row_is_one_line_whatever_stops_its_cells_hold():
    rows = ["| Title | Fare |", "| Miss. | 43.8 |", "| Acme Ltd. Europe | 12 |"]
    text = "\n".join(rows)
    assert [line.text for line in lines_of(Quote(1, 0, len(text), text))] == rows
