import re
from itertools import accumulate

from hypothesis import given, settings
from hypothesis import strategies as st

from scout_agent.export.files import to_bytes
from scout_agent.report.evidence import Metadata, Source
from scout_agent.report.report import Report
from tests.export.reports import SOURCES, state_of


def bibtex(*sources):
    return to_bytes(state_of(Report("Tides", (), sources)), "bib").decode()


def test_a_paper_is_an_article_and_its_retraction_a_note():
    assert bibtex(SOURCES[3]).endswith(
        """@article{marsh2021seals,
  author = {Ada Marsh and Ben O'Tide},
  title = {{Seals near turbines}},
  journal = {Journal of Seals},
  year = {2021},
  doi = {10.1000/seal_1},
  url = {https://journal.example/seals.pdf},
  urldate = {2026-03-01},
  note = {retracted},
}
"""
    )


def test_keys_differ_and_a_body_is_one_author():
    body = Metadata(("Ministry of Wind and Tide",), "arXiv", caveats=("preprint",))
    source = Source(1, "https://a.example/", "50% of R&D", metadata=body)
    text = bibtex(source, source, Source(2, "file:///%E5%8E%9F", "原子力"))
    assert re.findall(r"^@misc\{(.*),", text, re.MULTILINE) == ["tide", "tide-2", "source"]
    assert "author = {{Ministry of Wind and Tide}}" in text and r"{{50\% of R\&D}}" in text


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*'{}\\%$#@,=" \na', r"\input", "and"]), max_size=9).map("".join))
def test_no_text_ends_its_field_or_becomes_a_command(text):
    metadata = Metadata((text,), text, text)
    entry = bibtex(Source(1, f"https://a.example/{text}", text, metadata=metadata))
    for field in entry.splitlines()[4:-1]:
        depths = list(accumulate({"{": 1, "}": -1}.get(c, 0) for c in field[field.index("{") : -1]))
        assert depths[-1] == 0 and min(depths[:-1]) > 0
    assert set(re.findall(r"\\([a-z]+)", entry)) <= {
        "textbackslash",
        "textbraceleft",
        "textbraceright",
    }
