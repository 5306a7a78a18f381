import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.report import draft, removal
from scout_agent.report.blocks import flatten
from scout_agent.report.evidence import Note, Quote, Source
from scout_agent.report.report import assemble

NOTES = {n: Note(n, 1, "claim", (Quote(10 - (n + 1) // 2, 0, 2, f"q{n}"),)) for n in range(1, 7)}
SOURCES = {n: Source(n, f"http://{n}.example") for n in range(10)}


def parse(markdown):
    return draft.parse(markdown, {f"n{n}": note for n, note in NOTES.items()}.get, "1", "Title")


def read(markdown):
    return [(s.text, sorted(s.notes)) for s in parse(markdown).statements[1:]]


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


def test_a_marked_sentence_ends_even_in_what_looks_like_an_initial():
    assert read("See the 10-K [n1]. Both agree [n2].") == [
        ("See the 10-K.", [1]),
        ("Both agree.", [2]),
    ]


@pytest.mark.parametrize("point", ["**Stop** [n1].", "**Stop.** [n1]", "**Stop [n1].**"])
def test_a_whole_sentence_can_be_bold_and_stays_so_in_a_rewrite(point):
    section = parse(f"- {point} Then **wait** [n2].")
    assert draft.as_written(section.blocks) == "- **Stop** [n1]. Then wait [n2]."


def test_other_brackets_are_not_citations():
    text = "Use `a[n1]` or a[1] in [2024] [citation needed]"
    assert read(f"{text} [n2].") == [(f"{text}.", [2])]


def test_one_source_cited_twice_opens_two_quotes():
    report = assemble("", [parse("Aa is so [n1]. Bb is so [n2].")], SOURCES)
    assert [(c.citations[0].n, c.quotes[0].text) for c in report.claims] == [(1, "q1"), (1, "q2")]


@pytest.mark.parametrize(
    ("text", "kind", "notes", "lead", "calculation"),
    [
        ("It is so [n1-n3].", "fact", [1, 2, 3], "", ""),
        ("It is so [lead: some words].", "fact", [], "some words", ""),
        ("It is so.", "fact", [], "It is so.", ""),
        ("It is so [n99].", "fact", [], "It is so.", ""),
        ("It is so [so].", "reasoning", [], "", ""),
        ("It is so [so n1, n4 = (2 + 3) * 4].", "reasoning", [1, 4], "", "(2 + 3) * 4"),
        ("It is so [gap].", "label", [], "", ""),
    ],
)
def test_marks_tell_the_kind(text, kind, notes, lead, calculation):
    (s,) = parse(text).statements[1:]
    assert (s.text, s.kind, s.notes, s.lead, s.calculation) == (
        "It is so.",
        kind,
        notes,
        lead,
        calculation,
    )


def test_cells_know_their_row_and_column_and_no_row_vanishes():
    section = parse(
        "| | A | B |\n|-|-|-|\n| Size | 6 [n1] | 20*30*40 [n2] |\n| Age | not found | – |"
    )
    (table,) = section.blocks
    assert [cell.in_context for cell in table.rows[0][1:]] == ["Size, A: 6", "Size, B: 20*30*40"]
    assert [cell.text for cell in table.rows[1]] == ["Age", "not found", "–"]


RUNBOOK = """1. First [so].

2. Run this:

   ```sql [n1]
   SELECT a[1];
     -- indented
   ```

3. Last [so n2].

### Within

- Deep [n3].

   - Deeper [n4]."""


@pytest.mark.parametrize("edge", ["|", ""])
@pytest.mark.parametrize("text", ["Run `ps | grep x` but never as root", "Either this | or that"])
def test_a_pipe_cuts_no_cell_short(text, edge):
    lines = ("Task | How", "-|-", f"Find | {text} [n1]")
    assert read("\n".join(f"{edge}{line}{edge}" for line in lines))[-1] == (text, [1])


def test_code_lists_and_subsections_keep_their_places():
    section = parse(RUNBOOK)
    assert draft.as_written(section.blocks) == RUNBOOK and section.blocks[-1].id == "1.1"


def test_a_step_goes_with_its_code_and_the_rest_is_renumbered():
    section = assemble("", [parse(RUNBOOK)], SOURCES).sections[0]
    code = next(s for s in section.statements if s.kind == "code")
    left, gone = removal.without(section, {code.id: "wrong"})
    assert [(b.number, b.statements[0].text) for b in left.blocks[:2]] == [
        (1, "First."),
        (2, "Last."),
    ]
    assert len(gone) == 2 and removal.lost_steps(section, gone) == 1


PIECES = [
    "[n1]",
    "[n4]",
    "[n6]",
    "[n99]",
    "[gap]",
    "[so n2]",
    "[lead: x]",
    "```",
    "### ",
    "1. ",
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
    section = parse(text)
    report = assemble("", [section], SOURCES)
    statements = [s for part in report.sections for s in part.statements]
    citations = [c for s in statements for own in (s, *s.premises) for c in own.citations]
    assert {c.n for c in citations} == set(range(1, len(report.sources) + 1))
    assert all(set(c.quotes) == {NOTES[n].quotes[0] for n in c.notes} for c in citations)
    assert len({s.id for s in statements}) == len(statements)
    assert not any("\x1b" in statement.text for statement in statements)
    for part in report.sections:
        left, gone = removal.without(part, {s.id: "wrong" for s in statements[::2]})
        blocks = (block for block in flatten(left.blocks) if block.kind != "heading")
        assert gone.keys().isdisjoint(s.id for block in blocks for s in block.statements)
