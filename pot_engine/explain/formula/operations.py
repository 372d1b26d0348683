"""Each operation of the graph as Excel writes it, given its arguments' formulas."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from pot_engine.explain.formula.aggregates import FUNCTIONS
from pot_engine.explain.formula.expr import (
    Expr,
    NoFormula,
    call,
    infix,
    literal,
    negated,
    ranges,
    shifted,
    vector,
)
from pot_engine.explain.formula.filters import Operand
from pot_engine.explain.places import Places
from pot_engine.runtime.graph import Node

_SIGNS = {"sub": "-", "mul": "*", "div": "/", "pow": "^"}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=", "ne": "<>"}
_CALLS = {"abs": "ABS", "sqrt": "SQRT", "ln": "LN", "exp": "EXP", "all": "AND", "any": "OR"}
_ZERO = literal(0)
# In doubles 0.3/0.1 is just under 3. Rounding to this many places first puts it right.
_SETTLED_PLACES = 9


def operation(places: Places, node: Node, operands: Sequence[Operand]) -> Expr:
    """For `add`, `operands` are all the terms of the sum."""
    parts = [operand.expr for operand in operands]
    op = node.op
    if op in _SIGNS:
        return infix(_SIGNS[op], *parts)
    if op in _CALLS:
        return call(_CALLS[op], *parts)
    if op in _COMPARISONS:
        return _comparison(_COMPARISONS[op], *operands)
    if op in FUNCTIONS or op == "add":
        return _gathered(places, op, operands)
    if op in ("floor", "ceil", "trunc", "floordiv", "mod"):
        return _whole(op, operands)
    if op in ("npv", "irr", "xnpv", "xirr", "pmt", "pv", "fv"):
        return _finance(places, node, operands)
    if op == "pick":
        return _pick(places, node.param, operands)
    if op == "round":
        return call("ROUND", parts[0], literal(node.param))
    if op == "neg":
        return negated(parts[0])
    if op in ("scale", "as"):
        return shifted(parts[0], node.param if op == "scale" else 0)
    raise NoFormula(f"Excel has no function for the step `{op}`")


def _number(operand: Operand) -> Expr:
    return negated(operand.expr, "--") if isinstance(operand.value, bool) else operand.expr


def _is_exact(operand: Operand) -> bool:
    """Whether doubles cannot have blurred it: it is a cell or a literal."""
    return bool(operand.expr.place) or operand.expr.text.lstrip("-").replace(".", "", 1).isdigit()


def _settled(part: Expr) -> Expr:
    return call("ROUND", part, literal(_SETTLED_PLACES))


def _gathered(places: Places, op: str, operands: Sequence[Operand]) -> Expr:
    numbers = [_number(operand) for operand in operands]
    joined = ranges(places, numbers)
    if op == "add" and (len(numbers) < 3 or len(joined) == len(numbers)):
        return infix("+", *numbers)
    return call(FUNCTIONS.get(op, "SUM"), *(joined or [_ZERO]))


def _comparison(sign: str, left: Operand, right: Operand) -> Expr:
    if isinstance(left.value, str) or isinstance(right.value, str):
        return infix(sign, call("TRIM", left.expr), call("TRIM", right.expr))
    if isinstance(left.value, Decimal) and isinstance(right.value, Decimal):
        gap = abs(left.value - right.value)
        is_close = gap < Decimal("1e-30") or (sign in ("=", "<>") and gap > Decimal("1e-8"))
        if is_close and not (_is_exact(left) and _is_exact(right)):
            return infix(sign, _settled(infix("-", left.expr, right.expr)), _ZERO)
    return infix(sign, _number(left), _number(right))


def _whole(op: str, operands: Sequence[Operand]) -> Expr:
    first, last = operands[0].expr, operands[-1].expr
    if op in ("floordiv", "mod"):
        if op == "mod" and all(isinstance(o.value, Decimal) and o.value == int(o.value) for o in operands):
            return call("MOD", first if _is_exact(operands[0]) else _settled(first), last)
        quotient = call("INT", _settled(infix("/", first, last)))
        return quotient if op == "floordiv" else infix("-", first, infix("*", last, quotient))
    number = first if _is_exact(operands[0]) else _settled(first)
    if op == "ceil":
        return negated(call("INT", negated(number)))
    return call("INT" if op == "floor" else "TRUNC", number)


def _finance(places: Places, node: Node, operands: Sequence[Operand]) -> Expr:
    name, parts = node.op.upper(), [operand.expr for operand in operands]
    if node.op == "npv":
        return call(name, parts[0], *ranges(places, parts[1:]))
    if node.op in ("pmt", "pv", "fv"):
        while len(parts) > 3 and parts[-1] == _ZERO:
            parts = parts[:-1]
        return call(name, *parts)
    rate, parts = (parts[:1], parts[1:]) if node.op == "xnpv" else ([], parts)
    half = len(parts) // 2
    series = [parts] if node.op == "irr" else [parts[:half], parts[half:]]
    arguments = [*rate, *(vector(places, values) for values in series)]
    if rate and isinstance(operands[0].value, Decimal) and operands[0].value <= 0:
        # Excel's XNPV refuses such a rate.
        years = infix("/", infix("-", arguments[2], parts[half]), literal(365))
        return call("SUMPRODUCT", infix("/", arguments[1], infix("^", infix("+", literal(1), *rate), years)))
    if not rate and isinstance(node.value, Decimal) and not -0.2 < node.value < 1:
        # Excel searches from 10%, and may not find a rate that is far from it.
        arguments.append(literal(max(round(node.value, 2), Decimal("-0.99"))))
    return call(name, *arguments)


def _pick(places: Places, rank: int, operands: Sequence[Operand]) -> Expr:
    keys, options = operands[: len(operands) // 2], [each.expr for each in operands[len(operands) // 2 :]]
    if len(options) == 1:
        return options[0]
    if any(isinstance(key.value, str) for key in keys):
        raise NoFormula("Excel cannot rank text")
    values = [key.value for key in keys]
    chosen = sorted(range(len(keys)), key=values.__getitem__, reverse=rank > 0)[abs(rank) - 1]
    if values.index(values[chosen]) != chosen:
        return options[chosen].tied("it names one of several that are level today")
    numbers = [_number(key) for key in keys]
    line = vector(places, numbers)
    if abs(rank) == 1:
        best = call("MAX" if rank > 0 else "MIN", *ranges(places, numbers))
    else:
        best = call("LARGE" if rank > 0 else "SMALL", line, literal(abs(rank)))
    if options == numbers:
        return best
    position = call("MATCH", best, line, _ZERO)
    joined = ranges(places, options)
    if len(joined) == 1 and joined[0].place:
        return call("INDEX", joined[0], position)
    return call("CHOOSE", position, *options)
