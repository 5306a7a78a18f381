"""`scout read`: what Scout sees in a page or file, and which passages it would pick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scout_agent.errors import Exit, SourceError
from scout_tui.cli.output import load_settings, print_json, say

if TYPE_CHECKING:
    from scout_agent.sources.reader import Reader

Reading = dict[str, Any]


def register(app: typer.Typer) -> None:
    app.command(epilog='Example: scout read manual.pdf --focus "default page size"')(read)


def read(
    targets: Annotated[
        list[str], typer.Argument(metavar="TARGET...", help="Web addresses or local files.")
    ],
    focus: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION", help="Show the passages that bear on this. Repeatable."),
    ] = None,
    chars: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most characters picked per question.")
    ] = 3000,
    json: Annotated[bool, typer.Option("--json", help="Print a JSON line per target.")] = False,
) -> None:
    """Show what Scout sees in a page or file."""
    import asyncio

    if not asyncio.run(_show_all(targets, focus or [], chars, json)):
        raise typer.Exit(Exit.NO_REPORT)


async def _show_all(targets: list[str], questions: list[str], chars: int, json: bool) -> bool:
    """Read together and shown in order; true if any could be read."""
    import asyncio

    from scout_agent.sources.reader import Reader

    any_read = False
    async with Reader(load_settings()) as reader:
        tasks = [asyncio.create_task(_read(t, questions, chars, reader)) for t in targets]
        for task in tasks:
            reading = await task
            any_read |= not reading["error"]
            if json:
                print_json(reading)
            elif reading["error"]:
                say(f"cannot read {reading['url']}: {reading['error']}")
            else:
                _show(reading)
    return any_read


async def _read(target: str, questions: list[str], chars: int, reader: "Reader") -> Reading:
    from dataclasses import asdict

    from scout_agent.sources.folders import path_of
    from scout_agent.sources.formats.document import Document
    from scout_agent.text.cleaning import clean
    from scout_agent.text.passages import cut, pick

    url, page, error = target, Document("", ""), None
    try:
        if target.lower().startswith(("http://", "https://")):
            page = await reader.page(target)
        else:
            path = path_of(target) if "://" in target else Path(target)
            url = path.absolute().as_uri()
            page = await reader.file(path)
    except SourceError as fault:
        error = str(fault)
    passages = cut(page.text) if questions else []
    focus = [
        {"question": clean(q), "passages": [asdict(passages[i]) for i in pick(passages, q, chars)]}
        for q in questions
    ]
    return {"url": clean(url), **asdict(page), "error": error, "focus": focus}


def _show(reading: Reading) -> None:
    from rich.text import Text

    from scout_tui.cli.quoting import highlighted, show

    size = f"{len(reading['text']):,} characters"
    show(Text(reading["title"], "bold"))
    show(Text(" · ".join(filter(None, (reading["url"], reading["published"], size))) + "\n", "dim"))
    if not reading["focus"]:
        body = Text(reading["text"].replace("\f", "\n\n").rstrip() + "\n")
        body.highlight_regex(r"(?m)^#{1,6} .*", "bold cyan")
        show(body)
    for focus in reading["focus"]:
        show(Text(f"{focus['question']}\n", "bold cyan"))
        if not focus["passages"]:
            show(Text("No passage shares a word with this and fits --chars.\n", "dim"), 2)
        for place, passage in enumerate(focus["passages"], 1):
            heading, _, header = passage["context"].partition("|")
            where = (heading.strip(), passage["page"] and f"page {passage['page']}")
            about = " · ".join(filter(None, (*where, f"{passage['start']}–{passage['end']}")))
            show(Text.assemble((f"{place} ", "cyan"), (about, "dim")))
            if passage["text"].startswith("|") and header not in passage["text"]:
                show(Text(f"|{header}", "dim"), 2)
            show(highlighted(passage["text"] + "\n", focus["question"]), 2)
