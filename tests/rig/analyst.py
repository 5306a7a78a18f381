"""A stand-in for a model: it plays each of Scout's roles from what the prompt shows it."""

import json
import re
from importlib.resources import files
from itertools import cycle

from scout_agent.checking.controls import PLACES
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms
from tests.rig.tables import TableRoles

QUESTIONS = {  # each with the query of each of its search rounds
    "Which tidal arrays are in operation?": ["tidal arrays in operation capacity"],
    "What does tidal power cost?": ["tidal auction price per MWh"],
    "What are the effects on wildlife?": ["tidal turbines seals wildlife"],
}


class Body(dict):
    """A request's JSON, with the role that sent it."""

    def __init__(self, seen):
        super().__init__(seen.json)
        self.role = seen.headers.get("x-scout-role") or _role_by_prompt(self)


def _role_by_prompt(body):
    """For a proxy that drops the header: the prompt file that the request begins like."""
    beginning = body["messages"][0]["content"][:40]
    prompts = (files("scout_agent.roles") / "prompts").iterdir()
    return next((p.stem for p in prompts if p.read_text("utf-8").startswith(beginning)), "other")


def text_of(body):
    return "\n".join(message.get("content") or "" for message in body["messages"][1:])


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def passages_in(text):
    return re.findall(r"(?m)^\[p?(\d+\.\d+)\] ((?:.|\n(?=\|))+)", text)


def prose_in(text):
    """The ordinary sentences in a passage."""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    plain = (s for s in sentences if re.fullmatch(r"[A-Z][^\[\]|`*<>#\\\n]+\w\.", s))
    return [sentence for sentence in plain if 8 <= len(sentence.split()) <= 32]


class Analyst(TableRoles):
    """A role's method returns text, a dictionary for JSON, or (text, tool calls)."""

    covers = ("how it works", "limits and pitfalls")

    def __init__(self, questions=QUESTIONS, notes_per_turn=2, section_words=40, answer_words=20):
        self.questions, self.notes_per_turn = dict(questions), notes_per_turn
        self.section_words, self.answer_words = section_words, answer_words
        self.lies = list(PLACES)  # the judge objects to a statement that holds one of these
        self.lessons = ["For tidal power questions, search for auction results by name."]
        self.first_shape = "table"  # with "prose" the report has no table
        self._asked_by = {}

    def reply(self, body):
        return getattr(self, body.role, self.other)(text_of(body), body)

    def other(self, prompt, body):
        return "ready"

    def doctor(self, prompt, body):
        if body.get("tools") and body["messages"][-1]["role"] != "tool":
            return "", [call("look_up", query="lighthouse")]
        return {"metres": 47} if "response_format" in body else "ready"

    def planner(self, prompt, body):
        steps = [self.step(question) for question in self.questions]
        if "covers: leave this out" in body["messages"][0]["content"]:
            steps = [{key: step[key] for key in ("question", "queries")} for step in steps]
            return {"steps": steps, "language": "en"}
        return {"table": False, "steps": steps, "title": "", "language": "en", "assumption": ""}

    def step(self, question):
        queries = self.questions[question][:1]
        return {"question": question, "queries": queries, "needs": [], "covers": self.covers}

    def executor(self, prompt, body):
        question = re.search(r"Your question: (.*)", prompt)[1]
        turn = sum(message["role"] == "assistant" for message in body["messages"])
        calls = self.notes(question, prompt)
        queries = self.questions.get(question, [])[turn + 1 :]
        if not passages_in(prompt) and not turn:
            queries = [question]
        if queries and "your last turn" not in prompt:
            return "", [call("web_search", query=queries[0]), *calls]
        return "Answer: as the notes show, in some detail.\nNothing is missing.", calls

    def notes(self, question, prompt):
        found = [(label, s) for label, text in passages_in(prompt) for s in prose_in(text)[:1]]
        fresh = [pair for pair in found if self._asked_by.get(pair[1], question) == question]
        chosen = (self.choose(fresh) + self.choose(found))[: self.notes_per_turn]
        self._asked_by |= {sentence: question for _, sentence in chosen}
        return [call("save_note", claim=sentence, passages=[label]) for label, sentence in chosen]

    def choose(self, found):
        return found[: self.notes_per_turn]

    def replanner(self, prompt, body):
        return {"reason": "", "drop": [], "steps": []}

    def outliner(self, prompt, body):
        opening = self.prose(self.facts(prompt), self.answer_words)
        if len(self.questions) == 1:
            return opening
        sections = [
            {"heading": heading, "aim": "the main facts", "words": self.section_words}
            for heading in self.headings()
        ]
        sections[0]["aim"] = f"as {self.first_shape}"
        outline = {"example": "", "sections": sections, "open_questions": ["What is unknown?"]}
        return f"{opening}\nOUTLINE\n{json.dumps(outline)}"

    def headings(self):
        return [question.rstrip("?") for question in self.questions]

    def writer(self, prompt, body, words=0):
        task = prompt.rpartition("\n\n")[2]
        heading = re.match(r'Write "(.*?)\??", without', task)
        facts = self.facts(prompt)
        if heading:
            own = [f for f in facts if self._asked_by.get(f"{f[0]}.", "").startswith(heading[1])]
            facts = own or facts
        is_opening = not heading and not re.match("Rewrite section [1-9]", task)
        text = self.prose(facts, self.answer_words if is_opening else words or self.section_words)
        if "as table" not in task:
            return text
        cells = re.findall(r"Sources say: .+?\[n\d+\]", text)
        return "\n".join(["| Topic | Finding |", "|-|-|", *(f"| General | {c} |" for c in cells)])

    def editor(self, prompt, body):
        message = set(terms(prompt.rpartition("The new message:")[2]))
        passages = ((f"p{label}", text) for label, text in passages_in(prompt))
        facts = self.facts(prompt) + [(s[:-1], p) for p, text in passages for s in prose_in(text)]
        facts.sort(key=lambda fact: -len(message & set(terms(fact[0]))))
        return self.prose(facts, self.answer_words)

    def facts(self, prompt):
        """Each note's sentence, with its name."""
        found = []
        for name, claim, quotes in re.findall(r"(?m)^\[(n\d+)\](.*)((?:\n  .*)*)", prompt):
            text = claim.strip() or " ".join(quotes.partition(': "')[2].rstrip('"').split())
            found += [(sentence[:-1], name) for sentence in prose_in(text)]
        return found

    def prose(self, facts, wanted):
        sentences, words = [], 0
        for fact, note in cycle(facts):
            if words >= wanted:
                break
            if sentences and wanted - words < len(fact.split()):  # end near the length
                long_enough = (f for f in facts if len(f[0].split()) + 2 >= wanted - words)
                fact, note = min(long_enough, key=lambda pair: len(pair[0].split()))
            sentences.append(f"Sources say: {fact} [{note}].")
            words += len(fact.split()) + 2
        paragraphs = (" ".join(sentences[n : n + 4]) for n in range(0, len(sentences), 4))
        return "\n\n".join(paragraphs) or "Nothing was found [gap]."

    def judge(self, prompt, body):
        listed = re.split(r"(?m)^(\d+)\. \(\w+\) ", prompt.rpartition("Statements:")[2])
        texts = [text.partition(" NOTE: ")[0] for text in listed[2::2]]
        statements = dict(zip(map(int, listed[1::2]), texts, strict=True))
        false = [n for n, text in statements.items() if any(lie in text for lie in self.lies)]
        ruling = {
            "unsupported": [{"n": n, "why": "the quote says otherwise"} for n in false],
            "supported": [n for n in statements if n not in false],
        }
        for n in ruling["supported"]:
            if statements[n].startswith("\n```"):
                quotes = re.findall(r"Q\d+", statements[n].rpartition("<")[2])
                ruling.setdefault("found", []).append({"n": n, "quotes": quotes})
        return ruling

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
