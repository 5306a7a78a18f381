"""`--recent` as a date, for the services that take no period."""

from datetime import date, timedelta

from scout_agent.journal.request import Recent

DAYS: dict[Recent, int] = {"day": 1, "week": 7, "month": 31, "year": 366}


def first_day(recent: Recent) -> date:
    return date.today() - timedelta(days=DAYS[recent])
