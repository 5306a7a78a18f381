"""Text in any script, reduced to search terms."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

# Scripts written without spaces, and the vowel signs and accents that `\w` leaves out.
UNSPACED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0971-\u0dff\u200c\u200d"
WORD = re.compile(rf"[{UNSPACED}]+|\d+(?:[.,]\d+)*|(?:[^\W\d_{UNSPACED}]+|[{MARKS}]+)+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u064b-\u065f\u093c\u200c\u200d,]")
STEMMERS = {"DEVANAGARI": "hindi", "CYRILLIC": "russian", "ARABIC": "arabic"}
# Endings of case and number, the letters that join them on, and doubled letters, each without its
# last vowel sign. Snowball's Tamil gives அரசு and அரசின் two stems, and it has none of the others.
ENDING = re.compile(
    "(?:க்காக|க்கள|ங்கள|ிருந்த|ுடைய|க்க|ற்க|த்த|ிடம|ுடன|\u0bc7\u0bbeட|கள|ில|ின|ால|ம|ய|வ"  # Tamil
    "|ಲ್ಲ|ನ್ನ|ಿಂದ|ಕ್ಕ|ಗಳ|ಗ|ದ|ನ|ಯ|ವ|ರ"  # Kannada
    "|ల|క|న|త"  # Telugu
    "|ത്ത|ക്ക|ന്റ|ങ്ങൾ|ങ്ങള|കൾ|കള|ുട|ിൽ|ില|ിന|യ|വ"  # Malayalam
    "|গুল|দের|র|ক|ত|য|ট"  # Bengali
    r"|(?<=(\w))[்್్്]\1)$"
)
AGGLUTINATIVE = ("TAMIL", "KANNADA", "TELUGU", "MALAYALAM", "BENGALI")
LAST_SIGNS = re.compile(r"\W+$")
LETTER = re.compile(r"\w")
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
    if script in AGGLUTINATIVE:
        return (_without_endings(plain),)
    # A stemmer holds state, so threads must not share one; making one is cheap.
    return (snowballstemmer.stemmer(STEMMERS.get(script, "english")).stemWord(plain),)


def _without_endings(word: str) -> str:
    """All that look like one go, so that a word's forms meet even where its stem ends alike."""
    stem = LAST_SIGNS.sub("", word)
    while True:
        shorter = LAST_SIGNS.sub("", ENDING.sub("", stem))
        if shorter == stem or len(LETTER.findall(shorter)) < 2:
            return stem or word
        stem = shorter
