"""Any text survives the Markdown export as text: a real parser reads back what went in."""

from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from scout_agent.export.excerpts import shaped
from scout_agent.export.files import to_bytes
from scout_agent.export.markdown import SIGNATURE, to_markdown
from scout_agent.report.blocks import Code, Prose, Section, Statement, Table, runs
from scout_agent.report.citing import as_quotes
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.imported.statements import read_report
from scout_agent.report.report import Report
from tests.export.reports import (
    AUCTION,
    HOUR,
    SAMPLE,
    analysis,
    audit,
    digest,
    made_of,
    quoting,
    report_with,
    said,
    tidal,
)

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>!#|~&;:-+=.1a \n\t", "``", "~~", "<b>", "&lt;", "1. ", "---", "@b.c>", "é"]
TEXTS = st.one_of(
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
    st.text(st.characters(exclude_categories=["Cc", "Cs"])),
)


def render(blocks):
    report = Report("", (Section("0", Statement(""), tuple(blocks)),), ())
    return to_markdown(report).removeprefix("# \n\n").removesuffix(f"\n\n{SIGNATURE}\n")


def squeezed(text):
    return "".join(text.split())


def as_read(text):
    return squeezed("".join(run for run, _ in runs(" ".join(text.split()))))


def parsed(markdown):
    """The kinds of block, the kinds of inline markup, and the text."""
    tokens = PARSER.parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    markup = {child.type for child in inline} - {"text", "code_inline"}
    blocks = [token.type for token in tokens if token.nesting != -1]
    return blocks, markup, squeezed("".join(child.content for child in inline))


BLOCKS = {
    "heading": lambda text: Section("1", Statement(text), ()),
    "cell": lambda text: Table((Statement(""),), ((Statement(text),),)),
    "header": lambda text: Table((Statement(text),), ()),
    **{
        kind: lambda text, kind=kind: Prose((Statement(text),), kind)
        for kind in ("paragraph", "bullet", "numbered", "quote")
    },
}


@pytest.mark.parametrize("kind", BLOCKS)
@settings(max_examples=200)
@given(TEXTS.filter(as_read))
@example("C #")
@example("`a``b`")
@example("<`a`@b.c>")
@example("a__b__c _d_")
@example("-- -")
@example(r"a\|b `c\|d`")
def test_text_in_a_block_stays_text(kind, text):
    blocks, *_ = parsed(render([BLOCKS[kind]("plain")]))
    assert parsed(render([BLOCKS[kind](text)])) == (blocks, set(), as_read(text))


@settings(max_examples=200)
@given(TEXTS.filter(as_read), TEXTS.filter(as_read))
@example(":", "address")
@example("Look!", "(https://a.example)")
@example("`a`", "`b`")
def test_a_citation_joins_with_nothing_around_it(first, second):
    blocks, markup, text = parsed(render([Prose((said(first, 1), Statement(second)))]))
    assert (blocks, markup) == (["paragraph_open", "inline"], set())
    assert text.replace("[0]", "") == (as_read(first) + as_read(second)).replace("[0]", "")


@settings(max_examples=200)
@given(TEXTS.filter(as_read), TEXTS)
def test_a_whole_report_keeps_its_shape(text, path):
    report, plain = made_of(text, f"https://a.example/{path}").report, made_of("plain").report
    if not shaped(report.claims[:1]):  # a quoted table, list or code is drawn as one
        assert parsed(to_markdown(report))[:2] == parsed(to_markdown(plain))[:2]
    blocks, markup, _ = parsed(to_markdown(report, "full"))
    assert "html_block" not in blocks[:-1] and markup <= {
        "softbreak",
        *parsed(to_markdown(plain))[1],
    }


@pytest.mark.parametrize("url", ["javascript:alert(1)", "file:///etc/a", "ftp://a.example/"])
def test_only_web_addresses_are_links(url):
    assert "link_open" not in parsed(to_markdown(made_of("plain", url).report))[1]


def test_ordinary_prose_needs_no_backslashes():
    assert "\\" not in to_markdown(tidal().report).partition("Calculation")[0]
    assert render([Prose((Statement("pg_dump took ~5 s, R&D < 3% of C#."),))]).count("\\") == 0


def test_each_kind_of_statement_has_its_mark():
    markdown = to_markdown(tidal().report)
    for words in (
        "for an hour [† 1, 2].",
        "**Then print the total** [†].",
        "*From [1]*",
        "*Written from [1], not run*",
        "turning rotors [3] (retracted).",
        "back [2][3] (3: retracted).",
        "(page 4; retracted, Ada Marsh, Ben O'Tide, Journal of Seals,",
        "\n*† marks reasoning",
        "172 = 1032",
    ):
        assert words in markdown
    assert markdown.endswith("\n<!-- Written by Scout -->\n")
    assert "†" not in to_markdown(digest().report)


def test_a_digest_gives_each_quotes_heading_and_place():
    assert ".\n\n*Findings · page 4* [3] (retracted)\n" in to_markdown(digest().report)


def digest_of(text, title="Tides (tides.md)", url="file:///notes/tides.md", page=None):
    quote = Quote(1, 0, len(text), text, page=page)
    source = Source(1, url, title, retrieved="2026-03-01")
    return to_markdown(replace(report_with(*as_quotes([quote])), sources=(source,)))


def addresses_in(markdown):
    imported = read_report(markdown)
    return {imported.origins[statement.id].addresses for statement in imported.assertions}


@pytest.mark.parametrize(
    "text",
    [
        "The tide turns at noon. See https://b.example for the times.",
        "| Port | Tide |\n|---|---|\n| Holm | noon |",
        "The tool prints the tides.\n```\ntides --port holm\n```",
        "- The tide turns at noon.\n- The ferry leaves at one.",
    ],
)
def test_each_kind_of_quote_is_cited_by_a_caption_that_names_its_source(text):
    markdown = digest_of(text, "Tides * 2 (tides.md)")
    assert "\n\n*Tides \\* 2 (tides.md)* [1]\n" in markdown and markdown.count("[1]") == 1
    assert addresses_in(markdown) == {("tides.md",)}


@pytest.mark.parametrize(
    ("title", "url", "line", "address"),
    [
        ("Tides (a.md)", "file:///n/a.md", "Tides (page 4; a.md, read 2026-03-01)", "a.md"),
        ("Tides (n/a.md)", "file:///n/a.md", "Tides (page 4; n/a.md, read 2026-03-01)", "n/a.md"),
        ("A (1) (a (2).md)", "file:///a%20(2).md", "A (1) · page 4; a (2).md,", "a%20%282%29.md"),
        ("A (1)", "https://a.example/", "A (1) · page 4; a.example, read", "https://a.example/"),
    ],
)
def test_a_source_line_has_no_two_brackets_in_a_row(title, url, line, address):
    markdown = digest_of("The tide turns at noon.", title, url, page=4)
    assert f"\n1. {line}" in markdown
    assert addresses_in(markdown) == {(address,)}


def test_an_audit_gives_its_reasons():
    assert "Prices rose [3] (✗ The page says that they fell.)" in to_markdown(audit())


def test_lists_nest_and_hold_code_whatever_their_numbers():
    def item(kind, depth, number=0):
        return Prose((Statement("x"),), kind, depth, number)

    code = Code(Statement(f"{SAMPLE}\n\n```", kind="code"), depth=2)
    blocks = [item("numbered", 0, 100), item("numbered", 1, 2), code, item("bullet", 2)]
    tokens = PARSER.parse(render(blocks))
    assert [t.level for t in tokens if t.type == "list_item_open"] == [1, 3, 5]
    assert [(t.level, t.content) for t in tokens if t.type == "fence"] == [
        (4, f"{SAMPLE}\n\n```\n")
    ]


def test_an_item_whose_parent_was_removed_does_not_become_code():
    orphans = [Prose((Statement("a"),), "bullet", 1), Prose((Statement("b"),), "bullet", 1)]
    assert render([Prose((Statement("c"),), depth=2), *orphans]) == "c\n\n- a\n- b"


def test_a_report_that_cites_nothing_lists_no_sources():
    assert "Sources" not in to_markdown(Report("Tides", (), ()))


def test_new_kinds_of_statement_and_source_take_few_marks():
    markdown = to_bytes(analysis(), "md").decode()
    for words in (
        "leads\n\n*Unconfirmed statements: 1. ‡ marks what is from the model's memory",
        "Returns lag behind sales [‡].",
        "Wait a quarter. Then decide [†].",
        "**Revenue by region ($)** [1]\n\n| Region | Revenue |\n| --- | --- |\n| North |",
        "| Returns | -120,300 |\n\n*Query [1]*",
        "1. Revenue by region (orders.csv, Rows in orders: 4,000)\n",
        "(page 3; read from a picture; lease.pdf, read 2026-03-01)",
        "3. plan.md (files)\n4. The user's own message\n",
    ):
        assert words in markdown
    assert "someone" not in markdown


def test_a_formula_is_given_once_and_every_working_only_in_full():
    sums = [replace(HOUR, result=str(n)) for n in range(70)]
    report = report_with(
        *(Prose((said(f"It is {s.result}.", 1, calculations=(s,)),)) for s in sums)
    )
    assert to_markdown(report).count("price") == 1
    assert to_markdown(report, "full").count("price = 172 [1]") == 70
    assert to_markdown(report, "full").count(AUCTION) == 1


def test_a_quoted_item_keeps_the_line_that_introduces_its_list():
    fact = quoting("Triggers do not work.", "- Triggers", context="Limits\nNot supported:")
    markdown = to_markdown(report_with(Prose((fact,))), "full")
    assert "> Not supported:\n>\n> - Triggers\n\n*Limits*" in markdown


def test_a_quoted_table_is_a_table_and_its_caption_repeats_no_sentence():
    context = "Auction results › Prices\nThey fell in each of the rounds below:\n| Round | Price |"
    row = "| 2024 | £172 |"
    markdown = to_markdown(report_with(Prose((quoting(row, row, context=context),), "quote")))
    assert f"> | Round | Price |\n> | --- | --- |\n> {row}\n\n*Prices* [1]\n" in markdown
