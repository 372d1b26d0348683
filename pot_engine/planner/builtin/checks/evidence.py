"""What the checks look at: the question as plain words, and what the program reads and gives."""

from __future__ import annotations

import ast
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from pot_engine.planner import Plan
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.lexicon.tokens import Token
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column

_MOST_LABELS = 300


@cache
def _cues() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))


def find(pattern: str, text: str) -> str:
    """The first whole words of `text` that fit `pattern`, in which `<name>` is any cue of that name."""
    found = _compiled(pattern).search(text)
    return found[0] if found else ""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{_spelled(pattern)})(?![^\W_])", re.I)


def _spelled(pattern: str) -> str:
    return re.sub(r"<([a-z_]+)>", lambda name: f"(?:{_spelled('|'.join(_cues()[name[1]]))})", pattern)


def _equalities(node: ast.AST) -> Iterator[tuple[str, str]]:
    match node:
        case ast.Call(ast.Attribute(rows, "where"), arguments):
            yield from _equalities(rows)
            match arguments:
                case [ast.Constant(str(name)), ast.Constant("=="), ast.Constant(str(value))]:
                    yield name, value


@dataclass(frozen=True)
class Evidence:
    """`result` is the last expression of the plan's program. Its label is what `Read as:` shows."""

    tokens: Sequence[Token]
    cubes: Sequence[Cube]
    plan: Plan
    result: Code

    @cached_property
    def question(self) -> str:
        """The question in lower case, with typos mended and abbreviations spelled out."""
        return " ".join(token.word or token.text.lower() for token in self.tokens)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(token.stem for token in self.tokens)

    def says(self, pattern: str) -> str:
        return find(pattern, self.question)

    def shows(self, pattern: str) -> str:
        """Search the reading and the program."""
        return find(pattern, f"{self.result.label}\n{self.plan.program}")

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(ast.parse(self.plan.program)))

    @cached_property
    def texts(self) -> frozenset[str]:
        """The names of rows, columns and values that the program quotes."""
        constants = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return frozenset(value for value in constants if isinstance(value, str))

    def words_read(self, cube: Cube) -> frozenset[str]:
        """The words of everything that the program quotes."""
        return frozenset[str]().union(*map(cube.words, self.texts))

    def quotes(self, pattern: str) -> str:
        return find(pattern, "\n".join(sorted(self.texts)))

    @cached_property
    def operators(self) -> list[type[ast.AST]]:
        """Each arithmetic operation in the program."""
        return [type(node.op) for node in self.nodes if isinstance(node, ast.BinOp | ast.UnaryOp)]

    def filters(self, cube: Cube) -> list[list[tuple[int, str]]]:
        """For each run of `where` calls, the columns that must equal a text, with that text."""
        columns = {column.name: index for index, column in enumerate(cube.columns)}
        chains = (
            [(columns[name], value) for name, value in _equalities(node) if name in columns]
            for node in self.nodes
            if isinstance(node, ast.Call)
        )
        return [chain for chain in chains if chain]

    def used(self, cube: Cube, among: Sequence[int]) -> list[Column]:
        return [cube.columns[index] for index in among if cube.columns[index].name in self.texts]

    def unused(self, cube: Cube, among: Sequence[int]) -> list[Column]:
        return [cube.columns[index] for index in among if cube.columns[index].name not in self.texts]

    @cached_property
    def measures(self) -> list[Column]:
        """The columns of figures that the program reads, in any table."""
        return [column for cube in self.cubes for column in self.used(cube, cube.measures)]

    def rows_read(self, cube: Cube) -> list[int]:
        """The rows of a statement that the program names."""
        table = cube.table
        rows = range(min(len(table), _MOST_LABELS))
        return [row for row in rows if table.labels[row] in self.texts or table.full_label(row) in self.texts]

    @property
    def ledgers(self) -> list[Cube]:
        return [cube for cube in self.cubes if not cube.itemised]

    @property
    def statements(self) -> list[Cube]:
        return [cube for cube in self.cubes if cube.itemised]
