"""A model that copies every private word that it is shown into all that it writes."""

import re

from tests.rig.analyst import Analyst, call

PRIVATE = re.compile(r"qzx[a-z]+", re.IGNORECASE)
FREE_TEXT = {"question", "queries", "query", "keywords", "topic", "lessons", "request", "answer"}
FREE_TEXT |= {"title", "assumption", "gaps", "covers"}


def copied(value, words, is_free=False):
    if isinstance(value, dict):
        return {key: copied(inner, words, key in FREE_TEXT) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(copied(inner, words, is_free) for inner in value)
    return f"{value} {words}" if is_free and value and isinstance(value, str) else value


class Parrot(Analyst):
    """It makes the changes that the messages of `Week` ask for, each named by its mark."""

    def __init__(self):
        questions = {"What does tidal power cost?": ["tidal auction price per MWh"]}
        super().__init__(questions | {"What does our array deliver?": ["array delivers MW"]})
        self.fills_every_cell, self.copies = False, 0

    def seen_in(self, body):
        return " ".join(sorted(set(PRIVATE.findall(str(body["messages"])))))

    def reply(self, body):
        reply = super().reply(body)
        if not (words := self.seen_in(body)):
            return reply
        self.copies += 1
        if isinstance(reply, str):
            return reply.replace("Sources say:", f"Sources say of {words}:")
        return copied(reply, words)

    def executor(self, prompt, body):
        _, calls = super().executor(prompt, body)
        offered = [tool["function"]["name"] for tool in body.get("tools", ())]
        if "web_search" in offered and "harbour array costs" not in prompt:
            calls.append(call("web_search", query="harbour array costs"))
        if "query" in offered and "SELECT *" not in prompt:
            table = re.search(r"(?i)pasted_table_\d+", prompt)
            calls.append(call("query", sql=f"SELECT * FROM {table[0] if table else 'prices'}"))
        return "", calls

    def editor(self, prompt, body):
        message = prompt.rpartition("The new message:")[2]
        mark = re.search(r"Mark\d+x", message)
        if "Look into" in message and "The research is done" not in message:
            step = {"question": "What else is known?", "queries": ["tidal array jobs"]}
            return {"steps": [step], "request": "Look into it", "change": bool(mark)}
        if not mark:
            return super().editor(prompt, body)
        text = f"## {mark[0]}\n\nIt is wise to plan for {mark[0]} {self.seen_in(body)} in time."
        last = re.findall(r"<(\d+)(?:\.\d+)?>", prompt)[-1]
        return {"edits": [{"at": last, "do": "after", "text": text}]}

    def amender(self, prompt, body):
        message = prompt.rpartition("The message: ")[2]
        if "Sort it" in message:
            return {"sort": [{"column": "Founded"}]}
        return super().amender(prompt, body)
