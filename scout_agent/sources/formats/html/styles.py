"""The styles that change what a page says, from its style sheets and attributes.

Only selectors of tags, classes and ids are followed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product

from scout_agent.sources.formats.html.tree import Element

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|opacity|font-size|vertical-align|text-decoration|font-weight"
    r"|color|margin|padding|float|position|top)(?:-line|-left|-right)?\s*:\s*([^;!]*)"
)
PLAIN_SELECTOR = re.compile(r"[\w\s.#>-]+")
ALWAYS = re.compile(r"\s*@(?:layer\b|media\s+(?:only\s+)?(?:screen|all)\s*$)")
NAME = re.compile(r"[.#]?[\w-]+")
HIDING = {"display": "none", "visibility": "hidden", "opacity": "0", "font-size": "0"}
MOST_RULES_A_NAME, FARTHEST_ANCESTOR = 30, 20

Style = dict[str, str]


@dataclass(frozen=True)
class Rule:
    own: frozenset[str]  # the tag, classes and id that the element must have
    inherited: frozenset[str]  # those that its ancestors must have between them
    style: Style


class Styles:
    def __init__(self, tree: Element, linked: Sequence[str]) -> None:
        self._rules = defaultdict[str, list[Rule]](list)
        # What some rule shows, on a click, a hover or a wide screen, is not hidden by another.
        self._shown: set[tuple[str, str]] = set()
        self._of_ancestors: dict[Element, frozenset[str]] = {}
        own = tree.xpath("//style[not(@media='print') and not(ancestor::noscript)]/text()")
        for sheet in (*linked, *own):
            for selector, style, is_conditional in _rules(sheet):
                self._add(selector, style, is_conditional)

    def _add(self, selector: str, style: Style, is_conditional: bool) -> None:
        *outer, last = selector.replace(">", " ").split() or [""]
        own = NAME.findall(last)
        named = [part for part in own if part[0] in ".#"]
        showing = [name for name in style.keys() & HIDING.keys() if not _hides(name, style[name])]
        self._shown.update(product(named, showing))
        if not named or is_conditional or not PLAIN_SELECTOR.fullmatch(selector):
            return
        if len(rules := self._rules[named[-1]]) < MOST_RULES_A_NAME:
            rules.append(Rule(frozenset(own), frozenset(NAME.findall(" ".join(outer))), style))

    def of(self, element: Element) -> Style:
        inline = element.get("style")
        style = self._from_sheets(element) if self._rules else {}
        return style | _declared(inline) if inline else style

    def _from_sheets(self, element: Element) -> Style:
        own = _selectors(element)
        rules = [rule for name in own if name in self._rules for rule in self._rules[name]]
        if not rules:
            return {}
        style: Style = {}
        for rule in rules:
            if rule.own.issubset(own) and (
                not rule.inherited or rule.inherited <= self._inherited(element)
            ):
                style.update(rule.style)
        for name in style.keys() & HIDING.keys():
            if any((part, name) in self._shown for part in own):
                del style[name]
        # A sheet's transparent or sizeless box is nearly always animation or layout.
        style.pop("opacity", None)
        style.pop("font-size", None)
        return style

    def _inherited(self, element: Element) -> frozenset[str]:
        """The tags, classes and ids of the element's nearer ancestors."""
        parent = element.getparent()
        if parent not in self._of_ancestors:
            ancestors = islice(element.iterancestors(), FARTHEST_ANCESTOR)
            self._of_ancestors[parent] = frozenset(chain.from_iterable(map(_selectors, ancestors)))
        return self._of_ancestors[parent]


def is_hiding(style: Style) -> bool:
    return any(_hides(name, style[name]) for name in style.keys() & HIDING.keys())


def _hides(name: str, value: str) -> bool:
    return value.removesuffix("px") == HIDING[name]


def _rules(sheet: str) -> Iterator[tuple[str, Style, bool]]:
    """Each selector with its style, and whether it holds only on some screens, or in print."""
    opened: list[str] = []
    for text, brace in BRACE.findall(COMMENT.sub("", sheet)):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors = opened.pop()
            if style := _declared(text):
                for selector in selectors.split(","):
                    yield selector, style, not all(map(ALWAYS.match, opened))


def _declared(declarations: str) -> Style:
    return {name: value.strip() for name, value in DECLARATION.findall(declarations.lower())}


def _selectors(element: Element) -> list[str]:
    classes = (f".{name}" for name in element.get("class", "").split())
    return [element.tag, *classes, f"#{element.get('id', '')}"]
