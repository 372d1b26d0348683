"""The expression graph: how a run got its result. The trace, formula and checks are all read off it.

Nodes come in an order where each follows its arguments. A node's value is in its own unit's scale,
and every change of scale is a node, so an operation is plain arithmetic on its arguments' values.

| `op` | `args` | Value |
|---|---|---|
| `const` | | a literal of the program |
| `plain` | | a value that Python computed out of the graph's sight, such as `len(a_list)` |
| `cell` | | the cell at `ref` = (table, row, column) |
| `label` | | a row's or group's name, from the cell at `ref` if there is one |
| `figure` | | the figure at `ref` = (table, note, figure) |
| `aggregate` | its filters' operands | see `Aggregate` |
| `add` `sub` `mul` `div` `pow` | a, b | arithmetic; date - date is days, and date ± days is a date |
| `floordiv` `mod` | a, b | as in Python: the quotient is floored |
| `neg` `abs` `floor` `ceil` `trunc` `sqrt` `ln` `exp` | a | |
| `round` | a | to `param` places, half away from zero |
| `scale` | a | a × 10 ** `param` |
| `as` | a | the same value, in the node's unit or style |
| `lt` `le` `gt` `ge` `eq` `ne` | a, b | a boolean |
| `all` `any` | booleans | |
| `sum` `mean` `median` `min` `max` | values | a boolean counts as 0 or 1 |
| `pick` | n keys, n options | the option whose key has rank `param`: 1 is largest, -1 smallest |
| `npv` | rate, flows… | Excel's NPV: the first flow is a period away |
| `irr` | flows… | |
| `xnpv` | rate, n flows, n dates | |
| `xirr` | n flows, n dates | |
| `pmt` | rate, periods, pv, fv, when | Excel's signs |
| `pv` | rate, periods, pmt, fv, when | |
| `fv` | rate, periods, pmt, pv, when | |
| `solve` | residual | a root; the residual is the equation worked out at it, and is near 0 |

Comparisons, `floor`, `ceil`, `trunc`, `round`, `floordiv` and `mod` first settle their operands to
ten digits fewer than the precision. Of equal keys, `pick` ranks the earlier first.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from pot_engine.runtime.unit import BARE, Unit

# The version of the names that programs use. Every stored program records it.
PROGRAM_VERSION = 1

Scalar = Decimal | str | bool | date
ResultKind = Literal["number", "text", "bool", "date", "list", "table"]


@dataclass(frozen=True, slots=True)
class Filter:
    """A test of one column. `operands` are nodes, already in the column's scale.

    `op` is `<`, `<=`, `>`, `>=`, `contains` or `not contains` with one operand, or `in` or `not in`
    with one or more. Text is compared without regard to case or spacing.
    """

    column: int
    op: str
    operands: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Aggregate:
    """One figure from many rows: those of `scope` that pass every filter.

    `scope` is runs of row indexes, both ends included. The graph does not list the rows that
    passed, only their `count`: `rows.aggregated_rows` finds them again in the table.

    | `function` | `columns` | Value |
    |---|---|---|
    | `count` | | the number of rows |
    | `sum` `mean` `median` `min` `max` | one | over the cells that are not blank |
    | `sumproduct` | two | the sum of their products |
    | `distinct` | one | the number of different values that are not blank |
    | `only` | one | its cell in the one row that passed |
    | `at_max` `at_min` | key, other | the other's cell in the row with the largest or smallest key |
    """

    table: int
    function: str
    columns: tuple[int, ...]
    scope: tuple[tuple[int, int], ...]
    filters: tuple[Filter, ...]
    count: int


@dataclass(frozen=True, slots=True)
class Node:
    """One value and its origin. `name` is the variable or `trace` key that held it, if any."""

    op: str
    value: Scalar
    unit: Unit = BARE
    args: tuple[int, ...] = ()
    name: str = ""
    param: int = 0
    ref: tuple[int, int, int] | None = None
    aggregate: Aggregate | None = None


@dataclass(frozen=True)
class Graph:
    """A finished run.

    `result` holds rows of node indexes: one row of one for a single value, a row of one for each
    item of a list, and wider rows for a table, whose `columns` are then named.
    `steps` are further nodes to show: the `trace` dict, and the first comparisons branched on.
    `branched` says that cells steered plain Python, so a formula ties today but may not stay right.
    `notes` are what the runtime noticed, such as blank cells left out of an average.
    """

    nodes: tuple[Node, ...]
    kind: ResultKind
    result: tuple[tuple[int, ...], ...]
    columns: tuple[str, ...] = ()
    steps: tuple[int, ...] = ()
    branched: bool = False
    notes: tuple[str, ...] = ()


# The program was sound, but the question or the data gives no answer.
DECLINING = ("declined", "label", "cell", "unit", "math")
FAILING = ("gate", "assertion", "exception", "no result", "time", "memory", "size", "sandbox")


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a run gave no result. `kind` is one of `DECLINING` or `FAILING`; `line` is 0 if unknown.

    `message` may quote cells. `exception` is the bare name of the Python exception, if there was one.
    """

    kind: str
    message: str
    line: int = 0
    exception: str = ""

    @property
    def declines(self) -> bool:
        return self.kind in DECLINING
