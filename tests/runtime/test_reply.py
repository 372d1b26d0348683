import copy
import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pot_engine.explain import explain
from pot_engine.runtime.execute import run_request
from pot_engine.runtime.graph import Failure, Graph
from pot_engine.runtime.reply import decode_reply
from pot_engine.runtime.wire import encode_request
from tests.runtime.sheets import LEDGER

PROGRAM = """
groups = {k: v.sum('Amount') for k, v in table.group('Category').items()}
result = {largest(groups): round(table.cell('A1', 'Amount') / table.sum('Amount'), 2)}
"""


def reply(program=PROGRAM, **more):
    return run_request(
        encode_request(program, [LEDGER], today=date(2025, 1, 1), precision=50, modules=(), **more)
    )


HONEST = json.loads(reply())


def paths(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from paths(data[key], (*path, key))


def test_an_honest_reply_is_a_graph():
    assert isinstance(decode_reply(json.dumps(HONEST), [LEDGER]), Graph)


@pytest.mark.parametrize("text", ["", "null", "[]", "{}", '{"failure": ["ok", "", 0, ""]}', "[" * 100_000])
def test_a_malformed_reply_is_a_failure(text):
    assert decode_reply(text, [LEDGER]).kind == "sandbox"


@settings(max_examples=400)
@given(
    st.sampled_from(list(paths(HONEST))[1:]),
    st.sampled_from(
        [
            None,
            -1,
            0,
            1,
            3,
            10**6,
            1.5,
            True,
            "",
            "nNaN",
            "n1e999999",
            "n2",
            "tx",
            "cell",
            "add",
            "pick",
            "sum",
            [],
            [0],
            {},
        ]
    ),
)
def test_a_damaged_reply_is_refused_or_can_be_explained(path, damage):
    data = inner = copy.deepcopy(HONEST)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = damage
    outcome = decode_reply(json.dumps(data), [LEDGER])
    if isinstance(outcome, Failure):
        assert outcome.kind == "sandbox"
    else:
        assert json.dumps(explain(outcome, [LEDGER], home_sheet="Sheet1").to_dict())


def test_using_a_column_that_was_not_sent_says_so():
    text = reply("result = table.sum('Amount')", columns=lambda table, column: column == 0)
    assert decode_reply(text, [LEDGER]).kind == "unsent"
