"""`pot inspect`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from pot_engine.cli.exits import NEEDS_ATTENTION


def inspect(
    file: Annotated[Path, typer.Argument(help="A workbook or CSV file.")],
    *,
    sheet: Annotated[str | None, typer.Option(help="The sheet to look on.")] = None,
    ranges: Annotated[
        list[str] | None, typer.Option("--range", help="A1, a defined name or a Table's name.")
    ] = None,
) -> None:
    """Show how the tables of a file are understood."""
    from pot_engine.api.sources import Selection, Shelf
    from pot_engine.cli.table_view import show_tables
    from pot_engine.planner import Refusal
    from pot_engine.solve.inputs import NO_TABLE

    choices = Shelf().choices(file, Selection(sheet, tuple(ranges or ())))
    if isinstance(choices, Refusal) or not choices:
        print(choices.reason if isinstance(choices, Refusal) else NO_TABLE)
        raise typer.Exit(NEEDS_ATTENTION)
    show_tables([table for inputs in choices for table in inputs.tables])
