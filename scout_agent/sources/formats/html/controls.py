"""Buttons, form fields and icons, as the words that a reader takes from them."""

import re

from lxml import etree

from scout_agent.sources.formats.html.tree import (
    HEADINGS,
    Element,
    flat,
    names,
    remove,
    replace_with,
    text_after,
    text_before,
)

FILLED_FORM = "data-filled-form"
FORM_WITH_CHOICES = "data-form-with-choices"  # which may be only a menu's defaults
NEVER_SHOWN = ("hidden", "password", "submit", "reset", "button", "image", "file", "search")
CHOICES = ("checkbox", "radio")
SEARCH_OR_COMMENT = re.compile(r"search|such|comment|newsletter|subscri|login")
LABELS = etree.XPath("(descendant-or-self::*/@*[name()='aria-label' or name()='alt']|.//title)")
ICON_MEANINGS = {
    "✗": re.compile(r"(?<![a-z])(?:times|xmark|cross|close|no|x|unchecked)(?![a-z])"),
    "✓": re.compile(r"(?<![a-z])(?:check|checkmark|tick|yes)(?![a-z])"),
}
LONGEST_LABEL, LONGEST_VALUE = 100, 15


def spell_out_controls(tree: Element) -> None:
    for table in list(tree.iter("table")):
        # Without a header it may be a gallery, whose pictures are no values.
        has_header = table.xpath("thead or tr/th or */tr/th or (tr|*/tr)[1][not(.//img)]")
        longest = LONGEST_LABEL if has_header else LONGEST_VALUE
        for cell in table.xpath("(tr|*/tr)/*[*][not(normalize-space(text()))]"):
            _name_icons(cell, longest)
    for picture in list(tree.iter("img", "svg")):
        label = _label(picture)
        if 0 < len(label) <= LONGEST_LABEL and _is_mid_sentence(picture):
            replace_with(picture, f" {label} ")
    etree.strip_elements(tree, "svg", "title", "datalist", with_tail=False)
    for button in list(tree.iter("button")):
        if _is_content(button):
            button.tag = "data"  # trafilatura would drop a button
        else:
            remove(button)
    _fill_fields(tree)


def _is_mid_sentence(element: Element) -> bool:
    before = text_before(element).rstrip()
    return bool(before) and before[-1] not in ".!?" and bool(text_after(element))


def _is_content(button: Element) -> bool:
    """Words of a sentence, a heading or a question; not a "Share" or "Copy" beside them."""
    parent = button.getparent()
    if parent is None or button.xpath("ancestor::pre"):
        return False
    if parent.tag in (*HEADINGS, "dt", "summary", "th", "td") or flat(button).endswith("?"):
        return True
    previous = button.getprevious()
    before = parent.text if previous is None else previous.tail
    has_words_beside = f"{before or ''}{button.tail or ''}".strip()
    return bool(has_words_beside) or (parent.tag in ("p", "span") and _is_mid_sentence(button))


def _name_icons(cell: Element, longest: int) -> None:
    """A cell that holds only a tick or a cross would otherwise be read as empty."""
    if cell.xpath(".//text()[normalize-space()][not(ancestor::svg)] | .//input | .//table"):
        return
    icons = cell.xpath(".//*[self::svg or self::img][not(ancestor::svg)]") or [cell[0]]
    for icon in icons:
        label = _label(icon) or _label(cell) or _meaning(icon)
        replace_with(icon, f" {label} " if len(label) <= longest else "")


def _label(element: Element) -> str:
    for label in LABELS(element):
        if text := (label if isinstance(label, str) else flat(label)).strip():
            return text
    return str(element.xpath("normalize-space(descendant-or-self::*/@title)"))


def _meaning(icon: Element) -> str:
    hints = " ".join(icon.xpath("descendant-or-self::*/@*[name()!='d' and name()!='style']"))
    return next((sign for sign, name in ICON_MEANINGS.items() if name.search(hints.lower())), "")


def _fill_fields(tree: Element) -> None:
    for field in list(tree.iter("input", "select", "textarea")):
        value = _value(field)
        form = next(field.iterancestors("form"), field.getparent())
        if value and form is not None and _is_an_entry(field, form):
            is_typed = field.tag != "select" and field.get("type") not in CHOICES
            form.set(FILLED_FORM if is_typed else FORM_WITH_CHOICES, "")
        replace_with(field, f" {value} " if value else "")


def _is_an_entry(field: Element, form: Element) -> bool:
    """Whether someone filled this in, unlike the prompt in a search box."""
    if field.get("onfocus") or _value(field).startswith(("http", "<", "[ ]")):
        return False  # a prompt, something to copy, or an empty box
    if field.tag == "select" and not field.xpath("(.//option)[position() > 1][@selected]"):
        return False  # a menu left as it was
    about = f"{names(form)} {names(field)} {form.get('action')} {form.get('role')}"
    return not SEARCH_OR_COMMENT.search(about.lower())


def _value(field: Element) -> str:
    if field.tag == "textarea":
        return flat(field)
    if field.tag == "select":
        chosen = field.xpath(".//option[@selected]")
        if not chosen and _is_mid_sentence(field):
            chosen = field.xpath("(.//option)[1]")
        return ", ".join(map(flat, chosen))
    kind = field.get("type", "").lower()
    if kind in CHOICES:
        return "[ ]" if field.get("checked") is None else "[x]"
    return "" if kind in NEVER_SHOWN else str(field.get("value", "").strip())
