"""From ranges of grids to the tables of a question."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pot_engine.planner import SOLE_TABLE, Plan, Planner, Refusal
from pot_engine.runtime.data import Note, Table
from pot_engine.solve.solution import Inputs, Place
from pot_engine.table import find_tables, read_notes, read_tables
from pot_engine.workbook.grid import Area, Grid
from pot_engine.workbook.reference import format_area, quote_sheet

# For each sheet, the areas that hold earlier answers and are no part of any table.
Skipped = Mapping[str, Sequence[Area]]

NO_TABLE = "No table was found. A table needs headers or labels, and figures."
_UNTITLED = "The table has no title to say what it shows."
_REFUSALS_TOLD = 3
_LABELS_SAMPLED = 300


def describe(place: Place) -> str:
    return f"{quote_sheet(place.sheet)}!{format_area(place.area)}"


def read_inputs(
    ranges: Sequence[tuple[Grid, Area]],
    *,
    notes: Sequence[str] = (),
    skip: Skipped | None = None,
    sheet: str = "",
) -> Inputs | Refusal:
    """The first range must hold a table. Each further one is a table, or else notes to the first."""
    places = tuple(Place(grid.sheet, area) for grid, area in ranges)
    tables: list[Table] = []
    further: list[Table] = []
    extra: list[Note] = []
    for (grid, area), place in zip(ranges, places, strict=True):
        found = read_tables(grid, area, notes=() if tables else notes, skip=(skip or {}).get(grid.sheet, ()))
        if found:
            tables.append(found[0])
            further += found[1:]
        elif not tables:
            return Refusal(
                f"{describe(place)} holds no table. Select the headers and labels with the figures."
            )
        else:
            elsewhere = "" if grid.sheet == tables[0].sheet else grid.sheet
            extra += [replace(note, sheet=elsewhere) for note in read_notes(grid, area)]
    if extra:
        tables[0] = replace(tables[0], notes=(*tables[0].notes, *extra))
    return Inputs((*tables, *further), places, sheet or places[0].sheet, len(further))


def all_tables(
    grids: Sequence[Grid], *, notes: Sequence[str] = (), skip: Skipped | None = None
) -> list[Inputs]:
    """Each table on the grids, as the inputs of a question about it alone."""
    found = [
        read_inputs([(grid, area)], notes=notes, skip=skip)
        for grid in grids
        for area in find_tables(grid, skip=(skip or {}).get(grid.sheet, ()))
    ]
    return [inputs for inputs in found if isinstance(inputs, Inputs)]


def choose_table(question: str, choices: Sequence[Inputs], planner: Planner) -> Inputs | Refusal:
    """The one table that fits the question.

    A table fits if the planner can plan the question on it. If it can on none, the table that has
    the most of the question's words is chosen, for a model to try or for a refusal to speak of.
    A plan that takes an untitled table for the only one does not count, since there are others.
    """
    if not choices:
        return Refusal(NO_TABLE)
    if len(choices) == 1:
        return choices[0]
    plans = {inputs.places[0]: planner.plan(question, inputs.tables) for inputs in choices}
    refusals = {place: plan.reason for place, plan in plans.items() if isinstance(plan, Refusal)}
    guessed = [place for place, plan in plans.items() if isinstance(plan, Plan) and SOLE_TABLE in plan.notes]
    refusals |= dict.fromkeys(guessed, _UNTITLED)
    fitting = [inputs for inputs in choices if inputs.places[0] not in refusals]
    if not fitting:
        shared = [len(_words(question) & _words(_names(inputs.tables[0]))) for inputs in choices]
        fitting = [inputs for inputs, count in zip(choices, shared, strict=True) if count == max(shared)]
    if len(fitting) == 1 and (place := fitting[0].places[0]) in guessed:
        return Refusal(f"On {describe(place)}: {_UNTITLED} Name it with --sheet or --range if you mean it.")
    if len(fitting) == 1:
        return fitting[0]
    places = ", ".join(describe(inputs.places[0]) for inputs in fitting[:6])
    more = f" and {len(fitting) - 6} more" if len(fitting) > 6 else ""
    reason = f"The question could be about several tables: {places}{more}. Name one with --sheet or --range."
    # Naming one does not help if the cause is in the sheet, so each table's own refusal is told too.
    told = [place for inputs in fitting[:_REFUSALS_TOLD] if (place := inputs.places[0]) in refusals]
    return Refusal(" ".join([reason, *(f"On {describe(place)}: {refusals[place]}" for place in told)]))


def _names(table: Table) -> str:
    names = [table.sheet, *(column.name for column in table.columns), *(note.text for note in table.notes)]
    return " ".join([*names, *table.labels[:_LABELS_SAMPLED]])


def _words(text: str) -> set[str]:
    common = {"and", "are", "for", "from", "how", "the", "total", "was", "what", "with"}
    return {word.removesuffix("s") for word in re.findall(r"\w{3,}", text.casefold()) if word not in common}
