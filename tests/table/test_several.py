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


def test_further_tables_come_after_those_that_lead_a_range():
    stacked, halves = (Case("", sheet, "").grid() for sheet in (STACKED, HALVES))
    inputs = read_inputs([(stacked, stacked.area), (halves, halves.area)])
    assert [table.columns[0].name for table in inputs.tables] == ["Tier", "Assets", "Rep", "Liabilities"]
    assert inputs.leading.tables == inputs.tables[:2]
