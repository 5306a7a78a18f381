"""The stand-in's roles for a table. It reads by pattern, so it shows the work done, not quality."""

import re


def items_under(heading, prompt):
    found = re.search(rf"(?m)^{heading}.*:\n((?:- .*\n?)+)", prompt)
    return re.findall(r"(?m)^- (.*)", found[1]) if found else []


def passages_of(prompt):
    """By label, each passage's text and what stands above it."""
    passages, title, heading = {}, "", ""
    for part in re.split(r"(?m)^(?=Source \d+: |§ |\[\d+\.\d+\] |Columns:$)", prompt):
        if part.startswith("Source "):
            title, heading = part, ""
        elif part.startswith("§ "):
            heading = part
        elif found := re.match(r"(?s)\[(\d+\.\d+)\] (.*)", part):
            passages[found[1]] = (found[2].strip(), title + heading)
    return passages


def names(name, text):
    return bool(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text))


class TableRoles:
    proposed_columns = ("Capacity",)
    row_pattern = r"\b[A-Z]\w+ (?:Sound|Race|Narrows)\b"  # the names that it lists
    row_queries = ("tidal arrays in operation capacity",)
    fills_every_cell = True  # with words of the row's passages, where no pattern fits

    def tabulator(self, prompt, body):
        given = [typed.partition(": ")[0] for typed in items_under("Columns that", prompt)]
        proposed = () if "has gaps to fill" in prompt else self.proposed_columns
        rows_from = "documents" if "Goal: Each" in prompt else "research"
        return {
            "title": "",
            "language": "en",
            "heading": "Name",
            "topic": " ".join(re.search(r"Goal: (.*)", prompt)[1].split()[:2]),
            "columns": [self.column(name) for name in given or proposed],
            "rows_from": "user" if "rows that are given" in prompt else rows_from,
            "each": "one of the things asked for",
            "queries": self.row_queries,
        }

    def column(self, name):
        return {"name": name, "question": "", "form": "as the source has it", "keywords": name}

    def amender(self, prompt, body):
        message = prompt.rpartition("The message: ")[2]
        return {
            "columns": [self.column(name) for name in re.findall(r"column for (\w+)", message)],
            "rows": re.findall(r"row for ([\w ]+)", message),
        }

    def lister(self, prompt, body):
        rows = {}
        for label, (text, _) in passages_of(prompt).items():
            for name in re.findall(self.row_pattern, text):
                rows.setdefault(name, {"name": name, "passage": label, "also": []})
        return {"rows": list(rows.values()), "queries": []}

    def extractor(self, prompt, body):
        """A cell's value is what follows "COLUMN is" in a passage that is about its row."""
        passages = passages_of(prompt)
        listed, _, rows = prompt.rpartition("\nColumns:\n")[2].partition("\nRows:\n")
        columns = dict(re.findall(r"(?m)^(\d+)\. ([^:(\n]*[^:(\s])", listed))
        asked = r"(?m)^(\d+)\. (.+?)(?: \(.*\))?\n   columns (.*); see (.*)"
        cells = []
        for row, name, numbers, labels in re.findall(asked, rows):
            own = {label: passages[label] for label in labels.split(", ")}
            for number in numbers.split(", "):
                values = self.values(name, columns[number], own) or {"": None}
                cells += [
                    {"row": int(row), "col": int(number), "value": value, "at": [at] if at else []}
                    for value, at in values.items()
                ]
        return {"cells": cells}

    def values(self, name, column, passages):
        own = {at: text for at, (text, above) in passages.items() if names(name, above + text)}
        values = {}
        for label, text in own.items():
            if found := re.search(rf"(?i)\b{re.escape(column)} is (.{{1,40}}?)\.(?:\s|$)", text):
                values.setdefault(found[1], label)
        if own and not values and self.fills_every_cell:
            label = next(iter(own))
            return {" ".join(re.findall(r"[A-Za-z]{3,}", own[label])[:3]): label}
        return values
