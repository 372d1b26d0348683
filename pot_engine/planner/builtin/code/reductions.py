"""One answer from a series: a sum or mean, an extreme, a ranking, or the members that pass a test."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import days, selection, sides
from pot_engine.planner.builtin.code.averages import average_balance, weighted
from pot_engine.planner.builtin.code.fixed import Fixed
from pot_engine.planner.builtin.code.members import Loop, members
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import ATOM, Code, call, size_of
from pot_engine.planner.builtin.code.series import (
    as_dict,
    as_list,
    clauses,
    condition,
    depends_on_loop,
    describe,
    keys,
    typical,
)
from pot_engine.planner.builtin.lexicon.tokens import ZERO
from pot_engine.planner.builtin.query import (
    Arithmetic,
    Axis,
    Expression,
    Number,
    Reduce,
    Series,
    Term,
    Test,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.unit import BARE

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_WORDS = {"mean": "average", "max": "largest", "min": "smallest", "count": "number"}
_CHOOSING = ("largest", "smallest", "top", "bottom")
_OF_TIME = frozenset({"longest", "shortest", "youngest"})
_OPPOSITES = {"largest": "smallest", "top": "bottom", "max": "min"}


def reduced(composer: Composer, node: Reduce, scope: Scope) -> Code:
    node = days.by_day(composer.places, _by_shortfall(composer, node))
    function, series = node.function, node.of
    if node.weight is not None:
        return weighted(composer, node, node.weight, scope)
    if function == "mean" and (balance := average_balance(composer, series, scope)):
        return balance
    if function == "mean" and _is_average_already(composer, series):
        return composer.code(series.of, scope)
    if function == "names" and not series.having:
        return _distinct(composer, series, scope)
    if function == "count" and not series.having and series.of == Term() and not series.axis.link:
        periods = _distinct(composer, series, scope)
        return Code(f"len({periods.text})", "the number of periods in the table")
    if (
        function == "mean"
        and isinstance(series.of, Term)
        and "total" in series.of.loose
        and series.of.of_kind("section")
    ):
        series = replace(series, axis=Axis(grain=series.axis.grain or 0))
    series = replace(
        series,
        ranks=function in ("max", "min"),
        prefers_rows=series.prefers_rows or function in (*_CHOOSING, "names", "count", "any", "all"),
    )
    series = _losses(series, function)
    is_ranked = function in _CHOOSING and isinstance(series.of, Term) and not series.having
    extreme = ("max" if function in ("largest", "top") else "min") if is_ranked else ""
    found = members(composer, series, replace(scope, extreme=extreme))
    if function in ("names", "count", "any", "all"):
        return _tested(composer, function, found, series)
    _require_members(composer, function, found)
    is_item = found.noun == "component" or (
        isinstance(found, Loop) and found.place and found.place.cube.itemised and found.place.steps
    )
    if node.with_name and is_item and node.count < 2:  # "the largest expense" may want its name or its figure
        figures = composer.program.keep(as_dict(composer, _by_size(composer, found), series), "figures")
        name = composer.program.keep(
            call("largest" if function == "max" else "smallest", figures), _WORDS[function]
        )
        return Code(
            f"{{{name.text}: {figures.text}[{name.text}]}}",
            f"the {_WORDS[function]} of {figures.label}",
            kind="table",
        )
    if direct := _direct(composer, node, found, scope):
        return direct
    if function in _CHOOSING or node.count not in (0, 1):
        return _chosen(composer, node, _by_size(composer, found))
    if function in ("max", "min"):
        found = _by_size(composer, found)
    values = composer.program.keep(as_list(composer, found, series), "figures")
    return call(function, values, label=f"the {_WORDS.get(function, function)} of {values.label}")


def _require_members(composer: Composer, function: str, found: Fixed | Loop) -> None:
    if isinstance(found, Fixed) and len(found.entries) < 2:
        raise Unclear(f"'{typical(found).label}' is a single figure. Name several periods or rows.")
    if function in _CHOOSING and typical(found).unit.currency and (said := composer.names.asked & _OF_TIME):
        raise Ambiguous(
            f"'{typical(found).label}' is money, so none is the {min(said)}. Name a date to rank by."
        )
    if function == "mean" and isinstance(found, Fixed) and found.entries[0][0].lower() == "year 0":
        raise Ambiguous("The average could be with or without Year 0. Name the years, as in 'years 1 to 5'.")


def _is_average_already(composer: Composer, series: Series) -> bool:
    """One period's "average revenue per customer" is a ratio of totals, and no mean of its months' ratios."""
    ratio = series.of
    if not isinstance(ratio, Arithmetic) or ratio.op != "/" or series.axis != Axis() or series.having:
        return False
    is_single = all(term.of_kind("row") and term.when and term.when.is_single for term in terms(ratio))
    if "per" not in composer.names.asked or not isinstance(ratio.right, Term):
        return False
    return is_single or all(_adds_down(composer, side) for side in (ratio.left, ratio.right))


def _adds_down(composer: Composer, term: Expression) -> bool:
    """Whether a term is a column of a list, whose total means something."""
    if not isinstance(term, Term) or not term.of_kind("column") or term.of_kind("row", "metric"):
        return False
    cube = composer.places.cube_of(term)
    clock = selection.clock_for(cube, term)
    kinds = {selection.nature(cube, None, [index], term) for index in term.of_kind("column")[0].members}
    return kinds == {"flow"} if clock else "rate" not in kinds


def _by_shortfall(composer: Composer, node: Reduce) -> Reduce:
    """The "largest negative variance" is the variance that is furthest below zero."""
    term = node.of.of
    if node.function not in _OPPOSITES or not isinstance(term, Term):
        return node
    own = term.of_kind("column", "metric")
    for test in (*term.tests, *node.of.having):
        if (test.op, test.right) == ("<", Number(ZERO)) and isinstance(test.left, Term):
            tested = test.left.of_kind("column", "metric")
            if tested == own or not (own or term.loose):
                composer.program.note("Negative figures are ranked by size.")
                of = replace(node.of, of=replace(term, links=(*term.dropping(*own).links, *tested)))
                return replace(node, function=_OPPOSITES[node.function], of=of)
    return node


def _losses(series: Series, function: str) -> Series:
    """ "How many months had an operating loss" counts the negative figures of "Operating income (loss)"."""
    term = series.of
    if series.having == (Test("!=", term, Number(ZERO)),) and (test := sides.net_flow_test(term)):
        return replace(series, of=test.left, having=(test,))
    if function != "count" or series.having or not isinstance(term, Term):
        return series
    is_loss = "loss" in term.loose and term.of_kind("row")
    return replace(series, having=(Test("<", term, Number(ZERO)),)) if is_loss else series


def _by_size(composer: Composer, found: Fixed | Loop) -> Fixed | Loop:
    """The largest cost is the largest in size, where the sheet shows costs as negative."""
    values = [found.value] if isinstance(found, Loop) else [value for _, value, _ in found.entries]
    if not all(value.is_cost and (value.sample or 0) <= 0 for value in values) or not any(
        value.sample for value in values
    ):
        return found
    composer.program.note("The sheet shows these as negative, so they are ranked by size.")
    if isinstance(found, Loop):
        return replace(found, value=size_of(found.value))
    return replace(
        found, entries=tuple((name, size_of(value), tests) for name, value, tests in found.entries)
    )


def _direct(composer: Composer, node: Reduce, found: Fixed | Loop, scope: Scope) -> Code | None:
    """Where each member is one cell of a column, the table's own methods give a live formula."""
    term = node.of.of
    if (
        not isinstance(found, Loop)
        or found.place is None
        or found.tests
        or scope.adjustments
        or node.count > 1
    ):
        return None
    if (
        not isinstance(term, Term)
        or term.of_kind("metric")
        or found.value.precedence < ATOM
        or node.function in ("top", "bottom", "sum")
    ):
        return None
    place = replace(
        composer.places.place(replace(term, loose=term.loose | {"each"}), scope), steps=found.place.steps
    )
    if len(place.groups) > 1 or found.value.kind != "number":
        return None
    column = composer.places.column(place, place.groups[0])
    if node.function not in ("largest", "smallest"):
        return composer.views.aggregate(place, column, node.function, scope)
    is_negative = found.value.is_bracketed_cost and max(place.cube.sample(column), default=1) <= 0
    if is_negative and _has_unique_keys(found):
        return None  # the program and its note must show that sizes are ranked
    place, is_outflow = composer.views.directed(place, column)
    is_flipped = is_outflow or found.value.is_bracketed_cost
    method = {"largest": "smallest", "smallest": "largest"}[node.function] if is_flipped else node.function
    view, name = composer.views.view(place, scope), place.cube.columns[column].name
    if not found.key.startswith("row"):
        return None
    label = f"the {found.noun} with the {node.function} {name}" + (
        f" where {view.label}" if view.label else ""
    )
    cube = place.cube
    is_code = bool(cube.words(found.noun) & cube.vocabulary.of_class("code_column"))
    titles = [
        cube.columns[i].name
        for i in cube.fields
        if cube.words(cube.columns[i].name) & {"name", "description"} and cube.is_key(i)
    ]
    if (
        is_code and titles and found.noun not in titles and not view.is_local
    ):  # a code alone says little, so its name and figure come too
        row = composer.program.keep(Code(f"{view.text}.{method}({name!r})", f"{node.function} row")).text
        return Code(f"[[{row}[{found.noun!r}], {row}[{titles[0]!r}], {row}[{name!r}]]]", label, kind="table")
    return Code(f"{view.text}.{method}({name!r}){found.key[3:]}", label, is_local=view.is_local, kind="text")


def _chosen(composer: Composer, node: Reduce, found: Fixed | Loop) -> Code:
    function, count = node.function, node.count
    is_nameless = isinstance(found, Loop) and found.place is not None and not _has_unique_keys(found)
    if is_nameless:
        values = composer.program.keep(as_list(composer, found, node.of), "figures")
        descending = function in ("top", "max") or (function == "sum" and count > 0)
        if function in ("largest", "smallest") or (function in ("top", "bottom") and node.of.axis.link):
            raise Unclear("No column tells the rows apart. Ask for the amount, or group by a column.")
        ranked = f"sorted({values.text}, reverse={descending})"
        picks = {
            "sum": f"sum({ranked}[:{abs(count)}])",
            "max": f"{ranked}[{count - 1}]",
            "min": f"{ranked}[{count - 1}]",
        }
        kind = "number" if function in picks else "list"
        label = f"the {abs(count)} {'largest' if descending else 'smallest'} of {values.label}"
        return replace(values, text=picks.get(function, f"{ranked}[:{count or ''}]"), label=label, kind=kind)
    figures = composer.program.keep(as_dict(composer, found, node.of), "figures")
    side = "top" if function in ("largest", "top", "max") or (function == "sum" and count > 0) else "bottom"
    if function == "sum":
        text = f"sum({figures.text}[name] for name in {side}({figures.text}, {abs(count)}))"
        return replace(figures, text=text, label=f"the sum of the {side} {abs(count)} of {figures.label}")
    if function in ("top", "bottom"):
        label = f"the {side} {count} by {figures.label}" if count else f"the ranking by {figures.label}"
        return replace(
            call(side, figures, *([str(count)] if count else []), label=label), kind="list", unit=BARE
        )
    extreme = "largest" if side == "top" else "smallest"
    name = f"{side}({figures.text}, {count})[-1]" if count > 1 else f"{extreme}({figures.text})"
    label = f"{f'number {count} among ' if count > 1 else ''}the {extreme} of {figures.label}"
    if function in ("max", "min"):
        return replace(figures, text=f"{figures.text}[{name}]", label=label)
    return Code(name, f"which is {label}", is_local=figures.is_local, kind="text")


def _has_unique_keys(found: Loop) -> bool:
    assert found.place is not None
    cube = found.place.cube
    field = next((i for i in cube.fields if cube.columns[i].name == found.noun), None)
    return bool(found.key) and (field is None or cube.is_key(field))


def _tested(composer: Composer, function: str, found: Fixed | Loop, series: Series) -> Code:
    if isinstance(found, Loop):
        where = f" among {found.view.label}" if found.view.label else ""
        tests, label = (
            condition(found.tests),
            f"{found.noun} has {' and '.join(t.label for t in found.tests)}{where}",
        )
        truths, names = f"{tests or 'True'} {found.clause}", f"[{found.key} {clauses(found)}]"
        if function == "names" and not found.key:
            raise Unclear("No column tells the rows apart. Ask how many there are, or for their total.")
    else:
        keyed = zip(keys(found), found.entries, strict=True)
        pairs = ", ".join(f"{key}: {condition(tests)}" for key, (_, _, tests) in keyed)
        truths, label = (
            f"[{', '.join(condition(tests) for _, _, tests in found.entries)}]",
            f"{found.noun} has {describe(found)}",
        )
        names = f"[name for name, passes in {{{pairs}}}.items() if passes]"
        if not series.having:
            raise Unclear("Say what to count, as in 'how many years had revenue above 500'.")
    if function == "names":
        return Code(names, f"which {label}", is_local=depends_on_loop(found), kind="list")
    words = {"count": "the number of cases where a", "any": "whether any", "all": "whether every"}[function]
    text = f"{'sum' if function == 'count' else function}({truths})"
    return Code(
        text,
        f"{words} {label}",
        is_local=depends_on_loop(found),
        kind="number" if function == "count" else "bool",
    )


def _distinct(composer: Composer, series: Series, scope: Scope) -> Code:
    """ "Which vendors are on hold": the names alone."""
    term, link = series.of, series.axis.link
    assert isinstance(term, Term)
    cube = composer.places.cube_of(term if term.links or link is None else Term((link,)))
    if link is None:
        if not (clock := selection.clock_for(cube, term)) or term.loose - {"total"} or term.of_kind("value"):
            raise Unclear("Say what to test, as in 'which years had revenue above 500'.")
        return _periods_shown(cube, series, clock)
    place = composer.places.place(replace(term, loose=term.loose | {"each"}), scope)
    if link.column is None or (cube.itemised and link.column == cube.table.label_column):
        found = members(composer, series, scope)
        if isinstance(found, Fixed):
            if term.when and not term.when.is_single:
                raise Unclear("Ask for the breakdown of one period at a time.")
            return replace(as_dict(composer, found, series), kind="table")
        return Code(
            f"[{found.key} {found.clause}]",
            f"each {found.noun} of {found.view.label or 'the table'}",
            kind="list",
        )
    is_edge = term.when is not None and term.when.kind in ("first", "last") and not term.when.grain
    if place.rows or is_edge or any(cube.is_key(each.column or 0) for each in term.of_kind("value")):
        return composer.cells.value(replace(term, links=(link, *term.links), loose=frozenset()), scope)
    view, name = composer.views.view(composer.places.owing(place), scope), cube.columns[link.column].name
    return Code(
        f"{view.text}.distinct({name!r})",
        f"each {name}" + (f" where {view.label}" if view.label else ""),
        kind="list",
    )


def _periods_shown(cube: Cube, series: Series, clock: selection.Clock) -> Code:
    """ "Which years are in the table"."""
    timeline, grain = clock.timeline, series.axis.grain or 0
    points = timeline.points(grain)
    names = [str(period.year) if grain == 12 else timeline.name(period) for period in points]
    is_whole = not any(term.links or term.when or term.without for term in terms(series.of))
    if is_whole and clock.place == "rows" and all(period in timeline.labels for period in points):
        labels = list(dict.fromkeys(timeline.labels.values()))
        text = f"[row.label for row in {cube.variable} if row.label in {labels!r}]"
        if len(labels) == len(timeline.labels) == len(cube.time.row_periods):
            return Code(text, "each period of the table", kind="list")
    is_headed = all(any(name in cube.columns[i].name for name in names) for i in cube.measures)
    if not is_whole or clock.place != "columns" or not is_headed or len(names) < 2:
        raise Unclear(
            f"The table covers {timeline.covered()}. Say what to test, as in 'which year was highest'."
        )
    text = f"[name for name in {names!r} if any(name in heading for heading in {cube.variable}.columns)]"
    return Code(text, "each period of the table", kind="list")
