"""`pot eval`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from pot_engine.cli.options import with_settings
from pot_engine.errors import PotError
from pot_engine.settings import Settings

_COSTS = ("requests", "prompt_tokens", "completion_tokens", "median_seconds", "slowest_seconds")


@with_settings
def eval(
    cases: Annotated[Path, typer.Argument(metavar="CASES.jsonl", help="Jobs, each with what to `expect`.")],
    *,
    baseline: Annotated[
        str | None, typer.Option(metavar="cot", help="Also measure the same model reasoning in prose.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    settings: Settings,
) -> None:
    """Measure a planner on questions whose answers you know."""
    from pot_engine.api.evaluation import run

    if baseline not in (None, "cot"):
        raise PotError(f"There is no baseline {baseline!r}. The only one is cot.")
    report = run.evaluate(cases, settings, baseline=baseline is not None, progress=_progress)
    if as_json:
        print(json.dumps(report))
    else:
        _show(report)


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
