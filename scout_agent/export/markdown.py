"""The report as Markdown, in which text from pages and models stays text."""

import re
from collections.abc import Iterable
from textwrap import indent
from urllib.parse import quote

from scout_agent.export.privacy import report_of
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Code, Drawn, Heading, Prose, Statement, Table, runs
from scout_agent.report.evidence import Source
from scout_agent.report.labels import labels_for
from scout_agent.report.report import Report

MARKUP = re.compile(r"[\\`*\[\]]|<(?! )|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<! )~|&(?=#?\w+;)")
LINE_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[#>|]|[-+=]+(?:\s|$)))")
PREFIXES = {"paragraph": "", "bullet": "- ", "quote": "> "}
SIGNATURE = "<!-- Written by Scout -->"  # so that no mission takes a report for evidence


def to_bytes(state: AgentState) -> bytes:
    return to_markdown(report_of(state)).encode()


def to_markdown(report: Report) -> str:
    parts = [_heading(report.title, 1)]
    if notice := escape(report.notice):
        parts.append(f"*{notice}*")
    heading = report.sources_heading or labels_for(report.language).sources
    listed = "\n".join(f"{n}. {_reference(s)}" for n, s in enumerate(report.sources, 1))
    parts += [render(report.blocks), _heading(heading, 2), listed, SIGNATURE]
    return "\n\n".join(parts) + "\n"


def render(blocks: Iterable[Drawn]) -> str:
    text, previous = "", ""
    for block in blocks:
        is_tight = previous in ("bullet", "numbered") and block.kind == previous
        text += ("\n" if is_tight else "\n\n") + _block(block)
        previous = block.kind
    return text.lstrip("\n")


def escape(text: str) -> str:
    escaped, after_code = "", False
    for run, code in runs(" ".join(text.split())):
        if not code:
            escaped += MARKUP.sub(r"\\\g<0>", run)
        elif after_code:  # two spans that touch would read as one with backticks inside
            escaped = f"{escaped[:-1]}{run}`"
        else:
            escaped += f"`{run}`"
        after_code = code
    return escaped


def link_to(source: Source) -> str:
    """The source's address if it is safe to follow, which only http(s) ones are."""
    if not source.url.lower().startswith(("http://", "https://")):
        return ""
    return quote(source.url, safe="%/:?#[]@!$&'()*+,;=", errors="replace")


def describe(source: Source) -> str:
    """Where a source is from and how old it is."""
    seen = f"{'recalled, ' if source.origin == 'memory' else ''}read {source.retrieved}"
    return ", ".join(filter(None, (source.site, source.published, source.retrieved and seen)))


def _heading(text: str, level: int) -> str:
    # Markdown drops the number signs that end a heading.
    return "#" * level + re.sub(r" (#+)$", r" \\\1", f" {escape(text)}")


def _block(block: Drawn) -> str:
    match block:
        case Heading(text, level):
            return _heading(text, level)
        case Prose(statements, kind, depth, number):
            line = LINE_MARKER.sub(r"\1\\", " ".join(map(_sentence, statements)).strip())
            return "    " * depth + PREFIXES.get(kind, f"{number}. ") + line
        case Code(statement, language, origin, depth):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", statement.text))])
            marks = "".join(f"[{citation.n}]" for citation in statement.citations)
            caption = f"From {marks}" if origin == "quoted" else f"Written from {marks}, not run"
            return indent(
                f"{fence}{language}\n{statement.text}\n{fence}\n*{caption}*", "    " * depth
            )
        case Table(header, rows):
            lines = [
                map(_sentence, header),
                ["---"] * len(header),
                *(map(_sentence, r) for r in rows),
            ]
            cells = (" | ".join(cell.replace("|", r"\|") for cell in line) for line in lines)
            return "\n".join(f"| {line} |" for line in cells)


def _sentence(sentence: Statement) -> str:
    words, stop = sentence.parts()
    marks = "".join(f"[{citation.n}]" for citation in sentence.citations)
    if sentence.kind == "reasoning":
        numbers = sorted({c.n for premise in sentence.premises for c in premise.citations})
        marks = f"[† {', '.join(map(str, numbers))}]" if numbers else "[†]"
    if marks and not words.strip():  # "[1]:" at the start of a line would define a link
        marks = f"\\{marks}"
    return f"{escape(words)} {marks}{stop}" if marks else escape(sentence.text)


def _reference(source: Source) -> str:
    line = f"{escape(source.title or source.site)} ({escape(describe(source))})"
    address = link_to(source)
    return LINE_MARKER.sub(r"\1\\", line.strip()) + (address and f" <{address}>")
