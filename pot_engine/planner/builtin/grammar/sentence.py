"""The items of a question that are still unread. Each reader takes out those that it understands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from pot_engine.planner.builtin.links.linking import link_words
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.query import Test
from pot_engine.planner.builtin.refusals import Unclear

# Little words that hold a sentence together and ask for nothing.
WEAK = frozenset(
    ("of", "in", "is", "with", "does", "from", "to", "comma", "open", "close", "what", "how_much", "define")
)
# The roles that ask for one extreme, and all those that put things in order.
EXTREMES = ("most", "least", "worst")
RANKING = (*EXTREMES, "top", "bottom", "rank")


@dataclass(frozen=True)
class Condition(Item):
    """A phrase that picks rows by `tests` and `without`. `days` makes it the days between two dates too."""

    tests: tuple[Test, ...] = ()
    without: tuple[Link, ...] = ()
    days: tuple[int | date, int | date] | None = None


class Sentence:
    def __init__(self, items: Iterable[Item]) -> None:
        self.items = list(items)

    def role(self, at: int) -> str:
        return self.items[at].role if 0 <= at < len(self.items) else ""

    def find(self, *roles: str, start: int = 0) -> int | None:
        items = self.items
        for at in range(start, len(items)):
            if items[at].role in roles:
                return at
        return None

    def has(self, *roles: str) -> bool:
        return not {item.role for item in self.items}.isdisjoint(roles)

    def take(self, *roles: str) -> list[Item]:
        taken = [item for item in self.items if item.role in roles]
        self.items = [item for item in self.items if item.role not in roles]
        return taken

    def cut(self, start: int, end: int | None = None) -> list[Item]:
        taken = self.items[start:end]
        del self.items[start:end]
        return taken

    def skip(self, at: int, *roles: str) -> int:
        """The first place from `at` that holds none of `roles`."""
        while at < len(self.items) and self.items[at].role in roles:
            at += 1
        return at


def stem_of(item: Item) -> str:
    return item.tokens[0].stem if item.tokens else ""


def has_content(items: Sequence[Item]) -> bool:
    return any(item.role in ("word", "link", "when", "number", "all") for item in items)


def has_words(items: Sequence[Item]) -> bool:
    return any(item.role in ("word", "link") for item in items)


def links_of(items: Sequence[Item], names: Names) -> tuple[Link, ...]:
    """What the words among `items` name together, or nothing if that is not clear."""
    try:
        return link_words(names, [t for item in items if item.role == "word" for t in item.tokens]).links
    except Unclear:
        return ()


def which_of(field: Link) -> list[Item]:
    return [Item("which", ()), Item("link", (), link=field)]


def is_plural(item: Item) -> bool:
    return item.role == "word" and item.tokens[0].word != item.tokens[0].stem


def is_code(field: Link, names: Names) -> bool:
    values = names.cubes[field.table or 0].distinct(field.column or 0)[:5]
    return all(any(map(str.isdigit, str(value))) and " " not in str(value) for value in values)


def split(items: Sequence[Item], *roles: str) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.role in roles:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def not_understood(item: Item) -> Unclear:
    return Unclear(f"It is not clear what '{item.text}' does in this question. Reword it, or leave it out.")


def require_known(
    items: Sequence[Item],
    names: Names,
    word_class: str,
    roles: Sequence[str],
    more: frozenset[str] = frozenset(),
) -> None:
    """Refuse unless each item has one of `roles`, or is a word of `word_class`, of `more` or of a title."""
    known = names.vocabulary.of_class(word_class).union(more, *names.context.values())
    for item in items:
        if item.role not in (*WEAK, *roles) and not {token.stem for token in item.tokens} <= known:
            raise not_understood(item)
