"""The rows and columns that the program names, against others that fit the question better."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from pot_engine.planner.builtin.checks.cues import cued, find
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.refusals import quoted

_MOST_VALUES = 500
_OPPOSITE_PARTIES = (("employer", "employee"), ("payer", "payee"), ("lessor", "lessee"))


def _rival(what: str, *names: str) -> str:
    return f"{what} could be {quoted(names, 'or')}. Name the one that you mean in full."


def _better_row(seen: Evidence) -> Iterator[str]:
    """In "wages, bakers and shop", "shop" is Shop wages and not Shop sales."""
    for cube in seen.statements:
        labels = [label for label in cube.table.labels[:300] if label]
        read = [label for label in labels if label in seen.texts]
        for label in read if len(read) < 5 else ():  # more are a section, or every row
            words = cube.words(label) - cube.vocabulary.of_class("optional")
            said = words & seen.stems
            if not said or said == words or cube.vocabulary.synonyms(words):
                continue
            for other in (other for other in labels if other not in seen.texts):
                if said < cube.words(other) <= seen.stems:
                    yield _rival("The row", label, other)


def _named_section(seen: Evidence) -> Iterator[str]:
    """ "People costs" are the section called People, and not the one row of it that a synonym finds."""
    for cube in seen.statements:
        table = cube.table
        read = [row for row, label in enumerate(table.labels[:300]) if label in seen.texts]
        for row in (row for row in read if row not in table.totals and table.sections.get(row)):
            heading, label = table.sections[row][-1], table.labels[row]
            is_alone = sum(table.sections.get(other) == table.sections[row] for other in read) == 1
            is_typed = cube.words(heading) and cube.words(heading) <= seen.stems - seen.words_read(cube)
            meant = cube.vocabulary.synonyms(cube.words(label))
            is_borrowed = any(cube.words(heading) & set(name) and set(name) <= seen.stems for name in meant)
            if is_alone and is_typed and is_borrowed and not cube.words(label) & seen.stems:
                yield _rival("That", label, f"total {heading}")


@cued("to|over|vs|versus|/|less|minus")
def _split_label(seen: Evidence) -> Iterator[str]:
    """ "Liabilities to equity" is a ratio, not the row "Liabilities and equity"."""
    if seen.operators:
        return
    for cube in seen.cubes:
        for text in seen.texts:
            for left, right in re.findall(r"(\w+) (?:and|&) (?=(\w+))", text.lower()):
                if seen.says(rf"{left[:5]}\w* (to|over|vs|versus|/|less|minus) {right}") and cube.itemised:
                    yield f"'{text}' is one row. Write '{left} / {right}' for a ratio."


def _plain_twin(seen: Evidence) -> Iterator[str]:
    """With "Balance" beside "Balance 31 Aug", the plain word means the plain column."""
    if any(token.kind == "period" for token in seen.tokens) or seen.says("<compared>"):
        return
    for cube in seen.ledgers:
        plain = {cube.words(column.name): column for column in seen.unused(cube, cube.measures)}
        for column in seen.used(cube, cube.measures):
            words = cube.words(column.name)
            rest = frozenset(word for word in words if word[0] != "@" and not find("<earlier>", word))
            if rest and rest != words and rest in plain and rest != {"total"}:
                yield _rival("The column", plain[rest].name, column.name)


def _half_a_ratio(seen: Evidence) -> Iterator[str]:
    """ "EV" is not "EV / EBITDA"."""
    for cube in seen.cubes if not seen.says("multiple|ratio|x|times|per") else ():
        for column in seen.used(cube, cube.measures):
            above, _, below = column.name.partition("/")
            divisor = cube.words(below)
            is_ratio = divisor and any(
                divisor <= cube.words(c.name) for c in seen.unused(cube, cube.measures)
            )
            is_figure = is_ratio and not column.unit.currency and cube.vocabulary.synonyms(divisor)
            if is_figure and cube.words(above) & seen.stems and not divisor & seen.stems:
                yield f"'{column.name}' is a ratio. Name it in full, or name the other column."


@cued("by|per|each|which")
def _two_headings(seen: Evidence) -> Iterator[str]:
    """ "By customer type" is by Type, where Customer and Type are both columns."""
    for cube in seen.ledgers if seen.says("by|per|each|which") else ():
        used = {cube.words(column.name): column for column in seen.used(cube, cube.fields)}
        unused = {cube.words(column.name): column for column in seen.unused(cube, cube.fields)}
        for first, second in pairwise(frozenset([token.stem]) for token in seen.tokens):
            is_idle = second <= seen.words_read(cube) or second & {"name", "id", "code", "number", "no"}
            if first in used and second in unused and not is_idle:
                yield _rival("The column", used[first].name, unused[second].name)


def _another_thing(seen: Evidence) -> Iterator[str]:
    """ "Minimum interest cover" is not the interest cover, and "Fee on undrawn amount" is not that amount."""
    for cube in seen.statements if not seen.operators and seen.result.kind == "number" else ():
        rows = seen.rows_read(cube)
        if len(rows) != 1:
            continue
        label = cube.table.labels[rows[0]]
        is_bound = find("^<bound>|<bound>$", label) and not seen.says("<bounded>")
        is_bound = is_bound and not find("payments?|rent\\w*|lease|commitments?", label)
        head = find(r"^[^(]*(fees?|interest|tax|commission|discount|rate|penalty)(?= on )", label)
        is_charge = head and not cube.words(head) & seen.stems and not seen.says("<price>|<cost>|<percent>")
        is_calendar = find(r"^(\w+ )?days in (the )?(month|period|year|quarter)", label) and seen.says(
            "debtors?|creditors?|stock|inventory|receivables?|payables?|dso|dpo"
        )
        if is_bound or is_charge or is_calendar:
            yield f"The nearest row is '{label}', which is another figure. Name it in full if you mean it."


def _other_party(seen: Evidence) -> Iterator[str]:
    """ "Employer" is no slip for "employee"."""
    typed = {token.text.lower().removesuffix("s") for token in seen.tokens}
    for pair in _OPPOSITE_PARTIES:
        for said, other in (pair, pair[::-1]):
            is_swapped = said in typed and other not in typed and not seen.quotes(said)
            if is_swapped and said != "employee" and any(find(other, c.name) for c in seen.measures):
                yield f"The table has '{other}', but nothing for '{said}'. Name the column."


def _twin_value(seen: Evidence) -> Iterator[str]:
    """ "Portland" fits both Portland ME and Portland OR, and "300" is not the part PS-300."""
    typed = set(re.findall(r"\w+", " ".join(f"{t.text} {t.word}" for t in seen.tokens).lower()))
    for cube in seen.ledgers:
        for index, value in {step for chain in seen.filters(cube) for step in chain}:
            stem, _, tail = value.rpartition(" ")
            if stem and len(tail) <= 2 and tail.isupper() and tail.lower() not in typed:
                for other in cube.distinct(index)[:_MOST_VALUES]:
                    if str(other).startswith(f"{stem} ") and other not in seen.texts:
                        yield _rival("That", value, str(other))
            code = re.fullmatch(r"[A-Z]+-?(\d+)", value)
            if code and seen.says(rf"(?<![\w-]){code[1]} (x|×|\*|units|pieces|pcs|of)"):
                yield f"'{code[1]}' would be read as '{value}'. Write '{code[1]} units of' and the item."


@cued("total")
def _part_for_total(seen: Evidence) -> Iterator[str]:
    """ "Total tax" is not one of several rows of tax."""
    noun = seen.says("(?<=^total )[a-z]+$")
    for cube in seen.statements if noun and not seen.operators else ():
        labels, rows = cube.table.labels, seen.rows_read(cube)
        if (
            len(rows) != 1
            or rows[0] in cube.table.totals
            or not cube.words(noun) < cube.words(labels[rows[0]])
        ):
            continue
        for row in cube.body[:_MOST_VALUES]:
            if (
                row != rows[0]
                and find(rf"{noun}(e?s)?$", labels[row])
                and not find("before|after|pre", labels[row])
            ):
                yield _rival("The row", labels[rows[0]], labels[row])


def _unasked_column(seen: Evidence) -> Iterator[str]:
    """ "Open invoices" are not the column Invoice date."""
    for cube in seen.ledgers:
        for column in seen.used(cube, [*cube.dates, *cube.measures]):
            noun = find(r"^\w+(?= (date|rate)$)", column.name).lower()
            is_listed = noun and seen.result.label.startswith(f"{column.name} where")
            if is_listed and seen.says(f"{noun}s") and not seen.says("dates?|dated|when|day|rates?"):
                yield f"Only each '{column.name}' would be given. Ask 'which', 'how many' or 'how much'."


def _part_for_whole(seen: Evidence) -> Iterator[str]:
    """A loan is both of its portions, and the inventory is every kind of stock."""
    for cube in seen.statements:
        labels = cube.table.labels[:300]
        read = [labels[row] for row in seen.rows_read(cube)]
        others = [label for label in labels if label not in read]
        if (
            len(read) == 1
            and find("portion", read[0])
            and not seen.says(r"portion|(non)?current|long|short|lt|due")
        ):
            loan = cube.words(read[0]) & seen.stems
            for other in others:
                if loan and loan <= cube.words(other) and find("portion", other):
                    yield _rival("The row", read[0], other)
        if find(r"^(total )?(inventory|stock)(?= \(.+ \+ )", seen.result.label):
            sections = {cube.table.sections.get(row) for row in seen.rows_read(cube)}
            for row, label in enumerate(labels):
                is_beside = label in others and cube.table.sections.get(row) in sections
                if is_beside and find("materials|goods|packaging|supplies|spares|consumables|wip", label):
                    yield f"'{label}' may be inventory too. Name the rows to add up, as in 'A + B'."


@cued("salaries|wages")
def _whole_for_part(seen: Evidence) -> Iterator[str]:
    """ "Salaries" are not all the staff costs, where some of those are called salaries."""
    word = seen.says("salaries|wages")
    for cube in seen.statements if word and not seen.quotes(word) else ():
        table = cube.table
        for row in (row for row in seen.rows_read(cube) if row in table.totals):
            section = table.sections.get(row)
            parts = [
                table.labels[part] for part in cube.body if section and table.sections.get(part) == section
            ]
            named = [label for label in parts if find(word, label)]
            if 1 < len(named) < len(parts):
                yield _rival("That", table.labels[row], " + ".join(named))


def _one_of_one(seen: Evidence) -> Iterator[str]:
    """In "the biggest secured loan", "loan" does not pick the one row with Loan in its name."""
    if len(seen.measures) != 1 or not find("^(largest|smallest)", seen.result.label):
        return
    for cube in seen.ledgers:
        for index, value in (step for chain in seen.filters(cube) for step in chain):
            if cube.is_key(index) and not cube.words(value) <= seen.stems:
                yield f"Only '{value}' would be ranked. Ask 'which has the largest', and name the column."


CHECKS = (
    _better_row,
    _named_section,
    _split_label,
    _plain_twin,
    _half_a_ratio,
    _two_headings,
    _another_thing,
    _other_party,
    _twin_value,
    _part_for_total,
    _unasked_column,
    _part_for_whole,
    _whole_for_part,
    _one_of_one,
)
