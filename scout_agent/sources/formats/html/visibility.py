"""Leave out what no reader can see; keep what a click or the page's own loading reveals."""

import re

from lxml import etree

from scout_agent.sources.formats.html.styles import Style, is_hiding
from scout_agent.sources.formats.html.tree import BLOCKS, Element, flat, names, remove

HIDING_CLASSES = {"hidden", "d-none", "is-hidden", "hide", "invisible", "katex-html", "sortkey"}
SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|table|grid)")
REVEALED = re.compile(
    r"(?<![a-z])(?:tabs?|tab-?(?:content|pane|panel)|panel?|collaps\w+|accordion|answer|faq|more"
    r"|paywall|spoiler|slide|toggle|expand\w*)(?![a-z])"
)
OFF_SCREEN = re.compile(r"(?:left|top|text-indent)\s*:\s*-(?:999|\d{4})")
MOTION = re.compile(r"transform|transition|animation|will-change|data-")
TARGETS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "popovertarget")
CONTROLS = etree.XPath(
    f"//*[{' or '.join(f'@{name}' for name in TARGETS)} or starts-with(@href, '#') or @onclick]"
)
TABS = etree.XPath("//*[@role='tabpanel' or contains(@class, 'tab-pane')]")
QUOTED_ID = re.compile(r"""["']#?([\w:-]{1,60})["']""")
LONGEST_LABEL = 120


class Visibility:
    """Made while the page still has its scripts, which name the parts that they reveal."""

    def __init__(self, tree: Element) -> None:
        self._tree = tree
        self._controls = {
            target: control for control in reversed(CONTROLS(tree)) for target in _targets(control)
        }
        self._is_scripted = tree.find(".//script") is not None
        scripts = " ".join(tree.xpath("//script[not(contains(@type, 'json'))]/text()"))
        self._scripted_ids = set(QUOTED_ID.findall(scripts))

    def apply(self, styles: dict[Element, Style]) -> None:
        length = len(flat(self._tree))
        revealed = []
        for element in [e for e, style in styles.items() if _is_hidden(e, style)]:
            if self._is_revealed(element) or self._is_the_page(element, length):
                revealed.append(element)
            else:
                _remove(element, styles.pop(element))
        self._label_panels([*TABS(self._tree), *revealed])

    def _is_revealed(self, element: Element) -> bool:
        if element.get("hidden") == "until-found" or element.get("role") == "tabpanel":
            return True
        if element.get("id") in self._controls or element.get("id") in self._scripted_ids:
            return True
        if "mathml" in names(element):  # the readable twin of a picture of a formula
            return True
        if self._is_scripted and REVEALED.search(names(element)):
            return True
        previous = element.getprevious()
        return element.tag in BLOCKS and previous is not None and _is_toggle(previous)

    def _is_the_page(self, element: Element, length: int) -> bool:
        """Sites hide their whole content until a script has finished loading."""
        if element.tag in ("html", "body"):
            return True
        is_wrapper = self._is_scripted and element.find(".//p") is not None
        return is_wrapper and len(flat(element)) > length / 2

    def _label_panels(self, panels: list[Element]) -> None:
        """A tab's label stands far from its panel, and says whom or what the panel is for."""
        by_id = {element.get("id"): element for element in self._tree.xpath("//*[@id]")}
        for panel in dict.fromkeys(panels):
            if panel.tag not in ("div", "section"):
                continue
            label = self._label(panel, by_id)
            if 0 < len(label) <= LONGEST_LABEL and not _follows(panel, label):
                _add_label(panel, label)

    def _label(self, panel: Element, by_id: dict[str, Element]) -> str:
        controls = (
            by_id.get(panel.get("aria-labelledby")),
            self._controls.get(panel.get("id")),
            *panel.xpath("preceding-sibling::*[1][self::button]"),
        )
        labels = (flat(control) for control in controls if control is not None)
        return str(next(labels, panel.get("aria-label", "")))


def _is_hidden(element: Element, style: Style) -> bool:
    if element.get("hidden") is not None or OFF_SCREEN.search(element.get("style", "")):
        return True
    if style and is_hiding(_lasting(element, style)):
        return True
    classes = element.get("class", "")
    is_named_hidden = not HIDING_CLASSES.isdisjoint(classes.split()) and "display" not in style
    return is_named_hidden and not SHOWN_ON_WIDE_SCREENS.search(classes)


def _lasting(element: Element, style: Style) -> Style:
    style = dict(style)
    if "opacity" in style and _fades_in(element):
        del style["opacity"]
    if len(element):  # a box of no size closes the gaps between children that have their own
        style.pop("font-size", None)
    return style


def _fades_in(element: Element) -> bool:
    motion = f"{element.get('style', '')} {' '.join(element.keys())}"
    return bool(MOTION.search(motion)) or next(element.iterdescendants(*BLOCKS), None) is not None


def _remove(element: Element, style: Style) -> None:
    if element.tag in ("td", "th") and style.get("visibility") == "hidden":
        element.text = ""  # an invisible cell still takes up its column
        del element[:]
    else:
        remove(element)


def _targets(control: Element) -> list[str]:
    written = " ".join(control.get(name, "") for name in (*TARGETS, "href"))
    return [*written.replace("#", " ").split(), *QUOTED_ID.findall(control.get("onclick", ""))]


def _is_toggle(element: Element) -> bool:
    return bool(element.xpath("self::button | (. | *)[@aria-expanded or @onclick]"))


def _follows(panel: Element, label: str) -> bool:
    previous = panel.getprevious()
    if previous is None or flat(previous) != label:
        return False
    return previous.tag in BLOCKS or label.endswith("?")  # such a button is kept where it is


def _add_label(panel: Element, label: str) -> None:
    term = panel.makeelement("h6")
    term.text, term.tail, panel.text = label, panel.text, None
    panel.set("data-panel", "")
    panel.insert(0, term)
    panel.append(panel.makeelement("hr", {"data-ends-term": ""}))
