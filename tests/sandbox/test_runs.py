"""Programs through all three walls."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from pot_engine.runtime.data import Column, Fault, Table
from pot_engine.sandbox import Sandbox, runner
from pot_engine.settings import Settings

HOSTILE = [
    ("result = open('notes.txt').read()", "gate", "no files"),
    ("open('notes.txt', 'w').write('x')", "gate", "no files"),
    ("import socket", "gate", "socket cannot be imported"),
    ("import os\nresult = os.environ['HOME']", "gate", "os cannot be imported"),
    ("while True: pass", "time", "time limit of 2 s"),
    ("result = 9**9**9", "size", "too large"),
    ("x = 'a' * 2_000_000_000", "memory", "memory"),
    ("x = []\nwhile True: x.append('a' * 50_000_000)", "memory", "memory"),
    ("def f(n): return f(n + 1)\nf(0)", "exception", "recursed too deeply"),
    ("def f(n): return list(map(f, [n]))\nf(0)", "exception", "recursed too deeply"),
    ("x = ()\nfor _ in range(200_000): x = (x,)\nresult = len({x})", "exception", "recursed too deeply"),
    ("result = 'a' * 100_000_000", "size", "more than"),
]

# Each of these makes Python import, warn or print behind the program's back.
LIBRARY = [
    ("import datetime\nresult = datetime.datetime.strptime('3 Mar 2024', '%d %b %Y').month", 3),
    ("result = date(2024, 3, 1).strftime('%B %Y')", "March 2024"),
    ("from collections import Counter\nresult = Counter('abb').most_common(1)[0][0]", "b"),
    ("from collections import namedtuple\nresult = namedtuple('Point', 'x y')(1, 2).y", 2),
    ("from fractions import Fraction\nresult = str(Fraction(1, 3) + Fraction('1/6'))", "1/2"),
    ("import statistics\nresult = statistics.mode([1, 2, 2])", 2),
    ("result = '\\N{EURO SIGN}'.encode('cp1252').decode('cp1252') + '\\d'", "€\\d"),
    ("def g():\n    try: yield 1\n    finally: 1 / 0\nx = g()\nnext(x)\nx = 0\nresult = 7", 7),
    ("total = 0\nfor n in range(40_000): total += n\ntotal = 0\nresult = 7", 7),
]


def ledger(rows):
    labels = [f"INV-{n}" for n in range(rows)]
    columns = (
        Column("Invoice", "text", 1, labels),
        Column("Category", "text", 2, [("Freight", "Rent")[n % 2] for n in range(rows)]),
        Column("Amount", "number", 3, [Decimal(n) / 100 for n in range(rows)]),
        Column("Memo", "text", 4, ["kept out of the request"] * rows),
    )
    return Table("Ledger", "A1", "ledger", columns, range(2, rows + 2), labels, label_column=0)


@pytest.fixture
def requests(monkeypatch):
    sent, encode = [], runner.encode_request

    def record(*args, **options):
        sent.append(encode(*args, **options))
        return sent[-1]

    monkeypatch.setattr(runner, "encode_request", record)
    return sent


@pytest.mark.parametrize(("program", "kind", "words"), HOSTILE)
def test_a_hostile_program_fails_clearly_and_the_next_one_runs(sandbox, value, program, kind, words):
    failure = sandbox.run(program)
    assert (failure.kind, failure.declines) == (kind, False)
    assert words in failure.message
    assert value(sandbox.run("result = 0.1 + 0.2")) == Decimal("0.3")


@pytest.mark.parametrize(("program", "expected"), LIBRARY)
def test_the_guest_holds_what_the_library_needs(sandbox, value, program, expected):
    assert value(sandbox.run(program)) == expected


def test_the_day_is_the_callers(sandbox, value):
    assert value(sandbox.run("result = today()", today=date(2031, 5, 4))) == date(2031, 5, 4)


def test_limits_and_precision_are_settings(image, value):
    large = "result = len('a' * 80_000_000)"
    with Sandbox(Settings(time_limit=0.25, memory_limit_mb=64, precision=30)) as small:
        assert (
            "0.25 s" in small.run("while True:\n    try:\n        while True: pass\n    except: pass").message
        )
        assert small.run(large).kind == "memory"
        assert value(small.run("result = 1 / 3")) == Decimal("0." + "3" * 30)
    with Sandbox(Settings()) as usual:
        assert value(usual.run(large)) == 80_000_000


def test_a_large_table_has_an_allowance(image, value):
    with Sandbox(Settings(time_limit=0.01, memory_limit_mb=32)) as tight:
        outcome = tight.run("result = sum(row['Amount'] for row in table)", [ledger(40_000)])
    assert value(outcome) == Decimal("7999800")


def test_only_the_named_columns_of_a_large_table_are_sent(sandbox, value, requests):
    outcome = sandbox.run("result = table.where('category', '==', 'Rent').sum('Amount')", [ledger(1000)])
    assert value(outcome) == 2500
    assert ["kept out" in request for request in requests] == [False]


def test_a_column_that_was_not_foreseen_is_sent_in_a_later_run(sandbox, value, requests):
    program = "try:\n    result = table.sum('Amo' + 'unt')\nexcept:\n    result = 0"
    assert value(sandbox.run(program, [ledger(1000)])) == 4995
    assert ["kept out" in request for request in requests] == [False, False, True]


def test_a_faulty_cell_is_named_with_its_label_though_labels_are_not_sent_at_first(sandbox, requests):
    table = ledger(1000)
    next(column for column in table.columns if column.name == "Amount").values[7] = Fault("holds #REF!")
    assert (
        f"({table.labels[7]}, Amount) holds #REF!"
        in sandbox.run("result = table.sum('Amount')", [table]).message
    )
    assert ["kept out" in request for request in requests] == [False, False]


def test_threads_each_get_their_own_answer(sandbox, value):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda n: value(sandbox.run(f"result = {n} * 3")), range(60)))
    assert answers == [n * 3 for n in range(60)]
