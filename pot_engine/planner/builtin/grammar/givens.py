"""Metrics with an input that the question gives: an asset's sale price, a period's sales, a cost to share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, links_of, split, stem_of
from pot_engine.planner.builtin.lexicon.tokens import Amount
from pot_engine.planner.builtin.links.definitions import stated
from pot_engine.planner.builtin.links.inputs import find_input
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Arithmetic, Expression, Number, Term
from pot_engine.planner.builtin.refusals import Ambiguous

# In these, a question is its stems less the little words, with N for an amount and W for a period.
_DISPOSAL = re.compile(
    r"if (?:sell|sold|dispose|disposed) (?P<asset>.+?) (?:register date )?N "
    r"(?:(?:ex|excluding) (?:gst|vat) )?(?:book )?(?:gain|profit)"
    r"(?: or loss| / loss)?(?: sale| disposal)?(?: loss negative)?"
)
_DSO = re.compile(
    r"(?:if )?(?:W )?(?:credit )?(?:sale|revenue|turnover)(?: N| W| last| over| day| year)+ "
    r"(?:dso|debtor day|day sale outstanding)(?: W)?"
    r"(?: ending| net| trade| receivable| debtor| closing| total| balance)*(?: and| N| day)*"
)
_ALLOCATION = re.compile(
    r"(?:if )?(?:allocated? |apportion )?N (?P<cost>head office|central|corporate|shared|group) "
    r"(?:cost|charge|overhead|expense)(?: allocated| apportioned)?(?: (?:branch|site|store|division))?"
    r"(?: by| proportion| pro rata)? (?P<driver>\w+(?: \w+)?) \? (?P<figure>.+) after(?: share| allocation)"
)
_QUICK = re.compile(r"(?:quick|acid test) ratio(?P<when> W)?(?: ,)? (?:counting |count )?(?P<assets>.+)")
_RESULT = re.compile(
    r"^(?!.*(?:%|gross|margin)).*(?:profit|contribution|ebit|(?:operating|net) income)", re.I
)
_CENTRE = re.compile(r"head office|corporate|central|unallocated|\bhq\b|eliminat", re.I)


class _Said:
    """A question as text for a pattern, with the way back from a group to its items."""

    def __init__(self, items: Sequence[Item], keep: Sequence[str] = ()) -> None:
        self.items = [item for item in items if item.role not in WEAK or item.role in keep]
        marks = {"number": "N", "when": "W", "what": "?"}
        self._words = [marks.get(item.role) or stem_of(item) or "_" for item in self.items]
        self.text = " ".join(self._words)

    def group(self, found: re.Match[str], name: str) -> list[Item]:
        text = found[name] or ""
        start = len(self.text[: found.start(name)].split())
        return self.items[start : start + len(text.split())]


def read_givens(sentence: Sentence, names: Names) -> None:
    for cues, read in (
        (("gain", "disposal", "sell", "sold"), _disposal),
        (("dso", "debtor", "outstanding"), _dso),
        (("allocate", "allocated", "apportion", "apportioned"), _allocation),
        (("quick", "acid"), _quick),
    ):
        if not names.asked.isdisjoint(cues) and (items := read(sentence.items, names)):
            sentence.items = items


def _amounts(items: Sequence[Item]) -> list[Amount]:
    return [item.amount for item in items if item.amount]


def _metric(link: Link) -> Item:
    return Item("link", (), link=link)


def _disposal(items: list[Item], names: Names) -> list[Item]:
    said, amounts = _Said(items), _amounts(items)
    found = _DISPOSAL.fullmatch(said.text)
    if not found or len(amounts) != 1 or amounts[0].percent:
        return []
    asset = said.group(found, "asset")
    links = links_of(asset, names)
    if len(links) != 1 or any(item.role != "word" for item in asset) or links[0].kind not in ("row", "value"):
        return []
    given: dict[str, Expression] = {"the sale price": Number(amounts[0])}
    return [_metric(stated("gain on disposal", "[the sale price] - [net book value]", given)), *asset]


def _dso(items: list[Item], names: Names) -> list[Item]:
    said, amounts = _Said(items), _amounts(items)
    found = _DSO.fullmatch(said.text)
    days = [a.amount for a, b in pairwise(items) if a.amount and stem_of(b) == "day"]
    if not found or len(amounts) != 2 or len(days) != 1 or any(amount.percent for amount in amounts):
        return []
    is_ledger = any(cube.buckets and not cube.itemised for cube in names.cubes.values())
    if is_ledger and not any(_is_sales_ledger(" ".join(cube.titles)) for cube in names.cubes.values()):
        return []
    given: dict[str, Expression] = {"sales": Number(next(each for each in amounts if each != days[0]))}
    formula = f"[{'outstanding' if is_ledger else 'accounts receivable'}] / [sales] * {days[0].value:f}"
    whens = [(item, item.when) for item in items if item.when][-1:]
    if any(when.kind not in ("at", "until") for _, when in whens):
        return []
    ends = (replace(item, when=replace(when, kind="at")) for item, when in whens)  # the balance at its end
    return [_metric(stated("dso", formula, given)), *ends]


def _is_sales_ledger(title: str) -> bool:
    return bool(re.search(r"receivable|debtor|\bA/?R\b|sales ledger", title, re.I))


def _allocation(items: list[Item], names: Names) -> list[Item]:
    """One unit's result, less its share of a cost that the table does not hold."""
    said, amounts = _Said(items, keep=["what"]), _amounts(items)
    found = _ALLOCATION.fullmatch(said.text)
    if not found or len(amounts) != 1 or amounts[0].percent or len(names.cubes) != 1:
        return []
    cube, asked = next(iter(names.cubes.values())), said.group(found, "figure")
    driver, figure = links_of(said.group(found, "driver"), names), links_of(asked, names)
    texts = (*cube.table.labels[:100], *(column.name for column in cube.columns))
    if len(driver) != 1 or len(figure) != 2 or any(map(_CENTRE.search, texts)):
        return []
    result = [link for link in figure if link.kind == driver[0].kind]
    if len(result) != 1 or not _RESULT.search(result[0].text) or any(i.role != "word" for i in asked):
        return []
    given: dict[str, Expression] = {
        "result": Term((result[0],)),
        "the cost": Number(amounts[0]),
        "own": Term(driver),
        "whole": Term(driver, loose=frozenset(["all"])),
    }
    name = f"{result[0].text} after its share of {found['cost']} costs"
    link = stated("profit", "[result] - [the cost] * ([own] / [whole])", given, name)
    return [_metric(link), *(_metric(each) for each in figure if each not in result)]


def _quick(items: list[Item], names: Names) -> list[Item]:
    """ "Quick ratio using cash and receivables" says which assets are quick."""
    said = _Said(items, keep=["comma"])
    found = _QUICK.fullmatch(said.text)
    if not found or names.asked.isdisjoint(("using", "counting", "count", "only")):
        return []
    parts = [links_of(part, names) for part in split(said.group(found, "assets"), "and", "comma") if part]
    totals = [links[0] for links in next(find_input(names, "current assets", ()), ())]
    is_plain = all(item.role in ("word", "and", "comma") for item in said.group(found, "assets"))
    if len(parts) < 2 or len(totals) != 1 or not is_plain or any(len(part) != 1 for part in parts):
        return []
    footing, total = names.cubes[totals[0].table or 0].footing, max(totals[0].members)
    if not all(link.kind == "row" and footing.weight(total, min(link.members)) > 0 for (link,) in parts):
        raise Ambiguous("The quick ratio counts only current assets. Spell out the calculation.")
    assets: list[Expression] = [Term(part) for part in parts]
    given = {"the assets named": reduce(lambda left, right: Arithmetic("+", left, right), assets)}
    link = stated("quick ratio", "[the assets named] / abs([current liabilities])", given)
    return [_metric(link), *said.group(found, "when")]
