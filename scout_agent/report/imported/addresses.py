"""The address that an entry of a source list gives: a link, a DOI, an arXiv id or a file."""

import re
from functools import cache
from urllib.parse import quote

from markdown_it import MarkdownIt

WEB_ADDRESS = re.compile(
    r"https?://(?:[^\s<>()\[\]`\"，。\ue000-\ue003]|\([^\s()]*\))+(?<![.,;:!?'*])"
)
DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[^\s\"<>.,;)*]")
ARXIV = re.compile(r"\barXiv: ?(\d{4}\.\d{4,5}(?:v\d+)?)", re.IGNORECASE)
DOCUMENT = (
    r"\.(?:md|markdown|mdx|txt|text|rst|x?html?|pdf|docx|xlsx|pptx|od[tsp]|rtf|epub|[ct]sv|eml)"
)
FILE_NAME = re.compile(
    rf"\((?:[^()]{{0,200}}; )?((?:[^()]|\([^()]{{0,50}}\)){{1,200}}?{DOCUMENT})"
    r"(?:, [^()]*)?\)(?=$| [(·])"
    rf"|(?<![^\s`])([^\s`]{{1,200}}{DOCUMENT})\b",
    re.IGNORECASE,
)
# Scout's own reports give a local file of any kind before the day on which it was read:
# "Title (page 4; name.pdf, read 2027-01-01)", "Title · name.pdf · read 2027-01-01", or as title.
ANY_NAME = r"((?:[^();·]|\([^()]{0,50}\)){1,200}?\.[A-Za-z]\w{0,9})"
DAY = r"\d{4}-\d\d-\d\d"
DATED_FILE = re.compile(
    rf"(?:\(|; | · ){ANY_NAME}(?=(?:,| ·) [^();]{{0,80}}{DAY})|^{ANY_NAME}(?= [(·].*{DAY})"
)
# The result of a query names a file and its number of rows, but does not stand in that file.
QUERIED = re.compile(r"\.\w+(?:,| ·) [^:·()]{1,80}: [\d,]+\)?$")


class _AnyLink(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Links are only read here, never drawn, so `file:` ones count too."""
        return True


@cache
def markdown_parser() -> MarkdownIt:
    return _AnyLink("commonmark").enable(["table", "strikethrough"]).disable("text_join")


def address_in(entry: str) -> str:
    """Empty if it gives none."""
    if plain := re.match(rf"<([^<>]+{DOCUMENT})>|((?:file:|\.{{0,2}}/)\S+)", entry):
        return plain[1] or plain[2]
    tokens = markdown_parser().parseInline(entry)[0].children or []
    for token in tokens:
        if token.type == "link_open" and not str(token.attrs["href"]).startswith("#"):
            return str(token.attrs["href"])
    return _written_address("".join(token.content for token in tokens))


def _written_address(text: str) -> str:
    if found := WEB_ADDRESS.search(text) or re.search(r"file:///\S+", text):
        return found[0]
    if found := DOI.search(text):
        return f"https://doi.org/{found[0]}"
    if found := ARXIV.search(text):
        return f"https://arxiv.org/abs/{found[1]}"
    return "" if QUERIED.search(text.strip()) else quote(file_named(text))


def file_named(text: str) -> str:
    """The last, since a title or a place such as "attachment a.pdf" may name another file."""
    found = DATED_FILE.findall(text) or FILE_NAME.findall(text)
    return "".join(found[-1]) if found else ""
