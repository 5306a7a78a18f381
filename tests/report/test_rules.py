"""The rules rule on any wording of figures, and never raise."""

from random import Random

from scout_agent.checking import rules
from scout_agent.checking.controls import controls
from scout_agent.checking.working import with_inputs
from scout_agent.report.blocks import Statement
from scout_agent.report.charts import is_figure
from scout_agent.report.evidence import Quote
from scout_agent.report.marks import whole

WORDS = [
    "3.38.0",
    "127.0.0.1",
    "1,2,3",
    "8.880",
    "0",
    "-4",
    "(12)",
    "1e9",
    "½",
    "٣",
    "10:30",
    "2026-07-28",
    "31/02/2020",
    "FY24",
    "Q3",
    "v2",
    "$",
    "£",
    "%",
    "million",
    "lakh",
    "one",
    "half",
    "twice",
    "third",
    "MB",
    "ms",
    "km",
    "°C",
    "to",
    "and",
    "per",
    "of",
    "not",
    "fell",
    "rose",
    "about",
    "over",
    "the",
    "price",
    "99999999999999999999999999999999",
    "0.0000000000000000000000000001",
    "1/0",
    "-",
    "–",
    "×",
    "[unclear:",
    "]",
    ".",
]


def sentence(chance):
    words = chance.choices(WORDS, k=chance.randint(1, 7))
    return "".join(word + chance.choice(["", " ", " "]) for word in words)


def test_a_version_is_no_statistic():
    assert not rules.needs_a_quote(Statement("The operator came with 3.38.0."))


def test_any_figures_get_a_ruling():
    chance = Random(1)
    for _ in range(600):
        said, text = Statement(sentence(chance)), sentence(chance)
        quote = Quote(1, 0, len(text), text)
        assert not rules.absent_figures(said, [said.text]), said.text
        for reason in (
            rules.needs_a_quote(said),
            rules.misquotation(said, [text], [text]),
            rules.invented_amount(said, [text]),
        ):
            assert len(reason) < 400
        assert all(false != text for false, _ in controls(chance, [quote], said.text))
        worked = with_inputs(whole("{= a * 3; a = 12}", {}), [quote], said.text)
        assert worked.text == "36" and is_figure(worked.text)
