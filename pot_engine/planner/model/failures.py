"""What went wrong at an endpoint, in one line, and whether to try again."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from pot_engine.settings.keys import VARIABLE

if TYPE_CHECKING:
    import openai

_LONGEST_WAIT = 60
_MOST_QUOTED = 200


@dataclass(frozen=True, slots=True)
class Setback:
    """`wait` is the seconds before a retry: 0 if the endpoint did not say, None if a retry is no use."""

    message: str
    wait: float | None = None


def of_stall(timeout: float) -> Setback:
    return Setback(f"The endpoint timed out after {timeout:g} s. Ask again, or raise request_timeout.")


def of_connection(host: str) -> Setback:
    return Setback(f"The connection to {host} failed. Check base_url, and that the server is running.", 0)


def of_status(error: openai.APIStatusError, model: str, redact: Callable[[str], str]) -> Setback:
    status = error.status_code
    # A server's own words about a bad key often quote part of it.
    if status in (401, 403):
        return Setback(f"The endpoint refused the API key ({status}). Check {VARIABLE}, and its access.")
    if status == 402 or "insufficient_quota" in str(error.body):
        return Setback(f"The account's quota is used up ({status}). Check its plan and billing.")
    wait = _retry_after(error.response.headers)
    patience = wait if wait <= _LONGEST_WAIT else None
    if status == 429:
        when = f"in {wait:.0f} s" if wait >= 1 else "later"
        return Setback(f"The endpoint's rate limit is reached (429). Ask again {when}.", patience)
    said = " ".join(redact(_message(error.body)).split())[:_MOST_QUOTED].rstrip(".")
    cause = f"({status}: {said})" if said else f"({status})"
    if status >= 500 or status == 408:
        return Setback(f"The endpoint failed {cause}. Ask again later.", patience)
    if status == 404 or status < 400:
        return Setback(f"The endpoint does not serve {model!r} there {cause}. Check model and base_url.")
    advice = " Lower table_tokens, or give the model more context." if "context" in said.lower() else ""
    return Setback(f"The endpoint rejected the request {cause}.{advice}")


def rejects(error: openai.APIStatusError, parameter: str) -> bool:
    return error.status_code in (400, 422) and parameter in str(error.body).lower()


def _message(body: object) -> str:
    """Servers wrap their message in lists and objects as they please. A page of HTML says nothing."""
    if isinstance(body, list):
        return _message(body[0]) if body else ""
    if isinstance(body, dict):
        return _message(body.get("message") or body.get("error") or body.get("detail"))
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""


def _retry_after(headers: Mapping[str, str]) -> float:
    text = headers.get("retry-after", "")
    try:
        seconds = float(text) if text[:1].isdigit() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0
    return max(seconds, 0)
