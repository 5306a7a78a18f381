"""How well Scout reads scans and Indian scripts.

    python -m tests.bench.ocr scans DATA FILINGS [FIRST]
    python -m tests.bench.ocr hindi DATA

`scans` turns 20 of the pages that answer `DATA/filings/questions.jsonl`, from the FIRST on, into
skewed, speckled 200 dpi JPEG scans, and compares their figures with those of the typed page.
`hindi` has Chromium and LibreOffice print XQuAD's Hindi articles, and counts the words that are
read in their order: from the PDF, and from scans of its first pages.
"""

import asyncio
import io
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from html import escape
from pathlib import Path

import pypdfium2
from PIL import Image, ImageFilter

from scout_agent.settings import Settings
from scout_agent.sources.formats.extract import extract
from scout_agent.sources.reader import Reader
from scout_agent.text.outline import UNCLEAR
from tests.bench.reading import rows

PAGES, HINDI_SCANS = 20, 4
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
WORD = re.compile(r"[\w\u0900-\u0963]+")


def scan(page, chance):
    image = page.render(200 / 72, grayscale=True).to_pil()
    skew = chance.choice((-1, 1)) * chance.uniform(0.5, 2.5)
    image = image.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
    grain = Image.frombytes("L", image.size, chance.randbytes(image.width * image.height))
    image = Image.blend(image.filter(ImageFilter.GaussianBlur(0.5)), grain, 0.08)
    image.save(pdf := io.BytesIO(), "PDF", resolution=200, quality=70)
    return pdf.getvalue()


def read(bodies):
    async def read_all(folder):
        paths = [Path(folder, f"{number}.pdf") for number in range(len(bodies))]
        for path, body in zip(paths, bodies, strict=True):
            path.write_bytes(body)
        async with Reader(Settings(home=Path(folder))) as reader:
            return await asyncio.gather(*(reader.open(str(path)) for path in paths))

    started, before = time.monotonic(), os.times()
    with tempfile.TemporaryDirectory() as folder:
        documents = asyncio.run(read_all(folder))
    time.sleep(0.5)  # a worker's time is counted once it has ended
    cpu = sum(os.times()[:4]) - sum(before[:4])
    print(f"  {time.monotonic() - started:.0f} s, {cpu:.0f} s of CPU,", end=" ")
    print(f"{sum(bool(document.unread) for document in documents)} with a part named as unread")
    return [document.text for document in documents]


def alone(page):
    single = pypdfium2.PdfDocument.new()
    single.import_pages(page.pdf, [page.number])
    single.save(body := io.BytesIO())
    return extract(body.getvalue(), "", "file:///page.pdf").text


def page_of(file, number):
    page = pypdfium2.PdfDocument(file)[number]
    page.number = number
    return page


def figures(text):
    """A header that spans columns is repeated for each, so a row's figure counts once."""
    return Counter(found for line in text.split("\n") for found in set(FIGURE.findall(line)))


def row_figures(text):
    lines = (line for line in text.split("\n") if line.startswith("|"))
    return Counter(row for line in lines if len(row := tuple(FIGURE.findall(line))) > 1)


def scans(data, filings, first="0"):
    questions = rows(Path(data, "filings/questions.jsonl"))
    places = list(dict.fromkeys((one["file"], one["pages"][0] - 1) for one in questions))
    pages = [page_of(Path(filings, name), n) for name, n in places[int(first) :][:PAGES]]
    chance, tally = random.Random(first), Counter()
    for page, text in zip(pages, read([scan(page, chance) for page in pages]), strict=True):
        typed = alone(page)
        wanted, found, sure = figures(typed), figures(text), figures(UNCLEAR.sub("", text))
        wrong = [figure for figure in sure if figure not in wanted]
        tally.update(all=wanted.total(), right=(wanted & found).total(), wrong=len(wrong))
        tally.update(sure=(wanted & sure).total(), rows=row_figures(typed).total())
        tally.update(whole=(row_figures(typed) & row_figures(text)).total())
        if wanted - found:
            print("  missed", *(wanted - found), "; wrong and unmarked", *wrong)
    print(
        f"{tally['all']} figures: {tally['right'] / tally['all']:.1%} right,"
        f" {tally['sure'] / tally['all']:.1%} right and unmarked,"
        f" {tally['wrong']} wrong and unmarked;"
        f" {tally['whole'] / tally['rows']:.1%} of {tally['rows']} rows whole"
    )


def share_of_words(wanted, found):
    wanted, found = (WORD.findall(unicodedata.normalize("NFC", text)) for text in (wanted, found))
    blocks = SequenceMatcher(None, wanted, found).get_matching_blocks()
    return f"{sum(block.size for block in blocks) / len(wanted):.1%} of {len(wanted):,} words"


def hindi(data):
    text = "\n".join(one["text"] for one in rows(Path(data, "questions/xquad-hi/docs.jsonl")))
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))
    printers = {
        "Chromium": "chromium --headless --no-sandbox --user-data-dir=profile"
        " --no-pdf-header-footer --print-to-pdf=hindi.pdf hindi.html",
        "LibreOffice": "soffice --headless -env:UserInstallation=file://{folder}/profile"
        " --convert-to pdf hindi.html",
    }
    for name, command in printers.items():
        with tempfile.TemporaryDirectory() as folder:
            page = f'<!doctype html><html lang="hi"><meta charset="utf-8"><body>{paragraphs}'
            Path(folder, "hindi.html").write_text(page, "utf-8")
            command = command.format(folder=folder).split()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            body = Path(folder, "hindi.pdf").read_bytes()
        (typed,) = read([body])
        print(f"{name}: {share_of_words(text, typed)}, {typed.count('[read from')} pages by OCR")
        chance = random.Random(0)
        scanned = "\n".join(read([scan(page_of(body, n), chance) for n in range(HINDI_SCANS)]))
        opening = "\n".join(typed.split("\f")[:HINDI_SCANS])
        wanted, found = figures(opening), figures(scanned)
        wrong = figures(UNCLEAR.sub("", scanned)).keys() - wanted.keys()
        print(
            f"{name}, scanned: {share_of_words(opening, scanned)};"
            f" {(wanted & found).total()} of {wanted.total()} figures,"
            f" {len(wrong)} wrong and unmarked"
        )


if __name__ == "__main__":
    {"scans": scans, "hindi": hindi}[sys.argv[1]](*sys.argv[2:])
