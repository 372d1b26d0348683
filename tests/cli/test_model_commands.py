"""The planner flags, `--dry-run` and `pot eval`, through the command."""

import json
from decimal import Decimal

import pytest

from pot_engine.api.evaluation.expectation import Expectation
from pot_engine.explain.answer import Answer, AnswerUnit
from tests.model_fixtures import GOOD, OTHER, PNL, QUESTION
from tests.support import pot

RIGHT = {"type": "number", "value": "5.5", "scale": "percent"}


def write_lines(path, *lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture
def flags(server):
    return ["--model", "m", "--base-url", server.url]


def test_a_dry_run_prints_exactly_what_is_then_sent(server, flags, tmp_path):
    server.says(GOOD)
    jobs = write_lines(
        tmp_path / "jobs.jsonl", {"rows": PNL, "question": QUESTION}, {"file": "no.xlsx", "question": "q"}
    )
    done = pot("batch", jobs, *flags, "--votes", "2", "--dry-run")
    preview, unreadable = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, server.requests, unreadable["requests"]) == (0, [], [])
    assert preview["url"] == f"{server.url}/chat/completions"
    answer = json.loads(pot("batch", jobs, *flags, "--votes", "2").stdout.splitlines()[0])
    assert (answer["value"], answer["usage"]["requests"]) == ("0.055", 3)
    assert server.requests == preview["requests"]


def test_a_dry_run_of_one_question_reads_as_text(server, flags, tmp_path):
    (tmp_path / "pnl.csv").write_text("Item,2023,2024\nRevenue,81234,91234\nRent,45,55\n")
    done = pot("ask", tmp_path / "pnl.csv", QUESTION, *flags, "--share", "schema", "--dry-run")
    assert (done.returncode, server.requests, done.stdout.count("POST ")) == (0, [], 1)
    assert '\n"Revenue"\n' in done.stdout and "91234" not in done.stdout


def test_eval_splits_the_failures_and_sets_the_baseline_beside_them(server, flags, tmp_path):
    server.says("result = 0", GOOD, OTHER, "Hmm.", "Hmm.", "result = x", "result = x", 'decline("No.")')
    server.scripts["prose"] = ['55 / 1000, so\n{"answer": 5.5, "scale": "percent"}', '{"answer": 6}', "Six."]
    cases = [{"id": n, "rows": PNL, "question": QUESTION, "expect": RIGHT, "level": "a"} for n in range(5)]
    cases[4]["expect"] = {"type": "decline"}
    path = write_lines(tmp_path / "cases.jsonl", *cases)
    done = pot("eval", path, *flags, "--repairs", "1", "--no-sanity", "--baseline", "cot", "--json")
    programs, cot = json.loads(done.stdout)["methods"].values()
    counts = ("right", "wrong", "declined", "error", "requests", "prompt_tokens")
    assert [programs[name] for name in counts] == [2, 1, 0, 2, 8, 800]
    assert [cot[name] for name in counts] == [1, 1, 0, 3, 5, 500]
    assert programs["failures"] == {"generation": 1, "execution": 1, "reasoning": 1}
    assert programs["guards"] == {"grounded": 1, "reply": 1, "exception": 1}
    assert [miss["id"] for miss in programs["misses"]] == [1, 2, 3]


def test_eval_prints_a_table_for_the_built_in_planner(tmp_path):
    case = {"id": "x", "rows": PNL, "question": "revenue in 2024"}
    expect = [{"type": "number", "value": value, "scale": "million"} for value in ("1", "2")]
    done = pot("eval", write_lines(tmp_path / "cases.jsonl", *({**case, "expect": one} for one in expect)))
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"wrong (programs) x: USD 1,000 thousand", "Right 1 (50.0%)", "Requests 0"} <= set(lines)


def test_eval_checks_every_case_before_any_request(server, flags, tmp_path):
    path = write_lines(tmp_path / "cases.jsonl", {"question": "q", "expect": RIGHT}, {"question": "q"})
    done = pot("eval", path, *flags)
    assert (done.returncode, server.requests) == (2, [])
    assert "Case 2" in done.stderr


DOLLARS = AnswerUnit("$", "thousand")
ONE = Answer("ok", kind="number", value=Decimal("1500.004"), unit=DOLLARS)
ROWS = Answer("ok", kind="table", value=(("A", Decimal(1)), ("B", Decimal(2))))


@pytest.mark.parametrize(
    ("answer", "expect", "verdict"),
    [
        (ONE, {"type": "number", "value": "1500004", "currency": "USD"}, "right"),
        (ONE, {"type": "number", "value": "1500004", "currency": "EUR"}, "wrong"),
        (ONE, {"type": "number", "value": "1.5", "scale": "million"}, "wrong"),
        (ONE, {"type": "number", "value": "1.5", "scale": "million", "tolerance": "1e-5"}, "right"),
        (ONE, {"type": "number", "value": "1500", "loose": True, "places": 2}, "right"),
        (ONE, {"type": "decline"}, "wrong"),
        (ROWS, {"type": "table", "value": {"b": "2", "a": "1"}}, "right"),
        (ROWS, {"type": "table", "value": {"a": "2", "b": "1"}}, "wrong"),
        (ROWS, {"type": "list", "value": ["A", "B"]}, "right"),
        (ROWS, {"type": "list", "value": ["B", "A"]}, "wrong"),
        (ROWS, {"type": "list", "value": ["2", "1"], "loose": True}, "right"),
        (Answer("ok", kind="bool", value=False), {"type": "bool", "value": False}, "right"),
        (Answer("review"), {"type": "text", "value": "A"}, "declined"),
    ],
)
def test_an_answer_against_its_expectation(answer, expect, verdict):
    assert Expectation.read(expect).judge(answer) == verdict
