"""Whether a text plainly states a date or an amount: the same value, unit, sign and bound."""

import re
from collections.abc import Iterator
from decimal import Decimal

from scout_agent.text.quantities import ENGLISH, Amount, Date
from scout_agent.text.stated import Stated, is_version
from scout_agent.text.terms import terms
from scout_agent.text.vocabulary import CURRENCIES, UNITS, Unit

HEDGE = re.compile(
    r"(?<![a-z])(?:"
    r"(?P<over>no (?:less|fewer) than|over|(?:more|greater) than|above|at least|exceed\w*"
    r"|(?:a )?minimum of|超过|über|plus de|más de|>=?|≥)"
    r"|(?P<under>no more than|under|(?:less|fewer) than|below|at most|up to|(?:a )?maximum of"
    r"|<=?|≤)"
    r"|about|around|roughly|approx\w*\.?|nearly|almost|some|close to|circa|[~≈]|लगभग|करीब|क़रीब"
    r"|约|近|etwa|rund|environ|unos|cerca de)\s?(?:US)?$",
    re.IGNORECASE,
)
LARGEST_ROUNDING = Decimal("0.07")
RATE = re.compile(
    r"(?:(?:\s?/\s?|\sper\s)\w+)??(?:\s?/\s?|\s(?:per|an?|each|every)\s|\s(?=\w+ly\b))"
    r"(?P<period>sec|min|h(?:ou)?r|da[iy]|week|mo(?:nth|\b)|quarter|y(?:ea)?r|annu)"
)
SAME_PERIOD = {"hr": "hour", "dai": "day", "mo": "month", "yr": "year", "annu": "year"}
FALL = re.compile(
    r"\b(?:f[ae]ll|drop|declin|decreas|down|lo(?:ss|st|wer)|shr[aiu]nk|contract|cut|reduc|deficit"
    r"|negative|less|outflow|used|spen[dt]|paid|expen|cost|purchas|repa[iy])",
    re.IGNORECASE,
)
NAME_BEFORE = re.compile(r"(?:\b[A-Z][A-Za-z]*-?|\b[a-uw-z][a-z]*)$")
EXPONENT = re.compile(r"\^|\*\*\d|[⁻⁰¹²³⁴-⁹]")
ANOTHER = re.compile(r"\b[Aa] $")  # "a second writer" is one more, not number two
IDIOM = re.compile(r",| (?:of|another|to|at)\b")


def states_date(stated: Stated, date: Date) -> bool:
    if any(other.written == date.written for other in stated.dates):
        return True
    if date.year and date.year not in stated.numbers:
        return False
    return any(_states_day(stated, date.year, month, day) for month, day in date.readings)


def _states_day(stated: Stated, year: int | None, month: int, day: int | None) -> bool:
    if not stated.dates:
        # A table may part a day from its month, and not every language's months are known.
        unknown_language = not (stated.english or stated.months)
        has_month = month in stated.months or unknown_language
        return has_month and (day is None or day in stated.numbers)
    return any(_falls_on(quoted, year, month, day) for quoted in stated.dates)


def _falls_on(quoted: Date, year: int | None, month: int, day: int | None) -> bool:
    if year and quoted.year and year != quoted.year:
        return False
    # 03/04/2025 has two readings, so it plainly states neither.
    return all(its_month == month and day in (None, its) for its_month, its in quoted.readings)


def states_amount(stated: Stated, amount: Amount, claim: str) -> bool:
    if any(_is_same(quoted, amount, stated, claim) for quoted in stated.amounts):
        return True
    if is_decade(amount):
        return any(quoted.digits[:-1] == amount.digits[:-1] for quoted in stated.amounts)
    if amount.is_count:
        return _is_idiom(amount) or not _has_other_count(stated, amount)
    return _is_formula(stated, amount)


def _is_formula(stated: Stated, amount: Amount) -> bool:
    """A writer may call carbon dioxide CO2, but Q3 is not Q2."""
    name = name_of(amount)
    if len(name) < 2 or len(amount.digits) > 1:
        return False
    return all(name_of(quoted) != name for quoted in stated.amounts)


def is_decade(amount: Amount) -> bool:
    return bool(
        re.fullmatch(r"(?:[12]\d)?\d0", amount.digits) and re.match(r"['’]?s\b", amount.after)
    )


def name_of(amount: Amount) -> str:
    """The letters that the digits are part of, as in A320 or GPT-4."""
    if amount.unit or not amount.digits:
        return ""
    found = NAME_BEFORE.search(amount.before)
    return found[0].rstrip("-").lower() if found else ""


def counts_the_same(quoted: Amount, amount: Amount) -> bool:
    """Whether both are numbers of the same things."""
    if quoted.is_ordinal != amount.is_ordinal or quoted.is_year or quoted.unit != amount.unit:
        return False
    counted = terms(amount.after)[:1]
    return bool(amount.unit) or any(term in terms(quoted.after)[:2] for term in counted)


def _is_idiom(count: Amount) -> bool:
    return count.values == {1} or bool(IDIOM.match(count.after) or ANOTHER.search(count.before))


def _has_other_count(stated: Stated, count: Amount) -> bool:
    """A writer may count what a quote lists, unless the quote gives a count of its own."""
    for quoted in stated.amounts:
        if counts_the_same(quoted, count):
            return True
        if quoted.is_count and not (quoted.is_ordinal or count.is_ordinal or _is_idiom(quoted)):
            return True
    return False


def _is_same(quoted: Amount, amount: Amount, stated: Stated, claim: str) -> bool:
    if is_version(amount):
        digits = amount.digits
        return quoted.digits in (digits, digits.removesuffix(".0"), digits.replace(".", ","))
    values = set(in_terms_of(amount, quoted, stated))
    if values and _sign_is_in_words(quoted, amount, stated, claim):
        values |= {-value for value in values}
    if not any(_agrees(amount, own, value) for own in amount.in_full for value in values):
        return False
    return not _is_qualified_otherwise(quoted, amount) and _is_about_the_same(
        quoted, amount, stated
    )


def in_terms_of(amount: Amount, quoted: Amount, stated: Stated) -> Iterator[Decimal]:
    """The values of a quoted amount in the claimed amount's unit and scale, if they compare."""
    factor = _unit_factor(amount, quoted, stated)
    if factor is None:
        return
    scales = {quoted.scale}
    if quoted.scale == 1:
        scales |= stated.scales  # "in millions", in a table's header
    if quoted.unit == UNITS["m"] and not (amount.unit and amount.unit.dimension == "length"):
        scales = {Decimal(1), Decimal(10**6)}  # "5m" may be metres or millions
    for scale in scales:
        yield from (value * scale * factor / amount.scale for value in quoted.in_full)


def _unit_factor(amount: Amount, quoted: Amount, stated: Stated) -> Decimal | None:
    own = amount.unit
    if own and quoted.unit:
        if own.dimension == quoted.unit.dimension:
            return quoted.unit.size / own.size
        is_millions = quoted.unit == UNITS["m"] and amount.scale == 10**6
        return Decimal(1) if is_millions else None
    return Decimal(1) if own is None or _may_go_unsaid(own, stated) else None


def _may_go_unsaid(unit: Unit, stated: Stated) -> bool:
    """Whether a quoted number with no unit beside it may be in this one."""
    if unit in stated.units:
        return True
    if any(other.dimension == unit.dimension for other in stated.units):
        return False
    # Manuals often leave seconds and bytes unsaid, and not every language's units are known.
    return unit.dimension in ("time", "data") or not stated.english


def _sign_is_in_words(quoted: Amount, amount: Amount, stated: Stated, claim: str) -> bool:
    """Whether one side says by "fell" or by brackets what the other says by a minus sign."""
    if min(amount.values, default=0) >= 0:
        return min(quoted.values, default=0) < 0 and bool(FALL.search(claim))
    if quoted.before.endswith("(") and quoted.after.startswith(")"):
        return True
    dimension = amount.unit.dimension if amount.unit else ""
    return dimension in {*CURRENCIES, "percent", "points"} and bool(FALL.search(stated.text))


def _agrees(amount: Amount, own: Decimal, quoted: Decimal) -> bool:
    if own == quoted:
        return True
    if amount.is_year and Decimal(1400) < quoted < Decimal(2100):
        return False
    if hedge := HEDGE.search(amount.before):
        return _is_fair_estimate(own, quoted, hedge)
    # With no "about", a measure may be rounded only at its last digit, and to two digits or more.
    is_measure = bool(amount.unit) or amount.scale != 1
    return is_measure and len(own.as_tuple().digits) > 1 and abs(quoted - own) < last_step(own) / 2


def _is_fair_estimate(own: Decimal, quoted: Decimal, hedge: re.Match[str]) -> bool:
    step, largest = last_step(own.normalize()), LARGEST_ROUNDING * abs(own)
    if hedge["over"]:
        return 0 < quoted - own < min(step, 2 * largest)
    if hedge["under"]:
        return 0 < own - quoted < min(step, 2 * largest)
    return abs(quoted - own) <= min(step / 2, largest)


def last_step(value: Decimal) -> Decimal:
    """What its last digit counts: 0.1 for 4.2."""
    return Decimal(10) ** int(value.as_tuple().exponent)


def _is_qualified_otherwise(quoted: Amount, amount: Amount) -> bool:
    """A month is not a year, "more than" is not "fewer than", and 10⁶ is not 10."""
    for qualifier in (_period, _bound):
        own, other = qualifier(amount), qualifier(quoted)
        if own and other and own != other:
            return True
    is_base = quoted.digits in ("2", "10") and EXPONENT.match(quoted.after)
    return bool(is_base) and not EXPONENT.match(amount.after)


def _period(amount: Amount) -> str:
    rate = RATE.match(amount.after)
    return SAME_PERIOD.get(rate["period"], rate["period"]) if rate else ""


def _bound(amount: Amount) -> str | None:
    hedge = HEDGE.search(amount.before)
    return hedge.lastgroup if hedge else None


def _is_about_the_same(quoted: Amount, amount: Amount, stated: Stated) -> bool:
    """Nearly any text holds a "one", a "second" or an "every week", which state no other 1 or 2."""
    if quoted in stated.implied and (quoted.unit or name_of(quoted)):
        return bool(amount.unit) or (not quoted.unit and name_of(quoted) == name_of(amount))
    is_common = quoted.is_count and quoted.values <= {1, 2} and stated.english
    if is_common and amount.digits and ENGLISH.search(amount.before + amount.after):
        return bool(_neighbours(quoted) & _neighbours(amount))
    return True


def _neighbours(amount: Amount) -> set[str]:
    return {*terms(amount.before)[-1:], *terms(amount.after)[:2]}
