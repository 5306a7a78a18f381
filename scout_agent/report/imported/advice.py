"""Tell advice and conclusions from facts by their wording, in English."""

import re

COMMAND = (
    "add|adopt|aim|always|apply|ask|avoid|begin|build|buy|check|choose|compare|configure|consider"
    "|create|define|disable|do not|don['’]t|enable|ensure|focus|follow|go|implement|install|invest"
    "|keep|leave|let|look|make|monitor|never|opt|pick|plan|prefer|prioriti[sz]e|put|remember|review"
    "|run|select|set|skip|start|stay|stick|switch|take|test|treat|try|turn|upgrade|use|verify|wait"
)
# "Use of it rose" and "Test results show" open with nouns.
NOT_AN_OBJECT = r"(?:of|is|are|was|were|has|have|had|cases?|results?|times?|costs?|rates?)\b"
OPENER = r"(?:(?:If|When|For|To|Unless|Before|After)\b[^,]{0,200}, |[\w ]{1,40}: |(?:Then|So),? )"
ADVICE = re.compile(
    rf"^{OPENER}?(?:{COMMAND}) (?!{NOT_AN_OBJECT})"
    r"|\b(?:you|we|one|teams?) (?:should|ought to|must|need to|may want|might want|can also)\b"
    r"|\bshould (?:be|consider|prioriti[sz]e|focus|avoid|use|start|adopt|choose)\b"
    r"|\b(?:we|I) (?:would )?(?:recommend|suggest|advise|propose|conclude|believe)\b"
    r"|\b(?:is|are) (?:\w+ )?(?:advisable|(?:your|the) (?:best|better|safer) (?:choice|option|bet))"
    r"|\bit is (?:\w+ )?(?:recommended|best|wise|worth)\b"
    r"|\bthis (?:report|section|document|guide) "
    r"(?:will|covers|examines|explores|presents|provides)",
    re.IGNORECASE,
)
REPORTED = re.compile(r"\b(?:sa(?:id|ys)|according to|recommends|advises|stated?s?|wrote)\b", re.I)


def is_advice(sentence: str) -> bool:
    """That someone else gave some advice is a fact."""
    return bool(ADVICE.search(sentence)) and not REPORTED.search(sentence)
