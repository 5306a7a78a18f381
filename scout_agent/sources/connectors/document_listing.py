"""How local documents are named and listed, for the reader and for the model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scout_agent.sources.connectors.document_entries import FileSummary
from scout_agent.text.cleaning import clean, clean_line
from scout_agent.text.terms import terms
from scout_agent.text.wording import cut_after

LONGEST_OVERVIEW, LONGEST_TITLE = 6_000, 120
MOST_NAMED = 20  # in one notice, and folders in an overview


class FileFault(NamedTuple):
    name: str
    cause: str
    is_loss: bool
    is_partial: bool = False  # the rest of the file was read


def shown(name: Path) -> str:
    """On one line, since a name may hold any character."""
    return clean_line(name.as_posix())


def title_of(name: Path, stated: str) -> str:
    """The file's name, after its title if that says more."""
    if set(terms(stated)) <= set(terms(name.name)):
        return shown(name)
    return f"{cut_after(stated, LONGEST_TITLE)} ({shown(name)})"


def overview_of(files: Mapping[Path, FileSummary]) -> str:
    """Titles are the first thing to be left out of a long list, and then names."""
    lines = [f"The user's documents: {len(files):,} in all."]
    languages = Counter(file.language for file in files.values() if file.language)
    if languages:
        lines.append(f"Languages: {_counted(languages)}.")
    room = LONGEST_OVERVIEW
    rows = [_row(title_of(name, file.title), file, len(languages)) for name, file in files.items()]
    if sum(map(len, rows)) > room:
        rows = [_row(shown(name), file, len(languages)) for name, file in files.items()]
    if sum(map(len, rows)) > room:
        lines.append(f"Folders: {_counted(Counter(shown(name.parent) for name in files))}.")
        # Every so many, so that each part of the folder shows.
        rows = rows[:: sum(map(len, rows)) // room + 1]
        rows.append(f"{len(files) - len(rows):,} more are not listed here; a search covers them.")
    return "\n".join(lines + rows)


def _row(title: str, file: FileSummary, languages: int) -> str:
    facts = [f"- {title}", file.published]
    if file.language and languages > 1:
        facts.append(file.language)
    if file.pages > 1:
        facts.append(f"{file.pages} pages")
    if not file.is_readable:
        facts.append("cannot be read")
    elif file.pictures and not file.language:
        facts.append("scanned")
    return ", ".join(filter(None, facts))


def _counted(counts: Counter[str]) -> str:
    return listed([f"{name} ({count:,})" for name, count in counts.most_common()])


def worded(faults: Iterable[FileFault]) -> Iterator[str]:
    """A sentence for each cause and for the files read in part."""
    by_cause: dict[tuple[str, bool], list[str]] = defaultdict(list)
    in_part: dict[bool, list[str]] = defaultdict(list)
    for name, cause, is_loss, is_partial in faults:
        if is_partial:
            in_part[is_loss].append(f"{name} ({cause})")
        else:
            by_cause[cause, is_loss].append(name)
    for (cause, is_loss), names in by_cause.items():
        verb = "Could not read" if is_loss else "Skipped"
        yield clean(f"{verb} {listed(names)}: {cause.rstrip('.')}.")
    for is_loss, names in in_part.items():
        verb = "Could not read all of" if is_loss else "Skipped part of"
        yield clean(f"{verb} {listed(names)}.")


def listed(names: Sequence[str], most: int = MOST_NAMED) -> str:
    first = ", ".join(names[:most])
    if rest := names[most:]:
        return f"{first} and {len(rest):,} more"
    return first
