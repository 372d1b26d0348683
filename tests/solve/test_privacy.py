"""Canaries are planted wherever a sheet can hold a value, and every request is searched for them."""

import json
import re

import pytest

from tests.model_fixtures import inputs_of

LEDGER = [
    ["Canary Holdings, rate 7.31%"],
    [],
    ["Vendor", "Date", "Memo", "Amount (USD)", "Hours"],
    *([f"Canary {n % 2}", "2031-07-19", f"canary memo {n}", 73191 + n, 4] for n in range(6)),
]
STATEMENT = [
    ["Canary Holdings, USD thousands"],
    ["", "2023", "2024", "Comment"],
    ["Revenue", 73191, 73192, "canary"],
    ["Rent", 73101, 73150, "canary too"],
    ["Margin", "7.31%", "7.319%", ""],
]
CANARIES = re.compile(r"(?i)canary|731\d\d|73,1|7\.31|0\.0731|2031")
LEAKY = {
    "ledger": [
        'result = table.where("Vendor", "==", "Nobody").count()',
        'result = table.row("Nobody")["Hours"]',
        'raise ValueError(table[0]["Memo"])',
        'assert False, str(table.sum("Amount (USD)")) + table[0]["Vendor"]',
        'result = {}[table[0]["Memo"]]',
        'result = table[0]["Amount (USD)"] + amount(1, "EUR")',
        'result = table.where("Date", "between", period(2020)).count()',
        'result = table.sum("Amount (USD)")',
    ],
    "statement": [
        """raise ValueError(f"{table.cell('Revenue', '2024')} {table.figure(len(tables))}")""",
        'result = table.cell("Revenue", "2024") * 0',
        'result = table.cell("Revenue", "2024")',
    ],
}


def converse(server, engine, shape, share):
    server.says(*LEAKY[shape], sanity='{"low": 1}', explain="Fine.")
    inputs = inputs_of(LEDGER if shape == "ledger" else STATEMENT, ["Canary note: 73177"])
    assert inputs.tables[0].shape == shape
    made = engine(share=share, repairs=10, sanity=True, explain=True)
    assert made.answer("the usual figure", inputs).answer.status == "ok"
    return [json.dumps(request) for request in server.requests]


@pytest.mark.parametrize(("shape", "shared"), [("ledger", "Amount"), ("statement", "Margin")])
def test_schema_sends_no_value_in_any_message(server, engine, shape, shared):
    requests = converse(server, engine, shape, "schema")
    assert len(requests) == len(server.sent()) == len(LEAKY[shape])
    assert [found for request in requests for found in CANARIES.findall(request)] == []
    assert shared in server.sent()[0]["messages"][1]["content"]


def test_the_canaries_do_show_when_values_are_shared(server, engine):
    assert CANARIES.search(converse(server, engine, "ledger", "all")[0])
    assert CANARIES.search(server.sent()[1]["messages"][-1]["content"])
