"""What `checker.js` is given: a graph in JSON, with its inputs read again from the tables.

    {"version": 1, "precision": 50,
     "nodes": [{"op": "div", "name": "margin", "value": "0.25", "args": [0, 1], "param": 0}, …],
     "results": [{"node": 2, "shift": 0, "value": "0.25"}]}

A number is a decimal string, a date its day number, a truth a boolean, and text `{"text": …}`. A cell
or aggregate has `inputs`, the values to work on, in place of `args`. A result is stated to be its
node's value times 10 ** `shift`.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from pot_engine.explain.answer import Answer, answer_rows
from pot_engine.explain.result import result_items
from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import Graph, Node, Scalar
from pot_engine.solve.reread import Forged, leaf_value, read_aggregate

PAYLOAD_VERSION = 1


def check_payload(
    graph: Graph, tables: Sequence[Table], answer: Answer | None = None, *, precision: int = 50
) -> dict[str, Any]:
    """The stated result is `answer`'s value if it has one, and otherwise the graph's own.

    Raises `Forged` if the tables do not have what the graph says it read.
    """
    items = [item for row in result_items(graph, precision) for item in row]
    stated = [item.value for item in items]
    if answer and answer.value is not None:
        stated = [value for row, _ in answer_rows(answer) for value in row]
    if len(stated) != len(items):
        raise Forged(f"The answer has {len(stated):,} values, but the run gave {len(items):,}.")
    return {
        "version": PAYLOAD_VERSION,
        "precision": precision,
        "nodes": [_node(node, graph, tables) for node in graph.nodes],
        "results": [
            {"node": item.index, "shift": item.shift, "value": _value(value)}
            for item, value in zip(items, stated, strict=True)
        ],
    }


def _node(node: Node, graph: Graph, tables: Sequence[Table]) -> dict[str, Any]:
    data = {"op": node.op, "name": node.name, "value": _value(node.value), "args": [], "param": node.param}
    if node.aggregate:
        reading = read_aggregate(node.aggregate, graph.nodes, tables)
        return {**data, "op": reading.op, "param": reading.param, "inputs": [*map(_value, reading.values)]}
    if node.op in ("cell", "figure"):
        return {**data, "inputs": [_value(leaf_value(node, tables))]}
    return {**data, "args": list(node.args)}


def _value(value: Scalar) -> object:
    if isinstance(value, date):
        return str(value.toordinal())
    if isinstance(value, str):
        return {"text": value}
    return str(value) if isinstance(value, Decimal) else value
