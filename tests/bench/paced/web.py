"""Serve a corpus as a small, slow, unreliable web with SearXNG and Tavily search APIs."""

import argparse
import asyncio
import hashlib
import math
from collections import Counter
from html import escape
from pathlib import Path
from statistics import NormalDist
from typing import Any
from urllib.parse import quote

from aiohttp import web

from tests.bench.paced.corpus import Corpus, Page

DOCS = ("python3.11/html", "postgresql-doc-15/html", "sqlite3")
HOSTS = [f"127.0.0.{n}" for n in range(2, 22)]
FATES = ["slow"] * 2 + ["blocked"] * 2 + ["shell"] + ["ok"] * 15
COUNTS = ("searches", "page_requests", "blocked", "shell", "raw_content_pages")
SHELL = '<!doctype html><html><body><div id="app"></div><script src="/a.js"></script></body></html>'


def lot(page: Page) -> tuple[str, str, float]:
    """Return a page's host, fate and delay, all fixed by the hash of its URL path."""
    digest = hashlib.sha256(page.path.encode()).digest()
    host, fate, delay = (int.from_bytes(digest[i : i + 4], "big") for i in (0, 4, 8))
    kind = FATES[fate % len(FATES)]
    return HOSTS[host % len(HOSTS)], kind, 6.0 if kind == "slow" else 0.3 + 0.9 * delay / 2**32


def spread(page: Page) -> float:
    """A long-tailed delay, fixed by the path: half are over 1.5 s and a fifth over 3 s."""
    digest = hashlib.sha256(page.path.encode()).digest()
    share = (int.from_bytes(digest[12:16], "big") + 0.5) / 2**32
    return 1.5 * math.exp(0.8 * NormalDist().inv_cdf(share))


def wrap(page: Page) -> str:
    menu = "".join(f'<li><a href="/{n}">{n}</a></li>' for n in ("Home", "News", "About", "Login"))
    body = "".join(f"<p>{escape(line)}</p>" for line in page.text.splitlines() if line.strip())
    return f"""<!doctype html><html lang="{escape(page.lang)}"><head><meta charset="utf-8">
<title>{escape(page.title)}</title><script>window.visits = [];</script></head><body>
<header><nav><ul>{menu}</ul></nav></header><div class="cookie">We use cookies. Accept all?</div>
<main><article><h1>{escape(page.title)}</h1>{body}</article></main>
<aside>Join our newsletter.</aside><footer>Privacy | Terms | Contact</footer></body></html>"""


class Web:
    def __init__(self, corpus: Corpus, port: int, pace: float, tail: bool = False) -> None:
        self.corpus, self.port, self.pace, self.tail = corpus, port, pace, tail
        self.counts: Counter[str] = Counter()
        self.served: set[str] = set()

    async def search(self, query: str, limit: int, raw: bool = False) -> list[dict[str, Any]]:
        self.counts["searches"] += 1
        lookup = asyncio.to_thread(self.corpus.search, query, limit)
        hits, _ = await asyncio.gather(lookup, asyncio.sleep(self.pace))
        results = []
        for rank, (page, passage) in enumerate(hits, 1):
            host, fate, _ = lot(page)
            text = page.text if raw and fate in ("ok", "slow") else None
            self.counts["raw_content_pages"] += text is not None
            hit = {"url": f"http://{host}:{self.port}{page.path}", "title": page.title}
            results.append({**hit, "content": passage, "score": 1 / rank, "raw_content": text})
        return results

    async def searxng(self, request: web.Request) -> web.Response:
        query, width = request.query.get("q", ""), 100 if "short" in request.path else None
        results = [{**r, "content": r["content"][:width]} for r in await self.search(query, 10)]
        return web.json_response({"query": query, "results": results})

    async def tavily(self, request: web.Request) -> web.Response:
        try:
            body = await request.json()
            query, limit = str(body["query"]), min(max(int(body.get("max_results") or 5), 1), 20)
        except (ValueError, KeyError, TypeError) as error:
            raise web.HTTPBadRequest(text="expected JSON with a query") from error
        results = await self.search(query, limit, bool(body.get("include_raw_content")))
        return web.json_response({"query": query, "results": results, "response_time": self.pace})

    async def page(self, request: web.Request) -> web.StreamResponse:
        if not (page := self.corpus.pages.get(quote(request.path))):
            raise web.HTTPNotFound
        self.counts["page_requests"] += 1
        _, fate, delay = lot(page)
        await asyncio.sleep((spread(page) if self.tail else delay) * self.pace)
        self.counts[fate] += 1
        if fate == "blocked":
            raise web.HTTPForbidden
        if fate == "shell":
            return web.Response(text=SHELL, content_type="text/html")
        self.served.add(page.path)
        body = Path(page.file).read_bytes() if page.file else wrap(page).encode()
        kind = "application/pdf" if page.file.endswith(".pdf") else "text/html; charset=utf-8"
        return web.Response(body=body, headers={"Content-Type": kind})

    async def meter(self, request: web.Request) -> web.Response:
        if request.method == "POST":
            self.counts, self.served = Counter(), set()
        counts = {name: self.counts[name] for name in COUNTS}
        return web.json_response({**counts, "distinct_pages": len(self.served)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="folders and docs.jsonl files")
    parser.add_argument("--port", type=int, default=8801)
    parser.add_argument("--pace", type=float, default=1.0, help="scales all delays; 0 = instant")
    parser.add_argument("--tail", action="store_true", help="long-tailed page delays")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/scout-rig")
    args = parser.parse_args()
    sources = args.sources or [Path("/usr/share/doc", name) for name in DOCS]
    site = Web(Corpus(sources, args.cache), args.port, args.pace, args.tail)
    app = web.Application()
    app.add_routes([web.get("/search", site.searxng), web.get("/short/search", site.searxng)])
    app.add_routes([web.post("/search", site.tavily), web.route("*", "/_meter", site.meter)])
    app.add_routes([web.get("/{path:.*}", site.page)])
    web.run_app(app, host=[*HOSTS, "127.0.0.1"], port=args.port, handler_cancellation=True)
