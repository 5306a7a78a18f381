import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.errors import SourceError
from scout_agent.sources.formats.extract import extract
from scout_agent.text.passages import cut
from tests.sources.pdfs import LOCK, pdf

URL = "https://harbour.example/guide/tides.html"
FIRST = "The harbour’s tide gauge has recorded the water level every ten minutes since 1962."
SECOND = "Readings are sent to the coastguard, who publish them on the following morning."


def test_a_date_in_the_text_is_not_the_day_of_publication():
    body = f"<p>{FIRST} It prints <code>2012-05-08 10:00:00</code>.</p><p>{SECOND}</p>"
    assert extract(html(body).encode(), "text/html", URL).published == ""


def html(body, head="<title>Tides</title>"):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def read(text, kind="text/html", url=URL):
    return extract(text.encode(), kind, url)


def within(middle):
    """The text of `middle` as part of an article."""
    text = read(html(f"<article><p>{FIRST}</p>{middle}<p>{SECOND}</p></article>")).text
    return text.removeprefix(FIRST).removesuffix(SECOND).strip("\n")


def test_an_article_without_its_furniture():
    head = """<title>Tides</title><link rel="canonical" href="/tides">
        <meta property="article:published_time" content="2025-09-03T08:00:00Z">"""
    body = f"""<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
        <article><h1>Tides</h1><p>{FIRST}</p><h2>Use<a href="#use">¶</a></h2>
        <p>{SECOND} See <a href="../data#top">the <b>raw_data</b></a> or
        <a href="javascript:go()">*this*</a>.<sup>[3]</sup></p></article>
        <footer>Copyright 2019. All rights reserved.</footer>"""
    page = read(html(body, head))
    assert page.text == f"# Tides\n\n{FIRST}\n\n## Use\n\n{SECOND} See the raw_data or *this*."
    assert (page.title, page.published) == ("Tides", "2025-09-03")
    assert page.links == ("https://harbour.example/data",)
    assert page.original == "https://harbour.example/tides"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<pre># set\nif a:\n  b()</pre>", "    # set\n    if a:\n      b()"),
        ("<dl><dt>depth</dt><dd>Default: 4.</dd></dl>", "###### depth\n\nDefault: 4.\n\n---"),
        ("<ul><li>High water</li><li>Low water</li></ul>", "- High water\n- Low water"),
        ("<table><tr><th>Sign<th>Use<tr><td>||<td>joins</table>", "| Sign | Use |\n| || | joins |"),
        ("<p>It holds 10<sup>6</sup> litres at most.</p>", "It holds 10⁶ litres at most."),
        ('<p>It is <span style="display: none">not </span>open.</p>', "It is open."),
        (
            """<table><tr><th rowspan=2>Site<th colspan=2>Height<tr><th>high<th>low
            <tr><td rowspan=2>North<td>4<br>m<td>1<tr><td>5<td>2</table>""",
            "| Site | Height high | Height low |\n| North | 4 m | 1 |\n| North | 5 | 2 |",
        ),
    ],
)
def test_structure_survives(markup, text):
    assert within(markup) == text


def test_a_box_and_a_list_of_terms_head_only_their_own_text():
    note = f'<div class="note"><h3>Note</h3><p>Boxed. {FIRST}</p></div>'
    inner = f"<dl><dt>deep</dt><dd>Inner. {FIRST}</dd></dl>"
    terms = f"<dt>depth</dt><dd>{note}{inner}<p>Outer. {FIRST}</p></dd><dt>width</dt><dd>Next.</dd>"
    passages = cut(read(html(f"<h2>Use</h2><dl>{terms}</dl><p>After. {SECOND}</p>")).text)
    words = ("Note", "Boxed.", "Inner.", "Outer.", "Next.", "After.")
    assert {word: p.context for p in passages for word in words if word in p.text} == {
        "Note": "Use › depth",
        "Boxed.": "Use › depth",
        "Inner.": "Use › deep",
        "Outer.": "Use › depth",
        "Next.": "Use › width",
        "After.": "Use",
    }


def test_text_in_odd_places_is_found():
    assert read(html(f"<p>{FIRST}</p>") + f"<p>{SECOND}</p>").text == f"{FIRST}\n\n{SECOND}"
    data = json.dumps({"@type": "NewsArticle", "articleBody": FIRST})
    assert read(html(f'<script type="application/ld+json">{data}</script>')).text == FIRST


@pytest.mark.parametrize("kind", ["text/html", "text/plain", "application/pdf", ""])
def test_content_is_read_for_what_it_is(kind):
    assert (
        read("If a < b, then\n  <stop> the pump.", kind).text
        == "If a < b, then\n  <stop> the pump."
    )
    assert read(html(f"<p>{FIRST}</p>"), kind).text == FIRST
    assert json.loads(read('{"a": "<p>\\u0915</p>"}', kind).text) == {"a": "<p>क</p>"}
    assert read("# Tides\n\nSee **the** [log](/log).", kind).text == "# Tides\n\nSee the log."
    assert extract(pdf("High water."), kind, URL).text == "High water.\f"


def test_markdown_loses_its_markers_only():
    source = "---\ntitle: 'Log'\ndate: 2024-05-01\n---\nA *wet*\n`a_b` day.\n\na|b\n-|-\n1|2\n"
    page = read(source + "\nA List<String> holds it.", "text/markdown")
    assert page.text == (
        "- date: 2024-05-01\n\nA wet a_b day.\n\n| a | b |\n| 1 | 2 |\n\nA List<String> holds it."
    )
    assert (page.title, page.published) == ("Log", "2024-05-01")


def test_wiki_headings_and_control_characters():
    page = read(f"{SECOND} \x1b[31mRed.\u202e\n\n== History ==\nOld.", "text/plain")
    assert (page.title, page.text) == ("tides.html", f"{SECOND} Red.\n\n## History\nOld.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_as_editors_save_it(encoding):
    text = f"{FIRST}\nA café berth costs £5 – or €6.\n"
    assert extract(text.replace("\n", "\r\n").encode(encoding), "", "file:///a").text == text


def test_a_declared_charset_is_believed_unless_it_is_a_server_s_default():
    assert extract("潮汐".encode("gbk"), "text/plain; charset=GBK", URL).text == "潮汐"
    assert extract("£5 ".encode() + b"\xff", "text/plain; charset=utf-8", URL).text == "£5 \ufffd"
    assert extract(FIRST.encode(), "text/plain; charset=ISO-8859-1", URL).text == FIRST


def test_pdf_pages_and_broken_words():
    page = extract(pdf("The gauge is main-\ntained yearly.", "", "Last page."), "", URL)
    assert page.text == "The gauge is maintained yearly.\f\fLast page."


@pytest.mark.parametrize(
    ("title", "body", "reason"),
    [
        ("Just a moment...", "<h1>harbour.example</h1><p>This may take a few seconds.</p>", "bot"),
        ("Harbour", "<p>Please verify you are a human to continue.</p><p>Ref 81.</p>", "bot"),
        (
            "Harbour",
            """<h1>Your privacy</h1><p>We and our 812 partners store and access information on
            your device. Partners may process personal data for advertising and measurement, and to
            develop services. You can change your settings at any time.</p>
            <button>Accept all</button>""",
            "consent",
        ),
        ("Harbour", "<p>Wir verwenden Cookies, um Inhalte zu zeigen.</p>", "consent"),
        (
            "Sign in - Harbour",
            "<form>Email <input> Password <input type=password></form>",
            "sign-in",
        ),
        ("Harbour", "<h1>Tide tables</h1><p>Subscribe to continue reading.</p>", "sign-in"),
        (
            "Harbour",
            "<noscript>You need to enable JavaScript to run this app.</noscript>",
            "Script",
        ),
        ("Harbour", '<div id="root"></div><script src="app.js"></script>', "Script"),
        ("Harbour", '<a href="/">Harbour</a><div>Loading…</div><script>go()</script>', "Script"),
        ("Harbour", "<h1>404 Not Found</h1><hr>nginx", "error"),
    ],
)
def test_walls_are_unreadable(title, body, reason):
    with pytest.raises(SourceError, match=reason):
        read(html(body, f"<title>{title}</title>"))


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Hours", "Open 9 to 5."),
        ("Cookies", "A cookie is a small file. Sites ask visitors to accept cookies by law."),
        ("How captchas work", 'A captcha says "verify you are human" and then shows a puzzle.'),
        ("Access denied errors", "The server refuses a role that lacks the CONNECT privilege."),
        ("Ferry", f"{FIRST} {SECOND} We use cookies to count visits."),
    ],
)
def test_short_pages_and_pages_about_walls_are_read(title, text):
    assert (
        read(html(f"<p>{text}</p><script>count()</script>", f"<title>{title}</title>")).text == text
    )


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a damaged picture"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00photo.png", "not text"),
        (b" \n", "no text"),
        (b"%PDF-1.4 and nothing", "damaged"),
        (pdf("", ""), "no text"),
        (pdf("Secret.", trailer=LOCK), "encrypted"),
        (html("<div>" * 5000 + "deep").encode(), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(body, reason):
    with pytest.raises(SourceError, match=reason):
        extract(body, "text/html", URL)


@pytest.mark.parametrize("limit", ["extract.LARGEST_FILE", "file.LONGEST_TEXT"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(f"scout_agent.sources.formats.{limit}", 2)
    with pytest.raises(SourceError, match="than"):
        extract(b"abc", "", URL)


TAGS = (
    "<p> </p> <table> <tr> <td> <th> <pre> <li> <h2> <br> <sup> <!-- <title> <script> &#27; &#12;"
)


@given(st.lists(st.sampled_from([*TAGS.split(), FIRST, "<a href='//['>", "<td colspan=99>", "1"])))
def test_any_markup_gives_clean_text_or_a_reason(pieces):
    try:
        page = read(html("".join(pieces)))
    except SourceError as error:
        assert error.message
    else:
        assert page.text.strip()
        assert (page.title + page.text).replace("\n", "").isprintable()


def test_importing_loads_no_heavy_library():
    code = "import sys, scout_agent.sources.reader; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"trafilatura", "lxml", "pypdfium2", "chardet", "anydoc"} & set(loaded)
