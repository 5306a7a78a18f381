"""Forum threads, where the replies are the content and not comments on it."""

import re
from collections import Counter
from typing import Any

from scout_agent.sources.formats.html.metadata import first_meta
from scout_agent.sources.formats.html.tree import Element

POST_CLASS = re.compile(
    r"(?:[a-z]+[-_])?(?:post|comment|reply|answer|message|comtr|postbit)(?:[-_]?(?:container|item))?"
)
THREAD_TYPE = re.compile(r"DiscussionForumPosting|QAPage|Question")
THREAD_ADDRESS = re.compile(
    r"forum|/(?:threads?|questions|comments|discussions?|issues|t)/|viewtopic|showthread|item\?id="
)
FORUM_SOFTWARE = re.compile(r"discourse|phpbb|vbulletin|xenforo|mybb|nodebb|flarum", re.IGNORECASE)


def posts_of(tree: Element, things: list[dict[str, Any]], url: str) -> list[Element]:
    """The posts of a thread; none if the page is an article, whatever comments it has."""
    posts = {
        element: name
        for element in tree.xpath("//*[self::div or self::article or self::li or self::tr][@class]")
        for name in element.get("class").lower().split()
        if POST_CLASS.fullmatch(name)
    }
    types = str([*(thing.get("@type") for thing in things), *tree.xpath("//@itemtype")])
    if _is_a_forum(tree, types, url) or (len(posts) > 2 and not _is_an_article(tree, types, posts)):
        return list(posts)
    return []


def _is_a_forum(tree: Element, types: str, url: str) -> bool:
    software = FORUM_SOFTWARE.search(first_meta(tree, "generator"))
    return bool(software or THREAD_TYPE.search(types) or THREAD_ADDRESS.search(url))


def _is_an_article(tree: Element, types: str, posts: dict[Element, str]) -> bool:
    if first_meta(tree, "og:type") == "article" or re.search("Article|BlogPosting", types):
        return True
    # Forums use the element too, but for each of many posts.
    counts = Counter(posts.values())
    return any(counts[posts.get(article, "")] < 2 for article in tree.iter("article"))
