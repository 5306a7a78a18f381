import pytest
from lxml import etree

from scout_agent.export.charts import to_svg, to_word
from scout_agent.export.layout import lay_out
from scout_agent.report.charts import plot_of
from tests.export.reports import chart_of, report_with, state_of


def chart(values, unit="", form="bar", labels=None):
    rows = zip(labels or map(str, range(len(values))), values, strict=True)
    return chart_of("Sales", form, ("Year", "Sales"), list(rows), unit)


def figure(*arguments, **options):
    return lay_out(state_of(report_with(chart(*arguments, **options)))).blocks[0]


@pytest.mark.parametrize(
    ("values", "unit", "numbers"),
    [
        (["-$5", "$-5", "(1,200)", "−0.5", "1e-05"], "", [-5, -5, -1200, -0.5, 0.00001]),
        (["₹1,23,456", "Rs. 12,00,000", "USD 7", "12%"], "", [123456, 1200000, 7, 12]),
        (["not found", "—", "", "Q1", "1,5", "3 to 4", "2024-01"], "", [None] * 7),
        (["$1.2 billion", "$800 million", "3"], "$ million", [1200, 800, 3]),
        (["$1.2bn", "$800M"], "", [1.2e9, 8e8]),
        (["4 m", "5 m"], "metres", [4, 5]),
        (["500 m", "1.2 km", "800m", "12"], "", [500, None, 800, 12]),
        (["500k", "1.2M"], "", [5e5, 1.2e6]),
        (["8 MB", "1 GB", "16 MB"], "", [8, None, 16]),
    ],
)
def test_values_keep_their_sign_and_scale_or_are_gaps(values, unit, numbers):
    assert plot_of(chart(values, unit)).series == {"Sales": numbers}


@pytest.mark.parametrize("form", ["bar", "line", "scatter"])
@pytest.mark.parametrize("values", [["0"], ["—", "—"], ["5", "5"], ["-1", "—", "-3"], ["7"] * 300])
def test_any_values_can_be_drawn(form, values):
    drawn = figure(values, form=form)
    shapes = etree.fromstring(to_svg(drawn)).xpath("//*[contains(@class, 'reactive')][@cx or @x]")
    points = etree.fromstring(to_word(drawn).encode()).xpath("//*[local-name()='numCache']")[-1]
    assert len(shapes) == len(points) - 1 == len(values) - values.count("—")


def test_labels_stay_text():
    labels = ["</text><script>", "&amp; \x07", "क्षत्रिय"]
    drawn = figure(["1", "2", "3"], labels=labels)
    for xml in (to_svg(drawn), to_word(drawn)):
        texts = set(etree.fromstring(xml.encode()).itertext())
        assert {label.replace("\x07", "\ufffd") for label in labels} <= texts


def test_a_unit_that_every_value_carries_goes_into_the_title():
    assert figure(["4.5%", "-2%", "—"]).description.startswith("Sales (%). Year: Sales. 0: 4.5%;")
