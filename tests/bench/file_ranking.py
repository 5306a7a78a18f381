"""The three weights of the ranking of local documents, chosen by cross-validation.

    python -m tests.bench.file_ranking DATA PDFS [CACHE]

DATA and PDFS are as for `filings`. Each company's questions are judged by the weights that do best
on the other companies'. The index is built in a temporary folder, or kept in CACHE.
"""

import asyncio
import json
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import mean

from scout_agent.settings import Settings
from scout_agent.sources.connectors import document_index, document_ranking
from scout_agent.sources.connectors.documents import LocalDocuments
from scout_agent.sources.reader import Reader

OPENING_WEIGHTS, HEADING_WEIGHTS, FIGURES_WEIGHTS = (0.01, 0.5), (1, 5), (0, 1, 2)
MEASURES = ("the right file is first", "the page is in its best 3", "in its best 8")


async def outcome(documents, case):
    hits = await documents.search(case["question"])
    pages = next((hit.pages for hit in hits[:3] if hit.url.endswith(case["file"])), ())
    found = [bool(set(case["pages"]) & set(pages[:most])) for most in (3, 8)]
    return hits[0].url.endswith(case["file"]), *found


def shown(outcomes):
    shares = map(mean, zip(*outcomes, strict=True))
    return ", ".join(f"{name} {share:.0%}" for name, share in zip(MEASURES, shares, strict=True))


async def measure(data, folder, cache):
    lines = (Path(data) / "questions.jsonl").read_text("utf-8").splitlines()
    cases, results = list(map(json.loads, lines)), defaultdict(list)
    async with Reader(Settings.load(ocr="off")) as reader:
        documents = LocalDocuments([folder], Path(cache), reader, lambda event: None)
        await documents.prepare()
        await documents.search("")  # it names no file, so all are read
        for weights in product(OPENING_WEIGHTS, HEADING_WEIGHTS, FIGURES_WEIGHTS):
            document_ranking.OPENING_WEIGHT = weights[0]
            document_ranking.HEADING_WEIGHT = document_index.HEADING_WEIGHT = weights[1]
            document_ranking.FIGURES_WEIGHT = weights[2]
            results[weights] = [await outcome(documents, case) for case in cases]
            print(f"Opening, headings and figures {weights}: {shown(results[weights])}")
        await documents.close()
    companies, held_out = [case["file"].partition("_")[0] for case in cases], []
    for index, company in enumerate(companies):
        others = [n for n, other in enumerate(companies) if other != company]
        best = max(results.values(), key=lambda outcomes: sum(sum(outcomes[n]) for n in others))
        held_out.append(best[index])
    print(f"Cross-validated, on {len(cases)} questions: {shown(held_out)}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(measure(*[*sys.argv[1:], temporary][:3]))
