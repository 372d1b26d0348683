"""Find a finished program's answer, and lay it out as rows of nodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from pot_engine.runtime.graph import ResultKind
from pot_engine.runtime.quantity import coerce
from pot_engine.runtime.recorder import RECORDER, Stop
from pot_engine.runtime.traced import Traced
from pot_engine.runtime.values import node_of
from pot_engine.runtime.view import Row

MAX_RESULT_CELLS = 20_000


def find_result(names: Mapping[str, Any], printed: list[Any]) -> object:
    for name in ("result", "ans", "answer"):
        if names.get(name) is not None and not callable(names[name]):
            return names[name]
    if callable(names.get("solution")) and (value := names["solution"]()) is not None:
        return value
    numbers = [value for value in printed if coerce(value) is not None]
    if len(numbers) == 1:
        return numbers[0]
    if len(printed) == 1 and printed[0] is not None:
        return printed[0]
    raise Stop("no result", "The program set no result. End it with `result = …`.")


def lay_out(result: object) -> tuple[ResultKind, list[list[Traced]], list[str]]:
    """The result's kind, its rows of nodes, and a table's column names."""
    if _is_single(result):
        node = _node(result)
        return _kind(node.value), [[node]], []
    items = _items(result)
    if not isinstance(result, Mapping) and all(_is_single(item) for item in items):
        return "list", [[_node(item)] for item in items], []
    rows = [[_node(value) for value in _flatten(item)] for item in items]
    if not rows:
        return "list", [], []
    if len({len(row) for row in rows}) > 1 or not rows[0]:
        raise Stop("no result", "The result's rows differ in length. Give a dict from label to figure.")
    if len(rows) * len(rows[0]) > MAX_RESULT_CELLS:
        raise _too_large()
    inner = items[0][1] if isinstance(result, Mapping) else items[0]
    named = [str(key) for key in inner] if isinstance(inner, Mapping) else []
    unnamed = rows[0][: max(len(rows[0]) - len(named), 0)]
    names = [_column_name(node, first=index == 0) for index, node in enumerate(unnamed)]
    return "table", rows, [*names, *named]


def _is_single(value: object) -> bool:
    return isinstance(value, str | Row) or not isinstance(value, Iterable)


def _items(result: Any) -> list[Any]:
    if isinstance(result, set | frozenset):
        result = sorted(result)
    items = []
    for item in result.items() if isinstance(result, Mapping) else result:
        items.append(item)
        if len(items) > MAX_RESULT_CELLS:
            raise _too_large()
    return items


def _flatten(item: Any) -> list[object]:
    if _is_single(item):
        return [item]
    parts = _items(item.values() if isinstance(item, Mapping) else item)
    return [value for part in parts for value in _flatten(part)]


def _node(value: object) -> Traced:
    try:
        return node_of(value.label if isinstance(value, Row) else value)
    except TypeError:
        found = "None" if value is None else f"a {type(value).__name__}"
        raise Stop("no result", f"The result holds {found}, not a number, text or date.") from None


def _kind(value: object) -> ResultKind:
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, str):
        return "text"
    return "date" if isinstance(value, date) else "number"


def _column_name(node: Traced, *, first: bool) -> str:
    if first and node.op in ("cell", "label") and node.extra:
        table, _, column = node.extra
        return str(RECORDER.get().tables[table].columns[column].name)
    return "Label" if first else "Value"


def _too_large() -> Stop:
    return Stop(
        "size", f"The result has more than {MAX_RESULT_CELLS:,} values. Ask for a total or the top few."
    )
