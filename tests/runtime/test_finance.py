from decimal import Decimal as D

import ironcalc
import pytest

from tests.runtime.sheets import failure, value

FLOWS = [-1000, 300, 420, 680]
DATES = "[date(2023, 1, 15), date(2023, 9, 1), date(2024, 2, 29), date(2025, 6, 30)]"


def spreadsheet(formula):
    model = ironcalc.create("oracle", "en", "UTC")
    for row, (flow, serial) in enumerate(zip(FLOWS, (44941, 45170, 45351, 45838), strict=True), 1):
        model.set_user_input(0, row, 1, str(flow))
        model.set_user_input(0, row, 2, str(serial))
    model.set_user_input(0, 1, 3, f"={formula}")
    model.evaluate()
    return model.get_cell_value(0, 1, 3)


@pytest.mark.parametrize(
    ("expression", "formula"),
    [
        (f"npv(0.08, {FLOWS})", "NPV(0.08,A1:A4)"),
        (f"irr({FLOWS})", "IRR(A1:A4)"),
        (f"xnpv(0.08, {FLOWS}, {DATES})", "XNPV(0.08,A1:A4,B1:B4)"),
        (f"xirr({FLOWS}, {DATES})", "XIRR(A1:A4,B1:B4)"),
        ("pmt(0.06 / 12, 360, 250000)", "PMT(0.06/12,360,250000)"),
        ("pmt(0.05, 10, 1000, 200, 1)", "PMT(0.05,10,1000,200,1)"),
        ("pmt(0, 10, 1000)", "PMT(0,10,1000)"),
        ("pv(0.04, 12, -150, 1000, when=1)", "PV(0.04,12,-150,1000,1)"),
        ("fv(0.005, 24, -1500, 250000)", "FV(0.005,24,-1500,250000)"),
        ("cagr(100, 180, 4)", "(180/100)^(1/4)-1"),
    ],
)
def test_finance_functions_agree_with_a_spreadsheet(expression, formula):
    assert float(value(f"result = {expression}")) == pytest.approx(spreadsheet(formula), rel=1e-7)


def test_a_rate_of_return_is_exact_far_past_a_double():
    assert value("result = irr([-100, 0, 121])") == D("0.1")
    assert value("result = irr([-100, 40])") == D("-0.6")
    assert abs(value(f"result = npv(irr({FLOWS}), {FLOWS})")) < D("1e-35")


def test_break_even():
    assert value("result = solve(lambda units: units * (25 - 17) - 12000, 0, 10 ** 6)") == 1500
    assert round(value("result = solve(lambda x: x ** 2 - 2, 0, 2)") ** 2, 25) == 2


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("irr([100, 50])", "no rate of return"),
        ("irr([-100, 230, -132])", "more than one rate of return"),
        ("xnpv(0.1, [-1, 2], [date(2024, 2, 1), date(2024, 1, 1)])", "before the first date"),
        ("cagr(-5, 10, 2)", "positive"),
        ("tiered(300, [(100, 2), (200, 1)])", "outside the tiers"),
        ("tiered(50, [(100, 2), (80, 1), (None, 1)])", "must rise"),
        ("solve(lambda x: x + 1, 0, 10)", "same sign"),
        ("solve(lambda x: int(x) - 2.5, 0, 10)", "jumps past zero"),
    ],
)
def test_a_sum_with_no_one_answer_is_declined(expression, message):
    outcome = failure(f"result = {expression}")
    assert outcome.declines
    assert message in outcome.message
