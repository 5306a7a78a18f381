"""The report as Markdown, in which text from pages and models stays text."""

import re
from collections.abc import Iterable

from scout_agent.evidence.notes import Source
from scout_agent.evidence.report import Block, Heading, Prose, Report, Sentence, Table, runs

MARKUP = re.compile(r"[\\`*\[\]]|<(?=\S)|(?<!\w)_|_(?!\w)|~(?=~)|&(?=#?\w+;)")
LINE_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[#>|]|[-+=]+(?:\s|$)))")
PREFIXES = {"paragraph": "", "bullet": "- ", "numbered": "1. ", "quote": "> "}


def to_markdown(report: Report) -> str:
    parts = [f"# {escape(report.title)}"]
    if report.notice:
        parts.append(f"*{escape(report.notice)}*")
    listed = "\n".join(f"{n}. {_reference(s)}" for n, s in enumerate(report.sources, 1))
    parts += [render(report.blocks), f"## {escape(report.sources_heading)}", listed]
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
    flat = " ".join(text.split())
    return "".join(f"`{run}`" if code else MARKUP.sub(r"\\\g<0>", run) for run, code in runs(flat))


def describe(source: Source) -> str:
    """Where a source is from and how old it is."""
    seen = f"{'recalled, ' if source.origin == 'memory' else ''}read {source.retrieved}"
    return ", ".join(filter(None, (source.site, source.published, source.retrieved and seen)))


def _block(block: Block, position: int) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {escape(text)}"
        case Prose(sentences, kind):
            line = LINE_MARKER.sub(r"\1\\", " ".join(map(_sentence, sentences)))
            return PREFIXES[kind].replace("1", str(position)) + line
        case Table(header, rows):
            lines = [map(escape, header), ["---"] * len(header), *(map(_sentence, r) for r in rows)]
            cells = (" | ".join(cell.replace("|", r"\|") for cell in line) for line in lines)
            return "\n".join(f"| {line} |" for line in cells)


def _sentence(sentence: Sentence) -> str:
    words, stop = sentence.parts()
    marks = "".join(f"[{citation.n}]" for citation in sentence.citations)
    return f"{escape(words)} {marks}{stop}" if marks else escape(sentence.text)


def _reference(source: Source) -> str:
    line = f"{escape(source.title or source.site)} ({escape(describe(source))})"
    address = re.sub(r"[\s<>]", lambda sign: f"%{ord(sign[0]):02X}", source.url)
    return LINE_MARKER.sub(r"\1\\", line) + ("" if source.is_local else f" <{address}>")
