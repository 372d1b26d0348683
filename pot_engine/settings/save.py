"""Change the user's TOML file. Its other settings and its comments stay as they are."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from pot_engine.errors import PotError
from pot_engine.settings.load import FILE_NAME, FORMAT_VERSION, parse_file, read_text
from pot_engine.settings.model import Settings, default_home


def save_settings(home: Path | None = None, /, **changes: Any) -> Path:
    """Store the changes, and return the file. None takes a setting back to its default.

    Raises `PotError`, and leaves the file alone, if the result would not load.
    """
    from filelock import FileLock

    path = (home or default_home()) / FILE_NAME
    draft = path.with_suffix(".new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock", timeout=10):
            draft.write_text(_changed(path, changes), "utf-8")
            draft.replace(path)
    except OSError as error:
        raise PotError(f"{path} cannot be written: {error.strerror or error}.") from None
    return path


def _changed(path: Path, changes: dict[str, Any]) -> str:
    import tomlkit

    try:
        document = tomlkit.parse(read_text(path))
        document.setdefault("version", FORMAT_VERSION)
        for name, value in changes.items():
            if value is None:
                document.pop(name, None)
            else:
                document[name] = _plain(value)
    except ValueError as error:
        raise PotError(f"{path} cannot be changed: {error}. Mend or delete it.") from None
    text = tomlkit.dumps(document)
    Settings(**parse_file(text, path))
    return text


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return str(Path(value).absolute()) if isinstance(value, os.PathLike) else value
