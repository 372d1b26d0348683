"""One question through a real llama-server. This proves the wire, not accuracy.

A model this small cannot plan, so the server is given a grammar that leaves it only the choice of a
year. `.ci/setup/llama.sh` installs the server, and names the model in LLAMA_TEST_MODEL.
"""

import os
import socket
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection

import pytest

from tests.model_fixtures import outcomes

KEY = "key-for-the-llama-test"
GRAMMAR = r'''root ::= "```python\nresult = table.cell(\"Revenue\", \"202" [34] "\")\n```"'''


@pytest.fixture
def llama(need, tmp_path):
    program = need("llama-server")
    if "LLAMA_TEST_MODEL" not in os.environ and not os.environ.get("REQUIRE_HOSTS"):
        pytest.skip("LLAMA_TEST_MODEL names no model")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c 4096 -np 1 -t 1 -fa off -ctk f32 -ctv f32 --api-key {KEY}"
    command = [program, "-m", os.environ["LLAMA_TEST_MODEL"], "--grammar", GRAMMAR, *options.split()]
    log = tmp_path / "llama.log"
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 120
            while not is_ready(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-2000:]
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_ready(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    with suppress(OSError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def test_a_question_travels_through_llama_server(llama, ask, monkeypatch):
    settings = {"model": "smollm2", "base_url": llama, "request_timeout": 600}
    monkeypatch.setenv("OPENAI_API_KEY", "not-the-right-key")
    assert "refused the API key (401)" in ask("revenue in 2024", **settings).reason

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    answer = ask("revenue in 2024", **settings)
    assert (answer.status, answer.display) == ("ok", "USD 1,000 thousand"), answer.reason
    assert (answer.planner, outcomes(answer)["second opinion"]) == ("model:smollm2", "passed")
    assert answer.usage.requests == 1 and answer.usage.prompt_tokens > 1000
