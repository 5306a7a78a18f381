import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.report import edits, removal
from scout_agent.report.blocks import Code, Statement, statements_in
from scout_agent.report.citing import cite, joined, lines_of
from scout_agent.report.draft import statements_of, title_and_sections, with_rulings
from scout_agent.report.edits import Edit, as_written, place_in
from scout_agent.report.evidence import Note, Quote, Source
from scout_agent.report.marks import notes_behind
from scout_agent.report.parsing import parse, with_own_marks
from scout_agent.report.report import assemble

NOTES = {n: Note(n, 1, (Quote(10 - (n + 1) // 2, 2 * n, 2 * n + 2, f"q{n}"),)) for n in range(1, 7)}
SOURCES = {n: Source(n, f"http://{n}.example") for n in range(10)}


def statements(markdown):
    return statements_of(parse(with_own_marks(markdown), NOTES))


def read(markdown):
    return [(s.text, notes_behind(s.quotes, NOTES)) for s in statements(markdown)]


@pytest.mark.parametrize(
    "text",
    [
        "One is so [n1, n3]. Two is so [n2].",
        "One is so. [n1][n3] Two is so.[n2]",
        "One is **so** [n1], [n3]. Two is [so](http://made.up) [^n2].",
        "One is so 【n1, 3】.\nTwo is so [n2] [n99].",
        "```markdown\n- One is so [n1; n3].\n- Two is so [n2](http://made.up).\n```",
        "One is so [1] [3]. Two is so [2].",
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
def test_a_whole_sentence_can_be_bold_and_stays_so_in_an_edit(point):
    draft = parse(f"- {point} Then **wait** [n2].", NOTES)
    assert as_written(draft, NOTES) == "- **Stop** [n1]. Then wait [n2]."


WORDS = [
    *("a respirator (N95)", "latency (p99.9)", "returns [0] when empty", "[N95]", "(n1)", "[1]"),
    *("`a[n1]`", "a[1]", "[2024]", "[citation needed]", "{x}", "2*3*4", "[so]", "[p1.2]", "word"),
]


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=12), st.sampled_from(["", "- ", "## "])
)
def test_parsing_a_draft_loses_no_word(words, opening):
    text = f"Use {' '.join(words)}"
    assert " ".join(s.text for s in statements(f"{opening}{text} [n2].")) == f"{text}."


@pytest.mark.parametrize(
    ("mark", "kind", "notes"),
    [
        ("[n1-n3]", "reasoning", [1, 2, 3]),
        ("[n99]", "reasoning", []),
        ("[known]", "unconfirmed", []),
        ("[n1, known]", "unconfirmed", [1]),
        ("[gap]", "label", []),
    ],
)
def test_marks_tell_what_the_judge_is_asked(mark, kind, notes):
    (s,) = statements(f"It is so {mark}.")
    assert (s.text, s.kind, notes_behind(s.quotes, NOTES)) == ("It is so.", kind, notes)


def test_each_figure_has_its_own_working():
    text = (
        "It went from {= round(a * b * 100, 1); a = 0.3169; b = 1}% to {= c * 100; c = 0.32}% [n1]."
        " That took {= 2 * 3 * 4} days."
    )
    first, second = statements(text)
    assert (first.text, second.text) == ("It went from 31.7% to 32%.", "That took 24 days.")
    assert [one.result for one in first.calculations] == ["31.7", "32"]
    assert as_written(parse(text, NOTES), NOTES) == text


def test_cells_know_their_row_and_column_and_no_row_vanishes():
    text = "| | A | B |\n|-|-|-|\n| Size | 6 [n1] | 20*30*40 [n2] |\n| Age | not found | – |"
    (table,) = parse(text, NOTES)
    assert [cell.in_context for cell in table.rows[0][1:]] == ["Size, A: 6", "Size, B: 20*30*40"]
    assert [cell.text for cell in table.rows[1]] == ["Age", "not found", "–"]


@pytest.mark.parametrize("edge", ["|", ""])
@pytest.mark.parametrize("text", ["Run `ps | grep x` but never as root", "Either this | or that"])
def test_a_pipe_cuts_no_cell_short(text, edge):
    lines = ("Task | How", "-|-", f"Find | {text} [n1]")
    assert read("\n".join(f"{edge}{line}{edge}" for line in lines))[-1] == (text, [1])


def test_a_chart_takes_its_values_from_the_rows_of_its_note():
    text = "Sales\n| Region | Revenue |\n|---|---|\n| North | 12.5 |\n| South | 7 |"
    notes = {1: Note(1, 1, (Quote(1, 0, len(text), text),))}
    (chart,) = parse("```chart line [n1]\nRevenue (EUR)\n```", notes)
    assert (chart.form, chart.unit, chart.title.verdict) == ("line", "EUR", "unchecked")
    north = chart.table.rows[0][1]
    assert (north.in_context, north.quotes[0].text) == ("North, Revenue: 12.5", "| North | 12.5 |")
    assert north.quotes[0].context == "| Region | Revenue |"
    (nothing,) = statements("```chart bar [n1]\nRevenue\n```")
    assert nothing.verdict == "unsupported"


@pytest.mark.parametrize(
    ("code", "origin"),
    [
        ("DELETE FROM t", "written"),
        ("DELETE FROM t\nWHERE old;", "quoted"),
        ("WHERE old;", "written"),
    ],
)
def test_code_is_quoted_only_if_it_is_a_whole_sample(code, origin):
    quote = Quote(1, 0, 0, "Run:\n\n    DELETE FROM t\n      WHERE old;")
    assert Code(Statement(code, cite([quote]))).revised(lambda s: [s]).origin == origin


@given(st.lists(st.sampled_from(["One is so.", "| a | b |", "    code", "\n", "\n\n", " ", "- x"])))
def test_the_lines_of_a_quote_are_exact_spans_and_join_again(parts):
    page = f"Before. {''.join(parts)}"
    quote = Quote(1, 8, len(page), page[8:])
    lines = lines_of(quote)
    assert all(page[q.start : q.end] == q.text for q in lines + joined(lines, [quote]))
    assert len(joined(lines, [quote])) == bool(lines)


RUNBOOK = """# Title

1. First. Go on.

2. Run this:

   ```sql [n1]
   SELECT a[1];
     -- indented
   ```

3. Last [n2].

## Within

| A | B |
|-|-|
| a | 1 [n3] |
| b | 2 [n4] |"""


def passed(markdown):
    draft = parse(markdown, NOTES)
    rulings = {s.id: Statement(**vars(s) | {"verdict": "supported"}) for s in statements_of(draft)}
    return with_rulings(draft, rulings)


def test_code_lists_and_tables_are_written_as_they_were_read():
    assert as_written(parse(RUNBOOK, NOTES), NOTES) == RUNBOOK


@pytest.mark.parametrize(
    ("at", "edit", "old", "new", "judged_again"),
    [
        ("2.2", {"text": "Wait [n5]."}, "Go on.", "Wait [n5].", 1),
        ("2.1", {"action": "after", "text": "Look."}, "First.", "First. Look.", 1),
        ("2.1", {"action": "delete"}, "First. ", "", 0),
        ("5", {"text": "<5> Finally."}, "Last [n2].", "Finally.", 1),
        ("4", {"old": "a[1]", "text": "b"}, "a[1]", "b", 1),
        ("4", {"text": "SELECT 2;"}, "SELECT a[1];\n     -- indented", "SELECT 2;", 1),
        ("6", {"text": "Inside"}, "## Within", "## Inside", 1),
        ("7.2", {"text": "| a | 9 [n3] |"}, "1 [n3]", "9 [n3]", 1),
        ("7.2", {"action": "delete"}, "| a | 1 [n3] |\n", "", 0),
        ("7.3", {"action": "after", "text": "| c | 3 |"}, "[n4] |", "[n4] |\n| c | 3 |", 2),
        ("5", {"action": "before", "text": "3. Check."}, "3. Last", "3. Check.\n\n4. Last", 1),
    ],
)
def test_an_edit_changes_its_place_alone(at, edit, old, new, judged_again):
    draft = passed(RUNBOOK)
    edited = edits.apply(draft, [Edit(place_in(draft, at), **{"action": "replace"} | edit)], NOTES)
    assert as_written(edited, NOTES) == RUNBOOK.replace(old, new)
    assert sum(s.verdict == "unchecked" for s in statements_of(edited)) == judged_again


def test_blocks_move_and_go_and_their_list_is_renumbered():
    draft = passed(RUNBOOK)
    orders = [Edit(place_in(draft, "6-7"), "move", to=1), Edit(place_in(draft, "2"), "delete")]
    text = as_written(edits.apply(draft, orders, NOTES), NOTES)
    assert re.findall(r"(?m)^(?:#+|\d\.) \w+", text) == [
        "# Title",
        "## Within",
        "1. Run",
        "2. Last",
    ]


def test_a_block_that_is_moved_and_replaced_stands_once_and_below_the_title():
    draft = parse("# Title\n\nFirst. Second. Third.\n\nOld.", {})
    last = place_in(draft, "3")
    orders = [Edit(last, "move", to=0), Edit(last, "replace", "New.")]
    orders += [
        Edit(place_in(draft, "1"), "before", "Lead."),
        Edit(place_in(draft, "2.1-2"), "delete"),
    ]
    assert as_written(edits.apply(draft, orders, {}), {}) == "# Title\n\nNew.\n\nLead.\n\nThird."


@pytest.mark.parametrize("at", ["0", "8", "2.3", "3-2", "2.2-3", "the title", "3, 6", "3 and 6"])
def test_a_place_that_the_draft_lacks_is_none(at):
    assert place_in(passed(RUNBOOK), at) is None


def test_a_step_goes_with_its_code_and_the_rest_is_renumbered():
    draft = parse(RUNBOOK, NOTES)
    code = next(s for s in statements_of(draft) if s.kind == "code")
    left, gone = removal.without(draft, {code.id: "wrong"})
    assert [(b.number, b.statements[0].text) for b in left[1:3]] == [(1, "First."), (2, "Last.")]
    assert len(gone) == 2 and removal.lost_steps(draft, gone) == 2


PIECES = [
    *("[n1]", "[n4]", "[n6]", "[n99]", "[gap]", "[known]", "{= 1 / 3}", "{=", "}", "```", "chart "),
    *("### ", "# ", "1. ", "[", "]", "`", "|", "\n", "\n\n", "- ", "|-|-|\n", "Word", " ", ". "),
    *("*", "&#27;", ":"),
]
DRAFTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


@given(DRAFTS, DRAFTS, st.integers(1, 4), st.integers(0, 2), st.sampled_from(["replace", "after"]))
def test_any_draft_takes_any_edit_and_cites_real_notes(text, new, block, part, action):
    draft = parse(text, NOTES)
    if place := place_in(draft, f"{block}.{part}"):
        draft = edits.apply(draft, [Edit(place, action, new)], NOTES)
    left, gone = removal.without(draft, {s.id: "wrong" for s in statements_of(draft)[::2] if s.id})
    assert gone.keys().isdisjoint(s.id for s in statements_of(left))
    report = assemble("", title_and_sections(left, "Findings")[1], SOURCES)
    published = list(statements_in(report.sections))
    assert {c.n for s in published for c in s.citations} == set(range(1, len(report.sources) + 1))
    assert len({s.id for s in published}) == len(published)
    assert not any("\x1b" in statement.text for statement in published)


def test_the_same_words_in_two_sources_cite_both():
    notes = {n: Note(n, 1, (Quote(n, 0, 9, "No suits."),)) for n in (1, 2)}
    [statement] = statements_of(parse("Both years' filings say so [n1, n2].", notes))
    assert [citation.source for citation in statement.citations] == [1, 2]
