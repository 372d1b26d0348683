"""Ask a spreadsheet a question, and get an exact answer with its trace.

Only the names in `__all__` are public. They load on first use, so that commands start quickly.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pot_engine.api.ask import ask
    from pot_engine.api.recompute import recompute
    from pot_engine.api.run import run
    from pot_engine.api.script import run_script
    from pot_engine.errors import PotError
    from pot_engine.explain.answer import Answer
    from pot_engine.settings import Settings

__all__ = ["Answer", "PotError", "Settings", "ask", "recompute", "run", "run_script"]

_HOMES = {
    "Answer": "explain.answer",
    "PotError": "errors",
    "Settings": "settings",
    "ask": "api.ask",
    "recompute": "api.recompute",
    "run": "api.run",
    "run_script": "api.script",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return list(__all__)
