"""The two sides of a difference, a product or a test, where the table settles what one of them means."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import columns, selection
from pot_engine.planner.builtin.code.owing import issued_and_settled
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, infix
from pot_engine.planner.builtin.code.rivals import which
from pot_engine.planner.builtin.lexicon.tokens import ZERO
from pot_engine.planner.builtin.links.linking import link_words
from pot_engine.planner.builtin.query import Apply, Arithmetic, Expression, Number, Term, Test, terms
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_UPFRONT_FEE = re.compile(r"\b(?:origination|arrangement|establishment|up.?front|closing|loan) fee", re.I)
_SUMS_LENT = (
    "loan amount",
    "original principal",
    "facility limit",
    "facility amount",
    "amount borrowed",
    "principal",
)


def settled(composer: Composer, node: Arithmetic | Test) -> Arithmetic | Test:
    left, right = node.left, node.right
    if not isinstance(left, Term) or not composer.names.cubes:
        return node
    cube = composer.places.cube_of(left)
    if isinstance(node, Test) and asks_for_none(node):
        return replace(node, left=replace(left, loose=left.loose | {"blank"}))
    if node.op != "-" or not isinstance(right, Term) or left.of_kind("column", "metric", "figure"):
        return node
    # "Rent net of credits" is the debits less the credits. Plain "rent" would take the credits off twice.
    pair = set(columns.two_sides(cube, cube.measures) or ())
    for link in right.of_kind("column"):
        if len(rest := pair - link.members) == 1:
            other = columns.link_to(cube, rest.pop())
            return replace(node, left=replace(left, links=(*left.links, other)))
    return node


def net_flow_test(term: Expression) -> Test | None:
    """A net cash flow is "an outflow" where it is below zero."""
    if not isinstance(term, Term) or len(way := term.loose & {"outflow", "inflow"}) != 1:
        return None
    if not any(re.match(r"net cash (?!used|out|burn)", link.text, re.I) for link in term.of_kind("row")):
        return None
    return Test("<" if "outflow" in way else ">", replace(term, loose=term.loose - way), Number(ZERO))


def regrouped(composer: Composer, node: Arithmetic | Test, scope: Scope) -> Arithmetic | Test:
    """In "wages + rent / revenue" the sum is divided, since money cannot be added to a ratio."""
    ratio = node.right
    if node.op not in ("+", "-") or not isinstance(ratio, Arithmetic) or ratio.op != "/":
        return node
    parts = (node.left, ratio.left, ratio.right)
    if isinstance(node.left, Number | Apply) or not all(isinstance(part, Term) for part in parts[1:]):
        return node
    is_ratio = isinstance(node.left, Arithmetic) and node.left.op in ("/", "*")
    units = {composer.code(part, scope).unit for part in parts}
    if is_ratio or len(units) > 1 or (unit := units.pop()).style:
        return node
    if not unit.currency:
        raise Ambiguous("It is not clear what is divided. Add brackets, as in '(A + B) / C'.")
    composer.program.note("All that comes before the division is divided.")
    return Arithmetic("/", Arithmetic(node.op, node.left, ratio.left), ratio.right)


def require_factors(op: str, *factors: Expression) -> None:
    if op == "*" and all(
        isinstance(each, Term) and {link.kind for link in each.links} == {"value"} for each in factors
    ):
        raise Unclear("Name the columns to multiply, as in 'quantity x price'.")


def require_apart(node: Arithmetic | Test, left: Code, right: Code) -> None:
    """A sum must not take in its own part again, and nobody takes a whole from its part."""
    first, second = node.left, node.right
    if not isinstance(second, Term):
        return
    is_inside = node.op == "+" and f"{right.label} + " in left.label.replace(")", " + ")
    if is_inside and any(term.of_kind("metric") for term in terms(first)):
        raise Ambiguous(f"'{right.label}' would be counted twice. Ask for the total, or for its parts.")
    is_narrower = isinstance(first, Term) and set(second.links) < set(first.links)
    is_whole = second.of_kind("value") and not second.loose & {"total", "all"}
    if node.op == "-" and is_narrower and is_whole and left.label.startswith(f"{right.label}, "):
        raise Ambiguous(f"'{left.label}' is a part of '{right.label}'. Name each side in full.")


def require_no_rate(node: Arithmetic | Test, left: Code, right: Code) -> None:
    """A rate of exchange has no unit to stop it from being taken off an amount."""
    for money, rate in ((left, right), (right, left)) if isinstance(node, Arithmetic) else ():
        is_rate = rate.precedence > 2 and re.search(r"\brate\b", rate.label.partition(" where ")[0], re.I)
        is_tiny = rate.sample and money.sample and abs(rate.sample) * 200 < abs(money.sample)
        if is_rate and is_tiny and money.unit.currency:
            raise Unclear(f"'{rate.label}' is a rate, and not an amount. Spell out the calculation.")


def require_same_basis(composer: Composer, *sides: Code) -> None:
    """A price for one unit is not set against a guess that is the value of them all."""
    for cube, guess in composer.places.guesses:
        money = [index for index in cube.measures if cube.columns[index].unit.currency]
        read = [i for i in money if any(side.text == f"row[{cube.columns[i].name!r}]" for side in sides)]
        if guess in read and len({columns.is_intensive(cube, index) for index in read}) > 1:
            raise which(cube, money)


def asks_for_none(test: Test) -> bool:
    """ "Has no discount" is true of a blank as well as of a zero."""
    return test.op == "==" and isinstance(test.right, Number) and not test.right.amount.value


def less_columns(composer: Composer, term: Term, scope: Scope) -> Expression:
    """ "Gross pay excluding tips" is a total column less one of the columns that it adds up."""
    left_out = [link for link in term.without if link.kind == "column"]
    whole = replace(term, without=tuple(link for link in term.without if link not in left_out))
    place = composer.places.place(whole, scope)
    cube, row = place.cube, place.rows[0] if place.rows else None
    total = composer.places.column(place, place.groups[0], row)
    adds_up = len(place.groups) == 1 and selection.nature(cube, row, [total], whole) != "rate"
    parts = columns.addends(cube, total) if adds_up else []
    bare = whole.dropping(*whole.of_kind("column"))
    difference: Expression = whole
    for link in left_out:
        if len(found := link.members.intersection(parts)) != 1:
            raise Unclear(
                f"'{link.text}' is not one of the columns that make up '{cube.columns[total].name}', "
                "so it cannot be left out."
            )
        part = replace(bare, links=(*bare.links, columns.link_to(cube, min(found))))
        difference = Arithmetic("-", difference, part)
    return difference


def still_owed(composer: Composer, term: Term) -> Expression | None:
    """With no column of balances, what is owed is what was billed less what was paid."""
    cube = composer.places.cube_of(term)
    pair = cube.once(issued_and_settled) if term.loose & cube.vocabulary.of_class("owing") else None
    if pair is None or term.of_kind("band") or not set(pair) <= set(columns.candidates(cube, term)):
        return None
    rest = term.dropping(*term.of_kind("column")).links
    billed, paid = (replace(term, links=(*rest, columns.link_to(cube, index))) for index in pair)
    return Arithmetic("-", billed, replace(paid, loose=paid.loose | {"blank"}))


def in_money(composer: Composer, asked: Expression, rate: Code, scope: Scope) -> Code:
    """A percentage that is asked for in money, times what the sheet says that it is a percentage of."""
    stated = [
        found[1]
        for text in (rate.label, *_remarks(composer, asked, scope))
        if (found := re.search(r"(?:^|% |[;(] ?)(?:of|on) (?:the )?([\w ]+)", text, re.I))
    ]
    is_of_loan = (
        stated[0].strip().lower() in ("loan", "facility") if stated else _UPFRONT_FEE.search(rate.label)
    )
    for name in (*stated[:1], *(_SUMS_LENT if is_of_loan else ())):
        with suppress(Unclear):
            whole = link_words(composer.names, composer.names.vocabulary.tokens(name), strict=True)
            if whole.links and not (base := composer.code(Term(whole.links), scope)).unit.style:
                composer.program.note(f"The percentage is taken of {base.label}.")
                return infix("*", rate, base)
    return rate


def _remarks(composer: Composer, asked: Expression, scope: Scope) -> list[str]:
    """The text beside an input."""
    if not isinstance(asked, Term):
        return []
    cube = composer.places.cube_of(asked)
    for link in asked.of_kind("figure"):
        return [cube.table.notes[note].text for note in link.members]
    rows = composer.places.place(asked, scope).rows or columns.matching(cube, asked)
    cells = (cube.columns[index].values[rows[0]] for index in cube.fields if len(rows) == 1)
    return [cell for cell in cells if isinstance(cell, str)]
