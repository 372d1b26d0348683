import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest

from pot_engine.settings import Settings
from pot_engine.store.memory import FILE_NAME
from tests.model_fixtures import GOOD, OTHER, PNL, QUESTION, SPEND, inputs_of

TOP = 'result = largest({name: rows.sum("Amount (USD)") for name, rows in table.group("Department").items()})'
FREIGHT = 'result = table.where("Category", "==", "Freight").sum("Amount (USD)")'
FREIGHT_BY_HAND = 'result = sum(row["Amount (USD)"] for row in table if "reight" in row["Category"])'


def with_rent(value):
    return [*PNL[:4], ["Rent", 45, value]]


def test_edited_values_cost_no_request(server, ask):
    server.says(GOOD)
    ask(sanity=True)
    answer = ask(rows=with_rent(70), sanity=True)
    assert (answer.value, answer.usage.requests, len(server.requests)) == (Decimal("0.07"), 0, 2)


def test_the_top_department_follows_an_edit(server, ask):
    server.says(TOP)
    assert ask("the top department", SPEND).value == "Sales"
    answer = ask("the top department", [*SPEND, ["2025-06-01", "Admin", "Rent", 400]])
    assert (answer.value, len(server.requests)) == ("Admin", 1)


def test_a_winner_picked_by_eye_is_never_remembered(server, engine):
    server.says('result = table.where("Department", "==", "Sales").sum("Amount (USD)")')
    made, inputs = engine(), inputs_of(SPEND)
    assert made.answer("spend of the top department", inputs).answer.status == "review"
    assert made.remembered("spend of the top department", inputs) is None


@pytest.mark.parametrize("program", [FREIGHT, FREIGHT_BY_HAND])
@pytest.mark.parametrize(("row", "requests"), [(["IT", "Freight"], 0), (["Sales", "Air freight"], 1)])
def test_a_new_value_is_a_new_shape_only_in_a_filtered_column(server, ask, program, row, requests):
    server.says(program)
    ask("haulage bill", SPEND)
    assert ask("haulage bill", [*SPEND, ["2025-06-01", *row, 5]]).usage.requests == requests


def test_a_figure_in_a_note_is_a_value(server, ask):
    server.says('result = table.cell("Rent", "2024") * table.figure(1)')
    assert ask("landlord's uplift", notes=["Indexation for 2025: 2%"]).value == Decimal("1.1")
    answer = ask("landlord's uplift", notes=["Indexation for 2025: 10%"])
    assert (answer.value, answer.usage.requests) == (Decimal("5.5"), 0)
    assert ask("landlord's uplift", notes=["Discount for 2025: 10%"]).usage.requests == 1


@pytest.mark.parametrize(
    "change",
    [
        {"fresh": True},
        {"model": "another"},
        {"zero_shot": True},
        {"votes": 2},
        {"rows": [*PNL, ["Service charge", 3, 4]]},
        {"rows": [["EUR thousands"], *PNL[1:]]},
        {"question": QUESTION + " in all"},
    ],
)
def test_what_makes_a_question_be_planned_again(server, ask, change):
    server.says(GOOD)
    ask()
    assert ask(**change).usage.requests == change.get("votes", 1)


@pytest.mark.parametrize(("second", "then"), [(OTHER, "61%"), ('decline("No.")', "")])
def test_fresh_planning_replaces_what_was_remembered(server, ask, second, then):
    server.says(GOOD, second)
    ask(), ask(fresh=True)
    assert ask().display == then


def test_remembered_never_sends(server, engine):
    server.says(GOOD)
    made = engine(explain=True)
    assert made.remembered(QUESTION, inputs_of(PNL)) is None
    assert server.requests == []
    made.answer(QUESTION, inputs_of(PNL))
    assert made.remembered(QUESTION, inputs_of(with_rent(70))).answer.display == "7%"
    assert "C5" in made.remembered(QUESTION, inputs_of(with_rent("#REF!"))).answer.reason
    assert len(server.requests) == 2
    assert engine(model="").remembered(QUESTION, inputs_of(PNL)) is None


@pytest.mark.parametrize(
    "tampering",
    [
        "program = 'import os'",
        """program = 'result = table.cell("Rent", "2024") * 0', planner = 'builtin'""",
        "filtered = '[1]'",
    ],
)
def test_a_remembered_program_is_not_trusted(server, ask, tampering):
    server.says(GOOD)
    ask()
    with closing(sqlite3.connect(Settings().home / FILE_NAME)) as database, database:
        database.execute(f"UPDATE programs SET {tampering}")
    answer = ask()
    assert (answer.display, answer.usage.requests) == ("5.5%", 1)


def test_an_answer_does_not_need_the_memory(server, ask, tmp_path, caplog):
    (tmp_path / "file").write_text("")
    server.says(GOOD)
    assert ask(home=tmp_path / "file" / "home").display == "5.5%"
    assert caplog.text.count("cannot be remembered") == 1


@pytest.mark.parametrize(("engines", "reply"), [(1, GOOD), (4, GOOD), (1, 'decline("No.")')])
def test_concurrent_identical_questions_make_one_request(server, engine, engines, reply):
    server.says(lambda _: server.closing.wait(1) or reply)
    made, inputs = [engine() for _ in range(engines)], inputs_of(PNL)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda n: made[n % engines].answer(QUESTION, inputs).answer, range(4)))
    assert len(server.requests) == sum(answer.usage.requests for answer in answers) == 1
    assert {answer.display for answer in answers} == {"5.5%" if reply == GOOD else ""}
