import pytest

from scout_agent.errors import SourceError
from scout_agent.tools.calculator import evaluate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("6 + 2.4", "8.4"),
        ("2^10", "1024"),
        ("1,00,000 × 2", "200000"),
        ("max(1,200)", "200"),
        ("round(10 / 3, 2)", "3.33"),
        ("0.1 + 0.2", "0.3"),
        ("(1,200 - 200) / 4", "250"),
    ],
)
def test_arithmetic(expression, result):
    assert evaluate(expression)[0] == result


@pytest.mark.parametrize(
    "expression",
    [
        "9**9**9",
        "1 << 10**9",
        "'a' * 10**9",
        "__import__('os')",
        "(1).real",
        "1/0",
        "[0] * 9",
        "x",
        "",
        "1e308 * 10",
        "(-8) ** 0.5",
        "1,5 + 1",
        "\0",
        "sqrt",
    ],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(SourceError):
        evaluate(expression)
