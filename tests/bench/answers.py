"""Ask the model that the settings name the questions of a set, and count the right answers.

python -m tests.bench.answers multihop DATA
python -m tests.bench.answers filings DATA PDFS
python -m tests.bench.answers sheets DATA TABLES

A multi-hop answer is right if the report's first paragraph holds it. The other sets' answers are
prose or rounded figures, so each is printed beside the report, to be compared.
"""

import argparse
import json
import random
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import scout_agent
from scout_agent.settings import Settings

QUESTIONS = {"multihop": 14, "filings": 14, "sheets": 24}
AT_ONCE = 7


def rows(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def as_documents(file, folder):
    folder.mkdir()
    for number, document in enumerate(rows(file)):
        text = f"# {document['title']}\n\n{document['text']}\n"
        (folder / f"{number}.md").write_text(text, "utf-8")
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=QUESTIONS)
    parser.add_argument("data", type=Path)
    parser.add_argument("files", type=Path, nargs="?")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, docs = options.data / options.set, options.files
        if options.set == "multihop":
            folder = options.data / "questions/multihop"
            docs = as_documents(folder / "docs.jsonl", Path(scratch, "documents"))
        settings = Settings.load()
        scout_agent.research("year", settings, docs=docs, use_model=False)  # builds the index

        def ask(row):
            goal = f"{row['question']} {row.get('constraints', '')}".strip()
            own = docs / row["file"] if options.set == "sheets" else docs
            return scout_agent.research(goal, settings, docs=own, use_memory=False)

        asked = random.Random(1).sample(rows(folder / "questions.jsonl"), QUESTIONS[options.set])
        with ThreadPoolExecutor(AT_ONCE) as threads:
            results = list(threads.map(ask, asked))
    right = 0
    for row, result in zip(asked, results, strict=True):
        report = result["markdown"].partition("## Sources")[0]
        answers = row.get("answers") or [row["answer"]]
        opening = next((p for p in report.split("\n\n") if not re.match(r"#|\*[^*]", p)), "")
        right += any(answer.casefold() in opening.casefold() for answer in answers)
        print(f"{row['question']}\nExpected: {answers}\n{result['status']}, {result['usage']}")
        print(report)
    if options.set == "multihop":
        print(f"{right} of {len(asked)} right")


if __name__ == "__main__":
    main()
