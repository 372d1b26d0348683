"""Every setting, with its default and its bounds."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from pot_engine.errors import PotError

SANDBOX_MODULES = ("collections", "datetime", "decimal", "fractions", "itertools", "math", "statistics")


def default_home() -> Path:
    if folder := os.environ.get("POT_HOME"):
        return Path(folder)
    from platformdirs import user_data_path

    return user_data_path("pot-ask", appauthor=False)


def default_cache() -> Path:
    if folder := os.environ.get("POT_CACHE"):
        return Path(folder)
    from platformdirs import user_cache_path

    return user_cache_path("pot-ask", appauthor=False)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How questions are planned and run. `docs/settings.md` describes each field."""

    vocabulary: tuple[Path, ...] = ()
    time_limit: float = 2.0
    memory_limit_mb: int = 256
    precision: int = 50
    allowed_modules: tuple[str, ...] = SANDBOX_MODULES
    home: Path = field(default_factory=default_home)
    cache: Path = field(default_factory=default_cache)

    def __post_init__(self) -> None:
        object.__setattr__(self, "home", Path(self.home))
        object.__setattr__(self, "cache", Path(self.cache))
        object.__setattr__(self, "allowed_modules", tuple(self.allowed_modules))
        object.__setattr__(self, "vocabulary", tuple(map(Path, self.vocabulary)))
        self._within("time_limit", 0.01, 3600)
        self._within("memory_limit_mb", 32, 4000)
        self._within("precision", 28, 1000)
        if unknown := sorted(set(self.allowed_modules) - set(SANDBOX_MODULES)):
            raise PotError(
                f"The sandbox has no module {unknown[0]!r}. Choose from {', '.join(SANDBOX_MODULES)}."
            )

    def _within(self, name: str, low: float, high: float) -> None:
        value = getattr(self, name)
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            raise PotError(f"The setting {name} must be a number from {low} to {high}, not {value!r}.")
