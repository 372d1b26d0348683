"""Conversion at the sheet's own rates: of an amount in the question, or of a ledger's rows."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pot_engine.planner import Plan
from pot_engine.planner.builtin.calculators.exchange import currency_column
from pot_engine.planner.builtin.calculators.rate_questions import plan_rate
from pot_engine.planner.builtin.calculators.rate_tables import (
    RateTable,
    currency_named,
    find_rates,
    quotation,
)
from pot_engine.planner.builtin.code.program import Code, Program, call
from pot_engine.planner.builtin.lexicon.tokens import Amount, Token, currency_of
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.refusals import Ambiguous, Misfit
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column
from pot_engine.runtime.unit import Unit, same_dimension

_CONVERTING = frozenset(("convert", "converted", "translate", "translated", "revalued", "equivalent"))
_ASKING = _CONVERTING | frozenset(
    """what whats how much many is are was were be would will does do did we i get buy buys worth value that
    this it me to into in from please equal equals come comes = ,
    amount invoice bill payment receipt cost revenue sales
    fee income receivable payable expenses costs purchases""".split()  # noqa: SIM905
)
_CONVERTED = """\
def converted(row, column):
{body}
"""


def plan_exchange(tokens: Sequence[Token], names: Names, program: Program) -> Code | None:
    """An amount from the question in another currency, or a rate. None if the question is neither."""
    rates = next(filter(None, (cube.once(find_rates) for cube in names.cubes.values())), None)
    numbers = [at for at, token in enumerate(tokens) if token.kind == "number"]
    if rates and not numbers:
        found = plan_rate(tokens, rates, program)
        is_listing = any(token.word in ("by", "total") for token in tokens)
        if found is None and len(names.cubes) == 1 and (rates.cube.position or is_listing):
            _require_rate(tokens, rates.cube)
        return found
    if rates is None or len(numbers) != 1 or not (typed := tokens[numbers[0]].amount) or typed.percent:
        return None
    named = {at: code for at, t in enumerate(tokens) if (code := currency_named(t))}
    beside = [at for at in (numbers[0] - 1, numbers[0] + 1) if at in named][:1]
    source = named.pop(beside[0]) if beside and typed.currency in ("", "$") else typed.currency
    said = [
        t for at, t in enumerate(tokens) if at not in (*numbers, *beside, *named) and t.word not in _ASKING
    ]
    is_test = any(token.word in ("above", "below", "over", "under", "than") for token in said)
    is_rate = [token.word for token in tokens[: min([*numbers, *beside])][-1:]] == ["at"]
    if not source or len(named) > 1 or is_test or is_rate:
        return None
    rate, source, target = rates.between(source, next(iter(named.values()), ""), said, program)
    amount = program.amount(Amount(typed.value, typed.scale, source))
    label = f"{amount.label} in {target}, at {rate.label}"
    return replace(call("convert", amount, rate, repr(target), label=label), unit=Unit.of(target))


def _require_rate(tokens: Sequence[Token], cube: Cube) -> None:
    """Rates beside a ledger do not answer for its amounts, though both are by currency."""
    own = cube.words(" ".join(cube.columns[index].name for index in cube.measures)) | {"rate", "fx"}
    if not any(token.stem in own or token.period for token in tokens if not currency_of(token)):
        raise Misfit("This table holds exchange rates. Ask for a rate.")


@dataclass(frozen=True)
class Translation:
    """`rest` is the question less its "in USD at the closing rate", of which `said` names the rate."""

    rest: list[Token]
    said: list[Token]
    ledger: Cube
    target: str
    rates: RateTable | Column

    def applied_to(self, plan: Plan) -> Plan | None:
        """`plan` with each amount converted as it is read. None if it reads no amount."""
        money = {column.name for column in self.ledger.columns if column.unit.currency}
        money -= {self.rates.name} if isinstance(self.rates, Column) else set()
        converter = _Converter(money)
        tree = converter.visit(ast.parse(plan.program))
        if converter.left:
            raise Ambiguous(f"Only totals, averages and single amounts can be converted to {self.target}.")
        if not converter.count:
            return None
        program = Program()
        body, label = self._body(program)
        text = "\n".join([*program.lines, _CONVERTED.format(body=body), ast.unparse(tree), ""])
        reading = f"{plan.notes[0].removesuffix('.')}, with each amount in {self.target} at {label}."
        return Plan(text, (reading, *plan.notes[1:], *program.notes))

    def _body(self, program: Program) -> tuple[str, str]:
        field = self.ledger.columns[currency_column(self.ledger) or 0].name
        lines = [f"if row[{field!r}] == {self.target!r}:", "    return row[column]"]
        if isinstance(self.rates, Column):
            label = self.rates.name
            lines.append(f"return convert(row[column], with_unit(row[{label!r}], ''), {self.target!r})")
        else:
            label = "the table's rate"
            for code in (code for code in self.rates.codes if code != self.target):
                rate = self.rates.rate(code, self.said, program)
                over = "" if self.rates.quotation(code)[1] else "1 / "
                lines += [
                    f"if row[{field!r}] == {code!r}:",
                    f"    return convert(row[column], {over}{rate.text}, {self.target!r})",
                ]
            lines.append(f"decline('The table has no rate for ' + str(row[{field!r}]) + '. Add one.')")
        return "\n".join(f"    {line}" for line in lines), label


class _Converter(ast.NodeTransformer):
    """Counts the amounts that it converts, and those `left` in a place where it cannot."""

    def __init__(self, money: set[str]) -> None:
        self.money, self.count, self.left = money, 0, 0

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Call(
                ast.Attribute(rows, "sum" | "mean" | "max" | "min" as how), [ast.Constant(name)]
            ) if name in self.money:
                text = f"{how}([converted(each, {name!r}) for each in {ast.unparse(self.visit(rows))}])"
            case ast.Subscript(row, ast.Constant(name)) if name in self.money:
                text = f"converted({ast.unparse(self.visit(row))}, {name!r})"
            case _:
                self.left += isinstance(node, ast.Constant) and node.value in self.money
                return self.generic_visit(node)
        self.count += 1
        return ast.parse(text, mode="eval").body


def read_translation(tokens: Sequence[Token], cubes: Sequence[Cube]) -> Translation | None:
    """None unless the question asks for a ledger of several currencies in the one that its rates lead to."""
    words = [token.word for token in tokens]
    named = {at: code for at, token in enumerate(tokens) if (code := currency_of(token))}
    places = _target_phrases(words, named)
    if not places or {"only", "denominated", "billed", "invoiced", "raised", "="} & set(words):
        return None
    tables = [found for cube in cubes if (found := cube.once(find_rates))]
    ledgers = [
        c for c in cubes if not c.once(find_rates) and not c.itemised and currency_column(c) is not None
    ]
    if len(ledgers) != 1 or len(tables) > 1:
        return None
    at, ledger = max(places), ledgers[0]
    start, end = _rate_phrase(words)
    said = list(tokens[start:end])
    if any(token.kind == "number" for token in (*said, *tokens[end : end + 2])) and (
        said or "at" in words[at:]
    ):
        return None
    asked = {token.stem for token in said} - {"at", "using", "the", "rate", "fx", "exchange"}
    own = [column for column in _rate_columns(ledger) if asked <= ledger.words(column.name)]
    rates: RateTable | Column
    if len(own) == 1 and (asked or not tables):
        texts = [
            own[0].name,
            *(note.text for note in ledger.table.notes if re.search("rate", note.text, re.I)),
        ]
        rates, (base, is_direct) = own[0], next(filter(None, map(quotation, texts)), ("", False))
        base = base if is_direct else ""
    elif tables and not own:
        rates, base = tables[0], tables[0].quotation()[0]
    else:
        return None
    if not base or not same_dimension(named[at], base):
        return None
    if converted := _converted_columns(ledger, base, rates):
        if not asked or isinstance(rates, Column):
            return None  # the sheet has the figure already
        ledger = ledger.once(_without_columns, converted | {column.name for column in _rate_columns(ledger)})
    dropped = {*places[at], *range(start, end)}
    rest = [token for i, token in enumerate(tokens) if i not in dropped and token.word not in _CONVERTING]
    return Translation(rest, said, ledger, base, rates)


def _target_phrases(words: list[str], named: dict[int, str]) -> dict[int, range]:
    """For each currency that is asked for, the words that ask: "worth in USD terms", "USD value"."""
    found = {}
    for at in named:
        start = at - 1 - (words[at - 1] == "us")
        if start >= 0 and words[start] in ("in", "to", "into"):
            start -= start > 0 and words[start - 1] == "worth"
            found[at] = range(start, at + 1 + (words[at + 1 : at + 2] == ["terms"]))
    return found or {
        at: range(at, at + 2) for at in named if words[at + 1 : at + 2] in (["value"], ["equivalent"])
    }


def _rate_columns(ledger: Cube) -> list[Column]:
    """The columns that give each row's own exchange rate."""
    return [
        column
        for column in (ledger.columns[index] for index in ledger.measures)
        if re.search(r"(?:rate|fx)\b", column.name, re.I)
        and not (column.unit.style or re.search(r"hour|day|unit|bill", column.name, re.I))
    ]


def _converted_columns(ledger: Cube, base: str, rates: RateTable | Column) -> frozenset[str]:
    """The names of the columns that are in `base` on every row."""
    return frozenset(
        column.name
        for column in (ledger.columns[index] for index in ledger.measures)
        if column is not rates
        and (base in column.name or (same_dimension(column.unit.currency, base) and not column.units))
    )


def _without_columns(ledger: Cube, names: frozenset[str]) -> Cube:
    """The ledger as a question about other rates sees it: with its original amounts alone."""
    table = ledger.table
    kept = [index for index, column in enumerate(table.columns) if column.name not in names]
    label = kept.index(table.label_column) if table.label_column in kept else None
    narrower = replace(table, columns=tuple(table.columns[index] for index in kept), label_column=label)
    return Cube(narrower, ledger.position, ledger.vocabulary)


def _rate_phrase(words: list[str]) -> tuple[int, int]:
    """Where "at the September closing rate" starts and ends."""
    ends = [at for at, word in enumerate(words) if word in ("rate", "rates", "spot")]
    starts = [
        at for at, word in enumerate(words) if word in ("at", "using") and ends and 0 < ends[-1] - at < 7
    ]
    return (starts[-1], ends[-1] + 1) if starts else (len(words), len(words))
