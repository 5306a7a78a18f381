"""The benchmark's fixed work: a goal, its sub-questions and the report's length."""

import math
import re
from collections import Counter

from tests.rig.analyst import Analyst, passages_in

GOAL = "Compare how SQLite and PostgreSQL handle concurrent writes, locking and crash recovery"
BRIEF = "Brief me on writes, locking and crash recovery in SQLite and PostgreSQL"
HARD_GOAL = f"{GOAL}, exactly"  # its first draft is sent back
LARGE_GOAL = "Survey all of writes, locking and crash recovery in SQLite and PostgreSQL"
LARGE_WORDS = 10_000
REPORT_WORDS, DEEP_WORDS, ANSWER_WORDS, TURN_WORDS = 1000, 3500, 80, 50
QUESTIONS = {  # each with the query of each search round; the third is for `--depth deep`
    "How does SQLite handle concurrent writers?": [
        "SQLite concurrent writers file locking",
        "SQLite busy timeout shared reserved exclusive lock",
        "SQLite shared cache table locks threads",
    ],
    "How does PostgreSQL handle concurrent writers?": [
        "PostgreSQL MVCC concurrent updates transaction isolation",
        "PostgreSQL explicit row-level table locks deadlocks",
        "PostgreSQL serialization failure retry",
    ],
    "How does SQLite recover from a crash?": [
        "SQLite atomic commit hot rollback journal crash",
        "SQLite write-ahead log checkpoint recovery",
        "SQLite powersafe overwrite synchronous pragma",
    ],
    "How does PostgreSQL recover from a crash?": [
        "PostgreSQL write-ahead logging crash recovery",
        "PostgreSQL checkpoint fsync full page writes reliability",
        "PostgreSQL continuous archiving point-in-time recovery",
    ],
    "What can corrupt an SQLite database?": [
        "how to corrupt an SQLite database file",
        "SQLite network filesystem locking bugs",
        "SQLite integrity check recovering data",
    ],
    "How does PostgreSQL trade durability for speed?": [
        "PostgreSQL asynchronous commit",
        "PostgreSQL non-durable settings unlogged tables",
        "PostgreSQL commit delay group commit",
    ],
    "How does PostgreSQL clean up after writers?": [
        "PostgreSQL routine vacuuming dead rows",
        "PostgreSQL visibility map free space map",
        "PostgreSQL heap-only tuples storage",
    ],
    "How does SQLite use temporary and journal files?": [
        "SQLite temporary files statement journal",
        "SQLite database file format pages freelist",
        "SQLite memory-mapped I/O",
    ],
    "How do standby servers take over in PostgreSQL?": [
        "PostgreSQL failover standby promotion",
        "PostgreSQL hot standby query conflicts",
        "PostgreSQL comparison of high availability solutions",
    ],
    "How are SQLite's guarantees tested?": [
        "how SQLite is tested crash testing",
        "SQLite quality management high reliability",
        "SQLite checksum VFS shim",
    ],
    "How do savepoints and two-phase commit work?": [
        "PostgreSQL prepare transaction two-phase commit",
        "SQLite savepoints nested transactions",
        "PostgreSQL rollback to savepoint",
    ],
    "How is a live database copied safely?": [
        "SQLite online backup API",
        "PostgreSQL pg_basebackup base backup",
        "PostgreSQL file system level backup snapshot",
    ],
}
# Nine times the steps and notes of the standard mission: each query is a step of its own.
LARGE_QUESTIONS = {
    f"What is known of {query}?": [query] for queries in QUESTIONS.values() for query in queries
}
KNOWN = [  # facts that the writer has no note for
    "The busy timeout sets a busy handler that sleeps for a specified amount of time when a table"
    " is locked [known].",
    "Advisory locks have application-defined meanings, and the system does not enforce their use"
    " [known].",
    "The pg_waldump program displays the write-ahead log and is mainly useful for debugging or"
    " educational purposes [known].",
]
REASONING = "For a busy service, keep each transaction short and retry it when it fails [{}]."
CODE = """Take the write lock at the start:

```sql [{}]
PRAGMA journal_mode = WAL;
PRAGMA busy_timeout = 5000;
BEGIN IMMEDIATE;
```"""
GAP = {"question": "How are PostgreSQL's locks monitored?", "query": "pg_locks viewing locks"}


class Worker(Analyst):
    """Besides cited facts, its report has reasoning, a block of code and three known facts."""

    def __init__(
        self, steps, rounds, later_steps=0, rewrites=0, words=REPORT_WORDS, pool=QUESTIONS
    ):
        chosen = list(pool.items())[: steps + later_steps]
        questions = {question: queries[:rounds] for question, queries in chosen}
        share = math.ceil((words - ANSWER_WORDS) / len(questions))
        super().__init__(questions, 6 if rounds == 1 else 3, share, ANSWER_WORDS)
        self.first_steps, self.rewrites, self.sources = steps, rewrites, set()
        self.lessons = [
            "For database internals, name the mechanism in the query and prefer the manual.",
            "When comparing two databases, plan one step for each system and each criterion.",
        ]

    def planner(self, prompt, body):
        self.first_shape = "prose" if BRIEF in prompt else "table"
        return {"steps": super().planner(prompt, body)["steps"][: self.first_steps]}

    def replanner(self, prompt, body):
        steps = [self.step(question) for question in self.questions if question not in prompt]
        return {"reason": "some points are thin", "drop": [], "steps": steps}

    def kept(self, question, prompt):
        self.sources |= {label.partition(".")[0] for label, _ in passages_in(prompt)}
        return super().kept(question, prompt)

    def choose(self, found):
        """One note from each page before a second from any."""
        places = Counter()

        def place(pair):
            places[source := pair[0].partition(".")[0]] += 1
            return places[source]

        return sorted(found, key=place)[: self.notes_per_turn]

    def writer(self, prompt, body):
        """A long report's sections are shared out among its replies."""
        replies = int((re.search(r"in (\d+) replies", prompt) or [0, 1])[1])
        reply = sum(message["role"] == "assistant" for message in body["messages"])
        sections = re.split(r"\n\n(?=## )", super().writer(prompt, body))
        share = math.ceil(len(sections) / replies)
        return "\n\n".join(sections[reply * share : (reply + 1) * share]) or "That is all."

    def section(self, number, heading, facts):
        note = facts[0][1] if facts else "n1"
        extras = " ".join([*KNOWN[number - 1 : number], REASONING.format(note)])
        words = self.section_words - len(re.sub(r" \[.*?\]", "", extras).split())
        if number == 0:
            extras += f"\n\n{CODE.format(note)}"
        first, *rest = super().section(number, heading, facts, words).split("\n\n")
        return "\n\n".join([first, extras, *rest])

    def editor(self, prompt, body):
        text = self.prose(self.facts(prompt), TURN_WORDS)
        if "The new message:" not in prompt or "Rework the second section" in prompt[-200:]:
            return {"edits": [{"at": "2", "do": "after", "text": text}]}
        return {"answer": f"# An answer\n\n{text}"}

    def shown(self):
        return {"sources": sorted(self.sources)}

    def critic(self, prompt, body):
        self.rewrites -= 1
        return {"score": 6, "gaps": [GAP]} if self.rewrites >= 0 else super().critic(prompt, body)


def analyst_for(planner_prompt):
    if LARGE_GOAL in planner_prompt:
        return Worker(len(LARGE_QUESTIONS), rounds=1, words=LARGE_WORDS, pool=LARGE_QUESTIONS)
    if HARD_GOAL in planner_prompt:
        return Worker(steps=4, rounds=2, rewrites=1)
    if "6 to 8" in planner_prompt:
        return Worker(steps=8, rounds=3, later_steps=4, rewrites=1, words=DEEP_WORDS)
    return Worker(steps=4, rounds=1 if "2 to 3" in planner_prompt else 2)
