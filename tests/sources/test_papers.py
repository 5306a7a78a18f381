import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata
from scout_agent.sources.connectors.papers import index, openalex
from scout_agent.sources.connectors.papers.paper import doi_in, plain
from tests.rig.services import Work
from tests.sources.connecting import connected

QUERY = "Do seals avoid tidal turbines?"
TITLE = "Seals avoid tidal turbines"
ABSTRACT = "Seals kept 140 m from the turbines, and the seals came back at slack water."
BODY = "We tagged 19 harbour seals and followed them for two springs. " * 8
DOI = "10.5555/Tides.42"
EVERYWHERE = ("openalex", "arxiv", "europepmc")
NAMES = {"openalex": "OpenAlex", "arxiv": "arXiv", "europepmc": "Europe PMC"}


def work(**fields):
    return Work(**{"title": TITLE, "abstract": ABSTRACT, "doi": DOI} | fields)


async def read(services, name):
    async with connected(services.settings(), papers=True) as session:
        (hit,) = await session.named[NAMES[name]].search(QUERY)
        return hit, await session.named[NAMES[name]].open(hit), session


def web_finds(services, url):
    reply = {"results": [{"url": url, "title": TITLE}]}
    services.routes["/searxng/search"] = lambda _, exchange: exchange.send(reply)


async def test_indexes_are_added_only_when_asked_for_and_set(services):
    async with connected(services.settings()) as session:
        assert list(session.named) == ["SearXNG"]
    async with connected(services.settings(arxiv_url=""), papers=True) as session:
        assert list(session.named) == ["SearXNG", "OpenAlex", "Europe PMC"]
        assert {connector.tool for connector in session.named.values()} == {"web_search"}


@pytest.mark.parametrize("name", ["openalex", "europepmc"])
async def test_a_closed_paper_is_read_as_its_abstract(services, name):
    services.works = [work(listed_in=EVERYWHERE)]
    hit, document, session = await read(services, name)
    known = (("Ada Skerry", "Tom Voe"), "Journal of Tides", "10.5555/tides.42")
    assert (hit.title, hit.published, hit.metadata) == (TITLE, "2024-03-05", Metadata(*known))
    assert hit.url == "https://doi.org/10.5555/tides.42" and document.text.endswith(ABSTRACT)
    assert document.metadata == Metadata(*known, ("abstract only",)) and not session.notices


async def test_one_paper_found_three_ways_has_one_doi_and_the_best_text(services):
    services.works = [work(listed_in=EVERYWHERE, arxiv_id="2403.00001", pmcid="PMC1", body=BODY)]
    async with connected(services.settings(), papers=True) as session:
        hits = [(await session.named[name].search(QUERY))[0] for name in NAMES.values()]
        assert {hit.metadata.doi for hit in hits} == {"10.5555/tides.42"}
        documents = [await session.named["OpenAlex"].open(hit) for hit in hits]
    assert all("19 harbour seals" in document.text for document in documents)
    assert [document.metadata.caveats for document in documents] == [(), ("preprint",), ()]
    assert len(services.sent_to("crossref")) == 1


async def test_an_arxiv_paper_is_a_preprint_with_arxivs_doi(services):
    services.works = [work(doi="", listed_in=["arxiv"], arxiv_id="2403.00001", body=BODY)]
    services.works += [work(title="Turbines for jets", abstract="Blades.", listed_in=["arxiv"])]
    hit, document, _ = await read(services, "arxiv")
    assert (hit.title, hit.metadata.doi) == (TITLE, "10.48550/arxiv.2403.00001")
    assert document.metadata.caveats == ("preprint",) and not services.sent_to("crossref")


@pytest.mark.parametrize(
    ("page", "status", "told"), [("No", 403, True), (f"{ABSTRACT} Buy it.", 200, False)]
)
async def test_an_open_link_without_the_text_gives_the_abstract(services, page, status, told):
    services.routes["/paper"] = lambda _, exchange: exchange.send(page, status, "text/plain")
    services.works = [work(extra={"open_access": {"oa_url": f"{services.url}/paper"}})]
    _, document, session = await read(services, "openalex")
    assert ABSTRACT in document.text and document.metadata.caveats == ("abstract only",)
    expected = [f"Only the abstract of “{TITLE}” was read (blocked, HTTP 403)."]
    assert session.notices == (expected if told else [])


@pytest.mark.parametrize(
    ("name", "knows"), [*((name, name) for name in EVERYWHERE), ("europepmc", "crossref")]
)
async def test_a_retraction_is_marked_whoever_knows_of_it(services, name, knows):
    services.works = [work(listed_in=EVERYWHERE, arxiv_id="2403.00001", retracted_in=[knows])]
    _, document, _ = await read(services, name)
    assert "retracted" in document.metadata.caveats


@pytest.mark.parametrize("papers", [True, False])
@pytest.mark.parametrize("path", ["/story", f"/doi/full/{DOI}"])
async def test_a_web_page_with_a_doi_is_checked_under_papers(services, papers, path):
    tag = f'<meta name="citation_doi" content="{DOI}">' if path == "/story" else ""
    page = f"<html><head>{tag}</head><body><p>{BODY}</p></body></html>"
    services.routes[path] = lambda _, exchange: exchange.send(page)
    services.works = [work(retracted_in=["crossref"])]
    async with connected(services.settings(), papers=papers) as session:
        document = await session.reader.open(f"{services.url}{path}")
    if papers:
        assert document.metadata.caveats == ("retracted",) and document.published == "2024-03"
        assert document.metadata.authors == ("Ada Skerry", "Tom Voe")
    else:
        assert not services.sent_to("crossref")


async def test_a_local_files_doi_stays_on_the_machine(services, tmp_path):
    tag = f'<meta name="citation_doi" content="{DOI}">'
    (tmp_path / "a.html").write_text(f"<html><head>{tag}</head><body><p>{BODY}</p></body></html>")
    async with connected(services.settings(), papers=True) as session:
        await session.reader.open(str(tmp_path / "a.html"))
    assert not services.requests


async def test_a_publishers_closed_page_gives_way_to_the_indexs_abstract(services):
    services.works = [work()]
    web_finds(services, f"{services.url}/doi/{DOI}")
    async with connected(services.settings(), papers=True) as session:
        (hit,), _ = [await session.named[n].search(QUERY) for n in ("SearXNG", "OpenAlex")]
        document = await session.web.open(hit)
    assert hit.metadata.doi == DOI.lower() and document.metadata.caveats == ("abstract only",)


async def test_the_web_and_the_indexes_give_an_arxiv_paper_one_address(services):
    link = {"pdf_url": "http://arxiv.org/pdf/2403.00001v1"}
    services.works = [work(extra={"best_oa_location": link})]
    web_finds(services, "https://arxiv.org/abs/2403.00001")
    async with connected(services.settings(), papers=True) as session:
        found = [await session.named[name].search(QUERY) for name in ("SearXNG", "OpenAlex")]
    assert {hit.url for (hit,) in found} == {"https://arxiv.org/pdf/2403.00001"}


async def test_crossref_is_asked_one_at_a_time_and_its_failure_changes_the_answer(services):
    services.works = [work(doi=f"10.5555/{n}") for n in range(3)]
    services.routes["/crossref/works/10.5555%2F2"] = lambda _, exchange: exchange.send("", 400)
    async with connected(services.settings(), papers=True) as session:
        found = await session.named["OpenAlex"].search(QUERY)
        await asyncio.gather(*map(session.named["OpenAlex"].open, found))
    assert services.most_at_once["crossref"] == 1 and "10.5555/2 was not" in session.notices[0]
    assert [event.changes_answer for event in session.events] == [False, True]


async def test_searches_past_arxivs_limit_skip_it_with_a_plain_notice(services, monkeypatch):
    monkeypatch.setattr(index, "PATIENCE", 4)
    services.works = [work(listed_in=["arxiv"], arxiv_id="2403.00001")]
    async with connected(services.settings(), papers=True) as session:
        found = await asyncio.gather(*(session.named["arXiv"].search(QUERY) for _ in range(8)))
    assert sum(map(len, found)) == 1 == len(services.requests)
    (notice,) = session.events
    assert "leave arXiv out" in notice.text and not notice.changes_answer


async def test_a_failed_connection_is_not_called_a_rate_limit(services):
    settings = services.settings() | {"arxiv_url": "http://127.0.0.1:9"}
    async with connected(settings, papers=True) as session:
        searches = (session.named["arXiv"].search(QUERY) for _ in range(4))
        failures = await asyncio.gather(*searches, return_exceptions=True)
    assert set(map(str, failures)) == {"arXiv failed: no connection."} and not session.notices


async def test_a_slow_index_holds_up_one_round_only(services, monkeypatch):
    monkeypatch.setattr(index, "PATIENCE", 0.5)
    services.routes["/europepmc/search"] = lambda _, exchange: exchange.pause(30)
    async with connected(services.settings(), papers=True) as session:
        assert session.reader.network.services  # made before the clock runs
        for _ in range(2):
            assert await session.named["Europe PMC"].search(QUERY) == []
    assert len(services.requests) == 1 and "did not answer in 0.5 s" in session.notices[0]


async def test_openalexs_spent_allowance_is_named_and_respected(services):
    services.credit = 0
    async with connected(services.settings(openalex_api_key="my-key"), papers=True) as session:
        for _ in range(2):
            with pytest.raises(SourceError, match=r"allowance .* OPENALEX_API_KEY"):
                await session.named["OpenAlex"].search(QUERY)
    (seen,) = services.requests
    assert seen.headers["authorization"] == "Bearer my-key" and "my-key" not in str(seen.query)


async def test_indexes_get_plain_words_and_the_period(services):
    async with connected(services.settings(), papers=True, recent="year") as session:
        for name in NAMES.values():
            await session.named[name].search('"Seals" AND ti:COVID-19 (why?) site:a.example')
    alex, arxiv, europe = (seen.query for seen in services.requests)
    assert alex["search"] == "seals ti covid-19" and "from_publication_date:" in alex["filter"]
    assert arxiv["search_query"].startswith("(all:seals OR all:ti OR all:covid-19) AND submitted")
    assert europe["query"].startswith("seals ti covid-19 AND FIRST_PDATE:[")


def test_an_abstracts_figures_survive_its_markup():
    markup = "<h4>Results</h4>10<sup>5</sup> cells, CO<sub>2</sub>, p<0.05, a<b and c>d &amp; e"
    assert plain(markup) == "Results\n\n10^5 cells, CO2, p<0.05, a<b and c>d & e"


@pytest.mark.parametrize(
    ("address", "doi"),
    [
        ("https://doi.org/10.1016/S0140-6736%2897%2911096-0", "10.1016/s0140-6736(97)11096-0"),
        ("https://a.example/doi/pdf/10.5555/abc.pdf?download=1", "10.5555/abc"),
        ("https://arxiv.org/pdf/hep-th/9901001v3.pdf", "10.48550/arxiv.hep-th/9901001"),
        ("https://a.example/doi/10.5555/nar/abc/6007", ""),
        ("https://a.example/release/10.2024/notes", ""),
    ],
)
def test_an_address_gives_a_doi_only_where_it_is_certain(address, doi):
    assert doi_in(address) == doi


KEYS = st.sampled_from([*openalex.FIELDS.split(","), "author", "source", "pdf_url", "oa_url"])
LEAVES = st.none() | st.integers() | st.text(max_size=9)
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=9
)


@settings(max_examples=40)
@given(JSON)
def test_a_record_of_any_shape_gives_clean_text(record):
    paper = openalex._paper(record)
    assert "\x1b" not in paper.title + paper.abstract and all(paper.metadata.authors)


@pytest.mark.parametrize("status", [200, 406])
async def test_arxivs_other_ways_of_throttling_leave_it_out(services, monkeypatch, status):
    monkeypatch.setattr("scout_agent.sources.connectors.papers.arxiv.Arxiv.rate", (0, 0))
    said = "Rate exceeded." if status == 200 else ""
    services.routes["/arxiv"] = lambda _, exchange: exchange.send(said, status)
    async with connected(services.settings(), papers=True) as session:
        assert await session.named["arXiv"].search("tidal power") == []
    assert "leave arXiv out" in session.notices[0] and len(services.requests) == 3
