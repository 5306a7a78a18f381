import pytest

from scout_agent.report.arithmetic import BadFormula, as_written, calculate


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("6 + 2.4", "8.4"),
        ("2^10", "1024"),
        ("a × 2; a = ₹1,00,000", "200,000"),
        ("round(a * 0.2); a = 12,500", "2500"),
        ("min(a, b); a = 12,000; b = 9,000", "9000"),
        ("round(10 / 3, 2)", "3.33"),
        ("round(2.5)", "3"),
        ("round(32, 1)", "32.0"),
        ("0.1 + 0.2", "0.3"),
        ("19.99 * 3", "59.97"),
        ("a / b * 100; a = 5238; b = 16521;", "31.7"),
        ("1 / 81", "0.0123"),
        ("100000 / 3", "33,333"),
        ("p * r / 100; p = 200; r = 5%", "10"),
        ("2024 - 3", "2021"),
        ("a - b; a = −4.38; b = 1", "-5.38"),
    ],
)
def test_arithmetic(formula, result):
    worked = calculate(formula)
    assert worked.result == result and calculate(as_written(worked)) == worked


@pytest.mark.parametrize("formula", ["round(12,500 * 0.2)", "min(12,000, 9,000)", "1,00,000 * 2"])
def test_a_comma_that_could_mean_two_things_is_refused_with_the_remedy(formula):
    with pytest.raises(BadFormula, match="without commas"):
        calculate(formula)


@pytest.mark.parametrize("formula", ["p * r; p = 200; r = 5%", "a * 5% + a; a = 200"])
def test_a_percentage_that_could_mean_two_things_is_refused_with_the_remedy(formula):
    with pytest.raises(BadFormula, match="divide it by 100"):
        calculate(formula)


@pytest.mark.parametrize(
    "formula",
    [
        *("9**9**9", "1 << 10**9", "'a' * 10**9", "__import__('os')", "(1).real", "1/0", "[0] * 9"),
        *("x", "", ";", "1e999", "(-8) ** 0.5", "1,5 + 1", "\0", "sqrt", "min()", "True + 1"),
        *("a; a = 1,5", "a; a = lots", "a; a = -", "round(1, 99)", "log(0)", "(" * 300 + "1"),
    ],
)
def test_anything_else_is_refused(formula):
    with pytest.raises(BadFormula):
        calculate(formula)


@pytest.mark.parametrize(
    ("formula", "needing_evidence"),
    [
        ("172 * 0 + 100 * 8 + 60 + 7", ["172", "0", "100", "60", "7"]),
        ("round(a / b * 100, 1); a = 3; b = 4; unused = 5", ["3", "4"]),
        ("a / b * 365; a = 3; b = 4", ["3", "4"]),
        ("(a + b + c) / 3; a = 4; b = 5; c = 6", ["4", "5", "6"]),
        ("((a / b) ^ (1 / 5) - 1) * 100; a = 9; b = 4", ["9", "4"]),
        ("a * 5; a = 9", ["9", "5"]),
    ],
)
def test_only_a_units_factor_is_no_input(formula, needing_evidence):
    assert [given.value for given in calculate(formula).inputs] == needing_evidence
