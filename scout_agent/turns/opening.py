"""From what the user gave to a journal that has its first event."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

from scout_agent import instructions
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.request import MissionRequest
from scout_agent.library import Library
from scout_agent.report.blocks import Prose, Section, label
from scout_agent.report.report import assemble
from scout_agent.settings import Settings
from scout_agent.sources.access import Secrets
from scout_agent.text.wording import count
from scout_agent.turns import pasting

PASTED = "pasted"  # a folder in the mission's own, so that forgetting the mission deletes it


def open_journal(
    request: MissionRequest, pasted: Sequence[str], is_private: bool, library: Library
) -> tuple[Journal, Secrets]:
    settings, folder = library.settings, library.new_folder()
    secrets = Secrets(chain([request.goal, request.instructions], *request.rows))
    request = _without_secrets(request, lambda text: settings.redact(secrets.hide(text)))
    request = replace(request, strict=request.strict or settings.strict)
    journal = Journal(folder)
    if files := pasting.store(map(settings.redact, pasted), folder.path / PASTED, request.docs):
        request = replace(request, docs=(*request.docs, *files), web=request.uses_web)
    journal.emit(beginning(ev.MissionStarted, folder.path.name, request, is_private, library))
    return journal, secrets


def beginning(
    event: type[ev.MissionStarted],
    id: str,
    request: MissionRequest,
    is_private: bool,
    library: Library,
) -> ev.MissionStarted:
    """`is_private` is its thread's so far."""
    settings = library.settings
    return event(
        id,
        request,
        datetime.now(UTC).isoformat(timespec="milliseconds"),
        settings.model_name if request.use_model else "",
        " + ".join(_searched(request, settings)),
        library.memory.name if request.use_memory else "off",
        settings.preset.currency if settings.currency is None else settings.currency,
        is_private=is_private or request.has_private_sources,
    )


def tell_what_is_used(journal: Journal, settings: Settings) -> None:
    if notice := instructions.in_use(journal.state.request, settings):
        journal.notice(notice)
    if journal.state.request.shuns_model:
        journal.notice("No model is used, since this thread was given private sources without one.")
    for file in sorted((journal.folder.path / PASTED).glob("*")):
        lines = count(len(file.read_bytes().splitlines()), "line")
        journal.notice(f"What you pasted is kept as the private source “{file.stem}” ({lines}).")


def answer_at_once(journal: Journal, title: str, *paragraphs: str) -> None:
    section = Section("0", label(""), tuple(Prose((label(text),)) for text in paragraphs))
    journal.emit(ev.ReportWritten(assemble(title, [section], {})))
    journal.emit(ev.MissionEnded("done"))


def _without_secrets(request: MissionRequest, hide: Callable[[str], str]) -> MissionRequest:
    return replace(
        request,
        goal=hide(request.goal),
        instructions=hide(request.instructions),
        rows=tuple(tuple(map(hide, row)) for row in request.rows),
        columns=tuple(map(hide, request.columns)),
        header=tuple(map(hide, request.header)),
    )


def _searched(request: MissionRequest, settings: Settings) -> Iterator[str]:
    if request.docs:
        yield "documents"
    yield from request.sources
    if request.uses_web:
        yield settings.search
    if request.papers:
        yield "papers"
