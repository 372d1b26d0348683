"""A metric's formula, such as `percent([gross profit] / [revenue])`, read into a small tree.

Brackets hold the name of a row, column or other metric. Nothing in a formula is ever executed.
"""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

FUNCTIONS = ("abs", "percent", "days", "prior", "monthly", "count")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_TESTS = {ast.Eq: "==", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


@dataclass(frozen=True)
class Formula:
    """`op` is an operator or function over `args`, or else `name` or `number` with its `text`."""

    op: str
    args: tuple[Formula, ...] = ()
    text: str = ""

    def names(self) -> list[str]:
        return [self.text] if self.op == "name" else [name for arg in self.args for name in arg.names()]

    @property
    def is_test(self) -> bool:
        return self.op in _TESTS.values()


def parse_formula(text: str) -> Formula:
    source = re.sub(r"\[([^\[\]]+)\]", lambda match: repr(match[1]), text)
    try:
        return _read(ast.parse(source.strip(), mode="eval").body)
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r}. Put each name in [brackets].") from error


def _read(node: ast.expr) -> Formula:
    match node:
        case ast.Constant(value=str(name)):
            return Formula("name", text=name)
        case ast.Constant(value=int(number) | float(number)):
            return Formula("number", text=str(number))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return Formula(_OPERATORS[type(op)], (_read(left), _read(right)))
        case ast.Compare(left, [test], [right]) if type(test) in _TESTS:
            return Formula(_TESTS[type(test)], (_read(left), _read(right)))
        case ast.Call(ast.Name(function), [argument], []) if function in FUNCTIONS:
            return Formula(function, (_read(argument),))
    raise ValueError(
        f"use only [names], numbers, + - * /, one comparison and {', '.join(FUNCTIONS)}, "
        f"not {ast.unparse(node)!r}."
    )
