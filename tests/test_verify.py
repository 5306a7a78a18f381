import pytest

from scout_agent.errors import SourceError, UsageError
from scout_agent.settings import Settings
from scout_agent.sources.folders import cited_file
from scout_agent.workflows import verify as module
from scout_agent.workflows.verify import to_data, verify, verify_text
from tests.rig.model import refusal

PIER = "The pier opened in 1904. It is 310 m long and is not open to anglers."


@pytest.fixture
def pier(web):
    web.routes["/pier"] = lambda seen, exchange: exchange.send(f"<html><p>{PIER}</p></html>")
    return f"{web.url}/pier"


async def test_verdicts_without_a_model(web, pier):
    report = f"""The pier opened in 1904 [1]. The pier is 310 m long [2].
It is 410 m long [1]. The pier is painted green [3]. It has a bandstand [1][3]. Trains stop there.

[1]: {pier}\n[2]: {pier}#length\n[3]: {web.url}/gone"""
    data = to_data(await verify_text(report, None, Settings.load(), use_model=False))
    verdicts = "supported matched unsupported unchecked unchecked unsupported"
    assert [claim["verdict"] for claim in data["claims"]] == verdicts.split()
    wrong = data["claims"][2]
    assert "410 m" in wrong["reason"]
    assert [(e["url"], e["quote"]) for e in wrong["evidence"]] == [(pier, PIER)]
    assert data["dead_links"] == [{"url": f"{web.url}/gone", "error": "HTTP 404"}]
    assert len(web.asked("/pier")) == 1


async def test_the_model_catches_a_negation(model, pier):
    report = f"The pier is open to anglers <{pier}>. The pier is 310 m long <{pier}>."
    model.next("judge", {"unsupported": [{"n": 1, "why": "negated"}, {"n": 3}], "supported": [2]})
    claims = await verify_text(report, None, Settings.load())
    assert [(c.verdict, c.reason) for c in claims] == [
        ("unsupported", "negated"),
        ("supported", ""),
    ]


async def test_a_failed_judge_leaves_matched(model, pier):
    model.always["judge"] = refusal(402, "no credit", "insufficient_quota_error")
    [claim] = await verify_text(f"The pier is 310 m long <{pier}>.", None, Settings.load())
    assert claim.verdict == "matched"


async def test_no_key_is_an_error_before_anything_is_read(web, pier):
    with pytest.raises(UsageError, match="--no-model"):
        await verify_text(f"It is long <{pier}>.", None, Settings.load())
    assert not web.requests


async def test_a_report_cannot_reach_a_private_address(web, pier, monkeypatch):
    monkeypatch.delenv("SCOUT_ALLOW_HOSTS")
    [claim] = await verify_text(f"It is long <{pier}>.", None, Settings.load(), use_model=False)
    assert claim.verdict == "unchecked"
    assert not web.requests


async def test_a_report_saved_on_windows_cites_a_file_beside_it(tmp_path):
    (tmp_path / "the pier.txt").write_text(PIER)
    report = tmp_path / "report.md"
    report.write_bytes(
        "The pier opened in 1904.[^1]\r\n\r\n[^1]: <the pier.txt>\r\n".encode("utf-16")
    )
    [claim] = await verify(report, Settings.load(), use_model=False)
    assert (claim.verdict, claim.evidence[0].url) == (
        "supported",
        (tmp_path / "the pier.txt").as_uri(),
    )


def test_only_documents_in_the_report_s_folder_are_opened(tmp_path):
    folder, secret = tmp_path / "report", tmp_path / "secret.txt"
    (folder / "notes").mkdir(parents=True)
    for path in (secret, folder / "notes/a b.md", folder / ".notes.md", folder / "key.pem"):
        path.write_text("text")
    (folder / "link.txt").symlink_to(secret)
    inside = folder / "notes/a b.md"
    for address in ("notes/a%20b.md", "a%20b.md", "notes%5Ca%20b.md", inside.as_uri()):
        assert cited_file(address, folder) == inside
    refused = ["../secret.txt", "%2E%2E/secret.txt", str(secret), secret.as_uri(), "link.txt"]
    for address in (*refused, ".notes.md", "key.pem", "a%00.md", "data:text/plain,a.md"):
        with pytest.raises(SourceError):
            cited_file(address, folder)
    with pytest.raises(SourceError):
        cited_file(inside.as_uri(), None)


@pytest.mark.parametrize("limit", ["LONGEST_REPORT", "LONGEST_SENTENCE", "MOST_SOURCES"])
async def test_limits(monkeypatch, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(UsageError, match="than 1 "):
        await verify_text("It is [long](a.md) and [old](b.md).", None, Settings.load(), False)
