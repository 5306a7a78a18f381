from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from scout_agent.text.passages import LONGEST_WHOLE, cut, pick, rank

FILLER = "Crews inspect the moorings every spring and log whatever wear they happen to find. "


def best(text, question):
    passages = cut(text)
    return passages[rank(passages, question)[0][0]]


@given(
    st.lists(
        st.sampled_from(
            ["# ", "###### ", "| a ", "\n", "\f", " ", "    ", "- ", "Go on. ", "x" * 400, FILLER]
        )
    )
)
def test_passages_are_exact_ordered_and_bounded(pieces):
    text = "".join(pieces)
    passages = cut(text)
    assert all(p.text == text[p.start : p.end] == p.text.rstrip() for p in passages)
    assert all(0 < len(p.text) <= LONGEST_WHOLE and p.weight > 0 for p in passages)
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


def test_context_is_the_chain_of_headings():
    text = "# Myths that are false\n\n## Myth 1\n\n### Detail\n\nA.\n\n## Myth 2\n\nTides stop."
    assert cut(text)[-1].context == "Myths that are false › Myth 2"


def test_every_part_of_a_table_carries_its_caption_and_units():
    header = "| Item |" + "".join(f" Year {year} |" for year in range(1980, 2020))
    rows = "| Plant | (1,577) | (1,373) |\n" * 60
    passages = cut(f"# Cash\n\n{FILLER}\n\nCash flows\n(Millions)\n{header}\n{rows}\f")
    contexts = {p.context for p in passages if p.text.startswith("|")}
    assert contexts == {f"Cash\nCash flows\n(Millions)\n{header}"}


def test_every_part_of_a_list_keeps_its_lead_in():
    items = "".join(f"- {FILLER}\n" for _ in range(12))
    nested = "".join(f"  - Rule {n}. {FILLER}\n" for n in range(12))
    passages = cut(f"{FILLER}Never do these:\n\n{items}- At night\n{nested}\n{FILLER * 3}")
    assert all("Never do these:" in p.in_context for p in passages[:-1])
    assert passages[-2].context == "Never do these: - At night"
    assert passages[-1].context == ""


def test_a_code_sample_is_whole_with_its_lead_in_and_indentation():
    code = "\n\n".join(
        f"    def step{n}():\n        # Stop. Wait.\n        go()" for n in range(20)
    )
    [passage] = cut(f"Run this:\n\n{code}")
    assert passage.text == f"Run this:\n\n{code}"
    *_, passage = cut(f"{FILLER * 3}\n\n{code}")
    assert (passage.text, passage.context) == (code, FILLER.strip())
    [passage] = cut("Run this:\n```sh\n# as root\n\nmake\n```")
    assert passage.text.endswith("# as root\n\nmake\n```")


def test_a_sample_too_long_for_one_passage_is_cut_between_lines():
    passages = cut("    if tide:\n        wait()\n" * 300)
    assert len(passages) > 1
    assert {line for p in passages for line in p.text.split("\n")} == {
        "    if tide:",
        "        wait()",
    }


def test_no_passage_begins_inside_struck_text():
    struck = "[struck out: " + "the fee, the levy, " * 14 + "and the toll] "
    for passage in cut(f"Pay {struck * 9}now."):
        assert passage.text.count("[") == passage.text.count("]")


def test_only_a_file_kept_line_for_line_has_line_numbers():
    assert [p.locator for p in cut(f"{FILLER * 2}\n\nOne\nmore.\n")] == ["line 1", "lines 3–4"]
    assert [p.locator for p in cut("One\nmore.")] == [""]


PRICES = "| Item | 2024 | 2025 |\n| Valves | 1,200 | (300) |\n| Seals |  | 45 |"


def test_a_table_does_not_outrank_the_statement_above_it():
    stated = "The counterparty is Birch Valves plc. The notice period is six months."
    text = f"## Birch Valves supply contract\n{stated}\n{PRICES}"
    assert best(text, "Notice period").text == stated
    assert stated in best(text, "Seals").context


def test_a_table_is_still_found_by_its_caption():
    for caption in ("Spare Part Prices", "The Spare Part Prices are as follows."):
        text = f"## Birch Valves\n{caption}\n{PRICES}\n## Post\n{FILLER}Ask us for spare parts."
        passages = cut(text)
        assert PRICES in [passages[n].text for n, _ in rank(passages, "spare part prices")[:2]]
