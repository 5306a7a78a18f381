"""The opening of an article whose rest is for subscribers, without the offer that follows it."""

import re
from typing import Any

from scout_agent.sources.formats.html.blocks import Block
from scout_agent.sources.formats.html.metadata import first_meta
from scout_agent.sources.formats.html.tree import HEADINGS, Element, names

LONGEST_TEASER, USUAL_TEASER, LONGEST_OFFER = 2_500, 1_500, 1_000
OFFER_CLASS = re.compile(r"paywall|regwall|offer|subscri|piano|barrier|(?<![a-z])(?:abo|gate)\b")
OFFER = re.compile(
    r"subscri(?:be|ber|ption)|unlimited access|free trial|\babo\b|abonn|weiterlesen|suscr[ií]"
    r"|abbona|assin(?:e|ante)|订阅|सब्सक्राइब",
    re.IGNORECASE,
)
PAYWALL = re.compile(
    r"(?:subscribe|sign in|log in|register)\b.{0,40} to (?:continue|keep) reading"
    r"|subscribe.{0,20} to (?:read|unlock|continue)|(?:for|to) (?:paid |paying )?subscribers only"
    r"|already a subscriber|weiterlesen mit|réservée? aux abonnés",
    re.IGNORECASE,
)


def is_for_subscribers(tree: Element, things: list[dict[str, Any]]) -> bool:
    if first_meta(tree, "article:content_tier") == "locked":
        return True
    if any(str(thing.get("isAccessibleForFree")).lower() == "false" for thing in things):
        return True
    walls = tree.xpath("//div[contains(@class, 'paywall') or contains(@id, 'paywall')]")
    return any(PAYWALL.search(wall.text_content()) for wall in walls[:5])


def teaser(blocks: list[Block], for_subscribers: bool) -> list[Block] | None:
    """None if the blocks are a whole page."""
    if _length(blocks) > LONGEST_TEASER + LONGEST_OFFER:
        return None
    for index, block in enumerate(blocks):
        opening = blocks[:index]
        if _length(blocks[index:]) > LONGEST_OFFER or not _has_prose(opening):
            continue
        if _begins_the_offer(block, opening[-1], for_subscribers):
            return opening
    return blocks if for_subscribers and _length(blocks) <= USUAL_TEASER else None


def _begins_the_offer(block: Block, previous: Block, for_subscribers: bool) -> bool:
    if PAYWALL.search(block.text):
        return True
    if not for_subscribers and not previous.text.endswith(("…", "...")):
        return False
    around = (block.element, *block.element.xpath("ancestor::*[position() < 3][not(.//h1)]"))
    return bool(OFFER.search(block.text)) or any(map(_is_an_offer_box, around))


def _is_an_offer_box(element: Element) -> bool:
    """A class such as "paywall" may as well be on the article's own text."""
    return bool(OFFER_CLASS.search(names(element)) and OFFER.search(element.text_content()))


def _has_prose(blocks: list[Block]) -> bool:
    return any(block.tag not in HEADINGS and len(block.text) > 60 for block in blocks)


def _length(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)
