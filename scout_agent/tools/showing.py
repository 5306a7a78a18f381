"""Passages as a model is shown them: under their sources, each with its label."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from scout_agent.report.evidence import Source
from scout_agent.sources.store import Label, SourceStore


def laid_out(
    labels: Sequence[Label], store: SourceStore, sources: Mapping[int, Source], prefix: str = ""
) -> str:
    """In the order of each page. Words that another source has just shown are not repeated."""
    order = {source: n for n, source in enumerate(dict.fromkeys(label.source for label in labels))}

    def place(label: Label) -> tuple[bool, int, int]:
        return label.source in store.reprint_of, order[label.source], label.passage

    lines, told = [], dict[str, Label]()
    for number, group in groupby(sorted(set(labels), key=place), lambda label: label.source):
        lines += ["", f"Source {number}: {byline(sources[number])}"]
        for context, within in groupby(group, lambda label: store.passage(label).context):
            if context:
                lines.append(f"§ {context}")
            for label in within:
                text = store.passage(label).text
                first = told.setdefault(text, label)
                if first.source != number:
                    text = f"(the words of {prefix}{first})"
                lines.append(f"[{prefix}{label}] {text}")
    return "\n".join(lines).strip()


def byline(source: Source) -> str:
    about = [source.site, *source.metadata.caveats]
    if source.published:
        about.append(f"published {source.published}")
    if source.metadata.archived:
        about.append(f"as archived on {source.metadata.archived}")
    if source.origin == "memory":
        about.append(f"recalled, read on {source.retrieved}")
    return f"{source.title} ({', '.join(about)})"
