"""Measure `scout table` on the settings of PostgreSQL 15, against their known values.

python -m tests.bench.tables DATA cells --model URL [--save FILE]   100 rows by 2 columns
python -m tests.bench.tables DATA rows --model URL [--save FILE]    the rows that are found
python -m tests.bench.tables DATA cells|rows --result FILE          score a saved result
python -m tests.bench.tables DATA keyless                           --docs with --no-model
python -m tests.bench.tables DATA manuals                           the same, on three other tables
python -m tests.bench.tables DATA filings --result FILE             score a table of ten 10-Ks
python -m tests.bench.tables DATA speed [--rows N]                  paced, 40 requests a minute

DATA holds tables/postgresql-settings.csv, with the columns setting, type and default, and
tables/filings.csv. It needs postgresql-doc-15, and for `manuals` sqlite3-doc and python3.11-doc.
`--model` is any OpenAI-compatible address; SCOUT_MODEL and SCOUT_API_KEY are passed on.
"""

import argparse
import csv
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from decimal import Decimal
from html import unescape
from itertools import cycle, islice
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

from tests.bench.missions import LIMITED, MODEL, WEB, Case, environment, meter, rig, serving
from tests.bench.paced.web import lot

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
GOAL, ROWS_GOAL = "PostgreSQL 15 settings", "every PostgreSQL 15 setting about autovacuum"
COLUMNS = ["Type: its data type", "Default: its default value"]
PATIENT = {"SCOUT_CHUNK_TIMEOUT": "3600", "SCOUT_CALL_TIMEOUT": "3600", "SCOUT_RPM": "0"}
TYPES = {"bool": "boolean", "real": "floating point", "float": "floating point", "int": "integer"}
SAME = {"true": "on", "enabled": "on", "false": "off", "disabled": "off"}
NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
UNITS = {
    r"ms|milliseconds?": ("time", 1),
    r"s|seconds?": ("time", 1000),
    r"min|minutes?": ("time", 60_000),
    r"h|hours?": ("time", 3_600_000),
    r"d|days?": ("time", 86_400_000),
    r"kb|kilobytes?": ("size", 1),
    r"mb|megabytes?": ("size", 1024),
    r"gb|gigabytes?": ("size", 1024**2),
    r"million": ("", 10**6),
    r"billion": ("", 10**9),
}


def known_values(data):
    with Path(data, "tables", "postgresql-settings.csv").open() as file:
        return list(csv.DictReader(file))


def entries():
    """Each setting's entry in the manual, with whether the paced web lets its page be read."""
    found = {}
    for file in MANUAL.glob("runtime-config-*.html"):
        is_reachable = lot(SimpleNamespace(path=f"/s2/{file.name}"))[1] in ("ok", "slow")
        for entry in re.split(r'<dt id="GUC-', file.read_text())[1:]:
            for name in re.findall(r'class="varname">(\w+)<', entry.partition("</dt>")[0]):
                found[name] = (
                    " ".join(unescape(re.sub("<[^>]*>", "", entry)).split()),
                    is_reachable,
                )
    return found


def amounts(text):
    """Every number in the text, in the smallest unit of its kind."""
    text = text.lower().replace("−", "-")
    for number, word in enumerate(NUMBERS):
        text = re.sub(rf"\b{word}\b", str(number), text)
    found = set()
    for digits, word in re.findall(r"(?<![\w.])(-?\d[\d,]*(?:\.\d+)?) ?([a-z]*)", text):
        kind, scale = next((u for name, u in UNITS.items() if re.fullmatch(name, word)), ("", 1))
        found.add(
            (
                kind if Decimal(digits.replace(",", "")) else "",
                Decimal(digits.replace(",", "")) * scale,
            )
        )
        if re.fullmatch(r"0[0-7]{3}", digits):
            found.add(("", int(digits, 8)))
    return found


def holds(text, value):
    if re.match(r"-?\d", value):
        return bool(amounts(value) & amounts(text))
    words = (SAME.get(word, word) for word in re.findall(r"\w+", text.lower()))
    return f" {' '.join(re.findall(r'[0-9a-z_]+', value.lower()))} " in f" {' '.join(words)} "


def states_default(text, value):
    """In a sentence that speaks of the default, or the one after it; "on" stands in many others."""
    sentences = re.split(r"(?<=[.;])\s+(?=[A-Z(])", text)
    return any(holds(s, value) for s in sentences if "default" in s.lower())


def is_right(column, cell, known):
    if column == "Type":
        return TYPES.get(cell.lower(), cell.lower().replace("-", " ")).startswith(known["type"])
    return holds(cell, known["default"])


def score_cells(result, data):
    """A conflict is neither right nor wrong. Every miss is listed, to be read by hand."""
    manual, rows = entries(), {row["name"]: row["cells"] for row in result["rows"]}
    stated = right = cells = 0
    wrong, missed = [], []
    for known in known_values(data):
        text, is_reachable = manual.get(known["setting"], ("", False))
        for column in ("Type", "Default"):
            cell, cells = rows[known["setting"]][column], cells + 1
            is_stated = is_reachable and (
                column == "Type" or states_default(text, known["default"])
            )
            is_found = cell["status"] == "found"
            is_good = is_found and is_right(column, cell["value"], known)
            stated, right = stated + is_stated, right + (is_stated and is_good)
            line = f"{known['setting']} {column}: {cell['value']!r}, known {known[column.lower()]}"
            if is_found and not is_good:
                wrong.append(line)
            elif is_stated and not is_good:
                missed.append(line)
    shares = {"right_of_stated": round(right / stated, 3), "wrong_of_all": len(wrong) / cells}
    return shares | {"stated": stated, "right": right, "wrong": wrong, "missed": missed}


def score_rows(result):
    manual = entries()
    wanted = {name for name in manual if "autovacuum" in name}
    found = {row["name"].strip("`") for row in result["rows"]}
    return {
        "recall": round(len(found & wanted) / len(wanted), 3),
        "precision": round(len(found & wanted) / len(found), 3),
        "missing": sorted(wanted - found),
        "unreachable": sorted(name for name in wanted if not manual[name][1]),
        "extra": sorted(found - wanted),
    }


def run_table(goal, names, columns, *flags, variables):
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "scout_tui", "table", goal, "--json", *flags]
        command += [part for column in columns for part in ("--column", column)]
        if names:
            Path(home, "rows.txt").write_text("\n".join(names))
            command += ["--rows", "rows.txt"]
        env = environment(home) | variables
        done = subprocess.run(command, env=env, cwd=home, capture_output=True, text=True)
        if keep := os.environ.get("KEEP_JOURNAL"):
            Path(keep).write_text(next(Path(home).glob("missions/*/journal.jsonl")).read_text())
    assert done.returncode in (0, 3), done.stderr[-3000:]
    return json.loads(done.stdout)


def with_model(options, goal, names, columns):
    if options.result:
        return json.loads(options.result.read_text())
    own = {
        name: os.environ[name] for name in ("SCOUT_MODEL", "SCOUT_API_KEY") if name in os.environ
    }
    variables = PATIENT | own | {"SCOUT_BASE_URL": options.model}
    with serving("tests.bench.paced.web", WEB):
        result = run_table(goal, names, columns, "--parallel", "16", variables=variables)
    if options.save:
        options.save.write_text(json.dumps(result))
    return result


def keyless(data):
    known = known_values(data)
    names = [row["setting"] for row in known]
    result = run_table(GOAL, names, COLUMNS, "--docs", MANUAL, "--no-model", variables={})
    missed = [
        row["setting"]
        for row, filled in zip(known, result["rows"], strict=True)
        if not states_default(filled["cells"]["Default"]["value"], row["default"])
    ]
    return {"holds_default": 1 - len(missed) / len(known), "missed": missed}


def entries_in(files, start, end):
    """By the name that the pattern `start` captures, the text from there up to `end`."""
    found = {}
    for file in files:
        parts = re.split(start, file.read_text())
        for name, entry in zip(parts[1::2], parts[2::2], strict=True):
            found[name] = unescape(re.sub("<[^>]*>", "", entry.partition(end)[0]))
    return found


def manuals(data):
    """A cell is right if it holds a sentence of the row's own entry that has the column's words."""
    sqlite, python = Path("/usr/share/doc/sqlite3"), Path("/usr/share/doc/python3.11/html/library")
    known = {row["setting"] for row in known_values(data)}
    setting = r'<dt id="GUC-[^>]*><span class="term"><code class="varname">(\w+)'
    settings = entries_in(MANUAL.glob("runtime-config-*.html"), setting, "</dd>")
    settings = {name: text for name, text in settings.items() if name not in known}
    options = entries_in([sqlite / "compile.html"], r"<p><b>(SQLITE_\w+)", "</blockquote>")
    options |= entries_in([sqlite / "pragma.html"], r'<a name="pragma_(\w+)', "\0")
    modules = ("os", "itertools", "functools", "statistics", "shutil", "math", "random")
    function = r'<dl class="py function">\s*<dt [^>]*id="([\w.]+)"'
    functions = entries_in([python / f"{name}.html" for name in modules], function, "</dd></dl>")
    shares = {}
    for goal, folder, column, texts in (
        (GOAL, MANUAL, COLUMNS[1], settings),
        ("SQLite options", sqlite, COLUMNS[1], options),
        ("Python functions", python, "New in version", functions),
    ):
        words = column.partition(":")[0].lower()
        names = [n for n in sorted(texts) if words in texts[n].lower() and words not in n.lower()]
        result = run_table(goal, names, [column], "--docs", folder, "--no-model", variables={})
        right = 0
        for row in result["rows"]:
            [cell], entry = row["cells"].values(), re.sub(r"\W", "", texts[row["name"]])
            sentences = (s for s in re.split(r"(?<=[.;])\s", cell["value"]) if words in s.lower())
            right += any(re.sub(r"\W", "", sentence) in entry for sentence in sentences)
        shares[goal] = f"{right} of {len(names)}"
    return shares


def score_filings(result, data):
    """Its first five columns are revenue, cost of sales, inventory, cash flow and capex."""
    names = ("revenue", "cost_of_sales", "inventory", "operating_cash_flow", "capex")
    tally = Counter()
    with Path(data, "tables", "filings.csv").open() as file:
        for known, row in zip(csv.DictReader(file), result["rows"], strict=True):
            for name, cell in zip(names, row["cells"].values(), strict=False):
                is_same = amounts(cell["value"]) == amounts(f"{known[name]} million")
                tally["right" if is_same else "wrong" if cell["value"] else "not found"] += 1
            tally["calculated"] += sum("formula" in cell for cell in row["cells"].values())
    return tally


def speed(data, number):
    """Past the known settings come the manual's other names, so that rows do not repeat."""
    index = re.findall(r'<dt id="ientry[^>]*>(\w+_\w+)', (MANUAL / "bookindex.html").read_text())
    known = dict.fromkeys([*(row["setting"] for row in known_values(data)), *entries(), *index])
    names, columns = list(islice(cycle(known), number)), [*COLUMNS, "Purpose: what it does"]
    with rig(Case(**LIMITED)):
        urlopen(f"http://127.0.0.1:{WEB}/search?q=warm").close()
        start = time.monotonic()
        result = run_table(GOAL, names, columns, variables=LIMITED["variables"])
        seconds, usage = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        model, web = meter(MODEL), meter(WEB)
    cells = [cell for row in result["rows"] for cell in row["cells"].values()]
    filled = sum(cell["status"] != "not found" for cell in cells)
    assert result["status"] == "done" and filled > len(cells) / 2, (result["reason"], filled)
    figures = {"seconds": round(seconds, 1), "cpu": round(usage.ru_utime + usage.ru_stime, 1)}
    figures |= {
        key: model[key] for key in ("calls", "refused", "prompt_tokens", "completion_tokens")
    }
    return figures | {"cells": len(cells), "filled": filled, "mb": usage.ru_maxrss // 1024} | web


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "measure", choices=["cells", "rows", "keyless", "manuals", "filings", "speed"]
    )
    parser.add_argument("--model", metavar="URL")
    parser.add_argument("--save", type=Path)
    parser.add_argument("--result", type=Path)
    parser.add_argument("--rows", type=int, default=100)
    options = parser.parse_args()
    if options.measure in ("cells", "rows") and not (options.model or options.result):
        parser.error("give --model or --result")
    if options.measure == "cells":
        names = [row["setting"] for row in known_values(options.data)]
        figures = score_cells(with_model(options, GOAL, names, COLUMNS), options.data)
    elif options.measure == "rows":
        figures = score_rows(with_model(options, ROWS_GOAL, [], COLUMNS[1:]))
    elif options.measure == "keyless":
        figures = keyless(options.data)
    elif options.measure == "manuals":
        figures = manuals(options.data)
    elif options.measure == "filings":
        figures = score_filings(json.loads(options.result.read_text()), options.data)
    else:
        figures = speed(options.data, options.rows)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
