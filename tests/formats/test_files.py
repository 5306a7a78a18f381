import datetime
import io
import json
import random
import zipfile
from email.message import EmailMessage

import openpyxl
import pytest

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import NotADocument
from scout_agent.sources.formats.extract import extract
from scout_agent.sources.formats.names import is_document, is_secret
from scout_agent.sources.formats.tables import tables_in
from scout_agent.text.passages import cut
from tests.sources.pdfs import pdf

OOXML = "http://schemas.openxmlformats.org"
RELATION = f"{OOXML}/officeDocument/2006/relationships"
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *((n, n) for n in ("office", "text", "style", "table")),
        ("draw", "drawing"),
    ]
)


def read(name, body):
    return extract(body.encode() if isinstance(body, str) else body, "", f"file:///{name}")


def passage_with(words, document):
    return next(passage for passage in cut(document.text) if words in passage.text)


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def relations(kind, *targets):
    links = (
        f'<Relationship Id="r{n}" Type="{RELATION}/{kind}" Target="{t}"/>'
        for n, t in enumerate(targets)
    )
    namespace = f"{OOXML}/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(links)}</Relationships>'


def docx(*runs):
    body = "".join(
        f'<r><rPr>{style}</rPr><t xml:space="preserve">{text}</t></r>' for text, style in runs
    )
    word = f"{OOXML}/wordprocessingml/2006/main"
    document = f'<document xmlns="{word}" xmlns:w="{word}"><body><p>{body}</p></body></document>'
    return zipped(
        {
            "_rels/.rels": relations("officeDocument", "word/document.xml"),
            "word/document.xml": document,
        }
    )


def pptx(*texts):
    names = f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main"'
    # Slides that were moved keep their files' names.
    files = [f"slides/slide{len(texts) - n}.xml" for n in range(len(texts))]
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(texts)))
    parts = {
        "_rels/.rels": relations("officeDocument", "ppt/presentation.xml"),
        "ppt/_rels/presentation.xml.rels": relations("slide", *files),
        "ppt/presentation.xml": f'<p:presentation {names} xmlns:r="{RELATION}">'
        f"<p:sldIdLst>{ids}</p:sldIdLst></p:presentation>",
    }
    for file, runs in zip(files, texts, strict=True):
        shape = f"<p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"
        parts[f"ppt/{file}"] = (
            f"<p:sld {names}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>"
        )
    return zipped(parts)


def rows_of(body, name):
    table = tables_in(body, name)[0]
    rows = ([cell.text for cell in row.cells] for row in table.rows)
    return [[column.name for column in table.columns], *rows]


def opendocument(kind, body):
    style = '<style:style style:name="Up" style:family="text">'
    style += '<style:text-properties style:text-position="super 58%"/></style:style>'
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{style}</office:automatic-styles>"
    )
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    content += "</office:document-content>"
    parts = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    return zipped(parts | {"META-INF/manifest.xml": "<manifest/>"})


def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title, sheet["B2"] = "Costs", "Costs in pounds"
    sheet.merge_cells("B2:D2")
    rows = {4: ["Item", "Share", "Due"], 5: ["Rope", 0.256, datetime.date(2024, 2, 1)]}
    rows |= {6: ["Hidden", 1], 8: ["Tar", 0.5]}
    for number, row in rows.items():
        for column, value in enumerate(row, 2):
            sheet.cell(number, column, value)
        sheet.cell(number, 3).number_format = "0.0%"
    sheet.row_dimensions[6].hidden = True
    sheet["C8"].font = openpyxl.styles.Font(strike=True)
    book.create_sheet("Draft").sheet_state = "hidden"
    book.create_sheet("Crew")["A12"] = "Four deckhands"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def test_word_keeps_raised_and_struck_text_apart_and_hidden_text_out():
    up = '<vertAlign w:val="superscript"/>'
    runs = [("It is $250", ""), ("1", up), (" million ", ""), ("not ", "<vanish/>"), ("in ", "")]
    document = read("no-suffix", docx(*runs, ("30", "<strike/>"), ("60 days.", "")))
    assert document.text == "It is $250¹ million in [struck out: 30] 60 days."


def test_rtf_and_opendocument_do_too():
    rtf = rb"{\rtf1 10{\super 6} in {\deleted 30}60 {\v secret}days\par}"
    assert read("a.rtf", rtf).text == "10⁶ in [struck out: 30] 60 days"
    note = "<office:annotation><text:p>Check this</text:p></office:annotation>"
    body = f'<text:p>10<text:span text:style-name="Up">6</text:span>{note} litres</text:p>'
    assert (
        read("a.odt", opendocument("text", body)).text == "10⁶ litres\n\n# Comments\n\nCheck this"
    )


def test_a_quote_names_its_slide():
    runs = '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>'
    deck = read("a.pptx", pptx("<a:r><a:t>Hello</a:t></a:r>", "", runs))
    assert [(p.text, p.locator) for p in cut(deck.text)] == [
        ("Hello", "slide 1"),
        ("10⁶", "slide 3"),
    ]
    box = "<draw:text-box><text:p>{}</text:p></draw:text-box>"
    page = f"<draw:page><draw:frame>{box}</draw:frame></draw:page>"
    deck = read("a.odp", opendocument("presentation", page.format("Ebb") + page.format("Flow")))
    assert passage_with("Flow", deck).locator == "slide 2"


def test_a_quote_names_its_sheet_and_row():
    book = read("a.xlsx", workbook())
    passage = passage_with("| Rope | 25.6% | 2024-02-01 |", book)
    assert passage.locator == "sheet Costs, rows 4–8"
    assert passage.context == "Sheet: Costs\nCosts in pounds\n| Item | Share | Due |"
    assert "| Tar | [struck out: 50.0%] |" in passage.text
    assert passage_with("Four deckhands", book).locator == "sheet Crew, row 12"
    assert book.unread == ("sheet Costs: hidden rows (1)", "sheet Draft: hidden")


def test_an_opendocument_sheet_counts_its_repeated_rows():
    cell = '<table:table-cell office:value-type="string"><text:p>Rope</text:p></table:table-cell>'
    rows = '<table:table-row table:number-rows-repeated="9"><table:table-cell/></table:table-row>'
    rows += f"<table:table-row>{cell}</table:table-row>"
    table = f'<table:table table:name="Gear">{rows}</table:table>'
    book = read("a.ods", opendocument("spreadsheet", table))
    assert passage_with("Rope", book).locator == "sheet Gear, row 10"


def test_every_row_of_a_long_csv_is_where_its_locator_says():
    chance = random.Random(1)
    lines = [f'site {n},"a\nb",{n}' if chance.random() < 0.8 else "" for n in range(2, 200)]
    for passage in cut(read("ports.csv", "\n".join(["Site,Note,Row", *lines])).text)[2:]:
        assert passage.context.endswith("a sample of its 162 rows\n| Site | Note | Row |")
        assert passage.locator.startswith(f"sheet ports, rows {passage.text.split()[2]}–")


def test_a_second_table_in_a_sheet_has_its_own_header():
    sheet = read(
        "a.csv", "Port,Ships\nAyr,4\n,\nTolls,\n,Fee,Fee\nKind,low,high\nTug,1,2\nYawl,3,4"
    )
    assert passage_with("Tug", sheet).context.endswith("Tolls\n| Kind | Fee low | Fee high |")


@pytest.mark.parametrize(
    "saved",
    [
        b'Port,Fee\nAyr,"1,5"\nLeith,2\n',
        b"\xef\xbb\xbfPort;Fee\r\nAyr;1,5\r\nLeith;2",
        b"```csv\nPort;Fee\nAyr;1,5\nLeith;2\n```\n",
        b"sep=;\nPort;Fee\nAyr;1,5\nLeith;2",
        "Port\tFee\r\nAyr\t1,5\r\nLeith\t2\r\n".encode("utf-16"),
        b'Fees, by port\n\nPort;Fee\n Ayr ; "1,5"\n\nLeith;2\n;\n',
        b',Fees,,\n,,,\n,Port,Fee,\n,Ayr,"1,5",\n,Leith,2,\n',
    ],
)
def test_rows_as_people_save_them(saved):
    assert rows_of(saved, "a.csv") == [["Port", "Fee"], ["Ayr", "1,5"], ["Leith", "2"]]


def test_rows_of_one_column_and_of_a_workbook():
    assert rows_of(b"Port\nAyr\nLeith, Edinburgh\n", "a.csv") == [
        ["Port"],
        ["Ayr"],
        ["Leith, Edinburgh"],
    ]
    assert rows_of(workbook(), "a.xlsx")[:2] == [
        ["Item", "Share", "Due"],
        ["Rope", "25.6%", "2024-02-01"],
    ]
    with pytest.raises(SourceError, match="row 2 opens a quote"):
        rows_of(b'Port,Fee\n"Ayr,1\nLeith,2\n', "a.csv")


def test_a_book_is_read_in_the_order_of_its_spine():
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
        "b/book.opf": '<package><title>Tides</title><item id="a" href="a.xhtml"/>'
        '<item id="z" href="z.xhtml"/><itemref idref="z"/><itemref idref="a"/></package>',
        "b/a.xhtml": "<html><head><title/></head><body><p>10<sup>6</sup></p></body></html>",
        "b/z.xhtml": "<html><body><h1>One</h1></body></html>",
    }
    book = read("a.epub", zipped(parts))
    assert (book.title, book.text) == ("Tides", "# One\n\n10⁶")


def test_an_email_with_its_attachments():
    earlier, message = EmailMessage(), EmailMessage()
    earlier.set_content("The berth was free.")
    message["Subject"], message["Date"] = "Café lease", "Thu, 01 Feb 2024 10:00:00 +0000"
    message.set_content("Rent is 120 95.")
    message.add_alternative("<p>Rent is <s>120</s> 95.</p>", subtype="html")
    message.add_attachment(earlier)
    files = {"a.pdf": pdf("One.", "Notice is 60 days."), "b.xlsx": workbook(), ".env": b"A=1"}
    for name, body in files.items():
        message.add_attachment(body, "application", "octet-stream", filename=name)
    mail = read("a.eml", message.as_bytes())
    assert (mail.title, mail.published) == ("Café lease", "2024-02-01")
    assert passage_with("Rent is [struck out: 120] 95.", mail).locator == ""
    assert passage_with("berth", mail).locator.startswith("attachment")
    notice = passage_with("Notice", mail)
    assert (notice.locator, notice.page) == ("attachment a.pdf, page 2", None)
    assert passage_with("deckhands", mail).locator == "attachment b.xlsx, sheet Crew, row 12"
    assert mail.unread[-1].startswith("attachment .env: named like a file of keys")


def test_a_notebook_names_its_cells():
    output = {"output_type": "execute_result", "data": {"text/plain": ["42"], "image/png": "AAAA"}}
    cells = [{"cell_type": "markdown", "source": ["# Tides\n", "*Mean* level"]}]
    cells.append({"cell_type": "code", "source": "# sum\nf()", "outputs": [output]})
    notebook = read("a.ipynb", json.dumps({"cells": cells}))
    passage = passage_with("42", notebook)
    assert (passage.text, passage.locator) == ("    # sum\n    f()\n\nOutput:\n\n    42", "cell 2")
    assert notebook.title == passage.context == "Tides"


def test_subtitles_are_sentences_with_their_time():
    cues = [("00:00:01", "<i>The pier</i>"), ("00:00:03", "opened late."), ("01:02:03", "It fell.")]
    source = "".join(f"{n}\n{t},000 --> {t},900\n{text}\n\n" for n, (t, text) in enumerate(cues, 1))
    assert [(p.text, p.locator) for p in cut(read("a.srt", source).text)] == [
        ("The pier opened late.", "at 0:00:01"),
        ("It fell.", "at 1:02:03"),
    ]


def test_json_keeps_its_numbers_as_written():
    assert (
        read("a.json", '{"v":1.10,"n":"\\u00e9, \\\\u0041"}').text
        == '{\n "v": 1.10,\n "n": "é, \\\\u0041"\n}'
    )


def test_source_code_is_quoted_whole_with_its_lines():
    function = "# Waits.\ndef wait():\n" + "    sleep(1)\n\n" * 20 + "    return '<p>a</p>'"
    passage = passage_with("def wait", read("a.py", f"{'import os; ' * 20}\n\n\n{function}\n"))
    assert (passage.text, passage.locator) == (function, "lines 4–46")


def test_a_paper_in_jats():
    source = """<?xml version="1.0"?><article><front><article-meta>
        <article-id pub-id-type="doi">10.1000/182</article-id>
        <title-group><article-title>CO<sub>2</sub> at sea</article-title></title-group>
        <contrib-group><contrib><surname>Rao</surname><given-names>A</given-names></contrib></contrib-group>
        <pub-date><month>5</month><year>2019</year></pub-date></article-meta></front>
        <body><sec><title>Results</title><p>We saw 412<xref>3</xref> seals.</p>
        <table-wrap><label>Table 1</label><caption><p>Counts</p></caption><table>
        <tr><th>Bay</th><th>n</th></tr><tr><td>Ayr</td><td>9</td></tr></table></table-wrap>
        </sec></body></article>"""
    paper = extract(source.encode(), "application/xml", "https://papers.example/fullTextXML")
    assert (
        paper.text == "## Results\n\nWe saw 412³ seals.\n\nTable 1 Counts\n| Bay | n |\n| Ayr | 9 |"
    )
    assert (paper.title, paper.published) == ("CO₂ at sea", "2019-05")
    assert (paper.metadata.authors, paper.metadata.doi) == (("A Rao",), "10.1000/182")


def test_names_of_secrets_and_of_what_is_no_document():
    assert all(
        map(is_secret, [".env.local", "id_rsa", "a.PEM", "credentials", "client_secret_1.json"])
    )
    assert not any(
        map(is_secret, ["Trade secrets.pdf", "secrets.py", "keynote.txt", "password policy.txt"])
    )
    assert [is_document(name) for name in ("a.MP3", "a.tar.gz", "a.docx", "LICENSE")] == [
        0,
        0,
        1,
        1,
    ]


def test_keys_are_never_read():
    with pytest.raises(SourceError, match="keys or passwords"):
        read(".env", "A=1")
    with pytest.raises(SourceError, match="private key"):
        read("notes.txt", f"-----BEGIN {'RSA PRIVATE'} KEY-----\n{'Ab1' * 30}")
    settings = read(
        "a.yaml", "password: hunter2hunter2\nurl: db://me:pass1@host\nmax_token: 10000000"
    )
    assert "hunter2" not in settings.text and "pass1" not in settings.text
    assert "10000000" in settings.text and "withheld" in settings.unread[0]
    assert extract(b"A word.", "text/plain", "https://wiki.example/Password").text == "A word."


KEY = "ghp_" + "a1" * 18
DEPLOY = f"To deploy the ferry service, export {KEY} and run the script."


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.txt", DEPLOY),
        ("a.md", f"# Key {KEY}\n\n{DEPLOY} See [more](https://a.example/?k={KEY})."),
        ("a.html", f"<html><title>{KEY}</title><p>{DEPLOY}</p></html>"),
        ("a.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{DEPLOY}\n"),
        ("a.rtf", rf"{{\rtf1\ansi {DEPLOY}\par}}"),
        ("a.pdf", pdf(DEPLOY)),
    ],
    ids=["txt", "md", "html", "srt", "rtf", "pdf"],
)
def test_a_key_is_withheld_in_every_local_format(name, body):
    document = read(name, body)
    assert "export [secret withheld] and run" in document.text
    assert KEY not in repr(document) and "withheld" in document.unread[-1]


def test_a_private_key_in_a_pdf_is_withheld_and_its_pages_stay():
    kind = "RSA PRIVATE"
    key = [f"-----BEGIN {kind} KEY----- {'Ab1' * 15}", f"{'Ab1' * 15} -----END {kind} KEY-----"]
    text = read("a.pdf", pdf(*key, "The ferry sails daily.")).text
    assert "Ab1" not in text and "ferry" in text.split("\f")[2]


def test_an_archive_is_measured_unpacked(monkeypatch):
    monkeypatch.setattr("scout_agent.sources.formats.office.package.LARGEST_UNPACKED", 100_000)
    with pytest.raises(SourceError, match="once unpacked"):
        read("a.docx", docx(("a" * 200_000, "")))
    with pytest.raises(NotADocument):
        read("a.zip", zipped({"a.txt": "a"}))


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_file_is_read_or_refused_with_a_reason(seed):
    chance = random.Random(seed)
    name, body = chance.choice([("a.docx", docx(("Hello", ""))), ("a.xlsx", workbook())])
    at = chance.randrange(4, len(body))
    try:
        document = read(
            name, body[:at] + chance.randbytes(3) + body[at + chance.choice([3, 900]) :]
        )
    except SourceError as error:
        assert error.message
    else:
        assert "Hello" in document.text or "Rope" in document.text or "deckhands" in document.text


def test_symbols_are_read_as_word_shows_them():
    runs = (
        '<w:t>5</w:t></w:r><w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r><w:r>'
        '<w:t>g,</w:t><w:noBreakHyphen/><w:t>20</w:t><w:sym w:font="Symbol" w:char="F0B1"/>'
        '<w:t>2</w:t><w:sym w:font="Wingdings" w:char="F0FE"/>'
    )
    body = f'<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main"><w:body><w:p><w:r>{runs}'
    parts = {
        "_rels/.rels": relations("officeDocument", "word/document.xml"),
        "word/document.xml": f"{body}</w:r></w:p></w:body></w:document>",
    }
    rtf = (
        r"{\rtf1{\fonttbl{\f0\froman Times;}{\f3\fcharset2{\*\panose 0505}Symbol;}}"
        r"5{\f3 m}{\f0 g,}\_20"
        r'{\field{\*\fldinst SYMBOL 177 \\f "Symbol" \\s 10}{\fldrslt\f3\fs20}}2}'
    )
    assert read("a.docx", zipped(parts)).text == "5µg,-20±2☒"
    assert read("a.rtf", rtf).text == "5µg,-20±2"


def test_every_part_of_the_richer_form_of_a_message_is_read():
    rich, message = EmailMessage(), EmailMessage()
    rich.set_content("<p>Our offer.</p>", "html")
    rich.add_attachment("Pump: 777", filename="offer.txt", disposition="inline")
    rich.add_attachment("<p>It ends in May.</p>", "html", disposition="inline")
    message.set_content("Our offer. It ends in May.")
    message.make_alternative()
    message.attach(rich)
    assert read("a.eml", message.as_bytes()).text.split("\n\n") == [
        "Our offer.",
        "It ends in May.",
        "# Attachment: offer.txt",
        "Pump: 777",
    ]


def test_a_note_of_properties_alone_is_read():
    note = "---\ndue date: 5 May\nbudget: 61000\ntags:\n  - pier\n---"
    assert read("a.md", note).text == "- due date: 5 May\n- budget: 61000\n- tags: - pier"
