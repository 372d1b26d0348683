"""Small steps within a larger answer: a row's cell, a figure for all rows, one member of a series."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import elapsed
from pot_engine.planner.builtin.code.members import Loop, members
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.code.series import as_dict
from pot_engine.planner.builtin.query import Cell, Earliest, Elapsed, Lookup, Overall

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer


def code(composer: Composer, node: Cell | Earliest | Elapsed | Lookup | Overall, scope: Scope) -> Code:
    program = composer.program
    match node:
        case Elapsed():
            return elapsed.days(composer, node, scope)
        case Cell(None):
            return Code("None", "blank", kind="text")
        case Cell():
            name = composer.names.cubes[scope.table].columns[node.column or 0].name
            return Code(f"{scope.row}.get({name!r})", name, is_local=True, kind="text")
        case Overall():
            return program.keep(composer.code(node.figure, scope.outside()))
        case Earliest():
            names = program.keep(composer.code(node.of, scope), "periods")
            program.lines.append(f"if not {names.text}:\n    decline('That happens in none of the periods.')")
            place, word = (-1, "last") if node.is_reversed else (0, "first")
            if isinstance(members(composer, node.of.of, scope), Loop):  # rows need not be in date order
                text = f"{'max' if node.is_reversed else 'min'}({names.text})"
                return Code(text, f"the {word} of: {names.label}", kind="date")
            return Code(f"{names.text}[{place}]", f"the {word} of: {names.label}", kind="text")
        case Lookup():
            key = program.keep(composer.code(node.key, scope), "chosen")
            figures = program.keep(as_dict(composer, members(composer, node.of, scope), node.of), "figures")
            label = f"{figures.label}, for the one {key.label}"
            return replace(figures, text=f"{figures.text}[{key.text}]", label=label)
