import asyncio
import io
import json
import os
import zipfile
from types import SimpleNamespace

import pytest

from scout_agent.errors import SourceError, UsageError
from scout_agent.journal import events as ev
from scout_agent.sources.connectors import documents as module
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.documents import LocalDocuments, forget_documents
from scout_agent.sources.workers import Workers
from tests.sources.pdfs import LOCK, SCAN, at, drawn, pdf


@pytest.fixture(scope="module")
def reader():
    workers = Workers()
    yield SimpleNamespace(workers=workers)
    workers.close()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "docs"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def indexed(folder, cache, reader):
    async def index(files, paths=(folder,)):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        events = []
        documents = LocalDocuments(list(map(str, paths)), cache, reader, events.append)
        await documents.prepare()
        documents.read = max((e.done for e in events if isinstance(e, ev.Indexing)), default=0)
        documents.notices = {e.text: e.changes_answer for e in events if isinstance(e, ev.Noticed)}
        return documents

    return index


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
    assert (hit.title, hit.pages) == ("Moorings", ())
    assert (await documents.open(hit)).text == "# Moorings\n\nBuoys are checked yearly."
    [hit] = await documents.search("crane")
    assert hit.title == "Pier & quay"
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
    documents.reader = None  # no worker is needed
    assert (await documents.open(hit)).text == "Old rate.\f"
    documents.reader = reader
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
        "mixed.pdf": drawn(at(50, 700, "Cover"), SCAN),
        "scan.pdf": drawn(SCAN),
        **{f"{n:02}.png": b"\x89PNG" for n in range(22)},
    }
    pictures = ", ".join(f"{n:02}.png" for n in range(20))
    for written in (files, {}):
        assert (await indexed(written)).notices == {
            f"Skipped {pictures} and 2 more: not text or a document.": False,
            "Skipped id_rsa: may hold keys or passwords.": False,
            "Skipped blank.txt: empty.": False,
            "Could not read locked.pdf: an encrypted PDF.": True,
            "Could not read scan.pdf: a PDF with scanned images with no text.": True,
            "Could not read all of mixed.pdf (page 2: scanned images with no text).": True,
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
