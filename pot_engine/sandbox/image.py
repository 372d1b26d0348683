"""The guest image in the user's cache: named by what it is made of, and built on first use.

A build happens under a lock, in a scratch folder, and ends with one rename. So an interrupted build
leaves no image, and of two processes that start together one builds while the other waits.
"""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pot_engine.errors import PotError
from pot_engine.sandbox.spawn import tool_folder
from pot_engine.settings import Settings

Progress = Callable[[str], None]

TOOLS = ("componentize_py", "wasmtime")
HERE = Path(__file__).absolute().parent
RUNTIME = HERE.parent / "runtime"


def ensure_guest(settings: Settings, progress: Progress | None = None) -> Path:
    """Build the sandbox's image now, unless a sound one is there, and return its path.

    Progress goes to standard error unless `progress` takes it. Raises `PotError` if it cannot be built.
    """
    from pot_engine.sandbox.child.machine import is_intact

    image = find_image(settings, progress)
    return image if is_intact(image) else find_image(settings, progress, refused=identity(image))


def find_image(settings: Settings, progress: Progress | None, refused: tuple[int, ...] = ()) -> Path:
    """The path of the image, which is built if it is missing or is the file with identity `refused`."""
    try:
        sources = read_sources()
        image = private_folder(settings, "guest") / f"{_key(sources)}.image"
        if identity(image) in ((), refused):
            from pot_engine.sandbox.build import build

            build(image, sources, TOOLS, progress or _to_stderr, lambda: identity(image) in ((), refused))
    except OSError as error:
        raise PotError(
            f"The sandbox cannot be set up in {settings.cache}: {error.strerror or error}. "
            "Set POT_CACHE to a folder of your own with 200 MB free."
        ) from error
    with suppress(OSError):  # The time of last use keeps it from being pruned.
        os.utime(image)
    return image


def identity(image: Path) -> tuple[int, ...]:
    """Tells one file at this path from the one that replaces it. Empty if there is none."""
    try:
        status = image.stat()
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_size


def read_sources() -> dict[str, bytes]:
    """Every file that goes into the guest, by its path there."""
    sources = {name: (HERE / "guest" / name).read_bytes() for name in ("app.py", "world.wit")}
    sources["pot_engine/__init__.py"] = b""
    for file in sorted(RUNTIME.rglob("*.py")):
        sources[f"pot_engine/runtime/{file.relative_to(RUNTIME).as_posix()}"] = file.read_bytes()
    return sources


def _key(sources: dict[str, bytes]) -> str:
    recipe = [(HERE / "child" / name).read_bytes() for name in ("builder.py", "machine.py")]
    # These folders' names hold the versions. Asking importlib.metadata would slow every start.
    versions = sorted(found.name for tool in TOOLS for found in tool_folder(tool).glob(f"{tool}-*-info"))
    digest = hashlib.sha256(repr((sys.platform, versions, list(sources))).encode())
    for content in (*recipe, *sources.values()):
        digest.update(b"%d:%b" % (len(content), content))
    return digest.hexdigest()[:24]


def private_folder(settings: Settings, name: str) -> Path:
    """A folder of the cache that holds code, such as an image, so nobody else may be able to write to it."""
    cache = settings.cache.absolute()
    folder = cache / name
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if sys.platform != "win32":
        status = folder.stat()
        if not {cache.stat().st_uid, status.st_uid} <= {os.geteuid(), 0}:
            raise PermissionError("another user owns it")
        if status.st_mode & 0o022:
            raise PermissionError(f"other users can write to {folder}")
    return folder


def _to_stderr(line: str) -> None:
    if sys.stderr:
        print(line, file=sys.stderr, flush=True)
