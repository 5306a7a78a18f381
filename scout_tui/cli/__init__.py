"""The command line: one module per command, each loading the agent only when it runs."""

import gc
import os
import sys
from importlib import import_module

import typer

from scout_agent.errors import Exit, ScoutError, UsageError

# Each module has `register(app)`.
MODULES = (
    "run",
    "table",
    "app",
    "stop",
    "history",
    "show",
    "export",
    "memory",
    "forget",
    "read",
    "query",
    "verify",
    "doctor",
    "mcp",
)


def build() -> typer.Typer:
    app = typer.Typer(
        help="Scout researches a question and writes a report that quotes its sources.",
        epilog='Start with: scout run "your question, in quotes". Alone, scout opens the app.',
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in MODULES:
        import_module(f"{__name__}.{name}").register(app)
    return app


def main() -> None:
    # Imports make many objects and no garbage; looking for it takes a fifth of start-up.
    gc.set_threshold(200_000)
    # httpx would load Rich, Pygments and Click for a command line of its own.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # it would scan every package
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    try:
        if len(sys.argv) > 1 and " " in sys.argv[1]:
            raise UsageError("That is no command.", 'To research it: scout run "your question".')
        build()(prog_name="scout")
    except ScoutError as error:
        print(f"scout: error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        gc.freeze()  # spares the exit a last collection
