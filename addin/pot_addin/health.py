"""What `pot doctor` says of one thing."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    """A `note` needs no action. A `problem` has a `remedy`."""

    subject: str
    state: Literal["ok", "note", "problem"]
    detail: str
    remedy: str = ""
