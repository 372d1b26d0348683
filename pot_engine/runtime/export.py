"""Write the part of a run's graph that its result needs, in the form that `reply.py` reads."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from pot_engine.runtime.packed import encode_value
from pot_engine.runtime.quantity import MAX_DIGITS
from pot_engine.runtime.recorder import RECORDER, Stop
from pot_engine.runtime.result import lay_out
from pot_engine.runtime.rows import to_runs
from pot_engine.runtime.source import Selection
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.unit import Unit
from pot_engine.runtime.values import node_of
from pot_engine.runtime.wire import MAX_NODES, MAX_TEXT, encode_unit

_MAX_STEPS = 50


class _Exporter:
    def __init__(self) -> None:
        self.indexes: dict[int, int] = {}
        self.nodes: list[list[Any]] = []
        self.units: dict[Unit, int] = {}
        self.scopes: dict[int, object] = {}

    def add(self, root: Traced) -> int:
        """Add a node after its arguments. No recursion: a loop over rows makes a deep chain."""
        stack = [root]
        while stack:
            node = stack[-1]
            if id(node) in self.indexes:
                stack.pop()
            elif waiting := [arg for arg in reversed(node.args) if id(arg) not in self.indexes]:
                stack.extend(waiting)
            else:
                self._write(node)
        return self.indexes[id(root)]

    def _write(self, node: Traced) -> None:
        if len(self.nodes) >= MAX_NODES:
            raise Stop(
                "size",
                f"The working has more than {MAX_NODES:,} steps. Use table.where and table.sum, not a loop.",
            )
        _require_sane(node.value)
        extra = node.extra if isinstance(node.extra, int | tuple) else None
        self.indexes[id(node)] = len(self.nodes)
        self.nodes.append(
            [
                node.op,
                encode_value(node.value),
                self.units.setdefault(node.unit, len(self.units)),
                self._indexes(node.args),
                node.variable[:200],
                self._aggregate(node.extra) if isinstance(node.extra, Selection) else extra,
            ]
        )

    def _indexes(self, nodes: Iterable[Traced]) -> list[int]:
        return [self.indexes[id(node)] for node in nodes]

    def _aggregate(self, spec: Selection) -> list[object]:
        if id(spec.scope) not in self.scopes:
            self.scopes[id(spec.scope)] = to_runs(spec.scope)
        filters = [[test.column, test.op, self._indexes(test.operands)] for test in spec.tests]
        return [spec.table, spec.function, spec.columns, self.scopes[id(spec.scope)], filters, len(spec.rows)]


def _require_sane(value: object) -> None:
    if isinstance(value, str) and len(value) > MAX_TEXT:
        raise Stop("size", f"The result holds text of more than {MAX_TEXT:,} characters.")
    if isinstance(value, Decimal) and not value.is_finite():
        raise Stop("math", "The result is not a finite number.")
    if isinstance(value, int) and value.bit_length() > MAX_DIGITS * 3.32:
        raise OverflowError


def _named_steps(trace: object) -> list[Traced]:
    steps = []
    for label, value in list(trace.items())[:_MAX_STEPS] if isinstance(trace, Mapping) else ():
        try:
            steps.append(node_of(value))
        except TypeError:
            continue
        steps[-1].variable = str(label)
    return steps


def export(result: object, trace: object) -> dict[str, object]:
    recorder, exporter = RECORDER.get(), _Exporter()
    kind, rows, columns = lay_out(result)
    steps = _named_steps(trace)
    laid_out = [[exporter.add(node) for node in row] for row in rows]
    branched = recorder.branched or any(id(node) not in exporter.indexes for node in recorder.watched)
    # A search for a minimum starts by comparing with infinity, which is no step to show.
    steps += [
        node
        for node in recorder.conditions
        if not any(isinstance(arg.value, Decimal) and arg.value.is_infinite() for arg in node.args)
    ]
    shown = list(dict.fromkeys(exporter.add(node) for node in steps))
    return {
        "nodes": exporter.nodes,
        "units": [encode_unit(unit) for unit in exporter.units],
        "kind": kind,
        "result": laid_out,
        "columns": columns,
        "steps": shown,
        "branched": branched,
        "notes": recorder.notes,
    }
