"""The report as Markdown, in which text from pages and models stays text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from scout_agent.report.blocks import Block, Heading, Prose, Report, Sentence, Table, runs
from scout_agent.report.evidence import Source

MARKUP = re.compile(r"[\\`*\[\]]|<(?! )|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<! )~|&(?=#?\w+;)")
LINE_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[#>|]|[-+=]+(?:\s|$)))")
PREFIXES = {"paragraph": "", "bullet": "- ", "numbered": "1. ", "quote": "> "}


def to_markdown(report: Report) -> str:
    parts = [_heading(report.title, 1)]
    if notice := escape(report.notice):
        parts.append(f"*{notice}*")
    listed = "\n".join(f"{n}. {_reference(s)}" for n, s in enumerate(report.sources, 1))
    parts += [render(report.blocks), _heading(report.sources_heading, 2), listed]
    return "\n\n".join(parts) + "\n"


def render(blocks: Iterable[Block]) -> str:
    text, previous, count = "", "", 0
    for block in blocks:
        count = count + 1 if block.kind == previous else 1
        tight = count > 1 and block.kind in ("bullet", "numbered")
        text += ("\n" if tight else "\n\n") + _block(block, count)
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


def _block(block: Block, position: int) -> str:
    match block:
        case Heading(text, level):
            return _heading(text, level)
        case Prose(sentences, kind):
            line = LINE_MARKER.sub(r"\1\\", " ".join(map(_sentence, sentences)).strip())
            return PREFIXES[kind].replace("1", str(position)) + line
        case Table(header, rows):
            lines = [map(escape, header), ["---"] * len(header), *(map(_sentence, r) for r in rows)]
            cells = (" | ".join(cell.replace("|", r"\|") for cell in line) for line in lines)
            return "\n".join(f"| {line} |" for line in cells)


def _sentence(sentence: Sentence) -> str:
    words, stop = sentence.parts()
    marks = "".join(f"[{citation.n}]" for citation in sentence.citations)
    if marks and not words.strip():  # "[1]:" at the start of a line would define a link
        marks = f"\\{marks}"
    return f"{escape(words)} {marks}{stop}" if marks else escape(sentence.text)


def _reference(source: Source) -> str:
    line = f"{escape(source.title or source.site)} ({escape(describe(source))})"
    address = link_to(source)
    return LINE_MARKER.sub(r"\1\\", line.strip()) + (address and f" <{address}>")
