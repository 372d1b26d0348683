from contextlib import closing

import pytest

from pot_engine.errors import PotError
from pot_engine.store.database import open_database

FIRST = "CREATE TABLE t (a); INSERT INTO t VALUES ('x;y');"
SECOND = "ALTER TABLE t ADD COLUMN b DEFAULT 2"


def rows(path, *migrations):
    with closing(open_database(path, migrations)) as connection:
        return connection.execute("SELECT * FROM t").fetchall()


def test_each_migration_runs_once(tmp_path):
    path = tmp_path / "new" / "a.sqlite"
    assert rows(path, FIRST) == rows(path, FIRST) == [("x;y",)]
    assert rows(path, FIRST, SECOND) == [("x;y", 2)]


def test_a_newer_file_is_refused_and_kept(tmp_path):
    rows(tmp_path / "a", FIRST, SECOND)
    with pytest.raises(PotError, match="newer pot-ask"):
        rows(tmp_path / "a", FIRST)
    assert rows(tmp_path / "a", FIRST, SECOND) == [("x;y", 2)]


def test_a_failed_migration_leaves_the_file_as_it_was(tmp_path):
    rows(tmp_path / "a", FIRST)
    with pytest.raises(PotError):
        rows(tmp_path / "a", FIRST, "DELETE FROM t; NONSENSE")
    assert rows(tmp_path / "a", FIRST) == [("x;y",)]


def test_a_damaged_file_is_set_aside(tmp_path, caplog):
    (tmp_path / "a").write_bytes(b"junk" * 500)
    assert rows(tmp_path / "a", FIRST) == [("x;y",)]
    (aside,) = tmp_path.glob("a.damaged-*")
    assert aside.read_bytes() == b"junk" * 500
    assert aside.name in caplog.text
