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
WORDED = re.compile(r"(?!(?:table of )?contents$|for immediate release).*[^\W\d]{2}", re.IGNORECASE)
LONGEST_TITLE = 200
DATE_LINE = re.compile(
    r"(?:(?:dated?|published|issued|released|last updated|updated|revised)(?: on)?:? )?"
    r"(\d{4}-\d\d-\d\d|\d\d? [a-z]+ \d{4}|[a-z]+ \d\d?, \d{4})",
    re.IGNORECASE,
)
DATE_FORMATS = ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
DATED_ROWS = 12  # a date further down is that of something else


def title_of(stated: str, first_page: list[Span], body_size: float) -> str:
    """Nothing if neither has one, and then the file's name is used."""
    if not JUNK_TITLE.fullmatch(stated.strip()):
        return stated.strip()
    rows = _most_prominent([span for span in first_page if WORDED.match(span.text)], body_size)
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
