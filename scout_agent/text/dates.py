"""The days and months that a question or a file's name speaks of, however they are written."""

import re
from collections.abc import Iterator

from scout_agent.text.vocabulary import MONTHS

YEAR, GAP = r"(?P<year>(?:19|20)\d\d)", r"[-_./, ]{1,2}"
DAY = r"(?P<day>0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
MONTH = r"(?P<month>0?[1-9]|1[0-2])"
NAMED = (
    r"(?<![a-z])(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{YEAR}[-_./]{MONTH}(?:[-_./]{DAY})?",
        rf"{YEAR}(?=\d{{4}}){MONTH}(?=\d\d(?!\d)){DAY}",
        rf"{YEAR}[-_./]{NAMED}(?:{GAP}{DAY})?",
        # 05/03/2024 is read both ways.
        rf"{DAY}[-_./]{MONTH}[-_./]{YEAR}",
        rf"{MONTH}[-_./]{DAY}[-_./]{YEAR}",
        rf"{DAY}(?: of)?(?:{GAP})?{NAMED}(?:(?:{GAP})?{YEAR})?",
        rf"{NAMED}(?:{GAP})?(?:the )?{DAY}(?:{GAP}{YEAR})?",
        rf"{NAMED}(?:{GAP})?{YEAR}",
    )
]


def dates_in(text: str) -> Iterator[str]:
    """Each date in ISO 8601, whole and in part: 2024-03-05, 2024-03 and --03-05."""
    for form in FORMS:
        for found in form.finditer(text):
            year, day, named = found["year"], found.groupdict().get("day"), found["month"]
            month = int(named) if named.isdecimal() else MONTHS[named[:3].casefold()]
            if year:
                yield f"{year}-{month:02}"
            if day:
                yield f"--{month:02}-{int(day):02}"
            if year and day:
                yield f"{year}-{month:02}-{int(day):02}"


def days_in(text: str) -> set[str]:
    """Its days of the year, such as --03-05."""
    return {date for date in dates_in(text) if date.startswith("--")}
