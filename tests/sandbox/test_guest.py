"""The WebAssembly wall alone. With the gate off, each program first gets hold of the real interpreter."""

import socket
from datetime import date

import pytest

from pot_engine.runtime.graph import Failure
from pot_engine.runtime.reply import decode_reply
from pot_engine.runtime.wire import encode_request
from pot_engine.sandbox.child import machine, protocol
from pot_engine.sandbox.limits import MB, Limits
from pot_engine.sandbox.worker import Worker

LIMITS = Limits(seconds=5, memory=400 * MB)
PAST_THE_RUNTIME = """
real = decline.__globals__['__builtins__']
load = real['__import__']
sys, os = load('sys'), load('os')
"""
CANARY = "canary-5f1c9a"


@pytest.fixture
def ungated(image, monkeypatch, value):
    monkeypatch.setenv("TEST_CANARY", CANARY)
    worker = Worker(image)

    def run(program, limits=LIMITS):
        request = encode_request(PAST_THE_RUNTIME + program, (), today=date.min, precision=50, modules=())
        status, reply = worker.run(request, limits)
        assert CANARY not in reply
        return decode_reply(reply, ()) if status == protocol.REPLIED else limits.failure(status)

    yield run
    assert value(run("result = sys.platform")) == "wasi"
    worker.stop()


def test_the_guest_imports_nothing(image):
    engine = machine.new_engine()
    kind = machine.load(engine, image).type
    assert kind.imports(engine) == {}
    assert "run" in kind.exports(engine)


@pytest.mark.parametrize(
    "program",
    [
        "result = real['open'](FILE).read()",
        "real['open'](FILE, 'w').write('changed')",
        "os.mkdir(FILE + '.new')",
        "os.remove(FILE)",
        "result = os.listdir(FOLDER)",
        "result = sys.stdin.read()",
        "os.write(1, b'forged response')",
        "result = load('time').time()",
        "load('time').sleep(1000)",
        "result = str(os.urandom(8))",
    ],
)
def test_there_are_no_files_streams_or_clock(ungated, tmp_path, program):
    file = tmp_path / "canary.txt"
    file.write_text(CANARY)
    assert ungated(f"FILE, FOLDER = {str(file)!r}, {str(tmp_path)!r}\n{program}").kind == "sandbox"
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == CANARY


def test_there_is_no_network(ungated):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"('127.0.0.1', real['int']('{server.getsockname()[1]}'))"
        assert isinstance(ungated(f"result = load('_socket').socket().connect({address})"), Failure)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_environment_holds_nothing_of_the_hosts(ungated, value):
    assert value(ungated("result = str(dict(os.environ))")) == "{}"


def test_only_the_runtime_is_bundled(ungated, value):
    program = "result = ' '.join({each.split('.')[1] for each in sys.modules if 'pot_engine.' in each})"
    assert value(ungated(program)) == "runtime"


def test_nothing_is_left_for_the_next_program(ungated, value):
    assert value(ungated("sys.left = 'behind'\nresult = sys.left")) == "behind"
    assert ungated("result = sys.left").exception == "AttributeError"


def test_the_next_program_starts_from_the_same_memory_whatever_the_last_one_did(ungated, value):
    addresses = "result = str([real['id'](each) for each in ([], [0] * 999, 'x' * 9**7)])"
    first = value(ungated(addresses))
    assert value(ungated("sys.kept = ['y' * n for n in range(9999)]\nresult = 'grown'")) == "grown"
    assert ungated("result = 'z' * 10**9").kind == "memory"
    assert value(ungated(addresses)) == first


def test_the_deadline_interrupts_code_in_c(ungated):
    assert ungated("result = real['eval']('9 ** 9 ** 9')", Limits(0.2, LIMITS.memory)).kind == "time"


@pytest.mark.parametrize("size", [12 * MB, 40 * MB])
def test_a_request_that_does_not_fit_is_out_of_memory(ungated, size):
    assert ungated("#" * size, Limits(5, 32 * MB)).kind == "memory"


@pytest.mark.parametrize(("reply", "kind"), [("'x' * 70_000_000", "size"), ("'[not a graph'", "sandbox")])
def test_a_forged_reply_is_refused(ungated, reply, kind):
    assert ungated(f"load('json').dumps = lambda *a, **k: {reply}\nraise ValueError").kind == kind
