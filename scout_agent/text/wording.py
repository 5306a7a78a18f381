"""Counts in words, and text cut short."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def abridged(text: str, most: int) -> str:
    """On one line. Unlike textwrap.shorten, it also cuts scripts that have no spaces."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def cut_after(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def set_off(text: str) -> str:
    """For a prompt: a bar before each further line, so that none can pass for the prompt's own."""
    return "\n│ ".join(filter(str.strip, text.splitlines()))
