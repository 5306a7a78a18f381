"""A paper as an index describes it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from html import unescape
from urllib.parse import quote, unquote

from scout_agent.report.evidence import Caveat, Metadata
from scout_agent.sources.formats.document import Document
from scout_agent.text.cleaning import clean, clean_line

ARXIV_DOI = "10.48550/arxiv."
ARXIV_ADDRESS = re.compile(
    r"https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/"
    r"(?P<id>\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?P<version>v\d+)?(?:\.pdf)?/?",
    re.IGNORECASE,
)
DOI = re.compile(r"10\.\d{4,9}/\S+")
# Only where the DOI's end is certain: many publishers add words of their own after it.
DOI_ADDRESS = re.compile(
    r"https?://(?:(?:dx\.|www\.)?doi\.org/(10\.\d{4,9}/.+)"
    r"|[^/]+/(?:doi|article|chapter)/(?:abs/|full/|e?pdf/)?(10\.\d{4,9}/[^/]+?)(?:\.pdf)?)",
    re.IGNORECASE,
)
# Abstracts mix these with a bare "<", as in "p<0.05", which an HTML parser may take for a tag.
BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:h[1-6]|title|p|br|sec|div|li|ul|ol)(?: [^<>]*=[^<>]*)?/?>")
INLINE_TAG = re.compile(
    r"</?(?:jats:)?(?:[abiu]|em|strong|italic|bold|sub|sup|scp?|span)(?: [^<>]*=[^<>]*)?>"
)
RAISED = re.compile(r"<(?:jats:)?sup>")


@dataclass(frozen=True)
class FullText:
    url: str
    is_preprint: bool = False  # this copy is, even if the paper has since been published
    read: Callable[[], Awaitable[Document]] | None = None  # where an API has it, and no page


@dataclass(frozen=True)
class Paper:
    url: str  # where a reader finds the text that is quoted: the full text if it is open
    title: str
    abstract: str = ""
    published: str = ""
    metadata: Metadata = field(default_factory=Metadata)
    full_texts: tuple[FullText, ...] = ()


def bare_doi(text: str) -> str:
    match = DOI.search(text)
    return match[0].lower() if match else ""


def address_of(full_texts: tuple[FullText, ...], doi: str) -> str:
    """Empty for a paper that has neither."""
    if full_texts:
        return full_texts[0].url
    return f"https://doi.org/{quote(doi, safe='/():;')}" if doi else ""


def doi_in(url: str) -> str:
    """The DOI of the paper at this address, where the address itself gives it."""
    address = re.split(r"[?#]", url)[0]
    if arxiv := ARXIV_ADDRESS.fullmatch(address):
        return ARXIV_DOI + arxiv["id"].lower()
    if match := DOI_ADDRESS.fullmatch(clean(unquote(address))):
        return bare_doi(match[1] or match[2])
    return ""


def arxiv_pdf(url: str) -> str:
    """One address for all of an arXiv paper's pages; any other address as it is."""
    if arxiv := ARXIV_ADDRESS.fullmatch(url):
        return f"https://arxiv.org/pdf/{arxiv['id']}"
    return url


def caveats_of(is_preprint: bool = False, is_retracted: bool = False) -> tuple[Caveat, ...]:
    caveats: list[Caveat] = []
    if is_preprint:
        caveats.append("preprint")
    if is_retracted:
        caveats.append("retracted")
    return tuple(caveats)


def plain(markup: str) -> str:
    """A title or an abstract without its tags. 10<sup>5</sup> must not become 105."""
    marked = INLINE_TAG.sub("", RAISED.sub("^", markup))
    paragraphs = (clean_line(unescape(part)) for part in BLOCK_TAG.split(marked))
    return "\n\n".join(filter(None, paragraphs))
