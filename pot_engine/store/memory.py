"""Remembered programs, and the parameters that each endpoint rejects.

Memory only saves requests. If its file cannot be used, questions are still answered, after one
warning. Nothing read from it is trusted: a remembered program is run and checked like a new one.
"""

from __future__ import annotations

import hashlib
import json
import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pot_engine.errors import PotError
from pot_engine.store.database import open_database

FILE_NAME = "memory.sqlite"
MOST_PROGRAMS = 20_000
_MIGRATIONS = (
    """
    CREATE TABLE programs (
        key TEXT PRIMARY KEY, program TEXT NOT NULL, planner TEXT NOT NULL,
        votes INTEGER NOT NULL, filtered TEXT NOT NULL, stored REAL NOT NULL
    );
    CREATE TABLE rejected_parameters (
        endpoint TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (endpoint, name)
    );
    """,
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Remembered:
    """`filtered` has, for each column that the program filters on, digests of the values it then held."""

    program: str
    planner: str
    votes: int
    filtered: Mapping[str, frozenset[str]]


class Memory:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._warned = False

    def recall(self, key: str) -> Remembered | None:
        rows = self._execute("SELECT program, planner, votes, filtered FROM programs WHERE key = ?", key)
        try:
            program, planner, votes, filtered = rows[0]
            columns = {name: frozenset(digests) for name, digests in json.loads(filtered).items()}
            return Remembered(str(program), str(planner), int(votes), columns)
        except (IndexError, ValueError, TypeError, AttributeError):
            return None

    def keep(self, key: str, entry: Remembered) -> None:
        filtered = json.dumps({name: sorted(digests) for name, digests in entry.filtered.items()})
        row = (key, entry.program, entry.planner, entry.votes, filtered, time.time())
        self._execute("REPLACE INTO programs VALUES (?, ?, ?, ?, ?, ?)", *row)
        self._execute(
            "DELETE FROM programs WHERE rowid <= (SELECT max(rowid) FROM programs) - ?", MOST_PROGRAMS
        )

    def forget(self, key: str) -> None:
        self._execute("DELETE FROM programs WHERE key = ?", key)

    def rejected_parameters(self, endpoint: str) -> set[str]:
        rows = self._execute("SELECT name FROM rejected_parameters WHERE endpoint = ?", _digest(endpoint))
        return {name for (name,) in rows}

    def reject_parameter(self, endpoint: str, name: str) -> None:
        self._execute("REPLACE INTO rejected_parameters VALUES (?, ?)", _digest(endpoint), name)

    @contextmanager
    def planning(self, key: str, patience: float) -> Iterator[None]:
        """Wait for whoever, in any process, is planning the same thing. Past `patience`, go on anyway."""
        from filelock import FileLock

        with ExitStack() as stack:
            with suppress(OSError):
                (folder := self._home / "locks").mkdir(parents=True, exist_ok=True)
                # Lock files are never deleted, so keys share a bounded number of them.
                stack.enter_context(FileLock(folder / key[:3], timeout=patience))
            yield

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                self._connection = self._connection or open_database(self._home / FILE_NAME, _MIGRATIONS)
                return self._connection.execute(statement, values).fetchall()
            except (PotError, sqlite3.Error) as error:
                if not self._warned:
                    _log.warning("Programs cannot be remembered in %s: %s", self._home / FILE_NAME, error)
                self._warned = True
                return []


def _digest(endpoint: str) -> str:
    """An address from the environment may hold a password."""
    return hashlib.sha256(endpoint.encode(errors="replace")).hexdigest()
