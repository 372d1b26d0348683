import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from pot_engine.runtime.graph import Graph
from pot_engine.sandbox import Sandbox, ensure_guest
from pot_engine.settings import Settings

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def image():
    return ensure_guest(Settings())


@pytest.fixture(scope="module")
def sandbox(image):
    with Sandbox(Settings()) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def value():
    """The single value of a run that must have succeeded."""

    def read(outcome):
        assert isinstance(outcome, Graph), outcome
        return outcome.nodes[outcome.result[0][0]].value

    return read


@pytest.fixture(scope="session")
def until():
    """Wait for something that another process does."""

    def wait(condition):
        for _ in range(6000):
            if found := condition():
                return found
            time.sleep(0.02)
        pytest.fail("it never happened")

    return wait


@pytest.fixture(scope="session")
def children():
    """The sandbox's subprocesses under a process. On Windows, each sits behind a launcher."""

    def find(pid=None):
        found = []
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                if any(word.endswith("launch.py") for word in child.cmdline()):
                    found.append(child)
        return found

    return find


@pytest.fixture(scope="session")
def ended():
    def check(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return check


@pytest.fixture
def host():
    """Start a separate host process that runs some lines with `Sandbox` and `Settings` at hand."""
    started = []

    def start(lines, *arguments, **options):
        imports = "from pot_engine.sandbox import Sandbox\nfrom pot_engine.settings import Settings\n"
        script = f"import sys\nsys.path.append({str(ROOT)!r})\n{imports}{lines}"
        command = [sys.executable, "-P", "-u", "-c", script, *map(str, arguments)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen(command, text=True, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
