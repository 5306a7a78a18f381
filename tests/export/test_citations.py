"""`--citations` and `--title` in every format, and the JSON of each kind of evidence."""

import json
import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from lxml import etree, html

from scout_agent.errors import UsageError
from scout_agent.export.files import to_bytes
from tests.export.reports import REVENUE, SQL, analysis
from tests.export.test_pdf import text_of

READERS = {
    "md": bytes.decode,
    "html": lambda body: html.fromstring(body).find(".//main").text_content(),
    "pdf": text_of,
    "docx": lambda body: "".join(
        etree.fromstring(ZipFile(BytesIO(body)).read("word/document.xml")).xpath(
            "//*[local-name()='t']/text()"
        )
    ),
}


@pytest.mark.parametrize("format", READERS)
def test_each_level_adds_to_the_one_before(format):
    none, brief, full = (
        READERS[format](to_bytes(analysis(), format, citations=level, title="For the board"))
        for level in ("none", "brief", "full")
    )
    assert all(
        "For the board" in text and "North leads" not in text for text in (none, brief, full)
    )
    assert "behind sales. (unconfirmed)" in none
    assert not re.search(r"[†‡\[]|Sources|lease", none)
    assert "‡" in brief and "lease.pdf" in brief and "monthly rent" not in brief
    assert [full.count(words) for words in ("monthly rent", "GROUP BY", "12 = 34,800")] == [1] * 3


@pytest.mark.parametrize(("format", "level"), [("md", "short"), ("bib", "none")])
def test_a_choice_that_cannot_be_kept_is_refused(format, level):
    with pytest.raises(UsageError, match="--citations"):
        to_bytes(analysis(), format, citations=level)


def test_json_types_its_evidence_and_keeps_the_unconfirmed_out_of_claims():
    body = to_bytes(analysis(), "json")
    data = json.loads(body)
    [query], [scan], [_, sum_] = (claim["evidence"] for claim in data["claims"][:3])
    rows = list(map(list, REVENUE))
    assert (query["kind"], query["sql"], query["rows"]) == ("query", SQL, rows)
    assert (scan["kind"], scan["ocr"]) == ("quote", True) and "ocr" not in query
    assert (sum_["kind"], sum_["formula"]) == ("calculation", "rent * months")
    assert sum_["inputs"] == [
        {"name": "rent", "value": "2,900"} | scan,
        {"name": "months", "value": "12"},
    ]
    assert sum_["quote"] == scan["quote"]
    assert data["claims"][2]["calculation"] == "2,900 * 12 = 34,800"
    assert data["unconfirmed"] == [{"text": "Returns lag behind sales."}]
    assert all(claim["evidence"] for claim in data["claims"])
    chart = {"title": "Revenue by region", "kind": "bar", "columns": ["Region", "Revenue"]}
    assert data["charts"] == [chart | {"rows": rows}]
    assert b"someone" not in body
