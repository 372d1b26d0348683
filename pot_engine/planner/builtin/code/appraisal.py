"""NPV, IRR and payback of cash flows that run along a row or down a column."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from pot_engine.planner.builtin.code import selection
from pot_engine.planner.builtin.code.places import Place, Scope
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.links.names import Link
from pot_engine.planner.builtin.query import Appraisal, Axis, Series, Term
from pot_engine.planner.builtin.refusals import Ambiguous, Unclear, either, quoted
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.unit import PERCENT, Unit

if TYPE_CHECKING:
    from pot_engine.planner.builtin.code.compose import Composer

_STEP = re.compile(r"(?:year|yr|y|period|t)?\s*(\d{1,2})(?:\.0)?(?:\s*\(.*\))?", re.I)
_NET_FLOW = re.compile(
    r"(?:(?:net|free|total|project|annual|incremental|unlevered|(?:pre|post|after).tax) )*cash ?flows?"
    r"(?: (?:before|after) \w+)?|net (?:benefits?|flows?)|[nf]cf",
    re.I,
)
_FLOW_WORD = re.compile(r"cumul|discount|present|\bpv\b|tax|capital|^(?:net )?cash ?flow", re.I)
_DISCOUNT_RATE = re.compile(r"discount rate|wacc|cost of capital|required (?:rate of )?return", re.I)
_PAYBACK = """\
def payback(flows):
    owed = -flows[0]
    for year in range(1, len(flows)):
        if flows[year] >= owed:
            return with_unit(year - 1 + owed / flows[year], 'years')
        owed = owed - flows[year]
    decline('The cash flows never pay back the outlay.')
"""


def appraise(composer: Composer, node: Appraisal, scope: Scope) -> Code:
    term, program = node.of, composer.program
    if not isinstance(term, Term) or term.when or term.of_kind("metric") or not composer.names.cubes:
        raise Unclear("Name one row or column of cash flows, as in 'NPV of Project A at 10%'.")
    if any(not adjustment.amount.percent for adjustment in scope.adjustments):
        raise Unclear("A what-if on cash flows moves a row by a percentage, as in 'NPV if savings fall 10%'.")
    if "column" in (link.text for link in term.of_kind("kind")) and not term.of_kind("column"):
        each = replace(node, of=term.dropping(*term.of_kind("kind")))
        return composer.code(Series(each, Axis(Link("kind", "column"))), scope)
    term = term.dropping(*term.of_kind("figure"))
    cube = composer.places.cube_of(term)
    if not term.links and not term.without:  # the inputs may have been selected first
        cube = max(composer.names.cubes.values(), key=lambda each: (each.once(has_flows), each is cube))
    moved = [link for adjustment in scope.adjustments for link in adjustment.target.links]
    term = term.dropping(*moved)  # a what-if names the row that moves, and not the one to appraise
    across = _across(cube)
    dates = None
    if len(across) > 2:
        years = {index for link in term.of_kind("column", "band") for index in link.members}
        if years and not years >= {cube.measures[i] for i, step in across.items() if step}:
            raise Ambiguous("An appraisal takes all the years of the cash flows. Select only those to use.")
        flows = _along_row(composer, term, cube, [cube.measures[i] for i in across], scope)
        first = next(iter(across.values()))
    else:
        flows, dates, first = _down_column(composer, term, cube, scope)
        flows = _supposed(composer, flows, cube, scope)
    flows = program.keep(flows, "cash flows")
    label = f"the {node.function if 'payback' in node.function else node.function.upper()} of {flows.label}"
    if node.function == "irr":
        text = f"xirr({flows.text}, {dates})" if dates else f"irr({flows.text})"
        return replace(flows, text=text, label=label, unit=PERCENT, sample=None)
    if "payback" in node.function:
        if dates or first:
            raise Unclear("Payback needs yearly cash flows that start with the outlay in year 0.")
        if _PAYBACK not in program.lines:
            program.lines.append(_PAYBACK)
        if node.function == "payback":
            program.note("Payback is not discounted, and each year's cash comes in evenly.")
        else:
            rate = program.amount(node.rate) if node.rate else discount_rate(composer, cube)
            text = f"[{flows.text}[year] / (1 + {rate.text}) ** year for year in range(len({flows.text}))]"
            flows, label = (
                program.keep(replace(flows, text=text), "discounted flows"),
                f"{label} at {rate.label}",
            )
            program.note("Each year's discounted cash comes in evenly.")
        return replace(
            flows, text=f"payback({flows.text})", label=label, unit=Unit.of(word="year"), sample=None
        )
    rate = program.amount(node.rate) if node.rate else discount_rate(composer, cube)
    text = f"npv({rate.text}, {flows.text})"
    if dates:
        text = f"xnpv({rate.text}, {flows.text}, {dates})"
    elif first == 0:
        text = f"({flows.text}[0] + npv({rate.text}, {flows.text}[1:]))"
    program.note(
        "The first cash flow is today, and is not discounted."
        if first == 0
        else "The first cash flow is a period away."
    )
    return replace(flows, text=text, label=f"{label} at {rate.label}")


def _supposed(composer: Composer, flows: Code, cube: Cube, scope: Scope) -> Code:
    """A column of net flows, with its outlay or its inflows moved."""
    for each in scope.adjustments:
        part = next(iter(each.target.loose & {"inflows", "outlay"}), "")
        if not part or not each.sign or (len(cube.measures) > 2 and not projects(cube)):
            continue
        composer.adjusted.add(each)
        flows, share = composer.program.keep(flows, "cash flows"), composer.program.amount(each.amount)
        factor = f"(1 {'+' if each.sign > 0 else '-'} {share.text})"
        flow = f"{flows.text}[year]"
        test = f"year > 0 and {flow} > 0" if part == "inflows" else "year == 0"
        text = f"[{flow} * {factor} if {test} else {flow} for year in range(len({flows.text}))]"
        label = f"{flows.label} with its {part} {share.label} {'higher' if each.sign > 0 else 'lower'}"
        flows = replace(flows, text=text, label=label)
    return flows


def yearly_flows(composer: Composer, cube: Cube) -> tuple[Code, list[str]]:
    """The table's net cash flows from year 0, and the name of each year."""
    across, dates = _across(cube), None
    if len(across) > 2:
        columns, first = [cube.measures[i] for i in across], min(across.values())
        flows = _along_row(composer, Term(), cube, columns, Scope())
        years = [cube.columns[index].name for index in columns]
    else:
        flows, dates, first = _down_column(composer, Term(), cube, Scope())
        years = [cube.table.labels[row] or f"Year {at}" for at, row in enumerate(cube.body)]
    if dates or first:
        raise Unclear("That needs yearly cash flows that start with the outlay in year 0.")
    return composer.program.keep(flows, "cash flows"), years


def _across(cube: Cube) -> dict[int, int]:
    periods: list[object] = [cube.time.column_periods.get(index) for index in cube.measures]
    return _steps([cube.columns[index].name for index in cube.measures], periods)


def projects(cube: Cube) -> list[int]:
    """The columns of a table with a row for each year, if each is the net cash flow of its own project."""
    found = [
        index
        for index in cube.measures
        if not cube.columns[index].is_total and not re.match(r"all\b|year$", cube.columns[index].name, re.I)
    ]
    samples = [cube.sample(index) for index in found]
    is_named = any(_FLOW_WORD.search(cube.columns[index].name) for index in found)
    return found if not is_named and all(flows and flows[0] < 0 < max(flows) for flows in samples) else []


def has_flows(cube: Cube) -> bool:
    names = [column.name for column in cube.columns]
    return any(_NET_FLOW.fullmatch(text.split("(")[0].strip()) for text in (*names, *cube.table.labels[:100]))


def _steps(names: list[str], periods: list[object]) -> dict[int, int]:
    """The places that are "Year 0", "Year 1" and so on, or calendar years, each with its step from today."""
    found = {i: int(match[1]) for i, name in enumerate(names) if (match := _STEP.fullmatch(name.strip()))}
    years = {i: year for i, period in enumerate(periods) if (year := getattr(period, "year", None))}
    if not found and years:
        found = {i: year - min(years.values()) for i, year in years.items()}
    found = dict(sorted(found.items(), key=lambda item: item[1]))
    steps = list(found.values())
    if len(steps) > 2 and (steps[0] > 1 or steps != list(range(steps[0], steps[0] + len(steps)))):
        raise Ambiguous(
            "The cash flows are not one for each year in turn. Fill the gaps, or give them dates."
        )
    return found


def _along_row(composer: Composer, term: Term, cube: Cube, columns: list[int], scope: Scope) -> Code:
    names = [cube.columns[index].name for index in columns]
    unit = cube.columns[columns[0]].unit
    if scope.row and not term.of_kind("row", "value"):
        return Code(
            f"[{', '.join(f'{scope.row}[{name!r}]' for name in names)}]",
            "the cash flows",
            unit,
            is_local=True,
        )
    steps = selection.value_steps(cube, replace(term, without=()))
    place = Place(cube, term, (), tuple(steps), (tuple(columns),))
    rows = sorted(selection.named_rows(term) or ()) if term.of_kind("row") else []
    net = [
        row for row, label in enumerate(cube.table.labels) if _NET_FLOW.fullmatch(label.split("(")[0].strip())
    ]
    if len(net) > 1 and not rows:
        raise either("The cash flows", (cube.row_name(row) for row in net))
    rows = rows or (net if not place.steps else []) or (list(cube.body) if len(cube.body) == 1 else [])
    if len(rows) == 1 and (scope.adjustments or term.without):
        net_row = Link("row", cube.row_name(rows[0]), cube.position, frozenset(rows))
        years = (Link("column", cube.columns[i].name, cube.position, frozenset([i])) for i in columns)
        flows = [
            composer.code(_year_of(cube, net_row, year, term.without), _filled_in(cube, year, scope)).text
            for year in years
        ]
        how = f"without {quoted(link.text for link in term.without)}" if term.without else "as supposed"
        return Code(f"[{', '.join(flows)}]", f"{net_row.text} {how}", unit)
    if len(rows) == 1 and any(cube.columns[index].values[rows[0]] is None for index in columns):
        composer.program.note("A year with no figure has no cash flow.")
        key = f"{cube.variable}.row({cube.row_key(rows[0])!r})"
        return Code(
            f"[{', '.join(f'{key}.get({name!r}, 0)' for name in names)}]", cube.row_name(rows[0]), unit
        )
    if len(rows) == 1:
        row = composer.program.keep(
            Code(f"{cube.variable}.row({cube.row_key(rows[0])!r})", cube.row_name(rows[0]))
        )
    elif place.steps and not rows and not term.without:
        view = composer.views.view(place, scope)
        row = composer.program.keep(Code(f"{view.text}.only()", view.label))
    else:
        raise Unclear(f"Name the row of cash flows, such as '{cube.table.labels[0]}'.")
    return Code(f"[{', '.join(f'{row.text}[{name!r}]' for name in names)}]", row.label, unit)


def _filled_in(cube: Cube, year: Link, scope: Scope) -> Scope:
    """`scope` without the changes to rows that have no flow in `year`."""
    values = cube.columns[min(year.members)].values

    def is_blank(target: Term) -> bool:
        rows = [row for link in target.of_kind("row") if link.table == cube.position for row in link.members]
        return bool(rows) and all(values[row] is None for row in rows)

    return replace(scope, adjustments=tuple(each for each in scope.adjustments if not is_blank(each.target)))


def _year_of(cube: Cube, row: Link, year: Link, without: tuple[Link, ...]) -> Term:
    """A row that is blank in a year takes nothing out of it."""
    values = cube.columns[min(year.members)].values
    filled = (
        link for link in without if link.kind != "row" or any(values[at] is not None for at in link.members)
    )
    return Term((row, year), without=tuple(filled))


def _down_column(composer: Composer, term: Term, cube: Cube, scope: Scope) -> tuple[Code, str | None, int]:
    counters = [
        i
        for i in range(len(cube.columns))
        if i not in cube.dates and len(_counter(cube, i)) == len(cube.body)
    ]
    columns = tuple(
        i for i in cube.measures if i not in counters and all(i in x.members for x in term.of_kind("column"))
    )
    place = Place(cube, term, (), tuple(selection.value_steps(cube, term)), (columns,))
    if term.of_kind("row") or not (cube.dates or counters) or (place.steps and not cube.dates):
        raise Unclear("The table has no cash flows by year or by date.")
    if scope.row and not cube.dates:
        raise Ambiguous("An appraisal takes all the years together. Name the column of cash flows.")
    net = tuple(i for i in columns if _NET_FLOW.fullmatch(cube.columns[i].name.split("(")[0].strip()))
    columns = net if len(net) == 1 else columns
    view, column = composer.views.view(place, scope), cube.columns[composer.places.column(place, columns)]
    flows = Code(f"{view.text}.column({column.name!r})", column.name, column.unit, is_local=view.is_local)
    if cube.dates:
        composer.program.note("The flows are dated, so time is counted in days, at 365 a year.")
        return flows, f"{view.text}.column({cube.columns[cube.dates[0]].name!r})", 0
    steps = _counter(cube, counters[0])
    if list(steps) != sorted(steps):
        raise Unclear("The cash flows are not in order of time. Sort them.")
    return flows, None, steps[0]


def _counter(cube: Cube, column: int) -> dict[int, int]:
    if len(cube.body) > 200 or (
        column in cube.measures and not re.search(r"year|period|^t$", cube.columns[column].name, re.I)
    ):
        return {}
    values = [cube.columns[column].values[row] for row in cube.body]
    periods = [
        cube.time.row_periods.get(row) or cube.time.value_periods.get((v,))
        for row, v in zip(cube.body, values, strict=True)
    ]
    return _steps([str(value) for value in values], list(periods))


def discount_rate(composer: Composer, cube: Cube, word: str = "") -> Code:
    """The rate beside the cash flows, or else in another range. Of several, it is the one with `word`."""
    rates = list(_rates(cube)) or [rate for other in composer.names.cubes.values() for rate in _rates(other)]
    rates = [each for each in rates if word in each[0].lower()] or rates
    found = [rate for text, rate in rates if _DISCOUNT_RATE.search(text)] or [rate for _, rate in rates]
    if len(found) != 1:
        raise Unclear("The table gives no one discount rate. Add it to the question, as in 'NPV at 10%'.")
    return composer.program.keep(found[0], "discount rate")


def _rates(cube: Cube) -> Iterator[tuple[str, Code]]:
    def is_rate(text: str) -> bool:
        return bool(_DISCOUNT_RATE.search(text)) or cube.is_named(text, "discount rate")

    for index, note in enumerate(cube.table.notes):
        if len(note.figures) == 1 and note.figures[0].unit.style and is_rate(note.text):
            yield note.text, Code(f"{cube.variable}.figure({index})", note.figures[0].text, PERCENT)
    for row, label in enumerate(cube.table.labels[:100]):
        cells = [column for column in cube.columns if isinstance(column.values[row], Decimal)]
        if len(cells) == 1 and cells[0].unit_at(row).style and is_rate(label):
            text = f"{cube.variable}.cell({cube.row_key(row)!r}, {cells[0].name!r})"
            yield label, Code(text, f"the {label}", PERCENT)
