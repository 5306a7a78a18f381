import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.export.markdown import to_markdown
from scout_agent.report.blocks import Citation, Heading, Prose, Section, Statement, flatten, label
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.imported.marks import CHIP
from scout_agent.report.imported.statements import read_report
from scout_agent.report.report import Report

A, B = "https://a.example/x_(y)", "https://b.example/z"
ONE, TWO = "The pier opened in 1904", "Seals rest there"
LIST = f"\n\n## Sources\n\n1. Pier history. {A}\n2. [Seals]({B})\n"


def read(markdown):
    report = read_report(markdown)
    return [(s.in_context, *report.origins[s.id].addresses) for s in report.assertions]


def lines(markdown):
    report = read_report(markdown)
    return [report.origins[statement.id].line for statement in report.assertions]


def kinds(markdown):
    return [statement.kind for statement in read_report(markdown).assertions]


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
        f"{ONE}.¹ {TWO}.¹˒²\n\n¹Pier, {A}\n²{B}",
        f"{ONE} [1]. {TWO} [1][2].\n\n## Belege\n\n1. {A}\n2. {B}\n\n<!-- Written by Scout -->",
        f"{ONE} [1]. {TWO} [1][2].\n\n## References\n\n1. A book, 2019\n2. Another\n3. {B}\n\n"
        f"References:\n[1] {A} - Pier\n[2] {B} - Seals",
        f"{ONE} [1]. {TWO} [1][2].\n\n## Bibliography\n\n1. {B}{LIST}",
        f"{ONE} [1]. {TWO} [1][2].\n\n## Sources\n\n### Books\n\n1. {A}\n\n### Sites\n\n2. {B}",
        f"{ONE} (Okoro, 2019). {TWO} (see Okoro 2019, p. 4; van Dijk et al., 2021b).\n\n"
        f"## References\n\nOkoro, N. (2019). *Piers*.\n{A}\n\n"
        f"van Dijk, P., Rao, S. (2021a). Gulls. https://c.example\n\n"
        f"van Dijk, P., Rao, S. (2021b). [Seals]({B})",
        f"{ONE}.\n¹ {TWO}.¹˒²{LIST}",
        f"{ONE}.¹ {TWO}.¹˒²\n\n## Sources\n\n1. The\nPier, read May 1, 2026,\n{A}\n2. {B}",
        f"{ONE}.\u2060[1] {TWO} [1][2].\n\n# Sources\n\n## 1 [Pier]({A})\n\n"
        f"It is old.\n\n## 2 [S]({B})",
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


@pytest.mark.parametrize("aside", [r"\[sic\]", r"\[1\]", "m<sup>2</sup>", "`a[1]`"])
def test_one_bracket_does_not_undo_a_report_s_bare_numbers(aside):
    found = read(f"{ONE}.1 **{TWO}**.2 It is run by the NPA.2\n\nIt says {aside} there.{LIST}")
    assert [cited for _, *cited in found] == [[A], [B], [B], []]


def test_a_bare_number_within_a_sentence_is_told_from_a_figure():
    text = f"It is built of timber 1, as in stage 2, and has 2 berths.1 {TWO}.2{LIST}"
    assert read(text)[0] == ("It is built of timber, as in stage 2, and has 2 berths.", A)


def test_a_power_is_no_citation():
    text = f"It covers 40 m<sup>2</sup> and 10<sup>2</sup> plots.<sup>1</sup>{LIST}"
    assert read(text) == [("It covers 40 m² and 10² plots.", A)]


def test_each_chapter_may_have_its_own_list():
    text = f"# Pier\n{ONE} [1].\n## Sources\n1. {A}\n# Seals\n{TWO} [1].\n## Sources\n1. {B}"
    assert read(text) == [(f"{ONE}.", A), (f"{TWO}.", B)]


def test_prose_under_a_heading_called_sources_is_still_checked():
    assert read(f"## Sources\n\n{ONE} [1].\n\n[1]: {A}") == [(f"{ONE}.", A)]


def test_authors_and_years():
    text = """Lee and Rao (2020) found seals. Gulls nest there (Ito, 2018).
Terns left (Moss et al., 2001).

The fair was large (Paris, 2024).

## References
- Lee, A., & Rao, B. (2020). Seals. doi:10.1000/182.
- Ito, C. (2018). Gulls. arXiv:1801.00001"""
    assert read(text) == [
        ("Lee and Rao found seals.", "https://doi.org/10.1000/182"),
        ("Gulls nest there.", "https://arxiv.org/abs/1801.00001"),
        ("Terns left.", "[Moss et al., 2001]"),
        ("The fair was large (Paris, 2024).",),
    ]


@pytest.mark.parametrize(
    "chip",
    [
        "\ue200cite\ue202turn0search1\ue202turn2view0\ue201",
        "citeturn0search1",
        ":contentReference[oaicite:0]{index=0}",
        r"\[cite: 3, 4\]",
        "[web:2]",
    ],
)
def test_a_chip_is_a_citation_with_no_address(chip):
    assert read(f"[cite_start]{ONE}. {chip}") == [(f"{ONE}.", CHIP)]


@pytest.mark.parametrize("mark", [" [4]", "[4]", "【4†L1-L3】"])
def test_a_number_with_no_list_at_all_is_kept_as_such(mark):
    assert read(f"{ONE}{mark}.") == [(f"{ONE}.", "[4]")]


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Use the north pier in winter.", "reasoning"),
        ("If the tide is low, wait an hour.", "reasoning"),
        ("You should book early.", "reasoning"),
        ("We recommend the ferry.", "reasoning"),
        ("Use of the pier doubled.", "fact"),
        ("The council said you should book early.", "fact"),
        ("Trains stop there.", "fact"),
    ],
)
def test_advice_is_told_from_facts(sentence, kind):
    assert kinds(sentence) == [kind]


def test_scout_s_reasoning_and_code():
    text = f"""# Pier\n\nThe view is fine. So it suits you [† 1, 2].
It is worth the trip [†]. Iron rusts [‡]. It is long [1].

```sh\nbook --pier\n```\n*Written from [1], not run*{LIST}
*† marks reasoning, which no source states.*

<!-- Written by Scout -->"""
    assert read(text) == [
        ("The view is fine.", A, B),
        ("So it suits you.", A, B),
        ("It is worth the trip.",),
        ("Iron rusts.",),
        ("It is long.", A),
    ]
    assert kinds(text) == ["reasoning"] * 3 + ["fact"] * 2


def test_the_report_keeps_its_shape():
    report = read_report(
        "# Pier\n\nOld.\n\n## Use\n\n3. Walk\n   - Slowly\n\n### Hours\n\nAll day."
    )
    drawn = list(flatten(report.sections))
    assert report.title == "Pier"
    assert [b.kind for b in drawn] == [
        "paragraph",
        "heading",
        "numbered",
        "bullet",
        "heading",
        "paragraph",
    ]
    assert (drawn[2].number, drawn[3].depth, drawn[4]) == (3, 1, Heading("Hours", 3, "2.1"))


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
    text = f"{table}| South | 2 MW [2] | — | |\n| West | 1 MW | | 2 |{LIST}"
    assert read(text) == [
        ("North, Power: 6 MW", A),
        ("South, Power: 2 MW", B),
        ("West, Power: 1 MW", B),
    ]
    assert lines(text) == [3, 4, 5]


def test_scout_s_own_report_reads_back():
    texts = ["It says a[2] is *old* [1] and `b[2]` new.", "See https://c.example for tide times."]
    sentences = [
        Statement(text, (Citation(n, (Quote(n, 0, 1, "x", page=4),), n=n),))
        for n, text in enumerate(texts, 1)
    ]
    sources = (
        Source(1, A, "About https://other.example", retrieved="2027-01-01"),
        Source(2, "file:///notes/my%20tides.md", "Tides (old.txt)", retrieved="2027-01-01"),
    )
    report = Report(
        "Pier",
        (Section("1", label(""), (Prose(tuple(sentences)),)),),
        sources,
        notice="Made with no model.",
    )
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
    assert lines(markdown) == sorted(lines(markdown))
    assert all(text and text.isprintable() for text, *_ in read(markdown))
