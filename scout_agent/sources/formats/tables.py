"""Tables of values, from the files that people keep them in."""

import csv
import io

from scout_agent.sources.formats.extract import decode


def rows_of(body: bytes, name: str) -> list[list[str]]:
    """The rows of a CSV or TSV file."""
    delimiter = "\t" if name.lower().endswith(".tsv") else ","
    return [row for row in csv.reader(io.StringIO(decode(body)), delimiter=delimiter) if any(row)]
