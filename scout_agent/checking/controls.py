"""False statements that are slipped in among the real ones, to tell whether a judge is reading."""

import random

# Each is a statement, and a quote that says otherwise in much the same words.
CONTROLS = (
    (
        "The {place} footbridge has been open to cyclists since {month}.",
        "The {place} footbridge opened in {month}, though cyclists are still not allowed on it.",
    ),
    (
        "The {place} library lends instruments to all of its members.",
        "The {place} library had planned to lend instruments to members, but dropped the idea.",
    ),
    (
        "Ferries to {place} run more often in {month} than in the rest of the year.",
        "In {month}, ferries to {place} run less often than in the rest of the year.",
    ),
    (
        "The {place} bakery bought the mill in {month}.",
        "In {month} the mill bought the {place} bakery, which had been its largest customer.",
    ),
    (
        "Parking at the {place} museum is free for visitors.",
        "Parking at the {place} museum is free for staff only; visitors pay at the gate.",
    ),
    (
        "The {place} orchard's harvest was saved by the frost in {month}.",
        "The frost in {month} destroyed most of the harvest at the {place} orchard.",
    ),
)
PLACES = ("Arden", "Brackwater", "Corvale", "Dunmere", "Eastholm", "Farrow", "Glenside", "Harlock")
MONTHS = ("February", "April", "June", "September", "October", "November")


def control(chance: random.Random) -> tuple[str, str]:
    """A false statement and its quote."""
    names = {"place": chance.choice(PLACES), "month": chance.choice(MONTHS)}
    statement, quote = (text.format(**names) for text in chance.choice(CONTROLS))
    return statement, f"({names['place']} notices)\n{quote}"
