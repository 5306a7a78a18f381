"""The Word export, read part by part and by LibreOffice."""

import shutil
import subprocess
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
from lxml import etree

from scout_agent.export.files import export, to_bytes
from scout_agent.report.blocks import Prose
from scout_agent.report.evidence import Source
from scout_agent.report.report import assemble
from tests.export.reports import (
    ARRAY,
    AUCTION,
    SAMPLE,
    arabic,
    digest,
    made_of,
    reasoned,
    said,
    section,
    tidal,
)

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}


def parts_of(state):
    with ZipFile(BytesIO(to_bytes(state, "docx"))) as archive:
        return {name: etree.fromstring(archive.read(name)) for name in archive.namelist()}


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
    assert "Then print the total" in find(document, "//w:r[.//@w:val='Strong']/w:t/text()")
    assert "Written from\xa0[1], not run" in styled(document, "Caption")
    assert list(map(text_of, find(document, "//w:tr[w:trPr/w:tblHeader]/w:tc")))[1] == "Capacity"
    assert find(document, "//w:numPr/w:ilvl/@w:val")[:4] == ["0", "1", "0", "0"]


def test_each_citation_is_a_footnote_with_its_quote_and_link():
    parts = parts_of(tidal())
    notes = find(parts["word/footnotes.xml"], "w:footnote[not(@w:type)]")
    assert find(parts["word/document.xml"], "//w:footnoteReference/@w:id") == [
        find(note, "@w:id")[0] for note in notes
    ]
    links = {link.get("Id"): link.get("Target") for link in parts["word/_rels/footnotes.xml.rels"]}
    assert ARRAY in text_of(notes[0]) and "4 * 1.5 = 6" in text_of(notes[0])
    assert links[find(notes[1], ".//@r:id")[0]].startswith("https://agency.example/auction#:~:")
    assert "retracted" in text_of(notes[3])
    assert AUCTION in text_of(notes[1])
    premises = ("†", "6 * 172 = 1032", "The largest array", "[1]", "Prices fell", "[2]")
    assert all(words in text_of(notes[4]) for words in premises) and ARRAY not in text_of(notes[4])


def test_a_quote_that_is_only_a_premise_is_given_once():
    premise = said("It delivers 6 MW.", 2)
    advice = Prose((reasoned("Buy it.", premise), reasoned("Keep it.", premise)))
    report = assemble("Tides", [section("", advice)], {2: Source(2, "https://a.example/", "A")})
    first, second = find(
        parts_of(replace(tidal(), report=report))["word/footnotes.xml"], "w:footnote[not(@w:type)]"
    )
    assert ARRAY in text_of(first) and "https://a.example/" in text_of(first)
    assert "It delivers 6 MW" in text_of(second) and ARRAY not in text_of(second)


def test_it_names_scout_and_nothing_private():
    whole = b"".join(map(etree.tostring, parts_of(tidal()).values()))
    assert b"<Application>Scout<" in whole and b"<dc:creator>Scout<" in whole
    assert b"sarvam" not in whole and b"someone" not in whole


def test_text_stays_text():
    text = '</w:t><w:fldSimple w:instr="DATE"/> &amp {{ 7 * 7 }} \x07'
    parts = parts_of(made_of(text, "javascript:alert(1)"))
    assert styled(parts["word/document.xml"], "Title") == [text.replace("\x07", "\ufffd")]
    assert not find(parts["word/document.xml"], "//w:fldSimple | //w:hyperlink")
    assert len(parts["word/_rels/footnotes.xml.rels"]) == 0


def test_arabic_is_marked_right_to_left_but_for_its_latin_words_and_dates():
    document = parts_of(arabic())["word/document.xml"]
    assert find(document, "//w:p[1]/w:pPr/w:bidi") and find(document, "//w:bidiVisual")
    left_to_right = find(document, "//w:p[w:pPr/w:bidi]//w:r[not(w:rPr/w:rtl)]/w:t/text()")
    assert left_to_right[0] == "MeyGen" and left_to_right.count("2026-03-01") == 3


def test_a_quoted_table_is_a_table():
    cells = find(parts_of(digest())["word/document.xml"], "//w:tc")
    assert list(map(text_of, cells)) == ["Round", "Price", "2023", "£198", "2024", "£172"]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_it_and_counts_the_steps(tmp_path):
    file = export(tidal(), "docx", tmp_path / "r.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "txt:Text (encoded):UTF8", file]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = (tmp_path / "r.txt").read_text(encoding="utf-8")
    assert "2. Then print" in text and "3. Last, compare" in text
