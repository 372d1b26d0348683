"""The entry point: it finds the command, and turns every failure into one line and an exit code.

A command is a module of this folder with `declare(parser)`, which adds its arguments, and `run(given)`,
which returns its exit code. Only the one that was asked for is imported.
"""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from pot_engine.cli.exits import BAD_CALL, FAILED, INTERRUPTED, NEEDS_ATTENTION, OK
from pot_engine.errors import PotError

COMMANDS = {
    "ask": "Answer one question, with its trace.",
    "batch": "Answer a file of jobs, and print a line of JSON for each.",
    "inspect": "Show how the tables of a file are understood.",
    "run": "Answer each POT_ASK cell in workbooks, with no spreadsheet program.",
    "recompute": "Run each pinned program again, check it, and say what changed. Never calls a model.",
    "show": "List the journal's answers and check its hashes, or print one answer with its program.",
    "eval": "Measure a planner on questions whose answers you know.",
    "doctor": "Check the installation. If a model is named, this sends it one short request.",
    "addin": "The add-in for Excel and LibreOffice Calc.",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_CALL, f"pot: {message}. See {self.prog} --help.\n")


def app(arguments: Sequence[str]) -> NoReturn:
    """Run a command line, and exit with its code."""
    if not arguments or arguments[0] not in COMMANDS:
        sys.exit(_without_command(arguments))
    name, *rest = arguments
    command = import_module(f"pot_engine.cli.{name}")
    parser = _Parser(f"pot {name}", description=COMMANDS[name], allow_abbrev=False)
    command.declare(parser)
    # Flags may stand between a file and its question, except where argparse cannot have that.
    is_mixed = name != "addin" and "--" not in rest
    sys.exit(command.run(parser.parse_intermixed_args(rest) if is_mixed else parser.parse_args(rest)))


def _without_command(arguments: Sequence[str]) -> int:
    description = "Ask a spreadsheet a question, and get an exact answer with its trace."
    parser = _Parser("pot", description=description, allow_abbrev=False)
    parser.add_argument("--version", action="store_true", help="Print the version.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if parser.parse_args(arguments).version:
        from importlib.metadata import version

        print(f"pot-ask {version('pot-ask')}")
        return OK
    parser.print_help()
    return BAD_CALL


def main() -> None:
    # A sheet is millions of objects in no cycle. Walking them often, and again at exit, is wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # A console that is not UTF-8 must not lose the answer over a currency sign.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would fail again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(NEEDS_ATTENTION)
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
