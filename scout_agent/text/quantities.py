"""Find the dates and amounts in a text, with every value that each could stand for."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from scout_agent.text.terms import IS_UNSPACED
from scout_agent.text.vocabulary import (
    CURRENCIES,
    HAN_DIGITS,
    MONTHS,
    NUMBERS,
    ORDINALS,
    SCALE_LETTERS,
    SCALES,
    UNITS,
    Unit,
)

LETTER = "A-Za-zÀ-ž\u0400-\u04ff\u0900-\u0963"


def any_of(spellings: Iterable[str]) -> str:
    """Longest first. Words match in either case and symbols do not: mW is not MW."""

    def pattern(spelling: str) -> str:
        escaped = re.escape(spelling).replace(r"\ ", r"[\s-]")
        return f"(?i:{escaped})" if spelling.islower() and len(spelling) > 1 else escaped

    ordered = sorted(spellings, key=len, reverse=True)
    words = "|".join(pattern(s) for s in ordered if re.match(f"[{LETTER}]", s[-1]))
    signs = [pattern(s) for s in ordered if not re.match(f"[{LETTER}]", s[-1])]
    return "(?:" + "|".join([f"(?<![{LETTER}])(?:{words})(?![{LETTER}])", *signs]) + ")"


# The large patterns stay strings: compiling them would hold up every start by a tenth of a second.
MONTH, DAY, YEAR = any_of(MONTHS), r"(?:3[01]|[12]\d|0?[1-9])(?!\d)", r"[12]\d{3}(?!\d)"
NTH, NTH_ENGLISH, OF = r"(?:st|nd|rd|th|er|\.)?", "(?:st|nd|rd|th)?", r"(?:\s(?:of|de))?"
UNTIL = r"\s?(?:[-–]|to|and)\s?"
DATES = [
    rf"(?<![\d.,]){pattern}"
    for pattern in (
        rf"(?P<y>{YEAR})[-/.](?P<m>1[0-2]|0?[1-9])[-/.](?P<d>{DAY})",
        rf"(?P<d>{DAY})[-/.](?P<either>{DAY})[-/.](?P<y>{YEAR})",
        rf"(?P<d>{DAY})/(?P<either>{DAY})/(?P<y>\d\d)(?![\d/])",
        rf"(?P<d>{DAY})-(?P<m>{MONTH})-(?P<y>\d\d)(?!\d)",
        rf"(?:(?P<y>{YEAR})\s?年\s?)?(?P<m>\d\d?)\s?月(?:\s?(?P<d>{DAY})\s?[日号])?",
        rf"(?:(?P<also>{DAY}){NTH}{UNTIL})?(?P<d>{DAY}){NTH}{OF}[\s-](?P<m>{MONTH})"
        rf"(?!\.?\s{DAY},)(?:\.?,?{OF}[\s-](?P<y>{YEAR}))?",
        rf"(?P<m>{MONTH})\.?\s(?:the\s)?(?P<d>{DAY})(?![.,]\d|%){NTH_ENGLISH}"
        rf"(?:{UNTIL}(?P<also>{DAY})(?![.,]\d|%){NTH_ENGLISH})?(?:\s?,?\s(?P<y>{YEAR}))?",
        rf"(?P<m>{MONTH})\.?,?{OF}\s(?P<y>{YEAR})",
    )
]
SCALE, UNIT, SPELLED = any_of(SCALES), any_of(UNITS), any_of(NUMBERS | ORDINALS)
PREFIX = any_of(s for s, u in UNITS.items() if u.dimension in CURRENCIES and not s.islower())
HAN = "".join(HAN_DIGITS)
NUMERAL = (
    r"\d{1,3}(?:[ \u00a0\u2009\u202f'’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,20})?"
    r"|\d{1,40}(?:[.,]\d{1,20}){0,8}|(?<![\w.)])\.\d{1,20}|(?<=[\d⁻])[⁰¹²³⁴-⁹]{1,3}"
)
AMOUNT = (
    r"(?P<minus>(?<![^\s(\[|=:,`\"“'‘])[-−]|(?<![^\s(])(?<!\d\s)–|(?:minus|negative)\s)?"
    rf"(?:(?P<prefix>{PREFIX}|百分之)\s?(?P<bracket>\((?=[\d.,]{{1,40}}\)))?)?"
    rf"(?:(?P<digits>{NUMERAL})(?(bracket)\))"
    rf"|(?P<words>(?:{SPELLED}|\b[Aa](?=\s{SCALE}))"
    rf"(?:(?:\s{SCALE}(?:\sand)?){{1,2}}\s{SPELLED}|(?<=ty)[\s-](?!second){SPELLED}){{0,6}})"
    rf"|(?P<han>[{HAN}十][{HAN}十百千万亿]{{0,15}}(?<![万亿])))"
    rf"(?P<scales>(?:[\s-]?(?!{UNIT}){SCALE}){{0,3}})(?P<letter>[kKmMbBT](?![{LETTER}]))?"
    rf"(?:(?!(?<=[12]\d\d0)s)[\s-]?(?P<unit>{UNIT}))?"
)
SHORT_YEAR = re.compile(r"(?:\b(?P<century>[12]\d)\d\d\s?[-–/]\s?|\b[FC]Y\s?|['’])$")
FOOTNOTE = re.compile(r"\[\d{1,3}\]")
RANGE = re.compile(r"\s?(?:[-–—~/]|to|and|or|bis|से|至|到)\s?")
TOKEN = f"{SCALE}|{SPELLED}|[{HAN}]"
ENGLISH = re.compile(r"\b(?:the|of|and|is|are|was|were|has|with|for|from|by|at|to|it)\b", re.I)
DECIMAL_COMMA = re.compile(r"\b(?:der|das|und|ist|von|mit|les?|la|des?|est|el|del|di|em|[вис])\b")


@dataclass(frozen=True)
class Date:
    written: str
    year: int | None
    readings: frozenset[tuple[int, int | None]]  # month and day; 03/04/2025 has two


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    written: str
    digits: str  # empty where it is spelled out
    values: frozenset[Decimal]  # before the scale; 8.880 has two
    scale: Decimal
    unit: Unit | None
    before: str  # the few words on either side
    after: str

    @property
    def is_count(self) -> bool:
        """A small number in words, which may be no figure at all: "one reason", "at first"."""
        small = all(value * self.scale <= 12 for value in self.values)
        return small and not (self.digits or self.unit)

    @property
    def is_ordinal(self) -> bool:
        return self.written.lower() in ORDINALS or bool(re.match(r"(?:st|nd|rd|th)\b", self.after))

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"(?:1[4-9]|20)\d\d", self.written))

    @property
    def in_full(self) -> frozenset[Decimal]:
        """Its values, and the year that it may be short for: FY24, '24, 2023–24."""
        short = SHORT_YEAR.search(self.before)
        if not (short and re.fullmatch(r"\d\d", self.digits)):
            return self.values
        if short["century"]:
            return self.values | {Decimal(short["century"] + self.digits)}
        return self.values | {Decimal(_full_year(int(self.digits)))}


def find(text: str) -> tuple[list[Date], list[Amount]]:
    rest = re.sub(r"[^\D0-9]", lambda digit: str(unicodedata.decimal(digit[0])), text)
    rest = FOOTNOTE.sub(lambda mark: "\0" * len(mark[0]), rest)
    dates = []

    def take(found: re.Match[str]) -> str:
        if found.groupdict().get("m") in ("may", "march"):
            return found[0]
        written, parts = text[slice(*found.span())], found.groupdict()
        dates.append(_date(written, parts))
        if parts.get("also"):
            dates.append(_date(written, parts | {"d": parts["also"]}))
        return "\0" * len(found[0])

    for pattern in DATES:
        rest = re.sub(pattern, take, rest)
    return dates, _amounts(rest)


def unit_of(written: str) -> Unit | None:
    return UNITS.get(written) or UNITS.get(re.sub(r"[\s-]", " ", written.lower()))


def scale_of(written: str) -> Decimal:
    return SCALES.get(re.sub(r"[\s-]", " ", written.lower()), Decimal(1))


def _full_year(year: int) -> int:
    """Two digits are read as POSIX reads them: 69 to 99 are in the 1900s."""
    if year >= 100:
        return year
    return year + (1900 if year >= 69 else 2000)


def _date(written: str, parts: dict[str, str]) -> Date:
    year = _full_year(int(parts["y"])) if parts.get("y") else None
    day = int(parts["d"]) if parts.get("d") else None
    if day and (either := parts.get("either")):
        readings = {(int(either), day), (day, int(either))}
        possible = {reading for reading in readings if reading[0] <= 12}
        return Date(written, year, frozenset(possible or readings))
    month = int(parts["m"]) if parts["m"].isdecimal() else MONTHS.get(parts["m"].lower(), 0)
    return Date(written, year, frozenset({(month, day)}))


def _amounts(text: str) -> list[Amount]:
    """From last to first, since the 5 of "5 to 6 million" takes after the 6."""
    marks = _thousands_marks(text)
    amounts: list[Amount] = []
    for found in reversed(list(re.finditer(AMOUNT, text))):
        amount = _amount(found, marks)
        if amounts and RANGE.fullmatch(text, amount.end, amounts[-1].start):
            amount = _in_range(amount, amounts[-1])
        elif amounts and amount.end == amounts[-1].start and amount.scale > amounts[-1].scale:
            amount = _joined(amount, amounts.pop())
        amounts.append(amount)
    return amounts


def _thousands_marks(text: str) -> str:
    """What may group thousands in the text's language, or "?" where the text does not tell."""
    english, continental = len(ENGLISH.findall(text)), len(DECIMAL_COMMA.findall(text))
    if english > continental:
        return ","
    return ".," if continental else "?"


def _joined(large: Amount, small: Amount) -> Amount:
    """3万5千 is one number."""
    values = {a + b * small.scale / large.scale for a in large.values for b in small.values}
    return replace(large, end=small.end, values=frozenset(values), unit=large.unit or small.unit)


def _in_range(low: Amount, high: Amount) -> Amount:
    if low.scale != 1 or low.is_year or not (low.values and high.values):
        return low
    scale = high.scale if min(low.values) < max(high.values) else low.scale
    return replace(low, scale=scale, unit=low.unit or high.unit)


def _amount(found: re.Match[str], marks: str) -> Amount:
    scale, unit = _scale_and_unit(found)
    if digits := unicodedata.normalize("NFKC", found["digits"] or ""):
        values = _readings(digits, marks)
    else:
        values = {_spelled(found["words"] or found["han"], found["scales"]) / scale}
    if found["minus"] or found["bracket"]:  # accounts write a loss as $(5)
        values = {-value for value in values}
    start, end = found.span()
    sides = found.string[max(0, start - 24) : start], found.string[end : end + 24]
    return Amount(start, end, found[0], digits, frozenset(values), scale, unit, *sides)


def _scale_and_unit(found: re.Match[str]) -> tuple[Decimal, Unit | None]:
    unit = unit_of(found["prefix"] or found["unit"] or "")
    if (found["words"] or "").lower().endswith(tuple(ORDINALS)) or found["han"] == "一":
        unit = None  # "the first year" is no length of time
    scale = Decimal(1)
    for word in re.findall(TOKEN, found["scales"]):
        scale *= scale_of(word)
    if found["letter"] == "m" and not unit:
        return scale, UNITS["m"]
    return scale * SCALE_LETTERS.get(found["letter"], 1), unit


def _readings(digits: str, marks: str) -> set[Decimal]:
    digits = re.sub(r"[^\d.,]", "", digits)
    values = set()
    if re.fullmatch(r"\d*\.?\d+|[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3}(?:\.\d+)?", digits):
        values.add(Decimal(digits.replace(",", "")))
    continental = re.fullmatch(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?", digits)
    if continental and (not values or marks == ".," or (marks == "?" and "." in digits)):
        values.add(Decimal(digits.replace(".", "").replace(",", ".")))
    return values


def _spelled(words: str, scales: str) -> Decimal:
    if IS_UNSPACED(words) and all(sign in HAN_DIGITS for sign in words + scales):
        return Decimal("".join(str(HAN_DIGITS[sign]) for sign in words))
    parts: list[Decimal] = []
    for word in re.findall(TOKEN, f"{words} {scales}".lower()):
        if (scale := scale_of(word)) == 1:
            parts.append(Decimal((NUMBERS | ORDINALS | HAN_DIGITS).get(word, 0)))
        else:
            smaller = sum(part for part in parts if part < scale)
            parts = [*(part for part in parts if part >= scale), (smaller or 1) * scale]
    return sum(parts, Decimal(0))
