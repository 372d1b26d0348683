"""The real `openai` client against a server that fails in each way."""

import json
import time
from decimal import Decimal
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from pot_engine.planner.model import endpoint
from tests.model_fixtures import GOOD, PNL, QUESTION, inputs_of
from tests.model_server import Raw, completion, failure

KEY = "sk-made-up-for-this-test-0123456789"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr(endpoint, "time", SimpleNamespace(sleep=asked.append, monotonic=time.monotonic))
    return asked


def stall(handler):
    handler.server.owner.closing.wait(30)


def trickle(handler):
    handler.send_response(200)
    handler.end_headers()
    while not handler.server.owner.closing.wait(0.02):
        handler.wfile.write(b" ")


def drop(handler):
    return None


def drop_midway(handler):
    handler.send_response(200)
    handler.send_header("Content-Length", "500")
    handler.end_headers()
    handler.wfile.write(b'{"choices": [')


@pytest.mark.parametrize(
    ("response", "requests", "cause"),
    [
        (failure(401, f"Incorrect API key provided: {KEY[:14]}***"), 1, "refused the API key (401)"),
        (failure(429, "slow down"), 3, "rate limit is reached (429)"),
        (failure(429, "slow down", {"Retry-After": 3600}), 1, "Ask again in 3600 s"),
        (failure(429, "pay up", type="insufficient_quota"), 1, "quota is used up"),
        (Raw(429, [{"error": {"code": "insufficient_quota"}}]), 1, "quota is used up"),
        (failure(500, f"line one\nline two {KEY}"), 3, "failed (500: line one line two [key])"),
        (Raw(502, b"<html>Bad gateway</html>"), 3, "failed (502)"),
        (failure(404, "no such model"), 1, "does not serve 'm'"),
        (Raw(307, b"", {"Location": "/elsewhere"}), 1, "Check model and base_url"),
        (failure(400, "exceeds the context size"), 1, "Lower table_tokens"),
        (drop, 3, "connection to 127.0.0.1"),
        (drop_midway, 3, "connection to 127.0.0.1"),
        (Raw(200, b"<html>Sign in</html>", {"Content-Type": "text/html"}), 1, "not a chat completion"),
        (Raw(200, b'{"choices": [{"mess'), 1, "not a chat completion"),
        (Raw(200, {}), 1, "not a chat completion"),
        (Raw(200, []), 1, "not a chat completion"),
        (Raw(200, {"choices": []}), 1, "not a chat completion"),
        (Raw(200, {"choices": [{"message": None}]}), 1, "not a chat completion"),
        (Raw(200, {"choices": [{"message": {"content": 7}}]}), 1, "not a chat completion"),
        (Raw(200, b" " * 4_100_000), 1, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_one_line_and_is_not_remembered(server, ask, monkeypatch, response, requests, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.says(response)
    answer = ask(stronger_model="big")
    assert (answer.status, answer.usage.requests, len(server.requests)) == ("error", requests, requests)
    assert cause in answer.reason and "\n" not in answer.reason
    assert KEY[:14] not in json.dumps(answer.to_dict())
    server.says(GOOD)
    answer = ask()
    assert (answer.value, answer.usage.requests) == (Decimal("0.055"), 1)


@pytest.mark.parametrize("response", [stall, trickle])
def test_a_stall_ends_at_the_timeout_with_no_retry(server, ask, response):
    server.says(response)
    answer = ask(request_timeout=0.3)
    assert (answer.status, answer.usage.requests) == ("error", 1)
    assert answer.reason == "The endpoint timed out after 0.3 s. Ask again, or raise request_timeout."


def test_retry_after_is_obeyed(server, ask, pauses):
    server.says(failure(429, headers={"Retry-After": 7}), failure(503), GOOD)
    answer = ask()
    assert (answer.display, answer.usage.requests, pauses) == ("5.5%", 3, [7, 1])


def test_retry_after_may_be_a_date(server, ask, pauses):
    server.says(failure(429, headers={"Retry-After": formatdate(time.time() + 55, usegmt=True)}), GOOD)
    assert ask().status == "ok"
    assert 1 < pauses[0] <= 55


def test_a_rejected_parameter_is_dropped_and_stays_dropped_after_a_restart(server, ask):
    refusal = failure(400, "Unsupported value", param="temperature")
    server.says(lambda handler: refusal if "temperature" in handler.body else GOOD)
    assert [ask(fresh=True).usage.requests for _ in range(2)] == [2, 1]
    assert [sorted(request) for request in server.requests] == [
        ["messages", "model", "temperature"],
        ["messages", "model"],
        ["messages", "model"],
    ]


def test_the_key_goes_in_the_header_and_nowhere_else(server, engine, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.says(f"# {KEY}\n{GOOD}")
    made = engine()
    solution = made.answer(QUESTION, inputs_of(PNL))
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert solution.answer.status == "ok"
    assert KEY not in repr((solution, made.settings, server.requests))
    assert not any(KEY.encode() in file.read_bytes() for file in made.settings.home.glob("*.*"))


def test_a_key_in_the_environment_sends_nothing(server, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert ask("revenue in 2024", model="").value == 1000
    assert server.requests == []


def test_content_in_parts_and_no_usage(server, ask):
    server.says(Raw(200, {"choices": [{"message": {"content": [{"type": "text", "text": GOOD}]}}]}))
    answer = ask()
    assert (answer.display, answer.usage.prompt_tokens) == ("5.5%", 0)


def test_a_refusal_is_declined_and_not_asked_again(server, ask):
    server.says(completion(None, refusal="No."))
    assert (ask().status, len(server.requests)) == ("declined", 1)


@pytest.mark.parametrize(
    ("cap", "name"), [({"max_requests": 2}, "2 requests"), ({"max_tokens": 200}, "200 tokens")]
)
def test_a_cap_holds_for_the_whole_run(server, engine, cap, name):
    server.says(GOOD)
    made, inputs = engine(fresh=True, **cap), inputs_of(PNL)
    answers = [made.answer(QUESTION, inputs).answer for _ in range(3)]
    assert [(one.status, one.usage.requests) for one in answers] == [("ok", 1), ("ok", 1), ("error", 0)]
    assert f"cap of {name}" in answers[2].reason
    made.begin_run()
    assert made.answer(QUESTION, inputs).answer.status == "ok"
