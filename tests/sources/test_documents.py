import asyncio
import os

import pytest

from scout_agent.errors import SourceError, UsageError
from scout_agent.sources.connectors import documents as module
from scout_agent.sources.connectors.documents import Documents
from scout_agent.sources.workers import Workers
from tests.sources.pdfs import pdf


@pytest.fixture(scope="module")
def workers():
    pool = Workers()
    yield pool
    pool.close()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "docs"


@pytest.fixture
def indexed(folder, tmp_path, workers):
    async def index(files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        documents, steps = Documents([str(folder)], tmp_path / "cache", workers), []
        documents.remarks = await documents.index(lambda *step: steps.append(step))
        documents.read = steps[-1][0] if steps else 0
        return documents

    return index


def names(documents, query):
    return sorted(url.rpartition("/")[2] for url, _ in documents.search(query, 20))


async def test_each_format_is_found_and_read(indexed):
    documents = await indexed(
        {
            "a b.md": "# Moorings\n\nBuoys are *checked* yearly.",
            "b.txt": "ज्वारीय ऊर्जा 潮汐电站".encode("utf-16"),
            "c.HTML": "<title>Pier &amp; quay</title><script>buoy()</script><p>Cranes lift.</p>",
            "deep/d.pdf": pdf("Dredging starts in May."),
            "e.py": "buoy = 1",
        }
    )
    [(url, title)] = documents.search("checking a buoy", 5)
    assert title == "Moorings"
    assert (await documents.page(url)).text == "# Moorings\n\nBuoys are checked yearly."
    assert documents.search("crane", 5)[0][1] == "Pier & quay"
    assert names(documents, "ऊर्जा") == names(documents, "潮汐") == ["b.txt"]
    assert names(documents, 'dredge" OR NEAR( * -x') == ["d.pdf"]
    assert names(documents, "the") == []


async def test_only_changed_files_are_read_again(indexed, folder):
    assert (await indexed({"a.txt": "otter", "b.txt": "heron", "c.txt": "seal"})).read == 3
    assert (await indexed({})).read == 0
    (folder / "b.txt").unlink()
    documents = await indexed({"a.txt": "stoat"})
    assert documents.read == 1
    assert names(documents, "otter heron") == []
    assert names(documents, "stoat seal") == ["a.txt", "c.txt"]


async def test_hidden_ignored_and_linked_files_stay_out(indexed, folder, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".gitignore").write_text("above.md\n")
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("otter")
    folder.mkdir()
    (folder / "link.md").symlink_to(tmp_path / "outside/secret.md")
    (folder / "linked").symlink_to(tmp_path / "outside")
    files = ".a.md .cache/b.md build/c.md d.txt sub/keep.txt sub/no.txt above.md open.md"
    rules = {".gitignore": "\ufeffbuild/\r\n*.txt\r\n!\r\n", "sub/.gitignore": "!keep.txt"}
    documents = await indexed(dict.fromkeys(files.split(), "otter") | rules)
    assert names(documents, "otter") == ["keep.txt", "open.md"]
    (folder / "open.md").unlink()
    (folder / "open.md").symlink_to(tmp_path / "outside/secret.md")
    for path in (folder / "link.md", folder / "d.txt", folder / "open.md"):
        with pytest.raises(SourceError):
            await documents.page(path.as_uri())


async def test_an_unreadable_file_is_remarked_on_every_time(indexed, folder):
    for files in ({"a.txt": "otter", "scan.pdf": pdf("")}, {}):
        remarks = (await indexed(files)).remarks
        assert remarks == [f"Skipped {folder / 'scan.pdf'}: a PDF of images, with no text."]


async def test_refusals(indexed, tmp_path, workers, monkeypatch):
    with pytest.raises(UsageError, match="nowhere"):
        Documents(["nowhere"], tmp_path, workers)
    with pytest.raises(UsageError, match="no readable document"):
        await indexed({"a.py": "pass", "b.txt": ""})
    monkeypatch.setattr(module, "MOST_DOCUMENTS", 1)
    with pytest.raises(UsageError, match="more than 1"):
        await indexed({"a.txt": "otter"})


async def test_several_scouts_share_a_private_index(indexed, tmp_path):
    files = {f"{n}.txt": f"otter {n}" for n in range(100)}
    for documents in await asyncio.gather(indexed(files), indexed({}), indexed({})):
        assert len(documents.search("otter", 500)) == 100
    if os.name == "posix":
        assert (tmp_path / "cache/documents").stat().st_mode & 0o077 == 0


async def test_a_damaged_index_is_built_again(indexed, tmp_path):
    await indexed({"a.txt": "otter"})
    next((tmp_path / "cache/documents").glob("*.sqlite")).write_bytes(b"junk" * 2000)
    assert names(await indexed({}), "otter") == ["a.txt"]


async def test_a_stopped_index_goes_on_where_it_was(indexed, folder, tmp_path, workers):
    folder.mkdir()
    for n in range(300):
        (folder / f"{n}.txt").write_text("otter")
    documents = Documents([str(folder)], tmp_path / "cache", workers)
    task = asyncio.create_task(documents.index(lambda done, total: done and task.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await task
    again = await indexed({})
    assert 0 < again.read < 300
    assert len(again.search("otter", 500)) == 300
