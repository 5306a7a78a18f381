"""Reading and checking must cost no more than ten times as much for ten times the input.

python -m tests.bench.hostile [CHARACTERS]
"""

import sys
import time
from contextlib import suppress

from scout_agent.errors import SourceError
from scout_agent.report.imported.statements import read_report
from scout_agent.sources.formats.extract import extract, warm
from scout_agent.text.matching import best_passages, match
from scout_agent.text.passages import cut, pick

PROSE = "The Norvik array gave 6.5 MW on 3 May 2024, about a tenth of the island's need. "
SIGNS = (
    'a,.,a. , ,1,1 ,one ,万,十,`,A ,A. ,#,|,-,[,[1],[1](,(,\\,",“,<,*a,>,http://,May ,&amp;,ि,<!--'
)
TEXTS = [PROSE, "1,", *SIGNS.split(",")]
TEXTS += ["\n", "a\n", " \n", "# a\n", "|a\n", "\f", "[1]: a\n", "1. a\n", "[a](b) ", "Aa Bb "]
MARKUP = [f"<p>{PROSE}</p>", "<p>a", "<b>a</b>", "<br>", "<li>a", "<a href=a>a</a>", "<h2>a</h2>"]
MARKUP += ["<tr><td>a<td>b", "<tr><td colspan=99 rowspan=99>a<td>b", "<tr><td>a", "<dt>a<dd>b"]
MARKUP += ["<sup>" * 100 + "a" + "</sup>" * 100, "<script>", "<!--", '"articleBody":"', "a "]
MARKUP += [
    "<del>1</del>",
    "<span class=a>1</span>",
    "<img alt=a>",
    "<button>a</button>",
    "<input value=1>",
]
MARKUP += [
    "<div hidden id=a>a</div><a href=#a>a</a>",
    "<style>.a .b{display:none}</style><i class=b>",
]
MARKUP += ["<sup>1</sup>/<sub>2</sub>", "<div class=post>a</div>", "<time datetime=1>a</time>"]
MARKUP += ["<math><mn>1</mn></math>", "<a href=#a>1</a>", '<script>a={"</script>']
TEXTS += [
    "    a\n",
    "    a\n\n",
    "```\n",
    "- a\n",
    "[struck out: ",
    "a,b\n",
    '"',
    "token=",
    "\n\n a",
]


def reader(kind, opening="", url="http://harbour.example/"):
    def read(text):
        with suppress(SourceError):
            extract((opening + text).encode(), kind, url)

    return read


def as_source(text):
    passages = cut(text)
    pick(passages, "when did the array give 6 MW", 3000)
    match(PROSE, [passage.text for passage in best_passages(PROSE, passages)])


def as_claim(text):
    match(text, [PROSE])
    match(PROSE, [text])


JOBS = {
    "plain text": (reader("text/plain"), TEXTS),
    "markdown": (reader("text/markdown"), TEXTS),
    "html": (reader("text/html", f"<html><p>{PROSE * 5}</p><table>"), MARKUP),
    "csv": (reader("text/csv"), TEXTS),
    "json": (reader("application/json"), TEXTS),
    "code": (reader("", url="file:///a.py"), TEXTS),
    "subtitles": (reader("text/vtt", "00:01.0 --> 00:02.0\n"), TEXTS),
    "source": (as_source, TEXTS),
    "claim": (as_claim, TEXTS),
    "report": (lambda text: read_report(f"{text}\n\n[2]: a.md"), TEXTS),
}


def seconds(job, piece, size):
    started = time.process_time()
    job(piece * (size // len(piece)))
    return time.process_time() - started


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    warm()
    for name, (job, pieces) in JOBS.items():
        costs = [(seconds(job, p, size // 10), seconds(job, p, size), p[:30]) for p in pieces]
        slowest = sorted(costs, key=lambda cost: -cost[1])[:3]
        worst = ", ".join(f"{p!r} {small:.2f} → {large:.2f} s" for small, large, p in slowest)
        print(f"{name}: prose {costs[0][1]:.2f} s; slowest {worst}", flush=True)
