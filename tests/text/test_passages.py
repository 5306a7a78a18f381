from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from scout_agent.text.passages import LONGEST, cut, pick, rank

FILLER = "Crews inspect the moorings every spring and log whatever wear they happen to find. "


def best(text, question):
    passages = cut(text)
    return passages[rank(passages, question)[0][0]]


@given(
    st.lists(
        st.sampled_from(["# ", "###### ", "| a ", "\n", "\f", " ", "Go on. ", "x" * 400, FILLER])
    )
)
def test_passages_are_exact_ordered_and_bounded(pieces):
    text = "".join(pieces)
    passages = cut(text)
    assert all(p.text == text[p.start : p.end] == p.text.strip() for p in passages)
    assert all(0 < len(p.text) <= LONGEST and p.weight > 0 for p in passages)
    assert all(a.end <= b.start for a, b in pairwise(passages))
    if "#" not in text:
        assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())


def test_passages_are_whole_sentences_of_a_readable_length():
    passages = cut(FILLER * 30)
    assert all(p.text.startswith("Crews") and p.text.endswith("find.") for p in passages)
    assert all(200 <= len(p.text) <= 500 for p in passages[:-1])


def test_every_part_of_a_table_knows_its_heading_and_header():
    rows = "".join(f"| Site {n} | {n * 3} |\n" for n in range(80))
    passages = cut(f"## Output\n\n| Site | MW |\n|---|---|\n{rows}\nAfter the table.")
    assert len(passages) > 3
    assert {p.context for p in passages[:-1]} == {"Output\n| Site | MW |"}
    assert all(p.text.startswith("|") and p.text.endswith("|") for p in passages[:-1])
    assert passages[-1].context == "Output"


def test_a_definition_is_not_mixed_with_the_next():
    passages = cut(f"## Limits\n\n###### depth\n\n{FILLER * 5}\n\n###### width\n\nDefault: 4.")
    assert [p.context for p in passages] == ["Limits › depth"] * 2 + ["Limits › width"]
    assert passages[-1].text == "width\n\nDefault: 4."


def test_pages_are_counted_past_empty_ones():
    assert [(p.text, p.page) for p in cut("One.\f\fThree.")] == [("One.", 1), ("Three.", 3)]
    assert cut("One.")[0].page is None


def test_a_heading_needs_no_mark_in_plain_text():
    assert cut(f"Upkeep\n\n{FILLER * 10}")[-1].context == "Upkeep"


def test_a_heading_counts_for_the_text_under_it():
    text = f"# Ferry\n\n{FILLER}\n\n## Ticket prices\n\nAdults pay 4 crowns."
    assert best(text, "ticket prices").text == "Adults pay 4 crowns."


def test_a_question_prefers_its_kind_of_answer():
    text = "# A\n\nThe pier opened to cheers.\n\n# B\n\nThe pier opened in 1904."
    assert "1904" in best(text, "when was the pier opened").text


def test_pick_keeps_to_the_budget_and_to_matches():
    passages = cut(FILLER * 30 + "\n\n# Seals\n\nSeals rest here.")
    picked = pick(passages, "moorings", 700)
    assert 400 < sum(len(passages[index].text) for index in picked) <= 700
    assert len(passages) - 1 not in dict(rank(passages, "moorings"))
    assert pick(passages, "volcano", 700) == pick([], "seals", 700) == []
