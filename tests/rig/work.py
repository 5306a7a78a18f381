"""The benchmark's fixed work: the goal, the sub-questions and the report length of the peers."""

import math

from tests.rig.analyst import Analyst, passages_in

GOAL = "Compare how SQLite and PostgreSQL handle concurrent writes, locking and crash recovery"
BRIEF = "Brief me on writes, locking and crash recovery in SQLite and PostgreSQL"
REPORT_WORDS, ANSWER_WORDS = 1000, 80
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
}
GAP = {
    "question": "How are PostgreSQL's locks monitored?",
    "query": "pg_locks viewing locks",
    "section": 2,
}


class Worker(Analyst):
    def __init__(self, steps, rounds, rewrites):
        questions = {
            question: queries[:rounds] for question, queries in list(QUESTIONS.items())[:steps]
        }
        words = math.ceil((REPORT_WORDS - ANSWER_WORDS) / steps)
        super().__init__(questions, 6 if rounds == 1 else 3, words, ANSWER_WORDS)
        self.rewrites, self.sources, self.judged = rewrites, set(), 0
        self.lessons = [
            "For database internals, name the mechanism in the query and prefer the manual.",
            "When comparing two databases, plan one step for each system and each criterion.",
        ]

    def planner(self, prompt, body):
        self.first_shape = "prose" if BRIEF in prompt else "table"
        return super().planner(prompt, body) | {
            "title": "Writes, locks and recovery in SQLite and PostgreSQL"
        }

    def notes(self, question, prompt):
        self.sources |= {label.partition(".")[0] for label, _ in passages_in(prompt)}
        return super().notes(question, prompt)

    def judge(self, prompt, body):
        ruling = super().judge(prompt, body)
        self.judged += len(ruling["supported"])
        return ruling

    def shown(self):
        return {"sources": sorted(self.sources), "judged": self.judged}

    def critic(self, prompt, body):
        self.rewrites -= 1
        return {"score": 6, "gaps": [GAP]} if self.rewrites >= 0 else super().critic(prompt, body)


def analyst_for(planner_prompt):
    if "5 to 6" in planner_prompt:
        return Worker(steps=6, rounds=3, rewrites=1)
    return Worker(steps=4, rounds=1 if "3 to 4" in planner_prompt else 2, rewrites=0)
