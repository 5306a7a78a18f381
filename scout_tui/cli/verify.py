"""`scout verify`: each sentence of anyone's report, against what it cites."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scout_agent.errors import UsageError
from scout_tui.cli.output import Json, NoModel, load_settings, print_json, say

if TYPE_CHECKING:
    from scout_agent.checking.audit import Audit, Claim

STDIN = Path("-")
AUDIT_FORMATS = ("html", "pdf", "docx", "md")
COLOURS = {"success": "green", "warning": "yellow", "error": "red"}
ReportFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="Anyone's report: Markdown, Word, PDF or HTML, or - for stdin."
    ),
]
AuditFile = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Also save the audit, as in audit.html."),
]


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout verify report.docx -o audit.html")(verify)


def verify(
    file: ReportFile, output: AuditFile = None, json: Json = False, no_model: NoModel = False
) -> None:
    """Check a report against the pages and files it cites."""
    from scout_agent.checking.audit import to_data

    if output:
        _refuse_unfit(output, file)
    audit = _audit(file, use_model=not no_model)
    if json:
        print_json(to_data(audit))
    else:
        _show(audit)
    if output:
        _save(audit, output)


def _audit(file: Path, use_model: bool) -> "Audit":
    import asyncio
    from contextlib import nullcontext

    from rich.console import Console

    from scout_agent.journal.events import Event, Waiting
    from scout_agent.workflows import verify as workflow

    def tell(event: Event) -> None:
        if isinstance(event, Waiting):
            say(f"{event.service}: {event.reason}; waiting {event.seconds:.0f} s")

    settings, errors = load_settings(), Console(stderr=True)
    if file == STDIN:
        work = workflow.verify_bytes(_piped(), Path("stdin"), settings, use_model, tell)
    else:
        work = workflow.verify(file, settings, use_model, tell)
    with errors.status("Reading the sources and checking") if errors.is_terminal else nullcontext():
        return asyncio.run(work)


def _piped() -> bytes:
    from scout_agent.sources.formats.extract import LARGEST_FILE

    if sys.stdin.isatty():
        say("paste the report, then end the input (ctrl+d, or ctrl+z on Windows).")
    body = sys.stdin.buffer.read(LARGEST_FILE + 1)
    if len(body) > LARGEST_FILE:
        raise UsageError(f"Cannot read stdin: larger than {LARGEST_FILE // 10**6} MB.")
    return body


def _refuse_unfit(output: Path, file: Path) -> None:
    """Before any work is paid for."""
    from scout_agent.export.files import check_target, format_of

    if format_of(output) not in AUDIT_FORMATS:
        hint = "Name an .html file. For data, use --json."
        raise UsageError(f"An audit cannot be saved as {output.name}.", hint)
    check_target(output)
    if output.exists() and file.exists() and output.samefile(file):
        raise UsageError(f"{output} is the report itself.", "Name another file.")


def _save(audit: "Audit", output: Path) -> None:
    from scout_agent.export.files import export_report
    from scout_agent.export.targets import check_not_read

    check_not_read(output, audit.sources.values())
    export_report(audit.report, output)
    say(f"saved {output}")


def _show(audit: "Audit") -> None:
    from rich.text import Text

    from scout_tui.cli.quoting import show

    tally, *remarks = audit.summary
    show(Text(tally, "bold"))
    for remark in remarks:
        show(Text(remark))
    for link in audit.dead_links:
        show(Text.assemble(("Dead link ", "bold red"), link.url, (f"  {link.error}", "dim")))
    for claim in audit.claims:
        _show_claim(claim, audit.keeps_lines)
    if audit.reasoning:
        show(Text())
        show(Text("Advice and reasoning", "bold"))
    for claim in audit.reasoning:
        _show_claim(claim, audit.keeps_lines)


def _show_claim(claim: "Claim", with_line: bool) -> None:
    from rich.text import Text

    from scout_agent.report.verdicts import VERDICTS
    from scout_tui.cli.quoting import highlighted, show

    sign, _, outcome = VERDICTS[claim.verdict]
    about = " · ".join(filter(None, (f"line {claim.line}" if with_line else "", claim.reason)))
    show(Text())
    show(
        Text.assemble(
            (f"{sign} {claim.verdict}", f"bold {COLOURS[outcome]}"), (f"  {about}", "dim")
        )
    )
    show(Text(claim.text), 2)
    for best in claim.evidence[:1]:
        show(highlighted(f"“{' '.join(best.quote.split())}”", claim.text, "dim"), 4)
        place = [best.url]
        if best.page:
            place.append(f"page {best.page}")
        if best.archived:
            place.append(f"as archived on {best.archived}")
        show(Text(", ".join(place), "cyan"), 4)
