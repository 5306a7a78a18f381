"""Formulas over named inputs, worked out in decimals: `a / b * 100; a = 5,238; b = 16,521`."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal

from scout_agent.report.evidence import Calculation, Input

LONGEST = 600
SIGNS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-"})
NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")
OPERATORS: dict[type[ast.AST], Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
UNIT_FACTORS = {2, 7, 8, 12, 24, 52, 60, 360, 365, 1024, 3600, 8760, 86400}
SEPARATED_FROM = 10_000  # so that a year has no comma


class BadFormula(ValueError):
    """Its text says how to write the formula instead."""


def _rounded(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return value.quantize(Decimal(10) ** -int(places), ROUND_HALF_UP)


FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "sqrt": Decimal.sqrt,
    "log": Decimal.ln,
    "log10": Decimal.log10,
    "exp": Decimal.exp,
    "abs": abs,
    "min": min,
    "max": max,
    "round": _rounded,
}


def calculate(written: str) -> Calculation:
    """A bare number in the formula is an input too, unless it only converts a unit."""
    if len(written) > LONGEST:
        raise BadFormula(f"a formula may have {LONGEST} characters")
    formula, *named = (part.strip() for part in written.strip("; ").split(";"))
    if re.search(r"\d,(?:\d{3}|\d\d,\d)", formula):
        raise BadFormula("write its numbers without commas, and a space after each argument's")
    is_scaled = re.search(r"[*/]", formula.translate(SIGNS)) and not re.search(r"\b100\b", formula)
    if "%" in formula or (is_scaled and "%" in written):
        raise BadFormula("write 5% as 5, and divide it by 100 in the formula")
    values = dict(map(_named_value, named))
    try:
        tree = ast.parse(formula.translate(SIGNS), mode="eval").body
        result = _shown(_value(tree, values), tree)
    except (SyntaxError, TypeError, RecursionError):
        raise BadFormula("write it like: a / b * 100; a = 5238; b = 16521") from None
    except ArithmeticError:
        raise BadFormula("it divides by zero, or has no result of a usable size") from None
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    inputs = [Input(name, f"{value:f}") for name, value in values.items() if name in used]
    bare = dict.fromkeys(f"{number:f}" for number in _bare_numbers(tree))
    return Calculation(formula, (*inputs, *(Input(number, number) for number in bare)), result)


def as_written(calculation: Calculation) -> str:
    named = (f"{i.name} = {i.value}" for i in calculation.inputs if i.name != i.value)
    return "; ".join([calculation.formula, *named])


def _named_value(binding: str) -> tuple[str, Decimal]:
    name, _, value = (side.strip() for side in binding.partition("="))
    number = value.translate(SIGNS).strip("$€£₹¥% ")
    if not (name.isidentifier() and number.strip("-") and NUMBER.fullmatch(number)):
        raise BadFormula(f"give each input as a name and a plain number, not as “{binding}”")
    return name, Decimal(number.replace(",", ""))


def _value(node: ast.expr, values: Mapping[str, Decimal]) -> Decimal:
    match node:
        case ast.Constant(int() | float() as number):
            return Decimal(repr(number))
        case ast.Name(name) if name in values:
            return values[name]
        case ast.Name(name):
            raise BadFormula(f"give the value of {name} after it, like: ; {name} = 12")
        case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](_value(operand, values))
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](_value(left, values), _value(right, values))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            return FUNCTIONS[name](*(_value(argument, values) for argument in arguments))
    raise BadFormula(f"only numbers, + - * / ^ and {', '.join(FUNCTIONS)} can be used")


def _bare_numbers(node: ast.expr) -> list[Decimal]:
    """Those that need evidence, or else a formula could launder any figure."""
    match node:
        case ast.Constant(number):
            return [Decimal(repr(number))]
        case ast.UnaryOp(_, operand):
            return _bare_numbers(operand)
        case ast.Call(ast.Name("round"), [value, *_]):
            return _bare_numbers(value)
        case ast.Call(_, arguments):
            return [number for argument in arguments for number in _bare_numbers(argument)]
        case ast.BinOp(left, sign, right):
            if _is_plain(right, sign, left):
                return _bare_numbers(left)
            if _is_plain(left, sign, right):
                return _bare_numbers(right)
            return _bare_numbers(left) + _bare_numbers(right)
    return []


def _is_plain(operand: ast.expr, sign: ast.operator, other: ast.expr) -> bool:
    """Whether it is a unit's factor, an exponent, the count in a mean, or the 1 in 1 + rate."""
    if any(isinstance(node, ast.Name) for node in ast.walk(operand)):
        return False
    if isinstance(sign, ast.Pow):
        return operand.col_offset > other.col_offset
    if not isinstance(operand, ast.Constant):
        return False
    number = Decimal(repr(operand.value))
    if isinstance(sign, ast.Add | ast.Sub):
        return number == 1
    addends = 1 + sum(isinstance(node, ast.Add) for node in ast.walk(other))
    is_power_of_ten = number.normalize().as_tuple().digits == (1,)
    return is_power_of_ten or number in UNIT_FACTORS or number == addends


def _shown(value: Decimal, formula: ast.expr) -> str:
    """As the formula rounds it; else exactly if two decimals will do, or to three digits."""
    if not value.is_finite():
        raise ArithmeticError
    is_rounded = isinstance(formula, ast.Call) and ast.unparse(formula.func) == "round"
    if not is_rounded and value == _rounded(value):
        value = _rounded(value)
    elif not is_rounded and value != _rounded(value, Decimal(2)):
        value = _rounded(value, Decimal(max(2 - value.adjusted(), 0)))
    elif not is_rounded:
        value = _rounded(value, Decimal(min(-int(value.as_tuple().exponent), 2)))
    return f"{value:,f}" if abs(value) >= SEPARATED_FROM else f"{value:f}"
