"""Chat Completions on any OpenAI-compatible endpoint, with each failure turned into one line.

The only optional parameter sent is `temperature`, since every other one is refused somewhere.
Retries are made here and not by the client, which would also retry an exhausted quota, and would
hide its retries from the meter.
"""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

from pot_engine.planner.model import failures
from pot_engine.planner.model.extract import Reply
from pot_engine.planner.model.meter import EndpointError, Meter
from pot_engine.planner.model.prompts import Messages
from pot_engine.settings import Settings
from pot_engine.settings.keys import VARIABLE, read_key

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"
_RETRIES = 2
_FIRST_PAUSE = 0.5
_MAX_BODY = 4_000_000
# A shorter key is a local server's placeholder, such as "none", and may well occur in a program.
_SHORTEST_SECRET = 12


class Quirks(Protocol):
    """Where the parameters that a model rejects are remembered."""

    def rejected_parameters(self, endpoint: str) -> set[str]: ...

    def reject_parameter(self, endpoint: str, name: str) -> None: ...


class Endpoint:
    def __init__(self, settings: Settings, quirks: Quirks) -> None:
        self.url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
        self._timeout, self._quirks = settings.request_timeout, quirks
        self._lock = threading.Lock()
        self._client: openai.OpenAI | None = None
        self._key = ""

    def body(self, model: str, messages: Messages, temperature: float) -> dict[str, Any]:
        """Exactly what `complete` sends."""
        rejected = self._quirks.rejected_parameters(self._name(model))
        optional = {} if "temperature" in rejected else {"temperature": temperature}
        # Half of a surrogate pair, which a cell can hold, cannot be sent as UTF-8.
        sent = [{**one, "content": one["content"].encode(errors="replace").decode()} for one in messages]
        return {"model": model, "messages": sent, **optional}

    def complete(self, model: str, messages: Messages, meter: Meter, temperature: float = 0) -> Reply:
        """Raises `EndpointError`."""
        import httpx2
        import openai

        client, body, retries = self._connect(), self.body(model, messages, temperature), 0
        while True:
            meter.count_request()
            try:
                return self._reply(self._send(client, body), meter)
            except openai.APIStatusError as error:
                if "temperature" in body and failures.rejects(error, "temperature"):
                    del body["temperature"]
                    self._quirks.reject_parameter(self._name(model), "temperature")
                    continue
                failure = failures.of_status(error, model, self._redacted)
            except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
                failure = failures.of_stall(self._timeout)
            except (openai.APIError, httpx2.HTTPError):
                failure = failures.of_connection(urlsplit(self.url).netloc.rpartition("@")[2])
            if failure.wait is None or retries == _RETRIES:
                raise EndpointError(failure.message)
            time.sleep(failure.wait or _FIRST_PAUSE * 2**retries)
            retries += 1

    def close(self) -> None:
        with self._lock:
            if self._client:
                self._client.close()
                self._client = None

    def _name(self, model: str) -> str:
        return f"{self.url} {model}"

    def _connect(self) -> openai.OpenAI:
        import httpx2
        import openai

        with self._lock:
            if self._client is None:
                self._key = read_key()
                if not self._key and self.url == OPENAI_URL:
                    raise EndpointError(f"There is no API key. Set {VARIABLE}, or give a local --base-url.")
                try:
                    # A proxy from the environment must not see what is meant for this machine alone.
                    local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
                    self._client = openai.OpenAI(
                        api_key=self._key or "none",
                        base_url=self.url,
                        timeout=self._timeout,
                        max_retries=0,
                        http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not local),
                    )
                except (ValueError, httpx2.InvalidURL):
                    raise EndpointError("The endpoint's address is not valid. Check base_url.") from None
            return self._client

    def _send(self, client: openai.OpenAI, body: dict[str, Any]) -> bytes:
        """The client's timeout is for each read, so a server that trickles needs a deadline too."""
        deadline, received = time.monotonic() + self._timeout, bytearray()
        with client.chat.completions.with_streaming_response.create(**body) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(received) > _MAX_BODY:
                    raise EndpointError("The endpoint's reply is too large to be a program. Check base_url.")
        return bytes(received)

    def _reply(self, received: bytes, meter: Meter) -> Reply:
        try:
            data = json.loads(received)
            choice = data["choices"][0]
            message, finish = choice["message"], choice.get("finish_reason")
            text = _text(message.get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise EndpointError(
                "The endpoint's reply is not a chat completion. Check base_url: it usually ends in /v1."
            ) from None
        meter.count_tokens(
            *(_count(data.get("usage"), f"{part}_tokens") for part in ("prompt", "completion"))
        )
        refused = bool(message.get("refusal")) or finish == "content_filter"
        text = self._redacted(text) if len(self._key) >= _SHORTEST_SECRET else text
        return Reply(text, cut_off=finish == "length", refused=refused)

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _text(content: str | Iterable[dict[str, str]]) -> str:
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return text.encode(errors="replace").decode()


def _count(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else 0
    return max(count, 0) if isinstance(count, int) else 0
