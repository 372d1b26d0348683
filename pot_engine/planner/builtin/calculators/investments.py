"""The questions that go with an NPV: the year of payback, present values, and a test against the hurdle."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.calculators.wording import text_of, words_of
from pot_engine.planner.builtin.code.appraisal import discount_rate, has_flows, yearly_flows
from pot_engine.planner.builtin.code.compose import Composer
from pot_engine.planner.builtin.code.places import Scope
from pot_engine.planner.builtin.code.program import Code, Program, call, infix
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Appraisal, Term
from pot_engine.planner.builtin.tables.cube import Cube

_IDLE = frozenset(
    "what whats is was doe do did in of for on the it this project investment ,".split()  # noqa: SIM905
)
_FLOW = r"(?:net )?(?:cash ?flow|cf|flow)"
_PV = r"(?:pv|present value)"
_AT = r"(?: at N(?: discount rate)?)?"
_YEAR = r"(?:year|yr) N"
_HURDLE = r"(hurdle|discount|wacc|cost capital|required)(?: rate| return)*"
_CLEARS = r"(?:above|over|exceed|beat|clear|meet|pass|(?:higher|greater|more|better) than)"
_UNLEVERED = r"(?:pre tax|unlevered|ungeared|before (?:tax|financing|funding)|and financing|and tax)"
# What is asked, its wording, and the words of a label that would show the sheet to have worked it out.
_QUESTIONS = (
    (
        "payback year",
        rf"(?:which )?year (?:pay back|payback|break even|breakeven|cumulative {_FLOW} (?:first )?"
        r"(?:turn|go|goe|become|get) positive)|(?:payback|break even|breakeven) year",
        "payback|break",
    ),
    ("index", rf"profitability index{_AT}", "profitability"),
    ("inflows", rf"{_PV} (?:future |cash )*(?:inflow|future {_FLOW}){_AT}", "present|pv"),
    ("factor", rf"(?:discount factor {_YEAR}|{_YEAR} discount factor){_AT}", "factor"),
    (
        "present value",
        rf"(?:(?:{_PV}|discounted) (?:{_YEAR} {_FLOW}|{_FLOW} {_YEAR})|{_YEAR} discounted {_FLOW}){_AT}",
        "present|pv|discounted",
    ),
    ("hurdle", rf"(?:irr )?{_CLEARS} {_HURDLE}", "irr"),
    ("outlay", r"(?:initial|upfront|up front)(?: outlay| cost| spend)?", "initial|up.?front|investment"),
    (
        "unlevered",
        rf"(?:{_UNLEVERED} )*(npv|irr)(?: {_UNLEVERED})+|(?:{_UNLEVERED} )+(npv|irr)",
        r"npv|irr|(?<!pre.)tax|interest|loan|debt",
    ),
    (
        "limit",
        r"(?:payback (?:period )?(?:within|inside|under)|meet) (?:\w+ )?(?:limit|maximum|allowed)",
        "$^",
    ),
)


def plan_investment(items: list[Item], names: Names, program: Program) -> Code | None:
    """None unless a table has cash flows, and the whole question is one of these."""
    cubes = [cube for cube in names.cubes.values() if cube.once(has_flows)]
    if len(cubes) != 1:
        return None
    text = " ".join(word for word in text_of(items).split() if word not in _IDLE)
    labels = " | ".join([*cubes[0].table.labels[:100], *(column.name for column in cubes[0].columns)])
    for asked, wording, stated in _QUESTIONS:
        if (found := re.fullmatch(wording, text)) and not re.search(rf"\b(?:{stated})", labels, re.I):
            composer = Composer(names)
            code = _answer(composer, cubes[0], asked, found[found.lastindex or 0], items)
            program.lines, program.notes = composer.program.lines, composer.program.notes
            return code
    return None


def _answer(composer: Composer, cube: Cube, asked: str, word: str, items: list[Item]) -> Code | None:
    program = composer.program
    if asked == "unlevered":
        return composer.code(Appraisal(word, Term()), Scope())
    if asked == "hurdle":
        irr = composer.code(Appraisal("irr", Term()), Scope())
        return infix(">", irr, discount_rate(composer, cube, word.split()[0]))
    if asked == "limit":
        return _within_limit(composer, cube) if "payback" in words_of(items) else None
    flows, years = yearly_flows(composer, cube)
    outlay = Code(f"-{flows.text}[0]", f"the outlay in {years[0]}", flows.unit, precedence=2)
    program.decline_if(f"{flows.text}[0] >= 0", "The cash flows do not start with an outlay.")
    if asked == "outlay":
        return outlay
    if asked == "payback year":
        steps = f"range(1, {len(years)})"
        program.lines.append(f"paid_back = [year for year in {steps} if sum({flows.text}[: year + 1]) >= 0]")
        program.decline_if("not paid_back", "The cash flows never pay back the outlay.")
        label = f"the first year in which the running total of {flows.label} is not negative"
        return Code(f"{years!r}[paid_back[0]]", label, kind="text")
    amounts = [item.amount for item in items if item.amount]
    counts = [int(amount.value) for amount in amounts if amount.is_count]
    rates = [program.amount(amount) for amount in amounts if amount.percent]
    if len(counts) != (asked in ("factor", "present value")) or len(counts) + len(rates) != len(amounts):
        return None
    rate = rates[0] if rates else discount_rate(composer, cube)
    if not counts:
        label = f"the present value of {flows.label} after {years[0]} at {rate.label}"
        inflows = Code(f"npv({rate.text}, {flows.text}[1:])", label, flows.unit)
        return inflows if asked == "inflows" else infix("/", inflows, outlay)
    if counts[0] >= len(years):
        return None
    one, year = Code("1", "1"), Code(str(counts[0]), str(counts[0]))
    growth = call("with_unit", infix("**", infix("+", one, rate), year), "''")
    flow = Code(f"{flows.text}[{year.text}]", f"{flows.label} in {years[counts[0]]}", flows.unit)
    return infix("/", one if asked == "factor" else flow, growth)


def _within_limit(composer: Composer, cube: Cube) -> Code | None:
    limits = [
        Code(f"with_unit({cube.variable}.figure({index}), '')", note.text)
        for index, note in enumerate(cube.table.notes)
        if len(note.figures) == 1 and re.search(r"(?:max\w*|target|required) payback.*year", note.text, re.I)
    ]
    if len(limits) != 1:
        return None
    payback = composer.code(Appraisal("payback", Term()), Scope())
    return infix("<=", call("with_unit", payback, "''"), limits[0])
