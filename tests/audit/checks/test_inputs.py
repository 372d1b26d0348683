from dataclasses import replace
from decimal import Decimal

import pytest

from pot_engine.audit.cells_read import cells_read
from pot_engine.runtime.data import Figure, Note
from pot_engine.runtime.unit import PERCENT, Unit
from pot_engine.solve.forgery import check_inputs
from tests.explain.formula_cases import BOOK, BY_REGION, CASES, DISTINCT, FREIGHT, PNL, cell
from tests.explain.sheets import statement

TAXED = statement(
    notes=(
        Note("(USD in thousands)", "A20", gives_units=True),
        Note("Tax | 21%", "A21", (Figure(Decimal("0.21"), PERCENT, "21%", "B21"),)),
    )
)
BY_MONTH = "{name: rows.count() for name, rows in table.group('Date', by='month').items()}"


def forged(source, program, op, change):
    """The check of a run whose first node of this kind was altered."""
    graph = source.run(f"result = {program}")
    index = next(index for index, node in enumerate(graph.nodes) if node.op == op)
    nodes = (*graph.nodes[:index], change(graph.nodes[index]), *graph.nodes[index + 1 :])
    return check_inputs(replace(graph, nodes=nodes), [source.table])


def test_honest_runs_pass():
    runs = [(case.sheet, case.program) for case in CASES + DISTINCT if "table" in case.program]
    for source, program in [
        *runs,
        (BOOK, BY_MONTH),
        (BOOK, f"{FREIGHT}.where('Qty', '>', 99).sum('Amount')"),
    ]:
        check = check_inputs(source.run(f"result = {program}"), [source.table])
        assert check.outcome == "passed", (program, check.detail)


def test_a_run_without_cells_has_nothing_to_check():
    assert check_inputs(PNL.run("result = 1 + 1"), [PNL.table]).outcome == "not run"


@pytest.mark.parametrize(
    ("source", "program", "op", "change", "detail"),
    [
        (PNL, cell("Rent"), "cell", {"value": Decimal(1)}, "C7 (Rent, 2024) is 39000, but the run used 1."),
        (PNL, cell("Rent"), "cell", {"unit": Unit.parse("USD million")}, "is in USD thousand, but"),
        (PNL, cell("Rent"), "cell", {"ref": (0, 0, 2)}, "C2 (Product, 2024) is 450500"),
        (BOOK, "table.cell('b', 'Qty')", "cell", {"value": True}, "is 1, but the run used true"),
        (TAXED, "table.figure(1)", "figure", {"value": Decimal("0.12")}, "21% in the notes is 0.21"),
        (BOOK, BY_REGION, "label", {"value": "South"}, "is East, but the run used South"),
        (BOOK, BY_MONTH, "label", {"value": "Dec 2025"}, "which the table does not have"),
        (BOOK, f"{FREIGHT}.sum('Amount')", "aggregate", {"value": Decimal(165)}, "is 165.25, but"),
        (BOOK, f"{FREIGHT}.sum('Amount')", "aggregate", {"unit": Unit.parse("EUR")}, "is in USD, but"),
        (BOOK, f"{FREIGHT}.sum('Amount')", "const", {"value": "Rent"}, "covers 2 rows, but the run said 3"),
        (BOOK, "table.largest('Amount').label", "aggregate", {"value": "b"}, "is f, but the run used b"),
        (BOOK, "table.where('Qty', '>', 6).only().label", "const", {"value": Decimal(0)}, "but 6 rows fit"),
        (BOOK, "table.where('Qty', '>', 6).count()", "const", {"value": "six"}, "E2"),
    ],
)
def test_a_forged_input_is_caught(source, program, op, change, detail):
    check = forged(source, program, op, lambda node: replace(node, **change))
    assert (check.name, check.outcome) == ("inputs", "failed")
    assert detail in check.detail


def test_an_aggregate_over_a_text_column_is_caught():
    def onto_text(node):
        return replace(node, aggregate=replace(node.aggregate, columns=(2,)))

    assert forged(BOOK, "table.sum('Amount')", "aggregate", onto_text).outcome == "failed"


def test_a_filter_reads_its_whole_column_and_a_sum_only_the_rows_that_pass():
    read = cells_read(BOOK.run(f"result = {FREIGHT}.sum('Amount')"), [BOOK.table])
    assert {key: list(cells) for key, cells in read.items()} == {
        ("Data", "C"): [2, 3, 4, 5, 6, 7],
        ("Data", "F"): [2, 4, 6],
    }


def test_figures_and_unit_titles_are_inputs():
    read = cells_read(TAXED.run(f"result = {cell('Rent')} * table.figure(1)"), [TAXED.table])
    assert read == {
        ("Data", "A"): {20: "(USD in thousands)"},
        ("Data", "B"): {21: Decimal("0.21")},
        ("Data", "C"): {7: 39_000},
    }
