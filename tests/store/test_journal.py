import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from pot_engine.store.journal import Journal, Keys

KEYS = Keys("a.xlsx", "S!E2", "q", "shape", "1", "'one")
WRITER = """
import pathlib, sys
from pot_engine.store.journal import Journal, Keys
journal = Journal(pathlib.Path(sys.argv[1]))
sys.stdin.read()
for number in range(25):
    journal.append([(Keys(*"abcdef"), f"{sys.argv[2]} {number}")])
"""


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(tmp_path)) as opened:
        yield opened


def test_eight_processes_lose_nothing_and_make_one_chain(tmp_path, journal):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, str(n)], stdin=subprocess.PIPE)
        for n in range(8)
    ]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 8
    rows = list(journal.rows())
    assert len({row.record for row in rows}) == 200
    assert all(row.is_intact for row in rows)


def test_rows_cannot_be_changed_and_a_removal_shows(journal):
    journal.append([(KEYS, text) for text in "abc"])
    with closing(sqlite3.connect(journal.path)) as connection:
        for statement in ("DELETE FROM records", "UPDATE records SET record = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                connection.execute(statement)
        connection.executescript("DROP TRIGGER never_deleted; DELETE FROM records WHERE id = 2")
    assert [(row.id, row.is_intact) for row in journal.rows()] == [(1, True), (3, False)]


def test_a_cell_finds_the_record_that_gave_its_value(journal):
    journal.append([(KEYS, "first"), (KEYS._replace(shown="2", reading="'two"), "second")])
    assert journal.origin(KEYS._replace(file="copy.xlsx", cell="S!E9")).record == "first"
    assert journal.origin(KEYS._replace(shown="")).record == "first"
    assert journal.origin(KEYS._replace(shown="", reading="")).record == "second"
    assert journal.origin(KEYS._replace(shown="3")) is None
    assert journal.origin(KEYS._replace(shown="", reading="", file="other.xlsx")) is None
