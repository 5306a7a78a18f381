"""What every format makes of a page or file."""

from dataclasses import dataclass, field

from scout_agent.errors import SourceError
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
    is_nearly_whole: bool = False  # so little is unread that the rest shows what it is about


class NotADocument(SourceError):
    """An image, a recording, an archive or a program: nothing that has text to quote."""

    def __init__(self, message: str = "not text or a document", hint: str = "") -> None:
        super().__init__(message, hint)


class NeedsScript(SourceError):
    """A page that is empty until its scripts run, and embeds no text. A browser may read it."""

    def __init__(self, message: str = "a page that needs JavaScript", hint: str = "") -> None:
        super().__init__(message, hint)


class Redirected(SourceError):
    """A stub that only sends its reader on to the absolute address `url`."""

    def __init__(self, url: str) -> None:
        super().__init__(f"a page that only leads to {url}")
        self.url = url

    def __reduce__(self) -> tuple[type["Redirected"], tuple[str]]:
        return Redirected, (self.url,)
