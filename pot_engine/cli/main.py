"""The entry point: it lists the commands, and turns every failure into one line and an exit code."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from pot_engine.cli import addin, ask, batch, doctor, dry_run, eval, inspect, recompute, run, show
from pot_engine.cli.exits import BAD_CALL, FAILED
from pot_engine.errors import PotError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("ask")(dry_run.offered(ask.ask, dry_run.ask))
app.command("batch")(dry_run.offered(batch.batch, dry_run.batch))
app.command("inspect")(inspect.inspect)
app.command("run")(run.run)
app.command("recompute")(recompute.recompute)
app.command("show")(show.show)
app.command("eval")(eval.evaluate)
app.command("doctor")(doctor.doctor)
app.add_typer(addin.app, name="addin")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pot-ask {version('pot-ask')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Ask a spreadsheet a question, and get an exact answer with its trace."""


def main() -> None:
    # A sheet is millions of objects in no cycle. Walking them often, and again at exit, is wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # A console that is not UTF-8 must not lose the answer over a currency sign.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="pot")
    except PotError as error:
        print(f"pot: {error}", file=sys.stderr)
        sys.exit(BAD_CALL)
    except Exception as error:
        if os.environ.get("POT_TRACEBACK"):
            raise
        print(
            f"pot: failed with {type(error).__name__}: {error} (POT_TRACEBACK=1 shows where)", file=sys.stderr
        )
        sys.exit(FAILED)
