"""A real LibreOffice on a virtual screen, with a profile of its own that `pot addin install` filled."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from pot_engine.sandbox.waiting import wait_for
from pot_engine.settings.model import default_cache

SYSTEM_PYTHON = "/usr/bin/python3"
PATIENCE = 300
QUIET_START = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="FirstRun"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.9</value></prop></item>
</oor:items>"""  # noqa: E501


def private_environment(folder):
    """Extensions go into `folder`, even root's, which are otherwise for every user."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("POT_", "OPENAI_"))}
    return kept | {
        "UserInstallation": (folder / "profile").as_uri(),
        "UNO_SHARED_PACKAGES_CACHE": (folder / "shared").as_uri(),
        "POT_HOME": str(folder / "home"),
        "POT_CACHE": str(default_cache()),
        "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
        "BROWSER": "true",
    }


def stop(process):
    """A process that we started, and all that it started."""
    with suppress(psutil.NoSuchProcess):
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Office:
    """Its other methods are those of `calc_driver.Driver`. It starts in `folder / "received"`."""

    def __init__(self, folder, look="gen"):
        self.folder, self.home = folder, folder / "home"
        self._look, self._processes = look, []

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _start(self):
        environment = private_environment(self.folder)
        for name in ("received", "shared", "home", "profile/user"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        (self.folder / "profile/user/registrymodifications.xcu").write_text(QUIET_START)
        subprocess.run([sys.executable, "-m", "pot_engine", "addin", "install"], env=environment, check=True)
        self._screen = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x760x24", "-nolisten", "tcp"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.display = f":{int(wait_for(self._screen.stdout.readline, PATIENCE))}"
        pipe = f"pot{secrets.token_hex(6)}"
        # As from a desktop's menu, where no virtual environment comes first.
        environment |= {"DISPLAY": self.display, "SAL_USE_VCLPLUGIN": self._look, "PATH": os.defpath}
        self._processes.append(
            subprocess.Popen(
                ["soffice", "--norestore", "--nologo", "--nodefault", f"--accept=pipe,name={pipe};urp;"],
                env=environment,
                cwd=self.folder / "received",
                stdin=subprocess.DEVNULL,
            )
        )
        self._driver = subprocess.Popen(
            [SYSTEM_PYTHON, "-I", Path(__file__).with_name("calc_driver.py"), pipe],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
        )
        self._processes.append(self._driver)

    def __exit__(self, *_):
        for process in reversed(self._processes):
            stop(process)
        if screen := self.__dict__.get("_screen"):
            screen.terminate()  # So that it takes its lock file with it.
            screen.wait()

    def __getattr__(self, name):
        def call(*arguments, **named):
            print(json.dumps([name, arguments, named], default=str), file=self._driver.stdin, flush=True)
            reply = json.loads(wait_for(self._driver.stdout.readline, PATIENCE))
            assert "error" not in reply, reply["error"]
            return reply["result"]

        return call

    def xdotool(self, *arguments):
        environment = {**os.environ, "DISPLAY": self.display}
        subprocess.run(["xdotool", *map(str, arguments)], env=environment, check=True, timeout=PATIENCE)

    def command(self, name, *replies):
        """Run a toolbar command, and give each dialog its reply. Gives what each dialog showed."""
        self.start(name)
        shown = [self.answer_dialog(reply) for reply in replies]
        assert (unexpected := self.finish()) is None, unexpected
        return shown
