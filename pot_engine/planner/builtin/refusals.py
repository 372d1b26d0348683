"""Why a question gets no program. Each message names the cause and the next move."""

from __future__ import annotations

from collections.abc import Iterable


class Unclear(Exception):
    """This reading of the question does not work. Another reading may."""


class Ambiguous(Unclear):
    """The question fits two things, so no other reading is tried."""


class NotAdditive(Ambiguous):
    """A column of rates or prices was asked for over several rows."""


class WhichColumn(Ambiguous):
    """The question names no column, and the table has no obvious one."""


class Misfit(Ambiguous):
    """A reading gave a program, but one that does not fit the question."""


def quoted(names: Iterable[str], joint: str = "and", limit: int = 6) -> str:
    """`'a', 'b' and 'c'`, cut short after `limit` names."""
    shown = [f"'{name}'" for name in dict.fromkeys(names)]
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1} more"]
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def either(what: str, names: Iterable[str]) -> Ambiguous:
    return Ambiguous(f"{what} could be {quoted(names, 'or')}. Name the one that you mean.")
