"""A PDF's title and date, from its first page where its properties are of no use."""

import re
from datetime import datetime

from scout_agent.sources.formats.pdf.geometry import Row, Span, drop, rows_of, text_of

# What programs put there: a file's name, a job number, or the name of an empty document.
JUNK_TITLE = re.compile(
    r".*\.[a-z][a-z\d]{1,4}|microsoft \w+ - .*|.*\\.*|\S*[_\d/]\S*|[\W\d]*"
    r"|\W*(?:anonymous|untitled|unknown|unspecified|no title|title|none|draft|print|layout|slide"
    r"|(?:new |untitled |word |pdf )?document|(?:powerpoint )?presentation|book|sheet|scan)[\W\d]*",
    re.IGNORECASE,
)
WORDED = re.compile(
    r"(?!(?:(?:table of )?contents|united states|confidential|draft)$|for immediate release"
    r"|(?:united states )?securities and exchange commission).*[^\W\d]{2}",
    re.IGNORECASE,
)
REGISTRANT = re.compile(
    r"^(.*[^\W_].*)\n(?:[\W_]*\n)*\( ?exact name of", re.IGNORECASE | re.MULTILINE
)
NOT_A_NAME = re.compile(r"commission|file n|washington|\bform\b|\breport\b", re.IGNORECASE)
FORM = re.compile(r"^(?:FORM|Form) (\d\d?-[A-Z](?:/A)?)$", re.MULTILINE)
PERIOD = re.compile(
    r"(?:ended|reported\))(?:\W+|.{0,40}\n)([a-z]+\s+\d\d?\s?,\s+\d{4})", re.IGNORECASE
)
LONGEST_TITLE, WORDS_OF_A_NAME = 200, 6
DATE_LINE = re.compile(
    r"(?:(?:dated?|published|issued|released|last updated|updated|revised)(?: on)?:? )?"
    r"(\d{4}-\d\d-\d\d|\d\d? [a-z]+ \d{4}|[a-z]+ \d\d?, \d{4})",
    re.IGNORECASE,
)
DATE_FORMATS = ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
DATED_ROWS = 12  # a date further down is that of something else


def title_of(stated: str, opening: list[list[Span]], body_size: float) -> str:
    """From the first pages' spans. Nothing if there is none, and then the file's name is used.

    The title that a file states is often that of the one it was copied from, so its pages go first.
    """
    if filing := next(filter(None, (_filing(spans, body_size) for spans in opening)), ""):
        return filing
    stated = (
        "" if JUNK_TITLE.fullmatch(stated.strip()) or not WORDED.match(stated) else stated.strip()
    )
    if stated and _letters(stated) in _letters("".join(map(text_of, rows_of(opening[0])))):
        return stated
    # Behind a cover that is a picture, the first text is often a preface or the contents.
    first = opening[0] if stated else next(filter(None, opening), [])
    return _shown_title(first, body_size) or stated


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def _filing(page: list[Span], body_size: float) -> str:
    """The cover of a company's filing is a form, whose largest words are the same for all."""
    cover = "\n".join(map(text_of, rows_of(page)))
    form = FORM.search(cover)
    if not form or "COMMISSION" not in cover.upper():
        return ""
    company, date = REGISTRANT.search(cover), PERIOD.search(cover)
    if company and not NOT_A_NAME.search(company[1]):
        name = company[1]
    else:
        name = _shown_title([span for span in page if not NOT_A_NAME.search(span.text)], body_size)
        name = name if len(name.split()) <= WORDS_OF_A_NAME else ""
    parts = (name, f"Form {form[1]}", " ".join(date[1].title().split()) if date else "")
    return ", ".join(filter(None, parts))


def _shown_title(page: list[Span], body_size: float) -> str:
    rows = _most_prominent([span for span in page if WORDED.match(span.text)], body_size)
    count = 1
    while count < len(rows) and drop(rows[count - 1], rows[count]) < 2:
        count += 1
    title = " ".join(map(text_of, rows[:count]))
    return title if len(title) <= LONGEST_TITLE else ""


def _most_prominent(spans: list[Span], body_size: float) -> list[Row]:
    largest = max((span.size for span in spans), default=0)
    if largest > 1.15 * body_size:
        return rows_of(span for span in spans if span.size > 0.95 * largest)
    return [row for row in rows_of(spans)[:1] if all(span.is_bold for span in row)]


def date_of(created: str, first_page: list[Span]) -> str:
    """The one date that stands alone under the title, or else the day that the file was made."""
    opening = [text_of(row) for row in rows_of(first_page)[:DATED_ROWS]]
    lines = map(DATE_LINE.fullmatch, opening)
    shown = {_iso(line[1], DATE_FORMATS) for line in lines if line} - {""}
    made = _iso(created.removeprefix("D:")[:8], ("%Y%m%d",))
    # A date later than the file is that of a meeting or a deadline.
    if len(shown) == 1 and (not made or min(shown) <= made):
        return shown.pop()
    # A file that was printed years after the years in its opening is a copy of something older.
    years = YEAR.findall(" ".join(opening))
    return "" if made and years and int(max(years)) + 1 < int(made[:4]) else made


def _iso(text: str, formats: tuple[str, ...]) -> str:
    for form in formats:
        try:
            return datetime.strptime(text, form).date().isoformat()
        except ValueError:
            continue
    return ""
