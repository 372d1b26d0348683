"""A schedule of what falls due. It is drawn up at the end of the year before its first."""

from __future__ import annotations

import re

from pot_engine.planner.builtin.reports.shapes import Shape
from pot_engine.planner.builtin.reports.text import COUNT, Reading, count_of, read_as, swapped
from pot_engine.planner.builtin.tables.timeline import THEREAFTER
from pot_engine.table.periods import find_periods

_DUE = r"(?:(?:due|payable|paid out|paid) )?"
_NEXT = r"(?:in|within|during|over|for) (?:the )?(?:next|first|coming)"
_FIRST_YEAR = (
    r"(?i)(?:(?<=\bis )|(?<=\bare )|(?<=\bwas )|(?<=\bwere ))(?:considered |classified as )?current"
    r"(?: debt| portion| liabilit(?:y|ies))?(?=\W*$)"
    rf"|\b{_DUE}{_NEXT} (?:(?:12|twelve) months|year)\b"
    rf"|\b{_DUE}(?:within|in less than) (?:(?:one|1|a) year|(?:12|twelve) months)\b"
)
_FIRST_YEARS = rf"(?i)\b(?:{_NEXT}|within) (?:{COUNT} years|(24|36|48|60) months)\b"
_LATER_YEARS = rf"(?i)\b(?:after|beyond|in more than|in greater than) {COUNT} years\b"
_ALL_OBLIGATIONS = (
    r"(?i)\b(?:total )?(?:future )?contractual (?:cash )?(?:obligations|commitments)"
    r"(?: and (?:other )?(?:commercial )?commitments)?"
)


def read_years_due(text: str, shape: Shape) -> Reading:
    """ "Current" is the first year, and "the next three years" are the first three."""
    if not (years := shape.years_due):
        return text, []
    has_rest = THEREAFTER in shape.periods
    text, notes = _without_own_date(text, years[0] - 1, has_rest)
    # Without "Thereafter" or a date before them, the years may be past ones.
    text, more = _with_years(text, years, has_rest) if has_rest or notes else (text, [])
    return text, [*notes, *more]


def _with_years(text: str, years: list[int], has_rest: bool) -> Reading:
    if said := re.search(_FIRST_YEAR, text):
        return read_as(text, said, f"due in {years[0]}")
    if said := re.search(r"(?i)\bcurrent (?:portion|maturities) of\b(?!.*\d{4})", text):
        return read_as(text, said, f"{years[0]} amount of")
    if said := re.search(_FIRST_YEARS, text):
        count = count_of(said[1]) if said[1] else int(said[2]) // 12
        if 1 < count <= len(years):
            return read_as(text, said, f"from {years[0]} to {years[count - 1]}")
    if has_rest and (said := re.search(_LATER_YEARS, text)) and 0 < count_of(said[1]) <= len(years):
        return read_as(text, said, f"after {years[count_of(said[1]) - 1]}")
    if has_rest and (
        said := re.search(rf"(?:in )?{years[-1] + 1} and (?:thereafter|beyond|after|later)", text)
    ):
        return read_as(text, said, f"after {years[-1]}")
    return text, []


def _without_own_date(text: str, year: int, has_rest: bool) -> Reading:
    """Drop "as of December 31, 2020" from a question that asks about the years after it."""
    mentions = find_periods(text)
    looks_ahead = re.search(_FIRST_YEARS, text) or (
        has_rest and (len(mentions) > 1 or re.search(f"{_FIRST_YEAR}|thereafter", text))
    )
    for mention in (each for each in mentions if looks_ahead and each.period.year == year):
        lead = re.search(r"(?i)(?:\b(?:as of|as at|at)|^in) $", text[: mention.start])
        after = text[mention.end :]
        is_compared = re.match(r"\s*(?:and|to|vs|versus|or|compared|-)\s", after)
        if lead and not is_compared and mention.period.month in (None, 12):
            note = f"Took {text[mention.start : mention.end]} as the date of the schedule."
            return f"{text[: lead.start()].rstrip(', ')} {after.lstrip(', ')}", [note]
    return text, []


def read_bands_due(text: str, shape: Shape) -> Reading:
    """The same, where the columns are bands such as "Less than 1 year"."""
    cube = shape.cube
    headers = (cube.columns[index].name for index in cube.measures)
    bands = [
        band[0] for name in headers if (band := re.search(r"(?i)(?:less than|within) (?:1|one) year", name))
    ]
    if len(bands) != 1:
        return text, []
    notes: list[str] = []
    if (said := re.search(_FIRST_YEAR, text)) and bands[0].lower() not in text.lower():
        text, notes = read_as(text, said, f"in {bands[0]}")
    is_bare = cube.grand_total is not None and not shape.says(shape.labels[cube.grand_total])
    is_named = any("contractual" in cube.words(label) for label in shape.labels)
    if is_bare and shape.is_untitled and not is_named and (said := re.search(_ALL_OBLIGATIONS, text)):
        text, more = read_as(text, said, "total")
        notes += more
    return text, notes


def read_expiry(text: str, shape: Shape) -> Reading:
    """Rows that are bands of years, or that end in "Thereafter", say when things run out."""
    said = re.search(r"(?i) (?:that |which )?(?:are |will )?(?:expiring|expire|maturing|mature)\b", text)
    if not said or not shape.is_untitled:
        return text, []
    labels = [shape.labels[row] for row in shape.cube.body]
    are_bands = all(re.fullmatch(r"\d{4}\W+\d{4}", label) for label in labels[:-1] or labels)
    if not (are_bands or THEREAFTER in shape.periods):
        return text, []
    return swapped(text, said, ""), [
        f"The table has no title, so it is taken to show what is '{said[0].split()[-1]}'."
    ]
