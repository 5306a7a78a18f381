"""Take the footnotes and the numbered source list out of anyone's Markdown report."""

import re
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

LABELLED = re.compile(
    r" {0,3}(?:[-*+] +)?\\?[\[【](\^[^\]\s]{1,40}|\d{1,3})\\?[\]】][:.]?\s*(\S.*)"
)
NUMBERED = re.compile(r" {0,3}(\d{1,3})\\?[.)] +(\S.*)")
SOURCES_HEADING = re.compile(
    r"[#*_ ]*(?:\d+\. )?(?:sources?(?: cited| used)?|references?|citations?|works cited"
    r"|bibliography|footnotes|endnotes|quellen|fuentes|स्रोत|संदर्भ|参考文献|参考资料|来源)[:：*_ ]*",
    re.IGNORECASE,
)
FENCE = re.compile(r" {0,3}(?:```|~~~)")
WEB_ADDRESS = re.compile(
    r"https?://(?:[^\s<>()\[\]`\"，。\ue000-\ue003]|\([^\s()]*\))+(?<![.,;:!?'*])"
)
DOCUMENT = r"\.(?:md|markdown|mdx|txt|text|rst|x?html?|pdf)"
# Scout's own reports give a local document as "Title (name.pdf, read 2027-01-01)".
FILE_NAME = re.compile(
    rf"\(((?:[^()]|\([^()]{{0,50}}\)){{1,200}}?{DOCUMENT})(?:, [^()]*)?\)$"
    rf"|(?<![^\s`])([^\s`]{{1,200}}{DOCUMENT})\b",
    re.I,
)


def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # file: links count too
    return parser


def split_references(markdown: str) -> tuple[str, dict[str, str]]:
    """The report with those lines blank, and each label's address: empty if it gives none."""
    lines, parser = markdown.split("\n"), markdown_parser()
    entries: dict[str, str] = {}
    listing = _source_list(lines)
    fenced, label = False, ""
    for number, line in enumerate(lines):
        fenced ^= bool(FENCE.match(line))
        entry = None if fenced else LABELLED.match(line)
        if entry and not (number in listing or "]:" in line[:48] or WEB_ADDRESS.search(line)):
            entry = entry if FILE_NAME.search(line) else None
        if entry := entry or (NUMBERED.match(line) if number in listing else None):
            label = entry[1]
            if label in entries and number in listing and label.isdecimal():
                label = str(len(entries) + 1)  # a list may number every item "1."
            entries[label] = entry[2]
        elif label and (line.startswith(("  ", "\t", "http", "<http")) or not line.strip()):
            entries[label] += f" {line.strip()}" if len(entries[label]) < 2000 else ""
        else:
            label = ""
        if label or (number in listing and not re.match(r" {0,3}\[.*\]:", line)):
            lines[number] = ""
    addresses = {label: _address(text.strip(), parser) for label, text in entries.items()}
    return "\n".join(lines), addresses


def _source_list(lines: list[str]) -> set[int]:
    """The lines under a heading such as "Sources", or else of a closing numbered list."""
    listing, inside = set(), False
    for number, line in enumerate(lines):
        if len(line) < 60 and SOURCES_HEADING.fullmatch(line):
            inside = True
        elif line.startswith("#"):
            inside = False
        if inside:
            listing.add(number)
    if any(NUMBERED.match(lines[n]) or LABELLED.match(lines[n]) for n in listing):
        return listing
    start = len(lines)
    while start and (NUMBERED.match(lines[start - 1]) or not lines[start - 1][:1].strip()):
        start -= 1
    items = [line for line in lines[start:] if NUMBERED.match(line)]
    addressed = sum(
        bool(WEB_ADDRESS.search(item) or FILE_NAME.search(item) or "](" in item) for item in items
    )
    cited = re.search(r"\[\d{1,3}\\?[\],](?![(:])|<sup>", "\n".join(lines[:start]))
    return listing | set(range(start, len(lines)) if cited and 2 * addressed >= len(items) else ())


def _address(entry: str, parser: MarkdownIt) -> str:
    if plain := re.match(rf"<([^<>]+{DOCUMENT})>|((?:file:|\.{{0,2}}/)\S+)", entry):
        return plain[1] or plain[2]
    tokens: list[Token] = parser.parseInline(entry)[0].children or []
    links = [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]
    if links := [link for link in links if not link.startswith("#")]:
        return links[0]
    text = "".join(token.content for token in tokens)
    if found := WEB_ADDRESS.search(text) or re.search(r"file:///\S+", text):
        return found[0]
    names = [name for found in FILE_NAME.findall(text) for name in found if name]
    return quote(names[-1]) if names else ""
