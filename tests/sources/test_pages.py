"""Pages that lead on, that need a script, and that are gone."""

import asyncio
import shutil
import socket

import pytest

from scout_agent.errors import SourceError
from scout_agent.sources import browser
from scout_agent.sources.formats.document import NeedsScript
from tests.sources.connecting import connected, opened

FACT = "The array made 17.9 GWh in its first year, which was more than its builders had expected. "
ARTICLE = f'<html><body><p>{FACT * 4}<a href="/more">More</a></p></body></html>'
CHROMIUM = shutil.which("chromium")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="no Chromium")


def serve(server, path, body, status=200, kind="text/html"):
    server.routes[path] = lambda seen, exchange: exchange.send(body, status, kind)


def stub(to):
    return f'<html><head><meta http-equiv="refresh" content="0; url={to}"></head></html>'


def app(script):
    return f'<html><body><div id="app"></div><script>{script}</script></body></html>'


async def test_a_meta_refresh_is_followed_through_the_guard(web):
    serve(web, "/old", stub(f"http://127.0.0.2:{web.port}/array"))
    serve(web, "/loop", stub("/pool"))
    serve(web, "/pool", stub("/loop"))
    assert "17.9 GWh" in (await opened(f"{web.url}/old")).text
    with pytest.raises(SourceError, match="private address"):
        await opened(f"{web.url}/old", allow_hosts="127.0.0.1")
    with pytest.raises(SourceError, match="more than 10 redirects"):
        await opened(f"{web.url}/loop")


async def test_a_page_does_not_lead_to_a_file(web, tmp_path):
    (tmp_path / "mine.html").write_text(ARTICLE)
    serve(web, "/old", stub((tmp_path / "mine.html").as_uri()))
    with pytest.raises(SourceError):
        await opened(f"{web.url}/old")


async def test_a_file_leads_only_to_a_file_beside_it(web, tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    for file in (folder / "new.html", tmp_path / "above.html"):
        file.write_text(ARTICLE)
    (folder / "link.html").symlink_to(tmp_path / "above.html")
    (folder / "old.html").write_text(stub("new.html"))
    assert "17.9 GWh" in (await opened(str(folder / "old.html"))).text
    for target in ("../above.html", "link.html", f"{web.url}/array"):
        (folder / "old.html").write_text(stub(target))
        with pytest.raises(SourceError, match="leads out of its folder"):
            await opened(str(folder / "old.html"))
    assert not web.requests


@pytest.fixture
def names(services, monkeypatch):
    """No name is really looked up: each one is gone."""
    look_up = socket.getaddrinfo

    def made_up(host, *rest, **more):
        name = host.decode() if isinstance(host, bytes) else host
        if name == "offline.example":
            raise socket.gaierror(socket.EAI_AGAIN, "try again")
        if not name.startswith("127."):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return look_up(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", made_up)


@pytest.fixture
def proxied(services, names, monkeypatch):
    """As a proxy, the rig serves pages under public-looking names."""
    monkeypatch.setenv("http_proxy", services.url)


async def test_a_host_that_is_gone_is_read_from_the_archive(services, names):
    services.snapshots["gone.example/report"] = ARTICLE
    async with connected(services.settings(), sites=("gone.example",)) as session:
        document = await session.reader.open("http://gone.example/report")
    assert document.metadata.archived == "2021-03-04" and "Archive" not in document.text
    assert document.links == ("http://gone.example/more",)
    assert "copy of 2021-03-04" in session.notices[0]


@pytest.mark.parametrize(("status", "archived"), [(404, True), (410, True), (403, False)])
async def test_the_archive_stands_in_for_dead_links_alone(services, proxied, status, archived):
    services.snapshots["a.example/report"] = ARTICLE
    serve(services, "/report", "No", status)
    async with connected(services.settings()) as session:
        with pytest.raises(SourceError, match=f"HTTP {status}$"):
            await session.reader.open("http://a.example/report", archived=False)
        assert not services.sent_to("wayback")
        (outcome,) = await asyncio.gather(
            session.reader.open("http://a.example/report"), return_exceptions=True
        )
    assert bool(services.sent_to("wayback")) == archived != isinstance(outcome, SourceError)


async def test_a_dead_link_with_no_copy_says_both(services, proxied):
    with pytest.raises(SourceError, match=r"HTTP 404, and no archived copy .* has none"):
        await opened("http://a.example/nothing", **services.settings())


@pytest.mark.parametrize(
    "address",
    [
        "http://127.0.0.2:{port}/nothing",
        "http://wiki/page",
        "http://wiki.corp/page",
        "http://allowed.example/page",
        "http://offline.example/page",
        "http://me:pw@gone.example/page",
        "http://gone.example/page?access_token=t",
        "http://gone.example/d/1xK9fQ2mZ7pL0aVb83Tn/view",
    ],
)
async def test_the_archive_is_not_told_of_private_addresses(services, names, address):
    settings = services.settings(allow_hosts="127.0.0.0/8,allowed.example")
    with pytest.raises(SourceError):
        await opened(address.format(port=services.port), **settings)
    assert not services.sent_to("wayback")


async def test_without_a_browser_a_script_page_is_named_as_such(web):
    serve(web, "/app", app("draw()"))
    with pytest.raises(NeedsScript):
        await opened(f"{web.url}/app")
    async with connected({"browser": "/no/such/chromium"}) as session:
        for _ in range(2):
            with pytest.raises(NeedsScript):
                await session.reader.open(f"{web.url}/app")
    (notice,) = session.notices
    assert "/no/such/chromium could not be started" in notice


@needs_chromium
async def test_a_page_is_rendered_with_no_way_round_the_guard(web, monkeypatch):
    monkeypatch.setattr(browser, "SECONDS_TO_SETTLE", 3)
    with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        for listener in (tcp, udp):
            listener.bind(("127.0.0.2", 0))
            listener.setblocking(False)
        tcp.listen()
        refused, stun = (f"127.0.0.2:{listener.getsockname()[1]}" for listener in (tcp, udp))
        away = {"Location": f"http://{refused}/"}
        web.routes["/away"] = lambda _, exchange: exchange.send("", 302, headers=away)
        serve(web, "/text", FACT * 4, kind="text/plain")
        script = f"""
            fetch("http://{refused}/"); fetch("/away"); new WebSocket("ws://{refused}/");
            new EventSource("http://{refused}/"); navigator.sendBeacon("http://{refused}/", "a");
            new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://{refused}/")'])));
            document.head.innerHTML = '<link rel="preconnect" href="http://{refused}/">';
            const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{stun}"}}]}});
            peer.createDataChannel("a"); peer.setLocalDescription();
            fetch("/text", {{method: "POST", body: "q"}}).then(reply => reply.text())
                .then(text => {{ app.innerHTML = `<p>${{text}}</p>`; }});"""
        serve(web, "/app", app(script))
        async with connected({"browser": CHROMIUM, "allow_hosts": "127.0.0.1"}) as session:
            rendering = asyncio.create_task(session.reader.open(f"{web.url}/app#/view"))
            assert (await session.reader.open(f"{web.url}/array")).text and not rendering.done()
            assert "17.9 GWh" in (await rendering).text
        with pytest.raises(BlockingIOError):
            tcp.accept()
        with pytest.raises(BlockingIOError):
            udp.recv(100)
    assert len(web.asked("/app")) == 1 and web.asked("/text")[0].body == b"q"
    assert {seen.headers["user-agent"] for seen in web.requests} == {"Scout/0.3 (research agent)"}
    assert "rendered without 4 of its requests" in session.notices[0]


@needs_chromium
async def test_a_public_pages_script_cannot_read_an_allowed_private_host(services, proxied):
    script = f"""fetch("http://127.0.0.2:{services.port}/array").then(reply => reply.text())
        .catch(() => "{FACT * 4}").then(text => {{ app.innerHTML = `<p>${{text}}</p>`; }});"""
    serve(services, "/app", app(script))
    assert FACT in (await opened("http://a.example/app", browser=CHROMIUM)).text
    assert not services.asked("/array")


PRICED = f'<p>{FACT * 4}</p><p>Now <span class="a">£120</span> £95.</p><p class="b">Shut.</p>'
SHEETS = {
    "site.css": '@import "more.css"; @layer base { .a { text-decoration: line-through } }',
    "more.css": "@media screen { .b { display: none } }",
    "print.css": "p.a, .a { display: none }",
}
LINKS = '<link rel=stylesheet href="site.css"><link rel=stylesheet href=print.css media="print">'


@pytest.mark.parametrize("is_saved", [False, True])
async def test_linked_style_sheets_strike_and_hide(is_saved, web, tmp_path):
    page = f'<html><head>{LINKS}<link rel=stylesheet href="gone.css"></head><body>{PRICED}'
    for name, body in {**SHEETS, "page.html": page}.items():
        serve(web, f"/{name}", body, kind=f"text/{name.partition('.')[2]}")
        (tmp_path / name).write_text(body)
    document = await opened(f"{tmp_path if is_saved else web.url}/page.html")
    assert document.text.endswith("Now [struck out: £120] £95.")


async def test_streamed_parts_are_put_in_their_places(web):
    page = f"""<html><body><main><p>{FACT * 4}</p>
        <!--$?--><template id="B:0"></template><p>Loading…</p><!--/$--><p>End.</p></main>
        <div hidden id="S:0"><table><tr><th>Site</th><th>MW</th></tr><template id="P:1"></template>
        </table><p>It cost <template id="P:2"></template> in all.</p></div>
        <table hidden><tbody id="S:1"><tr><td>North</td><td>77</td></tr></tbody></table>
        <div hidden id="S:2">£4 <b>million</b></div>
        <script>$RS("S:1","P:1");$RS("S:2","P:2");$RC("B:0","S:0")</script>"""
    serve(web, "/page", page)
    assert (await opened(f"{web.url}/page")).text.split("\n\n")[1:] == [
        "| Site | MW |\n| North | 77 |",
        "It cost £4 million in all.",
        "End.",
    ]
