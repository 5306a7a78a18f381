"""Markdown as it is rendered, except that no sign is lost from between two figures."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File
from scout_agent.sources.formats.html.blocks import Block, as_text, fragment_blocks, links_of
from scout_agent.sources.formats.html.tree import HEADINGS

FRONT_MATTER = re.compile(
    r"""\A(?:---|\+\+\+) *\n((?:#.*\n|\n)*+[\w"'][^\n:=]{0,60}[:=].*\n(?:.*\n){0,300}?)"""
    r"(?:---|\+\+\+|\.\.\.) *(?:\n|\Z)"
)
PROPERTY = re.compile(r"^[^\s#].*(?:\n[ \t-].*)*", re.MULTILINE)
FIELD = re.compile(r"""^(title|date) ?[:=] *["']?(.*?)["']?$""", re.MULTILINE)
STYLING_TAG = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|br|su[bp]|span|img|kbd|code|small|del|ins|strike|mark)\b|<!--", re.I
)
OPERAND_END, OPERAND_START = re.compile(r"[A-Za-z0-9)%]$"), re.compile(r"[A-Za-z0-9(]")


def read(file: File) -> Document:
    front = FRONT_MATTER.match(file.text)
    fields = dict(FIELD.findall(front[1])) if front else {}
    blocks = markdown_blocks(file.text[front.end() if front else 0 :])
    text = "\n\n".join(filter(None, [_properties(front[1]) if front else "", as_text(blocks)]))
    title = fields.get("title") or next((b.text for b in blocks[:5] if b.tag in HEADINGS), "")
    date = re.match(r"\d{4}-\d\d-\d\d", fields.get("date", ""))
    return Document(title, text, date[0] if date else "", links_of(blocks, file.url))


def _properties(front_matter: str) -> str:
    """Such as a note's status and budget, as a list. Its title is the document's already."""
    entries = (" ".join(entry.split()) for entry in PROPERTY.findall(front_matter))
    return "\n".join(f"- {entry}" for entry in entries if not entry.startswith("title:"))


def markdown_blocks(source: str) -> list[Block]:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(source)
    for block in tokens:
        _keep_literal_signs(block.children or [])
    return fragment_blocks(parser.renderer.render(tokens, parser.options, {}))


def _keep_literal_signs(tokens: list[Token]) -> None:
    """`List<String>` is no tag, and the stars in 20*30*40 are no emphasis."""
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.type == "html_inline" and not STYLING_TAG.match(token.content):
            token.content = escape(token.content)
        elif token.type in ("em_open", "strong_open"):
            opened.append(index)
        elif token.type in ("em_close", "strong_close"):
            pair = opened.pop(), index
            if any(_is_operator(tokens, at) for at in pair):
                for at in pair:
                    tokens[at] = Token("text", "", 0, content=tokens[at].markup)


def _is_operator(tokens: list[Token], index: int) -> bool:
    if index in (0, len(tokens) - 1):
        return False
    before, after = tokens[index - 1].content[-1:], tokens[index + 1].content[:1]
    if not OPERAND_END.match(before) or not OPERAND_START.match(after):
        return False
    return tokens[index].markup == "*" or after.isdigit()
