"""What was pasted into a message is parted from what was typed, and kept as a private file."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from scout_agent.memory.local import save

FENCED = re.compile(r'^(```|""")[\w-]*[ \t]*\n(.*?)\n\1[ \t]*$', re.MULTILINE | re.DOTALL)
QUOTED = re.compile(r"(?:^>.*\n?)+", re.MULTILINE)
LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)])\s|[^\d.,:?!]{1,40}$")  # marked, or a bare name
THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{2,3})+(?![\d,])")
RULE = re.compile(r"[\s|:-]+")
NUMBER = re.compile(r"\W?[\d.]+%?")
# A message of several lines that goes beyond either is taken to hold pasted text.
TYPED_LINES, LONGEST_TYPED = 4, 400
GAP = re.compile(r"(?<=[^\s.?!]) {2,}(?=\S)")  # between columns that are lined up with spaces
Rows = list[list[str]]


def without_tables(message: str) -> tuple[str, list[str]]:
    """The message's other lines, and its tables."""
    typed, tables, lines, start = [], [], message.splitlines(), 0
    while start < len(lines):
        end = _end_of_rows(lines, start)
        text = "\n".join(lines[start:end])
        if _rows(text):
            tables.append(text)
        else:
            typed.append(text)
        start = end
    if not tables:
        return message, []
    return re.sub(r"^```\w*\n```$", "", "\n".join(typed), flags=re.MULTILINE).strip(), tables


def without_pasted(message: str) -> tuple[str, list[str]]:
    """What a turn asks, and the tables, fenced or quoted blocks and long text that came with it."""
    message = "\n".join(message.splitlines()).strip("\n")
    if "\n" not in message:
        return message, []
    pasted = [fenced[2] for fenced in FENCED.finditer(message)]
    message = FENCED.sub("", message)
    pasted += [re.sub(r"(?m)^> ?", "", quoted) for quoted in QUOTED.findall(message)]
    message, tables = without_tables(QUOTED.sub("", message))
    typed, prose = _without_prose(message.strip(), is_introduced=bool(pasted or tables))
    return typed, [*pasted, *tables, *filter(None, [prose])]


def store(texts: Iterable[str], folder: Path, earlier: Sequence[str]) -> list[str]:
    """Each text as a file in `folder`, numbered on from those among the `earlier` documents."""
    names, paths = {Path(path).stem for path in earlier}, []
    for text in texts:
        stem, suffix = "Pasted text", ".txt"
        if rows := _rows(text):
            table = io.StringIO()
            csv.writer(table).writerows(rows)
            stem, suffix, text = "Pasted table", ".csv", table.getvalue()
        name = next(name for n in count(1) if (name := f"{stem} {n}") not in names)
        names.add(name)
        save(file := folder / f"{name}{suffix}", text.encode(errors="replace"))
        paths.append(str(file))
    return paths


def _without_prose(message: str, is_introduced: bool) -> tuple[str, str]:
    """The request stands on the first line or the last. A list after it is part of it."""
    first, *rest = lines = message.splitlines() or [""]
    if all(LIST_ITEM.match(line) for line in rest if line.strip()):
        return message, ""
    introduces = first.rstrip().endswith(":") and not is_introduced
    if not introduces and len(rest) <= TYPED_LINES and len(message) <= LONGEST_TYPED:
        return message, ""
    opens = introduces or _stands_apart(lines) or first.rstrip().endswith("?")
    opens = opens and len(first) <= LONGEST_TYPED and not first.rstrip().endswith(",")
    closes = _stands_apart(lines[::-1]) and any(rest[:-1])
    # After an opening request, a last line is most likely the end of what was pasted.
    if opens and not (first.rstrip().endswith((":", ".")) and lines[-1].endswith("?")):
        closes = False
    start, end = int(opens), len(lines) - closes
    return "\n".join(lines[:start] + lines[end:]), "\n".join(lines[start:end]).strip()


def _stands_apart(lines: Sequence[str]) -> bool:
    return len(lines[0]) <= LONGEST_TYPED and not lines[1].strip()


def _end_of_rows(lines: Sequence[str], start: int) -> int:
    """Two lines that are parted alike begin a table, whose later cells may hold anything."""
    separator, end = _separator(lines[start]), start + 1
    while separator and end < len(lines):
        line = lines[end]
        goes_on = end > start + 1 and separator in line and not line.rstrip().endswith("?")
        if not (goes_on or _separator(line) == separator):
            break
        end += 1
    return end


def _separator(line: str) -> str:
    """What parts the line's cells, should it be a table's row."""
    if line.lstrip().startswith("|") or " | " in line or re.fullmatch(r"[\s:-]+\|[\s|:-]+", line):
        return "|"
    if re.search(r"\S\t|\t\S.*\t", line) or GAP.search(line):
        return "\t"
    if " " in line:
        line = THOUSANDS.sub("", line)
    if found := re.search(r";(?=\S)", line) or re.search(r",(?=\S)", line):
        return found[0]
    return ", " if ", " in line and not line.rstrip().endswith((".", "?", ":", ",")) else ""


def _rows(text: str) -> Rows:
    """The cells of a text that is one table; otherwise nothing."""
    lines = text.strip("\n").splitlines()
    if len(lines) < 2 or _end_of_rows(lines, 0) < len(lines):
        return []
    separator = _separator(lines[0])
    if separator == "\t" and "\t" not in text:
        lines = [GAP.sub("\t", line) for line in lines]
    if separator == "|":
        lines = [
            line.strip().removeprefix("|").removesuffix("|")
            for line in lines
            if not RULE.fullmatch(line)
        ]
    try:
        cells = csv.reader(lines, delimiter=separator[0], skipinitialspace=True, strict=True)
        rows = [[cell.strip() for cell in row] for row in cells]
    except csv.Error:
        rows = [[cell.strip() for cell in line.split(separator[0])] for line in lines]
    if separator in "|\t":
        return rows
    # Prose and code have commas too, but seldom the same number on most lines, or figures between.
    alike = [row for row in rows[1:] if len(row) == len(rows[0])]
    has_figures = any(all(map(NUMBER.fullmatch, column)) for column in zip(*alike, strict=True))
    return rows if 2 * len(alike) >= len(rows) and (separator != ", " or has_figures) else []
