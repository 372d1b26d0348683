"""What must not change an answer, and what must turn it into a refusal."""

import random
from decimal import Decimal

import pytest

from pot_engine.planner import Refusal
from pot_engine.planner.builtin.lexicon.tokens import tokenize
from tests.planner.builtin.cases import FOLDER, PLANNER, Declined, agrees, answer, read, tables_of

LEDGERS = {"claims": 0, "signed_ledger": 0, "inventory": 1, "debt": 1, "long_form": 0, "fixed_assets": 1}
QUALIFIERS = ["for Patagonia", "excluding zeppelins", "in the wholesale channel", "on a normalised footing"]


def answered(name):
    return [(question, expected) for question, expected in read(name)[1] if not expected.startswith("refuse")]


def changed(name, rows, allow_refusals=False):
    """The questions whose answer on `rows` is not the expected one. The order of a list may differ."""
    tables, misses = tables_of(rows), []
    for question, expected in answered(name):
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


def without(rows, label):
    """The table less the row or column of this name."""
    header = next(row for row in rows if len(row) > 2)
    kept = [row for row in rows if len(row) <= 2 or row[0] != label]
    return tables_of([[cell for i, cell in enumerate(row) if header[i] != label] for row in kept])


def removals(name):
    """Each question with a table that lacks one row or period that it needs.

    A total, such as gross profit or YTD, is not needed while its parts remain. A question that names no
    period is about those that the table has, so it needs only the periods between the first and the last.
    """
    rows, (table,) = read(name)[0], tables_of(read(name)[0])
    lines = [label for row, label in enumerate(table.labels) if row not in table.totals]
    columns = [column.name for column in table.columns[1:] if column.name != "YTD"]
    smaller = {label: without(rows, label) for label in (*lines, *columns)}
    for question, _ in answered(name):
        program = PLANNER.plan(question, [table]).program
        names_period = any(token.kind == "period" for token in tokenize(question))
        spare = (columns[0], columns[-1]) if table.columns[1].period and not names_period else ()
        for label, tables in smaller.items():
            if repr(label) in program and label not in spare:
                yield question, label, tables


def test_removing_a_needed_row_or_period_gives_a_refusal():
    tried = [each for name in ("annual", "monthly_pnl", "budget") for each in removals(name)]
    answers = [(question, label, answer(question, tables)) for question, label, tables in tried]
    let_through = [each for each in answers if not isinstance(each[2], Declined)]
    assert len(tried) > 300
    assert len(let_through) <= 0.02 * len(tried), let_through


def test_an_unknown_qualifier_is_refused():
    chooser, let_through, tried = random.Random(7), [], 0
    for path in sorted(FOLDER.glob("*.txt")):
        tables = tables_of(read(path.stem)[0])
        for question, _ in answered(path.stem):
            qualified = f"{question.rstrip('?')} {chooser.choice(QUALIFIERS)}"
            tried += 1
            if not isinstance(PLANNER.plan(qualified, tables), Refusal):
                let_through.append(qualified)
    assert tried > 300
    assert let_through == []


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.txt")))
def test_any_jumble_of_words_gets_a_refusal_or_a_program_that_runs(name):
    rows, questions = read(name)
    tables, chooser = tables_of(rows), random.Random(name)
    common = [question for other in ("annual", "claims") for question, _ in read(other)[1]]
    for _ in range(50):
        words = chooser.choice(questions)[0].split()
        for word in chooser.sample(" ".join(chooser.sample(common, 2) + words).split(), 2):
            words.insert(chooser.randrange(len(words) + 1), word)
        del words[chooser.randrange(len(words))]
        assert answer(" ".join(words), tables) is not None
