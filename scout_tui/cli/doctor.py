"""`scout doctor`."""

import typer

from scout_agent.errors import Exit
from scout_tui.cli import output


def doctor(as_json: output.Json = False) -> None:
    """Try each configured service as a mission would, and say what to fix.

    This includes a search of the scholarly indexes OpenAlex, arXiv and Europe PMC, which missions
    use only with --papers. To switch one off, set SCOUT_OPENALEX_URL, SCOUT_ARXIV_URL or
    SCOUT_EUROPEPMC_URL empty.
    """
    import asyncio
    from dataclasses import asdict

    from scout_agent.doctor import check_all

    settings = output.load_settings()
    checks = asyncio.run(check_all(settings))
    if as_json:
        output.print_json([asdict(check) for check in checks])
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            verdict = "ok  " if check.ok else "FAIL"
            output.print_line(f"{verdict}  {check.name:<{width}}  {check.detail}")
        output.say(f"Settings come from variables, .env and {settings.config_file}.")
    raise typer.Exit(Exit.DONE if all(check.ok for check in checks) else Exit.USAGE)


def register(app: typer.Typer) -> None:
    app.command()(doctor)
