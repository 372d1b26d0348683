"""Install, remove and check pot.xlam. Excel loads and trusts whatever is in the user's XLSTART folder."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pot_addin.excel.build import FILE_NAME, Link, build_xlam, read_link
from pot_addin.excel.probe import connected, dll_path
from pot_addin.health import Diagnosis
from pot_engine.host import WIRE_VERSION, PotError

_REINSTALL = "Close Excel, then run: pot addin install"
_ELSEWHERE = r"Make a virtual environment in a plain local folder, such as C:\pot, and install pot-ask there."
# Defender's rule "Block all Office applications from creating child processes".
_CHILD_PROCESS_RULE = "d4f940ab-401b-4efc-aadc-ad5f3c50688a"
_RULE_KEYS = (
    r"SOFTWARE\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules",
    r"SOFTWARE\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules",
)
_MANAGED_RULES_KEY = r"SOFTWARE\Policies\Microsoft\Windows Defender\Policy Manager"


def installed_path() -> Path:
    roaming = os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming"
    return Path(roaming) / "Microsoft" / "Excel" / "XLSTART" / FILE_NAME


def install() -> str:
    path = installed_path()
    _require_ours(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(build_xlam())
    except OSError as error:
        raise PotError(f"Cannot write {path}: {error.strerror}. Close Excel, then try again.") from None
    return f"Excel: installed as {path}. Restart Excel."


def remove() -> str:
    path = installed_path()
    if not path.exists():
        return "Excel: not installed."
    _require_ours(path)
    try:
        path.unlink()
    except OSError as error:
        raise PotError(f"Cannot remove {path}: {error.strerror}. Close Excel, then try again.") from None
    return "Excel: removed."


def diagnose() -> Iterator[Diagnosis]:
    if sys.platform != "win32":
        yield Diagnosis("Excel", "note", "The Excel add-in needs Windows. Use Calc, or pot run.")
        return
    link = Link.current()
    yield from diagnose_interpreter(link.python)
    yield diagnose_file(installed_path(), link)
    yield _diagnose_server(link)
    if _blocks_child_processes():
        yield Diagnosis(
            "Defender",
            "problem",
            "A rule stops Office from starting other programs.",
            f"Ask IT to exclude {link.python} from the attack surface reduction rule {_CHILD_PROCESS_RULE}.",
        )
    yield Diagnosis(
        "Links", "note", "If formulas show #NAME? or a path to pot.xlam:", "pot addin relink FILE"
    )


def diagnose_interpreter(python: str) -> Iterator[Diagnosis]:
    folded = python.lower()
    if "\\onedrive" in folded:
        yield Diagnosis(
            "Interpreter", "problem", "Python is in OneDrive, which may unload its files.", _ELSEWHERE
        )
    if "\\windowsapps\\" in folded:
        yield Diagnosis(
            "Interpreter", "problem", "Excel cannot start the Microsoft Store's Python.", _ELSEWHERE
        )
    if sys.platform == "win32" and python.encode("mbcs", "replace").decode("mbcs") != python:
        yield Diagnosis(
            "Interpreter", "problem", "xlwings cannot pass on a letter in Python's path.", _ELSEWHERE
        )


def diagnose_file(path: Path, link: Link) -> Diagnosis:
    if not path.exists():
        return Diagnosis("Excel", "note", "The add-in is not installed.", "pot addin install")
    version, is_current = read_link(path)
    if not version:
        return Diagnosis(
            "Excel", "problem", f"{path} is not our add-in.", "Move it, then run: pot addin install"
        )
    if version != link.xlwings:
        return Diagnosis(
            "Excel", "problem", f"The add-in is for xlwings {version}, not {link.xlwings}.", _REINSTALL
        )
    if not is_current:
        return Diagnosis("Excel", "problem", "The add-in is for another release or Python.", _REINSTALL)
    return Diagnosis("Excel", "ok", f"{path} matches this Python and xlwings {version}.")


def _diagnose_server(link: Link) -> Diagnosis:
    remedy = f"{Path(sys.executable)} -m pip install --force-reinstall pywin32 xlwings=={link.xlwings}"
    if not dll_path(link).exists():
        return Diagnosis("COM server", "problem", f"{dll_path(link)} is missing.", remedy)
    try:
        with connected(link) as exchange:
            exchange(["command", WIRE_VERSION, "", "refresh", "", ""])
    except Exception as error:  # pywin32 has errors of its own, and may itself be what is missing.
        return Diagnosis("COM server", "problem", f"It did not start: {str(error)[-200:]}", remedy)
    return Diagnosis("COM server", "ok", f"It starts through {dll_path(link).name}, and answers.")


def _blocks_child_processes() -> bool:
    by_policy = any(_machine_setting(key, _CHILD_PROCESS_RULE) == "1" for key in _RULE_KEYS)
    return by_policy or f"{_CHILD_PROCESS_RULE}=1" in _machine_setting(_MANAGED_RULES_KEY, "ASRRules").lower()


def _machine_setting(key: str, name: str) -> str:
    if sys.platform != "win32":
        return ""
    import winreg

    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, key) as opened:
            return str(winreg.QueryValueEx(opened, name)[0])
    except OSError:
        return ""


def _require_ours(path: Path) -> None:
    if path.exists() and not read_link(path)[0]:
        raise PotError(
            f"{path} is some other add-in, so it is left alone. Move or rename it, then try again."
        )
