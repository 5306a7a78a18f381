"""What follows a report's text: its sources, and each quote and working once."""

from scout_agent.export import captions, excerpts
from scout_agent.export import elements as el
from scout_agent.export.direction import Direction, direction_of
from scout_agent.export.links import link_to, link_to_quote
from scout_agent.report.evidence import Query, Quote
from scout_agent.report.labels import Labels
from scout_agent.report.report import Report


class Appendix:
    def __init__(self, report: Report, labels: Labels, direction: Direction) -> None:
        self.labels, self._report, self._direction = labels, report, direction
        self._numbers = {source.id: n for n, source in enumerate(report.sources, 1)}
        self._quotes = captions.quotes_by_source(report)
        self._anchors = {
            (id, quote.text): f"quote-{n}-{1 if self.query(quote) else place}"
            for id, n in self._numbers.items()
            for place, quote in enumerate(self._quotes[id], 1)
        }

    def text(self, text: str) -> el.Text:
        """A bare date or figure reads from left to right in any report."""
        has_letters = any(map(str.isalpha, text))
        return el.Text(text, direction_of(text, self._direction) if has_letters else "ltr")

    def number(self, quote: Quote | None) -> int:
        """Of its source, or 0 if that is not listed."""
        return self._numbers.get(quote.source, 0) if quote else 0

    def anchor(self, quote: Quote) -> str:
        return self._anchors.get((quote.source, quote.text), "")

    def query(self, quote: Quote) -> Query | None:
        return self._report.sources[self.number(quote) - 1].metadata.query

    def place(self, quote: Quote) -> list[el.Text]:
        title = self._report.sources[self.number(quote) - 1].title
        return list(map(self.text, captions.place(quote, self.labels, title)))

    def excerpt(self, quote: Quote) -> el.Excerpt:
        n = self.number(quote)
        source = self._report.sources[n - 1]
        if query := source.metadata.query:
            return el.Excerpt(self.anchor(quote), n, excerpts.result_of(query), [], "")
        link = link_to_quote(source, quote)
        parts = excerpts.lead_in(quote) + excerpts.parts_of(quote)
        return el.Excerpt(self.anchor(quote), n, parts, self.place(quote), link)

    def references(self, has_quotes: bool) -> list[el.Reference]:
        references = []
        for n, source in enumerate(self._report.sources, 1):
            quotes = self._quotes[source.id]
            each = {self.anchor(quote): quote for quote in quotes}
            reference = el.Reference(
                n,
                self.text(captions.source_title(source, self.labels)),
                captions.caveats(source, self.labels),
                list(map(self.text, captions.source_details(source, self.labels))),
                list(map(self.text, captions.source_locations(source, quotes, self.labels))),
                link_to(source),
                list(map(self.excerpt, each.values())) if has_quotes else [],
            )
            references.append(reference)
        return references

    def workings(self) -> list[el.Working]:
        return [
            el.Working(
                self.text(statement.in_context),
                captions.working(calculation),
                [(f"{i.name} = {i.value}", self.number(i.quote)) for i in calculation.inputs],
            )
            for calculation, statement in captions.calculations_in(self._report).items()
        ]
