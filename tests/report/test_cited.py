import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.export.markdown import to_markdown
from scout_agent.report.blocks import Citation, Prose, Statement
from scout_agent.report.evidence import Source
from scout_agent.report.imported.statements import statements
from scout_agent.report.report import Report

A, B = "https://a.example/x_(y)", "https://b.example/z"
ONE, TWO = "The pier opened in 1904", "Seals rest there"
LIST = f"\n\n## Sources\n\n1. Pier history. {A}\n2. [Seals]({B})\n"


def read(markdown):
    return [(statement.text, *statement.addresses) for statement in statements(markdown)]


@pytest.mark.parametrize(
    "markdown",
    [
        f"{ONE} [1]. {TWO} [1][2].{LIST}",
        f"{ONE}.[1] {TWO}.[1, 2]{LIST}",
        f"{ONE}. [1] {TWO} [1-2].{LIST}",
        f"{ONE}[1]. {TWO} [1], [2].\n\nCitations:\n[1] {A}\n[2] {B}",
        f"{ONE} [1]. {TWO} [1][2].\n\n[1]: {A}\n[2]: <{B}> 'Seals'",
        f"{ONE} [1]. {TWO} [1][2].\n\n## Belege\n\n1. <{A}>\n1. Seals\n   {B}",
        f"{ONE} [1]. {TWO} [1][2].\n\n**References**\n\n- [1] Pier, {A}.\n- [2] {B}",
        f"{ONE} \\[1\\]. {TWO} \\[1\\]\\[2\\].{LIST}",
        f"{ONE}.[^pier] {TWO}.[^pier][^1_2]\n\n[^pier]: See [this]({A}).\n[^1_2]: {B}",
        f"{ONE}.<sup>1</sup> {TWO}.<sup>[1],[2]</sup>{LIST}",
        f"{ONE}【1†L4-L9】. {TWO}【1†L1】【2†L2】.{LIST}",
        f"{ONE} [[1]](#ref1). {TWO} [[1]]({A})[2]({B}).{LIST}",
        f"{ONE} ([a.example]({A})). {TWO}. ([Pier Trust]({A}), [Seal Watch]({B}))",
        f"{ONE}. ([Pier Trust][1]) {TWO}. ([Pier Trust][1], [Seal Watch][2])"
        f'\n\n[1]: {A} "P"\n[2]: {B}',
        f"{ONE}. [Pier history]({A}) {TWO} [source]({A}) [source]({B}).",
        f"The [pier]({A}) **opened** in 1904. [Seals]({A}) rest\r\n[there]({B}).",
        f"- {ONE} ({A}).\n- {TWO} (source: <{A}>; {B}).",
        f"---\ntitle: Pier notes from 2020.\n---\n# Pier\n\n> {ONE} [1]. {TWO} [1;2].{LIST}",
    ],
)
def test_each_way_of_citing_gives_the_same_statements(markdown):
    assert read(markdown) == [(f"{ONE}.", A), (f"{TWO}.", A, B)]


@pytest.mark.parametrize(("one", "two"), [(".1", ".2"), (".¹", "².")])
def test_bare_numbers_cite_where_nothing_else_does(one, two):
    text = f"Berth 2 is 3.1 km long{one} {TWO}{two}{LIST}"
    assert read(text) == [("Berth 2 is 3.1 km long.", A), (f"{TWO}.", B)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Use `a[1]` for the tide.",
        "The case [2024] was heard.",
        "It is old [citation needed].",
        'The page says "it is old [1] and long".',
        "The page says “it is old [12]”.",
    ],
)
def test_other_brackets_are_text(sentence):
    assert read(f"{sentence} [2]{LIST}") == [(sentence, B)]


def test_a_number_that_the_list_lacks_is_kept_as_such():
    assert read(f"{ONE} [7].{LIST}") == [(f"{ONE}.", "[7]")]


def test_a_paragraph_s_citation_reaches_back_but_not_on():
    text = (
        f"{ONE}. {TWO} [2]. Nobody fishes there.\n\nWhy? Consider these:\n\n```\nx [1].\n```{LIST}"
    )
    assert read(text) == [(f"{ONE}.", B), (f"{TWO}.", B), ("Nobody fishes there.",)]


def test_a_numbered_list_of_findings_is_no_source_list():
    assert read(f"1. {ONE} <{A}>.\n2. {TWO} <{B}>.") == [(f"{ONE}.", A), (f"{TWO}.", B)]


def test_cells_are_read_with_their_headers():
    table = "| Site | Power | Depth | Source |\n|-|-|-|-|\n| North | 6 MW | not found | [1] |\n"
    found = statements(f"{table}| South | 2 MW [2] | — | |{LIST}")
    assert [(s.text, s.line, *s.addresses) for s in found] == [
        ("North, Power: 6 MW", 3, A),
        ("South, Power: 2 MW", 4, B),
    ]


def test_scout_s_own_report_reads_back():
    texts = ["It says a[2] is *old* [1] and `b[2]` new.", "See https://c.example for tide times."]
    sentences = [Statement(text, (Citation(n, (), n=n),)) for n, text in enumerate(texts, 1)]
    sources = (
        Source(1, A, "About https://other.example", retrieved="2027-01-01"),
        Source(2, "file:///notes/my%20tides.md", "Tides (old.txt)", retrieved="2027-01-01"),
    )
    report = Report("Pier", (Prose(tuple(sentences)),), sources, notice="Made with no model.")
    assert read(to_markdown(report)) == [(texts[0], A), (texts[1], "my%20tides.md")]


PIECES = [
    *[
        "[",
        "]",
        "(",
        ")",
        "[1]",
        "[^a]",
        ":",
        "|",
        "-",
        "`",
        "\\",
        '"',
        "<",
        ">",
        "<sup>",
        "#",
        "1.",
        ".",
        "*",
        "\ue000",
        "&#57344;",
        "&#27;",
        "\x1b",
        "【",
        "】",
        "!",
    ],
    A,
]


@given(st.lists(st.sampled_from([*PIECES, " ", "\n", "\n\n", ONE, LIST, "\n|-|\n"])).map("".join))
def test_any_input_gives_plain_statements_in_order(markdown):
    found = statements(markdown)
    assert [s.line for s in found] == sorted(s.line for s in found)
    assert all(s.text and s.text.isprintable() for s in found)
