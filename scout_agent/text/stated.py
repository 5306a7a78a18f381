"""The figures that a text states, including those that it says in other words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from scout_agent.text import quantities
from scout_agent.text.quantities import ENGLISH, MONTH, SCALE, UNIT, YEAR, Amount, Date, any_of
from scout_agent.text.vocabulary import DENOMINATORS, IMPLIED, MONTHS, NUMBERS, ORDINALS, Unit

# As in `quantities`, the large patterns are left to be compiled when they are first used.
WHOLE = rf"(?:(?<![\d.,/])\d{{1,4}}|{any_of(NUMBERS)}|\b[Aa]n?\b)"
MEASURE = f"(?:{SCALE}|{UNIT})"
RATIO = rf"({WHOLE})(?: in(?: every)? | out of(?: every)? |/)({WHOLE})(?![\d/])"
FRACTION = rf"({WHOLE})[ -]({'|'.join(DENOMINATORS)})s?\b(?: of an? ({MEASURE}))?"
AND_A_HALF = rf"({WHOLE})(?: ({MEASURE}))?(?: and a half| ?½)(?: ({MEASURE}))?"
HALF_A = rf"\b[Hh]alf[ -](?:an? )?({MEASURE})"
ONE_UNIT = rf"\b(?:[Aa]n?|[Ee]very|[Ee]ach) (?=[a-z]{{3}})({UNIT})"
POWER = re.compile(
    r"(?:(?<![\d.])(?P<factor>\d{1,9}(?:\.\d{1,9})?) ?[×x*] ?)?(?<![\d.,])(?P<base>2|10)"
    r"(?:(?:\^|\*\*)(?P<typed>-?\d\d?)(?!\d)|(?P<raised>⁻?[⁰¹²³⁴-⁹]{1,2}))(?P<less> ?[-−] ?1\b)?"
)
RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
SCIENTIFIC = re.compile(r"(?<![\w.])\d{1,9}(?:\.\d{1,9})?[eE][-+]?\d\d?\b")
SHARED_DAY = rf"({MONTH}\.? \d\d?,?|\b\d\d? {MONTH}) ((?:{YEAR},? (?:and )?)+{YEAR})"
PART_OF_YEAR = re.compile(r"\b(first|second|third|fourth)[ -](?:fiscal )?(quarter|half)", re.I)
IN_THOUSANDS = re.compile(r"(?<![\d,.])000s\b|[$€£₹'’]000\b")
BELOW_ZERO = re.compile(r"\b(\d{1,3}) ?(?:degrees|°[CF]?) below (?:zero|freezing)")
VERSION_BEFORE = re.compile(r"(?:\b[A-Z]\w*|\b[Vv]ersions?|\bv)\s?$")


@dataclass(frozen=True)
class Stated:
    """A table gives its unit and scale once, apart from its figures, so these are kept too."""

    text: str
    dates: list[Date]
    amounts: list[Amount]
    implied: frozenset[Amount]  # those of the amounts that the text says in other words
    months: set[int]
    units: set[Unit]
    scales: set[Decimal]
    english: bool

    @property
    def numbers(self) -> set[Decimal]:
        return {value for amount in self.amounts for value in amount.in_full}


@lru_cache(maxsize=64)
def stated_in(text: str) -> Stated:
    dates, amounts = quantities.find(text)
    respelled = [*_in_digits(text), *_fractions(text), *_powers(text), *_periods(text)]
    respelled += [str(date.year) for date in dates if date.year]
    respelled += [part for amount in amounts for part in _parts(amount)]
    # The closing word keeps 1.500 from being read as fifteen hundred.
    implied = "; ".join([*dict.fromkeys(respelled), "it"])
    implied_dates, implied_amounts = quantities.find(implied)

    whole = f"{text}\n{implied}"
    months = {MONTHS.get(name.lower(), 0) for name in re.findall(MONTH, text)}
    months |= {month for date in dates for month, _ in date.readings}
    units = {unit for name in re.findall(UNIT, whole) if (unit := quantities.unit_of(name))}
    lone_scales = re.findall(SCALE, re.sub(quantities.AMOUNT, " ", whole))
    return Stated(
        text,
        dates + implied_dates,
        amounts + implied_amounts,
        frozenset(implied_amounts),
        months,
        units,
        {quantities.scale_of(name) for name in lone_scales},
        english=bool(ENGLISH.search(text)),
    )


def is_version(amount: Amount) -> bool:
    if not amount.values:
        return True
    if amount.unit or amount.scale != 1 or not re.fullmatch(r"\d+(?:\.\d\d?)+", amount.digits):
        return False
    return bool(VERSION_BEFORE.search(amount.before))


def _parts(amount: Amount) -> Iterator[str]:
    """Version 3.11.2 states 3.11, and 120 340 560 may be three columns."""
    digits = amount.digits
    if is_version(amount):
        yield from (digits[: dot.start()] for dot in re.finditer(r"\.", digits))
    if not amount.unit and re.fullmatch(r"\d{3}(?: \d{3})+|\d+(?: \d{3}){2,}", digits):
        yield from digits.split()
    if not amount.values:
        yield from digits.split(",")


def _in_digits(text: str) -> Iterator[str]:
    yield from (IMPLIED[word] for word in re.findall("[a-z]+", text.lower()) if word in IMPLIED)
    yield from (f"1 {unit}" for unit in re.findall(ONE_UNIT, text))
    yield from (f"-{degrees}" for degrees in BELOW_ZERO.findall(text))
    if IN_THOUSANDS.search(text):
        yield "in thousands"


def _fractions(text: str) -> Iterator[str]:
    for part, whole in re.findall(RATIO, text):
        if 0 < _number(part) < _number(whole):
            yield f"{100 * _number(part) / _number(whole):.2f}%"
    for count, name, measure in re.findall(FRACTION, text):
        share = _number(count) / DENOMINATORS[name]
        yield f"{share:.4f} {measure}" if measure else f"{100 * share:.2f}%"
    for whole, before, after in re.findall(AND_A_HALF, text):
        yield f"{_number(whole)}.5 {before or after}"
    yield from (f"0.5 {measure}" for measure in re.findall(HALF_A, text))


def _number(whole: str) -> int:
    return int(whole) if whole.isdecimal() else NUMBERS.get(whole.lower(), 1)


def _powers(text: str) -> Iterator[str]:
    for power in POWER.finditer(text):
        exponent = int(power["typed"] or power["raised"].translate(RAISED))
        value = Decimal(power["factor"] or 1) * Decimal(power["base"]) ** exponent
        yield f"{value - 1:f}" if power["less"] else f"{value:f}"
    yield from (f"{Decimal(number):f}" for number in SCIENTIFIC.findall(text))


def _periods(text: str) -> Iterator[str]:
    """The first quarter is Q1, and "June 30, 2023 and 2022" is two dates."""
    for day, years in re.findall(SHARED_DAY, text):
        yield from (f"{day} {year}" for year in re.findall(YEAR, years))
    for ordinal, part in PART_OF_YEAR.findall(text):
        yield f"{part[0].upper()}{ORDINALS.get(ordinal.lower(), 0)}"
