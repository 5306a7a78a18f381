import asyncio
import gzip
import socket
import ssl

import pytest
import trustme
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.pacing import cancel
from scout_agent.sources import network
from scout_agent.sources.addresses import without_secrets
from scout_agent.sources.guard import AddressGuard, SiteFilter
from tests.rig.chaos import drip
from tests.sources.connecting import connected, opened

FIRST, SECOND = b"The array made 17.9 GWh in its first year. ", b"That figure was later withdrawn."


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
async def test_loopback_is_refused_by_default(web, monkeypatch, host):
    monkeypatch.delenv("SCOUT_ALLOW_HOSTS")
    with pytest.raises(SourceError, match="private address"):
        await opened(f"http://{host}:{web.port}/array")
    assert not web.requests


async def test_every_redirect_is_vetted(web):
    web.routes["/go"] = redirect(f"http://127.0.0.2:{web.port}/array")
    web.routes["/file"] = redirect("file:///etc/hostname")
    assert "Maren Sound" in (await opened(f"{web.url}/go")).text
    for path in ("/go", "/file"):
        with pytest.raises(SourceError, match=r"private address|outside the sites"):
            await opened(f"{web.url}{path}", allow_hosts="127.0.0.1")
    assert len(web.asked("/array")) == 1


async def test_the_vetted_address_is_the_one_dialled(web, monkeypatch):
    answers, look_up = iter(["127.0.0.1"]), socket.getaddrinfo

    def rebinding(host, *rest, **more):
        name = host.decode() if isinstance(host, bytes) else host
        return look_up(next(answers, "127.0.0.2") if name == "a.example" else host, *rest, **more)

    web.routes["/"] = lambda _, exchange: exchange.send(
        f"Dialled at {exchange.server.server_address[0]} just now.", kind="text/plain"
    )
    monkeypatch.setattr(socket, "getaddrinfo", rebinding)
    assert (
        "127.0.0.1" in (await opened(f"http://a.example:{web.port}/", allow_hosts="127.0.0.1")).text
    )


async def test_a_proxy_is_used_and_does_not_lift_the_guard(web, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url)
    assert "Maren Sound" in (await opened("http://127.0.0.2:9/array")).text
    with pytest.raises(SourceError, match="private address"):
        await opened("http://127.0.0.2:9/array", allow_hosts="127.0.0.1")


async def test_a_host_that_skips_the_proxy_is_vetted_all_the_same(web, monkeypatch):
    monkeypatch.setenv("all_proxy", "127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "127.0.0.2")
    assert "Maren Sound" in (await opened(f"http://127.0.0.2:{web.port}/array")).text
    with pytest.raises(SourceError, match="private address"):
        await opened(f"http://127.0.0.2:{web.port}/array", allow_hosts="127.0.0.1")
    with pytest.raises(SourceError, match="connection failed"):
        await opened(f"{web.url}/array")


def gzipped(body, encoding="gzip"):
    headers = {"Content-Encoding": encoding}
    return lambda seen, exchange: exchange.send(body, kind="text/plain", headers=headers)


def shorter_than_stated(seen, exchange):
    exchange.begin(headers={"Content-Length": "500"})
    exchange.wfile.write(FIRST)


def refusal(status, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda seen, exchange: exchange.send("No", status, headers=named)


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        (redirect("/x"), "more than 10 redirects"),
        (redirect("http://127.0.0.1:no/"), "not a valid address|connection failed"),
        (drip, "no answer in 1 s"),
        (gzipped(gzip.compress(b"a" * 2**22)), "larger than 1 MB"),
        (gzipped(gzip.compress(b"a" * 2**19) * 3), "larger than 1 MB"),
        (gzipped(gzip.compress(gzip.compress(b"a" * 2**22)), "gzip, gzip"), "compressed in a way"),
        (gzipped(b"not gzip"), "compression is damaged"),
        (gzipped(gzip.compress(FIRST + SECOND)[:-20]), "cut off"),
        (gzipped(gzip.compress(FIRST) + gzip.compress(SECOND)[:-20]), "cut off"),
        (shorter_than_stated, "cut off"),
        (lambda seen, exchange: exchange.send(b"a" * 2**21), "larger than 1 MB"),
        (refusal(403), "blocked, HTTP 403"),
        (refusal(429, Retry_After="0.01"), "blocked, HTTP 429"),
    ],
)
async def test_a_bad_page_is_refused_with_its_reason_and_no_secret(web, monkeypatch, route, reason):
    monkeypatch.setattr(network, "MAX_BYTES", 2**20)
    web.routes["/x"] = route
    async with connected({"tool_timeout": 1 if route is drip else 20}) as session:
        with pytest.raises(SourceError, match=reason) as raised:
            await session.reader.open(f"http://me:hunter2@127.0.0.1:{web.port}/x?token=hunter2")
    assert "hunter2" not in f"{raised.value} {session.events}"


async def test_credentials_reach_their_site_and_not_the_document(web):
    page = f'<html><body><p>{FIRST.decode() * 9}<a href="/more">More</a></p></body></html>'
    web.routes["/"] = lambda seen, exchange: exchange.send(page)
    document = await opened(f"http://me:hunter2@127.0.0.1:{web.port}/?token=hunter2")
    assert web.requests[0].headers["authorization"] and web.requests[0].query["token"]
    assert document.links and "hunter2" not in repr(document)


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("http://me:pw@a.example/p?id=3&token=t", "http://a.example/p?id=3"),
        ("http://a.example/p?X-Amz-Signature=s&api_key=k", "http://a.example/p"),
        ("http://a.example/p;jsessionid=s#access_token=t", "http://a.example/p"),
        ("http://a.example/p?keyword=k&author=a&monkey=m#top", None),
    ],
)
def test_secrets_are_taken_out_of_an_address(address, public):
    assert without_secrets(address) == (public or address)


@pytest.mark.parametrize("padding", [b"", b"\0\0\n"])
async def test_every_member_of_a_gzip_body_is_read(web, padding):
    web.routes["/x"] = gzipped(gzip.compress(FIRST) + gzip.compress(SECOND) + padding)
    assert (await opened(f"{web.url}/x")).text == (FIRST + SECOND).decode()


@given(st.lists(st.binary(max_size=300), min_size=1, max_size=4), st.integers(1, 60))
def test_a_body_inflates_the_same_however_it_arrives(members, size):
    packed, inflater = b"".join(map(gzip.compress, members)), network._Inflater()
    chunks = (packed[start : start + size] for start in range(0, len(packed), size))
    assert b"".join(inflater.inflate(chunk, 10**6) for chunk in chunks) == b"".join(members)
    assert inflater.is_complete


@pytest.mark.parametrize("status", [429, 503])
async def test_a_short_retry_after_is_waited_for_in_view(web, status):
    def once(seen, exchange):
        del web.routes["/array"]
        refusal(status, Retry_After="0.1")(seen, exchange)

    web.routes["/array"], web.routes["/later"] = once, refusal(status, Retry_After="60")
    async with connected() as session:
        assert "17.9 GWh" in (await session.reader.open(f"{web.url}/array")).text
        with pytest.raises(SourceError, match=f"HTTP {status}"):
            await session.reader.open(f"{web.url}/later")
    assert [(type(e), e.service, e.seconds) for e in session.events] == [
        (ev.Waiting, "127.0.0.1", 0.1)
    ]


async def test_scout_sends_ordinary_headers_under_its_own_name(web):
    await opened(f"{web.url}/array")
    headers = web.requests[0].headers
    assert headers["user-agent"] == "Scout/0.3 (research agent)"
    assert headers["accept"].startswith("text/html") and headers["accept-language"]


async def test_each_host_gets_six_requests_at_once(services):
    def slow(seen, exchange):
        with services.counting(seen.host), services.counting("all"):
            exchange.pause(0.3)
        exchange.send("No", 403)

    services.routes["/x"] = slow
    async with connected() as session:
        addresses = [f"http://127.0.0.{n}:{services.port}/x" for n in (2, 3)] * 9
        await asyncio.gather(*map(session.reader.open, addresses), return_exceptions=True)
    assert services.most_at_once == {"127.0.0.2": 6, "127.0.0.3": 6, "all": 12}


async def test_pages_that_hang_do_not_keep_their_hosts_others_waiting(web):
    web.routes["/hangs"], web.routes["/x"] = drip, refusal(403)
    async with connected({"tool_timeout": 2}) as session:
        hanging = [asyncio.create_task(session.reader.open(f"{web.url}/hangs")) for _ in range(6)]
        await asyncio.sleep(0)
        with pytest.raises(SourceError, match="HTTP 403"):
            await session.reader.open(f"{web.url}/x")
        assert not any(task.done() for task in hanging)
        await cancel(*hanging)


@pytest.fixture
async def http2_only(tmp_path, monkeypatch):
    """A TLS server that speaks nothing else. At /cut it sends less than it has stated."""

    async def serve(incoming, outgoing):
        connection = H2Connection(H2Configuration(client_side=False))
        connection.initiate_connection()
        while received := await incoming.read(65536):
            for event in connection.receive_data(received):
                if isinstance(event, RequestReceived):
                    length = 500 if dict(event.headers)[b":path"] == b"/cut" else len(FIRST)
                    headers = [(":status", "200"), ("content-length", str(length))]
                    connection.send_headers(event.stream_id, headers)
                    connection.send_data(event.stream_id, FIRST, end_stream=True)
            outgoing.write(connection.data_to_send())
        outgoing.close()

    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    context.set_alpn_protocols(["h2"])
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    network.trusted_certificates.cache_clear()
    async with await asyncio.start_server(serve, "127.0.0.1", ssl=context) as server:
        yield f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    network.trusted_certificates.cache_clear()


async def test_http2_is_spoken_and_certificates_are_checked(http2_only):
    assert "17.9 GWh" in (await opened(http2_only)).text
    with pytest.raises(SourceError, match=r"cut off|connection failed"):
        await opened(f"{http2_only}/cut")
    with pytest.raises(SourceError, match="certificate is not trusted"):
        await opened(http2_only.replace("127.0.0.1", "localhost"), allow_hosts="localhost")
