"""The trace: the expression graph as steps that a person can follow and tick.

Inputs come first, then the titles that gave them their units, then the working. A node has a step
of its own if the program named it or it is worth a line (an aggregate, a choice, a finance
function); any other is written into the working of the step that uses it.
"""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from pot_engine.explain import wording
from pot_engine.explain.answer import AnswerUnit, Step, as_text
from pot_engine.explain.display import display
from pot_engine.explain.places import Place, Places, merged
from pot_engine.explain.walk import addends, reachable, settled
from pot_engine.runtime.graph import Graph, Node
from pot_engine.runtime.unit import SCALES

MOST_STEPS = 100
_MOST_RANGES = 12
_MOST_NESTING = 5
_LONGEST_TEXT = 400

_INPUTS = ("cell", "figure")
_OWN_STEP = (*_INPUTS, "aggregate", "pick", "npv", "irr", "xnpv", "xirr", "pmt", "pv", "fv", "solve")
_LITERALS = ("const", "plain", "label")
_ATOM = 9
# Each sign, and how tightly it binds.
_SIGNS = {
    **{"lt": ("<", 1), "le": ("≤", 1), "gt": (">", 1), "ge": ("≥", 1), "eq": ("=", 1), "ne": ("≠", 1)},
    **{"sub": ("−", 2), "mul": ("×", 3), "div": ("÷", 3), "mod": ("mod", 3), "pow": ("^", 5)},
}
_FUNCTIONS = {"mean": "average", "floordiv": "whole quotient", "all": "all of", "any": "any of"}
_ORIGINS = {"const": "given", "plain": "worked out in the program", "label": "label"}


def trace(graph: Graph, places: Places, precision: int) -> tuple[Step, ...]:
    """At most `MOST_STEPS` steps, however large the graph."""
    return _Tracer(graph, places, precision).steps()


class _Tracer:
    def __init__(self, graph: Graph, places: Places, precision: int) -> None:
        self.nodes, self.places, self.precision = graph.nodes, places, precision
        self.results = {index: row for row in graph.result for index in row}
        self.is_single = len(self.results) == 1
        self.used = reachable(graph.nodes, [*self.results, *graph.steps])
        self.shown = self._choose({*self.results, *graph.steps})

    def steps(self) -> tuple[Step, ...]:
        inputs = [index for index in self.shown if self.nodes[index].op in _INPUTS]
        working = [index for index in self.shown if self.nodes[index].op not in _INPUTS]
        if self.is_single:
            working.sort(key=self.results.__contains__)
        titles = self._titles()[: MOST_STEPS // 10]
        room = MOST_STEPS - len(titles)
        first = self._abridged(inputs, max(room // 2, room - len(working)))
        return (*first, *titles, *self._abridged(working, room - len(first)))

    def _choose(self, asked: set[int]) -> dict[int, int]:
        """The nodes that get a step, each with its number."""
        shown: dict[int, int] = {}
        nesting: dict[int, int] = {}
        cells = set()
        for index in self.used:
            node = self.nodes[index]
            depths = [nesting[arg] + 1 for arg in node.args]
            if node.op == "add" and self.nodes[node.args[0]].op == "add":
                depths[0] -= 1  # A running total is one flat sum.
            nesting[index] = max(depths, default=0)
            if node.op in _LITERALS:
                is_step = (index in asked and self.is_single) or (bool(node.name) and node.op != "label")
            elif node.op in _INPUTS:
                is_step = (node.op, node.ref) not in cells
                cells.add((node.op, node.ref))
            else:
                is_step = index in asked or bool(node.name) or node.op in _OWN_STEP
            if is_step or nesting[index] > _MOST_NESTING:
                shown[index], nesting[index] = len(shown) + 1, 0
        return shown

    def _abridged(self, indexes: list[int], room: int) -> list[Step]:
        if len(indexes) <= room:
            return [self._step(index) for index in indexes]
        head, tail = room // 2, room - room // 2 - 1
        skipped = indexes[head:-tail]
        cells = [place for index in skipped if (place := self._place(index))]
        ranges = self._ranges(sorted(cells, key=lambda place: (place.sheet, place.left, place.top)))
        gap = Step("Steps left out", Decimal(len(skipped)), "", ranges, "too many to list")
        return [*map(self._step, indexes[:head]), gap, *map(self._step, indexes[-tail:])]

    def _titles(self) -> list[Step]:
        numbers = {self._table_of(node) for i in self.used if _has_units(node := self.nodes[i])}
        titles = []
        for table in (self.places.tables[number] for number in sorted(numbers)):
            for note in (note for note in table.notes if note.gives_units):
                cells = (self.places.on(note.sheet or table.sheet, note.cell),) if note.cell else ()
                titles.append(Step("Units", wording.clipped(note.text, _LONGEST_TEXT), "", cells, "title"))
        return list(dict.fromkeys(titles))

    def _step(self, index: int) -> Step:
        node = self.nodes[index]
        value = settled(self.nodes, index, self.precision)
        how = wording.clipped(self._how(index), _LONGEST_TEXT)
        return Step(self._label(index), value, str(node.unit), self._cells(index), how)

    def _label(self, index: int) -> str:
        node = self.nodes[index]
        if node.ref and node.op == "cell":
            return wording.cell_label(self.places.tables[node.ref[0]], *node.ref[1:])
        if node.ref and node.op == "figure":
            return wording.clipped(self.places.tables[node.ref[0]].notes[node.ref[1]].text, 80)
        if node.name:
            return wording.clipped(wording.variable_label(node.name), 80)
        row = self.results.get(index, ())
        if len(row) > 1 and row[0] != index:
            return wording.clipped(as_text(self.nodes[row[0]].value), 80)
        if node.aggregate:
            what = wording.aggregate_label(self.places.tables[node.aggregate.table], node.aggregate)
            values = [self.nodes[arg] for arg in node.args if isinstance(self.nodes[arg].value, str)]
            names = [as_text(value.value) for value in values]
            return wording.clipped(", ".join([wording.capitalised(what), *names]), 80)
        return "Result" if row and self.is_single else f"Step {self.shown[index]}"

    def _how(self, index: int) -> str:
        node = self.nodes[index]
        if node.op in _INPUTS:
            return "cell" if node.op == "cell" else "note"
        if node.aggregate:
            table = self.places.tables[node.aggregate.table]
            return wording.aggregate_working(table, node.aggregate, self._operand)
        return _ORIGINS.get(node.op) or self._working(index)[0]

    def _cells(self, index: int) -> tuple[str, ...]:
        node = self.nodes[index]
        if found := node.aggregate:
            columns = dict.fromkeys([*found.columns, *(test.column for test in found.filters)]) or [0]
            runs: Sequence[tuple[int, int]] = found.scope
            if len(runs) * len(columns) > _MOST_RANGES:
                runs = [(min(runs)[0], max(runs)[1])]
            return self._ranges([self.places.strip(found.table, c, run) for c in columns for run in runs])
        if node.ref and node.op == "figure":
            table = self.places.tables[node.ref[0]]
            note = table.notes[node.ref[1]]
            cell = note.figures[node.ref[2]].cell or note.cell
            return (self.places.on(note.sheet or table.sheet, cell),) if cell else ()
        return (self.places.name(self.places.cell(*node.ref)),) if node.ref else ()

    def _ranges(self, cells: list[Place]) -> tuple[str, ...]:
        return tuple(self.places.name(place) for place in merged(cells)[:_MOST_RANGES])

    def _place(self, index: int) -> Place | None:
        node = self.nodes[index]
        return self.places.cell(*node.ref) if node.ref and node.op == "cell" else None

    def _table_of(self, node: Node) -> int:
        return node.aggregate.table if node.aggregate else (node.ref or (0,))[0]

    def _operand(self, index: int, binds: int = 0) -> str:
        """A node as part of another's working: an address, a step's label, a figure, or its own working."""
        node = self.nodes[index]
        if node.op in _INPUTS:
            return next(iter(self._cells(index)), None) or self._figure(index)
        if node.op in _LITERALS:
            text = self._figure(index)
            return f"({text})" if binds > 1 and text.startswith("-") else text
        if index in self.shown:
            return self._label(index)
        text, strength = self._working(index)
        return f"({text})" if strength < binds else text

    def _figure(self, index: int) -> str:
        node = self.nodes[index]
        value = settled(self.nodes, index, self.precision)
        if isinstance(value, Decimal) and not str(node.unit) and node.op == "const":
            return as_text(value)
        if node.unit.scale not in SCALES:
            return f"{as_text(value)} {node.unit}"
        return wording.clipped(display(value, AnswerUnit.of(node.unit)), 80)

    def _operands(self, indexes: Sequence[int], binds: int = 0) -> list[str]:
        """Several operands. Four or more cells in a line are written as a range."""
        cells = [place for index in indexes if (place := self._place(index))]
        if len(cells) == len(indexes) > 3 and len(lines := merged(cells)) < len(cells):
            return [self.places.name(line) for line in lines]
        return [self._operand(index, binds) for index in indexes]

    def _working(self, index: int) -> tuple[str, int]:
        node = self.nodes[index]
        if node.op == "add":
            terms = addends(self.nodes, index, lambda inner: inner not in self.shown)
            parts = self._operands(terms, 2)
            if len(parts) < len(terms):
                return f"sum({wording.listed(parts)})", _ATOM
            return wording.listed(parts, " + "), 2
        if node.op in _SIGNS:
            sign, binds = _SIGNS[node.op]
            left = self._operand(node.args[0], binds + (node.op == "pow"))
            return f"{left} {sign} {self._operand(node.args[1], binds + 1)}", binds
        if node.op == "as":
            inner = node.args[0]
            is_folded = self.nodes[inner].args and inner not in self.shown
            return self._working(inner) if is_folded else (self._operand(inner), _ATOM)
        if node.op == "scale":
            factor = f"{10 ** abs(node.param):,}"
            return f"{self._operand(node.args[0], 3)} {'×' if node.param > 0 else '÷'} {factor}", 3
        if node.op == "neg":
            return f"−{self._operand(node.args[0], _ATOM)}", 4
        if node.op == "round":
            return f"round({self._operand(node.args[0])}, {node.param})", _ATOM
        if node.op == "pick":
            return self._choice(node), 0
        if node.op == "solve":
            return f"the value at which {self._operand(node.args[0])} is 0", 0
        return f"{_FUNCTIONS.get(node.op, node.op)}({wording.listed(self._operands(node.args))})", _ATOM

    def _choice(self, node: Node) -> str:
        keys = wording.listed(self._operands(node.args[: len(node.args) // 2]))
        end = "largest" if node.param > 0 else "smallest"
        if abs(node.param) == 1:
            return f"the one with the {end} of {keys}"
        return f"number {abs(node.param)}, {end} first, by {keys}"


def _has_units(node: Node) -> bool:
    return node.op in ("cell", "aggregate") and bool(node.unit.currency or node.unit.scale)
