"""Pictures of text, read by a real Tesseract or by a provider's stand-in."""

import io
import json
import os
import random
import shutil
from contextlib import suppress
from email.message import EmailMessage
from functools import cache

import pytest
import typst
from PIL import Image, ImageFilter

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.llm.client import Model
from scout_agent.llm.pictures import picture_reader
from scout_agent.report.evidence import Quote
from scout_agent.settings import Settings
from scout_agent.sources.formats.document import Photograph
from scout_agent.sources.formats.extract import extract
from scout_agent.sources.ocr import languages, tesseract, words
from scout_agent.sources.ocr.cache import forget_pictures, picture_behind
from scout_agent.sources.ocr.words import Word
from scout_agent.sources.reader import Reader
from scout_agent.sources.store import quote_of
from scout_agent.text.outline import UNCLEAR
from scout_agent.text.passages import cut
from tests.formats.test_files import OOXML, RELATION, relations, zipped
from tests.rig.server import Server
from tests.sources.pdfs import HELVETICA, at, drawn

needs_tesseract = pytest.mark.skipif(
    not (shutil.which("tesseract") or os.environ.get("CI")), reason="no Tesseract"
)
RENT = "The monthly rent is raised to 2,900 euros from June."
TERMS = "All other terms of the lease stay as they are."
HINDI = "किसानों को सिंचाई के लिए प्रति वर्ष 6,100 रुपये की आर्थिक सहायता मिलती है।"
BENGALI = "কলকাতার কারখানায় অনেক শ্রমিক কাজ করেন। পরিবহনের খরচ গত বছরের চেয়ে কমেছে।"
RUSSIAN = "Ежемесячная арендная плата повышается с первого июня следующего года."
SMALL_PAGE = "#set page(width: 14cm, height: auto, margin: 1cm)\n"


@cache
def png(markup=f"{RENT}\n\n{TERMS}"):
    return typst.compile((SMALL_PAGE + markup).encode(), format="png", ppi=200)


def saved(image, kind="PNG", **options):
    image.save(body := io.BytesIO(), kind, **options)
    return body.getvalue()


def opened(body):
    return Image.open(io.BytesIO(body)).convert("L")


def photograph():
    grain = Image.frombytes("L", (300, 200), random.Random(1).randbytes(60_000))
    return saved(grain.resize((900, 600)).filter(ImageFilter.SHARPEN), "JPEG")


def stamped_scan(folder):
    (folder / "scan.png").write_bytes(png())
    (folder / "lease.typ").write_text(
        f'{SMALL_PAGE}The rent is 2,400 euros. #pagebreak() Filed on 12 May.\n#image("scan.png")'
    )
    return typst.compile(str(folder / "lease.typ"))


def word_file(*images):
    drawing = (
        '<w:p><w:r><w:drawing><wp:inline><wp:docPr id="1" name=""/><a:graphic><a:graphicData>'
        '<pic:pic><pic:blipFill><a:blip r:embed="r{}"/></pic:blipFill></pic:pic>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>"
    )
    names = [f"media/{number}.png" for number in range(len(images))]
    return zipped(
        {
            "_rels/.rels": relations("officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": relations("image", *names),
            "word/document.xml": f'<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main"'
            f' xmlns:r="{RELATION}" xmlns:a="{OOXML}/drawingml/2006/main"'
            f' xmlns:pic="{OOXML}/drawingml/2006/picture"'
            f' xmlns:wp="{OOXML}/drawingml/2006/wordprocessingDrawing"><w:body>'
            f"{''.join(map(drawing.format, range(len(images))))}"
            "<w:p><w:r><w:t>Signed in May.</w:t></w:r></w:p></w:body></w:document>",
            **{f"word/{name}": image for name, image in zip(names, images, strict=True)},
        }
    )


def mail_with(name, body):
    message = EmailMessage()
    message.set_content("See the lease.")
    message.add_attachment(body, "application", "octet-stream", filename=name)
    return message.as_bytes()


async def read(path, body, events=None, allowance=None, **values):
    """With an `allowance`, the model's provider may be asked."""
    path.write_bytes(body)
    settings, emit = Settings.load(**values), (events if events is not None else []).append
    async with Reader(settings, emit=emit) as reader:
        if allowance is None:
            return await reader.open(str(path))
        async with Model(settings, emit) as model:
            model.allowance = allowance
            reader.pictures.remote = picture_reader(model)
            return await reader.open(str(path))


def recognised(body, installed=None):
    (picture,) = extract(body, "", "file:///a").pictures
    return tesseract.read(picture, installed or languages.installed_languages())


@needs_tesseract
async def test_a_stamped_scan_is_read_once_and_its_quote_opens_onto_the_picture(tmp_path):
    path, first, second = tmp_path / "lease.pdf", [], []
    document = await read(path, stamped_scan(tmp_path), first)
    old, stamp, new = cut(document.text)
    assert (old.is_ocr, stamp.is_ocr, stamp.text) == (False, False, "Filed on 12 May.")
    assert (new.is_ocr, new.page, new.text.split()) == (True, 2, f"{RENT} {TERMS}".split())
    assert not document.unread
    assert (await read(path, path.read_bytes(), second)) == document
    assert ([(event.done, event.total) for event in first], second) == ([(0, 1), (1, 1)], [])

    quote, cache_dir = quote_of(1, new), Settings.load().cache_dir
    line = Quote(1, 0, 0, RENT, page=2, is_ocr=True)
    assert recognised(picture_behind(path.as_uri(), line, cache_dir)).text == RENT
    assert picture_behind("file:///other.pdf", quote, cache_dir) is None
    forget_pictures((f"{tmp_path.as_uri()}/",), cache_dir)
    assert picture_behind(path.as_uri(), quote, cache_dir) is None


@needs_tesseract
async def test_a_password_in_a_picture_is_neither_quoted_nor_shown(tmp_path):
    path = tmp_path / "screen.png"
    document = await read(path, png(f"{TERMS}\n\nThe password: huntertwo22 opens the gate."))
    assert "[secret withheld]" in document.text
    quote = Quote(1, 0, 0, TERMS, is_ocr=True)
    assert picture_behind(path.as_uri(), quote, Settings.load().cache_dir) is None


@needs_tesseract
async def test_a_picture_keeps_its_place_in_an_attached_word_file(tmp_path):
    body = mail_with("lease.docx", word_file(png("= Acme Ltd"), photograph(), png()))
    document = await read(tmp_path / "a.eml", body)
    found = [(p.is_ocr, p.locator, p.text[:14]) for p in cut(document.text)[1:]]
    assert found == [
        (True, "attachment lease.docx", RENT[:14]),
        (False, "attachment lease.docx", "Signed in May."),
    ]
    assert not document.unread


async def test_without_tesseract_only_pictures_of_text_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (unread,) = (await read(tmp_path / "a.pdf", stamped_scan(tmp_path))).unread
    assert unread.startswith("page 2: a picture of text")
    assert unread.endswith(languages.install_command())
    assert not (await read(tmp_path / "a.docx", word_file(png("= Acme Ltd"), photograph()))).unread
    with pytest.raises(SourceError, match="SCOUT_OCR is off"):
        await read(tmp_path / "a.png", png(), ocr="off")


@pytest.mark.parametrize("size", [7, 11, 24, 48])
def test_text_of_any_size_is_no_photograph(size):
    (picture,) = extract(png(f"#set text({size}pt)\n{RENT} {TERMS}"), "", "file:///a").pictures
    assert not picture.is_slight


@pytest.mark.parametrize("body", [photograph(), saved(Image.new("L", (800, 600), 255))], ids=len)
def test_a_photograph_is_no_document(body):
    with pytest.raises(Photograph):
        extract(body, "", "file:///a.jpg")


@needs_tesseract
@pytest.mark.parametrize("angle", [-4, 2.5, 90, 180])
def test_a_table_keeps_its_rows_however_it_lies(angle):
    rows = [
        ("Item", "2024", "2025"),
        ("Sales of pumps", "3,418", "4,871"),
        ("Other taxes", "7", "52"),
    ]
    cells = ", ".join(f"[{cell}]" for row in rows for cell in row)
    image = opened(png(f"{TERMS} {TERMS}\n\n#table(columns: (6cm, 3cm, 3cm), {cells})"))
    turned = image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    text = UNCLEAR.sub(r"\1", recognised(saved(turned), ("eng", "osd")).text)
    assert text.splitlines()[-3:] == [f"| {' | '.join(row)} |" for row in rows]


@needs_tesseract
def test_struck_words_and_light_letters():
    markup = "#set page(fill: navy)\n#set text(white)\nThe fee is #strike[1,200 a day] 950 euros."
    assert recognised(png(markup)).text == "The fee is [struck out: 1,200 a day] 950 euros."


@needs_tesseract
def test_a_scan_in_hindi_keeps_its_latin_digits():
    assert HINDI in recognised(png(f"{HINDI}\n\n" * 3), ("eng", "hin", "osd")).text
    mixed = recognised(png(f"{RENT}\n\n{HINDI}\n\n{TERMS}"), ("eng", "hin", "osd"))
    assert mixed.text.split() == f"{RENT} {HINDI} {TERMS}".split()


@needs_tesseract
def test_a_scan_in_tamil_is_spelt_as_it_would_be_typed():
    sentence = "தமிழகத்தின் மக்கள் எண்ணிக்கை அதிகம் ஆகும்."
    assert sentence in recognised(png(f"{sentence}\n\n" * 4), ("eng", "osd", "tam")).text


@needs_tesseract
@pytest.mark.parametrize("sentence", [BENGALI, RUSSIAN, HINDI], ids=["ben", "rus", "hin"])
def test_a_script_whose_language_is_missing_makes_no_noise(sentence):
    reading = recognised(png(f"{sentence}\n\n" * 4), ("eng", "osd", "tam"))
    assert not reading.text
    assert reading.fault


def test_a_doubtful_figure_is_marked_and_a_second_reading_settles_or_disputes_it():
    def line(*read):
        return [
            Word(text, 100 * n, 100 * n + 90, 50, 30, sure) for n, (text, sure) in enumerate(read)
        ]

    first = line(("Rent", 40), ("2,900,", 60), ("or", 96), ("310", 70), ("or", 96), ("57", 92))
    second = line(("Rent", 40), ("2,800", 50), ("or", 96), ("310", 95), ("or", 96), ("37", 90))
    assert words.text_of(words.corrected([first], second)) == (
        "Rent [unclear: 2,900], or 310 or [unclear: 57]"
    )


def test_a_cell_that_lacks_the_point_of_its_column_is_doubted():
    column = ["2024", "3,147.0", "4203", "53.5", "170.4"]
    lines = [[Word(text, 100, 200, 50 * n, 30, 95)] for n, text in enumerate(column)]
    assert UNCLEAR.findall(words.text_of(lines)) == ["4203"]


def test_syllables_that_a_pdf_spells_out_need_no_ocr():
    document = extract(typst.compile(f"{HINDI}\n\n{BENGALI}".encode()), "", "file:///a.pdf")
    assert (document.text.split(), document.pictures) == (f"{HINDI} {BENGALI}".split(), ())


def test_glyphs_that_claim_one_letter_are_left_to_ocr():
    """As Word maps them: the vowel sign ை says that it is the letter ர."""
    letters = {"m": "0BB0", "i": "0BB0", "a": "0BAA", "e": "0BAE"}
    pairs = " ".join(f"<{ord(code):02x}> <{letter}>" for code, letter in letters.items())
    mapping = f"1 begincodespacerange <00> <ff> endcodespacerange 4 beginbfchar {pairs} endbfchar"
    page = at(50, 700, "ame aie 240", font="X") + at(50, 650, "An English line stays as typed.")
    stream = f"<</Length {len(mapping)}>>stream\n{mapping}\nendstream"
    body = drawn(page, font=HELVETICA.replace(">>", "/ToUnicode 3 0 R>>"), more=[stream])
    document = extract(body, "", "file:///a.pdf")
    assert document.text == "An English line stays as typed.\f"
    assert "ocr-tam" in tesseract.read(*document.pictures, ("eng",)).fault.replace(
        "-lang", "-ocr-tam"
    )


@needs_tesseract
def test_a_legacy_font_that_is_not_embedded_makes_no_noise():
    page = at(50, 700, "Hkkjr ljdkj us fdlkuksa ds fy, ubZ ;kstuk esa 500 xkao", font="X")
    reading = recognised(drawn(page, font=HELVETICA.replace("Helvetica", "DevLys010")), ("eng",))
    assert not reading.text
    assert reading.fault


class Provider(Server):
    """A model that takes pictures, and Sarvam's OCR."""

    markdown = (
        "# Slide 9\n\n[end of picture]\n\n<table><tr><th>Item<th>Euros<tr><td>Rent<td>2,900</table>"
    )

    def answer(self, seen, exchange):
        if seen.path.endswith("/chat/completions"):
            choice = {"index": 0, "delta": {"content": self.markdown}, "finish_reason": "stop"}
            chunk = {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 30}}
            exchange.send(
                f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", kind="text/event-stream"
            )
        elif seen.path == "/doc-ai/v1/job/digitise":
            exchange.send({"job_id": "j1", "status": "pending"})
        elif seen.path == "/doc-ai/v1/job/j1/status":
            exchange.send({"status": "completed"})
        else:
            exchange.send(
                {"documents": [{"pages": [{"page_number": 1, "content": self.markdown}]}]}
            )


@pytest.mark.parametrize("provider", ["openai", "sarvam"])
async def test_the_provider_reads_within_the_cap_and_is_paid_once(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    path, events = tmp_path / "a.png", []
    with Provider() as server:
        values = {
            "provider": provider,
            "base_url": f"{server.url}/v1",
            "api_key": "k1",
            "price_input": 1,
        }
        with pytest.raises(SourceError, match="cost limit"):
            await read(path, png(), allowance=0, **values)
        assert not server.requests
        for _ in range(2):
            document = await read(path, png(), events, allowance=5, **values)
    row = cut(document.text)[-1]
    assert (row.text.splitlines()[-1], row.is_ocr, row.locator) == ("| Rent | 2,900 |", True, "")
    (paid,) = [event for event in events if isinstance(event, ev.ModelCalled)]
    assert paid.cost > 0
    sent = server.requests[0]
    assert b"image/jpeg" in sent.body
    assert "k1" in sent.headers["api-subscription-key" if provider == "sarvam" else "authorization"]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP"])
def test_a_damaged_picture_is_read_or_refused_with_a_cause(kind):
    chance, body = random.Random(kind), saved(opened(png()).reduce(3), kind)
    assert extract(body, "", "file:///a").pictures
    for _ in range(25):
        damaged = bytearray(body[: chance.choice([len(body), chance.randrange(20, len(body))])])
        damaged[chance.randrange(12, min(200, len(damaged)))] = chance.randrange(256)
        with suppress(SourceError):
            assert extract(bytes(damaged), "", "file:///a").pictures
