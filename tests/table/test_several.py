"""A range that holds several tables gives each of them, under the titles that they share."""

import pytest

from pot_engine.solve.inputs import read_inputs
from pot_engine.table import read_tables
from tests.planner.builtin.cases import agrees, answer
from tests.table.sheets import Case

HALVES = """\
Balance sheet (EUR 000)

Assets|2025|2024||Liabilities|2025|2024
Cash|30|20||Trade payables|45|40
Inventories|60|55||Accruals|15|10
Total current assets|90|75||Total current liabilities|60|50"""

STACKED = """\
Commission workings (USD)

Tier|From|To|Rate
Base|0|1000|0.02{0%}
Upper|1000|5000|0.05{0%}

Rep|Team|Quota|Bookings
Ada|North|900|1200
Bo|South|800|700"""

REBATES = """\
Customer rebates 2025 (USD)
The rate of the highest tier reached applies to the whole turnover.

Tier|Turnover from|Rebate rate
Base|0|0{0%}
Silver|1000|0.01{0%}
Gold|5000|0.02{0%}

Customer|Region|Turnover|Rebate paid
Alder|East|4500|20
Birch|West|6000|50
Cedar|East|800|0"""

USAGE = """\
Price list (USD)
Graduated pricing: each rate applies only to the credits in that tier. Tiers reset monthly.

Tier|From (credits)|To (credits)|Price per credit
Small|1|100|0.5
Large|101|and above|0.25

Platform fee per customer per month|40

Credits used, 2025
Customer|Region|May|June
Alder|East|80|300
Birch|West|120|60"""

RATES = """\
Open items. Rates are units of currency per £1.

Party|Type|Ccy|Amount (ccy)|Booked rate|Booked value (GBP)||Currency|Closing|Budget
Alder|Receivable|EUR|240|1.171|204.95||USD|1.25|1.305
Birch|Receivable|USD|500|1.368|365.5||EUR|1.2|1.115
Cedar|Payable|EUR|120|1.167|102.83
Dogwood|Payable|USD|250|1.342|186.29
Elm|Payable|USD|125|1.371|91.17"""


RATES_ABOVE = """\
Export invoices

Currency|Closing rate (SGD per unit)
USD|1.25
EUR|1.5

Invoice|Customer|Ccy|Amount (FCY)|Status
A1|Alder|USD|200|Open
A2|Birch|EUR|100|Open
A3|Cedar|EUR|70|Paid"""


def tables(sheet):
    grid = Case("", sheet, "").grid()
    return read_tables(grid, grid.area)


@pytest.mark.parametrize(
    ("sheet", "question", "expected"),
    [
        (HALVES, "accruals 2024", "10 * k"),
        (HALVES, "current ratio 2025", "1.5"),
        (STACKED, "which reps beat quota", "['Ada']"),
        (REBATES, "rebate for Alder", "45"),
        (REBATES, "rebate paid to Alder", "20"),
        (REBATES, "total rebate earned before payments", "165"),
        (REBATES, "rebate by customer", "{'Alder': 45, 'Birch': 120, 'Cedar': 0}"),
        (REBATES, "how much rebate do we still owe Birch", "70"),
        (REBATES, "what rebate is due to Birch", "refuse deduct"),
        (REBATES, "total rebate earned in the East", "refuse"),
        (REBATES, "rebate on total turnover", "refuse"),
        (REBATES, "Alder's rebate in euros", "refuse not EUR"),
        (REBATES, "turnover by region", "{'East': 5300, 'West': 6000}"),
        (REBATES, "how much more does Alder need to reach the next tier", "500"),
        (REBATES, "how far is Cedar from Gold", "4200"),
        (REBATES, "how far is Birch from Gold", "refuse already"),
        (REBATES, "if Alder buys another 1,000, what is its total rebate", "110"),
        (REBATES, "how much extra rebate would Alder earn with another 1,000", "65"),
        (REBATES, "Birch's rebate if its turnover falls 50%", "30"),
        (REBATES, "Birch's rebate if the rate rises 1%", "refuse"),
        (USAGE, "Alder's June bill including the platform fee", "140"),
        (USAGE, "charge for 200 credits in one month, before the platform fee", "75"),
        (USAGE, "Alder bill", "refuse"),
        (RATES, "receivables in GBP at the closing rate", "600"),
        (RATES, "what is Cedar worth in GBP at the closing rate", "100"),
        (RATES, "EUR closing rate", "1.2"),
        (RATES_ABOVE, "total of open invoices in SGD at the closing rate", "400"),
        (RATES_ABOVE, "amount for USD", "200"),
    ],
)
def test_any_of_them_answers(sheet, question, expected):
    got = answer(question, tables(sheet))
    assert agrees(got, expected), got


def test_the_opening_titles_give_units_to_each():
    assert [str(table.columns[-1].unit) for table in tables(HALVES)] == ["EUR thousand"] * 2


def test_a_table_of_counts_does_not_take_the_title_s_money():
    sheet = "Results ($000)\n\n|2024|2023\nRevenue|900|850\nCosts|610|590\n\n"
    sheet += "Headcount by site\n|Leeds|York\nEast|12|4\nWest|7|19"
    assert [str(table.columns[1].unit) for table in tables(sheet)] == ["$ thousand", ""]


def test_what_is_used_is_not_in_the_price_list_s_money():
    assert [str(table.columns[-1].unit) for table in tables(USAGE)] == ["USD", ""]


def test_counts_do_not_borrow_the_sign_of_a_price():
    sheet = "Team|Jan|Feb|Cost per head\nPlant|40|42|500{$#,##0}\nSales|9|8|900{$#,##0}"
    assert [column.unit.currency for column in tables(sheet)[0].columns[1:]] == ["", "", "$"]


def test_hr_is_an_hour_only_after_a_price():
    sheet = "Name|Base rate (A$/hr)|Finance/HR (A$)\nAda|41.5|500\nBo|38.25|900"
    assert [str(column.unit) for column in tables(sheet)[0].columns[1:]] == ["A$ per hour", "A$"]


def test_a_total_of_months_is_not_in_another_column_s_scale():
    sheet = "Client|Assets (CHF m)|Jan 2025|Feb 2025|Mar 2025|Q1 total\n"
    sheet += "Alder|74|300|310|320|930\nBirch|15|50|60|70|180\nCedar|9|10|20|40|70"
    assert tables(sheet)[0].columns[-1].unit.scale == 0


def test_a_row_may_be_exempt_from_the_title_s_scale():
    sheet = "Cash flow (US$000)\n|2024\nReceipts|900\nCapex|400\nProduction (boe, not in thousands)|52000"
    assert tables(sheet)[0].columns[1].unit_at(2).scale == 0


def test_an_exchange_gain_is_not_in_its_row_s_currency():
    sheet = "Ref|Currency|Foreign amount|FX gain/(loss)\n"
    sheet += "A|EUR|100|4{$#,##0}\nB|CAD|200|-3{$#,##0}\nC|CAD|50|1{$#,##0}"
    assert tables(sheet)[0].columns[-1].unit_at(1).currency == "$"


def test_further_tables_come_after_those_that_lead_a_range():
    stacked, halves = (Case("", sheet, "").grid() for sheet in (STACKED, HALVES))
    inputs = read_inputs([(stacked, stacked.area), (halves, halves.area)])
    assert [table.columns[0].name for table in inputs.tables] == ["Tier", "Assets", "Rep", "Liabilities"]
    assert inputs.leading.tables == inputs.tables[:2]
