"""Made-up reports: one with every kind of block, and one made of a given text."""

from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Citation, Heading, Prose, Statement, Table
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.report import assemble

AUCTION = (
    "Six projects won contracts. Tidal stream cleared at £172 a megawatt-hour, down from £198."
)
ARRAY = (
    "The Sound array has four 1.5 MW turbines on the seabed, and has sent power ashore without a "
    "break since its second cable was laid in 2018."
)
SEALS = "Tagged seals kept about 200 metres from turning rotors; no collision was recorded."
HINDI = "क्षत्रिय नीति के तहत ₹20,000 करोड़ की योजना बनी।"
DAY = "2026-03-01"
SOURCES = {
    1: Source(1, "https://agency.example/auction#r7", "Auction results", "2025-09-03", DAY),
    2: Source(2, "https://operator.example/" + "0f3a" * 30, "The Sound array", "", DAY),
    3: Source(3, "https://journal.example/seals.pdf", "Seals near turbines", "", DAY, "memory"),
    4: Source(4, "file:///home/someone/private/site%20visit.md", "Site visit", "", DAY, "local"),
}
QUOTES = {
    1: Quote(1, 0, len(AUCTION), AUCTION, "Results by technology"),
    2: Quote(2, 0, len(ARRAY), ARRAY),
    3: Quote(3, 0, len(SEALS), SEALS, "Findings", page=4),
    4: Quote(4, 0, len(HINDI), HINDI),
}


def said(text, *sources, verdict="supported", calculation=""):
    citations = tuple(Citation(n, (QUOTES[n],)) for n in sources)
    return Statement(text, citations, verdict if sources else None, 1, calculation)


def state_of(report, goal="Which tidal arrays are running, and at what cost?", **brief):
    state = AgentState(
        "4f2a9c01d3e7", MissionRequest(goal, **brief), f"{DAY}T12:00:00+00:00", "sarvam-105b"
    )
    state.status, state.report, state.critiques = "done", report, [ev.Critiqued(8)]
    return state


def tidal(**changes):
    answer = (
        said("The largest array in operation delivers 6 MW.", 2, calculation="4 * 1.5 = 6"),
        said("Prices fell to £172 a megawatt-hour in the latest auction, from £198.", 1),
        said("Cost, more than harm to wildlife, is what holds tidal power back.", 1, 3),
    )
    rows = (
        (said("Sound"), said("6 MW", 2), said("2018", 2), said("£172 a MWh", 1)),
        (said("North Race"), said("not found"), said("not found"), said("£198 a MWh", 1)),
    )
    seals = said("Seals keep about 200 metres away from turning rotors.", 3, verdict="matched")
    blocks = [
        Prose(answer),
        Heading("What is running"),
        Prose((said("Four turbines stand on the seabed of the Sound, on two cables.", 2),) * 3),
        Table(("Array", "Capacity", "Running since", "Contract price"), rows),
        Heading("Effects on wildlife"),
        Prose((seals,), "bullet"),
        Prose((said("The field `collisions` is zero in every survey.", 3),), "bullet"),
        Prose((said(HINDI, 4),), "quote"),
        Heading("Open questions"),
        Prose((said("What does a turbine cost to maintain?"),), "numbered"),
    ]
    report = assemble("Tidal power in northern Europe: small, steady and dear", blocks, SOURCES)
    return state_of(replace(report, **changes), docs=("/home/someone/private",))


def made_of(text, url="https://agency.example/"):
    """`text` in every place that a page or a model can fill."""
    cited = Statement(
        text, (Citation(1, (Quote(1, 0, len(text), text, text),)),), "matched", 1, text
    )
    blocks = [
        Heading(text),
        Prose((cited,)),
        Prose((cited,), "bullet"),
        Table((text,), ((cited,),)),
    ]
    report = assemble(text, blocks, {1: Source(1, url, text)})
    return state_of(replace(report, notice=text, sources_heading=text), goal=f"{text}?")
