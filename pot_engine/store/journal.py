"""The journal: every answer given on this machine, in a hash chain that only grows.

Each row's hash covers its own columns and the hash before it. So an edited or removed row shows,
unless all later hashes are forged too, which only a head hash kept elsewhere can reveal.
"""

from __future__ import annotations

import hashlib
import json
import logging
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pot_engine.errors import PotError
from pot_engine.store.database import is_damage, open_database, transaction

_log = logging.getLogger(__name__)

MIGRATIONS = (
    """
    CREATE TABLE records (
        id INTEGER PRIMARY KEY, file TEXT NOT NULL, cell TEXT NOT NULL, question TEXT NOT NULL,
        shape TEXT NOT NULL, shown TEXT NOT NULL, reading TEXT NOT NULL, record TEXT NOT NULL,
        hash TEXT NOT NULL
    );
    CREATE INDEX by_question ON records (question);
    CREATE TRIGGER never_changed BEFORE UPDATE ON records
        BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
    CREATE TRIGGER never_deleted BEFORE DELETE ON records
        BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
    """,
)

_SELECT = """
    SELECT *, coalesce((SELECT hash FROM records AS earlier WHERE earlier.id = records.id - 1), '')
    FROM records
"""
# The value in the cell tells which record gave it. Where a library has dropped that value, the
# reading beside it tells, or else the very place.
_GAVE_THE_VALUE = """
    WHERE question = :question AND cell != '' AND shown != '' AND CASE
        WHEN :shown != '' THEN shown = :shown AND (shape = :shape OR cell = :cell)
        ELSE reading = :reading AND (shape = :shape OR cell = :cell)
            OR file = :file AND cell = :cell END
    ORDER BY reading = :reading DESC, cell = :cell DESC,
        file = :file DESC, shape = :shape DESC, id DESC LIMIT 1
"""


class Keys(NamedTuple):
    """What a record is found by. `shown` is the value in its cell and `reading` the next, if any."""

    file: str
    cell: str
    question: str
    shape: str
    shown: str
    reading: str


class Row(NamedTuple):
    id: int
    file: str
    record: str
    hash: str
    is_intact: bool


class Journal:
    """Opens its file on first use."""

    def __init__(self, home: Path) -> None:
        self.path = home / "journal.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()
        self._has_warned = False

    def append(self, records: Sequence[tuple[Keys, str]]) -> None:
        """An answer is worth more than its record, so a journal that cannot be written only warns."""
        if not records:
            return
        with self._or_warn(), self._opened() as connection:
            try:
                self._insert(connection, records)
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                self.close()
                self._connection = open_database(self.path, MIGRATIONS, suspect=True)
                self._insert(self._connection, records)

    @staticmethod
    def _insert(connection: sqlite3.Connection, records: Sequence[tuple[Keys, str]]) -> None:
        with transaction(connection):
            last = connection.execute("SELECT id, hash FROM records ORDER BY id DESC LIMIT 1").fetchone()
            number, head = last or (0, "")
            for keys, record in records:
                number += 1
                fields = (number, *map(_storable, keys), record)
                head = _link(head, fields)
                connection.execute(f"INSERT INTO records VALUES ({'?, ' * len(fields)}?)", (*fields, head))

    def origin(self, keys: Keys) -> Row | None:
        """The latest record that gave a cell its value."""
        wanted = dict(zip(Keys._fields, map(_storable, keys), strict=True))
        with self._or_warn():
            rows = list(self._select(_GAVE_THE_VALUE, wanted))
            return rows[0] if rows and rows[0].is_intact else None
        return None

    def get(self, number: int) -> Row | None:
        rows = list(self._select("WHERE id = :id", {"id": number})) if number.bit_length() < 63 else []
        return rows[0] if rows else None

    def rows(self) -> Iterator[Row]:
        return self._select("ORDER BY id", {})

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _select(self, clause: str, values: dict[str, str] | dict[str, int]) -> Iterator[Row]:
        if not self.path.exists():
            return
        with self._opened() as connection:
            for *fields, stated, before in connection.execute(_SELECT + clause, values):
                yield Row(fields[0], str(fields[1]), str(fields[-1]), stated, stated == _link(before, fields))

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._connection = self._connection or open_database(self.path, MIGRATIONS)
            try:
                yield self._connection
            except sqlite3.Error as error:
                raise PotError(f"Cannot use {self.path}: {error}. Move it, or set POT_HOME.") from None

    @contextmanager
    def _or_warn(self) -> Iterator[None]:
        try:
            yield
        except (PotError, OSError) as error:
            if not self._has_warned:
                _log.warning("Answers are not being recorded in the journal. %s", error)
            self._has_warned = True


def _storable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def _link(before: str, fields: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps([before, *fields], default=repr).encode()).hexdigest()
