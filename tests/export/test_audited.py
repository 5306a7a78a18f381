"""`verify` reads Scout's own exports back."""

from dataclasses import replace

import pytest

from scout_agent.export import html, markdown, pdf, word
from scout_agent.report.blocks import Code, Prose, Table, label
from scout_agent.report.citing import as_quotes
from scout_agent.report.evidence import Metadata, Quote, Source
from scout_agent.report.imported.statements import read_report
from scout_agent.report.report import assemble
from scout_agent.settings import Settings
from scout_agent.sources.reports.convert import to_markdown
from scout_agent.workflows.verify import verify_bytes
from tests.export.reports import DAY, analysis, quoting, reasoned, section, state_of, tidal

PIER, FARE = "The pier opened in 1904 and is 310 m long.", "The notice period is 60 days."
ROWS = "| Round | Price |\n| Spring | £198 |"
EXPORTS = {"md": markdown, "html": html, "docx": word, "pdf": pdf}


@pytest.fixture
def sources(web, tmp_path):
    web.routes["/the_pier"] = lambda seen, exchange: exchange.send(f"<html><p>{PIER}</p></html>")
    mail, table = tmp_path / "re, fares (2).eml", tmp_path / "our bank.csv"
    mail.write_text(f"From: a@example.org\nSubject: RE: fares.pdf\n\n{FARE}\n")
    table.write_text("Round,Price\nSpring,£198\n")
    partly = Metadata(caveats=("partial", "retracted"))
    return {
        1: Source(1, f"{web.url}/the_pier", "The pier", "", DAY),
        2: Source(2, mail.as_uri(), "RE: fares.pdf", "2025-03-04", DAY, "local", partly),
        3: Source(3, table.as_uri(), table.name, "", DAY, "local"),
    }


def quoted(*quotes):
    return as_quotes(quotes)


async def audited(body, path):
    return await verify_bytes(body, path, Settings.load(), use_model=False)


@pytest.mark.parametrize("suffix", EXPORTS)
async def test_each_format_gives_the_same_facts_and_verdicts(sources, tmp_path, suffix):
    pier, fare = quoting(PIER, PIER), quoting(FARE, FARE, 2)
    both = replace(pier, citations=pier.citations + fare.citations)
    blocks = (
        Prose(
            (both, reasoned("Its age is the draw.", pier, fare), replace(fare, verdict="matched"))
        ),
        Code(quoting("open = 1904\nlength = 310", PIER, kind="code"), "python"),
        Prose((quoting("The pier opened in 1905.", PIER),), "bullet"),
        Table((label("Pier"), label("Opened")), ((label("The pier"), quoting("1904", PIER)),)),
        *quoted(
            Quote(2, 0, 9, FARE, locator="attachment Birch.pdf, page 1"),
            Quote(3, 0, 9, ROWS, locator="sheet our bank, rows 1–2"),
        ),
    )
    report = assemble("The pier", [section("Facts", *blocks)], sources)
    state = state_of(replace(report, notice="Could not read 2 files."), "List 3 facts on piers.")
    audit = await audited(EXPORTS[suffix].to_bytes(state), tmp_path / f"report.{suffix}")
    found = [
        (claim.text, claim.verdict, {evidence.url for evidence in claim.evidence})
        for claim in audit.claims + audit.reasoning
    ]
    page, mail, table = (source.url for source in sources.values())
    assert found == [
        (PIER, "matched", {page, mail}),
        (FARE, "matched", {mail}),
        ("The pier opened in 1905.", "unsupported", {page}),
        ("The pier, Opened: 1904", "matched", {page}),
        (FARE, "matched", {mail}),
        ("Round · Price; Spring · £198", "matched", {table}),
        ("Its age is the draw.", "unchecked", {page, mail}),
    ]
    assert "Code is not checked (1 block)." in audit.notices
    assert "Could not read 2 files." in audit.notices[-1]


@pytest.mark.parametrize(
    "report",
    [
        "# Pier\n\n*{}*",
        "> A quote\n\n*{}*",
        "```\nls\n```\n*{}*",
        "Pier\n\n*{}*\n\n<!-- Written by Scout -->",
        *(
            f"<html><p></p><{tag}>{{}}</{tag}>"
            for tag in ("header", "footer", "nav", "form", "svg")
        ),
        "<html><p hidden>{}</p>",
        "<html><p><span role='note'>{}</span></p>",
        "<html><p><a role='doc-biblioref'>{} † [1]</a></p>",
        "<html><section role='doc-bibliography'><p>{}</p></section>",
    ],
)
async def test_what_is_set_aside_is_shown(tmp_path, report):
    name = "report.html" if report.startswith("<html>") else "report.md"
    audit = await audited(report.format(PIER).encode(), tmp_path / name)
    assert PIER in " ".join([*audit.notices, *(claim.text for claim in audit.claims)])


async def test_a_caption_that_cites_is_checked(sources, tmp_path):
    report = f"<html><p></p><figcaption>{PIER} <a href='{sources[1].url}'>source</a></figcaption>"
    [claim] = (await audited(report.encode(), tmp_path / "report.html")).claims
    assert claim.verdict == "matched"


async def test_other_pages_with_these_roles_keep_their_notes(sources, tmp_path):
    link = f"<a href='{sources[1].url}'>A history</a>"
    report = f"""<html><p>{PIER}<a href="#a" role="doc-noteref">1</a></p>
<p>{PIER}<a href="#b" role="doc-biblioref">[7]</a></p><div id="b">Lee. {link}</div>
<section role="doc-endnotes"><ol><li id="a">{link}</li></ol></section>"""
    audit = await audited(report.encode(), tmp_path / "report")
    assert [claim.verdict for claim in audit.claims] == ["matched", "matched"]


def test_a_source_line_gives_places_only_if_every_quote_has_one(sources):
    blocks = quoted(
        Quote(2, 0, 9, FARE),
        Quote(2, 0, 9, PIER, locator="attachment Birch.pdf, page 1"),
        Quote(3, 0, 9, ROWS, locator="sheet our bank, rows 1–2"),
    )
    text = markdown.to_markdown(assemble("Fares", [section("", *blocks)], sources))
    assert (
        f"1. RE: fares.pdf (read in part; retracted; re, fares (2).eml, 2025-03-04, read {DAY})\n"
        in text
    )
    assert f"2. our bank.csv (rows 1–2; read {DAY})\n" in text


@pytest.mark.parametrize(("report", "citations"), [(tidal, "full"), (analysis, "brief")])
async def test_what_each_format_cites_is_the_same(report, citations, tmp_path):
    async def prose_of(suffix):
        body = EXPORTS[suffix].to_bytes(report(), citations)
        converted = await to_markdown(body, tmp_path / f"report.{suffix}")
        imported = read_report(converted.markdown)
        cited = ((s, imported.origins[s.id].addresses) for s in imported.assertions)
        # A query's result is a table in some formats and a picture in others, and has no address.
        return [(s.kind, s.in_context, by) for s, by in cited if by != ("[1]",)]

    expected = await prose_of("md")
    assert len(expected) > 6
    for suffix in ("html", "docx", "pdf"):
        assert await prose_of(suffix) == expected, suffix


@pytest.mark.parametrize("suffix", EXPORTS)
@pytest.mark.parametrize("text", [f"{PIER}\n\n{FARE}", f"The pier:\n\n- {PIER}\n- {FARE}"])
async def test_a_quote_of_several_blocks_is_cited_whole(sources, tmp_path, suffix, text):
    report = assemble("Fares", [section("", *quoted(Quote(1, 0, len(text), text)))], sources)
    body = EXPORTS[suffix].to_bytes(state_of(report))
    imported = read_report((await to_markdown(body, tmp_path / f"report.{suffix}")).markdown)
    cited = [s.text for s in imported.assertions if imported.origins[s.id].addresses]
    assert PIER in " ".join(cited) and FARE in " ".join(cited)
