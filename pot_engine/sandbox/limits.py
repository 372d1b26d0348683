"""What one run may use, and what the user is told when it uses more."""

from __future__ import annotations

from dataclasses import dataclass

from pot_engine.runtime.graph import Failure
from pot_engine.sandbox.child import protocol
from pot_engine.settings import Settings

MB = 2**20
MAX_MEMORY = 4000 * MB  # The guest's addresses have 32 bits.

# The allowance for large tables: enough for a slow machine to unpack the request and loop over its rows.
SECONDS_PER_ROW = 3e-4
SECONDS_PER_CHARACTER = 5e-7
MEMORY_PER_ROW = 2000
MEMORY_PER_CHARACTER = 30


@dataclass(frozen=True, slots=True)
class Limits:
    """`seconds` is CPU time, and `memory` is in bytes."""

    seconds: float
    memory: int

    @classmethod
    def allowing(cls, settings: Settings, rows: int, characters: int) -> Limits:
        """The settings' limits, plus the allowance for a request of this size."""
        seconds = settings.time_limit + rows * SECONDS_PER_ROW + characters * SECONDS_PER_CHARACTER
        memory = settings.memory_limit_mb * MB + rows * MEMORY_PER_ROW + characters * MEMORY_PER_CHARACTER
        return cls(seconds, min(int(memory), MAX_MEMORY))

    @property
    def wall_seconds(self) -> float:
        """When the host kills a worker that has not stopped itself. It leaves room for a busy machine."""
        return 20 + 10 * self.seconds

    def failure(self, status: int) -> Failure:
        """Explain a run that the worker ended with this status."""
        if status == protocol.OUT_OF_TIME:
            shown = round(self.seconds, 1 if self.seconds > 1 else 2)
            return Failure(
                "time",
                f"The program ran past its time limit of {shown:g} s. "
                "Look for a loop that never ends, or raise the setting time_limit.",
            )
        if status == protocol.OUT_OF_MEMORY:
            return Failure(
                "memory",
                f"The program needs more than its {self.memory // MB} MB of memory. "
                "Build smaller values, or raise the setting memory_limit_mb.",
            )
        if status == protocol.OUT_OF_STACK:
            return Failure(
                "exception",
                "The program recursed too deeply. Give the recursion an end, or use a loop.",
                exception="RecursionError",
            )
        if status == protocol.TOO_LARGE:
            return Failure(
                "size",
                f"The result is larger than {protocol.MAX_REPLY_BYTES // MB} MB. Return a summary instead.",
            )
        return Failure(
            "sandbox",
            "The sandbox stopped the program: it reached for a file, the clock or something else outside. "
            "Use only the table and plain arithmetic.",
        )
