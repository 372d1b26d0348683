"""Finding the plain cues of cues.toml in a text."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pot_engine.planner.builtin.checks.evidence import Evidence

Check = Callable[["Evidence"], Iterator[str]]


@dataclass(frozen=True, eq=False)
class Cued:
    """A check that is run only on a question with a word that fits `word`."""

    word: str
    check: Check

    def __call__(self, seen: Evidence) -> Iterator[str]:
        return self.check(seen)


def cued(word: str) -> Callable[[Check], Check]:
    return partial(Cued, word)


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))


@cache
def cues(section: str) -> dict[str, str]:
    """Each pattern of a section of cues.toml."""
    return {name: "|".join(patterns) for name, patterns in _cues()[section].items()}


@lru_cache(maxsize=4000)
def find(pattern: str, text: str) -> str:
    """The first whole words of `text` that fit `pattern`, in which `<name>` is any cue of that name."""
    found = compiled(pattern).search(text)
    return found[0] if found else ""


@lru_cache(maxsize=1000)
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{_spelled(pattern)})(?![^\W_])", re.I)


def _spelled(pattern: str) -> str:
    return re.sub(r"<([a-z_]+)>", lambda name: f"(?:{_spelled('|'.join(_cues()[name[1]]))})", pattern)
