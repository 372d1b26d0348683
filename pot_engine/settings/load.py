"""Resolve settings: a flag, then a `POT_*` variable, then the user's TOML file, then the default.

Nothing is ever read from a workbook or its folder, because a stranger may have sent those.
"""

from __future__ import annotations

import os
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

from pot_engine.errors import PotError
from pot_engine.settings.model import Settings, default_home

FILE_NAME = "settings.toml"
FORMAT_VERSION = 1
_BOOLEANS = {
    "1": True,
    "true": True,
    "yes": True,
    "on": True,
    "0": False,
    "false": False,
    "no": False,
    "off": False,
}
# Each field's annotation, as written.
_TYPES = {field.name: str(field.type) for field in fields(Settings)}


def load_settings(**flags: Any) -> Settings:
    """A flag that is None was not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    stored = read_file(Path(given.get("home") or default_home()) / FILE_NAME)
    return Settings(**{**stored, **_from_environment(), **given})


def read_file(path: Path) -> dict[str, Any]:
    return parse_file(read_text(path), path)


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, ValueError) as error:
        raise PotError(f"{path} cannot be read: {error}. Mend or delete it.") from None


def parse_file(text: str, path: Path) -> dict[str, Any]:
    try:
        stored = tomllib.loads(text)
    except ValueError as error:
        raise PotError(f"{path} cannot be read: {error}. Mend or delete it.") from None
    if (version := stored.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise PotError(f"{path} is in format {version!r}, which this release does not know. Upgrade pot-ask.")
    for name, value in stored.items():
        if name not in _TYPES or name == "home":
            known = ", ".join(sorted(set(_TYPES) - {"home"}))
            raise PotError(f"{path} names an unknown setting, {name!r}. The settings are {known}.")
        stored[name] = _checked(name, value, path)
    return stored


def _checked(name: str, value: Any, path: Path) -> Any:
    kind = _TYPES[name]
    if kind.startswith("tuple"):
        fits = isinstance(value, list) and all(isinstance(item, str) for item in value)
    elif kind.startswith(("str", "Path")):
        fits = isinstance(value, str)
    else:
        fits = isinstance(value, bool) == kind.startswith("bool") and isinstance(value, int | float)
    if not fits:
        raise PotError(f"In {path}, {value!r} is the wrong kind of value for {name}.")
    if "Path" not in kind:
        return value
    # A relative path must not depend on the current folder, which may be a received workbook's.
    paths = [
        path.parent / Path(item).expanduser() for item in (value if isinstance(value, list) else [value])
    ]
    return tuple(paths) if isinstance(value, list) else paths[0]


def _from_environment() -> dict[str, Any]:
    found = {}
    for name, kind in _TYPES.items():
        variable = f"POT_{name.upper()}"
        if text := os.environ.get(variable, "").strip():
            try:
                found[name] = _parse(text, kind)
            except (ValueError, KeyError):
                raise PotError(
                    f"{variable} is {text!r}, which is the wrong kind of value for {name}."
                ) from None
    return found


def _parse(text: str, kind: str) -> Any:
    if kind.startswith("tuple"):
        return tuple(
            item.strip() for item in text.split(os.pathsep if "Path" in kind else ",") if item.strip()
        )
    if kind.startswith("bool"):
        return _BOOLEANS[text.lower()]
    if kind.startswith("int"):
        return int(text)
    return float(text) if kind.startswith("float") else text
