"""A scripted OpenAI-compatible server on loopback, for the real `openai` client to talk to."""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_KINDS = {"You answer": "program", "Someone else": "sanity", "Put a": "explain", "Answer a": "prose"}


@dataclass
class Raw:
    """A response as it goes on the wire. `body` is bytes, or data to send as JSON."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


def completion(text, finish="stop", **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})


def failure(status, message="", headers=None, **error):
    return Raw(status, {"error": {"message": message, **error}}, headers or {})


class ModelServer:
    """Each kind of request has a script, whose last entry repeats.

    An entry is a reply's text, a `Raw`, or a function of the handler that gives one or answers itself.
    """

    def __init__(self):
        self.scripts = defaultdict(lambda: ["no idea"])
        self.requests, self.headers = [], []
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def says(self, *programs, **others):
        self.scripts["program"] = list(programs)
        self.scripts.update({kind: [entry] for kind, entry in others.items()})

    def sent(self, kind="program"):
        return [request for request in self.requests if kind_of(request) == kind]

    def last_message(self):
        return self.sent()[-1]["messages"][-1]["content"]

    def next_entry(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            script = self.scripts[kind_of(request)]
            return script.pop(0) if len(script) > 1 else script[0]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def kind_of(request):
    return next(kind for start, kind in _KINDS.items() if request["messages"][0]["content"].startswith(start))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        entry = self.server.owner.next_entry(self.body, self.headers)
        with suppress(OSError):
            entry = entry(self) if callable(entry) else entry
            if entry is not None:
                self._respond(completion(entry) if isinstance(entry, str) else entry)

    def _respond(self, raw):
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **raw.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
