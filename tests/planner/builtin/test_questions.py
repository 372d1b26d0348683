import re
from pathlib import Path

import pytest

from tests.planner.builtin.cases import FOLDER, PLANNER, agrees, answer, read, tables_of

NAMES = sorted(path.stem for path in FOLDER.glob("*.txt"))


@pytest.mark.parametrize("name", NAMES)
def test_each_question_gets_its_expected_answer(name):
    rows, questions = read(name)
    tables = tables_of(rows)
    answers = [(question, expected, answer(question, tables)) for question, expected in questions]
    assert [miss for miss in answers if not agrees(miss[2], miss[1])] == []


def plan(name, question):
    return PLANNER.plan(question, tables_of(read(name)[0]))


def test_a_program_reads_as_the_calculation():
    assert plan("annual", "net margin FY23").program == (
        "net_income_fy2023 = table.cell('Net income', 'FY2023')\n"
        "revenue_fy2023 = table.cell('Revenue', 'FY2023')\n"
        "net_margin_fy2023 = percent(net_income_fy2023 / revenue_fy2023)\n"
        "result = net_margin_fy2023\n"
    )


def test_a_ledger_is_filtered_by_the_program():
    program = plan("claims", "total approved claims over $100").program
    assert ".where('Status', '==', 'Approved').where('Amount', '>', amount(100, '$'))" in program


@pytest.mark.parametrize(
    ("name", "question", "note"),
    [
        ("annual", "revenue 2023", "Read as: Revenue, FY2023."),
        ("annual", "net income", "No period was named, so the latest is used: FY2024."),
        ("annual", "reveune 2023", "Read 'reveune' as 'revenue'."),
        (
            "budget",
            "revenue variance",
            "A variance is the first figure less the plan: positive means above plan.",
        ),
        ("claims", "total from May 2 to May 9", "Both ends of the period are included."),
        ("saas", "MRR in Q1 2025", "A balance is not added across periods: the figure for Mar 2025 is used."),
    ],
)
def test_the_notes_say_how_the_question_was_read(name, question, note):
    assert note in plan(name, question).notes


@pytest.mark.parametrize(
    ("name", "question", "suggestion"),
    [
        ("annual", "net income for Patagonia in FY2023", "Net income FY2023"),
        ("annual", "revenue in 2009", "Revenue FY2024"),
        ("claims", "hotel claims for Patagonia in May", "total for Hotel in May"),
    ],
)
def test_a_refusal_suggests_a_close_question_that_works(name, question, suggestion):
    tables = tables_of(read(name)[0])
    assert answer(question, tables).endswith(f"A question that works: '{suggestion}'.")
    assert isinstance(answer(suggestion, tables), float)


def test_a_question_about_something_else_gets_no_suggestion():
    assert "A question that works" not in plan("annual", "churn in 2024").reason


def test_a_label_stays_text_in_the_program():
    rows = [["Team", "Cost"], ["O'Neil \"ops\"); decline('x", 5], ["Sales", 7]]
    assert answer("cost for O'Neil", tables_of(rows)) == 5


def test_a_metric_draws_on_several_tables():
    income = [["", "2024"], ["Revenue", 730], ["Net income", 50]]
    balances = [["", "2024"], ["Trade receivables", 90], ["Total equity", 400]]
    tables = tables_of(income) + tables_of(balances)
    assert answer("DSO 2024", tables) == 45
    assert answer("total equity", tables) == 400
    assert "Select only the range" in answer("revenue", tables_of(income) * 2)


def test_a_fiscal_year_follows_the_columns():
    months = ["Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Jan", "Feb", "Mar"]
    header = [f"{month} {2024 + (i > 8)}" for i, month in enumerate(months)]
    tables = tables_of(
        [["FY25 management accounts"], ["", *header], ["Revenue", *range(1, 13)], ["Rent", *[1] * 12]]
    )
    assert answer("Q1 revenue", tables) == 1 + 2 + 3
    assert answer("FY25 revenue", tables) == 78


def test_one_record_is_found_among_many():
    rows = [["Invoice", "Customer", "Amount"]] + [
        [f"INV-{n}", f"Shop {n % 700}", n] for n in range(10000, 13000)
    ]
    tables = tables_of(rows)
    assert answer("amount of INV-12345", tables) == 12345
    assert answer("total for Shop 5", tables) == sum(n for n in range(10000, 13000) if n % 700 == 5)


def test_each_example_in_the_manual_is_a_tested_question():
    manual = (Path(__file__).parents[3] / "docs" / "questions.md").read_text("utf-8")
    table = manual.split("| To get |")[1].split("\n\n")[0]
    tested = {question for name in NAMES for question, expected in read(name)[1] if "refuse" not in expected}
    assert set(re.findall(r"`([^`]+)`", table)) - tested == set()


def test_a_cagr_says_how_many_years_it_compounds():
    tables = tables_of([["", "FY2022", "FY2023", "FY2024"], ["Revenue", 100, 110, 121], ["Rent", 5, 6, 7]])
    notes = PLANNER.plan("3 year CAGR of revenue", tables).notes
    assert any(note.startswith("Years of growth") and note.endswith(": 2.") for note in notes)


def test_a_metric_is_named_for_its_period_in_the_trace():
    tables = tables_of([[None, "2023", "2024"], ["Revenue", 100, 200], ["Gross profit", 40, 90]])
    program = PLANNER.plan("change in gross margin from 2023 to 2024", tables).program
    assert "gross_margin_2024 - gross_margin_2023" in program
