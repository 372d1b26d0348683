"""A question once understood: a tree of operations over terms, free of its wording.

A `Term` is a measure under coordinates. Every other operation takes any expression, so that growth,
shares, rankings and tests compose with rows, columns, metrics and arithmetic alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Literal

from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.tables.timeline import When


@dataclass(frozen=True)
class Term:
    """`without` are links to leave out, and `tests` are conditions that each row must meet.

    `loose` are words such as "spend" or "total" that name nothing but say what is meant.
    `calendar` keeps only the rows dated on a `weekend` or a `weekday`. `skipping` is a time to leave out.
    """

    links: tuple[Link, ...] = ()
    when: When | None = None
    without: tuple[Link, ...] = ()
    tests: tuple[Test, ...] = ()
    loose: frozenset[str] = frozenset()
    calendar: str = ""
    skipping: When | None = None

    def of_kind(self, *kinds: str) -> list[Link]:
        return [link for link in self.links if link.kind in kinds]

    def dropping(self, *links: Link) -> Term:
        return replace(self, links=tuple(link for link in self.links if link not in links))


@dataclass(frozen=True)
class Number:
    amount: Amount


@dataclass(frozen=True)
class Arithmetic:
    """`op` is one of + - * / **, or how far the left exceeds the right in size: `above` as an
    amount, `over` as a share.
    """

    op: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Test:
    """A comparison. `op` is Python's."""

    op: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Apply:
    """`function` is abs, negate, percent, points, bps, days, prior, monthly, annualized, adverse, favorable,
    round, scale, currency or sorted.
    """

    function: str
    of: Expression
    argument: int | str = 0


@dataclass(frozen=True)
class Change:
    """How `of` moved between two periods. `grain` is 12 for year on year; `direction` is -1 for a fall."""

    of: Expression
    mode: Literal["amount", "relative", "cagr"]
    when: When | None = None
    grain: int = 0
    direction: int = 0


@dataclass(frozen=True)
class Share:
    """`part` over `whole`, or else over the whole that it belongs to."""

    part: Expression
    whole: Expression | None = None


@dataclass(frozen=True)
class Listing:
    """Several things that the question names one by one."""

    members: tuple[Expression, ...]


@dataclass(frozen=True)
class Axis:
    """What a series runs along: time in steps of `grain` months, a field or kind of row, or
    (neither) what fits.
    """

    link: Link | None = None
    grain: int | None = None


@dataclass(frozen=True)
class Series:
    """`of` for each member of an axis that passes every test in `having`.

    With `by_row` the members are single rows, which the axis only names. `prefers_rows` settles an
    unnamed axis where both rows and periods would do, and `ranks` says that an extreme is wanted.
    """

    of: Expression
    axis: Axis = Axis()
    having: tuple[Test, ...] = ()
    by_row: bool = False
    prefers_rows: bool = False
    ranks: bool = False


@dataclass(frozen=True)
class Reduce:
    """One answer from a series.

    `function` is sum, mean, median, max, min, count, any, all, names, largest, smallest, top or bottom.
    `count` limits top and bottom. `weight` weights a mean. `with_name` gives a max or min its label too.
    """

    function: str
    of: Series
    count: int = 0
    weight: Expression | None = None
    with_name: bool = False


@dataclass(frozen=True)
class Count:
    """The number of rows that a term selects, or of different values in the field that it names."""

    of: Expression


@dataclass(frozen=True)
class Elapsed:
    """On each row of `of`, the days from `start` to `end`. Each is a column of dates, or one day."""

    of: Term
    start: int | date
    end: int | date


@dataclass(frozen=True)
class Cell:
    """In a test on each row, its text or date in `column`. With no column, a blank."""

    column: int | None = None


@dataclass(frozen=True)
class Overall:
    """One figure for all members of a series, such as the average that each is compared with."""

    figure: Expression


@dataclass(frozen=True)
class Earliest:
    """The first of the periods that pass a test, or with `is_reversed` the last."""

    of: Reduce
    is_reversed: bool = False


@dataclass(frozen=True)
class Lookup:
    """The figure of a series at the member that `key` names."""

    of: Series
    key: Expression


@dataclass(frozen=True)
class Appraisal:
    """The npv, irr or payback of the cash flows that a term selects."""

    function: str
    of: Expression
    rate: Amount | None = None


@dataclass(frozen=True)
class Adjustment:
    """In a what-if, `target` moves by `amount`, or with `sign` 0 is set to it."""

    target: Term
    amount: Amount
    sign: int


@dataclass(frozen=True)
class WhatIf:
    """With a `direction`, the answer is how far `of` rises (1) or falls (-1), and not where it ends up."""

    of: Expression
    adjustments: tuple[Adjustment, ...]
    direction: int = 0


Expression = (
    Term
    | Number
    | Arithmetic
    | Test
    | Apply
    | Change
    | Share
    | Listing
    | Series
    | Reduce
    | Count
    | Elapsed
    | Cell
    | Overall
    | Earliest
    | Lookup
    | Appraisal
    | WhatIf
)
_BRANCHES = ("left", "right", "of", "part", "whole", "weight", "members", "having")


def terms(expression: Expression) -> Iterator[Term]:
    found: list[Term] = []

    def note(term: Term) -> Term:
        found.append(term)
        return term

    map_terms(expression, note)
    return iter(found)


def map_terms(expression: Expression, change: Callable[[Term], Expression]) -> Expression:
    """`expression` with each term, from left to right, put through `change`."""
    if isinstance(expression, Term):
        return change(expression)
    changed: dict[str, object] = {}
    for name in (field.name for field in fields(expression) if field.name in _BRANCHES):
        branch = getattr(expression, name)
        if isinstance(branch, tuple):
            changed[name] = tuple(map_terms(member, change) for member in branch)
        elif branch is not None:
            changed[name] = map_terms(branch, change)
    return replace(expression, **changed)  # type: ignore[arg-type]
