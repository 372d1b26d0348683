"""The planner flags, which every command that plans takes alike."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from pot_engine.settings import load_settings

# Each flag is named after its setting, and is None unless it is given.
PLANNER_FLAGS: dict[str, Any] = {}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the planner flags in place of its `settings` parameter, which they resolve to."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in PLANNER_FLAGS}
        command(settings=load_settings(**flags), **arguments)

    own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != "settings"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in PLANNER_FLAGS.items()
    ]
    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return run
