"""`pot eval`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from pot_engine.cli.exits import OK
from pot_engine.cli.options import add_json, add_planner_flags, settings_from
from pot_engine.errors import PotError

_COSTS = ("requests", "prompt_tokens", "completion_tokens", "median_seconds", "slowest_seconds")


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("cases", type=Path, metavar="CASES.jsonl", help="Jobs, each with what to `expect`.")
    parser.add_argument("--baseline", metavar="cot", help="Also measure the same model reasoning in prose.")
    add_json(parser, "Print the report as JSON.")
    add_planner_flags(parser)


def run(given: Namespace) -> int:
    from pot_engine.api.evaluation.run import evaluate

    settings = settings_from(given)
    if given.baseline not in (None, "cot"):
        raise PotError(f"There is no baseline {given.baseline!r}. The only one is cot.")
    report = evaluate(given.cases, settings, baseline=given.baseline is not None, progress=_progress)
    if given.json:
        print(json.dumps(report))
    else:
        _show(report)
    return OK


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done} of {total} cases", end="\n" * (done == total), file=sys.stderr, flush=True)


def _show(report: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from pot_engine.cli.terminal import plain

    console, methods = Console(highlight=False), report["methods"]
    for name, method in methods.items():
        for miss in method["misses"]:
            console.print(
                plain(f"{miss['verdict']} ({name}) {miss['id']}: {miss['outcome']}"), soft_wrap=True
            )
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(plain(report["planner"]))
    for name in methods:
        table.add_column(name, justify="right")
    columns = [_lines(method) for method in methods.values()]
    for label in columns[0]:
        table.add_row(plain(label), *(column.get(label, "") for column in columns))
    console.print(table)


def _lines(method: dict[str, Any]) -> dict[str, str]:
    from pot_engine.api.evaluation.tally import VERDICTS

    def share(count: int, cases: int) -> str:
        return f"{count:,} ({count / cases:.1%})"

    return {
        "Cases": f"{method['cases']:,}",
        **{verdict.capitalize(): share(method[verdict], method["cases"]) for verdict in VERDICTS},
        **{f"Right: {name}": share(one["right"], one["cases"]) for name, one in method["levels"].items()},
        **{f"Failed in {stage}": f"{count:,}" for stage, count in method["failures"].items()},
        **{f"Guard fired: {guard}": f"{count:,}" for guard, count in method["guards"].items()},
        **{name.replace("_", " ").capitalize(): f"{method[name]:,}" for name in _COSTS},
    }
