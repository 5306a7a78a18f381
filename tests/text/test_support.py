import pytest

from scout_agent.sources.addresses import canonical
from scout_agent.text.matching import best_passages, match
from scout_agent.text.passages import cut

QUOTE = "Norvik built the 6 MW array off Orkney for the National Grid Company. It is not for sale."


@pytest.mark.parametrize(
    "claim",
    [
        "The array off Orkney, built by Norvik, gives 6 MW.",
        "The array was built for the NGC.",
        "Orkney array, Power: 6 MW",
    ],
)
def test_a_paraphrase_matches(claim):
    assert match(claim, [QUOTE]).ok


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Norvik built the 7 MW array off Orkney.", "7 MW"),
        ("Norvik built the 6 MW array off Shetland.", "Shetland"),
        ("Halden built the 6 MW array off Orkney.", "Halden"),
        ("Seals avoid the array during the breeding season.", "wording"),
    ],
)
def test_a_fault_is_named_and_scores_lower(claim, reason):
    found = match(claim, [QUOTE])
    assert not found.ok
    assert reason in found.reason
    assert found.score < match("Norvik built the 6 MW array off Orkney.", [QUOTE]).score == 1


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("The drug is approved for children.", "The drug is not approved for children."),
        ("The drug isn't approved for children.", "The drug is approved for children."),
        (
            "The drug is approved for children.",
            "The drug is approved for adults but not for children.",
        ),
        ("The trial found evidence of harm.", "The trial found no evidence of harm."),
        ("Readers block writers.", "Readers never block writers."),
        ("The ferry runs in winter.", "The ferry no longer runs in winter."),
        ("Ferry fares rose by 5% in spring.", "Ferry fares fell by 5% in spring."),
        ("The mountain pass is open to cars.", "The mountain pass is closed to cars."),
        ("The pass is open.", "The pass is closed."),
        ("The river water is safe to drink.", "The river water is unsafe to drink."),
        ("Camping on the beach is illegal.", "Camping on the beach is legal."),
        ("The plan includes phone support.", "The plan: [struck out: includes phone support]"),
        ("The plan costs $49.", "The plan costs [struck out: $49] $29."),
    ],
)
def test_the_reverse_of_a_quote_does_not_match(claim, quote):
    assert not match(claim, [quote]).ok
    assert match(quote, [quote]).ok


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        (
            "The drug is approved for adults.",
            "The drug is approved for adults but not for children.",
        ),
        ("The drug cannot be given to children.", "The drug must not be given to children."),
        ("The pier is long.", "The pier is not only long but old."),
        ("The mountain pass is not open to cars.", "The mountain pass is closed to cars."),
        ("Ferry fares rose.", "Ferry fares rose while traffic fell."),
        ("Writers block writers.", "Readers do not block writers. Writers block writers."),
    ],
)
def test_a_negation_or_opposite_elsewhere_does_no_harm(claim, quote):
    assert match(claim, [quote]).ok


def test_best_passages_cover_the_claim_between_them():
    passages = cut("# A\n\nThe pier is long.\n# B\n\nThe pier is long too.\n# C\n\nSeals rest.")
    found = best_passages("Seals rest by the long pier.", passages)
    assert {p.text for p in found} == {"The pier is long.", "Seals rest."}
    assert len(best_passages("Volcanoes erupt.", passages)) == 1
    assert best_passages("Seals rest.", []) == []


def test_a_figure_from_an_unrelated_passage_is_no_evidence():
    passages = cut("# A\n\nThe pier has 12 berths.\n# B\n\nWe counted 40 seals.")
    assert [p.context for p in best_passages("The pier has 40 berths.", passages)] == ["A"]


def test_one_page_has_one_key():
    same = [
        "https://news.example/a/b?id=1&x=2",
        "http://WWW.news.example:80/a/b/?x=2&id=1&utm_source=feed#top",
        "https://news.example/a/%62?id=1&fbclid=9&x=2&gclid=3",
    ]
    assert len({canonical(url) for url in same}) == 1
    others = ["https://news.example/a/b?id=2&x=2", "https://news.example/a/B?id=1&x=2", "http://["]
    others += [f"https://code.example/a?ref={branch}" for branch in ("main", "v2")]
    assert len({canonical(url) for url in [*same, *others]}) == 6


@pytest.mark.parametrize("form", ["{}", "${} million", "0.{}%", "10^{}", "May {}, 2020"])
def test_a_number_of_any_length_is_compared(form):
    long, short = form.format("1" * 5000), form.format("2")
    assert not match(long, [short]).ok and not match(short, [long]).ok
