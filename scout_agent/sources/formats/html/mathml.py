"""A MathML formula on one line."""

import re

from scout_agent.sources.formats.html.tree import Element
from scout_agent.sources.formats.marks import lowered, raised

INVISIBLE_OPERATORS = str.maketrans("\u2061\u2062\u2063\u2064", "    ")
JOINERS = {"mtable": "; ", "mtr": ", ", "mmultiscripts": " "}


def formula(element: Element) -> str:
    tag = element.tag.rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if tag == "mspace":
        return " "
    if not len(element):
        return str(element.text or "").strip().translate(INVISIBLE_OPERATORS)
    parts = [formula(child) for child in element]
    return _arranged(tag, parts) or _joined(parts, JOINERS.get(tag, ""))


def _arranged(tag: str, parts: list[str]) -> str:
    match tag, parts:
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case (("msup" | "mover"), [base, above]):
            return _grouped(base) + raised(above)
        case (("msub" | "munder"), [base, below]):
            return base + lowered(below)
        case (("msubsup" | "munderover"), [base, below, above]):
            return base + lowered(below) + raised(above)
        case "mroot", [base, degree]:
            return f"{raised(degree)}√{_grouped(base)}"
        case "msqrt", _:
            return f"√{_grouped(_joined(parts, ''))}"
        case "mfenced", _:
            return f"({', '.join(parts)})"
    return ""


def _grouped(part: str) -> str:
    return part if re.fullmatch(r"[\w.,]*|.|\([^()]*\)", part) else f"({part})"


def _joined(parts: list[str], joiner: str) -> str:
    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces:
            would_fuse = pieces[-1][-1].isdecimal() and part[0].isdecimal()
            pieces.append(joiner or (" " if would_fuse else ""))
        pieces.append(part)
    return "".join(pieces)
