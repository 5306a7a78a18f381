"""Arithmetic in floating point, so that no expression can take long or grow large."""

import ast
import math
import operator
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pydantic import Field
from simpleeval import InvalidExpression, SimpleEval

from scout_agent.errors import SourceError
from scout_agent.llm.parsing import Shape
from scout_agent.text import quantities
from scout_agent.tools.tool import Observation, StepContext, Tool

MAX_CHARS = 200
UNIT_FACTORS = {2, 7, 8, 12, 24, 52, 60, 360, 365, 1024, 3600, 8760, 86400}
SIGNS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-"})
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS = {
    "sqrt": math.sqrt,
    "log": math.log,
    "log10": math.log10,
    "exp": math.exp,
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda value, places=0: round(float(value), int(places)),
}
NODES = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, *OPERATORS)


class Calculator(Shape):
    expression: str = Field(max_length=MAX_CHARS)


def evaluate(expression: str) -> tuple[str, list[float]]:
    """The result, and the numbers that went into it."""
    if len(expression) > MAX_CHARS:
        raise SourceError(f"cannot calculate that: it is longer than {MAX_CHARS} characters")
    if "(" not in expression or not re.search("min|max|round|log", expression):
        expression = re.sub(r"(?<=\d),(?=\d{2,3}\b)", "", expression)
    try:
        tree = ast.parse(expression.translate(SIGNS).strip(), mode="eval")
        numbers = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
        plain = all(isinstance(node, (*NODES, ast.Constant)) for node in ast.walk(tree))
        operands = [float(n) for n in numbers if isinstance(n, int | float)]
        if not plain or len(operands) < len(numbers):
            raise ValueError("only numbers and arithmetic are allowed")
        calculator = SimpleEval(OPERATORS, FUNCTIONS, {"pi": math.pi})
        value = float(calculator.eval(expression, previously_parsed=tree.body))
        if not math.isfinite(value):
            raise OverflowError("the result is too large")
    except (InvalidExpression, SyntaxError, ArithmeticError, ValueError, TypeError) as error:
        raise SourceError(f"cannot calculate that: {error}") from None
    return f"{value:.15g}" if value.is_integer() else f"{value:.10g}", operands


def worked(calculation: str, claim: str, evidence: Sequence[str]) -> list[str]:
    """Each sum with its result. A figure may enter only from the evidence or an earlier sum,
    or else a sum could launder any figure.
    """
    sums: list[str] = []
    for expression in expressions(calculation):
        result, operands = evaluate(expression)
        if invented := _invented(operands, [*evidence, *sums]):
            figures = ", ".join(f"{number:.15g}" for number in invented)
            raise SourceError(
                f"the calculation uses {figures}, which no passage states. Add the label of a"
                " passage that does, or write the figure as the passage does."
            )
        sums.append(with_result(expression, result, claim))
    return sums


def expressions(calculation: str) -> list[str]:
    """Sums as models write them: several at once, each perhaps with a name and a result."""
    found = []
    for part in re.split(r"[;\n]", calculation):
        sides = (side.rpartition(":")[2].strip() for side in part.split("="))
        found += [side for side in sides if re.search(r"[\d)]\s*[-+*/×÷^−,]\s*[-\d(.]", side)][:1]
    return found


def with_result(expression: str, result: str, claim: str) -> str:
    """Also as the claim rounds it and with the claim's unit, which arithmetic cannot know."""
    for amount in quantities.find(claim)[1]:
        for value, step in _values(amount):
            if abs(abs(value) - abs(Decimal(result))) <= min(step / 2, abs(value) / 10):
                return f"{expression} = {result}, or {claim[amount.start : amount.end]}"
    return f"{expression} = {result}"


def _invented(operands: list[float], evidence: Sequence[str]) -> list[float]:
    dates, amounts = quantities.find("\n".join(evidence))
    stated = {float(abs(value)) for amount in amounts for value, _ in _values(amount)}
    foreign = [n for n in operands if n not in stated | {date.year for date in dates}]
    if len(foreign) == len(operands):
        return foreign
    counts = range(len(operands))  # the divisor of a mean, or the years of a growth rate
    plain = (n for n in foreign if n not in UNIT_FACTORS and n not in counts)
    return [n for n in plain if not math.log10(n).is_integer()]


def _values(amount: quantities.Amount) -> Iterator[tuple[Decimal, Decimal]]:
    """Each way to read an amount, with the step of its last digit: 2.5 million is also 2.5."""
    for value in amount.values:
        step = Decimal(10) ** int(value.normalize().as_tuple().exponent)
        yield from ((value * scale, step * scale) for scale in (1, amount.scale))


async def calculate(_: StepContext, call: Calculator) -> Observation:
    result, _operands = evaluate(call.expression)
    return Observation(f"= {result}", result)


CALCULATOR = Tool(
    "calculator",
    Calculator,
    calculate,
    "Evaluate arithmetic, such as (172 - 198) / 198 * 100.",
    may_repeat=True,
)
