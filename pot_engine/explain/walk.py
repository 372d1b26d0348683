"""Ways through an expression graph. None recurses: a loop over a ledger makes a very deep one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from pot_engine.explain.display import EXACT
from pot_engine.runtime.graph import Node, Scalar

# The last digits of a quotient or root are rounding, as in 1 / 3 * 3 = 0.99…9.
_GUARD_DIGITS = 10
_PASS_THROUGH = ("as", "neg", "abs", "scale")


def reachable(nodes: Sequence[Node], roots: Iterable[int]) -> list[int]:
    """The roots and all that they were made from, each after its arguments."""
    seen = set(roots)
    waiting = list(seen)
    while waiting:
        for arg in nodes[waiting.pop()].args:
            if arg not in seen:
                seen.add(arg)
                waiting.append(arg)
    return sorted(seen)


def addends(nodes: Sequence[Node], index: int, opens: Callable[[int], bool] = lambda _: True) -> list[int]:
    """The terms of `a + b + c + …`, without the 0 that a running total starts from.

    `opens` says whether an inner addition may be taken apart.
    """
    terms = [nodes[index].args[1]]
    index = nodes[index].args[0]
    while nodes[index].op == "add" and opens(index):
        terms.append(nodes[index].args[1])
        index = nodes[index].args[0]
    if not (nodes[index].op == "const" and nodes[index].value == 0):
        terms.append(index)
    return terms[::-1]


def settled(nodes: Sequence[Node], index: int, precision: int) -> Scalar:
    """A node's value without the rounding in its last digits. No whole digit is ever dropped."""
    value = nodes[index].value
    if not isinstance(value, Decimal):
        return value
    trusted = max(precision - _GUARD_DIGITS, _GUARD_DIGITS)
    size = value.adjusted()
    shift = 0
    while nodes[index].op in _PASS_THROUGH:
        shift += nodes[index].param
        index = nodes[index].args[0]
    if nodes[index].op in ("add", "sub", "sum"):
        # A difference is known only as finely as the rounded figures that it came from.
        for arg in nodes[index].args:
            term = nodes[arg].value
            if isinstance(term, Decimal) and len(term.as_tuple().digits) > trusted:
                size = max(size, term.adjusted() + shift)
    last_place = min(0, size - trusted + 1)
    if int(value.as_tuple().exponent) < last_place:
        value = EXACT.quantize(value, EXACT.scaleb(Decimal(1), last_place))
    return tidy(value)


def tidy(number: Decimal) -> Decimal:
    """The same number without trailing zeros, a positive exponent or a sign on zero."""
    if not number:
        return Decimal(0)
    number = EXACT.normalize(number)
    return EXACT.quantize(number, Decimal(1)) if int(number.as_tuple().exponent) > 0 else number
