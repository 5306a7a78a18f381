"""A stand-in for a model: it plays each of Scout's roles from what the prompt shows it."""

import json
import re
from itertools import cycle

from scout_agent.text.sentences import sentence_spans

QUESTIONS = {  # each with the query of each of its search rounds
    "Which tidal arrays are in operation?": ["tidal arrays in operation capacity"],
    "What does tidal power cost?": ["tidal auction price per MWh"],
    "What are the effects on wildlife?": ["tidal turbines seals wildlife"],
}
OPENINGS = {
    "You plan": "planner",
    "You research": "executor",
    "You steer": "replanner",
    "The planned": "outliner",
    "You write": "writer",
    "You check": "judge",
    "Some sentences": "repairer",
    "You review": "critic",
    "From the record": "reflector",
}


def role_of(body):
    system = body["messages"][0]["content"]
    return next((role for start, role in OPENINGS.items() if system.startswith(start)), "other")


def text_of(body):
    return "\n".join(message["content"] or "" for message in body["messages"][1:])


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def passages_in(text):
    return re.findall(r"(?m)^\[(\d+\.\d+)\] ((?:.|\n(?=\|))+)", text)


def prose_in(text):
    """The ordinary sentences in a passage."""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    plain = (s for s in sentences if re.fullmatch(r"[A-Z][^\[\]|`*<>#\\\n]+\w\.", s))
    return [sentence for sentence in plain if 8 <= len(sentence.split()) <= 32]


class Analyst:
    """A role's method returns text, a dictionary for JSON, or (text, tool calls)."""

    def __init__(self, questions=QUESTIONS, notes_per_turn=2, section_words=40, answer_words=20):
        self.questions, self.notes_per_turn = dict(questions), notes_per_turn
        self.section_words, self.answer_words = section_words, answer_words
        self.lies = ["footbridge"]  # the judge objects to a statement that holds one of these
        self.lessons = ["For tidal power questions, search for auction results by name."]
        self.first_shape = "table"  # with "prose" the report is a brief
        self._asked_by = {}

    def reply(self, body):
        return getattr(self, role_of(body))(text_of(body), body)

    def other(self, prompt, body):
        return "ready"

    def planner(self, prompt, body):
        steps = [
            {"question": q, "queries": rounds[:1], "needs": []}
            for q, rounds in self.questions.items()
        ]
        return {"steps": steps, "title": "", "headings": ["Open questions", "Sources"]}

    def executor(self, prompt, body):
        question = re.search(r"Your question: (.*)", prompt)[1]
        turn = sum(message["role"] == "assistant" for message in body["messages"])
        calls = self.notes(question, prompt)
        queries = self.questions.get(question, [])[turn + 1 :]
        if not passages_in(prompt) and not turn:
            queries = [question]
        if "your only turn" in prompt:
            return "", calls
        if queries and "your last turn" not in prompt:
            return "", [*calls, call("web_search", query=queries[0])]
        return self.summary(question), calls

    def notes(self, question, prompt):
        found = [(label, s) for label, text in passages_in(prompt) for s in prose_in(text)[:1]]
        fresh = [pair for pair in found if self._asked_by.get(pair[1], question) == question]
        chosen = (fresh + [pair for pair in found if pair not in fresh])[: self.notes_per_turn]
        self._asked_by |= {sentence: question for _, sentence in chosen}
        return [call("save_note", claim=sentence, passages=[label]) for label, sentence in chosen]

    def summary(self, question):
        return (
            "The sources answer this in some detail, as the notes show, and they do not disagree."
        )

    def replanner(self, prompt, body):
        return {"decision": "continue", "reason": "", "steps": []}

    def outliner(self, prompt, body):
        notes = re.findall(r"(?m)^(\d+)\. (.*)", prompt.partition("\nNotes:")[2])
        by_question = {question: [] for question in self.questions}
        for number, claim in notes:
            by_question.setdefault(self._asked_by.get(claim, "More"), []).append(int(number))
        sections = [
            {
                "heading": question.rstrip("?"),
                "shape": "prose",
                "aim": "the main facts",
                "notes": numbers,
            }
            for question, numbers in by_question.items()
        ]
        sections[0]["shape"] = self.first_shape
        return {"sections": sections, "open_questions": ["What is still unknown?"], "steps": []}

    def writer(self, prompt, body):
        if "Then write every other part" in prompt:
            parts = [part.partition("\n") for part in prompt.split("\n## ")[1:]]
            texts = (
                f"## {head}\n{self.prose(notes, self.section_words)}" for head, _, notes in parts
            )
            return "\n\n".join([self.prose(prompt, self.answer_words), *texts])
        text = self.prose(prompt, self.section_words if 'Write "' in prompt else self.answer_words)
        if "as one table" not in prompt:
            return text
        cells = re.findall(r"Sources say: .+?\[n\d+\]", text)
        return "\n".join(["| Topic | Finding |", "|-|-|", *(f"| General | {c} |" for c in cells)])

    def prose(self, prompt, wanted):
        if "The checked parts:" in prompt:
            facts = re.findall(r"Sources say: (.+?) \[(n\d+)\]", prompt)
        else:
            notes = re.findall(r"(?m)^\[(n\d+)\](.*(?:\n  .*)*)", prompt)
            quoted = (
                (n, " ".join([claim, *re.findall(r': "(.*)"', claim)][-1].split()))
                for n, claim in notes
            )
            facts = [(s[:-1], n) for n, text in quoted for s in prose_in(text.partition("\n")[0])]
        sentences, words = [], 0
        # Not word for word, or the checker would have no need to ask the judge.
        for fact, note in cycle(facts):
            if words >= wanted:
                break
            if sentences and wanted - words < len(
                fact.split()
            ):  # end as near to the length as can be
                long_enough = (f for f in facts if len(f[0].split()) + 2 >= wanted - words)
                fact, note = min(long_enough, key=lambda pair: len(pair[0].split()))
            sentences.append(f"Sources say: {fact} [{note}].")
            words += len(fact.split()) + 2
        paragraphs = (" ".join(sentences[n : n + 4]) for n in range(0, len(sentences), 4))
        return "\n\n".join(paragraphs) or "Nothing was found [gap]."

    def judge(self, prompt, body):
        statements = re.findall(r"(?m)^(\d+)\. (.*)", prompt.rpartition("Statements:")[2])
        false = [int(n) for n, text in statements if any(lie in text for lie in self.lies)]
        return {
            "unsupported": [{"n": n, "why": "the quote says otherwise"} for n in false],
            "supported": [int(n) for n, _ in statements if int(n) not in false],
        }

    def repairer(self, prompt, body):
        return {"fixes": []}

    def critic(self, prompt, body):
        return {"score": 8, "gaps": []}

    def reflector(self, prompt, body):
        return {"lessons": self.lessons}


def as_message(reply, body):
    """A role's reply as a chat message; tool calls go as JSON when no tools were offered."""
    text, calls = reply if isinstance(reply, tuple) else (reply, [])
    if isinstance(reply, tuple) and not body.get("tools"):
        text, calls = {"calls": calls, "summary": text}, []
    message = {
        "role": "assistant",
        "content": (json.dumps(text) if isinstance(text, dict) else text) or None,
    }
    functions = [{**c, "arguments": json.dumps(c["arguments"])} for c in calls]
    listed = [
        {"id": f"call-{n}", "type": "function", "function": f} for n, f in enumerate(functions)
    ]
    return message | ({"tool_calls": listed} if listed else {})
