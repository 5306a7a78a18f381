"""What every format makes of a page or file."""

from dataclasses import dataclass, field

from scout_agent.report.evidence import Metadata


@dataclass(frozen=True)
class Document:
    title: str
    text: str
    published: str = ""  # ISO date, when the document states one
    links: tuple[str, ...] = ()  # absolute addresses in the main text
    original: str = ""  # the address that the page declares as canonical
    metadata: Metadata = field(default_factory=Metadata)
    unread: tuple[str, ...] = ()  # the parts that could not be read, each with its cause
