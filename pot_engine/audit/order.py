"""Answering a workbook's sites in waves, so that each question reads the answers that it depends on.

A wave is the sites that depend on no site still waiting. After each, the formulas are recalculated.
What no formula's text foretells, such as a longer spill or an `OFFSET`, shows then, and a site whose
cells have changed is answered again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pot_engine.audit.sheets import Sheets
from pot_engine.audit.showing import show_calls
from pot_engine.audit.sites import Ask, Site, inputs_of, read_ask
from pot_engine.planner import Refusal
from pot_engine.solve.solution import Inputs, Solution
from pot_engine.workbook.dependence import Reading, reach
from pot_engine.workbook.grid import Area
from pot_engine.workbook.reference import Place, cells_of

_MOST_TURNS = 3
_CIRCULAR = (
    "Its range or question depends on its own answer. Move the formula out of the range that it reads."
)

# None leaves the site as it is.
Solve = Callable[[Site, Ask, Inputs | Refusal], Solution | None]
# Rewrites a block, and says what stood in the way, if anything.
Rewrite = Callable[[Site, Solution], str]


@dataclass(frozen=True)
class Answered:
    """`obstacle` says why the answer's cells could not all be written."""

    ask: Ask
    solution: Solution | None
    obstacle: str = ""


def answer_in_order(
    sheets: Sheets, sites: Sequence[Site], solve: Solve, rewrite: Rewrite, *, may_spread: bool
) -> dict[Site, Answered]:
    """Unless an answer `may_spread`, a value that stands alone is left as it is laid out."""
    if not sites:
        return {}
    plan = _Dependencies(sheets, sites)
    done: dict[Site, Answered] = {}
    turns: Counter[Site] = Counter()
    waiting = list(sites)
    while waiting:
        ready = plan.ready(waiting)
        wave = ready or waiting
        turns.update(wave)
        circular = {site for site in wave if not ready or turns[site] > _MOST_TURNS}
        answers = _answer(sheets, wave, circular, solve)
        done |= _show(sheets, answers, rewrite, may_spread)
        stale = plan.readers(sheets.recalculate(), done)
        turns.update(dict.fromkeys(circular, _MOST_TURNS))
        left = {*waiting} - {*wave} | {site for site in stale if turns[site] <= _MOST_TURNS}
        waiting = [site for site in sites if site in left]
    return {site: done[site] for site in sites}


def calls_and_followers(sheets: Sheets, sites: Sequence[Site]) -> list[Site]:
    """The calls, and the blocks that read an answer of theirs, directly or through other cells."""
    found = [site for site in sites if site.call]
    if not found or len(found) == len(sites):
        return found
    plan = _Dependencies(sheets, sites)
    while more := plan.followers(found, {*sites} - {*found}):
        found += more
    return sorted(found, key=sites.index)


def _answer(sheets: Sheets, wave: Sequence[Site], circular: set[Site], solve: Solve) -> dict[Site, Answered]:
    tables: dict[object, Inputs | Refusal] = {}
    skip: dict[str, list[Area]] = {}
    answers = {}
    for site in wave:
        ask = read_ask(sheets, site)
        key = site.place[0], ask.ranges
        if site in circular or ask.problem:
            inputs: Inputs | Refusal = Refusal(_CIRCULAR if site in circular else ask.problem)
        else:
            inputs = tables[key] = tables.get(key) or inputs_of(sheets, site.place[0], ask, skip)
        answers[site] = Answered(ask, solve(site, ask, inputs))
    return answers


def _show(
    sheets: Sheets, answers: dict[Site, Answered], rewrite: Rewrite, may_spread: bool
) -> dict[Site, Answered]:
    shown: dict[Site, Answered] = {}
    for place, group in groupby(answers, key=lambda site: site.place):
        sites = list(group)
        calls = [
            (site.call, answers[site].ask.layout, solution.answer)
            for site in sites
            if site.call and (solution := answers[site].solution)
        ]
        obstacle = ""
        if len(calls) == len(sites):
            obstacle = show_calls(sheets, place, calls, may_spread=may_spread)
        elif sites[0].block and (solution := answers[sites[0]].solution):
            obstacle = rewrite(sites[0], solution)
        shown |= {site: replace(answers[site], obstacle=obstacle) for site in sites}
    return shown


class _Dependencies:
    """A written block is no part of any table, so one block never waits for another that it merely covers."""

    def __init__(self, sheets: Sheets, sites: Sequence[Site]) -> None:
        self._sheets = sheets
        places = {site.place for site in sites}
        known = sheets.certain_readings
        self._ordinary = {place: each for place, each in known.items() if place not in places}
        self._of_calls = {site.place: replace(known[site.place], spill=None) for site in sites if site.call}
        self._of_blocks = {site.place: _block_reading(sheets, site) for site in sites if site.block}
        self._block_cells = {cell for site in sites if site.block for cell in self._cells(site)}

    def ready(self, waiting: Sequence[Site]) -> list[Site]:
        blocked = self.followers(waiting, waiting)
        return [site for site in waiting if site not in blocked]

    def followers(self, sites: Iterable[Site], among: Iterable[Site]) -> set[Site]:
        cells = [cell for site in sites for cell in self._cells(site)]
        stale = [
            cell for place in reach(self._ordinary, cells) for cell in self._ordinary[place].filled(place)
        ]
        return self.readers([*cells, *stale], among)

    def readers(self, cells: Collection[Place], among: Iterable[Site]) -> set[Site]:
        places = reach(self._of_calls, cells)
        places |= reach(self._of_blocks, [cell for cell in cells if cell not in self._block_cells])
        return {site for site in among if site.place in places}

    def _cells(self, site: Site) -> list[Place]:
        area = site.block.area if site.block else self._sheets.spill(site.place)
        if area is None or (site.block and site.block.is_overtyped(self._sheets.found.grid(site.place[0]))):
            return []
        return [(site.place[0], *cell) for cell in cells_of(area)]


def _block_reading(sheets: Sheets, site: Site) -> Reading:
    areas = tuple((each.sheet, each.area) for each in read_ask(sheets, site).ranges)
    return Reading("", None, areas, frozenset(), anywhere=False, foreign=False)
