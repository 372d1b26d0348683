"""The commands' decisions, and a model in the background."""

import threading

import keyring
import pytest

from pot_engine.host import WIRE_VERSION
from pot_engine.host.ask import free_area
from pot_engine.host.excerpt import read_excerpt
from pot_engine.settings import Settings, load_settings, save_settings
from pot_engine.workbook.reference import format_area, parse_area
from tests.host.sheet import call, command, excerpt
from tests.model_fixtures import GOOD, PNL, QUESTION
from tests.model_server import failure


@pytest.fixture
def model(server):
    save_settings(model="m", base_url=server.url, sanity=False, repairs=0)
    return server


def settled(service, question, server):
    """What the cell shows once the model is done. Recalculating asks nothing again."""
    for _ in range(2400):
        if not str((row := call(service, PNL, question)[0])[1]).startswith("Planning"):
            return row
        server.closing.wait(0.05)
    raise AssertionError("the model never finished")


def test_cells_wait_for_the_model_together_and_refresh_counts_them(excel, model):
    release = threading.Event()
    model.says(lambda _: release.wait(120) and GOOD)
    questions = [f"{QUESTION}{'?' * count}{' please' * count}" for count in range(3)]
    try:
        assert all(call(excel, PNL, each)[0][1].startswith("Planning") for each in questions * 2)
        assert "planning 3 questions" in command(excel, "refresh")[-1][-1]
    finally:
        release.set()
    assert [settled(excel, each, model)[0] for each in questions] == [0.055] * 3
    assert command(excel, "refresh") == [["calculate"]]
    assert call(excel, [*PNL[:-1], ["Rent", 45, 110]], QUESTION, "value") == [[0.11]]
    assert len(model.requests) == 3


def test_recomputing_asks_no_model(excel, model):
    name, ticket = excel.exchange(["command", WIRE_VERSION, "book.xlsx", "recompute", "Sheet1", "A1"])
    assert name == "calculate" and "Press Refresh to ask" in call(excel, PNL, QUESTION)[0][1]
    assert excel.exchange(["failed", ticket, "It is busy."])[-1] == "It is busy." and not model.requests
    model.says(GOOD)
    assert settled(excel, QUESTION, model)[0] == 0.055


def test_a_failed_request_is_tried_again_only_at_refresh(excel, model):
    model.says(failure(401, "bad key"), GOOD)
    assert "key" in settled(excel, QUESTION, model)[1]
    assert "key" in call(excel, PNL, QUESTION)[0][1] and len(model.requests) == 1
    command(excel, "refresh")
    assert settled(excel, QUESTION, model)[0] == 0.055


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ({}, "E1:H2"),
        ({"E1": "x"}, "E3:H4"),
        ({"I2": 5}, "E4:H5"),
        ({f"F{row}": 1 for row in range(1, 99)}, "H1:K2"),
    ],
)
def test_the_answer_keeps_clear_of_whatever_is_beside_the_table(beside, expected):
    rows = [[*row, *[None] * (9 - len(row))] for row in [*PNL, *[[]] * 100]]
    for address, value in beside.items():
        cell = parse_area(address)
        rows[cell.top - 1][cell.left - 1] = value
    assert format_area(free_area(read_excerpt(excerpt(rows)), parse_area("A1:C5"), 2, 4)) == expected


def test_ask_takes_in_the_title_row_and_splits_a_long_question(excel, model, monkeypatch):
    monkeypatch.setattr("pot_engine.host.ask.PATIENCE_SECONDS", 600)
    model.says(GOOD)
    question = QUESTION + ', "exactly"' * 20
    given = command(excel, "ask", excerpt(PNL), excerpt(PNL), [question], cells="A2:C5")
    [(_, _, _, table, text, layout)] = [order for order in given if order[0] == "enter"]
    assert (table, layout) == ("$A$1:$C$5", '"steps"')
    literals = [each[1:-1].replace('""', '"') for each in text.split("&")]
    assert "".join(literals) == question and max(map(len, text.split("&"))) <= 255


def test_ask_leaves_questions_and_answers_beside_a_table_out_of_it(excel):
    beside = [[], ["Question", "Value", "Reading"], ["rent in 2024", 55, "USD 55 thousand"], [], []]
    sheet = excerpt([[*row, *[None] * (4 - len(row)), *more] for row, more in zip(PNL, beside, strict=True)])
    sheet[-1][-1] = [["F3:G3", "=POT_ASK(A1:C5,E3)"]]
    assert command(excel, "ask", sheet, sheet, None, cells="B3")[1] == ["read", "Sheet1", "A1:C5"]


def test_ask_outside_any_table_says_what_to_select(excel):
    assert "H20 is in no table" in command(excel, "ask", excerpt(PNL), cells="H20")[-1][-1]


def test_the_key_goes_to_the_keyring_and_never_to_the_file(excel, monkeypatch):
    kept = {}
    monkeypatch.setattr(keyring, "set_password", lambda *entry: kept.update(key=entry[-1]))
    monkeypatch.setattr(keyring, "get_password", lambda *_: kept.get("key"))
    given = command(excel, "settings", ["small", "http://127.0.0.1:9/v1", "Schema", "sk-secret"])
    assert kept == {"key": "sk-secret"} and "sk-secret" not in repr(given)
    assert (load_settings().model, load_settings().share) == ("small", "schema")
    assert "sk-secret" not in (Settings().home / "settings.toml").read_text()
    assert "sk-secret" not in repr(command(excel, "settings", None))


def test_without_a_keyring_nothing_is_saved_and_the_form_says_so(excel):
    _, again = command(excel, "settings", ["small", "http://127.0.0.1:9/v1", "all", "sk-secret"], None)
    assert "OPENAI_API_KEY" in again[2] and not load_settings().model
