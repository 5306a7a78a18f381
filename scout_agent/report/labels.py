"""A report's fixed words in its own language. The translations are in labels.toml."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from scout_agent.report.evidence import Caveat
from scout_agent.report.verdicts import VERDICTS, Verdict

TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8})*", re.IGNORECASE)
TRADITIONAL_CHINESE = re.compile(r"zh-(?:hant|tw|hk|mo)\b|.*(?:traditional|繁)", re.IGNORECASE)
SAMPLE = 20_000  # characters, which are plenty to tell a script by
# By Unicode's name for the script. The first language whose pattern is found is the one: these
# are letters or common words that the script's other languages lack.
LANGUAGES_OF_SCRIPT = {
    "ARABIC": {"ur": "[ٹڈڑںے]", "": "[پچژگکی]", "ar": "[ةيك]"},
    "BENGALI": {"as": "[ৰৱ]", "bn": "র"},
    "CJK": {"ja": "[ぁ-ん]", "ko": "[가-힣]", "zh-Hant": "[這們為與說]", "zh": "[这们为与说]"},
    "CYRILLIC": {"uk": "[їє]", "ru": r"\b(?:что|это|который|также)\b"},
    "DEVANAGARI": {"mr": "आहे|आणि", "hi": "है|और"},
    "GREEK": {"el": ""},
    "GUJARATI": {"gu": ""},
    "GURMUKHI": {"pa": ""},
    "HANGUL": {"ko": ""},
    "HEBREW": {"yi": "[װױײ]", "he": ""},
    "HIRAGANA": {"ja": ""},
    "KANNADA": {"kn": ""},
    "KATAKANA": {"ja": ""},
    "MALAYALAM": {"ml": ""},
    "ORIYA": {"or": ""},
    "TAMIL": {"ta": ""},
    "TELUGU": {"te": ""},
    "THAI": {"th": ""},
}


@dataclass(frozen=True)
class Labels:
    """A name in braces is filled in with `str.format`."""

    sources: str = "Sources"
    findings: str = "Findings"
    digest_title: str = "Digest of quotes"
    digest: str = "No model wrote this digest: it holds passages from the sources, word for word."
    partial: str = "Partial report."

    reasoning: str = "Reasoning"
    legend: str = "† marks reasoning: advice or a conclusion that no source states itself."
    on_practice: str = "It rests on common practice, and on no source."
    unconfirmed: str = "unconfirmed"
    unconfirmed_count: str = "Unconfirmed statements: {count}."
    from_memory: str = "‡ marks what is from the model's memory: no source was found for it."
    calculation: str = "Calculation"
    assumed: str = "given or assumed"
    query: str = "Query"
    rows: str = "Rows in {table}: {count}"
    data: str = "Data"
    quoted_code: str = "From {marks}"
    written_code: str = "Written from {marks}, not run"
    uncited_code: str = "Written for this report, not run"
    supported: str = VERDICTS["supported"].meaning
    matched: str = VERDICTS["matched"].meaning
    unsupported: str = VERDICTS["unsupported"].meaning
    unchecked: str = VERDICTS["unchecked"].meaning

    page: str = "page {number}"
    pages: str = "pages {numbers}"
    from_picture: str = "read from a picture"
    own_message: str = "The user's own message"
    read: str = "read {date}"
    recalled: str = "recalled"
    archived: str = "archived {date}"
    preprint: str = "preprint"
    retracted: str = "retracted"
    abstract_only: str = "abstract only"
    partly_read: str = "read in part"

    quotes: str = "Quotes"
    more_quotes: str = "More quotes: {count}"
    print_quotes: str = "Print the quotes too"
    contents: str = "Contents"
    in_source: str = "See it in the source"
    copy: str = "Copy"
    close: str = "Close"
    all_reports: str = "All reports"
    refreshed: str = "Refreshed"
    revised: str = "Revised"

    changes_since: str = "What changed since {date}"
    no_change: str = "No change was found."
    claims: str = "Claims"
    changed: str = "Changed"
    new: str = "New"
    unbacked: str = "No longer backed by its page"
    not_rechecked: str = "Could not be rechecked"
    unchanged: str = "Unchanged"
    was: str = "Was:"
    now: str = "Now:"
    todays_report: str = "Today's report"
    todays_table: str = "Today's table"
    may_have_missed: str = "Not everything could be rechecked, so a change may have been missed."
    reworded: str = (
        "Its page has been reworded, and only a model can tell whether the meaning is the same."
    )

    def verdict(self, verdict: Verdict) -> str:
        return {
            "supported": self.supported,
            "matched": self.matched,
            "unsupported": self.unsupported,
            "unchecked": self.unchecked,
        }[verdict]

    def caveat(self, caveat: Caveat) -> str:
        return {
            "preprint": self.preprint,
            "retracted": self.retracted,
            "abstract only": self.abstract_only,
            "partial": self.partly_read,
        }[caveat]


def labels_for(language: str, text: str = "") -> Labels:
    """Takes what `tag_for` takes. A language with no translation gets English."""
    tag = tag_for(language, text)
    primary = tag.partition("-")[0].lower()
    if primary in ("", "en") or TRADITIONAL_CHINESE.match(tag):
        return Labels()
    return Labels(**_translations().get(primary, {}))


def tag_for(language: str, text: str = "") -> str:
    """The BCP 47 tag for a tag or a language's name, or with neither for `text`; "" if unknown."""
    language = language.strip().replace("_", "-")
    if not language:
        return _told_by_script(text[:SAMPLE])
    if TAG.fullmatch(language):
        return language
    if TRADITIONAL_CHINESE.match(language):
        return "zh-Hant"
    words = set(re.split(r"[\s(),]+", language.casefold()))
    named = (tag for tag, names in _translations()["names"].items() if words.intersection(names))
    return next(named, "")


def language_with_heading(sources: str) -> str:
    """The tag of the one language that heads its list of sources so, or else ""."""
    if sources == Labels.sources:
        return ""
    tags = [tag for tag, labels in _translations().items() if labels.get("sources") == sources]
    return tags[0] if len(tags) == 1 else ""


def _told_by_script(text: str) -> str:
    if text.isascii():
        return ""
    scripts = Counter[str]()
    for character, times in Counter(text).items():
        if unicodedata.category(character)[0] in "LM":
            scripts[unicodedata.name(character, "").partition(" ")[0]] += times
    script = max(scripts, key=scripts.__getitem__, default="")
    candidates = LANGUAGES_OF_SCRIPT.get(script, {})
    return next((tag for tag, pattern in candidates.items() if re.search(pattern, text)), "")


@cache
def _translations() -> dict[str, Any]:
    import tomllib  # an English report never needs it

    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
