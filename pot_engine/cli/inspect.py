"""`pot inspect`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pot_engine.cli.exits import NEEDS_ATTENTION, OK
from pot_engine.cli.options import add_selection


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="A workbook or CSV file.")
    add_selection(parser)


def run(given: Namespace) -> int:
    from pot_engine.api.sources import Selection, Shelf
    from pot_engine.cli.table_view import show_tables
    from pot_engine.planner import Refusal
    from pot_engine.solve.inputs import NO_TABLE

    choices = Shelf().choices(given.file, Selection(given.sheet, tuple(given.ranges)))
    if isinstance(choices, Refusal) or not choices:
        print(choices.reason if isinstance(choices, Refusal) else NO_TABLE)
        return NEEDS_ATTENTION
    show_tables([table for inputs in choices for table in inputs.tables])
    return OK
