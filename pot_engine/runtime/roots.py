"""Find where a function is zero, between two points at which its signs differ."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal, getcontext

from pot_engine.runtime.quantity import Quantity, align, number, rescale, settle
from pot_engine.runtime.recorder import Stop


def find_root(function: Callable[[Decimal], Decimal], low: Decimal, high: Decimal) -> Decimal | None:
    """The Illinois method, with a halving at every fourth step so that it always closes in."""
    at_low, at_high = function(low), function(high)
    if not at_low or not at_high:
        return high if at_low else low
    if (at_low > 0) == (at_high > 0):
        return None
    digits = getcontext().prec
    for step in range(digits * 20):
        secant = high - at_high * (high - low) / (at_high - at_low)
        guess = (low + high) / 2 if step % 4 == 3 else secant
        at_guess = function(guess)
        if not at_guess or abs(high - low) <= max(abs(guess), Decimal("1e-6")).scaleb(5 - digits):
            break
        if (at_guess > 0) == (at_high > 0):
            at_low /= 2
        else:
            low, at_low = high, at_high
        high, at_high = guess, at_guess
    return Decimal(settle(guess)) if guess.adjusted() > 10 - digits else Decimal(0)


def solve(function: Callable[[Quantity], object], low: object, high: object) -> Quantity:
    (start, end), unit = align((number(low), number(high)))

    def residual(x: Decimal) -> Quantity:
        return number(function(Quantity("plain", x, unit)))

    def size(x: Decimal) -> Decimal:
        return Decimal(rescale(residual(x), 0).value)

    ends = Decimal(start.value), Decimal(end.value)
    root = find_root(size, *ends)
    if root is None:
        raise Stop(
            "math", f"The equation has the same sign at {ends[0]} and at {ends[1]}, so no solution was found."
        )
    if abs(size(root)) > max(abs(size(x)) for x in ends).scaleb(20 - getcontext().prec):
        raise Stop("math", f"The equation jumps past zero near {root:.6g}, so it has no exact solution.")
    return Quantity("solve", root, unit, (residual(root),))
