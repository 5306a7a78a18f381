"""Text in any script: made safe to show, split into sentences, and reduced to search terms."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
# Scripts written without spaces, and the vowel signs and accents that `\w` leaves out.
UNSPACED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0971-\u0dff\u200c\u200d"
WORD = re.compile(rf"[{UNSPACED}]+|\d+(?:[.,]\d+)*|(?:[^\W\d_{UNSPACED}]+|[{MARKS}]+)+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u064b-\u065f\u093c\u200c\u200d,]")
STEMMERS = {"DEVANAGARI": "hindi", "CYRILLIC": "russian", "ARABIC": "arabic", "TAMIL": "tamil"}
STOP_WORDS = frozenset(
    WORD.findall("""
    a about after all also am an and any are as at be because been before being between both but by
    can could did do does doing during each for from had has have having he her here him his how i
    if in into is it its many me much my of on or other our s she should so some such t than that
    the their them then there these they this those through to very was we were what when where
    which while who whom whose why will with would you your
    अपनी अपने इन इस इसके उन उनके उस उसके एक एवं और कब कर करता करती करते करना करने कहाँ कहां का कि कितना
    कितनी कितने किन किया किस किसके किसने किसी किसे की के को कौन क्या क्यों कैसे गई गए गया जब जा जाता जाती
    जाते जो तक तथा तो था थी थे द्वारा ने पर भी में यह या
    ये लिए वह वे सा सी से ही हुआ हुई हुए है हैं हो होता होती होते
    的 了 是 在 和 与 什 么 哪 谁 吗 什么 哪个 哪些 多少 如何 为什 是什
    """)
)

ABBREVIATIONS = re.compile(
    r"(?<![\w'’°/])(?:[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Gen|Gov|Sen|Rep|Lt|Col"
    r"|Capt|Sgt|Rev|Hon|vs?|cf|viz|bzw|डॉ)$"
)
BEFORE_NUMBERS = re.compile(
    r"\b(?:nos?|figs?|eq|vol|pp?|ch|sec|art|rs|ca?|approx|est|al|jan|feb|mar|apr|ju[nl]|aug|sept?"
    r"|oct|nov|dec|inc|ltd|co|corp|jr|sr|रु)$",
    re.IGNORECASE,
)
BREAK = re.compile(
    r"`[^`\n]+`"
    r"|(?P<stop>(?<![.!?])[.!?]++[\"'”’»)]*+(?:\[\d{1,3}\])*+(?=\s)|[।॥。！？]++[\"”’」』）)]*+)"
    r"|(?P<line>\n\s*)"
)
NEXT_WORD = re.compile(r"\s*(\S{0,20})")
LINE_MARKER = re.compile(r"[-*+•|#>]\s|\d{1,3}[.)]\s")
ITEM_NUMBER = re.compile(r"\s*[\d.]+")
WRAPPED_LINE = range(45, 125)  # the lengths at which editors and typesetters break a line


def clean(text: str) -> str:
    """Remove what could drive a terminal, reorder what is shown or hide words from the reader."""
    return CONTROL.sub("", text)


def terms(text: str) -> list[str]:
    """Stemmed words without stop words; for unspaced scripts, characters and their pairs."""
    return [term for word in WORD.findall(text) for term in _terms_of(word)]


@lru_cache(maxsize=100_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if IS_UNSPACED(word):
        return tuple(t for t in (*word, *map("".join, pairwise(word))) if t not in STOP_WORDS)
    if word.lower() in STOP_WORDS and not (len(word) > 1 and word in ("WHO", "IT")):
        return ()
    plain = OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word).casefold())
    if not plain:
        return ()
    if plain[0].isdecimal():
        return ("".join(str(unicodedata.decimal(sign, ".")) for sign in plain),)
    script = unicodedata.name(plain[0], "").partition(" ")[0]
    # A stemmer holds state, so threads must not share one; making one is cheap.
    return (snowballstemmer.stemmer(STEMMERS.get(script, "english")).stemWord(plain),)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The `[start:end]` of each sentence, list item or table row, without surrounding space."""
    cuts = [0]
    for found in BREAK.finditer(text):
        if found["stop"] and _ends_sentence(text, found, cuts[-1]):
            cuts.append(found.end())
        elif found["line"] and not _is_wrap(text, found):
            cuts.append(found.start())
    pieces = ((start, text[start:end]) for start, end in pairwise([*cuts, len(text)]))
    return [
        (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.strip()
    ]


def _ends_sentence(text: str, stop: re.Match[str], start: int) -> bool:
    if stop[0][0] not in ".!?":
        return True
    following = NEXT_WORD.match(text, stop.end())
    word = following[1] if following else ""
    sign = word[:1]
    before = text[max(0, stop.start() - 12) : stop.start()]
    if stop[0] != ".":
        return not sign.islower()
    if ABBREVIATIONS.search(before):
        return False
    if BEFORE_NUMBERS.search(before):
        return sign.isupper()
    if stop.start() - start < 12 and ITEM_NUMBER.fullmatch(text, start, stop.start()):
        return False
    # Manuals open sentences with names in lower case, so only a short word before is suspect.
    return not (sign.islower() and "_" not in word and re.search(r"\b[^\W\d]{1,4}$", before))


def _is_wrap(text: str, gap: re.Match[str]) -> bool:
    if gap[0].count("\n") > 1 or LINE_MARKER.match(text, gap.end()):
        return False
    line = text[max(0, gap.start() - WRAPPED_LINE.stop) : gap.start()].rpartition("\n")[2]
    goes_on = text[gap.end() : gap.end() + 1].islower()
    return not line.startswith(("#", "|")) and (goes_on or len(line) in WRAPPED_LINE)
