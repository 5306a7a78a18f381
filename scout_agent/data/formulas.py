"""Formulas over the cells of one row: SQL expressions, which DuckDB parses and evaluates.

Only the operations listed here are let through, so a formula reads nothing else and ends at once.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from scout_agent.data.files import quoted
from scout_agent.errors import UsageError
from scout_agent.report.evidence import Scalar

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Json = dict[str, Any]
LONGEST = 2000
# Each operation as a spreadsheet writes it.
SIGNS = {"+": "+", "-": "-", "*": "*", "/": "/", "^": "^", "**": "^", "||": "&"}
SIGNS |= {"equal": "=", "notequal": "<>", "lessthan": "<", "greaterthan": ">"}
SIGNS |= {"lessthanorequalto": "<=", "greaterthanorequalto": ">="}
FUNCTIONS = {name: name.upper() for name in ("abs", "sqrt", "ln", "exp", "power", "round", "sign")}
FUNCTIONS |= {name: name.upper() for name in ("if", "and", "or", "not", "lower", "upper")}
FUNCTIONS |= {"pow": "POWER", "greatest": "MAX", "least": "MIN", "floor": "INT", "log10": "LOG10"}
FUNCTIONS |= {"length": "LEN", "coalesce": "IFERROR"}
SQL_ONLY = {"%", "//", "ceil", "log", "in", "not_in", "between", "is_null", "is_not_null", "cast"}
SQL_ONLY |= {"nullif", "contains", "starts_with", "ends_with", "~~", "~~*", "!~~", "!~~*"}
KEEPING_UNITS = {"+", "-", "abs", "round", "greatest", "least", "coalesce", "column", "constant"}
OF_ANY_SELECT = {"type", "select_list", "cte_map", "from_table", "aggregate_handling"}
HINT = 'Use arithmetic, comparisons, CASE and round on one row, as in Profit / "Net sales".'


@dataclass(frozen=True)
class Term:
    operation: str
    operands: tuple["Term", ...] = ()
    text: str = ""  # a column's name, or a constant as a spreadsheet writes it
    span: tuple[int, int] = (0, 0)  # of a column's name, in bytes

    def walk(self) -> Iterator["Term"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


@dataclass(frozen=True)
class Formula:
    sql: str
    term: Term

    @property
    def names(self) -> list[str]:
        """Of the columns that it uses. As in SQL, their case does not matter."""
        return list({term.text.casefold(): term.text for term in self._columns()}.values())

    @property
    def operations(self) -> set[str]:
        return {term.operation for term in self.term.walk()}

    @property
    def allows_gaps(self) -> bool:
        """Whether it says what to do with an empty cell."""
        return not self.operations.isdisjoint({"coalesce", "is_null", "is_not_null"})

    @property
    def keeps_unit(self) -> bool:
        return self.operations <= KEEPING_UNITS

    def with_sql_for(self, columns: Mapping[str, str]) -> str:
        """Its text, with other SQL wherever it names one of these columns."""
        text = _query(self.sql).encode()
        others = {name.casefold(): sql for name, sql in columns.items()}
        for term in sorted(self._columns(), key=lambda term: term.span, reverse=True):
            if sql := others.get(term.text.casefold()):
                text = text[: term.span[0]] + sql.encode() + text[term.span[1] :]
        return text.decode().removeprefix(_query(""))

    def evaluate(self, cells: Mapping[str, Scalar]) -> Scalar:
        """Raises ValueError if the cells do not suit it."""
        import duckdb

        row = ", ".join(f"? AS {quoted(name)}" for name in cells) or "1"
        try:
            query = f"{_query(self.sql)}\nFROM (SELECT {row})"
            [(result,)] = _database().cursor().execute(query, list(cells.values())).fetchall()
        except duckdb.Error as error:
            raise ValueError(str(error)) from None
        if result is None or isinstance(result, bool):
            return result
        return float(result) if hasattr(result, "as_integer_ratio") else str(result)

    def in_spreadsheet(self, addresses: Mapping[str, str]) -> str:
        """`addresses` are by casefolded name. Empty if a spreadsheet cannot do it."""
        if self.operations & SQL_ONLY:
            return ""
        return f"={_written(self.term, addresses)}"

    def _columns(self) -> Iterator[Term]:
        return (term for term in self.term.walk() if term.operation == "column")


@lru_cache(maxsize=256)
def parse(sql: str) -> Formula:
    """Raises UsageError."""
    if len(sql) > LONGEST:
        raise UsageError(f"A formula has more than {LONGEST:,} characters.")
    serialize = "SELECT json_serialize_sql(?, skip_null := true, skip_empty := true)"
    [(tree,)] = _database().cursor().execute(serialize, [_query(sql)]).fetchall()
    try:
        return Formula(sql, _term(_only_expression(json.loads(tree))))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Cannot use the formula “{sql}”: {error}.", HINT) from None


def _query(sql: str) -> str:
    return f"SELECT {sql}"


@cache
def _database() -> "DuckDBPyConnection":
    import duckdb

    # Text compares as in a spreadsheet, whatever its case.
    database = duckdb.connect(config={"enable_external_access": False, "threads": 1})
    database.execute("SET GLOBAL default_collation = 'nocase'")
    return database


def _only_expression(tree: Json) -> Json:
    match tree:
        case {"error": True}:
            raise ValueError(tree["error_message"])
        case {"statements": [{"node": {"select_list": [{"alias": _}]}}]}:
            raise ValueError("a name with spaces needs double quotes")
        case {"statements": [{"node": {"select_list": [dict() as expression]}}]}:
            node = tree["statements"][0]["node"]
            clauses = node.keys() - OF_ANY_SELECT
            if not (clauses or node["cte_map"]) and node["from_table"]["type"] == "EMPTY":
                return expression
    raise ValueError("it is more than one expression")


def _term(node: Json) -> Term:
    match node:
        case {"class": "COLUMN_REF", "column_names": [name], "query_location": start}:
            return Term("column", text=name, span=(start, start + node["query_location_length"]))
        case {"class": "CONSTANT", "literal": literal}:
            if literal.get("kind") == "STRING":
                return Term("constant", text=quoted(literal.get("text", "")))
            return Term("constant", text=literal.get("text", "NA()").upper())
        case {"class": "CASE", "case_checks": checks, "else_expr": otherwise}:
            term = _term(otherwise)
            for check in reversed(checks):
                term = Term("if", (_term(check["when_expr"]), _term(check["then_expr"]), term))
            return term
    operation = node.get("function_name") or node["type"].partition("_")[2] or node["type"]
    operation = operation.lower()
    is_known = operation in SIGNS or operation in FUNCTIONS or operation in SQL_ONLY
    if not is_known or "filter" in node or "orders" in node.get("order_bys", {}):
        raise ValueError(f"it uses {operation if 'function_name' in node else node['class']}")
    operands = [argument["expression"] for argument in node.get("arguments", ())]
    operands += node.get("children", ())
    operands += [
        node[key] for key in ("child", "left", "right", "input", "lower", "upper") if key in node
    ]
    return _plainly(operation, tuple(map(_term, operands)))


def _plainly(operation: str, operands: tuple[Term, ...]) -> Term:
    """In the forms that a spreadsheet has."""
    match operation, operands:
        case "round", [number]:
            return Term("round", (number, Term("constant", text="0")))
        case "nullif", [first, _]:
            return Term("if", (Term("equal", operands), Term("constant", text="NA()"), first))
        case "coalesce", [only]:
            return only
        case "coalesce", [first, *others]:
            return Term("coalesce", (first, _plainly("coalesce", tuple(others))))
    return Term(operation, operands)


def _written(term: Term, addresses: Mapping[str, str]) -> str:
    if term.operation == "column":
        return addresses[term.text.casefold()]
    if term.operation == "constant":
        return term.text
    operands = [_written(operand, addresses) for operand in term.operands]
    if term.operation in FUNCTIONS:
        return f"{FUNCTIONS[term.operation]}({','.join(operands)})"
    grouped = [
        f"({text})" if operand.operation in SIGNS else text
        for operand, text in zip(term.operands, operands, strict=True)
    ]
    sign = SIGNS[term.operation]
    return sign.join(grouped) if grouped[1:] else f"{sign}{grouped[0]}"
