from decimal import Decimal as D

import pytest

from pot_engine.runtime.unit import Unit
from tests.runtime.sheets import LEDGER, STATEMENT, failure, reading

CELLS = """
revenue, before = table.cell("Total revenue", 2024), table.cell("Total revenue", "2023")
plan, europe = table.cell("Total revenue", "Plan"), table.cell("Total revenue", "Europe")
margin, hours, shares = (table.cell(label, "2023") for label in ("Margin", "Hours", "Shares"))
result = """


@pytest.mark.parametrize(
    ("expression", "number", "unit"),
    [
        ("revenue + plan", "2750", "USD thousand"),
        ("before / plan * 3", "2", ""),
        ("revenue + amount(500000, 'USD')", "1750000", "USD"),
        ("revenue + amount(2, '$ million')", "3250", "USD thousand"),
        ("max(revenue - plan, 0)", "0", "USD thousand"),
        ("growth(before, revenue)", "0.25", "%"),
        ("growth(-before, revenue)", "2.25", "%"),
        ("table.cell('Margin', 2024) - margin", "0.03", "pp"),
        ("bps(table.cell('Margin', 2024) - margin)", "0.03", "bps"),
        ("margin + amount(50, 'bps')", "0.255", "%"),
        ("revenue * (1 - table.figure(0))", "987.5", "USD thousand"),
        ("revenue / shares", "2.5", "USD per share"),
        ("amount(3, 'USD') * shares", "1500", "USD thousand"),
        ("revenue / hours * hours", "1250", "USD thousand"),
        ("in_scale(revenue, 'million')", "1.25", "USD million"),
        ("revenue + convert(europe, 1.1, 'USD')", "1283", "USD thousand"),
        ("with_unit(revenue / before * 360, 'days')", "450", "days"),
        ("Decimal(str(revenue)) + float(before)", "2250", "USD thousand"),
        ("amount(2, 'RMB') + amount(3, 'CNY')", "5", "CNY"),
        ("sum([0, revenue, plan])", "2750", "USD thousand"),
    ],
)
def test_units_follow_the_arithmetic(expression, number, unit):
    found, label = reading(CELLS + expression, STATEMENT)
    assert (round(found, 30 - found.adjusted() - 5), label) == (D(number), unit)


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        ("revenue + europe", ["C4", "USD thousand", "E4", "EUR thousand"]),
        ("sum([0, revenue, plan, europe])", ["C4", "E4"]),
        ("revenue + hours", ["C4", "B9", "hours"]),
        ("revenue + 500000", ["C4", "500000 has no unit"]),
        ("revenue > 500000", ["C4", "amount("]),
        ("revenue + margin", ["C4", "B7"]),
        ("margin > 5", ["0.05"]),
        ("percent(revenue)", ["not a percentage"]),
        ("percent(revenue / europe)", ["exchange rate"]),
        ("with_unit(europe, 'USD')", ["convert()"]),
        ("convert(europe, amount(0.9, 'EUR per USD'), 'USD')", ["not a rate in USD per EUR"]),
        ("table.where('Plan', '>', 1).count()", ["has no unit"]),
    ],
)
def test_clashes_name_their_cells(expression, named):
    outcome = failure(CELLS + expression, STATEMENT)
    assert outcome.kind == "unit"
    assert [text for text in named if text not in outcome.message] == []


def test_a_column_of_mixed_currencies_adds_up_only_within_one():
    assert (
        "F2 (A1, Billed) is in USD, but F3 (A2, Billed) is in EUR"
        in failure("ans = table.sum('Billed')", LEDGER).message
    )
    assert reading("ans = table.where('Category', '==', 'Travel').sum('Billed')", LEDGER) == (70, "EUR")


@pytest.mark.parametrize(
    "text", ["USD thousand", "€ million", "USD per share", "hours", "km per hour", "%", "EUR per USD"]
)
def test_a_unit_reads_back_as_it_is_shown(text):
    assert str(Unit.parse(text)) == text
