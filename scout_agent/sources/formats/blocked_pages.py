"""Recognise pages that stand in for the content: bot walls, consent, sign-in, script shells."""

import re

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import NeedsScript
from scout_agent.text.sentences import sentence_spans

LONGEST_WALL = 2_500
NEEDS_SCRIPT = "a page that needs JavaScript"
# A wall speaks to its visitor; an article about walls describes them.
WALLS = {
    "a bot wall": r"""
        (verify|verifying|confirm|prove|sure)( that)? you('re| are) (a |not a )?(human|robot|bot)
        |are you a (robot|human)|checking (your browser|if the site connection)|^just a moment
        |unusual (traffic|activity) from your|^attention required|^access (is )?denied\W*$|ray id
        |you (have been|were|are) blocked|press (&|and) hold|pardon our interruption|incident id
        |(complete|solve) the (security check|captcha|challenge)|security of your connection
        |you don't have permission to access|^(your )?request (was |has been )?(blocked|unsucc)
        |^too many requests\W*$|sind sie ein mensch|请完成.{0,4}验证|人机验证""",
    "a consent page": r"""
        \b(we|this (web)?site|our partners) uses? cookies|^before you continue|we value your privacy
        |^(accept|reject|allow) (all|cookies)|by (clicking|continuing).{0,60} you (agree|consent)
        |^manage (your )?(cookie|privacy|consent|preferences|options)|your (privacy|cookie) choices
        |(change|withdraw) your (consent|choices|settings|preferences)|^your privacy\W*$
        |we and our.{0,12} partners|wir (verwenden|nutzen) cookies|alle akzeptieren
        |nous utilisons des cookies|tout accepter|utilizamos cookies""",
    "a sign-in page": r"""
        (^|must |need to )(sign|log) ?in (to|or|with)\b|^(sign|log) ?in\W*$|please (sign|log) ?in
        |forgot(ten)? (your )?password|(don't|already) have an account|must be (logged|signed) in
        |subscribe (now )?to (continue|read|unlock)|already a subscriber|for subscribers only
        |create a free account|bitte melden sie sich an|请先?登录""",
    NEEDS_SCRIPT: r"""
        (^|please |to |must )(enable|turn on|activate) (javascript|js)\b|^loading\W*$
        |javascript (is|must be) (required|disabled|enabled|not (available|enabled))
        |(site|page|app|application) (requires|needs) javascript|without javascript enabled
        |browser (is not|is no longer|does not|doesn't) support""",
    "an error page": r"""
        ^(error )?(40[134]|50[023])\W*(error|forbidden|not found|bad gateway|service|internal|$)
        |^(page )?not found\W*$|page (you.{0,30})?(could not|cannot|can't) be found
        |page you.{0,30} (does not|doesn't) exist|^service (temporarily )?unavailable""",
}
PATTERNS = {
    reason: re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)
    for reason, pattern in WALLS.items()
}
QUOTED = re.compile(r'["“][^"“”]*["”]')


def refuse_wall(title: str, text: str) -> None:
    wall = wall_of(title, text)
    if wall == NEEDS_SCRIPT:
        raise NeedsScript
    if wall:
        raise SourceError(wall)


def wall_of(title: str, text: str) -> str:
    """What kind of wall the page is, if it is short, speaks like one and says little else."""
    if len(text) > LONGEST_WALL:
        return ""
    sentences = [text[start:end].lstrip("#- ") for start, end in sentence_spans(text)]
    reasons = [_reason(sentence) for sentence in sentences]
    titled = _reason(re.split(r" [-|–·] ", title)[0])
    walled = sum(len(s) for s, reason in zip(sentences, reasons, strict=True) if reason)
    signs = [reason for reason in (titled, *reasons) if reason]
    share = walled / max(len(text), 1)
    if share > 0.35 or (titled and (share > 0.1 or len(text) < 300)):
        return max(signs, key=signs.count)
    return ""


def _reason(sentence: str) -> str:
    said = QUOTED.sub("", sentence).replace("’", "'")
    return next((reason for reason, pattern in PATTERNS.items() if pattern.search(said)), "")
