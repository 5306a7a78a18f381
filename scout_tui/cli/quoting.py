"""How `scout read` and `scout verify` draw text from pages. Loaded only when they run."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from scout_agent.text.terms import WORD, terms
from scout_tui.cli.output import print_line

WIDEST = 100


def show(text: Text, indent: int = 0) -> None:
    """Wrapped and styled on a terminal; plain, unbroken lines in a pipe."""
    console = Console()
    if console.is_terminal and text:
        console.print(Padding.indent(text, indent), width=min(console.width, WIDEST))
    else:
        print_line(" " * indent + text.plain)


def highlighted(quote: str, asked: str, style: str = "") -> Text:
    """The quote, with the words that it shares with a question or claim in bold."""
    shown, wanted = Text(quote, style), set(terms(asked))
    for word in WORD.finditer(quote):
        if (own := terms(word[0])) and wanted.issuperset(own):
            shown.stylize("bold not dim", *word.span())
    return shown
