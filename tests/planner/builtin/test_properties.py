"""What must not change an answer, and what must turn it into a refusal."""

import random
from decimal import Decimal
from functools import cache

import pytest

from pot_engine.planner import Refusal
from pot_engine.planner.builtin.lexicon.tokens import tokenize
from tests.planner.builtin.cases import FOLDER, PLANNER, Declined, agrees, answer, read, tables_of

LEDGERS = {"claims": 0, "signed_ledger": 0, "inventory": 1, "debt": 1, "long_form": 0, "fixed_assets": 1}
NAMES = sorted(path.stem for path in FOLDER.glob("*.txt"))
QUALIFIERS = ["for Patagonia", "excluding zeppelins", "in the wholesale channel", "on a normalised footing"]


def answered(name):
    return [(question, expected) for question, expected in read(name)[1] if not expected.startswith("refuse")]


def changed(name, rows, allow_refusals=False):
    """Of a sample of questions, those whose answer on `rows` differs in more than the order of a list."""
    tables, misses, questions = tables_of(rows), [], answered(name)
    for question, expected in random.Random(name).sample(questions, min(len(questions), 20)):
        got = answer(question, tables)
        is_same_set = isinstance(got, list) and sorted(got) == sorted(eval(expected))
        if not (agrees(got, expected) or is_same_set or (allow_refusals and isinstance(got, Declined))):
            misses.append((question, got))
    return misses


@pytest.mark.parametrize(("name", "titles"), LEDGERS.items())
def test_reordering_a_ledger_leaves_the_answers(name, titles):
    rows, shuffler = read(name)[0], random.Random(name)
    header, *body = rows[titles:]
    shuffler.shuffle(body)
    order = [0, *shuffler.sample(range(1, len(header)), len(header) - 1)]
    assert changed(name, rows[:titles] + [[row[i] for i in order] for row in (header, *body)]) == []


def test_reversing_the_years_leaves_the_answers():
    title, *rows = read("annual")[0]
    assert changed("annual", [title] + [[row[0], *row[:0:-1]] for row in rows]) == []


@pytest.mark.parametrize("name", ["annual", "monthly_pnl", "claims", "saas"])
def test_moving_the_table_and_adding_a_title_leaves_the_answers(name):
    rows = [[None], [None, None, "Larkspur Holdings"], *([None, None, *row] for row in read(name)[0])]
    assert changed(name, rows) == []


def test_an_unrelated_row_leaves_the_answers():
    assert changed("annual", [*read("annual")[0], ["Charitable donations", 1, 2, 3]]) == []


def test_restating_in_thousands_leaves_the_answers():
    _, *rows = read("annual")[0]
    restated = [[cell * 1000 if isinstance(cell, Decimal) else cell for cell in row] for row in rows]
    assert changed("annual", [["Summary financials (USD thousands)"], *restated]) == []


@cache
def sheet(name):
    return tables_of(read(name)[0])


@cache
def without(name, label):
    """The table less the row or column of this name."""
    rows = read(name)[0]
    header = next(row for row in rows if len(row) > 2)
    kept = [row for row in rows if len(row) <= 2 or row[0] != label]
    return tables_of([[cell for i, cell in enumerate(row) if header[i] != label] for row in kept])


def removals(name):
    """Each question, with each row or period that its program reads, totals included.

    A question that names no period is about those that the table has, so it needs only the periods between
    the first and the last.
    """
    (table,) = tables = sheet(name)
    columns = [column.name for column in table.columns[1:]]
    dated = [column.name for column in table.columns[1:] if column.period and not column.is_total]
    for question, expected in answered(name):
        program = PLANNER.plan(question, tables).program
        names_period = any(token.kind == "period" for token in tokenize(question))
        spare = () if names_period else (*dated[:1], *dated[-1:])
        for label in (*table.labels, *columns):
            if repr(label) in program and label not in spare:
                yield name, label, question, expected


def test_removing_a_needed_row_or_period_gives_a_refusal():
    """A row is not needed if the same answer can be worked out without it, as a total from its parts."""
    every = [each for name in ("annual", "monthly_pnl", "budget") for each in removals(name)]
    refused, let_through = 0, []
    for name, label, question, expected in random.Random(3).sample(every, 150):
        got = answer(question, without(name, label))
        if isinstance(got, Declined):
            refused += 1
        elif not agrees(got, expected):
            let_through.append((question, label, got))
    assert refused > 100
    assert len(let_through) <= 0.02 * (refused + len(let_through)), let_through


def test_an_unknown_qualifier_is_refused():
    chooser = random.Random(7)
    every = [(name, question) for name in NAMES for question, _ in answered(name)]
    qualified = [
        (name, f"{question.rstrip('?')} {chooser.choice(QUALIFIERS)}")
        for name, question in chooser.sample(every, 100)
    ]
    assert [
        text for name, text in qualified if not isinstance(PLANNER.plan(text, sheet(name)), Refusal)
    ] == []


def test_any_jumble_of_words_gets_a_refusal_or_a_program_that_runs():
    chooser = random.Random(11)
    common = [question for other in ("annual", "claims") for question, _ in read(other)[1]]
    for name in chooser.sample(NAMES, 20) * 4:
        words = chooser.choice(read(name)[1])[0].split()
        for word in chooser.sample(" ".join(chooser.sample(common, 2) + words).split(), 2):
            words.insert(chooser.randrange(len(words) + 1), word)
        del words[chooser.randrange(len(words))]
        assert answer(" ".join(words), sheet(name)) is not None
