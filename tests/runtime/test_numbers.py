import math
from decimal import Decimal as D
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.runtime.sheets import failure, reading, value


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.1 + 0.2", "0.3"),
        ("round(2.675, 2)", "2.68"),
        ("round(-2.5)", "-3"),
        ("round(1250, -2)", "1300"),
        ("int(1/3*3)", "1"),
        ("1/3*3 - 1", "0"),
        ("-7 // 2", "-4"),
        ("-7.5 % 2", "0.5"),
        ("1 // (1/3)", "3"),
        ("2 ** 200", str(2**200)),
        ("2 ** -2", "0.25"),
        ("len([1]) / len([1, 2, 3, 4])", "0.25"),
        ("0.12345678901234567890123", "0.12345678901234567890123"),
        ("sum(range(10 / 2))", "10"),
        ("len([0] * (6 / 2))", "3"),
        ("[5, 6, 7][4 / 2]", "7"),
        ("sum(x > 1 for x in [1, 2, 3])", "2"),
        ("min(float('inf'), 4)", "4"),
        ("Decimal('2.665').quantize(Decimal('0.01'))", "2.67"),
        ("int(f'{7:03d}' + '1')", "71"),
        ("(date(2024, 3, 1) - date(2024, 2, 1)).days", "29"),
    ],
)
def test_arithmetic_is_exact(expression, expected):
    assert value(f"result = {expression}") == D(expected)


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("import math\nans = math.floor(1/3*3) + math.ceil(0.1 + 0.2) + math.sqrt(2.25)", "3.5"),
        ("import math\nans = round(math.log(1000, 10), 30) + math.gcd(12, 18) + math.factorial(3)", "15"),
        (
            "import statistics as s\nans = s.stdev([1, 3, 5]) + s.median([1, 2]) + s.mode([4, 4, 1])",
            "7.5",
        ),
        ("from fractions import Fraction\nans = Fraction(1, 4) + Fraction(1, 2)", "0.75"),
        ("from collections import Counter\nans = Counter([3, 1, 3]).most_common(1)[0][0]", "3"),
        ("from itertools import combinations\nans = len(list(combinations('abcd', 2)))", "6"),
        ("from datetime import datetime\nans = datetime.strptime('03/2024', '%m/%Y').month", "3"),
        ("def solution():\n    return 4", "4"),
        ("print('Total:', 2.5 * 2)", "5"),
        ("answer = 1 if isinstance(2, int) and type(2.5) == float and (2 > 1) is True else 0", "1"),
        ("x = 1\nx /= 4\nans = x", "0.25"),
    ],
)
def test_ordinary_python_works(program, expected):
    assert value(program) == D(expected)


@pytest.mark.parametrize("members", ["set('qwertyuiop')", "{c for c in 'poiuy'} | {'t', 'r', 'e', 'w', 'q'}"])
def test_a_set_of_text_has_one_order_on_every_machine(members):
    assert value(f"result = ''.join({members})") == "eiopqrtuwy"


def test_average_speed():
    program = """
first, second = amount(2, "h"), amount(1.5, "h")
distance = first * amount(60, "km/h") + second * amount(80, "km/h")
result = round(distance / (first + second), 2)
"""
    assert reading(program) == (D("68.57"), "km per hour")


def test_tiered_price_with_tax():
    program = (
        "net = tiered(245, [(120, 3.20), (200, 3.00), (None, 2.75)])\nresult = round(net * (1 + 0.075), 2)"
    )
    assert value(program) == D("803.83")


def test_books_after_seven_weeks():
    assert value("books = 156\nfor week in range(7):\n    books = books - 23 + 41\nresult = books") == 282


@pytest.mark.parametrize(
    ("program", "kind", "line"),
    [
        ("x = 0\nresult = 1 / x", "math", 2),
        ("result = (-8) ** 0.5", "math", 1),
        ("result = 9 ** 9 ** 9", "size", 1),
        ("result = float('inf')", "math", 0),
        ("x = 1", "no result", 0),
        ("result = [1, None]", "no result", 0),
        ("assert 1 > 2, 'no'\nresult = 1", "assertion", 1),
        ("\ndecline('not in the table')", "declined", 2),
        ("result = table.cell('a', 'b')", "exception", 1),
        ("result = list(range(10 ** 6))", "size", 0),
    ],
)
def test_failures_have_a_kind_and_a_line(program, kind, line):
    outcome = failure(program)
    assert (outcome.kind, outcome.line) == (kind, line)


_LITERALS = st.decimals(min_value=-(10**6), max_value=10**6, places=3).map(
    lambda n: (f"({n:f})", Fraction(n))
)


def _combine(parts):
    (left, a), op, (right, b) = parts
    assume(b or op in "+-*")
    exact = {
        "+": a.__add__,
        "-": a.__sub__,
        "*": a.__mul__,
        "/": a.__truediv__,
        "//": a.__floordiv__,
        "%": a.__mod__,
    }
    return f"({left} {op} {right})", Fraction(exact[op](b))


_EXPRESSIONS = st.recursive(
    _LITERALS,
    lambda inner: st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "//", "%"]), inner).map(_combine),
    max_leaves=4,
)


@given(_EXPRESSIONS)
def test_arithmetic_agrees_with_fractions(expression):
    source, exact = expression
    assert abs(Fraction(value(f"result = {source}")) - exact) <= max(abs(exact), 1) * Fraction(1, 10**25)


@given(st.integers(-(10**7), 10**7), st.integers(1, 999), st.integers(0, 4))
def test_rounding_agrees_with_fractions(numerator, denominator, places):
    scaled = abs(Fraction(numerator, denominator)) * 10**places
    exact = Fraction(math.floor(scaled + Fraction(1, 2)), 10**places) * (-1 if numerator < 0 else 1)
    assert Fraction(value(f"result = round({numerator} / {denominator}, {places})")) == exact
