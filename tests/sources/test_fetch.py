import gzip
import socket

import pytest

from scout_agent.errors import SourceError
from scout_agent.settings import Settings
from scout_agent.sources import fetch
from scout_agent.sources.fetch import Fetcher
from scout_agent.sources.guard import AddressGuard, SiteFilter
from scout_agent.sources.workers import Workers
from tests.rig.chaos import drip


@pytest.fixture(scope="module")
def workers():
    workers = Workers(1)
    yield workers
    workers.close()


async def page(url, workers, **settings):
    async with Fetcher(Settings.load(**settings), workers) as fetcher:
        return await fetcher.page(url)


def redirect(to):
    return lambda seen, exchange: exchange.send("", 302, headers={"Location": to})


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "192.168.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fe80::1",
        "fc00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_the_guard_refuses_what_is_not_public(address):
    assert not AddressGuard().permits("host", address)


def test_the_guard_permits_public_and_allowed_addresses():
    guard = AddressGuard("10.0.0.0/8, Wiki.Internal")
    assert guard.permits("host", "93.184.216.34") and guard.permits("host", "10.9.9.9")
    assert guard.permits("wiki.internal", "192.168.0.1") and not guard.permits(
        "host", "192.168.0.1"
    )


def test_site_filters_cover_subdomains_and_nothing_else():
    sites = SiteFilter(("a.example",), ("bad.a.example",))
    assert sites.permits("https://www.A.example./x") and sites.permits("http://docs.a.example")
    refused = [
        "http://nota.example",
        "http://a.example@b.example",
        "http://x.bad.a.example",
        "file://a.example/x",
    ]
    assert not any(map(sites.permits, refused))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
async def test_loopback_is_refused_by_default(web, workers, monkeypatch, host):
    monkeypatch.delenv("SCOUT_ALLOW_HOSTS")
    with pytest.raises(SourceError, match="private address"):
        await page(f"http://{host}:{web.port}/array", workers)
    assert not web.requests


async def test_every_redirect_is_vetted(web, workers):
    web.routes["/go"] = redirect(f"http://127.0.0.2:{web.port}/array")
    web.routes["/file"] = redirect("file:///etc/hostname")
    assert "Maren Sound" in (await page(f"{web.url}/go", workers)).text
    for path in ("/go", "/file"):
        with pytest.raises(SourceError, match=r"private address|outside the sites"):
            await page(f"{web.url}{path}", workers, allow_hosts="127.0.0.1")
    assert len(web.asked("/array")) == 1


async def test_the_vetted_address_is_the_one_dialled(web, workers, monkeypatch):
    answers, look_up = iter(["127.0.0.1"]), socket.getaddrinfo

    def rebinding(host, *rest, **more):
        name = host.decode() if isinstance(host, bytes) else host
        return look_up(next(answers, "127.0.0.2") if name == "a.example" else host, *rest, **more)

    web.routes["/"] = lambda _, exchange: exchange.send(
        f"Dialled at {exchange.server.server_address[0]} just now.", kind="text/plain"
    )
    monkeypatch.setattr(socket, "getaddrinfo", rebinding)
    assert (
        "127.0.0.1"
        in (await page(f"http://a.example:{web.port}/", workers, allow_hosts="127.0.0.1")).text
    )


async def test_a_proxy_is_used_and_does_not_lift_the_guard(web, workers, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url)
    assert "Maren Sound" in (await page("http://127.0.0.2:9/array", workers)).text
    with pytest.raises(SourceError, match="private address"):
        await page("http://127.0.0.2:9/array", workers, allow_hosts="127.0.0.1")


def gzipped(body, encoding="gzip"):
    return lambda seen, exchange: exchange.send(body, headers={"Content-Encoding": encoding})


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        (redirect("/x"), "more than 10 redirects"),
        (redirect("http://[bad"), "not a valid address|connection failed"),
        (drip, "no answer in 1 s"),
        (gzipped(gzip.compress(b"a" * 2**22)), "larger than 1 MB"),
        (gzipped(gzip.compress(gzip.compress(b"a" * 2**22)), "gzip, gzip"), "compressed in a way"),
        (gzipped(b"not gzip"), "connection failed"),
        (lambda seen, exchange: exchange.send(b"a" * 2**21), "larger than 1 MB"),
        (lambda seen, exchange: exchange.send("No", 403), "blocked, HTTP 403"),
    ],
)
async def test_a_hostile_page_is_refused_with_its_reason(web, workers, monkeypatch, route, reason):
    monkeypatch.setattr(fetch, "MAX_BYTES", 2**20)
    web.routes["/x"] = route
    with pytest.raises(SourceError, match=reason):
        await page(f"{web.url}/x", workers, tool_timeout=1)


async def test_a_compressed_page_is_read(web, workers):
    web.routes["/x"] = gzipped(gzip.compress(web.page("/array").html().encode()))
    assert "17.9 GWh" in (await page(f"{web.url}/x", workers)).text
