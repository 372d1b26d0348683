"""When a word that no name took says that the figure found is the wrong one.

Words such as "paid" and "cost" narrow nothing on most tables. But "interest received" is not "Interest paid".
"""

from __future__ import annotations

from collections.abc import Sequence

from pot_engine.planner.builtin.links.matching import Match
from pot_engine.planner.builtin.links.names import Names

_RECEIVED = frozenset(("received", "receive", "collected", "collect", "earned", "receipt", "inflow"))
_PAID = frozenset(("paid", "payment", "repayment", "spent", "spend"))
_OWED = frozenset(("balance", "owe", "owed", "owing", "exposure"))
_COST = frozenset(("cost", "expense", "expenditure"))
_GAINS = frozenset(("income", "received", "earned", "revenue", "net"))
_MONEY = _COST | {"spend", "spending", "worth", "money", "value"}
_DISTANCES = frozenset(("mile", "km", "kilometer"))
_PREFERRED = frozenset(("preferred", "preference", "share", "stock"))
_TAXES = frozenset(("tax", "vat", "gst", "paye", "payg"))
_NOT_TAXES = frozenset(
    ("before", "after", "pre", "post", "net", "excluding", "ex", "including", "rate", "percent")
)
_STILL_TO_PAY = frozenset(
    "due overdue outstanding owe owed owing not need expect expected pending late still yet to".split()  # noqa: SIM905
)


def clashes(names: Names, matches: Sequence[Match], loose: frozenset[str]) -> bool:
    """Whether the `loose` words ask for something other than what `matches` found."""
    if not loose:
        return False
    if _asks_ageing_for_cash(names, matches, loose) or _asks_for_unpaid(names, matches, loose):
        return True
    tests = {"row": _is_other_row, "column": _is_other_column}
    return any(tests[m.link.kind](names, m, loose) for m in matches if m.link.kind in tests)


def others_of_its_kind(names: Names, match: Match) -> list[str]:
    """The labels that a word for a whole kind means as much as it does the one that it found."""
    link, said = match.link, match.words - {"total"}
    if link.kind not in ("row", "column", "value") or len(link.members) > 1 or len(link.values) > 1:
        return []
    if said == {"tax"} and link.kind == "row":
        return _other_taxes(names, match)
    if match.is_whole or not said <= _PREFERRED or said <= {"share", "stock"}:
        return []
    # Each series of a company's shares is preferred, whether or not its label says so.
    series = (name.link for name in names.labels(*names.vocabulary.stems("series")))
    return sorted({other.text for other in series if other.facet == link.facet} - {link.text})


def _other_taxes(names: Names, match: Match) -> list[str]:
    """In an income statement "tax" is the tax on profit. In a balance sheet, or as "total tax", it is any."""
    cube, row = names.cubes[match.link.table or 0], min(match.link.members)
    labels = [cube.words(label) for label in cube.table.labels]
    is_position = any(words >= {"total", "asset"} or words == {"net", "asset"} for words in labels)
    if (
        labels[row] <= {"total", "tax"}
        or row in cube.table.totals
        or not (is_position or "total" in names.asked)
    ):
        return []
    return [
        cube.table.labels[other]
        for other in cube.body
        if other != row and labels[other] & _TAXES and not labels[other] & _NOT_TAXES
    ]


def _is_other_row(names: Names, match: Match, loose: frozenset[str]) -> bool:
    cube, of_class = names.cubes[match.link.table or 0], names.vocabulary.of_class
    if len(match.link.members) > 1:
        return False
    own = cube.words(match.link.text)
    is_balance = bool(own & of_class("held")) and not own & (of_class("flow") - {"benefit"})
    side = frozenset[str]().union(*map(cube.words, cube.table.sections.get(min(match.link.members), ())[-1:]))
    return bool(
        (loose & (_RECEIVED | _OWED - {"balance"}) and side in ({"payment"}, {"outflow"}))
        or (
            loose & (_COST | {"spend", "spent"})
            and side in ({"receipt"}, {"inflow"}, {"revenue"}, {"income"})
        )
        or (loose & _RECEIVED and own & _PAID and not own & _RECEIVED and not own & {"customer", "client"})
        or (loose & {"earn", "earned", "received", "receive"} and own & _COST and not own & _GAINS)
        or (loose & _OWED and own & _PAID and not own & (_OWED | of_class("held")))
        or (loose & (_PAID | _COST) and own & {"saving", "received", "earned"} - match.words)
        or (loose & (_RECEIVED | _COST) and is_balance)
        or (loose & _COST and own & _DISTANCES and own.isdisjoint(("per", "/", *_MONEY)))
    )


def _is_other_column(names: Names, match: Match, loose: frozenset[str]) -> bool:
    cube, vocabulary = names.cubes[match.link.table or 0], names.vocabulary
    headers = [cube.words(cube.columns[index].name) for index in match.link.members]
    unsaid = frozenset.intersection(*headers) - names.asked
    if loose & _COST and "employee" in unsaid and any(own & vocabulary.of_class("levy") for own in headers):
        return True  # what an employee pays in is no cost to the employer
    is_quantity = bool(unsaid & vocabulary.of_class("counted")) or match.words == {"usage"}
    is_money = any(cube.has_class(cube.columns[index].name, "priced") for index in match.link.members)
    return is_quantity and not is_money and bool(loose & (_MONEY | vocabulary.of_class("priced")))


def _asks_ageing_for_cash(names: Names, matches: Sequence[Match], loose: frozenset[str]) -> bool:
    """An ageing or a list of open items shows what is still owed, and not what was paid."""
    said = loose & (_RECEIVED | _PAID | ({"pay"} if "did" in names.asked else set()))
    return (
        bool(said)
        and all(
            context & {"aged", "aging"} or context >= {"open", "item"} for context in names.context.values()
        )
        and names.asked.isdisjoint(_STILL_TO_PAY)
        and not any(match.link.kind == "column" for match in matches)
    )


def _asks_for_unpaid(names: Names, matches: Sequence[Match], loose: frozenset[str]) -> bool:
    """What is "still to collect" is not every row, where some are marked as paid."""
    if not loose & (_RECEIVED | {"pay"}) or "to" not in names.asked or not names.asked & {"still", "yet"}:
        return False
    paid = {name.link.column for name in names.labels("paid") if name.link.kind == "value"}
    return bool(paid) and not any(m.link.kind == "column" or m.link.column in paid for m in matches)
