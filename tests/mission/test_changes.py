import pytest

from scout_agent.checking.changes import PageToday, undoes
from scout_agent.report.blocks import Citation, Statement
from scout_agent.sources.store import quote_of
from scout_agent.text.passages import cut


def differences(then, now):
    """Of the first passage of a page."""
    page = PageToday([quote_of(1, passage) for passage in cut(now)], now)
    return page.compare(quote_of(1, cut(then)[0]), then, is_recalled=False)[1]


PRICES = "| Plan | Per year |\n|-|-|\n| Basic | $10 |\n| Pro | $20 |"


@pytest.mark.parametrize(
    ("then", "now", "difference"),
    [
        ("The rate is 5.25%.", "The rate is 4.75%, down from 5.25%.", ("figure", "5.25%", "4.75%")),
        ("It costs $49.", "It costs [struck out: $49] $29.", ("figure", "$49", "$29")),
        ("It costs $49.", "It costs $39 (was $49).", ("figure", "$49", "$39")),
        ("It costs $12.", "It costs $12.40.", ("figure", "$12", "$12.40")),
        ("It costs $12.40.", "It costs $12.", ("figure", "$12.40", "$12")),
        ("It costs $12 a year.", "It costs $12 a month.", ("figure", "$12", "$12")),
        (
            "It ends on 3 May 2027.",
            "It ends on 9 May 2027.",
            ("figure", "3 May 2027", "9 May 2027"),
        ),
        ("Basic is $10 and Pro is $20.", "Basic is $20 and Pro is $10.", ("figure", "$10", "$20")),
        ("Basic is $10 and Pro is $20.", "Pro is $10 and Basic is $20.", ("figure", "$10", "$20")),
        ("| Basic | 10 | 20 |", "| Basic | 20 | 10 |", ("figure", "10", "20")),
        (PRICES, "| Plan | Per year |\n| Basic | $20 |\n| Pro | $10 |", ("figure", "$10", "$20")),
        (
            PRICES,
            PRICES.replace("year", "month"),
            ("moved", "Plan · Per year", "Plan · Per month"),
        ),
        (
            "# Basic\n\n$10\n\n# Pro\n\n$20",
            "# Basic\n\n$20\n\n# Pro\n\n$10",
            ("moved", "Basic", "Pro"),
        ),
        (
            "Supported:\n- 3.1\n- 3.2\n\nEnd of life:\n- 3.0",
            "Supported:\n- 3.2\n\nEnd of life:\n- 3.1\n- 3.0",
            ("moved", "Supported:", "End of life:"),
        ),
        ("The pass is open.", "The pass is closed.", ("reversed", "", "")),
        ("Status: approved", "Status: pending", ("word", "approved", "pending")),
        ("Book before noon.", "Book after noon.", ("reversed", "", "")),
        ("The chair is Okoro.", "The chair is Lindqvist.", ("word", "okoro", "lindqvist")),
        ("Norvik bought Halden.", "Halden bought Norvik.", ("word", "norvik", "halden")),
        ("| Backups | ✓ |", "| Backups | ✗ |", ("word", "✓", "✗")),
        ("The ferry runs daily.", "Some say that the ferry runs daily.", ("word", "", "some say")),
        (
            "The ferry runs daily.",
            "The ferry runs daily if the wind and tide allow.",
            ("reworded", "", ""),
        ),
        ("Tide 3 is kept up. Tide 4 is kept up.", "Tide 4 is kept up.", ("gone", "", "")),
    ],
)
def test_a_change_is_found_and_named(then, now, difference):
    assert difference in [(d.kind, d.old, d.new) for d in differences(then, now)]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (PRICES, "| Plan | Per year |\n| Pro | $20 |\n| Free | $0 |\n| Basic | $10 |"),
        ("Basic is $10 and Pro is $20.", "Pro is $20 and Basic is $10."),
        ("It rose from 5% to 6%.", "News.\n\nIt rose from 5% to 6%!"),
        ("# The Fares\n\nIt costs $5.", "# Fares\n\nIt now costs $5."),
        ("Steps:\n1. Pay\n2. Board", "Steps:\n1. Queue\n2. Pay\n3. Board"),
    ],
)
def test_order_and_filler_are_no_change(then, now):
    assert differences(then, now) == []


@pytest.mark.parametrize(
    ("claim", "now", "undone"),
    [
        ("Basic costs $10 a year.", PRICES.replace("$10", "$11"), True),
        ("Basic costs $10 a year.", PRICES.replace("$20", "$21"), False),
        ("Basic costs $10 a year.", PRICES.replace("year", "month"), True),
        ("Basic costs $10 a year.", PRICES.replace("Plan", "Tier"), False),
    ],
)
def test_only_what_a_claim_uses_undoes_it(claim, now, undone):
    found = differences(PRICES, now)
    statement = Statement(claim, (Citation(1, (found[0].was.quote,)),))
    assert any(undoes(difference, statement) for difference in found) is undone


def test_a_plain_opposite_undoes_a_claim_whatever_a_judge_would_say():
    [difference] = differences("The hill pass is open to cars.", "The hill pass is closed to cars.")
    claim = Statement("For cars, the hill pass is open.", (Citation(1, (difference.was.quote,)),))
    assert undoes(difference, claim)
