from dataclasses import replace
from datetime import timedelta
from decimal import Decimal, localcontext

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pot_engine.runtime.graph import Graph, Node
from tests.explain.formula_cases import BOOK, CASES, DISTINCT, FLOWS, FREIGHT, PNL, cell
from tests.explain.sheets import sheet
from tests.support import run_unsandboxed

BREAK_EVEN = f"result = solve(lambda x: x * x * {cell('Rent')} - {cell('Salaries')}, 0, 10)"
MARGIN = f"result = percent({cell('Net income')} / {cell('Total revenue')})"


def nudged(graph, index):
    """The graph with one value wrong in its 25th digit, or otherwise altered."""
    node = graph.nodes[index]
    with localcontext(prec=60):
        if isinstance(node.value, Decimal):
            value = node.value + (node.value or Decimal(10**6)) * Decimal("1e-25")
        elif isinstance(node.value, bool):
            value = not node.value
        else:
            value = node.value + "x" if isinstance(node.value, str) else node.value + timedelta(1)
    return replace(graph, nodes=(*graph.nodes[:index], replace(node, value=value), *graph.nodes[index + 1 :]))


@pytest.mark.parametrize("case", CASES + DISTINCT, ids=lambda case: case.program[:60])
def test_an_honest_run_passes_and_any_altered_step_fails(checker, case):
    graph, tables = case.sheet.run(f"result = {case.program}"), [case.sheet.table]
    assert (
        checker.arithmetic(graph, tables, case.sheet.answer(f"result = {case.program}")).outcome == "passed"
    )
    for index, node in enumerate(graph.nodes):
        if node.op not in ("const", "plain", "label"):
            assert checker.arithmetic(nudged(graph, index), tables).outcome == "failed", node


@pytest.mark.parametrize(
    "program",
    [
        "import math\nresult = math.sqrt(2) + math.log(1e-30) * math.exp(-45.5) + math.log10(7)",
        "result = 1.0001 ** 36500 + (-8) ** (1 / 3 * 3) + 1e200 ** 0.37",
        "result = (1 / 3 * 3 - 1) * 5 + (1 / 3) // (1 / 6) + 7.5 % -2",
        "import math\nresult = math.ceil(1 / 3 * 3) + math.floor(-2.5) + round(1250, -2) + round(-2.675, 2)",
        "result = 7**300 // 7**298",
        "result = sum(1 / n**2 for n in range(1, 1500))",
        "result = pmt(0, 10, 100) + pmt(0.05, 2.5, 100)",
        BREAK_EVEN,
    ],
)
def test_roots_logarithms_and_rounding_are_verified(checker, program):
    graph = PNL.run(program)
    assert checker.arithmetic(graph, [PNL.table]).outcome == "passed"
    assert checker.arithmetic(nudged(graph, graph.result[0][0]), [PNL.table]).outcome == "failed"


NUMBERS = st.decimals(-(10**6), 10**6, places=3).map("({})".format)
SUMS = st.recursive(
    NUMBERS, lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/%", "//"]), inner)
)


@given(SUMS)
def test_honest_arithmetic_is_never_accused(checker, program):
    graph = run_unsandboxed(f"result = {program} / 7")
    assume(isinstance(graph, Graph))
    assert checker.arithmetic(graph, []).outcome == "passed"


def test_a_failure_names_the_step_and_both_values(checker):
    graph = PNL.run(f"gap = {cell('Rent')} - {cell('Rent', 2023)}\nresult = gap * 2")
    nodes = [replace(node, value=Decimal(-999)) if node.op == "sub" else node for node in graph.nodes]
    check = checker.arithmetic(replace(graph, nodes=tuple(nodes)), [PNL.table])
    assert (check.name, check.detail) == ("arithmetic", "Step 3 (gap) states -999, but comes to -1000.")


def test_a_tampered_result_fails(checker):
    graph, answer = PNL.run(MARGIN), PNL.answer(MARGIN)
    check = checker.arithmetic(graph, [PNL.table], replace(answer, value=Decimal("0.118271430620889")))
    assert check.outcome == "failed"
    assert check.detail.startswith("The result is stated as 0.118271430620889, but comes to 0.1182714306208")


def test_large_operands_do_not_excuse_a_wrong_ratio(checker):
    graph = run_unsandboxed("result = 3e60 / 2e60")
    assert checker.arithmetic(nudged(graph, graph.result[0][0]), []).outcome == "failed"


def test_an_aggregate_is_worked_out_from_the_real_rows(checker):
    graph = BOOK.run(f"result = {FREIGHT}.sum('Amount')")
    *operands, total = graph.nodes
    forged = replace(total, aggregate=replace(total.aggregate, scope=((0, 3),)))
    assert checker.arithmetic(replace(graph, nodes=(*operands, forged)), [BOOK.table]).outcome == "failed"


def test_a_rate_of_return_that_is_only_close_fails(checker):
    graph = FLOWS.run("result = irr(table.column('Flow'))")
    rate = replace(graph.nodes[-1], value=round(graph.nodes[-1].value, 20))
    check = checker.arithmetic(replace(graph, nodes=(*graph.nodes[:-1], rate)), [FLOWS.table])
    assert "present value is not zero" in check.detail


@pytest.mark.parametrize(
    "nodes",
    [
        [Node("plain", Decimal(42))],
        [Node("const", Decimal(1)), Node("gamma", Decimal(1), args=(0,))],
        [Node("const", Decimal(10**9)), Node("pow", Decimal(1), args=(0, 0))],
    ],
)
def test_what_cannot_be_checked_is_not_run(checker, nodes):
    assert checker.arithmetic(Graph(tuple(nodes), "number", ((len(nodes) - 1,),)), []).outcome == "not run"


def test_a_long_ledger(checker):
    source = sheet(["Ref", "Amount"], *([f"r{n}", n / 100] for n in range(20_000)))
    graph = source.run("result = table.mean('Amount') + table.median('Amount')")
    assert checker.arithmetic(graph, [source.table]).outcome == "passed"
