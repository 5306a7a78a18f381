"""`scout verify`: each sentence of any Markdown report, against what it cites."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scout_agent.text.wording import count
from scout_tui.cli.output import Json, NoModel, load_settings, print_json, say

if TYPE_CHECKING:
    from scout_agent.workflows.verify import Claim

# Matching words misses negations, so `matched` is never drawn as a tick.
SIGNS = {
    "supported": ("✓", "green"),
    "matched": ("≈", "yellow"),
    "unsupported": ("✗", "red"),
    "unchecked": ("?", "magenta"),
}


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout verify report.md --no-model")(verify)


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A Markdown report, anyone's.")],
    json: Json = False,
    no_model: NoModel = False,
) -> None:
    """Check a report against the pages and files it cites."""
    import asyncio
    from contextlib import nullcontext

    from rich.console import Console

    from scout_agent.journal.events import Event, Waiting
    from scout_agent.workflows import verify as checking

    def tell(event: Event) -> None:
        if isinstance(event, Waiting):
            say(f"{event.service}: {event.reason}; waiting {event.seconds:.0f} s")

    settings, errors = load_settings(), Console(stderr=True)
    with errors.status("Reading the sources and checking") if errors.is_terminal else nullcontext():
        claims = asyncio.run(checking.verify(file, settings, not no_model, tell))
    if not no_model and any(claim.verdict == "matched" for claim in claims):
        say("the model gave no ruling on some sentences, so they are only matched.")
    if json:
        print_json(checking.to_data(claims))
    elif not claims:
        say("the file has no sentence to check.")
    else:
        _show(claims)


def _show(claims: list["Claim"]) -> None:
    from rich.text import Text

    from scout_agent.workflows.verify import dead_links
    from scout_tui.cli.quoting import highlighted, show

    for claim in claims:
        sign, tone = SIGNS[claim.verdict]
        about = " · ".join(filter(None, (f"line {claim.line}", claim.reason)))
        show(Text.assemble((f"{sign} {claim.verdict}", f"bold {tone}"), ("  " + about, "dim")))
        show(Text(claim.text), 2)
        for evidence in claim.evidence[:1]:
            show(highlighted(f"“{' '.join(evidence.quote.split())}”", claim.text, "dim"), 4)
            show(
                Text(evidence.url + (f", page {evidence.page}" if evidence.page else ""), "cyan"), 4
            )
        show(Text())
    for link in dead_links(claims):
        show(Text.assemble(("Dead link ", "bold red"), link.url, (f"  {link.error}", "dim")))
    counts = Counter[str](claim.verdict for claim in claims)
    tally = [Text(f"{s} {counts[v]} {v}", tone) for v, (s, tone) in SIGNS.items() if counts[v]]
    total = Text(count(len(claims), "sentence"), "bold")
    show(Text("  ").join([total, *tally]))
    if counts["matched"]:
        show(Text("≈ Figures, names and wording were found; the meaning was not judged.", "dim"))
