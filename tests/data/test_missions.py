"""A question on a sheet is answered over all its rows."""

import json

import pytest

import scout_agent
from tests.rig.analyst import call, notes_in, text_of
from tests.rig.running import scout

SQL = "SELECT region, sum(amount) AS revenue FROM orders GROUP BY 1 ORDER BY 2 DESC"


def write_orders(file, rows):
    lines = [f"A{n},{'North' if n % 4 else 'South'},2.50" for n in range(rows)]
    file.write_text("\n".join(["order,region,amount", *lines, f"Total,,{rows * 2.5}"]))


@pytest.fixture
def orders(tmp_path):
    write_orders(file := tmp_path / "orders.csv", 4_000)
    return file


@pytest.fixture
def report(orders, model):
    def write(body, exchange):
        [(note, _)] = notes_in(text_of(body))
        text = f"# Revenue\n\n**North leads with revenue of 7,500 [{note}].**"
        return f"{text}\n\n```chart bar [{note}]\nRevenue by region (pounds)\n```"

    model.analyst.questions = {"What is the revenue by region?": ["revenue by region"]}
    model.next("executor", ("", [call("query", sql="SELECT sum(amont) FROM orders", title="Sum")]))
    model.next("executor", ("", [call("query", sql=SQL, title="Revenue by region")]))
    model.next("executor", ("", [call("save_note", passages=[], answer="North")]))
    model.next("writer", write)
    return scout_agent.research("What is the revenue by region?", docs=orders)


def test_a_query_is_the_evidence_and_feeds_a_chart(report, model):
    [evidence] = report["claims"][0]["evidence"]
    assert (report["status"], evidence["kind"], evidence["sql"]) == ("done", "query", SQL)
    assert report["charts"][0]["rows"] == [["North", 7500], ["South", 2500]]
    assert 'Candidate bindings: "amount"' in model.prompts("executor")[1]
    assert SQL in model.prompts("judge")[0]
    assert "A3000" not in "".join(model.prompts())
    assert model.prompts("executor")[0].count("| 2.50 |") < 60


@pytest.mark.parametrize("command", [["refresh"], ["ask", "Make it shorter"]])
def test_no_figure_outlives_a_change_of_the_file(report, orders, model, command):
    write_orders(orders, 400)
    model.next("editor", {"edits": [{"at": "1", "do": "replace", "text": "# Sales"}]})
    later = json.loads(scout(command[0], report["id"], *command[1:], "--json").stdout)
    assert "North leads with revenue of 7,500." in [gone["text"] for gone in later["removed"]]
    assert "| North | 750 |" in model.prompts("editor")[0]


def test_a_digest_begins_with_the_whole_table(orders):
    digest = scout_agent.research("Orders by region", docs=orders, use_model=False)["markdown"]
    assert digest.index("has 4,000 rows") < digest.index("total 10000") < digest.index("| North |")
    assert "a sample of its 4,000 rows" in digest
