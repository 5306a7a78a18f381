from scout_agent.report.blocks import Prose, Table, label
from scout_agent.report.evidence import Source
from scout_agent.report.report import assemble
from tests.export.reports import ARRAY, reasoned, said, section


def test_a_cell_never_stands_for_a_premise():
    table = Table((label("Running"),), ((said("Yes", 2, row="Sound", column="Running"),),))
    advice = Prose((reasoned("Visit it.", said(ARRAY, 2)),))
    report = assemble(
        "Tides", [section("", table, advice)], {2: Source(2, "https://a.example", "")}
    )
    assert [premise.text for premise in report.reasoning[0].premises] == [ARRAY]
