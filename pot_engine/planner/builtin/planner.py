"""The planner itself: it tries each reading of a question on each table, and keeps the one that works."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pot_engine.planner import Plan, Refusal
from pot_engine.planner.builtin.calculators import CALCULATORS
from pot_engine.planner.builtin.calculators.exchange import (
    Conversion,
    convert_query,
    read_conversion,
)
from pot_engine.planner.builtin.calculators.translation import plan_exchange, read_translation
from pot_engine.planner.builtin.checks import check_plan
from pot_engine.planner.builtin.checks.evidence import Evidence
from pot_engine.planner.builtin.code.compose import Composer
from pot_engine.planner.builtin.code.program import Code, Program
from pot_engine.planner.builtin.grammar.parse import parse
from pot_engine.planner.builtin.lexicon.kept import kept_vocabulary
from pot_engine.planner.builtin.lexicon.tokens import Token, tokenize
from pot_engine.planner.builtin.lexicon.vocabulary import Vocabulary
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item, readings, tag
from pot_engine.planner.builtin.links.wordings import wordings
from pot_engine.planner.builtin.refusals import Ambiguous, Misfit, Unclear, WhichColumn, quoted
from pot_engine.planner.builtin.reports import last_wordings
from pot_engine.planner.builtin.reports.awards import read_total_value
from pot_engine.planner.builtin.suggestions import nearby_questions
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Table

_MOST_TOKENS = 120
_NO_TABLE = (
    "Without a table, the built-in planner does only arithmetic and loan sums. "
    "For other word problems, name a model with --model."
)


class BuiltinPlanner:
    def __init__(self, vocabulary_files: Sequence[Path] = (), cache: Path | None = None) -> None:
        """`cache` is a folder that only this user can write to."""
        self._vocabulary = (
            kept_vocabulary(cache) if cache and not vocabulary_files else Vocabulary(vocabulary_files)
        )

    def plan(self, question: str, tables: Sequence[Table]) -> Plan | Refusal:
        # Not `Vocabulary.tokens`, whose cache would grow with every question.
        tokens = self._vocabulary.spell_out(tokenize(question[: _MOST_TOKENS * 20]))
        if not 0 < len(tokens) <= _MOST_TOKENS or len(question) > _MOST_TOKENS * 20:
            return Refusal("Ask one short question, such as 'total revenue in 2024'.")
        cubes = [
            table.once(Cube, position, self._vocabulary)
            for position, table in enumerate(tables)
            if len(table)
        ]
        try:
            if (translation := read_translation(tokens, cubes)) and (
                plan := translation.applied_to(self._plan(translation.rest, [translation.ledger]))
            ):
                return plan
            if len(cubes) == 1:
                return self._plan_alone(question, tokens, cubes[0])
            return self._plan_across(tokens, cubes) if cubes else self._plan(tokens, cubes)
        except Ambiguous as problem:
            return Refusal(str(problem))
        except Unclear as problem:
            return Refusal(f"{problem}{self._suggestion(tokens, cubes[0])}" if cubes else _NO_TABLE)

    def _suggestion(self, tokens: list[Token], cube: Cube) -> str:
        for example in nearby_questions(tokens, cube):
            with suppress(Unclear):
                self._plan(self._vocabulary.tokens(example), [cube])
                return f" A question that works: '{example}'."
        return ""

    def _plan_alone(self, question: str, tokens: list[Token], cube: Cube) -> Plan:
        """With no other table to mean, a question may describe this one in words that it lacks."""
        if restated := read_total_value(question, cube):
            return self._plan_noted(self._vocabulary.spell_out(tokenize(restated[0])), restated[1], cube)
        try:
            return self._plan(tokens, [cube])
        except Misfit:
            raise
        except Unclear:
            for worded, notes in last_wordings(question, cube):
                with suppress(Unclear):
                    return self._plan_noted(worded, notes, cube)
            raise

    def _plan_noted(self, tokens: list[Token], notes: list[str], cube: Cube) -> Plan:
        plan = self._plan(tokens, [cube])
        return replace(plan, notes=(*plan.notes, *notes))

    def _plan_across(self, tokens: list[Token], cubes: list[Cube]) -> Plan:
        """One table must answer alone, or else all of them together."""
        plans: dict[Cube, Plan] = {}
        for cube in cubes:
            with suppress(Unclear):
                plans[cube] = self._plan(tokens, [cube])
        if len(plans) > 1:
            ranges = quoted(f"{cube.table.sheet}!{cube.table.range}" for cube in plans)
            raise Ambiguous(f"The question fits each of {ranges}. Select only the range that you mean.")
        return plans.popitem()[1] if plans else self._plan(tokens, cubes)

    def _plan(self, tokens: list[Token], cubes: list[Cube]) -> Plan:
        names = Names.of(cubes, self._vocabulary, tokens)
        problems: list[Unclear] = []
        for worded, repairs in wordings(tokens, names):
            for attempt in _attempts(worded, names):
                try:
                    plan = attempt()
                except Misfit:
                    raise
                except Unclear as problem:
                    problems.append(problem)
                    if isinstance(problem, WhichColumn):
                        break  # another wording may name the column
                    if isinstance(problem, Ambiguous) and not isinstance(problem, _Uncalculated):
                        raise problems[0] from None
                else:
                    if plan:
                        return replace(plan, notes=(*plan.notes, *repairs))
        raise problems[0]


class _Uncalculated(Ambiguous):
    """A calculator's reason to refuse. It stands only if the grammar has no answer either."""


def _attempts(tokens: list[Token], names: Names) -> Iterator[Callable[[], Plan | None]]:
    """The calculators, which know their own kind of table, then each reading of the question."""
    plain = tag(tokens, names.vocabulary, set())
    for calculator in CALCULATORS:
        yield partial(_calculate, partial(calculator, plain, names))
    yield partial(_calculate, partial(plan_exchange, tokens, names))
    asked = tokens
    tokens, conversion = read_conversion(tokens)
    for items in readings(tokens, names):
        yield partial(_compose, asked, items, names, conversion)
    if names.drop_failed_metrics():
        for items in readings(tokens, names):
            yield partial(_compose, asked, items, names, conversion)


def _calculate(calculator: Callable[[Program], Code | None]) -> Plan | None:
    program = Program()
    try:
        code = calculator(program)
    except Misfit:
        raise
    except Ambiguous as problem:
        raise _Uncalculated(str(problem)) from None
    return program.finish(code) if code else None


def _compose(asked: list[Token], items: list[Item], names: Names, conversion: Conversion | None) -> Plan:
    composer, query = Composer(names), parse(items, names)
    code = convert_query(composer, query, conversion) if conversion else composer.answer(query)
    plan = composer.program.finish(code)
    check_plan(Evidence(asked, list(names.cubes.values()), plan, code))
    return plan
