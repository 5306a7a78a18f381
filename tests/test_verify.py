import re
import socket
import zipfile
from io import BytesIO

import pytest
import typst
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.errors import SourceError, UsageError
from scout_agent.report.blocks import statements_in
from scout_agent.settings import Settings
from scout_agent.sources.cited_files import cited_file
from scout_agent.sources.formats.html.tree import parse
from scout_agent.sources.reports.markup import from_tree
from scout_agent.workflows import verify as module
from scout_agent.workflows.verify import to_data, verify, verify_text
from tests.rig.model import refusal
from tests.rig.services import Services

PIER = "The pier opened in 1904. It is 310 m long and is not open to anglers."


@pytest.fixture
def pier(web):
    web.routes["/pier"] = lambda seen, exchange: exchange.send(f"<html><p>{PIER}</p></html>")
    return f"{web.url}/pier"


@pytest.fixture
def archive(monkeypatch):
    """Every host name is gone, and none is really looked up."""
    look_up = socket.getaddrinfo

    def gone(host, *rest, **more):
        if "127." not in str(host):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return look_up(host, *rest, **more)

    with Services() as services:
        monkeypatch.setattr(socket, "getaddrinfo", gone)
        monkeypatch.setenv("SCOUT_ARCHIVE_URL", services.url)
        yield services


async def keyless(markdown):
    return await verify_text(markdown, None, Settings.load(), use_model=False)


def verdicts(claims):
    return " ".join(claim.verdict for claim in claims)


async def test_verdicts_without_a_model(web, pier):
    audit = await keyless(f"""The pier opened in 1904 [1]. The pier is 310 m long [2].
It is 410 m long [1]. The pier is painted green [3]. It has a bandstand [1][3].
It is open to anglers [1]. Trains stop there. You should visit in spring.

[1]: {pier}\n[2]: {pier}#length\n[3]: {web.url}/gone""")
    expected = "matched matched unsupported unchecked unchecked unsupported unsupported"
    assert verdicts(audit.claims) == expected
    data = to_data(audit)
    wrong = data["claims"][2]
    assert "410 m" in wrong["reason"]
    assert [(e["url"], e["quote"]) for e in wrong["evidence"]] == [(pier, PIER)]
    assert data["dead_links"] == [{"url": f"{web.url}/gone", "error": "HTTP 404"}]
    assert data["summary"] == {"supported": 0, "matched": 2, "unsupported": 3, "unchecked": 2}
    assert [(r["text"], r["verdict"]) for r in data["reasoning"]] == [
        ("You should visit in spring.", "unchecked")
    ]
    assert audit.summary[0] == "7 facts: 0 supported, 2 matched, 3 unsupported, 2 unchecked."
    assert len(web.asked("/pier")) == 1


async def test_the_audit_is_a_report_whose_quotes_stand_in_its_texts(pier):
    audit = await keyless(f"# Pier\n\nIt is 410 m long <{pier}>.\n\n```sh\nls\n```")
    report = audit.report
    [claim] = report.claims
    [quote] = claim.quotes
    assert (report.title, claim.verdict, claim.citations[0].n) == ("Pier", "unsupported", 1)
    assert "410 m" in claim.reason
    assert audit.texts[report.sources[0].id][quote.start : quote.end] == quote.text == PIER
    findings = [statement.text for statement in statements_in(report.sections[:1])]
    assert findings[1:3] == [
        "1 fact: 0 supported, 1 unsupported.",
        "Code is not checked (1 block).",
    ]
    assert findings[-1].startswith("“It is 410 m long.”")


async def test_a_chip_is_unchecked_with_the_reason():
    audit = await keyless("The pier opened in 1904. \ue200cite\ue202turn0search1\ue201")
    assert (verdicts(audit.claims), audit.dead_links) == ("unchecked", [])
    assert "citation chip" in audit.claims[0].reason


def judging(*faults):
    """A judge that objects to these words, and to whatever else the tests do not hold true."""

    def judge(body, exchange):
        listed = re.findall(
            r"(?m)^\d+\W.*", body["messages"][-1]["content"].split("Statements:")[1]
        )
        reply = {"failed": [], "facts": [], "sound": []}
        for n, line in enumerate(listed, 1):
            is_own = "pier is 310 m long" in line or "short walk" in line
            if not is_own or any(fault in line for fault in faults):
                reply["failed"].append({"n": n, "why": "not so"})
            elif "<Q" in line or "310" in line:
                reply["facts"].append({"n": n, "at": re.findall(r"<(Q\d+)", line) or ["Q1"]})
            else:
                reply["sound"].append(n)
        return reply

    return judge


async def test_the_model_rules_on_meaning_and_tells_advice_from_facts(model, pier):
    model.always["judge"] = judging("Anglers built", "trains")
    report = f"""Anglers built the pier <{pier}>. The pier is 310 m long <{pier}>.

The pier suits a short walk. The pier has trains. That pier is 310 m long."""
    audit = await verify_text(report, None, Settings.load())
    assert [(claim.verdict, claim.reason) for claim in audit.claims] == [
        ("unsupported", "not so"),
        ("supported", ""),
        ("unsupported", "it cites nothing"),
        ("unsupported", "it cites nothing"),
    ]
    assert [(r.text, r.verdict) for r in audit.reasoning] == [
        ("The pier suits a short walk.", "supported")
    ]


async def test_a_failed_judge_leaves_matched_and_says_so(model, pier):
    model.always["judge"] = refusal(402, "no credit", "insufficient_quota_error")
    audit = await verify_text(f"The pier is 310 m long <{pier}>.", None, Settings.load())
    assert verdicts(audit.claims) == "matched"
    assert audit.notices[0].startswith("Not every statement was judged.")


async def test_no_key_is_an_error_before_anything_is_read(web, pier):
    with pytest.raises(UsageError, match="--no-model"):
        await verify_text(f"It is long <{pier}>.", None, Settings.load())
    assert not web.requests


async def test_a_report_cannot_reach_a_private_address(web, pier, monkeypatch):
    monkeypatch.delenv("SCOUT_ALLOW_HOSTS")
    assert verdicts((await keyless(f"It is long <{pier}>.")).claims) == "unchecked"
    assert not web.requests


async def test_a_dead_link_is_checked_against_the_archive_and_says_so(archive):
    archive.snapshots["gone.example/pier"] = f"<html><body><p>{PIER}</p></body></html>"
    report = "The pier opened in 1904 <http://gone.example/pier>."
    audit = await verify_text(report, None, Settings.load(), use_model=False)
    assert (verdicts(audit.claims), audit.claims[0].evidence[0].archived) == (
        "matched",
        "2021-03-04",
    )
    assert "copy of 2021-03-04" in audit.notices[0]


async def test_a_token_in_an_address_stays_out_of_the_audit(web, pier):
    report = f"It is long <{pier}?token=s3cret>. It is old <{web.url}/gone?token=s3cret>."
    assert "s3cret" not in str(to_data(await keyless(report)))


async def test_a_report_saved_on_windows_cites_a_file_beside_it(tmp_path):
    (tmp_path / "the pier.txt").write_text(PIER)
    report = tmp_path / "report.md"
    report.write_bytes(
        "The pier opened in 1904.[^1]\r\n\r\n[^1]: <the pier.txt>\r\n".encode("utf-16")
    )
    [claim] = (await verify(report, Settings.load(), use_model=False)).claims
    assert (claim.verdict, claim.evidence[0].url) == (
        "matched",
        (tmp_path / "the pier.txt").as_uri(),
    )


def as_html(link, note, listed):
    return f"""<!doctype html><nav>The menu has 9 items.</nav><h1>Pier</h1>
<p>The pier <a href="{link}">opened</a> in
1904. It is 310 m long.<sup><a id="r1" href="#n1">1</a></sup>
It covers 40 m<sup>2</sup>.<sup>2</sup></p>
<h2>Works cited</h2><ol><li>A book</li><li><a href="{listed}">A survey</a></li></ol>
<footer><ol><li id="n1">See <a href="{note}">this</a>.
<a href="#r1">↩</a></li></ol></footer>""".encode()


def as_word(link, note, listed):
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    names = (
        f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{office}"'
    )
    links = "".join(
        f'<Relationship Id="{name}" Type="{office}/hyperlink" Target="{url}"/>'
        for name, url in {"link": link, "note": note, "listed": listed}.items()
    )
    relations = "http://schemas.openxmlformats.org/package/2006/relationships"

    def run(text, style=""):
        return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    def linked(name, text):
        return f'<w:hyperlink r:id="{name}">{run(text)}</w:hyperlink>'

    two = run("2", '<w:vertAlign w:val="superscript"/>')
    paragraphs = [
        f"{run('The pier ')}{linked('link', 'opened')}{run(' in 1904. It is 310 m long.')}"
        f'<w:r><w:footnoteReference w:id="5"/></w:r>{run(" It covers 40 m")}{two}{run(".")}{two}',
        run("Works cited", "<w:b/>"),
        run("1. A book"),
        run("2. ") + linked("listed", "A survey"),
    ]
    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    footnote = f'<w:footnote w:id="5"><w:p>{run("See ")}{linked("note", "this")}</w:p></w:footnote>'
    with zipfile.ZipFile(file := BytesIO(), "w") as parts:
        parts.writestr(
            "word/document.xml", f"<w:document {names}><w:body>{body}</w:body></w:document>"
        )
        parts.writestr("word/footnotes.xml", f"<w:footnotes {names}>{footnote}</w:footnotes>")
        for part in ("document", "footnotes"):
            xml = f'<Relationships xmlns="{relations}">{links}</Relationships>'
            parts.writestr(f"word/_rels/{part}.xml.rels", xml)
    return file.getvalue()


def as_pdf(link, note, listed):
    source = f"""#set page(width: 8cm, height: 12cm)
= Pier
The pier #link("{link}")[opened] in 1904. It is 310 m long.#footnote[See #link("{note}")[this].]
It covers 40 m#super[2] \\[2\\].
== Works cited
\\[2\\] #link("{listed}")[A survey of the pier, with a title that wraps]"""
    return typst.compile(source.encode(), ignore_system_fonts=True)


@pytest.mark.parametrize("write", [as_html, as_word, as_pdf])
async def test_other_formats_keep_their_links_and_footnotes(web, tmp_path, write):
    addresses = [f"{web.url}/{name}" for name in ("link", "note", "listed")]
    (path := tmp_path / "report").write_bytes(write(*addresses))
    audit = await verify(path, Settings.load(), use_model=False)
    assert [(claim.text, *(link.url for link in claim.dead_links)) for claim in audit.claims] == [
        ("The pier opened in 1904.", addresses[0]),
        ("It is 310 m long.", addresses[1]),
        ("It covers 40 m².", addresses[2]),
    ]


async def test_a_damaged_word_file_is_named_as_such(tmp_path):
    (path := tmp_path / "report.docx").write_bytes(as_word("a", "b", "c")[:-200])
    with pytest.raises(UsageError, match="damaged"):
        await verify(path, Settings.load(), use_model=False)


def test_only_documents_in_the_report_s_folder_are_opened(tmp_path):
    folder, secret = tmp_path / "report", tmp_path / "secret.txt"
    (folder / "notes").mkdir(parents=True)
    for path in (secret, folder / "notes/a b.md", folder / ".notes.md", folder / "key.pem"):
        path.write_text("text")
    (folder / "link.txt").symlink_to(secret)
    inside = folder / "notes/a b.md"
    for address in ("notes/a%20b.md", "a%20b.md", "notes%5Ca%20b.md", inside.as_uri()):
        assert cited_file(address, folder) == inside
    refused = ["../secret.txt", "%2E%2E/secret.txt", str(secret), secret.as_uri(), "link.txt"]
    for address in (*refused, ".notes.md", "key.pem", "a%00.md", "data:text/plain,a.md"):
        with pytest.raises(SourceError):
            cited_file(address, folder)
    with pytest.raises(SourceError):
        cited_file(inside.as_uri(), None)


@pytest.mark.parametrize("limit", ["LONGEST_REPORT", "LONGEST_SENTENCE", "MOST_SOURCES"])
async def test_limits(monkeypatch, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(UsageError, match="than 1 "):
        await verify_text("It is [long](a.md) and [old](b.md).", None, Settings.load(), False)


@pytest.mark.parametrize(
    ("claim", "rival"),
    [
        ("The ferry was launched in dock 9.", "The ferry first floated in dock 4."),
        ("The ferry was launched with 90 seats.", "The ferry has 40 seats."),
    ],
)
async def test_a_wrong_figure_is_shown_beside_the_source_s_own(tmp_path, claim, rival):
    (tmp_path / "ferry.md").write_text(
        "# Shop\n\nA ferry timetable was launched in the shop.\n\n"
        f"# Boat\n\n{rival}\n\n# Quay\n\nThe dock has no seats."
    )
    audit = await verify_text(f"{claim} [source](ferry.md)", tmp_path, Settings.load(), False)
    assert audit.claims[0].evidence[0].quote == rival


SOUP = """<p> </p> <ol> <li> </ol> <table> <tr> <td> <th> </table> <pre> <code> <sup> <h2> <br> </a>
<header> <figcaption> <blockquote> <details> <nav> <body|hidden> <html|hidden> <li|id=n> <div|id=n>
<a|href=#n>1</a> <sup><a|href=#n>1</a></sup> <a|href=http://a.example> <b>1</b>
<section|role=doc-endnotes>
<a|role=doc-biblioref|href=#n>†</a> <a|role=doc-biblioref>[1]</a> <p|role=doc-biblioentry>[1] a_b"""


@given(st.lists(st.sampled_from(SOUP.split()), max_size=14))
def test_no_markup_loses_a_sentence_in_silence(tags):
    page = from_tree(parse(f"<html>{''.join(tags)} Sentinel <p>.".replace("|", " ")))
    assert "Sentinel" in " ".join([page.markdown, *page.asides]) or page.words_of_evidence
