"""Arithmetic in floating point, so that no expression can take long or grow large."""

import ast
import math
import operator
import re

from pydantic import Field
from simpleeval import InvalidExpression, SimpleEval

from scout_agent.errors import SourceError
from scout_agent.llm.parsing import Shape
from scout_agent.tools.registry import Observation, Tool, Workspace

MAX_CHARS = 200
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
    """Evaluate arithmetic, such as (172 - 198) / 198 * 100."""

    expression: str = Field(max_length=MAX_CHARS)


def evaluate(expression: str) -> tuple[str, list[float]]:
    """The result, and the numbers that went into it."""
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


async def calculator(_: Workspace, call: Calculator) -> Observation:
    result, _operands = evaluate(call.expression)
    return Observation(result, f"= {result}")


CALCULATOR = Tool("calculator", Calculator, calculator, may_repeat=True)
