"""Pieces of an Excel formula that know when they need brackets, and when they have grown too large."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Context, Decimal

from pot_engine.explain.answer import as_text
from pot_engine.explain.places import Place, Places
from pot_engine.runtime.graph import Scalar

# Excel's limits. The length includes the `=`.
LONGEST = 8_192
DEEPEST = 64
MOST_ARGUMENTS = 255
LONGEST_STRING = 255

_DOUBLE = Context(prec=15)
_BINDS = {"=": 1, "<>": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 6}
# Excel reads -2^2 as 4, so a negation is bracketed on either side of a power.
_NEGATION = 5
_ATOM = 9


class NoFormula(Exception):
    """This way of writing a formula does not work. The message completes "There is no formula: …"."""


@dataclass(frozen=True, slots=True)
class Expr:
    """`place` is set on a bare reference. `stale` says why an edit could leave this piece wrong."""

    text: str
    binds: int = _ATOM
    depth: int = 0
    place: Place | None = None
    reads_cells: bool = False
    stale: str = ""

    def __post_init__(self) -> None:
        if len(self.text) >= LONGEST or self.depth > DEEPEST:
            raise NoFormula("it would be longer or deeper than Excel allows")

    def tied(self, why: str) -> Expr:
        return replace(self, stale=self.stale or why)


def reference(places: Places, place: Place) -> Expr:
    return Expr(places.name(place), place=place, reads_cells=True)


def literal(value: Scalar | int) -> Expr:
    if isinstance(value, bool):
        return Expr("TRUE" if value else "FALSE")
    if isinstance(value, str):
        if len(value) > LONGEST_STRING or not value.replace("\xa0", " ").isprintable():
            raise NoFormula("it would hold text that Excel does not allow in a formula")
        return Expr('"' + value.replace('"', '""') + '"')
    if isinstance(value, date):
        if value < date(1904, 1, 1):
            raise NoFormula("it would hold a date that is earlier than Excel's calendar")
        return call("DATE", literal(value.year), literal(value.month), literal(value.day))
    number = _DOUBLE.normalize(Decimal(value))
    if abs(number.adjusted()) > 307:
        raise NoFormula("it would hold a number that Excel cannot store")
    text = as_text(number) if abs(number.adjusted()) < 15 else f"{number:E}"
    return Expr(text, _NEGATION if number < 0 else _ATOM)


def call(name: str, *arguments: Expr) -> Expr:
    if len(arguments) > MOST_ARGUMENTS:
        raise NoFormula(f"{name} would have more arguments than Excel allows")
    return _built(f"{name}({','.join(part.text for part in arguments)})", _ATOM, arguments, nests=True)


def infix(sign: str, first: Expr, *others: Expr) -> Expr:
    """`a+b+c`, worked from the left. One operand alone is returned as it is."""
    if not others:
        return first
    binds = _BINDS[sign]
    left = _bracketed(first, binds + (sign == "^" or binds == 1))
    # `a--b` is legal, but `a-(-b)` is what a person would write.
    rest = [_bracketed(part, _ATOM if part.binds == _NEGATION else binds + 1) for part in others]
    return _built(sign.join(part.text for part in (left, *rest)), binds, (left, *rest))


def negated(operand: Expr, signs: str = "-") -> Expr:
    """`-a`. With `--`, a truth value or numeric text becomes a number."""
    inner = _bracketed(operand, _ATOM)
    return _built(signs + inner.text, _NEGATION, (inner,))


def shifted(operand: Expr, places: int) -> Expr:
    """The operand times 10 ** `places`."""
    if not places:
        return operand
    return infix("*" if places > 0 else "/", operand, literal(Decimal(1).scaleb(abs(places))))


def ranges(places: Places, parts: Iterable[Expr]) -> list[Expr]:
    """The same arguments, with references to neighbouring cells joined."""
    joined: list[Expr] = []
    for part in parts:
        last = joined[-1] if joined else None
        if last and last.place and part.place and (longer := last.place.joined(part.place)):
            joined[-1] = replace(reference(places, longer), stale=last.stale or part.stale)
        else:
            joined.append(part)
    return joined


def vector(places: Places, parts: Sequence[Expr]) -> Expr:
    """Values as one argument: a range if they lie in a line, and otherwise an array."""
    lines = ranges(places, parts)
    if len(lines) == 1 and lines[0].place:
        return lines[0]
    if not any(part.reads_cells or part.depth or part.binds < _NEGATION for part in parts):
        return _built("{" + ",".join(part.text for part in parts) + "}", _ATOM, parts)
    return call("CHOOSE", Expr("{" + ",".join(str(n + 1) for n in range(len(parts))) + "}"), *parts)


def _bracketed(part: Expr, binds: int) -> Expr:
    return part if part.binds >= binds else _built(f"({part.text})", _ATOM, (part,), nests=True)


def _built(text: str, binds: int, parts: Sequence[Expr], nests: bool = False) -> Expr:
    return Expr(
        text,
        binds,
        max((part.depth for part in parts), default=0) + nests,
        reads_cells=any(part.reads_cells for part in parts),
        stale=next((part.stale for part in parts if part.stale), ""),
    )
