"""How a table's work is divided into model calls, and what those will cost."""

from math import ceil
from typing import NamedTuple

from scout_agent.llm.request import BYTES_PER_TOKEN

CHARS_A_CALL = 20_000  # of passages
MOST_ROWS_A_CALL, FEWEST_ROWS_A_CALL, MOST_CELLS_A_CALL = 10, 4, 40
MOST_DOCUMENTS_A_CALL = 3
USUAL_CALLS = 10  # a small table is spread over up to this many, which shows more of each row
CALLS_A_BATCH = 3  # to extract and to judge, and both again for about half of the batches
TOKENS_A_CELL = 25  # in a reply of the Extractor


class Estimate(NamedTuple):
    calls: int
    cost: float


def rows_a_call(rows: int, cells: int, are_documents: bool) -> int:
    spread = min(max(ceil(rows / USUAL_CALLS), FEWEST_ROWS_A_CALL), MOST_ROWS_A_CALL)
    most = MOST_DOCUMENTS_A_CALL if are_documents else spread
    return max(min(most, MOST_CELLS_A_CALL * rows // max(cells, 1)), 1)


def chars_a_call(room: int) -> int:
    """Half of the prompt's tokens are left for instructions, labels and other scripts."""
    return min(CHARS_A_CALL, int(room * BYTES_PER_TOKEN / 2))


def estimate(rows: int, columns: int, are_documents: bool, prices: tuple[float, ...]) -> Estimate:
    """`prices` are for a million tokens of input, cached input and output."""
    cells = rows * columns
    calls = CALLS_A_BATCH * ceil(rows / rows_a_call(rows, cells, are_documents))
    sent, received = calls * CHARS_A_CALL / BYTES_PER_TOKEN, 2 * cells * TOKENS_A_CELL
    return Estimate(calls, (sent * prices[0] + received * prices[-1]) / 1e6)
