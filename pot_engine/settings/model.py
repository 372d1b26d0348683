"""Every setting, with its default and its bounds."""

from __future__ import annotations

import os
import re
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

    model: str = ""
    base_url: str = ""
    stronger_model: str = ""
    votes: int = 1
    vote_tolerance: float = 1e-9
    repairs: int = 2
    sanity: bool = True
    share: str = "all"
    explain: bool = False
    fresh: bool = False
    zero_shot: bool = False
    exemplars: Path | None = None
    table_tokens: int = 4000
    request_timeout: float = 120.0
    max_requests: int = 5000
    max_tokens: int = 10_000_000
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
        object.__setattr__(self, "exemplars", Path(self.exemplars) if self.exemplars else None)
        self._check_endpoint()
        for name in ("sanity", "explain", "fresh", "zero_shot"):
            if not isinstance(getattr(self, name), bool):
                raise PotError(f"The setting {name} must be true or false, not {getattr(self, name)!r}.")
        self._within("votes", 1, 25)
        self._within("vote_tolerance", 0, 0.1)
        self._within("repairs", 0, 10)
        self._within("table_tokens", 500, 1_000_000)
        self._within("request_timeout", 0.1, 3600)
        self._within("max_requests", 0, 10**9)
        self._within("max_tokens", 0, 10**12)
        self._within("time_limit", 0.01, 3600)
        self._within("memory_limit_mb", 32, 4000)
        self._within("precision", 28, 1000)
        if unknown := sorted(set(self.allowed_modules) - set(SANDBOX_MODULES)):
            raise PotError(
                f"The sandbox has no module {unknown[0]!r}. Choose from {', '.join(SANDBOX_MODULES)}."
            )

    def _check_endpoint(self) -> None:
        for name in ("model", "base_url", "stronger_model"):
            value = getattr(self, name)
            if not isinstance(value, str | None):
                raise PotError(f"The setting {name} must be text, not {value!r}.")
            object.__setattr__(self, name, (value or "").strip())
        if self.share not in ("all", "schema"):
            raise PotError(f"The setting share must be all or schema, not {self.share!r}.")
        # The address is not quoted back, in case it holds a secret.
        if self.base_url and not re.fullmatch(r"(?i)https?://[^\s/@?#]+(/[^\s?#]*)?", self.base_url):
            raise PotError(
                "The setting base_url must be an address such as http://localhost:11434/v1, "
                "with no password or query. A key belongs in OPENAI_API_KEY."
            )

    def _within(self, name: str, low: float, high: float) -> None:
        value, whole = getattr(self, name), type(self).__annotations__[name] == "int"
        is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
        if not is_number or not low <= value <= high:
            kind = "a whole number" if whole else "a number"
            raise PotError(f"The setting {name} must be {kind} from {low} to {high}, not {value!r}.")
