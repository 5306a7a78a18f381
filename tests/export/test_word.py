"""The Word export, read part by part and by LibreOffice."""

import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pypdfium2
import pytest
from lxml import etree
from openpyxl import load_workbook

from scout_agent.export.files import export, to_bytes
from scout_agent.report.blocks import Prose
from tests.export.reports import (
    ARRAY,
    AUCTION,
    REVENUE,
    SAMPLE,
    analysis,
    arabic,
    digest,
    made_of,
    quoting,
    reasoned,
    report_with,
    state_of,
    tidal,
)

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}


def parts_of(state, citations=""):
    with ZipFile(BytesIO(to_bytes(state, "docx", citations=citations))) as archive:
        names = [name for name in archive.namelist() if not name.endswith(".xlsx")]
        return {name: etree.fromstring(archive.read(name)) for name in names}


def find(node, path):
    return node.xpath(path, namespaces=NAMESPACES)


def text_of(node):
    return "".join(
        piece if isinstance(piece, str) else "\n" for piece in find(node, ".//w:t/text() | .//w:br")
    )


def styled(document, style):
    return [text_of(p) for p in find(document, f"//w:p[w:pPr/w:pStyle/@w:val='{style}']")]


def test_headings_tables_lists_and_code_are_words_own():
    document = parts_of(tidal())["word/document.xml"]
    assert styled(document, "Heading1")[0] == "What is running"
    assert styled(document, "Heading2") == ["Working out the output"]
    assert styled(document, "Code")[0] == SAMPLE
    assert "Then print the total." in find(document, "//w:r[.//@w:val='Strong']/w:t/text()")
    assert "Written from [1], not run" in styled(document, "Caption")
    assert list(map(text_of, find(document, "//w:tr[w:trPr/w:tblHeader]/w:tc")))[1] == "Capacity"
    assert find(document, "//w:numPr/w:ilvl/@w:val")[:4] == ["0", "1", "0", "0"]


def test_brief_has_marks_that_lead_to_sources_with_their_pages_and_no_quotes():
    document = parts_of(tidal())["word/document.xml"]
    text = text_of(document)
    assert "from £198.\xa0[2]" in text and "for an hour.\xa0[†\xa01,\xa02]" in text
    assert "Seals near turbines · retracted · page 4" in styled(document, "Bibliography")[2]
    assert AUCTION not in text and tidal().request.goal not in text
    assert set(find(document, "//@w:anchor")) == set(find(document, "//w:bookmarkStart/@w:name"))


def test_full_adds_each_quote_and_working_once():
    parts = parts_of(tidal(), "full")
    document = parts["word/document.xml"]
    for words in (ARRAY, AUCTION, "mwh * price = 6 * 172 = 1032", "mwh = 6 (given or assumed)"):
        assert text_of(document).count(words) == 1
    assert set(find(document, "//@w:anchor")) <= set(find(document, "//w:bookmarkStart/@w:name"))
    links = [link.get("Target") for link in parts["word/_rels/document.xml.rels"]]
    assert any(link.startswith("https://agency.example/auction#:~:") for link in links)


def test_a_chart_is_words_own_and_holds_its_data():
    parts = parts_of(analysis())
    values = parts["word/charts/chart1.xml"].xpath("//*[local-name()='val']//*[local-name()='v']")
    assert [float(value.text) for value in values] == [amount for _, amount in REVENUE]
    assert "North: 1,250,400" in find(parts["word/document.xml"], "//@descr")[0]
    with ZipFile(BytesIO(to_bytes(analysis(), "docx"))) as archive:
        sheet = load_workbook(BytesIO(archive.read("word/embeddings/data1.xlsx"))).active
    assert tuple(sheet.values) == (("Region", "Revenue"), *REVENUE)


def test_it_names_scout_and_nothing_private():
    whole = b"".join(map(etree.tostring, parts_of(tidal()).values()))
    assert b"<Application>Scout<" in whole and b"<dc:creator>Scout<" in whole
    assert b"sarvam" not in whole and b"someone" not in whole


def test_text_stays_text():
    text = '</w:t><w:fldSimple w:instr="DATE"/> &amp {{ 7 * 7 }} \x07'
    parts = parts_of(made_of(text, "javascript:alert(1)"), "full")
    assert styled(parts["word/document.xml"], "Title") == [text.replace("\x07", "\ufffd")]
    assert not find(parts["word/document.xml"], "//w:fldSimple | //w:hyperlink[@r:id]")


def test_arabic_is_marked_right_to_left_but_for_its_latin_words_and_dates():
    document = parts_of(arabic())["word/document.xml"]
    assert find(document, "//w:p[1]/w:pPr/w:bidi") and find(document, "//w:bidiVisual")
    left_to_right = find(document, "//w:p[w:pPr/w:bidi]//w:r[not(w:rPr/w:rtl)]/w:t/text()")
    assert left_to_right[0] == "MeyGen" and left_to_right.count("2026-03-01") == 3


def test_a_quoted_table_is_a_table():
    cells = find(parts_of(digest())["word/document.xml"], "//w:tc")
    assert list(map(text_of, cells)) == ["Round", "Price", "2023", "£198", "2024", "£172"]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_in_libreoffice_brief_is_little_longer_than_the_text_alone(tmp_path):
    facts = [
        quoting(f"Array {n} has run since 2018, at a steady cost.", f"{n}. {ARRAY * 3}")
        for n in range(120)
    ]
    paragraphs = (
        Prose((*facts[n : n + 3], reasoned("So wait.", facts[n]))) for n in range(0, 120, 3)
    )
    long = state_of(report_with(*paragraphs))
    files = [
        export(long, "docx", tmp_path / f"{c}.docx", citations=c) for c in ("brief", "none", "full")
    ]
    files += [
        export(state(), "docx", tmp_path / f"{state.__name__}.docx") for state in (tidal, analysis)
    ]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", *files]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    brief, bare, full, steps, note = (
        [
            page.get_textpage().get_text_range()
            for page in pypdfium2.PdfDocument(f.with_suffix(".pdf"))
        ]
        for f in files
    )
    assert len(brief) <= 1.3 * len(bare) < len(full)
    assert "2. Then print" in " ".join(steps) and "3. Last, compare" in " ".join(steps)
    assert len(note) == 1 and note[0].count("980,000") == 2  # on its bar, and in the table
