"""The main text of an HTML or Markdown page."""

import warnings
from typing import Any

from scout_agent.errors import SourceError
from scout_agent.sources.extract import Page
from scout_agent.sources.walls import refuse_wall

with warnings.catch_warnings(action="ignore"):  # urllib3 warns of a SOCKS extra that is not used
    import trafilatura


def read_html(html: str, url: str) -> Page:
    document: Any = trafilatura.bare_extraction(
        html,
        url=url,
        with_metadata=True,
        include_comments=False,
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if not document:
        raise SourceError("no text")
    refuse_wall(document.title or "", document.text, url)
    return Page(document.title or "", document.text, document.date or "")


def read_markdown(text: str, url: str) -> Page:
    return Page("", text)
