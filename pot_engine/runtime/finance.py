"""Finance functions in `Decimal`, with Excel's arguments and signs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise

from pot_engine.runtime.amounts import percent, relabel
from pot_engine.runtime.quantity import Quantity, align, number
from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.reductions import reduce_items
from pot_engine.runtime.roots import find_root
from pot_engine.runtime.traced import Traced, origin
from pot_engine.runtime.unit import BARE, PERCENT, Unit
from pot_engine.runtime.values import node_of

# Where to look for a rate of return: from -99.9% to 100,000%, most closely near 0.
_RATES = (-0.999, -0.99, -0.95, *(n / 100 for n in range(-90, 100)), *(1.2**n for n in range(39)))


def _rate(value: object) -> Quantity:
    rate = number(value)
    if rate.unit.currency or rate.unit.scale:
        raise Stop("unit", f"{origin(rate)} is in {rate.unit}, so it is not a rate.")
    if rate.value <= -1:
        raise Stop("math", f"The rate from {origin(rate)} is -100% or less.")
    return rate


def _flows(values: Iterable[object]) -> tuple[tuple[Quantity, ...], Unit]:
    flows = [number(value) for value in values]
    if not flows:
        raise Stop("math", "There are no cash flows.")
    return align(flows)


def _years(dates: Iterable[object], count: int) -> tuple[tuple[Traced, ...], list[Decimal]]:
    days = tuple(node_of(day) for day in dates)
    if len(days) != count or not all(isinstance(day.value, date) for day in days):
        raise ValueError("each cash flow needs one date")
    if early := [day for day in days if day.value < days[0].value]:
        raise Stop("math", f"{origin(early[0])} is before the first date. Sort the flows by date.")
    return days, [Decimal((day.value - days[0].value).days) / 365 for day in days]


def _discounted(rate: Decimal, flows: Sequence[Quantity], times: Sequence[Decimal]) -> Decimal:
    if all(time == int(time) for time in times):
        factors = [(1 + rate) ** -time for time in times]
    else:
        force = (1 + rate).ln()
        factors = [(-force * time).exp() for time in times]
    return sum((flow.value * factor for flow, factor in zip(flows, factors, strict=True)), Decimal(0))


def npv(rate: object, flows: Iterable[object]) -> Quantity:
    discount, (amounts, unit) = _rate(rate), _flows(flows)
    times = [Decimal(n + 1) for n in range(len(amounts))]
    return Quantity("npv", _discounted(Decimal(discount.value), amounts, times), unit, (discount, *amounts))


def xnpv(rate: object, flows: Iterable[object], dates: Iterable[object]) -> Quantity:
    discount, (amounts, unit) = _rate(rate), _flows(flows)
    days, times = _years(dates, len(amounts))
    return Quantity(
        "xnpv", _discounted(Decimal(discount.value), amounts, times), unit, (discount, *amounts, *days)
    )


def _rate_of_return(flows: Sequence[Quantity], times: Sequence[Decimal]) -> Decimal:
    """Scan in floats for where the value changes sign, then close in exactly."""
    pairs = [(float(flow.value), float(time)) for flow, time in zip(flows, times, strict=True)]

    def positive(rate: float) -> bool:
        force = math.log1p(rate)
        # Measuring from the last flow at negative rates keeps every factor at or below 1.
        base = max(time for _, time in pairs) if rate < 0 else 0
        return math.fsum(flow * math.exp(force * (base - time)) for flow, time in pairs) > 0

    # The offset keeps a round rate, such as 10%, off the edge of a bracket.
    signs = [(rate + 1e-7, positive(rate + 1e-7)) for rate in _RATES]
    brackets = [(low, high) for (low, a), (high, b) in pairwise(signs) if a != b]
    if len(brackets) > 1:
        near = " and ".join(f"{high:.0%}" for _, high in brackets[:3])
        raise Stop(
            "math",
            f"These cash flows have more than one rate of return, near {near}. Ask for the NPV instead.",
        )
    root = (
        find_root(lambda rate: _discounted(rate, flows, times), *map(Decimal, brackets[0]))
        if brackets
        else None
    )
    if root is None:
        raise Stop(
            "math", "These cash flows have no rate of return. It takes money both out (negative) and in."
        )
    return root


def irr(flows: Iterable[object]) -> Quantity:
    amounts, _ = _flows(flows)
    return Quantity(
        "irr", _rate_of_return(amounts, [Decimal(n) for n in range(len(amounts))]), PERCENT, amounts
    )


def xirr(flows: Iterable[object], dates: Iterable[object]) -> Quantity:
    amounts, _ = _flows(flows)
    days, times = _years(dates, len(amounts))
    return Quantity("xirr", _rate_of_return(amounts, times), PERCENT, (*amounts, *days))


def _annuity(
    op: str,
    terms: tuple[object, object, object, object, object],
    unknown: Callable[[Decimal, Decimal, Decimal, Decimal], Decimal],
) -> Quantity:
    """Solve pv × growth + pmt × factor + fv = 0 for whichever term `op` names."""
    rate, periods, when = _rate(terms[0]), number(terms[1]), number(terms[4])
    (first, second), unit = align((number(terms[2]), number(terms[3])))
    if when.value not in (0, 1):
        raise ValueError("when must be 0 (in arrears) or 1 (in advance)")
    r = Decimal(rate.value)
    growth = (1 + r) ** periods.value
    factor = (1 + r * when.value) * (growth - 1) / r if r else Decimal(periods.value)
    value = unknown(growth, factor, Decimal(first.value), Decimal(second.value))
    return Quantity(op, value, unit, (rate, periods, first, second, when))


def _given(value: object) -> object:
    return Quantity("const", value) if type(value) is int else value


def pmt(rate: object, periods: object, pv: object, fv: object = 0, when: object = 0) -> Quantity:
    terms = (rate, periods, pv, _given(fv), _given(when))
    return _annuity("pmt", terms, lambda growth, factor, now, then: -(now * growth + then) / factor)


def pv(rate: object, periods: object, pmt: object, fv: object = 0, when: object = 0) -> Quantity:
    terms = (rate, periods, pmt, _given(fv), _given(when))
    return _annuity("pv", terms, lambda growth, factor, each, then: -(each * factor + then) / growth)


def fv(rate: object, periods: object, pmt: object, pv: object = 0, when: object = 0) -> Quantity:
    terms = (rate, periods, pmt, _given(pv), _given(when))
    return _annuity("fv", terms, lambda growth, factor, each, now: -(now * growth + each * factor))


def cagr(first: object, last: object, years: object) -> Quantity:
    (start, end), _ = align((number(first), number(last)))
    if start.value <= 0 or end.value < 0:
        culprit = start if start.value <= 0 else end
        raise Stop("math", f"Compound growth needs positive figures, and {origin(culprit)} is not positive.")
    one = Quantity("const", 1)
    return percent((end / start) ** (one / relabel(number(years), BARE)) - one)


def tiered(quantity: object, tiers: Iterable[tuple[object, object]]) -> Quantity:
    """Each (up_to, rate) applies to the part of `quantity` between the previous limit and its own."""
    whole, zero = number(quantity), Quantity("const", 0)
    bands = [(None if limit is None else number(limit), number(rate)) for limit, rate in tiers]
    limits = [limit for limit, _ in bands if limit is not None]
    if not bands or any(limit is None for limit, _ in bands[:-1]):
        raise ValueError("tiers are (up_to, rate) pairs, and only the last may have None as its limit")
    if not all((low < high).value for low, high in pairwise(limits)):
        raise Stop("math", "The tiers' limits must rise from each tier to the next.")
    if (whole < zero).value or (len(limits) == len(bands) and (whole > limits[-1]).value):
        raise Stop("math", f"{origin(whole)} is outside the tiers, so no rate applies to it.")
    charges, floor = [], None
    for limit, rate in bands:
        part = whole if limit is None else reduce_items("min", [whole, limit])
        if floor is not None:
            part = reduce_items("max", [part - floor, zero])
        charges.append(part * rate)
        charges[-1].variable = f"tier_{len(charges)}"
        floor = limit
    return reduce_items("sum", charges)
