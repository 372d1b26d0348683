"""`pot doctor`: try each part for real, and give the remedy for what fails."""

from __future__ import annotations

import platform
import sys
from collections.abc import Iterator
from decimal import Decimal

import typer
from pot_addin.health import Diagnosis

from pot_engine.cli.exits import NEEDS_ATTENTION, OK
from pot_engine.errors import PotError
from pot_engine.settings import Settings, load_settings


def doctor() -> None:
    """Check the installation. If a model is named, this sends it one short request."""
    has_problem = False
    for subject, state, detail, remedy in _diagnoses():
        print(f"{state:<8}{subject:<12}{detail}" + (f"\n{'':<20}{remedy}" if remedy else ""), flush=True)
        has_problem |= state == "problem"
    raise typer.Exit(NEEDS_ATTENTION if has_problem else OK)


def _diagnoses() -> Iterator[Diagnosis]:
    from pot_addin.calc import install as calc
    from pot_addin.excel import install as excel

    yield Diagnosis("Python", "ok", f"{platform.python_version()} at {sys.executable}")
    try:
        settings = load_settings()
    except PotError as error:
        yield Diagnosis(
            "Settings", "problem", "They cannot be used, so no question can be answered.", str(error)
        )
    else:
        yield Diagnosis("Settings", "ok", f"Kept with the journal in {settings.home}")
        yield _sandbox(settings)
        yield _endpoint(settings)
    yield from excel.diagnose()
    try:
        yield calc.diagnose()
    except PotError as error:
        yield Diagnosis("Calc", "problem", str(error), "Close LibreOffice, then try again.")


def _sandbox(settings: Settings) -> Diagnosis:
    from pot_engine.sandbox import ensure_guest
    from pot_engine.solve.engine import Engine
    from pot_engine.solve.solution import Inputs

    try:
        image = ensure_guest(settings)
        with Engine(settings) as engine:
            answer = engine.run_program("result = 0.1 + 0.2", "", Inputs()).answer
    except PotError as error:
        return Diagnosis("Sandbox", "problem", "Its image cannot be built or started.", str(error))
    if answer.value != Decimal("0.3"):
        return Diagnosis(
            "Sandbox", "problem", f"A trial failed: {answer.reason}", f"Delete {image}, and try again."
        )
    return Diagnosis("Sandbox", "ok", f"It runs programs, from {image}")


def _endpoint(settings: Settings) -> Diagnosis:
    if not settings.model:
        return Diagnosis(
            "Model", "note", "None is named, so the built-in planner answers and nothing is sent."
        )
    from pot_engine.planner.model.meter import EndpointError, Meter
    from pot_engine.solve.engine import Engine

    try:
        with Engine(settings) as engine:
            endpoint = engine.consultant.endpoint
            endpoint.complete(settings.model, ({"role": "user", "content": "Reply with: ok"},), Meter())
    except (EndpointError, PotError) as error:
        return Diagnosis("Model", "problem", f"{settings.model} did not answer.", str(error))
    return Diagnosis("Model", "ok", f"{settings.model} answers at {endpoint.url}")
