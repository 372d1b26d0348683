"""Program text as it is put together: expressions, the variables that hold them, and the notes."""

from __future__ import annotations

import keyword
import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from pot_engine.planner import Plan
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.runtime.unit import BARE, SCALES, Unit, same_dimension

_RESERVED = frozenset(
    """table tables result ans answer trace row rows name value amount percent points bps growth mean median
    sum min max abs round top bottom largest smallest date period today npv irr xirr xnpv pmt pv fv cagr
    tiered solve convert decline list dict len all any range zip sorted print int float str set type open
    input filter map id next format object help dir vars exit quit solution payback tiers limits rates
    in_scale with_unit subrows subname passes""".split()  # noqa: SIM905
)
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3}
ATOM = 9


@dataclass(frozen=True)
class Code:
    """An expression of the program. `label` says what it is, in words.

    `unit` and `sample` are the planner's glance at a typical figure: they settle how to write an amount
    from the question, and which sign convention the sheet follows. `is_local` code uses a loop's variable.
    `is_mixed` figures are in several currencies.
    """

    text: str
    label: str
    unit: Unit = BARE
    sample: Decimal | None = None
    precedence: int = ATOM
    is_local: bool = False
    is_cost: bool = False
    kind: str = "number"
    is_mixed: bool = False

    @property
    def is_bracketed_cost(self) -> bool:
        return self.is_cost and self.sample is not None and self.sample < 0

    def within(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


def call(function: str, first: Code, *more: Code | str, label: str = "") -> Code:
    arguments = [first.text, *(each if isinstance(each, str) else each.text for each in more)]
    is_local = first.is_local or any(isinstance(each, Code) and each.is_local for each in more)
    text = f"{function}({', '.join(arguments)})"
    return replace(first, text=text, label=label or first.label, precedence=ATOM, is_local=is_local)


def size_of(code: Code) -> Code:
    return replace(call("abs", code), sample=code.sample and abs(code.sample))


def infix(op: str, left: Code, right: Code) -> Code:
    precedence = _PRECEDENCE.get(op, 0)
    if {left.kind, right.kind} & {"table", "list"} or (
        precedence and {left.kind, right.kind} & {"text", "bool"}
    ):
        raise Unclear(
            f"'{left.label}' and '{right.label}' are not both single figures. Ask for one at a time."
        )
    text = f"{left.within(precedence + (op == '**'))} {op} {right.within(precedence + 1)}"
    labels = [
        c.label if c.precedence >= precedence + i else f"({c.label})" for i, c in enumerate((left, right))
    ]
    unit = left.unit if left.unit != BARE else right.unit
    sample = left.sample if op in "+-" else None
    if op == "/" and right.unit != BARE:
        unit = Unit.of(left.unit.currency) if left.unit.currency and not right.unit.currency else BARE
    elif op == "*":
        unit = next(
            (u for u in (left.unit, right.unit) if u.currency or u.scale), BARE if unit.style else unit
        )
    sign = {"*": "×", "/": "÷", "**": "^", "-": "−", "==": "="}.get(op, op)
    is_cost = op == "+" and left.is_cost and right.is_cost
    kind = "number" if precedence else "bool"
    return Code(
        text,
        f" {sign} ".join(labels),
        unit,
        sample,
        precedence,
        left.is_local or right.is_local,
        is_cost,
        kind,
    )


def is_called(currency: str, said: str) -> bool:
    """Plain dollars are the sheet's own, though it writes them as A$."""
    return same_dimension(said, currency) or said == currency[-1] == "$"


def literal(value: object) -> str:
    if isinstance(value, date):
        return f"date({value.year}, {value.month}, {value.day})"
    return f"{value:f}" if isinstance(value, Decimal) else repr(value)


class Program:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.notes: dict[str, None] = {}
        self._variables: dict[str, str] = {}

    def note(self, text: str) -> None:
        self.notes[text] = None

    def decline_if(self, condition: str, reason: str) -> None:
        if (guard := f"if {condition}:\n    decline({reason!r})") not in self.lines:
            self.lines.append(guard)

    def keep(self, code: Code, name: str = "") -> Code:
        """Hold `code` in a variable that is named for its meaning, since the name labels the trace."""
        if code.is_local or code.text.isidentifier():
            return code
        if code.text not in self._variables:
            self._variables[code.text] = variable = self._new_name(name or code.label)
            self.lines.append(f"{variable} = {code.text}")
        return replace(code, text=self._variables[code.text], precedence=ATOM)

    def _new_name(self, label: str) -> str:
        plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
        words = re.findall(r"[a-z0-9]+", plain.replace("&", " and ").replace("%", " percent "))
        base = "_".join(words if len(words) <= 8 else [*words[:6], *words[-2:]]) or "figure"
        if base[0].isdigit():
            base = f"figure_{base}"
        if base in _RESERVED or keyword.iskeyword(base):
            base = f"the_{base}"
        taken = set(self._variables.values())
        return next(
            name for n in range(1, len(taken) + 2) if (name := base if n == 1 else f"{base}_{n}") not in taken
        )

    def amount(self, amount: Amount, like: Code | None = None) -> Code:
        """An amount from the question, written so that it can meet `like`."""
        shown = f"{amount.value:,f}"
        if amount.percent:
            label = f"{amount.value.scaleb(2):f}%"
            return Code(f"percent({literal(amount.value)})", label, Unit(style="percent"), amount.value)
        unit = like.unit if like else BARE
        if like and like.is_mixed and amount.value:
            raise Ambiguous(
                f"{like.label} is in several currencies, so {shown} means no one amount. "
                "Name a currency's rows."
            )
        if unit.style and amount.value:
            raise Ambiguous(f"{like.label if like else ''} is a percentage. Write {shown}% if you mean that.")
        currency, scale = amount.currency or (unit.currency if amount.value else ""), amount.scale
        if unit.currency and is_called(unit.currency, currency):
            currency = unit.currency
        size = abs(like.sample).scaleb(unit.scale) if like and like.sample else None
        if unit.scale and not scale and size and amount.value and amount.value**2 * 10**unit.scale < size**2:
            scale = unit.scale
            self.note(f"{shown} is taken to be in {SCALES[scale]}s, like the table.")
        words = " ".join(filter(None, [currency, SCALES[scale]]))
        needs_unit = words or (unit.scale and amount.value)
        text = f"amount({literal(amount.value)}, {words!r})" if needs_unit else literal(amount.value)
        precedence = ATOM if needs_unit or amount.value >= 0 else 1
        return Code(text, f"{shown} {words}".strip(), Unit.of(currency, scale), amount.value, precedence)

    def finish(self, result: Code) -> Plan:
        text = "\n".join([*self.lines, f"result = {result.text}"]) + "\n"
        return Plan(text, (f"Read as: {result.label}.", *self.notes))
