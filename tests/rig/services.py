"""Stand-ins for the hosted services, with the refusals and limits that each is known for."""

import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from urllib.parse import unquote

from tests.rig.web import Web, words

KEY = "the-right-key"


@dataclass
class Work:
    """A made-up paper, and the indexes that list it."""

    title: str
    abstract: str
    doi: str = ""
    authors: tuple = ("Ada Skerry", "Tom Voe")
    venue: str = "Journal of Tides"
    date: str = "2024-03-05"
    listed_in: tuple = ("openalex",)
    arxiv_id: str = ""
    pmcid: str = ""
    body: str = ""  # the full text, if it is open
    is_preprint: bool = False
    retracted_in: tuple = ()  # the services that know of it
    extra: dict = field(default_factory=dict)  # for OpenAlex's record


class Services(Web):
    """The made-up web, with each service under a path of its own."""

    def __init__(self, pages=None, named=False):
        self.credit = 1000  # searches left at the paid services
        self.is_free = False  # Serper's key
        self.engines = {}  # ddgs backend -> "blocked" or "hanging"
        self.silent_engines = []  # SearXNG's
        self.works, self.snapshots = [], {}  # snapshots: address -> HTML
        self.most_at_once, self._at_once, self._lock = Counter(), Counter(), threading.Lock()
        self._last_at_arxiv = -60
        super().__init__(pages, named)

    def settings(self, search="searxng", **more):
        return {
            "search": search,
            "search_url": f"{self.url}/{search}",
            "openalex_url": f"{self.url}/openalex",
            "arxiv_url": f"{self.url}/arxiv",
            "europepmc_url": f"{self.url}/europepmc",
            "crossref_url": f"{self.url}/crossref",
            "archive_url": self.url,
            **{f"{name}_api_key": KEY for name in ("tavily", "brave", "exa", "serper")},
            **more,
        }

    def sent_to(self, service):
        return [seen for seen in self.requests if seen.path.startswith(f"/{service}")]

    @contextmanager
    def counting(self, name):
        with self._lock:
            self._at_once[name] += 1
            self.most_at_once[name] = max(self.most_at_once[name], self._at_once[name])
        yield
        with self._lock:
            self._at_once[name] -= 1

    def answer(self, seen, exchange):
        service = getattr(self, f"_at_{seen.path.split('/')[1]}", None)
        if seen.path in self.routes or not service:
            return super().answer(seen, exchange)
        return exchange.send(*service(seen, exchange))

    # Web search

    def _rows(self, query, exchange, **names):
        """`names` maps the service's name for a field to ours."""
        exchange.pause(self.search_delay)
        self.credit -= 1
        ours = [
            {"url": self.address(p), "snippet": p.text[:120], "text": p.text, "title": p.title}
            | {"date": "2025-06-01T08:00:00"}
            for p in self.hits(query)
        ]
        return [{"title": r["title"]} | {k: r[v] for k, v in names.items()} for r in ours]

    def _at_searxng(self, seen, exchange):
        rows = self._rows(seen.query["q"], exchange, url="url", content="snippet")
        return ({"results": rows, "unresponsive_engines": self.silent_engines},)

    def _at_tavily(self, seen, exchange):
        if seen.headers.get("authorization") != f"Bearer {KEY}":
            return {"detail": {"error": "Unknown key."}}, 401
        if self.credit <= 0:
            return {"detail": {"error": "Over the plan's limit."}}, 432
        names = {"url": "url", "content": "snippet", "raw_content": "text"}
        return ({"results": self._rows(seen.json["query"], exchange, **names)},)

    def _at_brave(self, seen, exchange):
        def error(status, code, detail):
            return {"error": {"status": status, "code": code, "detail": detail}}, status

        query = seen.query["q"]
        if seen.path != "/brave/res/v1/web/search" or seen.headers["accept"] != "application/json":
            return error(404, "NOT_FOUND", "No such endpoint.")
        if seen.headers.get("x-subscription-token") != KEY:
            return error(422, "SUBSCRIPTION_TOKEN_INVALID", "Unknown token.")
        if len(query) > 400 or len(query.split()) > 50:
            return error(422, "VALIDATION", "The query is too long.")
        if self.credit <= 0:
            return error(402, "USAGE_LIMIT_EXCEEDED", "No credit is left.")
        rows = self._rows(query, exchange, url="url", description="snippet", page_age="date")
        for row in rows:
            row["description"] = f"<strong>{escape(row['description'])}</strong>"
        return ({"web": {"results": rows}} if rows else {"type": "search"},)

    def _at_exa(self, seen, exchange):
        if seen.headers.get("x-api-key") != KEY:
            return {"requestId": "1", "error": "Unknown key.", "tag": "INVALID_API_KEY"}, 401
        if "includeDomains" in seen.json and "excludeDomains" in seen.json:
            return {"requestId": "1", "error": "Give one list of domains."}, 400
        if self.credit <= 0:
            return {"requestId": "1", "error": "Top up.", "tag": "NO_MORE_CREDITS"}, 402
        names = {"url": "url", "text": "text", "publishedDate": "date"}
        return ({"results": self._rows(seen.json["query"], exchange, **names)},)

    def _at_serper(self, seen, exchange):
        if seen.headers.get("x-api-key") != KEY:
            return {"message": "Unknown key.", "statusCode": 403}, 403
        if self.credit <= 0:
            return {"message": "Not enough credits", "statusCode": 400}, 400
        if self.is_free and re.search(r'site:|"| OR ', seen.json["q"]):
            return {
                "message": "Query pattern not allowed for free accounts",
                "statusCode": 400,
            }, 400
        return ({"organic": self._rows(seen.json["q"], exchange, link="url", snippet="snippet")},)

    def _at_engines(self, seen, exchange):
        state = self.engines.get(seen.path.rpartition("/")[2])
        if state == "blocked":
            return "Prove that you are a person.", 202
        exchange.pause(60 if state == "hanging" else self.search_delay)
        return (self._duckduckgo(seen) or "<p>Nothing.</p>",)

    # Wikimedia, which wants a contact in the User-Agent

    def _at_w(self, seen, exchange):
        return self._as_wikimedia(seen, exchange, lambda: self._wikipedia(seen))

    def _at_wiki(self, seen, exchange):
        title = unquote(seen.path.removeprefix("/wiki/")).replace("_", " ")
        page = next(page for page in self.pages if page.title == title)
        return self._as_wikimedia(seen, exchange, page.html)

    def _as_wikimedia(self, seen, exchange, reply):
        if not re.search(r"\(.*(@|https?://).*\)", seen.headers["user-agent"]):
            return "Say who you are.", 403
        with self.counting("wikimedia"):
            exchange.pause(self.search_delay)
        return (reply(),)

    # Papers

    def _found(self, index, query):
        return [w for w in self.works if index in w.listed_in and words(query) & words(w.title)]

    def _at_openalex(self, seen, exchange):
        if re.search(r"[?*|]", seen.query["search"]):
            return {"error": "Invalid query", "message": "Wildcards are not allowed."}, 400
        if self.credit <= 0:
            return {"error": "Rate limit exceeded", "message": "The day's budget is spent."}, 429
        found = self._found("openalex", seen.query["search"])
        return ({"results": [self._openalex_record(work) for work in found]},)

    def _openalex_record(self, work):
        places = {}
        for place, word in enumerate(work.abstract.split()):
            places.setdefault(word, []).append(place)
        return {
            "id": "https://openalex.example/W1",
            "doi": f"https://doi.org/{work.doi}" if work.doi else None,
            "title": work.title,
            "type": "preprint" if work.is_preprint else "article",
            "publication_date": work.date,
            "is_retracted": "openalex" in work.retracted_in,
            "authorships": [{"author": {"display_name": name}} for name in work.authors],
            "primary_location": {"source": {"display_name": work.venue}, "pdf_url": None},
            "best_oa_location": None,
            "open_access": {"oa_url": None},
            "abstract_inverted_index": dict(sorted(places.items())) or None,
        } | work.extra

    def _at_arxiv(self, seen, exchange):
        if seen.path.startswith("/arxiv/pdf/"):
            work = next(w for w in self.works if w.arxiv_id and w.arxiv_id in seen.path)
            return (work.body, 200, "text/plain") if work.body else ("Not found", 404)
        if time.monotonic() - self._last_at_arxiv < 2.5:
            return "Rate exceeded.", 429
        self._last_at_arxiv = time.monotonic()
        entries = "".join(map(self._entry, self._found("arxiv", seen.query["search_query"])))
        spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
        return f"<feed {spaces}>{entries}</feed>", 200, "application/atom+xml"

    def _entry(self, work):
        authors = "".join(f"<author><name>{name}</name></author>" for name in work.authors)
        doi = f"<arxiv:doi>{work.doi}</arxiv:doi>" if work.doi else ""
        comment = "This paper has been withdrawn" if "arxiv" in work.retracted_in else "9 pages"
        return f"""<entry><id>http://arxiv.org/abs/{work.arxiv_id}v2</id>
            <title>{escape(work.title).replace(" ", chr(10) + "  ", 1)}</title>
            <summary> {escape(work.abstract)} </summary>{authors}{doi}
            <published>{work.date}T10:00:00Z</published><arxiv:comment>{comment}</arxiv:comment>
            <link title="pdf" href="{self.url}/arxiv/pdf/{work.arxiv_id}v2"/></entry>"""

    def _at_europepmc(self, seen, exchange):
        if seen.path.endswith("/fullTextXML"):
            work = next(w for w in self.works if w.pmcid and w.pmcid in seen.path)
            front = f"<title-group><article-title>{work.title}</article-title></title-group>"
            body = f"<body><sec><title>Results</title><p>{work.body}</p></sec></body>"
            article = (
                f"<article><front><article-meta>{front}</article-meta></front>{body}</article>"
            )
            return f'<?xml version="1.0"?>{article}', 200, "application/xml"
        results = [
            {
                "id": "1",
                "source": "PPR" if work.is_preprint else "MED",
                "doi": work.doi,
                "title": f"{work.title}.",
                "authorString": ", ".join(work.authors) + ".",
                "journalInfo": {"journal": {"title": work.venue}},
                "firstPublicationDate": work.date,
                "pubTypeList": {
                    "pubType": ["Retracted Publication"] if "europepmc" in work.retracted_in else []
                },
                "isOpenAccess": "Y" if work.pmcid else "N",
                "abstractText": f"<h4>Results</h4>{work.abstract}",
            }
            | ({"pmcid": work.pmcid} if work.pmcid else {})
            for work in self._found("europepmc", seen.query["query"])
        ]
        return ({"hitCount": len(results), "resultList": {"result": results}},)

    def _at_crossref(self, seen, exchange):
        with self.counting("crossref"):
            exchange.pause(0.02)
        doi = unquote(seen.path.removeprefix("/crossref/works/"))
        work = next((work for work in self.works if work.doi.lower() == doi), None)
        if not work:
            return "Resource not found.", 404, "text/plain"
        updates = ["correction", "retraction"] if "crossref" in work.retracted_in else []
        message = {
            "DOI": doi,
            "author": [
                dict(zip(("given", "family"), a.split(), strict=True)) for a in work.authors
            ],
            "container-title": [work.venue],
            "issued": {"date-parts": [[int(part) for part in work.date.split("-")[:2]]]},
            "updated-by": [{"type": kind} for kind in updates],
        }
        return ({"status": "ok", "message": message},)

    # The Internet Archive, which knows these addresses only without their scheme

    def _at_wayback(self, seen, exchange):
        address = seen.query["url"]
        if address not in self.snapshots:
            return ({"url": address, "archived_snapshots": {}},)
        copy = f"{self.url}/web/20210304050607/http://{address}"
        closest = {"status": "200", "available": True, "url": copy, "timestamp": "20210304050607"}
        return ({"archived_snapshots": {"closest": closest}},)

    def _at_web(self, seen, exchange):
        stamp, _, address = seen.path.removeprefix("/web/").partition("/http://")
        banner = "" if stamp.endswith("id_") else "<p>This copy was made by the Archive.</p>"
        return (self.snapshots[address].replace("<body>", f"<body>{banner}"),)
