from datetime import date
from decimal import Decimal as D

import pytest

from pot_engine.runtime.rows import aggregated_rows
from tests.runtime.sheets import LEDGER, STATEMENT, failure, run, value


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("table.sum('Amount')", 1850),
        ("table.cell('Total', 'amount')", 1850),
        ("table.where('Category', '==', 'FREIGHT').sum('Amount')", 150),
        ("table.where('Category', 'not in', ['Rent', 'Travel']).mean('Amount')", 75),
        ("table.where('Category', 'contains', 'eigh').count()", 2),
        ("table.where('Date', 'between', period(2025, quarter=1)).sum('Amount')", 400),
        (
            "table.where('Date', '>=', '2025-04-01').where('Amount', '<', amount(1, '$k')).only().label",
            "A5",
        ),
        ("table.where('Amount', '>', table.mean('Amount')).count()", 1),
        ("table.where('Amount', '!=', 0).count()", 5),
        ("table.median('Amount')", 250),
        ("table.max('Date')", date(2025, 4, 9)),
        ("table.count_distinct('Category')", 3),
        ("table.largest('Amount')['Category']", "Rent"),
        ("table.smallest('Date').label", "A1"),
        ("table.where('Qty', '>', 0).sumproduct('Amount', 'Qty')", D("1599.8")),
        ("table.filter(lambda row: row['Date'].weekday() >= 5).count()", 2),
        ("table.sort('Amount').head(2)", ["A3", "A1"]),
        ("table.distinct('Category')", ["Freight", "Travel", "Rent"]),
        (
            "{k: v.sum('Amount') for k, v in table.group('Category').items()}",
            [["Freight", 150], ["Travel", 500], ["Rent", 1200]],
        ),
        (
            "{k: len(v) for k, v in table.group('Date', by='quarter').items()}",
            [["Q1 2025", 3], ["Q2 2025", 2]],
        ),
        ("top({k: v.sum('Amount') for k, v in table.group('Category').items()}, 2)", ["Rent", "Travel"]),
        ("max(table, key=lambda row: row['Amount'])['Doc']", "A4"),
        ("sum(row.get('Qty', 0) for row in table)", 7),
        ("table.where('Category', '==', 'Travel').sum('Qty', default=0)", 0),
        ("(table.cell('A2', 'Date') - table.cell('A1', 'Date')).days", 27),
        ("table.cell('A1', 'Date') + timedelta(days=30)", date(2025, 2, 4)),
        ("add_months(table.cell('A3', 'Date'), -1)", date(2025, 2, 28)),
        ("any(row['Amount'] > 1000 for row in table)", True),
    ],
)
def test_ledger(expression, expected):
    assert value(f"result = {expression}", LEDGER) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("table.cell('Revenue > Other', 2023)", 200),
        ("table.cell('Other #2', 2023)", 0),
        ("table.section('Revenue').sum('2024')", 1250),
        ("table.section('Costs').cell('Other', '2023')", 0),
        ("list(table.sections())", ["Revenue", "Costs", "(blank)"]),
    ],
)
def test_statement(expression, expected):
    assert value(f"result = {expression}", STATEMENT) == expected


@pytest.mark.parametrize(
    ("source", "expression", "message"),
    [
        (STATEMENT, "table.cell('Product', '2021')", "There is no column '2021'. There are 'Item', '2023'"),
        (STATEMENT, "table.cell('Revenue', '2023')", "There is no row 'Revenue'"),
        (STATEMENT, "table.cell('Other', '2023')", "'Revenue > Other' (row 3), 'Costs > Other' (row 6)"),
        (STATEMENT, "table.cell('Wages', '2024')", "C5 (Wages, 2024) holds #REF!. Fix the cell"),
        (STATEMENT, "table.section('Costs').sum('2024')", "C5 (Wages, 2024) holds #REF!"),
        (STATEMENT, "table.cell('Costs > Other', '2024')", "C6 (Other, 2024) is blank"),
        (STATEMENT, "table.cell('Hours', '2024') * 2", "C9 (Hours, 2024) holds 'n/a'"),
        (
            STATEMENT,
            "table.cell('Wages', '2023') / table.cell('Other #2', '2023')",
            "B6 (Other, 2023) is zero",
        ),
        (
            LEDGER,
            "table.where('Category', '==', 'Fright').sum('Amount')",
            "'Fright' occurs nowhere in 'Category'",
        ),
        (
            LEDGER,
            "table.where('Date', 'between', period(2024)).sum('Amount')",
            "runs from 2025-01-05 to 2025-04-09",
        ),
        (LEDGER, "table.where('Category', '==', 'Travel').sum('Qty')", "E3 (A2, Qty) is blank"),
        (LEDGER, "table.where('Category', '==', 'Travel').largest('Amount')", "tie between D3"),
        (LEDGER, "top({row.label: row['Amount'] for row in table}, 2)", "tie between A2 and A5"),
        (LEDGER, "table.where('Category', '==', 'Travel').only()", "2 rows fit"),
        (LEDGER, "table.where('Amount', '>', 5000).mean('Amount')", "No row has Amount > 5000"),
    ],
)
def test_what_is_missing_or_ambiguous_is_declined(source, expression, message):
    outcome = failure(f"result = {expression}", source)
    assert outcome.declines
    assert message in outcome.message


def test_a_program_cannot_catch_a_missing_figure_and_call_it_zero():
    program = "try:\n    result = table.cell('Wages', '2024')\nexcept:\n    result = 0"
    assert failure(program, STATEMENT).kind == "cell"


def test_a_filtered_sum_is_one_node_whose_rows_the_host_finds_again():
    graph = run("result = table.where('Category', '==', 'Freight').sum('Amount')", LEDGER)
    assert [node.op for node in graph.nodes] == ["const", "aggregate"]
    assert aggregated_rows(LEDGER, graph.nodes[-1].aggregate, graph.nodes) == [0, 2]


def test_hidden_rows_and_blanks_are_noted():
    assert run("result = table.mean('Qty')", LEDGER).notes == (
        "Left out: 2 blank cells in Qty.",
        "Hidden row 5 is included.",
    )


@pytest.mark.parametrize(
    ("expression", "branched"),
    [
        ("table.where('Category', '==', 'Rent').sum('Amount') / table.sum('Amount')", False),
        ("largest({row.label: row['Amount'] for row in table})", False),
        ("table.cell('A1', 'Amount') > table.cell('A2', 'Amount')", False),
        ("1 if table.cell('A1', 'Amount') > 5 else 2", True),
        ("sum(row['Amount'] for row in table if row['Category'].startswith('T'))", True),
        ("sum(row['Amount'] for row in table if row['Date'].month == 4)", True),
        ("sum(table.where('Category', '==', 'Travel').column('Amount'))", True),
        ("sorted(table.column('Amount'))[0]", True),
    ],
)
def test_the_graph_says_when_cells_steered_plain_python(expression, branched):
    assert run(f"result = {expression}", LEDGER).branched is branched


def test_variables_and_the_trace_dict_name_steps():
    graph = run(
        "rent = table.cell('A4', 'Amount')\ntrace = {'Twice the rent': rent * 2}\nresult = rent", LEDGER
    )
    assert [graph.nodes[index].name for index in (*graph.result[0], *graph.steps)] == [
        "rent",
        "Twice the rent",
    ]
