"""The other names of places: "Texas" for TX, "German" for Germany."""

from __future__ import annotations

import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files

from pot_engine.planner.builtin import lexicon


@cache
def _lists() -> list[dict[str, list[str]]]:
    """For each list of places, every name in lower case with all the names of its place."""
    document = tomllib.loads(files(lexicon).joinpath("regions.toml").read_text("utf-8"))
    return [
        {name.lower(): entry.split(", ") for entry in entries for name in entry.split(", ")}
        for entries in document.values()
    ]


def region_names(labels: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each of `labels` that is a place, with each other name for it. CA is read by its neighbours."""
    found = (
        {label: places[label.lower()] for label in labels if label.lower() in places} for places in _lists()
    )
    best, second, *_ = sorted(found, key=len, reverse=True)
    reads_codes = len(best) > max(len(labels) / 2, len(second), 1)
    for label, others in best.items():
        if reads_codes or label.lower() == others[0].lower():
            yield from ((label, other) for other in others if other.lower() != label.lower())
