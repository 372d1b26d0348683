"""Verbs that add nothing on most tables, but ask this one for something that it does not show."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from pot_engine.planner.builtin.lexicon.tokens import Token, root
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.rephrasing import runs
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube

_MUST_PAY = frozenset(
    (*must.split(), *pay.split())
    for must in ("must", "need to", "needs to", "have to", "has to", "supposed to", "going to")
    for pay in ("pay", "be paid")
)
_HELD = frozenset(("hold", "held", "stop", "blocked", "frozen", "paused", "suspended"))
_USING = frozenset(("need", "needs", "needed", "required", "use", "used"))
_MANAGERS = ("manager", "managed", "mgr", "owner", "pm", "rep", "lead", "supervisor", "head")
_AFTER_ORDER = frozenset(("invoiced", "billed", "charged", "paid", "collected"))


def refuse_telling_verbs(tokens: Sequence[Token], names: Names) -> None:
    for token in (token for token in tokens if token.kind == "word"):
        is_movement = (
            token.word in names.vocabulary.of_class("producing") and root(token.stem) not in names.roots
        )
        if is_movement and all(cube.once(_shows_only_balances) for cube in names.cubes.values()):
            raise Ambiguous(
                f"The table shows balances, and '{token.text}' asks for a movement. "
                "Ask for the change between two dates, or select the cash flow statement."
            )
        if _is_missing_stage(token, names):
            raise Ambiguous(f"No status in the table is '{token.text}'. Name the status that you mean.")
    if _asks_for_use_of_cash(tokens, names):
        raise Ambiguous("The table shows the cash held, not what is needed or used. Ask for the balance.")
    _require_manager(tokens, names)
    if ("on", "hold") in names.pairs and names.table_words.isdisjoint(_HELD):
        raise Ambiguous("Nothing in the table is marked 'on hold'. Name the status that you mean.")
    is_paid_to_us = any(token.text.lower() in ("pay us", "paid us") for token in tokens)
    if is_paid_to_us and all(map(_lists_purchases, names.cubes.values())):
        raise Ambiguous("The table shows what was bought, not what was paid to you. Select the receipts.")
    if _asks_what_must_be_paid(tokens, names):
        raise Ambiguous("Some of it is paid already. Ask for what is 'unpaid' or 'outstanding'.")


def _asks_for_use_of_cash(tokens: Sequence[Token], names: Names) -> bool:
    if "cash" not in names.asked or "if" in names.asked:
        return False
    words = [token.word for token in tokens if token.word not in ("do", "did", "will", "we", "is", "was")]
    is_asked = any(first == "cash" and then in _USING for first, then in pairwise(words))
    return is_asked and all(cube.once(_shows_only_balances) for cube in names.cubes.values())


def _require_manager(tokens: Sequence[Token], names: Names) -> None:
    """ "Who manages Kim" needs a column of managers, and would find Kim's own staff if Kim is in it."""
    words = [token.word for token in tokens]
    if words[:2] != ["who", "manages"] or len(words) < 3:
        return
    links = (name.link for word in _MANAGERS for name in names.labels(word))
    columns = {(link.table, link.column) for link in links if link.kind == "field"}
    if not columns:
        raise Ambiguous("The table has no column of managers. Name the column that you mean.")
    named = (name.link for name in names.labels(tokens[2].stem) if name.link.kind == "value")
    if any((link.table, link.column) in columns for link in named):
        raise Ambiguous(f"'{tokens[2].text}' is a manager too. Name the column to look in.")


def _shows_only_balances(cube: Cube) -> bool:
    labels = [cube.words(label) - {"total", "net"} for label in cube.table.labels] if cube.itemised else []
    has_sales = any(words in ({"revenue"}, {"sale"}, {"turnover"}) for words in labels)
    return {"asset"} in labels and not has_sales and any("liability" in words for words in labels)


def _lists_purchases(cube: Cube) -> bool:
    names = [column.name for column in cube.columns]
    has_income = any(cube.has_class(name, "selling") or cube.has_class(name, "inflow") for name in names)
    is_refunded = cube.words(" ".join([*cube.titles, *names])) & {"rebate", "refund", "commission", "credit"}
    return any(cube.is_named(name, "vendor") for name in names) and not (has_income or is_refunded)


def _is_missing_stage(token: Token, names: Names) -> bool:
    """Whether the word picks out documents that reached a stage which no status tells of."""
    vocabulary, word = names.vocabulary, token.stem
    if word in vocabulary.of_class("staged"):
        nouns = vocabulary.of_class("document")
    elif word in _AFTER_ORDER:
        nouns = frozenset(["order"])
    else:
        return False
    if not any({("many", noun), (word, noun)} & names.pairs for noun in nouns):
        return False
    others = {word, *vocabulary.stand_ins(word), *vocabulary.rewordings.get((word,), ())}
    is_known = root(word) in names.roots or not others.isdisjoint(names.table_words)
    return not is_known and any(name.link.kind == "field" for name in names.labels("status"))


def _asks_what_must_be_paid(tokens: Sequence[Token], names: Names) -> bool:
    """What we "need to pay" is neither every bill nor those marked as paid."""
    if names.asked.isdisjoint(("pay", "paid")) or names.asked & {
        "still",
        "yet",
        "due",
        "not",
        "outstanding",
        "open",
    }:
        return False
    if not any(words in _MUST_PAY for _, words in runs(tokens)):
        return False
    return any(name.needed <= {"paid", "date"} and not name.is_synonym for name in names.labels("paid"))
