"""A report's sources as BibTeX, in the order of their numbers."""

import re
import unicodedata
from collections import Counter
from urllib.parse import quote

from scout_agent.export import captions
from scout_agent.export.links import link_to
from scout_agent.export.privacy import report_of
from scout_agent.journal.state import AgentState
from scout_agent.report.evidence import Source
from scout_agent.report.labels import Labels, labels_for

SIGNATURE = "% Written by Scout"
# BibTeX counts braces even after a backslash, so those two get commands.
ESCAPES = str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        **{sign: f"\\{sign}" for sign in "&%$#_"},
    }
)


def to_bytes(state: AgentState) -> bytes:
    report = report_of(state)
    labels = labels_for(captions.language_of(report))
    entries, uses = [SIGNATURE], Counter[str]()
    for n, source in enumerate(report.sources, 1):
        key = _key(source)
        uses[key] += 1
        if uses[key] > 1:
            key = f"{key}-{uses[key]}"
        entries.append(f"% [{n}]\n{_entry(key, source, labels)}")
    return ("\n\n".join(entries) + "\n").encode()


def _entry(key: str, source: Source, labels: Labels) -> str:
    metadata = source.metadata
    is_article = bool(metadata.venue and metadata.authors) and "preprint" not in metadata.caveats
    notes = captions.caveats(source, labels)
    if metadata.archived:
        notes.append(labels.archived.format(date=metadata.archived))
    fields = {
        "author": " and ".join(map(_author, metadata.authors)),
        # The inner braces keep its capitals.
        "title": f"{{{_escape(captions.source_title(source, labels))}}}",
        "journal" if is_article else "howpublished": _escape(metadata.venue or source.site),
        "year": _year(source),
        "doi": quote(metadata.doi, safe="/:;()<>[]+", errors="replace"),
        "url": link_to(source),
        "urldate": _escape(source.retrieved),
        "note": _escape(", ".join(notes)),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if is_article else 'misc'}{{{key},\n{lines}}}"


def _key(source: Source) -> str:
    """Such as marsh2021seals: the first author's surname or the site, the year, and a word."""
    if authors := source.metadata.authors:
        name = _ascii_words(authors[0].partition(",")[0])[-1:]
    else:
        name = _ascii_words(source.site)[:2]
    words = [word for word in _ascii_words(source.title) if len(word) > 3]
    return "".join([*name, _year(source), *words[:1]]) or "source"


def _ascii_words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.findall(r"[a-z0-9]+", plain.lower().replace("'", ""))


def _year(source: Source) -> str:
    year = re.match(r"[0-9]{4}", source.published)
    return year[0] if year else ""


def _author(name: str) -> str:
    """In braces where BibTeX would take it for several people."""
    is_ambiguous = "and" in name.lower().split() or name.count(",") > 1
    return f"{{{_escape(name)}}}" if is_ambiguous else _escape(name)


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(ESCAPES)
