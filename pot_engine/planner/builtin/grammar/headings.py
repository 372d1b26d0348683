"""Phrases that pick or scale a column: "ex VAT", "years 1 to 5", "for the quarter"."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from pot_engine.planner.builtin.grammar.plans import FULL_YEAR
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, is_plural, stem_of
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.planner.builtin.tables.timeline import GRAINS

_NUMBERED = re.compile(r"(year|yr|y|month|week|wk|w|period|quarter)\.?\s*(\d{1,2})(?:\s*\(.*\))?", re.I)
_NOUNS = {"yr": "year", "y": "year", "wk": "week", "w": "week"}


def read_column_phrases(items: list[Item], names: Names) -> list[Item]:
    sentence = Sentence(items)
    for cube in names.cubes.values() if len(names.cubes) == 1 else ():
        for read in (_numbered_range, _whole_span, _opening_steps, _sales_tax, _whole_period, _for_the_year):
            read(sentence, cube)
    if sentence.has("number"):
        _priced_quantities(sentence, priced_units(names))
    return sentence.items


def numbered_columns(cube: Cube) -> dict[int, tuple[str, int]]:
    """The columns headed "Year 1" or "Week 3", each with its noun and its number."""
    return cube.once(_numbered_headings)


def _numbered_headings(cube: Cube) -> dict[int, tuple[str, int]]:
    return _steps(cube, {index: cube.columns[index].name for index in cube.measures})


def _numbered_rows(cube: Cube) -> dict[int, tuple[str, int]]:
    return _steps(cube, {row: cube.table.labels[row] for row in cube.body}) if cube.itemised else {}


def _steps(cube: Cube, texts: dict[int, str]) -> dict[int, tuple[str, int]]:
    found = {i: m for i, text in texts.items() if (m := _NUMBERED.fullmatch(text.strip()))}
    steps = {i: (_NOUNS.get(m[1].lower(), m[1].lower()), int(m[2])) for i, m in found.items()}
    return steps if len(steps) > 2 and not cube.time.column_periods else {}


def _columns(cube: Cube, columns: Iterable[int], is_band: bool = False) -> Item:
    members = sorted(columns)
    text = " to ".join(dict.fromkeys(cube.columns[i].name for i in (members[0], members[-1])))
    return Item(
        "link", (), link=Link("band" if is_band else "column", text, cube.position, frozenset(members))
    )


def _rows(cube: Cube, rows: list[int]) -> Item:
    labels = tuple(cube.table.labels[row] for row in rows)
    link = Link("value", f"{labels[0]} to {labels[-1]}", cube.position, column=cube.table.label_column)
    return Item("link", (), link=replace(link, values=labels))


def _numbered_range(sentence: Sentence, cube: Cube) -> None:
    """ "Years 1 to 5" and "from week 2 to week 6" are the columns, or the rows, with those numbers."""
    steps, items = numbered_columns(cube) or cube.once(_numbered_rows), sentence.items
    nouns = {noun for noun, _ in steps.values()}
    for at in range(len(items) - 3) if len(nouns) == 1 else ():
        start = at - (sentence.role(at - 1) in ("from", "between", "over"))
        last = at + 3 + (_noun(items[at + 3]) in nouns)
        joins = items[at + 2].role in ("to", "until") or items[at + 2].text == "-"
        joins = joins or (items[at + 2].role == "and" and items[start].role == "between")
        if _noun(items[at]) not in nouns or not joins or last == len(items):
            continue
        low, high = stem_of(items[at + 1]), stem_of(items[last])
        if low.isdigit() and high.isdigit() and int(low) < int(high):
            inside = [i for i, (_, number) in steps.items() if int(low) <= number <= int(high)]
            if len(inside) != int(high) - int(low) + 1:
                raise Ambiguous(
                    f"The table does not have each {min(nouns)} from {low} to {high}. Name those it has."
                )
            is_across = bool(numbered_columns(cube))
            items[start : last + 1] = [_columns(cube, inside, True) if is_across else _rows(cube, inside)]
            return


def _noun(item: Item) -> str:
    return _NOUNS.get(stem_of(item), stem_of(item))


def _whole_span(sentence: Sentence, cube: Cube) -> None:
    """A "5 year total" is of years 1 to 5, and not the column for year 5."""
    steps, items = numbered_columns(cube), sentence.items
    nouns = {noun for noun, _ in steps.values()}
    for at, item in (
        enumerate(items) if len(nouns) == 1 and not sentence.has("npv", "irr", "payback", "cagr") else ()
    ):
        end = at + 1 + (sentence.role(at + 1) == "minus" or "-" in map(stem_of, items[at + 1 : at + 2]))
        is_span = item.text.isdigit() and end < len(items) and _noun(items[end]) in nouns
        if not is_span or (at and _noun(items[at - 1]) in nouns) or int(item.text) < 2:
            continue
        inside = [i for i, (_, number) in steps.items() if 1 <= number <= int(item.text)]
        is_total = sentence.has("sum") or sentence.role(at - 1) == "over" or "total" in map(stem_of, items)
        has_outlay = {"flow", "cash"} & set(map(stem_of, items)) and (min(nouns), 0) in steps.values()
        if len(inside) != int(item.text) or has_outlay or not (is_total or sentence.has("average")):
            raise Ambiguous(f"Name the {min(nouns)}s, as in 'total for {min(nouns)}s 1 to {item.text}'.")
        items[at - (sentence.role(at - 1) == "over") : end + 1] = [_columns(cube, inside, is_band=True)]
        return


def _opening_steps(sentence: Sentence, cube: Cube) -> None:
    """ "The first three years", "cumulative to year 3", and "growth in year 2", which is since year 1."""
    across, items = numbered_columns(cube), sentence.items
    is_summed = sentence.has("sum") or "total" in map(stem_of, items)
    steps = across or (cube.once(_numbered_rows) if is_summed else {})
    _drop_year_zero(sentence, steps)
    for at, item in enumerate(items) if len({noun for noun, _ in steps.values()}) == 1 else ():
        noun, when = next(iter(steps.values()))[0], item.when
        text = stem_of(items[at + 1]) if stem_of(item) == noun and at + 1 < len(items) else ""
        if when and when.kind == "first" and when.count > 1 and when.grain == GRAINS.get(noun):
            low, high, start, end = 1, when.count, at, at + 1
        elif not text.isdigit() or sum(stem_of(each) == noun for each in items) > 1:
            continue
        elif sentence.role(at - 1) in ("to", "until") or "cumulative" in map(stem_of, items):
            low, high, start, end = (
                0,
                int(text),
                at - (sentence.role(at - 1) in ("to", "until", "by")),
                at + 2,
            )
        elif (
            across
            and sentence.has("change", "growth", "grow", "rise", "fall")
            and sentence.role(at - 1) == "in"
            and not sentence.has("if", "number")
        ):
            low, high, start, end = int(text) - 1, int(text), at, at + 2
        else:
            continue
        inside = {i: number for i, (_, number) in steps.items() if low <= number <= high}
        labels = cube.table.labels if across else [column.name for column in cube.columns]
        is_running = any("cumulative" in label.lower() for label in labels) and "cumulative" in map(
            stem_of, items
        )
        if high in inside.values() and len(inside) > 1 and not is_running:
            items[start:end] = [_columns(cube, inside, is_band=True) if across else _rows(cube, [*inside])]
        return


def _drop_year_zero(sentence: Sentence, steps: dict[int, tuple[str, int]]) -> None:
    """A cumulative figure is one "including year 0" anyway."""
    items, at = sentence.items, sentence.find("including")
    if at is None or "cumulative" not in map(stem_of, items) or len(items) != at + 3:
        return
    if stem_of(items[-1]) == "0" and (_noun(items[-2]), 0) in steps.values():
        sentence.cut(at - (sentence.role(at - 1) == "comma"))


def _sales_tax(sentence: Sentence, cube: Cube) -> None:
    """Beside a column of VAT, "ex VAT" is the net column and "including VAT" the gross one."""
    taxes, items = cube.vocabulary.of_class("sales_tax"), sentence.items
    if taxes.isdisjoint(map(stem_of, items)):
        return
    words = {i: cube.words(cube.columns[i].name) for i in cube.measures}
    for at in range(len(items) - 1):
        is_gross = items[at].role == "including" or stem_of(items[at]) == "inc"
        tax = stem_of(items[at + 1])
        if tax not in taxes or not (is_gross or items[at].role in ("not", "before", "net_of")):
            continue
        is_of_rows = at > 0 and is_plural(items[at - 1]) and cube.has_class(items[at - 1].text, "document")
        if items[at].text.lower() == "no" or (is_of_rows and items[at].text.lower() == "without"):
            continue  # the rows that have none
        own = [i for i in words if tax in words[i]]
        wanted = {"gross", "total"} if is_gross else {"net", "subtotal"}
        found = [i for i in words if words[i] & wanted]
        if len(own) == len(found) == 1 and own != found and not cube.itemised:
            items[at : at + 2] = [_columns(cube, found)]
            sentence.items = [item for item in items if stem_of(item) not in ("bill", "billed", "invoiced")]
            return


def _whole_period(sentence: Sentence, cube: Cube) -> None:
    """ "For the quarter" narrows nothing in a ledger that covers one quarter."""
    for at, item in enumerate(sentence.items):
        if item.role in ("quarter", "month") and sentence.role(at - 1) == "in" and cube.dates:
            days = [day for day in cube.distinct(cube.dates[0]) if isinstance(day, date)]
            months = {day.year * 12 + day.month for day in days}
            if months and max(months) - min(months) + 1 == GRAINS[item.role]:
                sentence.items[at] = replace(item, role="period")


def _for_the_year(sentence: Sentence, cube: Cube) -> None:
    """Beside a month's figures and the year to date, "for the year" is not the month."""
    at = sentence.find("year")
    if not at or sentence.role(at - 1) != "in" or sentence.has("when"):
        return
    if any(period.to_date for period in cube.time.column_periods.values()):
        full = [i for i in cube.measures if FULL_YEAR.search(cube.columns[i].name)]
        if not full or "budget" not in map(stem_of, sentence.items):
            raise Ambiguous("The table does not cover the whole year. Write 'year to date' if you mean that.")
        sentence.items[at] = _columns(cube, full)


def priced_units(names: Names) -> set[str]:
    """What a rate card prices: the "hour" of "USD per hour"."""
    texts = (
        text
        for cube in names.cubes.values()
        if cube.itemised and not cube.time.column_periods
        for text in (*cube.titles, *(str(cube.columns[index].unit) for index in cube.measures))
    )
    return {noun for text in texts for noun in re.findall(r"\bper ([a-z]+)", text.lower())} - {
        "annum",
        "year",
    }


def _priced_quantities(sentence: Sentence, units: set[str]) -> None:
    """ "12 hours of a consultant" is 12 times the rate."""
    items = sentence.items
    for at in range(len(items) - 2, -1, -1) if units else ():
        amount, end = items[at].amount, sentence.skip(at + 1, "word", "day")
        noun = next((i for i in range(at + 1, end) if stem_of(items[i]) in units), None)
        is_quantity = (
            items[at].role == "number"
            and amount
            and not (amount.currency or amount.percent or amount.ordinal)
        )
        if (
            is_quantity
            and noun
            and sentence.role(at - 1) in ("", "plus", *WEAK)
            and not sentence.has("which", "count")
        ):
            rest = [item for item in items[noun + 1 :] if stem_of(item) != "bill"]
            items[at + 1 :] = [Item("times", ()), *items[at + 1 : noun], *rest]
