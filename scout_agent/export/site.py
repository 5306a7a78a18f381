"""Many reports as a static site: a page for each, and an index."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from scout_agent.errors import UsageError
from scout_agent.export import targets
from scout_agent.export.html import IndexEntry, to_html, to_index
from scout_agent.export.layout import lay_out
from scout_agent.export.privacy import report_of, without_paths
from scout_agent.journal.state import AgentState
from scout_agent.report.report import plain_text

INDEX = "index.html"
GENERATOR = b'<meta name="generator" content="Scout">'


def export_site(states: Iterable[AgentState], folder: Path) -> tuple[int, int]:
    """A page for each mission, in place of an earlier site; gives how many came, and went."""
    entries = []
    with targets.writing(folder):
        index, pages = folder / INDEX, folder / "reports"
        if index.exists() and GENERATOR not in index.read_bytes():
            raise UsageError(f"{index} was not made by Scout.", "Choose another folder.")
        pages.mkdir(parents=True, exist_ok=True)
        earlier = set(filter(_is_site_page, pages.glob("*.html")))
        for state in map(without_paths, states):
            layout = lay_out(state)
            content = to_html(layout, home=f"../{INDEX}").encode()
            # An address stays the same from one export to the next.
            if (page := pages / f"{targets.stem(state, state.thread)}.html") in earlier:
                targets.write(page, content)
                earlier.remove(page)
            else:
                page = targets.create(pages, page.stem, "html", content)
            link = quote(page.relative_to(folder).as_posix())
            text = f"{state.request.goal}\n{plain_text(report_of(state))}"
            entries.append(IndexEntry(link, layout.title, [layout.date, *layout.facts], text))
        targets.write(index, to_index(entries).encode())
        # What was forgotten since, or is now left out, must not stay published.
        for page in earlier:
            page.unlink()
    return len(entries), len(earlier)


def _is_site_page(page: Path) -> bool:
    content = page.read_bytes()
    return GENERATOR in content and f'href="../{INDEX}"'.encode() in content
