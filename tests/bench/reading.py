"""How well Scout reads and checks, on public labelled data.

    python -m tests.bench.reading DATA [pages] [questions] [claims] [figures]
    python -m tests.bench.reading DOCLING/tests/data office

DATA holds `pages/`, `questions/` and `claims/`: saved web pages with their main text,
SQuAD, XQuAD, Natural Questions and Qasper, and WiCE. `office` reads the test files of
docling-project/docling, and counts the words of its own Markdown for them that Scout finds.
"""

import json
import random
import re
import sys
import time
from collections import Counter, defaultdict
from html import unescape
from pathlib import Path
from statistics import harmonic_mean, mean, quantiles

from scout_agent.errors import SourceError
from scout_agent.sources.formats.extract import extract, warm
from scout_agent.text.figures import missing_figures
from scout_agent.text.matching import best_passages, match
from scout_agent.text.passages import cut, pick
from scout_agent.workflows.verify import QUOTES_PER_SOURCE

TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
OFFICE = ("docx", "xlsx", "pptx", "odf", "doc", "xls", "ppt", "epub", "csv")
BUDGETS = {("squad",): 1500, ("xquad-hi",): 1500, ("xquad-zh",): 1500, ("nq", "qasper"): 3000}


def rows(file):
    return [json.loads(line) for line in file.read_text("utf-8").split("\n") if line]


def as_read(text):
    return extract(text.encode(), "text/plain", "file:///source.txt").text


def shingles(text):
    words = TOKEN.findall(text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)))


def pages(data):
    warm()
    precisions, recalls, times, snippets = [], [], [], Counter()
    for gold in rows(data / "pages/gold.jsonl"):
        body = (data / "pages" / f"{gold['id']}.html").read_bytes()
        started = time.process_time()
        try:
            text = extract(body, "text/html", gold["url"]).text
        except SourceError:
            text = ""
        times.append(1000 * (time.process_time() - started))
        if "text" in gold:
            found, wanted = shingles(text), shingles(gold["text"])
            precisions.append((found & wanted).total() / found.total())
            recalls.append((found & wanted).total() / wanted.total())
        for kind in ("must_contain", "must_not_contain"):
            for snippet in gold.get(kind, ()):
                snippets[kind, " ".join(snippet.split()) in " ".join(text.split())] += 1
    hits = 2 * snippets["must_contain", True]
    errors = snippets["must_contain", False] + snippets["must_not_contain", True]
    precision, recall = mean(precisions), mean(recalls)
    print(
        f"main text: shingle F1 {harmonic_mean([precision, recall]):.3f}"
        f" (precision {precision:.3f}, recall {recall:.3f}),"
        f" snippet F1 {hits / (hits + errors):.3f}, CPU p95 {quantiles(times, n=20)[-1]:.0f} ms"
    )


def office(data):
    found = wanted = 0
    shares = {}
    for file in sorted(file for kind in OFFICE for file in (data / kind / "sources").iterdir()):
        expected = file.parent.parent / "groundtruth" / f"{file.name}.md"
        if not expected.exists():
            continue
        # Placeholders for pictures and the addresses of links are no words of the document.
        markdown = re.sub(r"<!--.*?-->|(?<=\])\(\S+\)", " ", expected.read_text("utf-8"))
        words = set(TOKEN.findall(unescape(markdown).lower()))
        try:
            text = extract(file.read_bytes(), "", file.absolute().as_uri()).text
        except SourceError:
            text = ""
        if words:
            hits = len(words & set(TOKEN.findall(text.lower())))
            found, wanted, shares[file.name] = found + hits, wanted + len(words), hits / len(words)
    worst = ", ".join(f"{name} {shares[name]:.0%}" for name in sorted(shares, key=shares.get)[:8])
    print(
        f"office: {found / wanted:.1%} of {wanted} distinct words in {len(shares)} files,"
        f" {mean(shares.values()):.1%} of a file's on average; worst {worst}"
    )


def answered(folder, chars):
    """For each question, whether a whole answer span lies inside the picked passages."""
    texts, placed = defaultdict(str), {}
    for doc in rows(folder / "docs.jsonl"):
        page = doc.get("bundle", doc["id"])
        placed[doc["id"]] = page, len(texts[page])
        # A space in place of a stray byte order mark keeps the labelled offsets true.
        texts[page] += doc["text"].replace("\ufeff", " ") + "\n\n"
    cuts = {page: cut(as_read(text)) for page, text in texts.items()}
    for question in rows(folder / "questions.jsonl"):
        page, offset = placed[question["doc_ids"][0]]
        picked = [cuts[page][index] for index in pick(cuts[page], question["question"], chars)]
        yield any(
            passage.start <= offset + start and offset + end <= passage.end
            for start, end in question["spans"]
            for passage in picked
        )


def questions(data):
    for names, chars in BUDGETS.items():
        results = [hit for name in names for hit in answered(data / "questions" / name, chars)]
        print(f"{' and '.join(names)}: {mean(results):.1%} of {len(results)} within {chars} chars")


def checked(data):
    """Each claim with the quotes that `scout verify` would choose for it."""
    for row in rows(data / "claims/claims.jsonl"):
        passages = best_passages(row["claim"], cut(as_read(row["source_text"])), QUOTES_PER_SOURCE)
        yield row["claim"], [passage.in_context for passage in passages], row["label"]


def balanced_accuracy(pairs):
    return mean(mean(said == true for said, true in pairs if true == side) for side in (0, 1))


def cross_validated(scored, folds=5):
    """Each fold is judged by the threshold that is best on the others."""
    verdicts = []
    for fold in range(folds):
        rest = [pair for index, pair in enumerate(scored) if index % folds != fold]
        threshold = max(
            (step / 100 for step in range(100)),
            key=lambda limit: balanced_accuracy([(score >= limit, true) for score, true in rest]),
        )
        verdicts += [(score >= threshold, true) for score, true in scored[fold::folds]]
    return balanced_accuracy(verdicts)


def auc(scored):
    sound, others = ([score for score, true in scored if true == side] for side in (1, 0))
    return mean((a > b) + (a == b) / 2 for a in sound for b in others)


def claims(data):
    started = time.process_time()
    results = [(match(claim, quotes), label) for claim, quotes, label in checked(data)]
    each = 1000 * (time.process_time() - started) / len(results)
    scored = [(found.score, label == "supported") for found, label in results]
    shipped = balanced_accuracy([(found.ok, label == "supported") for found, label in results])
    passed = mean(found.ok for found, label in results if label == "unsupported")
    print(
        f"claims: AUC {auc(scored):.3f}, balanced accuracy {cross_validated(scored):.3f}"
        f" cross-validated and {shipped:.3f} as shipped, {passed:.0%} of unsupported passed,"
        f" CPU {each:.0f} ms each"
    )


def altered(claim, quotes, chance):
    """The claim with one digit changed, five times a figure, to digits that the quotes lack."""
    present = re.findall(r"\d+", " ".join(quotes).replace(",", ""))
    for figure in re.finditer(r"\d+(?:,\d{3})*", claim):
        for _ in range(5):
            at = chance.choice([i for i in range(*figure.span()) if claim[i] != ","])
            changed = (
                claim[:at] + chance.choice("123456789".replace(claim[at], "")) + claim[at + 1 :]
            )
            if changed[slice(*figure.span())].replace(",", "") not in present:
                yield changed


def figures(data):
    chance = random.Random(0)
    sound = [(claim, quotes) for claim, quotes, label in checked(data) if label == "supported"]
    caught = [
        bool(set(missing_figures(changed, quotes)) - set(missing_figures(claim, quotes)))
        for claim, quotes in sound
        for changed in altered(claim, quotes, chance)
    ]
    alarms = sum(bool(missing_figures(claim, quotes)) for claim, quotes in sound)
    print(
        f"figures: {mean(caught):.1%} of {len(caught)} changed figures caught;"
        f" {alarms} of {len(sound)} supported claims flagged unchanged"
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    names = sys.argv[2:] or ["pages", "questions", "claims", "figures"]
    for measure in (pages, questions, claims, figures, office):
        if measure.__name__ in names:
            measure(Path(sys.argv[1]))
