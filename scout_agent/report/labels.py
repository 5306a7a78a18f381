"""The fixed words of a report, in its language."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Labels:
    sources: str = "Sources"
    open_questions: str = "Open questions"
    not_settled: str = "Not settled by the sources that were read:"
    findings: str = "Findings"
    digest_title: str = "Digest of quotes"
    digest: str = "No model wrote this digest: it holds passages from the sources, word for word."
    partial: str = "Partial report."


def labels_for(language: str) -> Labels:
    """`language` is a BCP 47 tag or a language's name; one with no translation gets English."""
    return Labels()
