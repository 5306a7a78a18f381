"""Which of a claim's figures, dates and units its quotes lack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from scout_agent.text import quantities
from scout_agent.text.quantities import ENGLISH, Amount, Date
from scout_agent.text.terms import terms
from scout_agent.text.vocabulary import CURRENCIES, IMPLIED, MONTHS, UNITS, Unit

HEDGE = re.compile(
    r"(?<![a-z])(?:(?P<over>over|more than|above|at least|exceed\w*|超过|über|plus de|más de|>)"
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
ANOTHER = re.compile(r"\b[Aa] $")  # "a second writer" is one more, not number two
IDIOM = re.compile(r",| (?:of|another|to|at)\b")
MONTH, UNIT, SCALE = map(re.compile, (quantities.MONTH, quantities.UNIT, quantities.SCALE))


@dataclass(frozen=True)
class Stated:
    """What the quotes state. A table gives its unit and scale once, apart from its figures."""

    dates: list[Date]
    amounts: list[Amount]
    months: set[int]
    units: set[Unit]
    scales: set[Decimal]
    english: bool


@dataclass(frozen=True)
class Figures:
    """The figures of a claim that its quotes do not plainly state, each as the claim writes it."""

    absent: list[str]  # certainly wrong, so code may refuse the claim
    doubtful: list[str]  # for the judge to look at


def check_figures(claim: str, quotes: Sequence[str]) -> Figures:
    quoted = set(re.findall(r"\d+", "\n".join(quotes)))
    figures = Figures([], [])
    for figure in missing_figures(claim, quotes):
        digits = set(re.findall(r"\d+", figure))
        if digits and not digits & quoted:
            figures.absent.append(figure)
        else:
            figures.doubtful.append(figure)
    return figures


def missing_figures(claim: str, quotes: Sequence[str]) -> list[str]:
    """Each as the claim writes it."""
    dates, amounts = quantities.find(claim)
    months = LONE_MONTH.findall(claim)
    if not (dates or amounts or months):
        return []
    stated = _stated("\n".join(quotes))
    missing = [date.written for date in dates if not _has_date(date, stated)]
    missing += [m for m in months if stated.english and MONTHS.get(m.lower()) not in stated.months]
    missing += [claim[a.start : a.end] for a in amounts if not _has_amount(a, stated)]
    return sorted(dict.fromkeys(missing), key=claim.find)


@lru_cache(maxsize=64)
def _stated(text: str) -> Stated:
    dates, amounts = quantities.find(text)
    implied = [IMPLIED[word] for word in re.findall("[a-z]+", text.lower()) if word in IMPLIED]
    implied += [str(date.year) for date in dates if date.year]
    implied += [spelling for amount in amounts for spelling in _respellings(amount)]
    unsaid = "; ".join(dict.fromkeys(implied))
    return Stated(
        dates,
        amounts + quantities.find(unsaid)[1],
        {MONTHS.get(name.lower(), 0) for name in MONTH.findall(text)}
        | {month for date in dates for month, _ in date.readings},
        {unit for name in UNIT.findall(f"{text} {unsaid}") if (unit := quantities.unit_of(name))},
        {quantities.scale_of(name) for name in SCALE.findall(quantities.AMOUNT.sub(" ", text))},
        bool(ENGLISH.search(text)),
    )


def _respellings(amount: Amount) -> Iterator[str]:
    """2019–20 states 2020, version 3.11.2 states 3.11, and 120 340 560 may be three columns."""
    digits = amount.digits
    if len(digits) == 2 and (century := YEAR_BEFORE.search(amount.before)):
        yield century[1] + digits
    if _is_version(amount):
        yield from (digits[: dot.start()] for dot in re.finditer(r"\.", digits))
    if not amount.unit and re.fullmatch(r"\d{3}(?: \d{3})+|\d+(?: \d{3}){2,}", digits):
        yield from digits.split()
    if not amount.values:
        yield from digits.split(",")


def _is_version(amount: Amount) -> bool:
    plain = (
        re.fullmatch(r"\d+(?:\.\d\d?)+", amount.digits) and not amount.unit and amount.scale == 1
    )
    return not amount.values or bool(plain and VERSION_BEFORE.search(amount.before))


def _name(amount: Amount) -> str:
    """The letters that the digits are part of, as in A320 or GPT-4."""
    found = NAME_BEFORE.search(amount.before) if amount.digits and not amount.unit else None
    return found[0].rstrip("-").lower() if found else ""


def _neighbours(amount: Amount) -> set[str]:
    return {*terms(amount.before)[-1:], *terms(amount.after)[:2]}


def _is_rival(other: Amount, count: Amount) -> bool:
    """Whether it is another count of the same things."""
    alike = other.is_ordinal == count.is_ordinal and not (other.is_year or other.unit)
    counted = terms(count.after)[:1]
    return alike and bool(counted) and counted[0] in terms(other.after)[:2]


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
        # Not every language's months are known, and a table may part a day from its month.
        apart = not stated.dates and (
            month in stated.months or not (stated.english or stated.months)
        )
        if apart and (day is None or day in numbers):
            return True
    return False


def _has_amount(amount: Amount, stated: Stated) -> bool:
    digits, quoted = amount.digits, stated.amounts
    if any(_states(other, amount, stated) for other in quoted):
        return True
    if re.fullmatch(r"[12]\d\d0", digits) and re.match(r"['’]?s\b", amount.after):
        return any(other.digits[:-1] == digits[:-1] for other in quoted)
    # A writer may count what a quote lists, or call carbon dioxide CO2. Only a rival is a fault.
    if amount.is_count:
        idiom = amount.values == {1} or IDIOM.match(amount.after) or ANOTHER.search(amount.before)
        return bool(idiom) or not any(_is_rival(other, amount) for other in quoted)
    return bool(_name(amount)) and all(_name(other) != _name(amount) for other in quoted)


def _states(other: Amount, amount: Amount, stated: Stated) -> bool:
    digits, values = amount.digits, amount.values
    if _is_version(amount):
        return other.digits in (digits, digits.removesuffix(".0"), digits.replace(".", ","))
    if len(digits) == 2 and (century := YEAR_BEFORE.search(amount.before)):
        values |= {Decimal(century[1] + digits)}
    hedge = None if amount.is_year and other.is_year else HEDGE.search(amount.before)
    if not any(_agrees(a, b, hedge) for a in values for b in _as_claimed(other, amount, stated)):
        return False
    # Nearly any text holds a "one" or a "second", so these must count the same thing.
    common = other.is_count and other.values <= {1, 2} and stated.english
    if common and digits and ENGLISH.search(amount.before + amount.after):
        return bool(_neighbours(other) & _neighbours(amount))
    return True


def _as_claimed(other: Amount, amount: Amount, stated: Stated) -> Iterator[Decimal]:
    """The values of a quoted amount in the claimed amount's unit and scale, if they compare."""
    own, factor = amount.unit, other.scale / amount.scale
    if own and other.unit:
        if own.dimension == other.unit.dimension:
            factor *= other.unit.size / own.size
        elif other.unit == UNITS["m"] and amount.scale == 10**6:
            factor = Decimal(1)
        else:
            return
    elif own and own not in stated.units:
        rivals = any(unit.dimension == own.dimension for unit in stated.units)
        if rivals or (stated.english and own.dimension not in ("time", "data")):
            return
    as_written = other.scale == 1 and (
        amount.scale in stated.scales or (other.unit == UNITS["m"] and not own)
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
