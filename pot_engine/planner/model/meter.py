"""Counting requests and tokens: for each answer, and against the caps of the whole run."""

from __future__ import annotations

import threading


class EndpointError(Exception):
    """No reply could be had. The message is one line, with the cause and the next move."""


class Meter:
    """A count that threads share. An answer's meter also adds to its `run`'s, which has the caps."""

    def __init__(self, run: Meter | None = None, caps: tuple[int, int] | None = None) -> None:
        self._run, self._caps, self._lock = run, caps, threading.Lock()
        self.requests = self.prompt_tokens = self.completion_tokens = 0

    def count_request(self) -> None:
        """Call before sending. Raises `EndpointError` if a cap is reached."""
        if self._run:
            self._run.count_request()
        with self._lock:
            if self._caps:
                used = (self.requests, self.prompt_tokens + self.completion_tokens)
                for name, spent, cap in zip(("requests", "tokens"), used, self._caps, strict=True):
                    if spent >= cap:
                        raise EndpointError(
                            f"This run has reached its cap of {cap:,} {name}. Raise the setting max_{name}."
                        )
            self.requests += 1

    def count_tokens(self, prompt: int, completion: int) -> None:
        if self._run:
            self._run.count_tokens(prompt, completion)
        with self._lock:
            self.prompt_tokens += prompt
            self.completion_tokens += completion
