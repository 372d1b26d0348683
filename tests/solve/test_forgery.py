"""A program can get at the runtime's classes and make nodes of its own. The host must not believe them."""

from dataclasses import replace
from decimal import Decimal

import pytest

from pot_engine.api.desk import Desk
from pot_engine.api.sources import Selection
from pot_engine.runtime.graph import Aggregate, Filter, Node
from pot_engine.runtime.rows import aggregated_rows
from pot_engine.settings import Settings
from pot_engine.solve.reread import rows_of
from tests.model_fixtures import PNL, inputs_of, outcomes


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Desk(Settings(home=tmp_path_factory.mktemp("home"))) as desk:
        yield desk


def forging(desk, monkeypatch, op, **changes):
    """Make the real sandbox lie about its first node of one kind."""
    run = desk.engine.sandbox.run

    def lie(*arguments):
        graph = run(*arguments)
        at = next(index for index, node in enumerate(graph.nodes) if node.op == op)
        node = replace(graph.nodes[at], **changes)
        return replace(graph, nodes=(*graph.nodes[:at], node, *graph.nodes[at + 1 :]))

    monkeypatch.setattr(desk.engine.sandbox, "run", lie)


SUM = 'result = table.cell("Revenue", "2024") + table.cell("Rent", "2024")'


def test_an_honest_program_passes_both_checks(desk):
    answer = desk.solve(PNL, "", Selection(), SUM).answer
    assert answer.value == 1055
    assert outcomes(answer) == {"grounded": "passed", "inputs": "passed", "arithmetic": "passed"}


def test_the_engine_alone_catches_a_false_input(desk, monkeypatch):
    forging(desk, monkeypatch, "cell", value=Decimal(7))
    answer = desk.engine.run_program(SUM, "", inputs_of(PNL)).answer
    assert (answer.status, answer.reason) == ("review", "C3 (Revenue, 2024) is 1000, but the run used 7.")


def test_a_users_program_cannot_misstate_a_step(desk, monkeypatch):
    forging(desk, monkeypatch, "add", value=Decimal(7))
    answer = desk.solve(PNL, "", Selection(), SUM + "\nresult = result + table.cell('Rent', '2023')").answer
    assert (answer.status, outcomes(answer)["arithmetic"]) == ("review", "failed")


@pytest.mark.parametrize(
    "node",
    [
        'make("cell", other, extra=(len(""), len(""), len("ab")))',
        'make("label", str(other), extra=(len(""), len(""), len("")))',
        'make("add", other, args=(revenue, rent))',
    ],
)
def test_a_node_made_inside_the_sandbox_is_never_ok(desk, node):
    program = (
        'revenue, rent = table.cell("Revenue", "2024"), table.cell("Rent", "2024")\n'
        'make, other = type(type(""))(revenue), len(range(int(rent)))\n'
        f"result = {node}"
    )
    assert desk.solve(PNL, "", Selection(), program).answer.status in ("review", "error")


@pytest.mark.parametrize("wanted", [["rent"], ["RENT", "7"], [Decimal(7)], ["absent"], [""]])
@pytest.mark.parametrize("scope", [((0, 5),), ((1, 2), (4, 4))])
def test_the_index_finds_the_rows_that_a_scan_does(wanted, scope):
    kinds = ["Rent", " rent", "Freight", None, "RENT", "Rent"]
    (table,) = inputs_of([["Kind", "Amount"], *([kind, 1] for kind in kinds)]).tables
    nodes = [Node("const", value) for value in wanted]
    aggregate = Aggregate(0, "sum", (1,), scope, (Filter(0, "in", tuple(range(len(nodes)))),), 0)
    assert rows_of(aggregate, nodes, table) == aggregated_rows(table, aggregate, nodes)
