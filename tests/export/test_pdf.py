import sys
from functools import partial

import pypdfium2
import pytest
import typst

from scout_agent.errors import UsageError
from scout_agent.export.files import export, export_report, to_bytes
from scout_agent.export.pdf import DEVANAGARI_FONTS
from tests.export.reports import analysis, arabic, audit, digest, made_of, state_of, tidal, wide


@pytest.fixture
def built_in_fonts_only(monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))


def text_of(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        text = " ".join(page.get_textpage().get_text_range() for page in document)
    return " ".join(text.replace("\u2060", "").split())


def test_a_report_has_its_table_quotes_and_hindi_font():
    if not set(DEVANAGARI_FONTS) & set(typst.Fonts().families()):
        pytest.skip("no Devanagari font is installed")
    pdf = to_bytes(tidal(), "pdf", citations="full")
    text = text_of(pdf)
    for words in (
        "Sound 6 MW[1] 2018[1]",
        "rotors.[≈3] (retracted)",
        "Six projects won",
        "₹20,000",
        "for an hour.[† 1, 2]",
        "mwh * price = 6 * 172 = 1032",
        "Written from [1], not run",
        "3. Last, compare",
        "Round Price 2023 £198",
        "Findings · page 4",
    ):
        assert words in text
    assert any(font.replace(" ", "").encode() in pdf for font in DEVANAGARI_FONTS)
    assert "someone" not in text and b"someone" not in pdf


def test_brief_is_a_note_whose_chart_is_text_with_its_data_attached(built_in_fonts_only):
    pdf = to_bytes(analysis(), "pdf")
    with pypdfium2.PdfDocument(pdf) as document:
        assert len(document) == 1 and document.get_attachment(0).get_name() == "chart-1.xlsx"
    text = text_of(pdf)
    assert text.count("980,000") == 2 and "page 3 · read from a picture" in text
    assert "monthly rent" not in text and "SELECT" not in text


def test_citations_lead_to_quotes_and_quotes_to_their_page(built_in_fonts_only):
    pdf = to_bytes(made_of("It costs ₹20,000"), "pdf", citations="full")
    assert pdf.count(b"/Dest") >= 3
    assert b"https://agency.example/#:~:text=It%20costs%20%E2%82%B920%2C000" in pdf


@pytest.mark.parametrize("text", ['#panic("x") $a$ @b <c>', "*a* _b_ = c // d ]", "\\u{41} --- ~"])
def test_text_is_never_typst(built_in_fonts_only, text):
    pdf = to_bytes(made_of(text, "javascript:alert(1)"), "pdf", citations="full")
    assert text_of(pdf).count(text) >= 9
    assert b"/URI" not in pdf


@pytest.mark.parametrize(
    ("text", "font"),
    [("क्षत्रिय नीति", "Noto Sans Devanagari"), ("原子力", "Noto Sans CJK"), ("தமிழ்", "Sans Tamil")],
)
def test_a_missing_font_is_named_and_no_file_is_left(built_in_fonts_only, tmp_path, text, font):
    with pytest.raises(UsageError, match=font):
        export(made_of(text), "pdf", tmp_path / "report.pdf")
    assert list(tmp_path.iterdir()) == []


def test_a_symbol_without_a_font_is_spelled_out(built_in_fonts_only):
    assert "up [U+1F680] and [U+FFFE]" in text_of(to_bytes(made_of("up 🚀 and \ufffe"), "pdf"))


def test_without_typst_the_message_has_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(UsageError, match="pip install"):
        export(tidal(), "pdf")


def test_arabic_starts_at_the_right_even_with_a_latin_word():
    if not any("Arabic" in font for font in typst.Fonts().families()):
        pytest.skip("no Arabic font is installed")
    with pypdfium2.PdfDocument(to_bytes(arabic(), "pdf")) as document:
        page = document[0].get_textpage()
        finder = page.search("MeyGen")
        lefts = [page.get_charbox(finder.get_next()[0])[0] for _ in ("title", "sentence")]
        assert min(lefts) > 0.65 * document[0].get_width()
        assert "2026-03-01" in page.get_text_range()


def test_other_shapes_of_report_are_whole(built_in_fonts_only, tmp_path):
    assert "Round Price 2023 £198 2024 £172 [1] Strike" in text_of(to_bytes(digest(), "pdf"))
    assert "Column 11" in text_of(to_bytes(wide(12), "pdf"))
    text = text_of(export_report(audit(), tmp_path / "audit.pdf").read_bytes())
    assert "(The page says that they fell.)" in text and "Not checked 1" in text


def test_it_names_scout_and_neither_model_nor_score(built_in_fonts_only):
    pdf = to_bytes(state_of(digest().report), "pdf")
    assert pypdfium2.PdfDocument(pdf).get_metadata_value("Author") == "Scout"
    assert "sarvam" not in text_of(pdf) and "/10" not in text_of(pdf).replace("doi:10.1000", "")
