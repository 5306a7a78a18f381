"""How people write one number or date. The patterns suit both Python and DuckDB."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₫₦₱￥]|Rs\.?|kr\.?|zł"
    r"|USD|EUR|GBP|INR|JPY|CNY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|SGD|HKD|AED"
)
MINUS = "-−–("
SPACES = " \u00a0\u202f\u2009"
BEFORE = re.compile(rf"[{MINUS}+]?\s*({CURRENCY})?\s*[{MINUS}+]?\s*")
AFTER = re.compile(rf"\)?(?:\s*({CURRENCY}|%)|\s([^\W\d_][^\d\s()]{{0,9}}|°[CF]))?\s*(?:/-|[-)])?")
MISSING = re.compile(r"(?i)[-–—?.]+|n[/.]?a\.?|nan|null|none|nil|\\N|#[A-Z/0]+[!?]?")

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
DIRECTIVES = {
    **dict.fromkeys(MONTHS.split(), "%B"),
    **dict.fromkeys(WEEKDAYS.split(), "%A"),
    **{name[:3]: "%b" for name in MONTHS.split()},
    **{name[:3]: "%a" for name in WEEKDAYS.split()},
    **{word: word for word in ("st", "nd", "rd", "th", "of", "at", "年", "月", "日")},
    "sept": "%bt",
}
CLOCK = re.compile(
    r"(T)?\d\d?:\d\d(:\d\d)?(\.\d{1,6})?(?:(\s?)([AaPp][Mm]))?(\s?)(Z|UTC|GMT|[-+]\d\d:?\d\d)?$"
)
DATE_PART = re.compile(r"\d+|[^\W\d_]+|%")
VERSION = re.compile(r"(\d\.\d\d?|\d\d?\.\d)\.\d\d")


def digits_pattern(mark: str, ungrouped: str = r"\d+", decimals: str = r"\d*") -> str:
    """Grouped in thousands, in lakhs or not at all."""
    group = f"[{'.' if mark == ',' else ','}'’{SPACES}]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|{ungrouped}"
    return rf"(?:(?:{whole})(?:[{mark}]{decimals})?|[{mark}]\d{decimals})"


NUMBERS = {
    mark: re.compile(rf"(\D*?(?:Rs\.)?)({digits_pattern(mark)}(?:[eE][-+]?\d{{1,2}})?)(\D*)")
    for mark in ".,"
}
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
UNGROUPED = {
    ".": str.maketrans("", "", f",'’{SPACES}"),
    ",": str.maketrans(",", ".", f".'’{SPACES}"),
}


class WrittenNumber(NamedTuple):
    number: Decimal
    unit: str
    before: str
    digits: str
    after: str


@lru_cache(maxsize=100_000)
def amount_in(text: str, mark: str) -> WrittenNumber | None:
    """`mark` is the decimal mark."""
    if len(text) > 50:
        return None
    if text.isdecimal():
        return WrittenNumber(Decimal(text), "", "", text, "")
    found = NUMBERS[mark].fullmatch(text if text.isascii() else text.translate(FULL_WIDTH))
    if not found or (unit := _unit(found[1], found[3])) is None:
        return None
    before, digits, after = found.groups()
    plain = digits.translate(UNGROUPED[mark])
    if plain.count(".") > 1:  # lakhs, read with a decimal comma
        return None
    number = Decimal(plain)
    return WrittenNumber(
        -number if is_negative(before, after) else number, unit, before, digits, after
    )


@lru_cache(maxsize=1_000)
def _unit(before: str, after: str) -> str | None:
    """None if these are not what stands around a number."""
    first, last = BEFORE.fullmatch(before), AFTER.fullmatch(after)
    if not first or not last or ("(" in before) != (")" in after):
        return None
    return " ".join(filter(None, [first[1], last[1], last[2]]))


def is_negative(before: str, after: str) -> bool:
    return any(sign in before for sign in MINUS) or (after.endswith("-") and "/" not in after)


@lru_cache(maxsize=100_000)
def moment_in(text: str, is_day_first: bool) -> datetime | None:
    """One that names its time zone is given in UTC."""
    if not (format := date_format(text, is_day_first)):
        return None
    try:
        moment = datetime.strptime(text, format)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def is_number_or_date(text: str) -> bool:
    readings = (amount_in(text, "."), amount_in(text, ","))
    return any(readings) or any(moment_in(text, order) for order in (True, False))


def date_format(text: str, is_day_first: bool) -> str:
    """The strptime format of a date, a time of day or both; empty for anything else."""
    if len(text) > 50 or VERSION.fullmatch(text):
        return ""
    clock = CLOCK.search(text)
    if not clock:
        return _day_format(text, is_day_first)
    tee, seconds, fraction, gap, half, zone_gap, zone = clock.groups("")
    time = f"{tee}{'%I' if half else '%H'}:%M{seconds and ':%S'}{fraction and '.%f'}"
    time += f"{gap}{half and '%p'}{zone_gap}{zone if zone.isalpha() else zone and '%z'}"
    if not clock.start():
        return time if seconds or half else ""  # 12:30 may be minutes and seconds, or a score
    day = _day_format(text[: clock.start()], is_day_first)
    return day and day + time


def _day_format(text: str, is_day_first: bool) -> str:
    parts = DATE_PART.findall(text)
    numbers = [part for part in parts if part.isdigit()]
    words = [DIRECTIVES.get(part.lower(), "") for part in parts if not part.isdigit()]
    names_month = any(word.lower().startswith("%b") for word in words)
    if not all(words) or len(numbers) != 3 - names_month:
        return ""
    if len(numbers[0]) == 4:
        fields = ["%Y", "%m", "%d"]
    else:
        year = "%Y" if len(numbers[-1]) == 4 else "%y"
        fields = ["%d", "%m", year] if is_day_first else ["%m", "%d", year]
    if names_month:
        fields.remove("%m")
    return DATE_PART.sub(lambda part: (fields if part[0].isdigit() else words).pop(0), text)
