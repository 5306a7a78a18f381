"""A stand-in for a model: it plays each of Scout's roles from what the prompt shows it."""

import json
import re
from importlib.resources import files
from itertools import cycle

from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms
from tests.rig.tables import TableRoles

QUESTIONS = {  # each with the query of each of its search rounds
    "Which tidal arrays are in operation?": ["tidal arrays in operation capacity"],
    "What does tidal power cost?": ["tidal auction price per MWh"],
    "What are the effects on wildlife?": ["tidal turbines seals wildlife"],
}
STATEMENT = re.compile(
    r"(?:\((fact|from memory|code|label)\) )?(.*?)(?: <(Q[-Q\d, ]+)>)?(?: [A-Z]{4,7}: .*)?",
    re.DOTALL,
)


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


def _labelled(label, text):
    found = re.findall(rf"(?m)^{label} (.*(?:\n│.*)*)", text)
    return [(name, words.replace("\n│ ", "\n")) for name, words in found]


def passages_in(text):
    return _labelled(r"\[(\d+\.\d+)\]", text)


def notes_in(text):
    """Less the asker's own message."""
    return _labelled(r"\[(n\d+)\]", re.sub(r"asker's own message\n.*", "", text))


def statements_in(prompt):
    """Those put to the judge, by number: each with its tag, its words and its quotes by name."""
    quotes, found = dict(_labelled(r"(Q\d+)", prompt)), {}
    for number, line in _labelled(r"(\d+)\.", prompt.rpartition("\nStatements:\n")[2]):
        tag, text, cited = STATEMENT.fullmatch(line).groups("")
        runs = re.findall(r"Q(\d+)(?:-(\d+))?", cited)
        names = [f"Q{n}" for a, b in runs for n in range(int(a), int(b or a) + 1)]
        found[int(number)] = tag, text, {name: quotes[name] for name in names}
    return found


def skeleton(sentence):
    """What a control has in common with the sentence that it was made from."""
    return re.sub(r"not\b|[\W\d_]", "", sentence)


def letters(sentence):
    return re.sub(r"[\W_]", "", sentence)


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
        self.lies = []  # the judge objects to a statement that holds one of these
        self.lessons = ["For tidal power questions, search for auction results by name."]
        self.first_shape = "table"  # with "prose" the report has no table
        self._asked_by, self._read = {}, {}

    def reply(self, body):
        if body.role != "judge":
            self.read(text for _, text in passages_in(text_of(body)) + notes_in(text_of(body)))
        return getattr(self, body.role, self.other)(text_of(body), body)

    def read(self, texts):
        for text in texts:
            for sentence in [text, *(text[start:end] for start, end in sentence_spans(text))]:
                self._read.setdefault(skeleton(sentence), set()).add(letters(sentence))

    def other(self, prompt, body):
        return "ready"

    def doctor(self, prompt, body):
        if body.get("tools") and body["messages"][-1]["role"] != "tool":
            return "", [call("look_up", query="lighthouse")]
        return {"metres": 47} if "response_format" in body else "ready"

    def planner(self, prompt, body):
        steps = [self.step(question) for question in self.questions]
        if '"covers"' not in body["messages"][0]["content"]:
            steps = [{key: step[key] for key in ("question", "queries")} for step in steps]
        return {"steps": steps}

    def step(self, question):
        queries = self.questions[question][:1]
        return {"question": question, "queries": queries, "needs": [], "covers": self.covers}

    def executor(self, prompt, body):
        question = re.search(r"Your question: (.*)", prompt)[1]
        calls = [call("save_note", passages=self.kept(question, prompt))]
        untried = [
            query for query in self.questions.get(question, []) if f"“{query}”" not in prompt
        ]
        if untried and "No further search" not in prompt:
            calls.append(call("web_search", query=untried[0]))
        return "", calls

    def kept(self, question, prompt):
        found = [(label, s) for label, text in passages_in(prompt) for s in prose_in(text)[:1]]
        chosen = self.choose(found)
        self._asked_by |= {sentence: question for _, sentence in chosen}
        return [label for label, _ in chosen]

    def choose(self, found):
        return found[: self.notes_per_turn]

    def replanner(self, prompt, body):
        return {"reason": "", "drop": [], "steps": []}

    def headings(self):
        return [question.rstrip("?") for question in self.questions]

    def writer(self, prompt, body):
        facts = self.facts(prompt)
        parts = ["# What the sources say", self.prose(facts, self.answer_words)]
        for number, heading in enumerate(self.headings() if len(self.questions) > 1 else ()):
            parts += [f"## {heading}", self.section(number, heading, facts)]
        return "\n\n".join(parts)

    def section(self, number, heading, facts, words=0):
        own = [f for f in facts if self._asked_by.get(f"{f[0]}.", "").startswith(heading)]
        text = self.prose(own or facts, words or self.section_words)
        if number or self.first_shape != "table":
            return text
        cells = re.findall(r"Sources say: .+?\[n\d+\]", text)
        return "\n".join(["| Topic | Finding |", "|-|-|", *(f"| General | {c} |" for c in cells)])

    def editor(self, prompt, body):
        if "The new message:" not in prompt:
            return self.mender(prompt, body)
        message = set(terms(prompt.rpartition("The new message:")[2]))
        facts = sorted(self.facts(prompt), key=lambda fact: -len(message & set(terms(fact[0]))))
        return {"answer": f"# An answer\n\n{self.prose(facts, self.answer_words)}"}

    def mender(self, prompt, body):
        """It works in what is new, and leaves what has failed."""
        news = re.findall(r"n\d+", prompt.partition("These notes are new")[2])
        facts = [fact for fact in self.facts(prompt) if fact[1] in news]
        return {"edits": [{"at": "2", "do": "after", "text": self.prose(facts, 1)}] * bool(facts)}

    def facts(self, prompt):
        """Each note's sentences, with its name. A first sentence comes before any second."""
        found = [
            (n, s[:-1], name)
            for name, text in notes_in(prompt)
            for n, s in enumerate(prose_in(text))
        ]
        return [(sentence, name) for _, sentence, name in sorted(found, key=lambda one: one[0])]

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
        """A statement is a fact if its quotes share its words, and sound if they do not."""
        rulings = {"failed": [], "facts": [], "sound": [], "known": []}
        self.read(text for _, text in _labelled(r"(Q\d+)", prompt))
        for n, (tag, text, quotes) in statements_in(prompt).items():
            own = set(terms(text.removeprefix("Sources say")))
            shared = {name: len(own & set(terms(quote))) for name, quote in quotes.items()}
            at = [max(shared, key=shared.get)] if shared else []
            if self.is_false(text, tag):
                rulings["failed"].append({"n": n, "why": "the quote says otherwise"})
            elif tag in ("code", "label"):
                rulings["sound"].append({"n": n, "at": list(quotes)})
            elif tag == "fact" or (at and self.is_stated(text, own, shared[at[0]])):
                rulings["facts"].append({"n": n, "at": at})
            elif tag:
                rulings["known"].append(n)
            else:
                rulings["sound"].append({"n": n, "at": at} if at else n)
        return rulings

    def is_stated(self, text, own, shared):
        return "Sources say" in text or 2 * shared >= len(own)

    def is_false(self, text, tag):
        """It holds a lie, or is a sentence that was read but for a negation or a figure."""
        originals = self._read.get(skeleton(text))
        is_turned = originals and letters(text) not in originals and tag != "label"
        return is_turned or any(lie in text for lie in self.lies)

    def critic(self, prompt, body):
        return {"score": 8}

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
