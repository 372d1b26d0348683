"""Read the sandbox's reply. It may come from a hostile program, so every part is checked.

What passes is well formed: each index points at something, and each operation has its arguments.
Whether its values are true is for the audit's checks to say.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any, TypeVar

from pot_engine.runtime.data import Table
from pot_engine.runtime.graph import DECLINING, FAILING, Aggregate, Failure, Filter, Graph, Node
from pot_engine.runtime.packed import decode_value
from pot_engine.runtime.rows import FILTER_OPS
from pot_engine.runtime.unit import STYLES, Unit
from pot_engine.runtime.wire import MAX_NODES, MAX_REPLY, MAX_TEXT, decode_unit

T = TypeVar("T")

_MAX_EXPONENT = 2100
_FIXED_ARITY = {
    **dict.fromkeys(("const", "plain", "cell", "label", "figure"), 0),
    **dict.fromkeys(
        ("neg", "abs", "floor", "ceil", "trunc", "sqrt", "ln", "exp", "round", "scale", "as", "solve"), 1
    ),
    **dict.fromkeys(
        ("add", "sub", "mul", "div", "pow", "floordiv", "mod", "lt", "le", "gt", "ge", "eq", "ne"), 2
    ),
    **dict.fromkeys(("pmt", "pv", "fv"), 5),
}
_OPEN_ARITY: dict[str, Callable[[int], bool]] = {
    **dict.fromkeys(("all", "any", "sum", "mean", "median", "min", "max", "irr"), lambda n: n >= 1),
    **dict.fromkeys(("pick", "xirr"), lambda n: n >= 2 and n % 2 == 0),
    "npv": lambda n: n >= 2,
    "xnpv": lambda n: n >= 3 and n % 2 == 1,
    "aggregate": lambda n: True,
}
_AGGREGATE_COLUMNS = {
    "count": 0,
    **dict.fromkeys(("sum", "mean", "median", "min", "max", "distinct", "only"), 1),
    **dict.fromkeys(("sumproduct", "at_max", "at_min"), 2),
}
_SINGLE_KINDS = {"number": Decimal, "text": str, "bool": bool, "date": date}


def decode_reply(text: str, tables: Sequence[Table]) -> Graph | Failure:
    try:
        _require(len(text) <= MAX_REPLY)
        data = json.loads(text)
        if "failure" not in data:
            return _graph(data, tables)
        kind, message, line, exception = data["failure"]
        _require(kind in (*DECLINING, *FAILING, "unsent"))
        return Failure(kind, _text(message), _typed(line, int), _text(exception))
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        return Failure("sandbox", "The sandbox gave a malformed reply, so the run was discarded.")


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _typed(value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError
    return value


def _text(value: object) -> str:
    text = _typed(value, str)
    _require(len(text) <= MAX_TEXT)
    return text.encode(errors="replace").decode()


def _index(value: object, size: int) -> int:
    index = _typed(value, int)
    _require(0 <= index < size)
    return index


def _indexes(values: object, size: int) -> tuple[int, ...]:
    return tuple(_index(value, size) for value in _typed(values, list))


def _graph(data: dict[str, Any], tables: Sequence[Table]) -> Graph:
    units = [_unit(unit) for unit in data["units"]]
    _require(len(data["nodes"]) <= MAX_NODES)
    nodes = tuple(_node(node, index, units, tables) for index, node in enumerate(data["nodes"]))
    result = tuple(_indexes(row, len(nodes)) for row in data["result"])
    kind, columns = data["kind"], tuple(map(_text, _typed(data["columns"], list)))
    if kind in _SINGLE_KINDS:
        _require(len(result) == 1 and type(nodes[result[0][0]].value) is _SINGLE_KINDS[kind])
    else:
        _require(kind == "list" or (kind == "table" and columns and result))
    _require(all(len(row) == (len(columns) if kind == "table" else 1) for row in result))
    notes = tuple(map(_text, _typed(data["notes"], list)))
    return Graph(
        nodes,
        kind,
        result,
        columns,
        _indexes(data["steps"], len(nodes)),
        _typed(data["branched"], bool),
        notes,
    )


def _unit(data: Any) -> Unit:
    unit = decode_unit(data)
    _require(unit.style in STYLES and abs(_typed(unit.scale, int)) <= 99 and len(unit.dimensions) <= 20)
    for name, power in unit.dimensions:
        _require(0 < len(_text(name)) <= 100 and _text(name) == name and _typed(power, int))
    return unit


def _node(data: Any, position: int, units: list[Unit], tables: Sequence[Table]) -> Node:
    op, encoded, unit, arguments, name, extra = data
    value, args = decode_value(encoded), _indexes(arguments, position)
    if not isinstance(value, Decimal | str | bool | date):
        raise TypeError
    if isinstance(value, Decimal):
        _require(
            value.is_finite() and abs(value.adjusted()) <= _MAX_EXPONENT and len(encoded) <= _MAX_EXPONENT
        )
    _require(len(args) == _FIXED_ARITY[op] if op in _FIXED_ARITY else _OPEN_ARITY[op](len(args)))
    param = _typed(extra, int) if op in ("round", "scale", "pick") else 0
    _require(0 < abs(param) <= len(args) // 2 if op == "pick" else abs(param) <= _MAX_EXPONENT)
    return Node(
        op,
        _text(value) if isinstance(value, str) else value,
        units[_index(unit, len(units))],
        args,
        _text(name),
        param,
        _ref(op, extra, tables) if op in ("cell", "figure") or (op == "label" and extra) else None,
        _aggregate(extra, args, tables) if op == "aggregate" else None,
    )


def _ref(op: str, data: Any, tables: Sequence[Table]) -> tuple[int, int, int]:
    index, first, second = data
    table = tables[_index(index, len(tables))]
    if op == "figure":
        return index, first, _index(second, len(table.notes[_index(first, len(table.notes))].figures))
    return index, _index(first, len(table)), _index(second, len(table.columns))


def _aggregate(data: Any, args: tuple[int, ...], tables: Sequence[Table]) -> Aggregate:
    index, function, columns, runs, tests, count = data
    table = tables[_index(index, len(tables))]
    scope = tuple((_index(first, len(table)), _index(last, len(table))) for first, last in runs)
    _require(all(first <= last for first, last in scope) and all(a[1] < b[0] for a, b in pairwise(scope)))
    filters = tuple(
        Filter(_index(column, len(table.columns)), op, _indexes(operands, MAX_NODES))
        for column, op, operands in tests
    )
    for test in filters:
        _require(
            test.op in FILTER_OPS
            and (test.operands if test.op in ("in", "not in") else len(test.operands) == 1)
        )
    _require(args == tuple(operand for test in filters for operand in test.operands))
    _require(len(columns) == _AGGREGATE_COLUMNS[function])
    return Aggregate(
        index, function, _indexes(columns, len(table.columns)), scope, filters, _index(count, len(table) + 1)
    )
