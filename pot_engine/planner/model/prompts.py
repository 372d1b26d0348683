"""The messages that a model is sent. Their wording lives in the folder named after `VERSION`.

A prompt depends only on the question, the tables and the settings, and its system part only on the
settings, so an endpoint can cache that part. Remembered programs are filed under the version:
raise it when a change of wording should make them be planned again.
"""

from __future__ import annotations

import hashlib
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from pot_engine.errors import PotError
from pot_engine.planner.model.showing import show_tables
from pot_engine.planner.model.tokens import defuse
from pot_engine.runtime.data import Table
from pot_engine.settings import Settings

VERSION = 1
EXEMPLARS_VERSION = 1

Message = dict[str, str]
Messages = tuple[Message, ...]


class Prompts:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._repairs = tomllib.loads(_text("repairs.toml"))
        own = _own_exemplars(settings.exemplars) if settings.exemplars else []
        shown = [*([] if settings.zero_shot else stock_exemplars()), *own]
        examples = [f"Question: {question}\n{_fenced(program)}" for question, program in shown]
        heading = ["# Examples, about other tables"] if examples else []
        self._system = "\n\n".join([_text("system.md"), *heading, *examples])
        self.version = f"{VERSION}-{hashlib.sha256(self._system.encode()).hexdigest()[:8]}"

    def subject(self, question: str, tables: Sequence[Table]) -> str:
        """The tables and the question, as far as the settings share them."""
        if not tables:
            return f"There is no table.\n\nQuestion: {question}"
        settings = self._settings
        shown = show_tables(tables, question, settings.table_tokens, values=settings.share == "all")
        return f"{_as_data(shown)}\n\nQuestion: {question}"

    def program(self, subject: str) -> Messages:
        return _exchange(self._system, subject)

    def repair(self, earlier: Messages, program: str, guard: str, cause: str | None, line: int) -> Messages:
        """Continue `earlier` with a rejected program. Without `cause`, the guard's general one is given."""
        wording = self._repairs[guard]
        where = f" at line {line}" if line else ""
        why = f" {wording['cause']}" if cause is None else f"\n{_as_data(cause)}"
        request = f"That was rejected{where}:{why}\n{wording['advice']} {self._repairs['closing']}"
        reply = _fenced(program) if program else "(no program)"
        return (*earlier, {"role": "assistant", "content": reply}, {"role": "user", "content": request})

    def window(self, subject: str) -> Messages:
        return _exchange(_text("sanity.md"), subject)

    def prose(self, subject: str) -> Messages:
        return _exchange(_text("prose.md"), subject)

    def explanation(self, question: str, working: str) -> Messages:
        return _exchange(_text("explain.md"), f"{_as_data(working)}\n\nQuestion: {question}")


def stock_exemplars() -> list[tuple[str, str]]:
    """Each exemplar's question and program."""
    return _exemplars(_text("exemplars.toml"))


def _own_exemplars(path: Path) -> list[tuple[str, str]]:
    try:
        return _exemplars(path.read_text("utf-8-sig"))
    except OSError as error:
        raise PotError(f"The exemplars in {path} cannot be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise PotError(
            f"{path} is not a file of exemplars. It must be TOML with version = {EXEMPLARS_VERSION}, "
            "and a question and a program under each [[exemplar]]."
        ) from None


def _exemplars(text: str) -> list[tuple[str, str]]:
    stored = tomllib.loads(text)
    if stored.get("version", EXEMPLARS_VERSION) != EXEMPLARS_VERSION:
        raise ValueError("unknown version")
    return [(one["question"].strip(), one["program"].strip()) for one in stored["exemplar"]]


def _text(name: str) -> str:
    return files(__package__).joinpath(f"v{VERSION}").joinpath(name).read_text("utf-8").strip()


def _exchange(system: str, user: str) -> Messages:
    return {"role": "system", "content": system}, {"role": "user", "content": user}


def _fenced(program: str) -> str:
    return f"```python\n{program.strip()}\n```"


def _as_data(text: str) -> str:
    return f"<data>\n{defuse(text)}\n</data>"
