"""Which of a claim's figures its quotes lack: for certain, or only perhaps.

A figure is absent when it is a plain number that no number in the quotes could be, however that is
rounded, scaled or converted. Any other figure that the quotes do not plainly state is doubtful.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from scout_agent.text import agreement, quantities
from scout_agent.text.agreement import HEDGE, LARGEST_ROUNDING
from scout_agent.text.quantities import Amount, Date
from scout_agent.text.sentences import STRUCK_OUT
from scout_agent.text.stated import Stated, is_version, stated_in
from scout_agent.text.terms import terms
from scout_agent.text.vocabulary import MONTHS, UNITS

LONE_MONTH = re.compile(rf"\b(?:[Ii]n|[Ss]ince|[Uu]ntil) ((?=[A-Z]){quantities.MONTH})(?! [A-Z\d])")
JOINED_BEFORE = re.compile(r"(?:[A-Za-z_#§^⁻]|\d[:/]|[A-Za-z]-|\*\*)$")
JOINED_AFTER = re.compile(r"[:/]\d|-?[A-Z]|[_^⁻⁰¹²³⁴-⁹]|[a-z]\d| o['’]clock")
WORD_BEFORE = re.compile(r"(?:\b[A-Z][\w.+#]*|\bversions?) $")
RELATIVE_TIME = re.compile(
    r"\b(?:(?:last|next|this|that|previous|prior|following|same) (?:fiscal )?"
    r"(?:year|month|week|day)"
    r"|ago|later|earlier|(?:yester|to|mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow"
    r"|christmas|new year|(?:year|quarter|month)[ -]end|end of)\b",
    re.IGNORECASE,
)
FOREIGN_LETTER = re.compile(r"(?![µμ])[^\W\d_A-Za-z²³¹]")
LARGEST_COUNT = 12  # a writer may count up to about this many things that a quote lists
LARGEST_ESTIMATE = Decimal("0.25")  # how far off "about" may be before it is certainly wrong


@dataclass(frozen=True)
class Figures:
    """The figures of a claim that its quotes do not plainly state, each as the claim writes it."""

    absent: list[str]  # certainly wrong, so code may refuse the claim
    doubtful: list[str]  # for the judge to look at


def check_figures(claim: str, quotes: Sequence[str]) -> Figures:
    quoted = "\n".join(quotes)
    claim = without_struck_out(claim)
    absent, doubtful = [], []
    for figure in _unstated(claim, without_struck_out(quoted)):
        if isinstance(figure, Date):
            written, is_absent = figure.written, _lacks_date(stated_in(quoted), figure)
        elif isinstance(figure, Amount):
            written = claim[figure.start : figure.end]
            is_absent = _lacks_amount(stated_in(quoted), figure, claim)
        else:
            written, is_absent = figure, False
        if is_absent:
            absent.append(written)
        else:
            doubtful.append(written)
    return Figures(_in_order(absent, claim), _in_order(doubtful, claim))


def missing_figures(claim: str, quotes: Sequence[str]) -> list[str]:
    """The absent and the doubtful together."""
    figures = check_figures(claim, quotes)
    return _in_order(figures.absent + figures.doubtful, claim)


def without_struck_out(text: str) -> str:
    """What a page has struck out, such as an old price, backs nothing."""
    return STRUCK_OUT.sub("", text)


def _in_order(figures: list[str], claim: str) -> list[str]:
    return sorted(dict.fromkeys(figures), key=claim.find)


def _unstated(claim: str, quoted: str) -> Iterator[Date | Amount | str]:
    """The dates, amounts and lone months that the quotes do not plainly state."""
    dates, amounts = quantities.find(claim)
    for date in dates:
        if not agreement.states_date(stated_in(quoted), date):
            yield date
    for amount in amounts:
        if not agreement.states_amount(stated_in(quoted), amount, claim):
            yield amount
    for month in LONE_MONTH.findall(claim):
        stated = stated_in(quoted)
        if stated.english and MONTHS.get(month.lower()) not in stated.months:
            yield month


def _lacks_date(stated: Stated, date: Date) -> bool:
    if date.year and _lacks_year(stated, date.year):
        return True
    if RELATIVE_TIME.search(stated.text):
        return False
    return all(day and _lacks_day(stated, month, day) for month, day in date.readings)


def _lacks_day(stated: Stated, month: int, day: int) -> bool:
    """Whether the quotes give another day of that month, and this number nowhere."""
    quoted = [reading for date in stated.dates for reading in date.readings if reading[1]]
    if day in stated.numbers or any(day == its_day for _, its_day in quoted):
        return False
    return any(month == its_month for its_month, _ in quoted)


def _lacks_year(stated: Stated, year: int) -> bool:
    """A quote with no year, or with "last year", may rely on one that its page gives elsewhere."""
    if str(year) in stated.text or {year, year % 100} & stated.numbers:
        return False
    has_year = any(quoted.is_year for quoted in stated.amounts)
    return has_year and not RELATIVE_TIME.search(stated.text)


def _lacks_amount(stated: Stated, amount: Amount, claim: str) -> bool:
    is_code = claim.count("`", 0, amount.start) % 2 == 1
    if is_code or _is_label(amount):
        return False
    if amount.is_year:
        names_an_edition = re.search(r"\b(?:[Tt]he|[Ii]ts|[Tt]heir|\w+['’]s) $", amount.before)
        return not names_an_edition and _lacks_year(stated, int(amount.digits))
    if _may_be_in_words(stated, amount):
        return False
    return not any(_could_be(amount, quoted, stated) for quoted in stated.amounts)


def _is_label(amount: Amount) -> bool:
    """Whether it names rather than measures: A380, 10-K, PostgreSQL 15, 9:30, the 3rd, the '90s."""
    if amount.is_ordinal or is_version(amount) or agreement.is_decade(amount):
        return True
    if amount.unit in (UNITS["am"], UNITS["pm"]) or re.fullmatch(r"\d+[KQ]", amount.written):
        return True
    if not re.fullmatch(r"[\d.⁰¹²³⁴-⁹]+", amount.written):
        return False
    if JOINED_BEFORE.search(amount.before) or JOINED_AFTER.match(amount.after):
        return True
    return not amount.written.isascii() or _follows_a_name(amount)


def _follows_a_name(amount: Amount) -> bool:
    if amount.is_year or HEDGE.search(amount.before):
        return False
    word = WORD_BEFORE.search(amount.before)
    return bool(word and terms(word[0]))


def _may_be_in_words(stated: Stated, amount: Amount) -> bool:
    """Whether the quotes could say it with no number that Scout can read."""
    value = abs(min(amount.values)) * amount.scale
    if value == 0 or (value == 100 and amount.unit == UNITS["%"]):
        return True  # "free", "none", "all"
    if value != value.to_integral_value():
        return False
    if _is_foreign(stated.text) and len(value.normalize().as_tuple().digits) <= 2:
        return not _has_rival(stated, amount)
    return _may_be_counted(stated, amount, value)


def _may_be_counted(stated: Stated, amount: Amount, value: Decimal) -> bool:
    if value > LARGEST_COUNT or (amount.unit and amount.unit.dimension != "time"):
        return False
    # Words for small numbers are often no figures, and three columns make a 3-year average.
    return not amount.digits or "-" in amount.written or not _has_rival(stated, amount)


def _has_rival(stated: Stated, amount: Amount) -> bool:
    written = (quoted for quoted in stated.amounts if quoted not in stated.implied)
    return any(agreement.counts_the_same(quoted, amount) for quoted in written)


def _is_foreign(text: str) -> bool:
    signs = len(FOREIGN_LETTER.findall(text)) + len(quantities.DECIMAL_COMMA.findall(text))
    return signs > len(quantities.ENGLISH.findall(text))


def _could_be(amount: Amount, quoted: Amount, stated: Stated) -> bool:
    if amount.digits and amount.digits == quoted.digits:
        return True
    converted = [*agreement.in_terms_of(amount, quoted, stated), *_temperatures(amount, quoted)]
    for own in map(abs, amount.values):
        if any(_is_near(amount, own, abs(value)) for value in converted):
            return True
        if not quoted.is_year and any(_has_digits_of(own, abs(value)) for value in quoted.values):
            return True
    return False


def _temperatures(amount: Amount, quoted: Amount) -> list[Decimal]:
    if amount.unit == UNITS["°F"]:
        return [value * 9 / 5 + 32 for value in quoted.values]
    if amount.unit == UNITS["°C"]:
        return [(value - 32) * 5 / 9 for value in quoted.values]
    return []


def _is_near(amount: Amount, own: Decimal, quoted: Decimal) -> bool:
    hedge = HEDGE.search(amount.before)
    if not hedge:
        return _rounds_to(own, quoted, within=LARGEST_ESTIMATE)
    if (hedge["over"] and quoted > own) or (hedge["under"] and quoted < own):
        return True
    return abs(quoted - own) <= LARGEST_ESTIMATE * own


def _has_digits_of(own: Decimal, quoted: Decimal) -> bool:
    """Whether only a power of ten parts them, as when a scale or a unit was not recognised."""
    if not quoted:
        return False
    shift = own.adjusted() - quoted.adjusted()
    shifted = (quoted.scaleb(places) for places in (shift, shift - 1))
    return any(_rounds_to(own, value, within=LARGEST_ROUNDING) for value in shifted)


def _rounds_to(own: Decimal, quoted: Decimal, within: Decimal) -> bool:
    return abs(quoted - own) <= min(agreement.last_step(own.normalize()) / 2, within * own)
