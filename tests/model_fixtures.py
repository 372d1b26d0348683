"""Fixtures and small tables for the tests of the model planner and its controller."""

import pytest

from pot_engine.sandbox import Sandbox
from pot_engine.settings import Settings
from pot_engine.solve.engine import Engine
from pot_engine.solve.inputs import read_inputs
from pot_engine.workbook.memory import grid_from_rows
from tests.model_server import ModelServer

PNL = [
    ["USD thousands"],
    ["", "2023", "2024"],
    ["Revenue", 800, 1000],
    ["Cost of sales", 520, 610],
    ["Rent", 45, 55],
]
SPEND = [
    ["Date", "Department", "Category", "Amount (USD)"],
    ["2025-01-10", "Sales", "Freight", 700],
    ["2025-02-11", "Admin", "Rent", 450],
    ["2025-04-12", "Sales", "Rent", 150],
    ["2025-05-13", "Admin", "Freight", 250],
]
# The built-in planner does not know this wording, so it gives no second opinion.
QUESTION = "what slice of 2024 revenue went to the landlord"
GOOD = 'result = percent(table.cell("Rent", "2024") / table.cell("Revenue", "2024"))'
OTHER = GOOD.replace("Rent", "Cost of sales")


def inputs_of(rows, notes=()):
    grid = grid_from_rows(rows)
    return read_inputs([(grid, grid.area)], notes=notes)


def outcomes(answer):
    return {check.name: check.outcome for check in answer.checks}


@pytest.fixture
def server():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture(scope="session")
def warm_sandbox():
    with Sandbox(Settings(time_limit=0.5)) as sandbox:
        yield sandbox


@pytest.fixture
def engine(server, warm_sandbox):
    """Make an engine that talks to `server`. Each is new, as after a restart, but for the warm worker."""
    made = []

    def make(**settings):
        made.append(Engine(Settings(**{"model": "m", "base_url": server.url, "sanity": False, **settings})))
        made[-1].sandbox = warm_sandbox
        return made[-1]

    yield make
    for one in made:
        if one._consultant:
            one.consultant.close()


@pytest.fixture
def ask(engine):
    def answer(question=QUESTION, rows=PNL, notes=(), **settings):
        return engine(**settings).answer(question, inputs_of(rows, notes)).answer

    return answer
