"""Which of a claim's figures, dates and units its quotes lack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from scout_agent.evidence import quantities
from scout_agent.evidence.quantities import ENGLISH, Amount, Date
from scout_agent.evidence.text import terms
from scout_agent.evidence.vocabulary import CURRENCIES, IMPLIED, MONTHS, Unit

HEDGE = re.compile(
    r"(?:(?P<over>over|more than|above|at least|exceed\w*|超过|über|plus de|más de|>)"
    r"|(?P<under>under|less than|fewer than|below|<)"
    r"|about|around|roughly|approx\w*\.?|nearly|almost|some|close to|circa|[~≈]|लगभग|करीब|क़रीब"
    r"|约|近|etwa|rund|environ|unos|cerca de)\s?(?:US)?$",
    re.IGNORECASE,
)
LARGEST_ROUNDING = Decimal("0.07")
NAME_BEFORE = re.compile(r"(?:\b[A-Z][A-Za-z]*-?|\b[a-uw-z][a-z]*)$")
VERSION_BEFORE = re.compile(r"(?:\b[A-Z]\w*|\b[Vv]ersions?|\bv)\s?$")
YEAR_BEFORE = re.compile(r"\b([12]\d)\d\d\s?[-–/]\s?$")
LONE_MONTH = re.compile(rf"\b(?:[Ii]n|[Ss]ince|[Uu]ntil) ((?=[A-Z]){quantities.MONTH})(?! [A-Z\d])")
MONTH, UNIT, SCALE = map(re.compile, (quantities.MONTH, quantities.UNIT, quantities.SCALE))


@dataclass(frozen=True)
class Stated:
    """What the quotes state. A table gives its unit and scale once, apart from its figures."""

    dates: list[Date]
    amounts: list[Amount]
    anchors: set[str]
    months: set[int]
    units: set[Unit]
    scales: set[Decimal]
    english: bool


def missing_figures(claim: str, quotes: Sequence[str]) -> list[str]:
    """Each as the claim writes it."""
    dates, amounts = quantities.find(claim)
    months = LONE_MONTH.findall(claim)
    if not (dates or amounts or months):
        return []
    stated = _stated("\n".join(quotes))
    missing = [date.written for date in dates if not _has_date(date, stated)]
    missing += [m for m in months if stated.english and MONTHS.get(m.lower()) not in stated.months]
    missing += [claim[a.start : a.end] for a in amounts if not _has_amount(a, claim, stated)]
    return sorted(dict.fromkeys(missing), key=claim.find)


@lru_cache(maxsize=64)
def _stated(text: str) -> Stated:
    dates, amounts = quantities.find(text)
    implied = [IMPLIED[word] for word in re.findall("[a-z]+", text.lower()) if word in IMPLIED]
    implied += [str(date.year) for date in dates if date.year]
    implied += [spelling for amount in amounts for spelling in _respellings(amount, text)]
    apart = quantities.AMOUNT.sub(" ", text)
    return Stated(
        dates,
        amounts + quantities.find("; ".join(dict.fromkeys(implied)))[1],
        {anchor for amount in amounts if (anchor := _anchor(amount, text, quoted=True))},
        {MONTHS.get(name.lower(), 0) for name in MONTH.findall(text)}
        | {month for date in dates for month, _ in date.readings},
        {unit for name in UNIT.findall(text) if (unit := quantities.unit_of(name))},
        {quantities.scale_of(name) for name in SCALE.findall(apart)},
        bool(ENGLISH.search(text)),
    )


def _before(amount: Amount, text: str) -> str:
    return text[max(0, amount.start - 24) : amount.start]


def _respellings(amount: Amount, text: str) -> Iterator[str]:
    """2019–20 states 2020, version 3.11.2 states 3.11, and 120 340 560 may be three columns."""
    digits = amount.digits
    if len(digits) == 2 and (century := YEAR_BEFORE.search(_before(amount, text))):
        yield century[1] + digits
    if _is_version(amount, text):
        yield from (digits[: dot.start()] for dot in re.finditer(r"\.", digits))
    if not amount.unit and re.fullmatch(r"\d+(?: \d{3})+", digits):
        yield from digits.split()
    if not amount.values:
        yield from digits.split(",")


def _is_version(amount: Amount, text: str) -> bool:
    plain = "." in amount.digits and not amount.unit and amount.scale == 1
    return plain and (not amount.values or bool(VERSION_BEFORE.search(_before(amount, text))))


def _anchor(amount: Amount, text: str, quoted: bool = False) -> str:
    """The word that a name's digits (A320) or a small count in words (two sites) belongs to."""
    if amount.digits and not amount.unit and (name := NAME_BEFORE.search(_before(amount, text))):
        return name[0].rstrip("-").lower()
    small = not (amount.digits or amount.unit) and max(amount.values) * amount.scale <= 12
    if small or quoted:
        return next(iter(terms(text[amount.end : amount.end + 30])), "")
    return ""


def _has_date(date: Date, stated: Stated) -> bool:
    numbers = {value for amount in stated.amounts for value in amount.values}
    if date.year and date.year not in numbers:
        return False
    for month, day in date.readings:
        same_month = [
            other_day
            for other in stated.dates
            for other_month, other_day in other.readings
            if other_month == month and (other.year == date.year or not (other.year and date.year))
        ]
        if same_month and (day is None or day in same_month):
            return True
        # In "3-5 May" the first day stands alone, and not every language's months are known.
        alone = month in stated.months and not any(
            month == m for other in stated.dates for m, _ in other.readings
        )
        unknown = not (stated.english or stated.months)
        if (same_month or alone or unknown) and (day is None or day in numbers):
            return True
    return False


def _has_amount(amount: Amount, claim: str, stated: Stated) -> bool:
    before, digits = _before(amount, claim), amount.digits
    if not amount.values or (_is_version(amount, claim) and len(amount.values) == 1):
        spellings = {digits, digits.removesuffix(".0"), digits.replace(".", ",")}
        return any(other.digits in spellings for other in stated.amounts)
    if len(digits) == 2 and (century := YEAR_BEFORE.search(before)):
        amount = replace(amount, values=amount.values | {Decimal(century[1] + digits)})
    hedge = HEDGE.search(before)
    for other in stated.amounts:
        for value in _as_claimed(other, amount, stated):
            if any(_agrees(own, value, hedge) for own in amount.values):
                return True
    if digits and claim.startswith(("s", "'s"), amount.end - 1) and len(digits) == 4:
        return any(other.digits[:-1] == digits[:-1] for other in stated.amounts)  # a decade
    if re.fullmatch(quantities.DAY, digits) and MONTH.search(claim, amount.end, amount.end + 20):
        return any(day == int(digits) for date in stated.dates for _, day in date.readings)
    if not digits and not amount.unit and max(amount.values) * amount.scale <= 12:
        # A writer may count what a quote lists, so only a different count is a fault.
        return (amount.values <= {1, 2} and _is_idiom(amount, claim)) or (
            _anchor(amount, claim) not in stated.anchors
        )
    anchor = _anchor(amount, claim)
    return bool(anchor) and anchor not in stated.anchors


def _is_idiom(amount: Amount, claim: str) -> bool:
    return claim[amount.start : amount.end].lower() in ("one", "first", "second", "एक", "一")


def _as_claimed(other: Amount, amount: Amount, stated: Stated) -> Iterator[Decimal]:
    """The values of a quoted amount in the claimed amount's unit and scale, if they compare."""
    own, factor = amount.unit, other.scale / amount.scale
    if own and other.unit:
        if own.dimension == other.unit.dimension:
            factor *= other.unit.size / own.size
        elif other.unit == quantities.UNITS["m"] and amount.scale == 10**6:
            factor = Decimal(1)
        else:
            return
    elif own and own not in stated.units:
        rivals = any(unit.dimension == own.dimension for unit in stated.units)
        if rivals or (stated.english and own.dimension != "time"):
            return
    as_written = other.scale == 1 and (
        amount.scale in stated.scales or (other.unit == quantities.UNITS["m"] and not own)
    )
    # "Fell by 5%" and "-5%" agree; 5 °C and -5 °C do not.
    signless = own and (own.dimension in CURRENCIES or own.dimension in ("percent", "points"))
    for value in other.values:
        yield value * factor
        if as_written:
            yield value
        if signless:
            yield -value * factor


def _agrees(own: Decimal, quoted: Decimal, hedge: re.Match[str] | None) -> bool:
    if own == quoted or not hedge:
        return own == quoted
    step = Decimal(10) ** int(own.normalize().as_tuple().exponent)
    gap = quoted - own
    if hedge["over"] or hedge["under"]:
        return 0 < (gap if hedge["over"] else -gap) < min(step, 2 * LARGEST_ROUNDING * abs(own))
    return abs(gap) <= min(step / 2, LARGEST_ROUNDING * abs(own))
