"""The planner flags, which every command that plans takes alike."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from pot_engine.settings import load_settings


def _flag(kind: type, name: str, text: str) -> Any:
    return Annotated[
        kind | None, typer.Option(name, help=text, show_default=False, rich_help_panel="Planner")
    ]


# Each flag is named after its setting, and is None unless it is given.
PLANNER_FLAGS: dict[str, Any] = {
    "model": _flag(str, "--model", "Plan with this model. Without one, nothing leaves the machine."),
    "base_url": _flag(str, "--base-url", "The model's OpenAI-compatible endpoint."),
    "stronger_model": _flag(str, "--stronger-model", "Try this model before an answer goes under review."),
    "votes": _flag(int, "--votes", "Ask for this many programs, and take the majority. Default: 1."),
    "repairs": _flag(int, "--repairs", "How often a faulty program goes back to the model. Default: 2."),
    "sanity": _flag(bool, "--sanity/--no-sanity", "Check the result against an estimate. Default: on."),
    "share": _flag(str, "--share", "What the model sees: all, or schema for no cell values. Default: all."),
    "explain": _flag(bool, "--explain", "Have the model put the trace into words."),
    "fresh": _flag(bool, "--fresh", "Plan again, even if a program is remembered."),
    "max_requests": _flag(int, "--max-requests", "The most requests that this run may send."),
}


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
    run.__signature__ = inspect.Signature(sorted([*own, *added], key=lambda p: p.kind))  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return run
