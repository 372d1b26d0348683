"""The subprocess: what it inherits, and how it ends."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pot_engine.sandbox import Sandbox
from pot_engine.sandbox.limits import Limits
from pot_engine.settings import Settings

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals or fork")
ENDLESS = """
sandbox = Sandbox(Settings(time_limit=3000))
sandbox.run('result = 1')
print('ready')
sandbox.run('while True: pass')
"""


def cpu(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


@pytest.fixture
def warm(image, monkeypatch, children, value):
    """A sandbox that has run a program, and its processes."""
    monkeypatch.setenv("OPENAI_API_KEY", "canary-key")
    before = children()
    with Sandbox(Settings(time_limit=0.5)) as sandbox:
        sandbox.start()
        assert value(sandbox.run("result = 1")) == 1
        processes = [child for child in children() if child not in before]
        assert processes
        yield sandbox, processes


def test_one_worker_serves_every_program_until_it_is_closed(warm, ended, until, value):
    sandbox, processes = warm
    assert sandbox.run("while True: pass").kind == "time"
    assert value(sandbox.run("result = 2")) == 2
    assert not any(map(ended, processes))
    sandbox.close()
    until(lambda: all(map(ended, processes)))
    assert value(sandbox.run("result = 3")) == 3


def test_the_worker_inherits_no_key(warm):
    for process in warm[1]:
        assert "canary-key" not in process.environ().values()


def test_a_killed_worker_is_replaced(warm, value):
    sandbox, processes = warm
    processes[-1].kill()
    assert value(sandbox.run("result = 2")) == 2


def test_a_worker_killed_in_mid_run_is_replaced(warm, until):
    sandbox, processes = warm
    idle = cpu(processes)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(sandbox.run, "while True: pass")
        until(lambda: cpu(processes) > idle + 0.05)
        processes[-1].kill()
        assert "time limit of 0.5 s" in running.result().message


@posix_only
def test_a_frozen_worker_is_killed_by_the_wall_clock(warm, ended, value, monkeypatch):
    sandbox, [process] = warm
    process.suspend()
    with monkeypatch.context() as patch:
        patch.setattr(Limits, "wall_seconds", 0.3)
        assert "did not answer in time" in sandbox.run("result = 2").message
    assert ended(process)
    assert value(sandbox.run("result = 3")) == 3


@posix_only
def test_time_spent_waiting_for_the_cpu_does_not_count(warm, until, value):
    sandbox, [process] = warm
    idle = cpu([process])
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(sandbox.run, "for n in range(1_000_000): pass\nresult = n")
        until(lambda: running.done() or cpu([process]) > idle + 0.01)
        process.suspend()
        time.sleep(0.8)
        process.resume()
        assert value(running.result()) == 999_999


def test_the_worker_dies_with_its_host(image, host, children, ended, until):
    parent = host(ENDLESS)
    assert parent.stdout.readline() == "ready\n"
    processes = children(parent.pid)
    idle = cpu(processes)
    until(lambda: cpu(processes) > idle + 0.05)
    processes[0].parent().kill()
    until(lambda: all(map(ended, processes)))


@posix_only
def test_ctrl_c_ends_the_run_and_its_answer_goes_to_no_other(image, children, until, value):
    before = children()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with Sandbox(Settings(time_limit=3000)) as sandbox:
        sandbox.run("result = 1")
        processes = [child for child in children() if child not in before]
        idle = cpu(processes)

        def press():
            until(lambda: cpu(processes) > idle + 0.05)
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=press).start()
        with pytest.raises(KeyboardInterrupt):
            sandbox.run("while True: pass")
        signal.signal(signal.SIGINT, previous)
        assert not processes[0].is_running()
        assert value(sandbox.run("result = 2")) == 2


@posix_only
def test_a_forked_host_gets_a_worker_of_its_own(image, host):
    lines = """
import os
sandbox = Sandbox(Settings())
sandbox.run('result = 1')
base = 1000 if (child := os.fork()) else 2000
print(all(sandbox.run(f'result = {base + n}').nodes[0].value == base + n for n in range(30)), end=' ')
if child:
    os.wait()
    print(sandbox.run('result = 5').nodes[0].value)
"""
    assert host(lines).communicate(timeout=120)[0].replace(" ", "") == "TrueTrue5\n"


def test_the_current_folder_is_never_imported_from(image, host, tmp_path):
    for module in ("wasmtime", "ctypes", "sitecustomize"):
        (tmp_path / f"{module}.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    lines = """
import os
settings = Settings()
sys.path[:0] = ['', os.getcwd()]
os.environ['PYTHONPATH'] = os.getcwd()
print(Sandbox(settings).run('result = 4').nodes[0].value, 'wasmtime' in sys.modules)
"""
    assert host(lines, cwd=tmp_path).communicate(timeout=120) == ("4 False\n", "")
    assert not (tmp_path / "imported").exists()


def test_memory_and_threads_stay_flat(warm):
    sandbox, processes = warm
    program = "result = 1  #" + "x" * 50_000

    def use_after(runs):
        for _ in range(runs):
            sandbox.run(program)
        return processes[-1].memory_info().rss, psutil.Process().memory_info().rss, threading.active_count()

    before, after = use_after(30), use_after(400)
    # Keeping each request would add 20 MB.
    assert after[0] - before[0] < 12e6
    assert after[1] - before[1] < 12e6
    assert after[2] <= before[2] + 1
