"""Code as tokens of a few kinds, which each format gives a colour."""

from pygments import token
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from scout_agent.export.elements import Tokens

KINDS = {
    token.Comment: "comment",
    token.Keyword: "keyword",
    token.String: "string",
    token.Number: "number",
    token.Name.Builtin: "function",
    token.Name.Function: "function",
    token.Name.Tag: "function",
    token.Name.Attribute: "function",
}
COLOURS = {
    "comment": "6b655a",
    "keyword": "8a3a86",
    "string": "26703c",
    "number": "8a5a00",
    "function": "1d5c9e",
}
LONGEST = 20_000  # characters; some lexers take quadratic time, so longer code stays plain


def highlight(code: str, language: str) -> Tokens:
    plain = [(code, "")]
    if len(code) > LONGEST:
        return plain
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return plain
    tokens = [
        (text, next((name for family, name in KINDS.items() if family in kind.split()), ""))
        for kind, text in lexer.get_tokens(f"{code}\n")
        if text
    ]
    # A lexer may tidy its input, and what is copied must be what was checked.
    if "".join(text for text, _ in tokens) != f"{code}\n":
        return plain
    text, kind = tokens.pop()
    return [*tokens, (text.removesuffix("\n"), kind)]
