"""Replaces a file so that it is always wholly old or wholly new, whatever stops the process."""

from __future__ import annotations

import errno
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from pot_engine.errors import PotError


def replace_file(path: Path, write: Callable[[IO[bytes]], None], expected: bytes | None) -> None:
    """Write beside the file, then rename over it, provided that it still holds `expected`."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".pot-{os.urandom(6).hex()}.tmp")
    try:
        _check(target, expected)
        exists = target.exists()
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(temporary, flags, 0o600 if exists else 0o666), "wb") as file:
            write(file)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            _copy_access(target, temporary)
        _check(target, expected)
        temporary.replace(target)
    except OSError as problem:
        raise PotError(f"Cannot write {path}: {_advice(problem)} Nothing was changed.") from problem
    finally:
        with suppress(OSError):
            temporary.unlink()


def _check(target: Path, expected: bytes | None) -> None:
    if expected is not None and (not target.exists() or target.read_bytes() != expected):
        raise PotError(f"{target.name} was changed by someone else since it was read. Run the command again.")
    if not target.exists():
        return
    if not target.is_file():
        raise PotError(f"{target} is a folder or a device. Give the name of a file to write.")
    for program, marker in (("Excel", f"~${target.name}"), ("LibreOffice", f".~lock.{target.name}#")):
        if os.path.lexists(target.with_name(marker)):
            raise PotError(
                f"{target.name} is open in {program}. Close it, or write to another file. "
                f"If it is not open, delete the leftover {marker}."
            )
    if not target.stat().st_mode & stat.S_IWUSR or not os.access(target, os.W_OK):
        raise PotError(f"{target.name} is read-only. Write to another file, or allow changes to it.")


def _copy_access(target: Path, temporary: Path) -> None:
    if hasattr(os, "chown"):
        # Only an administrator may keep another's ownership, but anyone may keep a shared group.
        for owner in (-1, target.stat().st_uid):
            with suppress(OSError):
                os.chown(temporary, owner, target.stat().st_gid)
    with suppress(OSError):  # Some network drives have no permissions to set.
        shutil.copymode(target, temporary)


def _advice(problem: OSError) -> str:
    if problem.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "the disk is full. Free some space, or write elsewhere."
    if isinstance(problem, FileNotFoundError | NotADirectoryError):
        return "its folder does not exist. Create the folder first."
    if isinstance(problem, PermissionError) or problem.errno == errno.EROFS:
        return "its folder is read-only, or another program holds it open. Close it, or write elsewhere."
    return f"{problem.strerror or problem}. Try another place."
