import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.report import draft
from scout_agent.report.blocks import statements_in
from scout_agent.report.evidence import Note, Quote, Source
from scout_agent.report.report import assemble

NOTES = {n: Note(n, 1, "claim", (Quote(10 - (n + 1) // 2, 0, 2, f"q{n}"),)) for n in range(1, 7)}
SOURCES = {n: Source(n, f"http://{n}.example") for n in range(10)}


def read(markdown):
    sentences = statements_in(draft.parse(markdown, NOTES))
    return [(s.text, sorted(n for c in s.citations for n in c.notes)) for s in sentences]


@pytest.mark.parametrize(
    "text",
    [
        "One is so [n1, n3]. Two is so [n2].",
        "One is so. [n1][n3] Two is so.[N2]",
        "One is **so** [n1], [n3]. Two is [so](http://made.up) (n2).",
        "## Title\n\nOne is so 【n1, 3】.\nTwo is so [n2] [n99] [12].",
        "```markdown\n- One is so [n1; n3].\n- Two is so [n2](http://made.up).\n```",
    ],
)
def test_citations_as_models_write_them(text):
    assert read(text) == [("One is so.", [1, 3]), ("Two is so.", [2])]


def test_other_brackets_are_not_citations():
    text = "Use `a[n1]` or a[1] in [2024] [citation needed]"
    assert read(f"{text} [n2].") == [(f"{text}.", [2])]


def test_one_source_cited_twice_opens_two_quotes():
    report = assemble("", draft.parse("Aa is so [n1]. Bb is so [n2].", NOTES), SOURCES)
    assert [(c.citations[0].n, c.quotes[0].text) for c in report.claims] == [(1, "q1"), (1, "q2")]


def test_cells_are_read_with_their_headers():
    blocks = draft.parse(
        "| | A | B |\n|-|-|-|\n| Size | 6 [n1] | not found [gap] |\n| Age | 7 | – |", NOTES
    )
    cells = zip(draft.headers(blocks), statements_in(blocks), strict=True)
    assert [(h + s.text, s.verdict) for h, s in cells if s.verdict] == [
        ("Size, A: 6", "unchecked"),
        ("Age, A: 7", "unsupported"),
    ]


PIECES = [
    "[n1]",
    "[n4]",
    "[n6]",
    "[n99]",
    "[gap]",
    "[",
    "]",
    "`",
    "|",
    "\n",
    "\n\n",
    "- ",
    "|-|-|\n",
    "Word",
    " ",
    ". ",
    "*",
    "&#27;",
    ":",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_any_draft_numbers_real_notes_by_first_use(text):
    blocks = draft.parse(text, NOTES)
    sentences = list(statements_in(blocks))
    assert len(list(draft.headers(blocks))) == len(sentences)
    report = assemble("", draft.rebuild(blocks, sentences), SOURCES)
    citations = [c for claim in report.claims for c in claim.citations]
    assert list(dict.fromkeys(c.n for c in citations)) == list(range(1, len(report.sources) + 1))
    assert all(set(c.quotes) == {NOTES[n].quotes[0] for n in c.notes} for c in citations)
    assert not any("\x1b" in sentence.text for sentence in sentences)
