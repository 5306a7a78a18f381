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
    from contextlib import AsyncExitStack

    from scout_agent.sources.reader import Reader

    any_read = False
    settings = load_settings()
    async with AsyncExitStack() as stack:
        reader = await stack.enter_async_context(Reader(settings, emit=_tell))
        if settings.ocr == "model":  # or else reading a file costs nothing, and sends nothing
            from scout_agent.llm.client import Model
            from scout_agent.llm.pictures import picture_reader

            model = await stack.enter_async_context(Model(settings, _tell))
            reader.pictures.remote = picture_reader(model)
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


def _tell(event: object) -> None:
    from scout_agent.journal.events import ReadingPictures

    if isinstance(event, ReadingPictures) and event.done and event.done % 10 == 0:
        say(f"reading pictures of text, {event.done} of {event.total}")


async def _read(target: str, questions: list[str], chars: int, reader: "Reader") -> Reading:
    from dataclasses import asdict

    from scout_agent.sources.formats.document import Document
    from scout_agent.text.cleaning import clean
    from scout_agent.text.passages import cut, pick

    page, error = Document("", ""), None
    try:
        page = await reader.open(target)
    except SourceError as fault:
        error = clean(str(fault))
    passages = cut(page.text) if questions else []
    focus = [
        {"question": clean(q), "passages": [asdict(passages[i]) for i in pick(passages, q, chars)]}
        for q in questions
    ]
    fields = asdict(page)
    about = fields.pop("metadata")
    del fields["pictures"]
    return {"url": clean(_address(target)), **fields, **about, "error": error, "focus": focus}


def _address(target: str) -> str:
    from scout_agent.sources.addresses import without_secrets

    return without_secrets(target) if "://" in target else Path(target).absolute().as_uri()


def _show(reading: Reading) -> None:
    from rich.text import Text

    from scout_tui.cli.quoting import show

    show(Text(reading["title"], "bold"))
    if credits := _joined("; ".join(reading["authors"]), reading["venue"], reading["doi"]):
        show(Text(credits, "dim"))
    archived = reading["archived"] and f"Internet Archive copy of {reading['archived']}"
    size = f"{len(reading['text']):,} characters"
    about = _joined(reading["url"], reading["published"], archived, *reading["caveats"], size)
    show(Text(f"{about}\n", "dim"))
    if not reading["focus"]:
        body = Text(reading["text"].replace("\f", "\n\n").rstrip() + "\n")
        body.highlight_regex(r"(?m)^#{1,6} .*", "bold cyan")
        show(body)
    for focus in reading["focus"]:
        show(Text(f"{focus['question']}\n", "bold cyan"))
        if not focus["passages"]:
            show(Text("No passage shares a word with this and fits --chars.\n", "dim"), 2)
        for number, passage in enumerate(focus["passages"], 1):
            _show_passage(number, passage, focus["question"])
    for part in reading["unread"]:
        say(f"not read in {reading['title']}: {part}")


def _show_passage(number: int, passage: dict[str, Any], question: str) -> None:
    from rich.text import Text

    from scout_tui.cli.quoting import highlighted, show

    page = passage["page"] and f"page {passage['page']}"
    where = _joined(page, passage["locator"], f"characters {passage['start']}–{passage['end']}")
    show(Text.assemble((f"{number} ", "cyan"), (where, "dim")))
    for line in passage["context"].splitlines():
        if not passage["text"].startswith(line):
            show(Text(line, "dim"), 2)
    for line in (*passage["text"].split("\n"), ""):
        show(highlighted(line, question), 2 if line else 0)


def _joined(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))
