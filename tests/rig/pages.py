"""A small made-up web about tidal power in the Skerrin Isles, which do not exist."""

from dataclasses import dataclass
from html import escape

GOAL = "Is tidal power in the Skerrin Isles working, and at what cost?"


@dataclass
class Page:
    site: str
    path: str
    title: str
    text: str  # a paragraph a line; "## " starts a heading and "|" a table row
    published: str = ""
    status: int = 200
    raw: str = ""  # served in place of the text, which only the search engine then sees
    delay: float = 0

    def html(self):
        body, rows = [], []
        for line in [*self.text.strip().splitlines(), ""]:
            if line.startswith("|"):
                tag = "td" if rows else "th"
                cells = "".join(f"<{tag}>{escape(c.strip())}</{tag}>" for c in line.split("|")[1:])
                rows.append(f"<tr>{cells}</tr>")
                continue
            body += [f"<table>{''.join(rows)}</table>"] if rows else []
            rows, tag = [], "h2" if line.startswith("## ") else "p"
            body += [f"<{tag}>{escape(line.removeprefix('## '))}</{tag}>"] if line else []
        dated = f'<meta property="article:published_time" content="{self.published}">'
        return self.raw or (
            f'<!doctype html><html lang="en"><head><title>{escape(self.title)}</title>'
            f"{dated if self.published else ''}</head><body><nav><a href='/'>Home</a></nav>"
            f"<main><article><h1>{escape(self.title)}</h1>{''.join(body)}</article></main>"
            "<footer>Privacy | Terms</footer></body></html>"
        )


def lines(*paragraphs):
    return "\n".join(paragraphs)


def skerrin():
    return [
        Page(
            "energy-agency.example",
            "/auctions/2026",
            "Results of the 2026 renewables auction",
            lines(
                "## Prices",
                "Tidal stream projects cleared at £172 per MWh in the 2026 auction, down from £198"
                " per MWh in 2023. Contracts run for 15 years and rise with inflation. Three"
                " projects with a combined capacity of 28 MW won support, and all must be"
                " generating by 2030.",
                "## Other technologies",
                "Offshore wind cleared at £59 per MWh in the same auction. The agency expects the"
                " price gap to narrow only if turbines are built in larger batches, since most of"
                " the cost of a tidal project lies in one-off foundations and vessel hire.",
            ),
            "2026-09-03",
        ),
        Page(
            "marensound.example",
            "/array",
            "The Maren Sound tidal array",
            lines(
                "## The array",
                "The Maren Sound array has four seabed turbines with a total capacity of 6 MW. It"
                " has been in operation since 2021 and is the largest tidal array in the Skerrin"
                " Isles. Each turbine stands on a steel foundation in 35 metres of water.",
                "## Output",
                "The array generated 17.9 GWh in 2025, enough for about 5,000 homes. We report"
                " turbine availability of 95% for that year, which leaves out planned maintenance."
                " Turbines are lifted to the surface for servicing once every five years.",
            ),
            "2026-02-11",
        ),
        Page(
            "isles-grid.example",
            "/reports/tidal",
            "Tidal generation on the island grid",
            lines(
                "## Arrays in operation",
                "Two tidal arrays are in operation in the Skerrin Isles, and together they supplied"
                " 11% of the islands' electricity in 2025. Their output can be predicted years"
                " ahead, which has let the grid retire one of its diesel generators.",
                "| Array | Capacity | Turbines | Output in 2025",
                "| Maren Sound | 6 MW | 4 on the seabed | 17.9 GWh",
                "| Holm Race | 2.4 MW | 2 floating | 6.1 GWh",
                "## Reliability",
                "Counting every outage, the grid's meters put the availability of Maren Sound at"
                " 88% in 2025. Holm Race, in operation since 2024, reached 91%, because its"
                " floating turbines can be repaired without a heavy vessel.",
            ),
            "2026-04-20",
        ),
        Page(
            "seal-trust.example",
            "/monitoring",
            "Four years of watching seals near tidal turbines",
            lines(
                "## Findings",
                "Sonar monitoring at Maren Sound recorded no collisions between seals and turbines"
                " in four years. Seal numbers within 2 km of the array fell by 27% while the"
                " turbines were turning, and recovered at slack water.",
                "## Limits of the study",
                "The sonar covered only one of the four turbines and could not detect diving"
                " birds. The trust says that effects on wildlife should be studied again before"
                " any larger array is built in the Skerrin Isles.",
            ),
            "2025-11-18",
        ),
        Page(
            "marine-journal.example",
            "/articles/seals",
            "Effects of tidal turbines on seals and other wildlife",
            "A study of the effects of tidal turbines on seals and wildlife in the Skerrin Isles.",
            status=403,
        ),
        Page(
            "price-tracker.example",
            "/tidal",
            "Live tidal auction prices per MWh",
            "The cost of tidal power and auction prices per MWh.",
            raw='<!doctype html><html><body><div id="app"></div><script src="/a.js"></script>',
        ),
        Page(
            "isles-council.example",
            "/planning/cable",
            "Consent for the mainland cable",
            lines(
                "## The constraint",
                "The existing cable from the Skerrin Isles to the mainland can export only 12 MW,"
                " so the new tidal projects cannot run at full power until it is replaced. Island"
                " demand alone is too small to absorb their output on summer nights.",
                "## Decision",
                "The council granted consent for a 60 MW replacement cable in June 2026. Laying is"
                " planned for 2029, at an estimated cost of £84 million. The regulator has not yet"
                " decided who will pay for the cable.",
            ),
            "2026-06-24",
        ),
        Page(
            "harbour-news.example",
            "/2026/jobs",
            "Tidal yard takes on apprentices",
            lines(
                "The tidal service yard at Holm harbour now employs 64 people, 12 of them"
                " apprentices. Most of the work is maintenance of turbines and moorings, and the"
                " yard has begun to service machines from abroad as well.",
                "Local suppliers received 40% of the money spent on maintenance in 2025, according"
                " to the harbour board. The board wants a deeper quay so that larger foundations"
                " can be loaded on the islands.",
            ),
            "2026-05-02",
        ),
    ]
