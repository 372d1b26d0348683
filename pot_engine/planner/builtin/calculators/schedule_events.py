"""What happens in the course of a loan's schedule: a threshold, an early payoff, or another rate."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from pot_engine.planner.builtin.calculators.schedule_tables import Run, Schedule
from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.runtime.data import Column

BORROWED = r"(?:(?:original|initial)(?: principal| balance| borrowed)?|principal|financed|borrowed)"
_WHICH = (
    r"(?:first )?(?:(?P<day>when|(?:which )?(?:payment |due )?when)|which payment(?: number)?) "
    r"(?:where |take |bring )?"
)
_FALLS = (
    rf"{_WHICH}(?:closing |ending |end )?balance (?:first )?(?:drop |fall |dip )?(?:below|under) "
    rf"(?:N|(?P<part>half(?: {BORROWED})?|P {BORROWED}))"
)
_MOUNTS = (
    rf"{_WHICH}cumulative (?P<figure>interest|principal) (?:paid |repaid )?(?:first )?(?:exceed|above|pass) N"
)
_AMORTISES = (
    r"when (?:first (?:payment (?:include |including )?principal|principal(?: payment| principal)?)(?: due)?"
    r"|(?:start|begin) (?:repaying|paying|payment) principal|principal(?: payment)? (?:start|begin))"
)
_PENALTY = re.compile(r"(?:early \w+|prepayment|foreclosure|break|exit) (?:fee|penalty|charge)", re.I)
_REPRICED = (
    r"(more |extra |additional )?interest "
    r"(?:at P(?: rate)?|if (?:interest )?rate (?:(?:rise|rose|fall|fell|change) to )?P)"
)
_YEARLY_RATE = re.compile(r"(?!.*(?:base|reference|month|quarter))(?:(?:annual|fixed|interest) )+rate", re.I)
_SAVING = frozenset(("save", "saved", "saving", "avoid", "avoided"))
_SETTLING = frozenset(("payoff", "prepayment", "if", "early", "full", "by"))


def plan_crossing(schedule: Schedule, text: str, amounts: Sequence[Amount], program: Program) -> Code | None:
    """ "When does the balance first drop below 1m?" In `text`, an amount is `N` and a percentage is `P`."""
    if re.fullmatch(_AMORTISES, text):
        principal = schedule.figures["principal"]
        is_positive = any(isinstance(v, Decimal) and v > 0 for v in principal.values)
        is_known = schedule.day and schedule.is_from_start and is_positive
        return _first(schedule, schedule.day, principal, ">", Code("0", "0")) if is_known else None
    if found := re.fullmatch(_FALLS, text):
        balance = schedule.figures["balance"]
        if not found["part"]:
            limit = program.amount(amounts[0], Code("", "", balance.unit))
        elif (whole := schedule.borrowed()) is None:
            return None
        elif amounts:
            limit = program.keep(infix("*", whole, program.amount(amounts[0])), "limit")
        else:
            limit = program.keep(infix("/", whole, Code("2", "2")), "limit")
        return _first(schedule, schedule.day if found["day"] else schedule.number, balance, "<", limit)
    if (found := re.fullmatch(_MOUNTS, text)) and found["day"] and schedule.day and schedule.is_from_start:
        return _mounting(schedule, schedule.day, schedule.figures[found["figure"]], amounts[0], program)
    return None


def _first(schedule: Schedule, key: Column | None, column: Column, op: str, limit: Code) -> Code | None:
    if not key or (key.kind != "date" and key.kind != "number"):
        return None
    text = f"{schedule.cube.variable}.where({column.name!r}, {op!r}, {limit.text}).min({key.name!r})"
    label = f"the first {key.name} with {column.name} {'below' if op == '<' else 'above'} {limit.label}"
    return Code(text if key is schedule.day else f"with_unit({text}, '')", label, kind=key.kind)


def _mounting(schedule: Schedule, day: Column, column: Column, amount: Amount, program: Program) -> Code:
    limit, view = program.amount(amount, Code("", "", column.unit)), schedule.view(schedule.life)
    so_far = f"{view}.where({day.name!r}, '<=', row[{day.name!r}]).sum({column.name!r})"
    days = Code(f"[row[{day.name!r}] for row in {view} if {so_far} > {limit.text}]", "")
    days = program.keep(days, "days past the limit")
    program.decline_if(f"not {days.text}", f"The running total of {column.name} never passes that.")
    label = f"the first {day.name} on which the running total of {column.name} is above {limit.label}"
    return Code(f"{days.text}[0]", label, kind="date")


def plan_payoff(
    schedule: Schedule, text: str, paid: int, rates: Sequence[Amount], program: Program
) -> Code | None:
    """The penalty, the sum to settle, or the interest saved, if the loan ends after payment `paid`."""
    text, priced = re.subn(r"(?:and )?(?:pay )?(?:penalty P|P penalty) (?:left )?balance", "penalty", text)
    if priced != len(rates):
        return None
    words = set(text.split()) - {"total", "at"}
    if words & _SAVING:
        return _saved(schedule, text, paid, rates, program)
    adding = words & {"including", "incl", "plus", "and", "+"}
    if "penalty" not in words or words - adding - _SETTLING - {
        "penalty",
        "balance",
        "left",
        "cost",
        "to",
        "pay",
    }:
        return None
    if not adding and words & {"balance", "left", "cost", "pay"}:
        return None
    fee = _penalty(schedule, paid, rates, program)
    return infix("+", _owed(schedule, paid, program), fee) if fee and adding else fee


def _saved(
    schedule: Schedule, text: str, paid: int, rates: Sequence[Amount], program: Program
) -> Code | None:
    text = re.sub(r"(?:ignore|ignoring|excluding|before) penalty", "", text)
    is_charged = "penalty" in text
    text, is_net = re.subn(r"(?:net|after|less|minus) (?:penalty(?: balance)?|fee)", "", text)
    words = set(text.split()) - _SAVING - {"penalty", "scheduled", "left", "total", "at", ":"}
    if words - _SETTLING != {"interest"} or not words & {"payoff", "prepayment"}:
        return None
    if is_charged != bool(is_net) or not schedule.is_complete:
        return None
    saved = schedule.total("interest", Run(paid + 1, len(schedule.rows)))
    if not is_net:
        program.note("The saving is the interest still to come, before any fee for paying early.")
        return saved
    fee = _penalty(schedule, paid, rates, program)
    return fee and infix("-", program.keep(saved), fee)


def _owed(schedule: Schedule, paid: int, program: Program) -> Code:
    return program.keep(schedule.cell(schedule.figures["balance"], paid, "after"))


def _penalty(schedule: Schedule, paid: int, rates: Sequence[Amount], program: Program) -> Code | None:
    cube = schedule.cube
    stated = [program.amount(rate) for rate in rates] or [
        Code(f"{cube.variable}.figure({index})", note.text)
        for index, note in enumerate(cube.table.notes)
        if _PENALTY.search(note.text) and len(note.figures) == 1 and note.figures[0].unit.style
    ]
    return infix("*", _owed(schedule, paid, program), stated[0]) if len(stated) == 1 else None


def plan_repriced(schedule: Schedule, text: str, run: Run, rate: Amount, program: Program) -> Code | None:
    """The interest at another rate. Where principal is repaid in equal parts, no balance moves with it."""
    text = " ".join(word for word in text.split() if word not in ("total", "life", "pay", "paid", "payment"))
    found = re.fullmatch(_REPRICED, text)
    if not found or schedule.is_level("payment") or not schedule.is_level("principal"):
        return None
    cube = schedule.cube
    stated = [
        (index, note)
        for index, note in enumerate(cube.table.notes)
        if note.figures and note.figures[0].unit.style and re.search(r"\brate\b|margin", note.text, re.I)
    ]
    if len(stated) != 1 or len((note := stated[0][1]).figures) != 1 or not _YEARLY_RATE.match(note.text):
        return None
    program.note("The principal is repaid as scheduled, so the interest moves in proportion to the rate.")
    now = program.keep(schedule.total("interest", run))
    own = Code(f"{cube.variable}.figure({stated[0][0]})", note.text)
    new = infix("/", infix("*", now, program.amount(rate)), own)
    return infix("-", new, now) if found[1] else new


def plan_interest_share(schedule: Schedule, text: str) -> Code | None:
    """All the interest as a percentage of the amount borrowed."""
    is_asked = re.fullmatch(rf"(?:total|life) interest(?: paid)?(?: life)? as % {BORROWED}", text)
    if not (is_asked and schedule.is_complete and (whole := schedule.borrowed())):
        return None
    return call("percent", infix("/", schedule.total("interest", schedule.life), whole))
