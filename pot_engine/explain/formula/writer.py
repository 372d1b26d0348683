"""From the nodes of a graph to formulas, each worked out once and only if a result needs it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime

from pot_engine.explain.formula import cells
from pot_engine.explain.formula.aggregates import Selection
from pot_engine.explain.formula.expr import Expr, NoFormula, call, literal
from pot_engine.explain.formula.filters import Condition, Operand, different
from pot_engine.explain.formula.operations import operation
from pot_engine.explain.formula.strips import Strip
from pot_engine.explain.places import Places, Run
from pot_engine.explain.walk import addends
from pot_engine.runtime.graph import Aggregate, Node
from pot_engine.runtime.rows import aggregated_rows

_OUT_OF_SIGHT = "it holds a value that the program worked out itself"
_FIXED_GROUPS = "it lists the groups that there are today"
_FIXED_FIGURE = "it holds a figure that was read from the text of a note"
_OVER_MANY = ("add", "sum", "mean", "median", "min", "max", "pick", "all", "any", "npv", "irr")


class Writer:
    def __init__(self, nodes: Sequence[Node], places: Places) -> None:
        self._nodes, self._places = nodes, places
        self._written: dict[int, Expr | str] = {}  # The formula, or why there is none.
        self._strips: dict[tuple[int, int, tuple[Run, ...]], Strip] = {}
        self._has_groups = any(node.op == "label" for node in nodes)
        self._of_a_group: set[int] = set()

    def formula(self, root: int) -> Expr:
        """Raises `NoFormula`."""
        waiting = [(root, self._needs(root))]
        while waiting:
            index, needs = waiting[-1]
            if missing := [arg for arg in dict.fromkeys(needs) if arg not in self._written]:
                waiting += [(arg, self._needs(arg)) for arg in missing]
                continue
            waiting.pop()
            if index not in self._written:
                try:
                    self._written[index] = self._write(index, needs)
                except NoFormula as error:
                    self._written[index] = str(error)
        return self._operand(root).expr

    def _needs(self, index: int) -> Sequence[int]:
        node = self._nodes[index]
        return addends(self._nodes, index) if node.op == "add" else () if node.op == "solve" else node.args

    def _operand(self, index: int) -> Operand:
        written = self._written[index]
        if isinstance(written, str):
            raise NoFormula(written)
        return Operand(written, self._nodes[index].value)

    def _write(self, index: int, needs: Sequence[int]) -> Expr:
        node = self._nodes[index]
        if node.aggregate:
            if self._has_groups and node.aggregate.filters:
                self._of_a_group.add(index)
            selection = self._selection(node.aggregate)
            has_time = isinstance(node.value, date) and datetime in selection.strips[-1].survey.types
            return call("INT", selection.formula()) if has_time else selection.formula()
        if node.op in ("const", "plain", "cell", "label", "figure"):
            return self._leaf(node)
        written = operation(self._places, node, [self._operand(arg) for arg in needs])
        groups = sum(arg in self._of_a_group for arg in needs)
        if groups:
            self._of_a_group.add(index)
        # An edit can make a new group, which a formula over today's groups would miss.
        is_over_groups = node.op in _OVER_MANY and groups > (node.op == "add")
        return written.tied(_FIXED_GROUPS) if is_over_groups else written

    def _leaf(self, node: Node) -> Expr:
        if node.ref is None:
            return literal(node.value).tied(_OUT_OF_SIGHT if node.op == "plain" else "")
        number, row, column = node.ref
        table = self._places.tables[number]
        if node.op == "figure":
            note = table.notes[row]
            if address := note.figures[column].cell:
                return Expr(self._places.on(note.sheet or table.sheet, address), reads_cells=True)
            return literal(node.value).tied(_FIXED_FIGURE if note.cell else "")
        if node.op == "label":
            # A group is its name, not whatever its first row is later changed to.
            return literal(node.value)
        return cells.cell(self._places, number, row, column)

    def _selection(self, aggregate: Aggregate) -> Selection:
        table = self._places.tables[aggregate.table]
        if not aggregate.scope:
            raise NoFormula("no row is selected")
        return Selection(
            aggregate.function,
            tuple(self._strip(aggregate, column) for column in aggregate.columns or (0,)),
            tuple(
                Condition(
                    self._strip(aggregate, test.column),
                    test.op,
                    different([*map(self._operand, test.operands)]),
                )
                for test in aggregate.filters
            ),
            lambda: aggregated_rows(table, aggregate, self._nodes),
        )

    def _strip(self, aggregate: Aggregate, column: int) -> Strip:
        """Groups share their strips, so that a column is looked through once."""
        key = (aggregate.table, column, aggregate.scope)
        if key not in self._strips:
            runs = self._places.unbroken(aggregate.table, sorted(aggregate.scope))
            self._strips[key] = Strip(self._places, aggregate.table, column, runs)
        return self._strips[key]
