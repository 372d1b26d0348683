"""The flags that several commands take alike."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from pot_engine.settings import Settings, load_settings

_TEXT: dict[str, Any] = {}
_NUMBER = {"type": int, "metavar": "N"}
_SWITCH = {"action": "store_true"}

# Each flag is named after its setting, and is None unless it is given.
_PLANNER_FLAGS: dict[str, tuple[dict[str, Any], str]] = {
    "model": (_TEXT, "Plan with this model. Without one, nothing leaves the machine."),
    "base_url": ({"metavar": "URL"}, "The model's OpenAI-compatible endpoint."),
    "stronger_model": ({"metavar": "MODEL"}, "Try this model before an answer goes under review."),
    "votes": (_NUMBER, "Ask for this many programs, and take the majority. Default: 1."),
    "repairs": (_NUMBER, "How often a faulty program goes back to the model. Default: 2."),
    "sanity": ({"action": BooleanOptionalAction}, "Check the result against an estimate. Default: on."),
    "share": (_TEXT, "What the model sees: all, or schema for no cell values. Default: all."),
    "explain": (_SWITCH, "Have the model put the trace into words."),
    "fresh": (_SWITCH, "Plan again, even if a program is remembered."),
    "max_requests": (_NUMBER, "The most requests that this run may send."),
}


def add_planner_flags(parser: ArgumentParser, *, dry_run: bool = False) -> None:
    group = parser.add_argument_group("planner")
    for name, (kind, text) in _PLANNER_FLAGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", default=None, help=text, **kind)
    if dry_run:
        group.add_argument(
            "--dry-run", action="store_true", help="Print what would be sent, and send nothing."
        )


def settings_from(given: Namespace) -> Settings:
    return load_settings(**{name: getattr(given, name) for name in _PLANNER_FLAGS})


def add_selection(parser: ArgumentParser) -> None:
    parser.add_argument("--sheet", help="The sheet to look on.")
    parser.add_argument(
        "--range",
        action="append",
        default=[],
        dest="ranges",
        metavar="RANGE",
        help="A1, a defined name or a Table's name. Repeat it for more tables or notes.",
    )


def add_json(parser: ArgumentParser, text: str) -> None:
    parser.add_argument("--json", action="store_true", help=text)
