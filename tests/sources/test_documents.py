import asyncio
import io
import json
import os
import shutil
import zipfile
from datetime import date

import pytest
from PIL import Image, ImageDraw, ImageFont

from scout_agent.errors import SourceError, UsageError
from scout_agent.journal import events as ev
from scout_agent.settings import Settings
from scout_agent.sources.connectors import documents as module
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.documents import LocalDocuments, forget_documents
from scout_agent.sources.ocr.pictures import Pictures
from scout_agent.sources.reader import Reader
from tests.sources.connecting import WORKERS
from tests.sources.pdfs import LOCK, at, drawn, pdf


@pytest.fixture
async def reader():
    async with Reader(Settings.load(ocr="off")) as reader:
        reader.workers = WORKERS
        yield reader


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "docs"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
async def indexed(folder, cache, reader):
    made = []

    async def index(files, paths=(folder,)):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        events = []
        notices = {}

        def emit(event):
            events.append(event)
            if isinstance(event, ev.Noticed):
                notices[event.text] = event.changes_answer

        documents = LocalDocuments(list(map(str, paths)), cache, reader, emit)
        made.append(documents)
        await documents.prepare()
        documents.read = max((e.done for e in events if isinstance(e, ev.Indexing)), default=0)
        documents.notices = notices
        return documents

    yield index
    for documents in made:
        await documents.close()


async def names(documents, query):
    return [hit.url.rpartition("/")[2] for hit in await documents.search(query)]


def cached_bytes(cache):
    return b"".join(path.read_bytes() for path in (cache / "documents").iterdir())


async def test_each_format_is_found_and_read(indexed):
    documents = await indexed(
        {
            "a b.md": "# Moorings\n\nBuoys are *checked* yearly.",
            "b.txt": "ज्वारीय ऊर्जा 潮汐电站".encode("utf-16"),
            "c.HTML": "<title>Pier &amp; quay</title><script>buoy()</script><p>Cranes lift.</p>",
            "deep/d.pdf": pdf("Dredging starts in May."),
            "e.py": "ballast = 1",
        }
    )
    [hit] = await documents.search("checking a buoy")
    assert (hit.title, hit.pages) == ("Moorings (a b.md)", ())
    assert (await documents.open(hit)).text == "# Moorings\n\nBuoys are checked yearly."
    [hit] = await documents.search("crane")
    assert hit.title == "Pier & quay (c.HTML)"
    assert "Cranes lift." in (await documents.open(hit)).text
    assert await names(documents, "ऊर्जा") == await names(documents, "潮汐") == ["b.txt"]
    assert await names(documents, 'dredge" OR NEAR( * -x') == ["d.pdf"]
    assert await names(documents, "ballast") == ["e.py"]
    assert await names(documents, "the") == []
    assert len(documents.all()) == 5


async def test_names_and_folders_choose_the_file_and_words_the_page(indexed):
    report = pdf("Welcome.", "Costs of dredging rose.", "Dredging is dull. Other costs fell.")
    files = ["NORTHQUAY_2021", "NORTHQUAY_2022", "SouthPier_2022", "Marina/2022", "K9_2022"]
    documents = await indexed({f"{name}.pdf": report for name in files})
    for query, name in [
        ("North Quay's dredging costs in FY2022", "NORTHQUAY_2022.pdf"),
        ("dredging costs of NOR from 2021 to 2022", "NORTHQUAY_2022.pdf"),
        ("dredging costs at the pier", "SouthPier_2022.pdf"),
        ("the marina's dredging costs", "2022.pdf"),
        ("K9's dredging costs", "K9_2022.pdf"),
    ]:
        assert (await names(documents, query))[0] == name
    last = documents.all()[-1]
    assert await documents.search("dredging costs", within=last.url) == [
        Hit(last.url, last.title, pages=(2, 3))
    ]


async def test_only_changed_files_are_read_again(indexed, folder):
    assert (await indexed({"a.txt": "otter", "b.txt": "heron", "c.txt": "seal"})).read == 3
    assert (await indexed({})).read == 0
    (folder / "b.txt").unlink()
    documents = await indexed({"a.txt": "stoat"})
    assert documents.read == 1
    assert await names(documents, "otter heron") == []
    assert await names(documents, "stoat seal") == ["a.txt", "c.txt"]


async def test_kept_text_is_opened_until_the_file_is_edited(indexed, folder, reader):
    documents = await indexed({"a.pdf": pdf("Old rate.")})
    [hit] = documents.all()
    reader.workers = None  # none is needed
    assert (await documents.open(hit)).text == "Old rate.\f"
    reader.workers = WORKERS
    (folder / "a.pdf").write_bytes(pdf("A new rate."))
    assert (await documents.open(hit)).text == "A new rate.\f"


async def test_hidden_ignored_and_linked_files_stay_out(indexed, folder, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".gitignore").write_text("above.md\n")
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.md").write_text("otter")
    folder.mkdir()
    (folder / "link.md").symlink_to(tmp_path / "outside/private.md")
    (folder / "linked").symlink_to(tmp_path / "outside")
    files = ".a.md .cache/b.md build/c.md d.txt sub/keep.txt sub/no.txt above.md open.md"
    rules = {".gitignore": "\ufeffbuild/\r\n*.txt\r\n!\r\n", "sub/.gitignore": "!keep.txt"}
    documents = await indexed(dict.fromkeys(files.split(), "otter") | rules)
    assert sorted(await names(documents, "otter")) == ["keep.txt", "open.md"]
    assert documents.notices == {
        "Skipped .a.md, .cache, .gitignore, sub/.gitignore: hidden.": False,
        "Skipped above.md, build, d.txt, sub/no.txt: ignored by git.": False,
        "Skipped link.md, linked: a link, which is not followed.": False,
    }
    (folder / "open.md").unlink()
    (folder / "open.md").symlink_to(tmp_path / "outside/private.md")
    for path in (folder / "link.md", folder / "d.txt", folder / "open.md"):
        with pytest.raises(SourceError):
            await documents.open(Hit(path.as_uri(), ""))


async def test_all_that_is_passed_over_is_named_every_time(indexed):
    files = {
        "a.txt": "otter",
        "blank.txt": "",
        "id_rsa": "otter",
        "locked.pdf": pdf("otter", trailer=LOCK),
        **{f"{n:02}.mp3": b"ID3" for n in range(22)},
    }
    recordings = ", ".join(f"{n:02}.mp3" for n in range(20))
    for written in (files, {}):
        assert (await indexed(written)).notices == {
            f"Skipped {recordings} and 2 more: not text or a document.": False,
            "Skipped id_rsa: may hold keys or passwords.": False,
            "Skipped blank.txt: empty.": False,
            "Could not read locked.pdf: an encrypted PDF.": True,
        }


async def test_a_withheld_password_is_no_loss(indexed):
    documents = await indexed({"a.txt": "Connect to https://ann:hunter22@db.example now."})
    [(text, changes_answer)] = documents.notices.items()
    assert text.startswith("Skipped part of a.txt")
    assert not changes_answer


async def test_a_folder_that_cannot_be_listed_is_a_loss(indexed, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    documents = await indexed({"a.txt": "otter", "shut/b.txt": "otter"})
    assert documents.notices == {"Could not read shut: permission denied.": True}


async def test_scouts_own_reports_are_not_evidence(indexed):
    office = io.BytesIO()
    with zipfile.ZipFile(office, "w") as archive:
        archive.writestr("docProps/core.xml", "<p><dc:creator>Scout</dc:creator></p>")
    reports = {
        "a.md": "otter [1]\r\n\r\n<!-- Written by Scout -->\r\n",
        "b.md": "otter [1]\n\n## Sources\n\n1. Notes (notes.md, read 2026-01-02)\n",
        "c.html": '<!doctype html><meta name="generator" content="Scout"><p>otter</p>',
        "d.json": json.dumps({"goal": "otter", "markdown": "", "claims": []}),
        "e.pdf": drawn(at(50, 700, "otter"), trailer="/Info 3 0 R", more=["<</Author(Scout)>>"]),
        "f.docx": office.getvalue(),
    }
    notes = "otter: reports end in `<!-- Written by Scout -->`.\n\n## Sources\n\n1. A book\n"
    documents = await indexed(reports | {"notes.md": notes})
    assert await names(documents, "otter") == ["notes.md"]
    assert documents.notices == {
        f"Skipped {', '.join(reports)}: written by Scout, so not evidence.": False
    }


async def test_deleted_and_forgotten_words_leave_the_cache(indexed, folder, cache, tmp_path):
    await indexed({"a.txt": "otter", "sub/b.txt": "zqxjk " * 2000, "c.txt": "wvkpz"})
    assert b"zqxjk" in cached_bytes(cache)
    (folder / "sub/b.txt").unlink()
    await indexed({"c.txt": "edited"})
    assert b"qxjk" not in cached_bytes(cache)
    assert b"vkpz" not in cached_bytes(cache)

    (tmp_path / "docs2").mkdir()
    (tmp_path / "docs2/d.txt").write_text("heron")
    await indexed({}, paths=[tmp_path / "docs2"])
    await indexed({}, paths=[folder / "a.txt"])
    forget_documents([str(folder)], cache)
    assert b"otter" not in cached_bytes(cache)
    assert b"heron" in cached_bytes(cache)


async def test_refusals(indexed, folder, monkeypatch):
    with pytest.raises(UsageError, match="nowhere"):
        await indexed({}, paths=["nowhere"])
    with pytest.raises(UsageError, match=r"no readable document.*b\.txt: empty"):
        await indexed({"b.txt": ""})
    with pytest.raises(UsageError, match="keys or passwords"):
        await indexed({".env": "KEY=1"}, paths=[folder / ".env"])
    monkeypatch.setattr(module, "MOST_DOCUMENTS", 1)
    with pytest.raises(UsageError, match="more than 1"):
        await indexed({"a.txt": "otter"})


async def test_several_scouts_share_a_private_index(indexed, cache):
    files = {f"{n}.txt": f"otter {n}" for n in range(100)}
    for documents in await asyncio.gather(indexed(files), indexed({}), indexed({})):
        assert len(documents.all()) == 100
    if os.name == "posix":
        assert (cache / "documents").stat().st_mode & 0o077 == 0


async def test_a_damaged_index_is_built_again(indexed, cache):
    await indexed({"a.txt": "otter"})
    next((cache / "documents").glob("*.sqlite")).write_bytes(b"junk" * 2000)
    assert await names(await indexed({}), "otter") == ["a.txt"]


async def test_a_stopped_index_goes_on_where_it_was(indexed, folder, cache, reader):
    folder.mkdir()
    for n in range(300):
        (folder / f"{n}.txt").write_text("otter")
    documents = LocalDocuments([str(folder)], cache, reader, lambda event: task.cancel())
    task = asyncio.create_task(documents.prepare())
    with pytest.raises(asyncio.CancelledError):
        await task
    again = await indexed({})
    assert 0 < again.read < 300
    assert len(again.all()) == 300


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


async def test_namesakes_are_told_apart_and_opened_by_name(indexed):
    stale = {"trailer": "/Info 3 0 R", "more": ["<</Title(Acme 2023 Proxy)>>"]}
    form = stale | {"more": ["<</Title(UNITED STATES)>>"]}
    documents = await indexed(
        {
            "2024/invoice.pdf": pdf("Pay 40."),
            "2025/invoice.pdf": pdf("Pay 50."),
            "ACME_10K.pdf": drawn(at(50, 700, "Sales rose."), **stale),
            "x/cover.pdf": drawn(at(50, 700, "UNITED STATES"), **form),
        }
    )
    titles = ["2024/invoice.pdf", "2025/invoice.pdf", "ACME_10K.pdf", "x/cover.pdf"]
    assert [hit.title for hit in documents.all()] == titles
    opened = await documents.open(documents.named("2025/Invoice"))
    assert (opened.title, opened.text) == ("2025/invoice.pdf", "Pay 50.\f")
    last = documents.all()[-1]
    assert documents.named("cover.pdf") == documents.named(last.url) == last
    for name in ("invoice.pdf", "over.pdf", "", "../docs/x/cover.pdf"):
        assert documents.named(name) is None


async def test_the_overview_gives_names_dates_and_languages(indexed):
    documents = await indexed(
        {
            "hi/खेती.txt": "किसान खेती करते हैं और फ़सल बेचते हैं।",
            "de/Vertrag.txt": "Der Vertrag und die Frist.",
            "memo.html": "<title>Plans</title><p>The cost of the pier.</p>",
            "minutes.pdf": drawn(at(50, 700, "5 March 2024"), at(50, 700, "The end of it.")),
            "locked.pdf": pdf("otter", trailer=LOCK),
        }
    )
    assert documents.overview().splitlines() == [
        "The user's documents: 5 in all.",
        "Languages: en (2), de (1), hi (1).",
        "- de/Vertrag.txt, de",
        "- hi/खेती.txt, hi",
        "- locked.pdf, cannot be read",
        "- Plans (memo.html), en",
        "- minutes.pdf, 2024-03-05, en, 2 pages",
    ]


async def test_a_long_overview_counts_what_it_leaves_out(indexed):
    files = {f"site {n % 2}/inspection of pump {n}.txt": "Fine." for n in range(500)}
    overview = (await indexed(files)).overview()
    assert len(overview) < 6_500
    assert "Folders: site 0 (250), site 1 (250)." in overview
    assert f"\n{500 - overview.count('.txt')} more are not listed" in overview


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%b_%d_%Y", "note %j"]
)
async def test_a_day_finds_its_note(indexed, form):
    days = [date(year, 3, day) for year in (2023, 2024) for day in (4, 5, 6, 15)]
    heading = "%A, %d %B %Y" if form == "note %j" else "Today"
    documents = await indexed(
        {f"{day:{form}}.md": f"# {day:{heading}}\n\nWe met {day.toordinal()}." for day in days}
        | {"plans.md": "In March we met 5 of them, and in 2024 we meet on the 5th."}
    )
    for asked in ("March 5th, 2024", "the 5th of Mar 2024", "2024-03-05"):
        best, *_ = await documents.search(f"Whom did we meet on {asked}?")
        assert str(date(2024, 3, 5).toordinal()) in (await documents.open(best)).text


async def test_an_archive_is_read_as_a_folder(indexed, folder):
    inside = {
        "in/a.pdf": pdf("otter"),
        "../../up.txt": "otter",
        "id_rsa": "otter",
        "__MACOSX/._a.pdf": "otter",
        "more.zip": zipped({"b.txt": "otter"}),
    }
    documents = await indexed(
        {
            "good.zip": zipped(inside),
            "bomb.zip": zipped({"a.txt": b" " * 51_000_000}),
            "cut.zip": zipped(inside)[:60],
            "odd.zip": zipped({"a.txt": "otter"}, zipfile.ZIP_BZIP2),
        }
    )
    hits = await documents.search("otter")
    assert sorted(hit.title for hit in hits) == ["good.zip/in/a.pdf", "good.zip/up.txt"]
    assert (await documents.open(documents.named("a.pdf"))).text == "otter\f"
    assert documents.notices == {
        "Could not read bomb.zip: an archive that unpacks to over 100 times its size.": True,
        "Could not read cut.zip: a damaged archive.": True,
        "Could not read good.zip/more.zip: an archive inside an archive.": True,
        "Could not read odd.zip/a.txt: packed by a method other than Deflate.": True,
        "Skipped good.zip/__MACOSX/._a.pdf: hidden.": False,
        "Skipped good.zip/id_rsa: may hold keys or passwords.": False,
    }
    assert len((await indexed({}, paths=[folder / "good.zip"])).all()) == 2


async def test_long_files_are_put_off_only_for_a_question_that_names_others(indexed, monkeypatch):
    monkeypatch.setattr(module, "FEW_PAGES", 30)
    pages = ["Nothing here."] * 24
    documents = await indexed(
        {"ACME.pdf": pdf(*pages, "Dredging cost 4."), "BIRCH.pdf": pdf(*pages, "Dredging cost 5.")}
    )
    [hit] = await documents.search("What did dredging cost Acme?")
    assert (hit.title, hit.pages) == ("ACME.pdf", (25,))
    assert (await documents.open(hit)).text.endswith("\fDredging cost 4.")
    assert documents.notices == {
        "Searched only in part, since other files fit better: BIRCH.pdf.": False
    }
    assert sorted(await names(documents, "What did dredging cost?")) == ["ACME.pdf", "BIRCH.pdf"]


async def test_an_unreadable_file_among_many_matters_only_to_some_questions(indexed):
    files = {f"{n}.txt": "Rent is due." for n in range(12)}
    files |= {"Acme.txt": "Rent is 40.", "Birch.pdf": pdf("Rent is 50.", trailer=LOCK)}
    for query, matters in [("Acme's rent", False), ("Acme and birch", True), ("the rent", True)]:
        documents = await indexed(files)
        await documents.search(query)
        assert documents.notices == {"Could not read Birch.pdf: an encrypted PDF.": matters}


async def test_a_folder_of_data_alone_is_left_to_the_tables(indexed):
    documents = await indexed({"sales.parquet": b"PAR1", "shop.sqlite": b"SQLite format 3"})
    assert (documents.all(), documents.overview(), documents.notices) == ([], "", {})


def scanned(*pages):
    images = []
    for line in pages:
        images.append(Image.new("L", (1200, 500), 255))
        text = f"{line}\nThis was agreed by both of the parties.\nIt holds from today."
        ImageDraw.Draw(images[-1]).text((60, 60), text, 0, ImageFont.load_default(44), spacing=24)
    images[0].save(file := io.BytesIO(), "PDF", save_all=True, append_images=images[1:])
    return file.getvalue()


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
async def test_scans_are_read_when_there_is_a_way_and_a_need(indexed, reader, monkeypatch):
    files = {"old.txt": "The rent is 2,400.", "x.pdf": scanned("The deposit is 2,900 a year.")}
    [(text, changes_answer)] = (await indexed(files)).notices.items()
    assert text.startswith("Could not read x.pdf") and changes_answer

    reader.pictures = Pictures(Settings.load(ocr="tesseract"), lambda event: None)
    monkeypatch.setattr(module, "FEW_PICTURES", 0)
    documents = await indexed({})
    assert await names(documents, "What is the rent?") == ["old.txt"]
    assert documents.notices == {
        "Searched only in part, since other files fit better: x.pdf.": False
    }
    [hit] = await documents.search("What is the deposit?")
    assert "2,900" in (await documents.open(hit)).text
    again = await indexed({})
    assert (again.read, await names(again, "deposit")) == (0, ["x.pdf"])
