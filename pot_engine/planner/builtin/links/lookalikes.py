"""Names that cover every word of a phrase, but give a figure that only looks like the one asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pot_engine.planner.builtin.links.matching import Match
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.refusals import Ambiguous, either
from pot_engine.planner.builtin.tables.cube import Cube

_OWING = frozenset(("owe", "owed", "owes", "owing"))
_SALES = frozenset(("sale", "revenue", "turnover"))
_OF_DEBTS = (
    r"\b(?:ow[ei]|outstanding|(?:over)?due|open|balance|(?:un)?paid|status|ag(?:ed|e?ing)|debt|receiv|ar\b)"
)
_OF_CASH = r"\b(?:cash|bank|payment|method|tender|receipt|collect|till|takings)"
_SETTLING = frozenset(("paid", "collect", "collected", "receive", "received"))
_FACTS = frozenset(("account", "level", "position"))
_DEMANDING = _SETTLING | _FACTS | {"deposit", "balance", "pay", "earn", "earned", "expense"}
_CLOSED = r"(?<!not )\b(?:paid|closed|settled|cleared|void|cancel|written|complete|won|lost|filled)"


def refuse_lookalikes(names: Names, matches: Sequence[Match], loose: frozenset[str]) -> None:
    for refusal in _refusals(names, matches, loose):
        raise refusal


def _refusals(names: Names, matches: Sequence[Match], loose: frozenset[str]) -> Iterator[Ambiguous]:
    if loose & _OWING and all(_shows_only_sales(cube, names.asked) for cube in names.cubes.values()):
        yield Ambiguous("The table shows what was sold, not what is owed. Select the list of open invoices.")
    asks_cost = "cost" in loose or ("spend" in loose and ("we", "spend") in names.pairs)
    has_column = any(match.link.kind == "column" for match in matches)
    if asks_cost and not has_column and all(map(_lists_sales, names.cubes.values())):
        yield Ambiguous("The table shows what was sold, not what it cost. Name the column that you mean.")
    for word in sorted(loose):
        if all(_lacks(cube, word, loose, names) for cube in names.cubes.values()):
            yield Ambiguous(f"The table has no row, column or value for '{word}'.")
    tests = {"row": [_gross_for_net], "column": [_other_figure, _part_settled], "value": [_one_open_status]}
    for match in matches:
        for test in tests.get(match.link.kind, ()):
            yield from test(names, names.cubes[match.link.table or 0], match, loose)


def _lacks(cube: Cube, word: str, loose: frozenset[str], names: Names) -> bool:
    """Whether a word that narrows nothing on most tables asks this one for something else than it holds."""
    if word not in _DEMANDING:
        return False
    text = " ".join([*cube.titles, *(column.name for column in cube.columns)])
    if word == "deposit":  # only on an account is it the same as money in
        return not re.search(r"\b(?:bank|cash|account|balance|credit|amount)", text, re.I)
    headings = [cube.words(cube.columns[index].name) for index in cube.measures]
    if any(own & names.asked for own in headings):
        return False
    if word not in _FACTS and all(own & {"hour", "rate"} for own in headings):
        return True
    if cube.itemised:
        return False
    if word in _FACTS:
        return names.axes.get(word) == "what" or (word == "account" and "number" in loose)
    if re.search(_OF_DEBTS, text, re.I) or re.search(_OF_CASH, text, re.I):
        return False
    if word == "balance":
        return any(own & (_SALES | {"pay", "salary", "rent"}) for own in headings)
    has_payer = any(
        cube.words(cube.columns[index].name) & {"customer", "client", "tenant"} for index in cube.fields
    )
    return word in _SETTLING and has_payer and any(own & (_SALES | {"rent"}) for own in headings)


def _lists_sales(cube: Cube) -> bool:
    """Whether each row has a customer and a seller, and nothing is said of buying."""
    fields = [cube.columns[index].name for index in cube.fields]
    text = " ".join([*cube.titles, *(column.name for column in cube.columns)])
    is_sold = sum(cube.has_class(name, "selling") for name in fields) > 1
    return is_sold and not re.search(r"cost|cogs|expens|spend|claim|supplier|vendor|purchas", text, re.I)


def _shows_only_sales(cube: Cube, asked: frozenset[str]) -> bool:
    """A list of sales does not say which were paid. A named column, such as commission, may still be owed."""
    headings = [cube.words(cube.columns[index].name) for index in cube.measures]
    if cube.itemised or not any(own & _SALES for own in headings) or any(own & asked for own in headings):
        return False
    return not re.search(_OF_DEBTS, " ".join([*cube.titles, *(c.name for c in cube.columns)]), re.I)


def _gross_for_net(names: Names, cube: Cube, match: Match, loose: frozenset[str]) -> Iterator[Ambiguous]:
    """An asset with its depreciation or allowance on the next row is stated gross."""
    labels, row = cube.table.labels, min(match.link.members, default=0)
    if "net" not in match.words | loose or "net" in cube.words(labels[row]) or row + 1 == len(labels):
        return
    if re.match(r"\W*(?:less\W+)?(?:acc(?:um\w*)?\.? (?:dep|amort)|allowance for)", labels[row + 1], re.I):
        yield Ambiguous(f"'{labels[row]}' is before '{labels[row + 1]}'. Name both rows for the net figure.")


def _other_figure(names: Names, cube: Cube, match: Match, loose: frozenset[str]) -> Iterator[Ambiguous]:
    """Beside a column of interest, "interest on new" is not the column "Balance New"."""
    figures = names.vocabulary.figure_words | {"interest", "balance"} if loose else frozenset[str]()
    if not loose & figures or match.words & figures:
        return
    headings = [cube.columns[index].name for index in sorted(match.link.members)]
    if all(cube.words(name) & figures - names.asked and not cube.words(name) & loose for name in headings):
        others = (cube.columns[index].name for index in cube.measures)
        if rivals := [name for name in others if cube.words(name) & loose & figures]:
            yield either("That", [*rivals, *headings])


def _part_settled(names: Names, cube: Cube, match: Match, loose: frozenset[str]) -> Iterator[Ambiguous]:
    """Beside "Paid to date", the "rebate owed" is not all of the rebate."""
    if not loose & (_OWING | {"balance"}) or re.search(_OF_DEBTS, match.link.text, re.I):
        return
    for name in (cube.columns[index].name for index in cube.measures if index not in match.link.members):
        if re.fullmatch(
            r"(?:amount )?(?:paid|received|repaid|spen[dt])(?: to date)?(?: \(.*\))?", name, re.I
        ):
            yield Ambiguous(
                f"Some of '{match.link.text}' is settled. Ask for '{match.link.text} minus {name}'."
            )


def _one_open_status(names: Names, cube: Cube, match: Match, loose: frozenset[str]) -> Iterator[Ambiguous]:
    """Under the title "Open invoices", those that are promised or disputed are open too."""
    column = match.link.column
    if match.words != {"open"} or column is None:
        return
    name, values = cube.columns[column].name, [str(value) for value in cube.distinct(column)]
    is_all_open = any("open" in cube.words(title) for title in cube.titles)
    is_all_open = is_all_open and not re.search(_CLOSED, " ".join(values), re.I)
    if is_all_open and len(values) > 1 and not cube.words(name) <= names.asked:
        yield Ambiguous(
            f"'Open' could be every row, or only those whose {name} is '{match.link.text}'. "
            f"Leave the word out, or write 'where {name} is {match.link.text}'."
        )
