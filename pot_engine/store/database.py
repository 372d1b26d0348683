"""Opening a SQLite file that several processes share and that later versions will change.

A file's layout is a numbered list of migrations, and `PRAGMA user_version` counts those applied.
Released migrations are never edited: a change is a new one at the end of the list.
"""

from __future__ import annotations

import logging
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from pot_engine.errors import PotError

_log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 30.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def open_database(path: Path, migrations: Sequence[str], *, suspect: bool = False) -> sqlite3.Connection:
    """Open or create the file, and bring it up to date. Each migration is a SQL script.

    The connection commits each statement by itself; `transaction` groups several. It may be used
    from any thread, by one at a time. A damaged file is renamed, with a warning, and a new one is
    begun. Damage past the first page is looked for only in a `suspect` file, as that reads it all.
    Raises PotError if the file cannot be opened or comes from a newer version.
    """
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            if not suspect:
                return _open(path, migrations)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        return _replace_damaged(path, migrations)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        raise PotError(f"Cannot open {path}: {cause}. Set POT_HOME to a folder you can write to.") from None


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Take the write lock before reading, so that what is read is still true when it is written."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in _DAMAGE


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _open(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        if _version(connection, path, migrations) < len(migrations):
            _migrate(connection, path, migrations)
        # With a write-ahead log this cannot damage the file, and saves a disk flush for each row.
        connection.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        connection.close()
        raise
    return connection


def _version(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> int:
    connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise PotError(
            f"{path} was written by a newer pot-ask (format {version}; this one reads up to "
            f"{len(migrations)}). Upgrade pot-ask, or set POT_HOME to another folder."
        )
    return version


def _migrate(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> None:
    _use_write_ahead_log(connection)
    with transaction(connection):
        # Another process may have migrated while this one waited for the lock.
        for script in migrations[_version(connection, path, migrations) :]:
            for statement in _statements(script):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(migrations)}")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this change needs, so the waiting is done here."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _statements(script: str) -> Iterator[str]:
    """Split a script, because `executescript` would commit the transaction that it runs in."""
    pending = ""
    for piece in script.split(";"):
        pending += piece + ";"
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
    yield pending


def _replace_damaged(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    from filelock import FileLock

    with FileLock(f"{path}.lock", timeout=_PATIENCE_SECONDS):
        try:
            # Another process may have replaced it while this one waited.
            with closing(_open(path, migrations)) as connection:
                if connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
                    return _open(path, migrations)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        aside = f"{path}.damaged-{time.time_ns()}"
        for suffix in ("-wal", "-shm", ""):
            if (part := Path(f"{path}{suffix}")).exists():
                part.rename(f"{aside}{suffix}")
        _log.warning("%s is damaged. It is kept as %s, and a new one is begun.", path, aside)
        return _open(path, migrations)
