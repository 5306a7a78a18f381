"""What every format makes of a page or file."""

from dataclasses import dataclass, field

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata

Edges = tuple[float, float, float, float]  # left, bottom, right and top, as a PDF counts them


@dataclass(frozen=True)
class Picture:
    """Text that only OCR can read: a scan, a screenshot, or a page whose text layer is broken."""

    body: bytes = field(repr=False)  # of an image file or a PDF
    page: int = 0  # from 0
    region: Edges | None = None
    typed: tuple[Edges, ...] = ()  # where the page has text that was read without OCR
    broken_text: str = ""  # its letters are wrong, but it tells the script and the figures
    is_page: bool = True  # and not an illustration among other text
    is_slight: bool = False  # it may be only a logo or a photograph, and so is not missed
    digest: str = ""  # of how it looks
    at: int = 0  # where in the document's text its own belongs

    @property
    def placeholder(self) -> str:
        """Keeps its place while the text is being put together, until `at` is known."""
        return f"\ufffc{self.digest}\ufffc"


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
    pictures: tuple[Picture, ...] = ()  # that are still to be read


class NotADocument(SourceError):
    """A recording, an archive or a program: nothing that has text to quote."""

    def __init__(self, message: str = "not text or a document", hint: str = "") -> None:
        super().__init__(message, hint)


class Photograph(NotADocument):
    def __init__(self, message: str = "a picture with no text", hint: str = "") -> None:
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
