"""What a question's words stand for in the table: a document, a person, a state, or the axis itself."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.code.columns import is_intensive, quantities
from pot_engine.planner.builtin.grammar.cues import Cues
from pot_engine.planner.builtin.grammar.sentence import is_code
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Link, Names
from pot_engine.planner.builtin.query import (
    Axis,
    Expression,
    Share,
    Term,
    map_terms,
    terms,
)
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.timeline import GRAINS

_YEARLY = re.compile(r"\b(?:p\.?a\b|per (?:annum|year)|for the year|annual|yearly)", re.I)


class Subjects:
    def __init__(self, cues: Cues, names: Names) -> None:
        self.cues, self.names = cues, names

    def by_name(self, axis: Axis) -> Axis:
        """The "names of" accounts are their descriptions, and not their codes."""
        link = axis.link
        if link is None or link.table is None or link.column is None:
            return axis
        cube = self.names.cubes[link.table]
        named = [i for i in cube.fields if cube.words(cube.columns[i].name) & {"name", "description"}]
        is_code = all(re.search(r"\d{3}", str(value)) for value in cube.distinct(link.column)[:5])
        if is_code and len(named) == 1 and len(cube.distinct(named[0])) == len(cube.distinct(link.column)):
            return Axis(replace(link, text=cube.columns[named[0]].name, column=named[0]))
        return axis

    def adds_up(self, column: Link) -> bool:
        """Whether a column holds amounts of money or numbers of units."""
        cube = self.names.cubes[column.table or 0]
        return all(
            cube.columns[index].unit.currency and not is_intensive(cube, index)
            for index in column.members.difference(quantities(cube))
        )

    def is_rate(self, share: Share) -> bool:
        """Whether the "%" of "discount %" is only that of a column of percentages."""
        links = share.part.of_kind("column") if isinstance(share.part, Term) and not share.whole else []
        columns = [self.names.cubes[link.table or 0].columns[i] for link in links for i in link.members]
        return bool(columns) and all(column.unit.style for column in columns)

    def is_yearly(self, column: Link) -> bool:
        cube = self.names.cubes[column.table or 0]
        titles = [
            title for title in cube.titles if cube.words(title) & cube.words(column.text) & {"salary", "rent"}
        ]
        return not cube.time.column_periods and any(map(_YEARLY.search, (column.text, *titles)))

    def has_row_for_each(self, measure: Expression, grain: int) -> bool:
        """Whether the rows that are picked are numbered periods of that length, such as years 1 to 5."""
        for link in measure.of_kind("value") if isinstance(measure, Term) else ():
            cube = self.names.cubes[link.table or 0]
            words = cube.words(f"{cube.columns[link.column or 0].name} {link.text}")
            if grain in map(GRAINS.get, words) and cube.is_key(link.column or 0) and not cube.time.own:
                return True
        return False

    def with_rate(self, term: Term) -> Term:
        """In "average rate on fixed loans", "rate" is the column of rates as well as the Rate type."""
        for link in term.of_kind("field"):
            cube = self.names.cubes[link.table or 0]
            said = cube.words(link.text) & {"rate"}
            rates = [
                i
                for i in cube.measures
                if cube.columns[i].unit.style and said & cube.words(cube.columns[i].name)
            ]
            if rates:
                return replace(
                    term, links=(*term.links, Link("column", "rate", link.table, frozenset(rates)))
                )
        return term

    def numbers_rows(self, link: Link) -> bool:
        """Whether a column numbers the rows, though one or two may have been entered twice."""
        cube = self.names.cubes[link.table or 0]
        is_near = 0.95 * len(cube.body) <= len(cube.distinct(link.column or 0)) < len(cube.body)
        return is_near and self.is_document(link) and link.column not in cube.dates

    def is_row_code(self, axis: Axis | None) -> bool:
        """Whether an axis is a column of codes, one for each row, in a question that asks for no list."""
        link = axis.link if axis and not (self.cues.ranking or self.cues.asks_which) else None
        if link is None or link.column is None or self.names.asked & {"show", "list"}:
            return False
        cube = self.names.cubes[link.table or 0]
        is_key = not cube.itemised and cube.is_key(link.column) and link.column not in cube.dates
        return is_key and bool(cube.dates) and is_code(link, self.names)

    def names_rows(self, link: Link) -> bool:
        cube = self.names.cubes[link.table or 0]
        is_key = link.column is not None and not cube.itemised and cube.is_key(link.column)
        return is_key or self.is_document(link)

    def is_document(self, link: Link) -> bool:
        vocabulary = self.names.vocabulary
        is_statement = all(cube.itemised for cube in self.names.cubes.values())
        if link.text.lower().endswith(" line") or (link.text.lower() == "line" and is_statement):
            return False  # a product line has a name, and so has a line of a statement
        return bool(set(vocabulary.stems(link.text)) & vocabulary.of_class("document"))

    def free_axis(self, measure: Expression) -> tuple[Axis | None, Expression]:
        """A field that is named, but not narrowed to a value, is what the question runs along."""
        if self.cues.asks_who and (named := self._named_person(measure)):
            return Axis(named), map_terms(measure, lambda term: term.dropping(named))
        if self.cues.asks_who and self.cues.who_verb and self._is_status(self.cues.who_verb, measure):
            raise Ambiguous(
                f"No column of the table says who {self.cues.who_verb} it. Name the column that you want."
            )
        if self.cues.asks_who and len(people := self._people(measure)) == 1:
            return Axis(people.pop()), measure
        for term in terms(measure):
            fixed = {link.column for link in term.of_kind("value", "contains")}
            for link in term.of_kind("field") or term.of_kind("kind"):
                if self.cues.counts and self._only_sorts(link):
                    return Axis(Link("kind", "row")), map_terms(measure, lambda each: each.dropping(link))  # noqa: B023
                is_date = link.table is not None and link.column in self.names.cubes[link.table].dates
                if (
                    not is_date
                    and link.column not in fixed
                    and (
                        link.kind == "field"
                        or link.text in ("line", "item")
                        or not term.of_kind("row", "value")
                    )
                ):
                    return Axis(link), map_terms(measure, lambda each: each.dropping(link))  # noqa: B023
        return None, measure

    def _only_sorts(self, link: Link) -> bool:
        """On a register of assets, "assets" are the rows, and not the values of "Asset class"."""
        if link.kind != "field":
            return False
        cube = self.names.cubes[link.table or 0]
        words = cube.words(link.text)
        sort = words & {"class", "category", "type", "group"} - self.names.asked
        return bool(sort and words - sort) and words - sort <= cube.words(" ".join(cube.titles))

    def _people(self, measure: Expression) -> set[Link]:
        """The columns that "who" may ask for. Whoever the question names is not the answer."""
        names = self.names

        def fields(word_class: str) -> set[Link]:
            matches = find_matches(names, names.vocabulary.of_class(word_class))
            return {match.link for match in matches if match.link.kind == "field" and match.is_whole}

        parties, workers = fields("party"), fields("worker")
        fixed = {link.column for term in terms(measure) for link in term.of_kind("value")}
        free = {link for link in parties | workers if link.column not in fixed}
        if free & workers and not names.asked.isdisjoint(names.vocabulary.of_class("working")):
            return free & workers
        if self.cues.who_verb in ("bought", "ordered") and len(parties) > 1:
            return {link for link in parties if names.cubes[link.table or 0].is_named(link.text, "customer")}
        if self.cues.who_verb in ("spent", "spends", "expensed") and free & workers:
            return free & workers
        is_owed = not names.asked.isdisjoint(names.vocabulary.of_class("owing"))
        return (free & parties) - (workers if is_owed else set()) or free or parties

    def _named_person(self, measure: Expression) -> Link | None:
        """In "who prepared it", the verb names the column."""
        for term in terms(measure):
            fixed = {link.column for link in term.of_kind("value", "contains")}
            for link in term.of_kind("field"):
                if link.column not in fixed and re.search(r"\w{4}(er|or)$| by$", link.text.lower()):
                    return None if self.is_document(link) or "number" in link.text.lower() else link
        return None

    def _is_status(self, verb: str, measure: Expression) -> bool:
        """Whether the verb of "who approved it" found only the status of that one row."""
        values = [link for term in terms(measure) for link in term.of_kind("value")]
        is_one = any(self.names.cubes[link.table or 0].is_key(link.column or 0) for link in values)
        return is_one and any(link.text.lower() == verb for link in values)

    def is_state(self, value: Link) -> bool:
        name = self.names.cubes[value.table or 0].columns[value.column or 0].name
        return "status" in name.lower() or value.text.lower() in ("y", "yes")
