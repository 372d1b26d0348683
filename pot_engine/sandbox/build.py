"""Build an image under a lock, and clear away what earlier builds left."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pot_engine.errors import PotError
from pot_engine.sandbox.spawn import last_line, spawn
from pot_engine.sandbox.waiting import wait_for

HOUR = 3600
LOCK_WAIT = HOUR / 4
# An image unused for a month goes. So does one unused for an hour, once this many newer ones exist.
KEPT_IMAGES = 3
UNUSED_LIMIT = 30 * 24 * HOUR


def build(
    image: Path,
    sources: Mapping[str, bytes],
    tools: Iterable[str],
    progress: Callable[[str], None],
    needed: Callable[[], bool],
) -> None:
    """Make `image`, if it is still `needed` once the lock is ours."""
    lock = FileLock(image.parent / "build.lock")
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            progress("Waiting for another process that is building the sandbox...")
            lock.acquire(timeout=LOCK_WAIT)
    except Timeout:
        raise PotError(f"Another process has held {lock.lock_file} too long. End it, then retry.") from None
    try:
        if needed():
            progress(
                "The sandbox's image is damaged or was made for another machine. Building it again..."
                if image.exists()
                else "Building the sandbox. This happens once, and takes about 20 seconds..."
            )
            prune(image.parent)
            _make(image, sources, tools)
            progress("The sandbox is ready.")
    finally:
        lock.release()


def _make(image: Path, sources: Mapping[str, bytes], tools: Iterable[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=image.parent, ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        for path, content in sources.items():
            file = scratch / "sources" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        _run_builder(scratch, tools)
        with (scratch / "image").open("rb+") as built:
            os.fsync(built.fileno())
        (scratch / "image").replace(image)


def _run_builder(scratch: Path, tools: Iterable[str]) -> None:
    with spawn("builder", scratch, tools) as builder:
        assert builder.stderr is not None
        try:
            complaint = wait_for(builder.stderr.read, LOCK_WAIT)
            code = builder.wait()
        finally:
            builder.kill()
    if code:
        raise PotError(
            f"The sandbox could not be built: {last_line(complaint) or f'exit code {code}'}. "
            f"Check that the disk of {scratch.parent} has 200 MB free, or install pot-ask again."
        )


def prune(folder: Path) -> None:
    """Call with the lock held: no build is running then, so every scratch folder is a leftover."""
    for scratch in folder.glob("scratch-*"):
        shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        unused = sorted((time.time() - image.stat().st_mtime, image) for image in folder.glob("*.image"))
        for rank, (seconds, image) in enumerate(unused):
            if seconds > (UNUSED_LIMIT if rank < KEPT_IMAGES else HOUR):
                image.unlink()
