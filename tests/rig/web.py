"""Serves pages, each site on a loopback address of its own, and the search APIs over them."""

import re
from html import escape

from tests.rig.pages import skerrin
from tests.rig.server import Server

HOSTS = [f"127.0.0.{n}" for n in range(1, 13)]


def words(text):
    return {word[:5] for word in re.findall(r"\w{3,}", text.lower())}


class Web(Server):
    """`routes` maps a path to a function of (seen, exchange), and comes before everything else.

    With `named`, addresses carry the sites' names; the server must then be used as a proxy.
    """

    def __init__(self, pages=None, named=False):
        self.pages, self.named = skerrin() if pages is None else pages, named
        self.routes, self.search_delay = {}, 0
        super().__init__(HOSTS)

    def page(self, path):
        return next(page for page in self.pages if page.path == path)

    def host(self, page):
        sites = list(dict.fromkeys(other.site for other in self.pages))
        return page.site if self.named else HOSTS[1 + sites.index(page.site)]

    def address(self, page):
        return f"http://{self.host(page)}{'' if self.named else f':{self.port}'}{page.path}"

    def asked(self, path):
        return [seen for seen in self.requests if seen.path == path]

    def hits(self, query):
        def score(page):
            return 2 * len(words(query) & words(page.title)) + len(words(query) & words(page.text))

        return sorted((page for page in self.pages if score(page) > 1), key=score, reverse=True)

    def answer(self, seen, exchange):
        if seen.path in self.routes:
            return self.routes[seen.path](seen, exchange)
        apis = {"/search": self._search, "/w/api.php": self._wikipedia, "/html/": self._duckduckgo}
        if seen.path in apis:
            exchange.pause(self.search_delay)
            return exchange.send(apis[seen.path](seen))
        if not (page := next((p for p in self.pages if p.path == seen.path), None)):
            return exchange.send("Not found", 404)
        exchange.pause(page.delay)
        return exchange.send(page.html() if page.status == 200 else "No", page.status)

    def _search(self, seen):
        """SearXNG asks by GET, and Tavily by POST."""
        results = [
            {"url": self.address(page), "title": page.title, "content": page.text[:120]}
            | (
                {"raw_content": page.text}
                if seen.body and page.status == 200 and not page.raw
                else {}
            )
            for page in self.hits(seen.json["query"] if seen.body else seen.query["q"])
        ]
        return {"results": results}

    def _wikipedia(self, seen):
        if "srsearch" in seen.query:
            found = self.hits(seen.query["srsearch"])
            return {
                "query": {"search": [{"title": p.title, "snippet": "<b>A</b> page"} for p in found]}
            }
        page = next(page for page in self.pages if page.title == seen.query["titles"])
        return {"query": {"pages": [{"extract": re.sub("## (.*)", r"== \1 ==", page.text)}]}}

    def _duckduckgo(self, seen):
        return "".join(
            f'<div class="body"><h2>{escape(p.title)}</h2><a href="{self.address(p)}">A</a></div>'
            for p in self.hits(seen.query["q"])
        )
