"""What the checks look at: the question as plain words, and what the program reads and gives."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from pot_engine.planner import Plan
from pot_engine.planner.builtin.checks.cues import compiled, find
from pot_engine.planner.builtin.code.program import Code
from pot_engine.planner.builtin.lexicon.tokens import Token, root
from pot_engine.planner.builtin.links.tagging import Item, tag
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column

# Words of these classes may name a row or column by chance, so they need leave no mark.
IDLE_CLASSES = ("filler", "measure", "outflow", "inflow", "record", "document", "whole_row", "kind")
# A longer table is not scanned, so that planning stays quick.
MOST_ROWS = 3000
_MOST_LABELS = 300
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
# Programs are written in one style, so most checks need not wait for one to be parsed.
_STRING = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_OPERATOR = re.compile(r" (\*\*|[-+*/]) |(?<!\d[eE])-|(?<!is )\bnot (?!in\b)")


def _allowed(node: ast.AST) -> Iterator[tuple[str, frozenset[str]]]:
    match node:
        case ast.Call(ast.Attribute(rows, "where"), arguments):
            yield from _allowed(rows)
            match arguments:
                case [ast.Constant(str(name)), ast.Constant("==" | "in"), wanted]:
                    values = set(map(_value, wanted.elts if isinstance(wanted, ast.List) else [wanted]))
                    if all(values):
                        yield name, frozenset(values)


def _value(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(int(number)):
            return str(number)
        case ast.Call(ast.Name("date"), [ast.Constant(int(y)), ast.Constant(int(m)), ast.Constant(int(d))]):
            return str(date(y, m, d))
    return ""


def _positions(cube: Cube) -> dict[str, int]:
    return {column.name: index for index, column in enumerate(cube.columns)}


def _rows_by_label(cube: Cube) -> dict[str, list[int]]:
    table, rows = cube.table, defaultdict(list)
    for row in range(min(len(table), _MOST_LABELS)):
        for label in {table.labels[row], table.full_label(row)}:
            rows[label].append(row)
    return dict(rows)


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

    @cached_property
    def items(self) -> list[Item]:
        """The question's words in their roles, as if the table had no labels."""
        return tag(self.tokens, self.cubes[0].vocabulary, set()) if self.cubes else []

    @cached_property
    def outline(self) -> str:
        """The reading without its labels, then the signs of its arithmetic and the kind of answer."""
        text = self.result.label
        for label in sorted(self.texts, key=len, reverse=True):
            text = text.replace(label, "X") if len(label) > 2 else text
        signs = " ".join(sign for operator, sign in _SIGNS.items() if operator in self.operators)
        return f"{text} {signs} [{self.result.kind}]"

    @cached_property
    def has_metric(self) -> bool:
        return any("worked out as" in note for note in self.plan.notes)

    def says(self, pattern: str) -> str:
        found = compiled(pattern).search(self.question)
        return found[0] if found else ""

    def shows(self, pattern: str) -> str:
        """Search the reading and the program."""
        found = compiled(pattern).search(f"{self.result.label}\n{self.plan.program}")
        return found[0] if found else ""

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.plan.program)

    @cached_property
    def _pieces(self) -> list[str]:
        """The program's code and its quoted texts, by turns."""
        return _STRING.split(self.plan.program)

    @cached_property
    def code(self) -> str:
        """The program without its quoted texts."""
        return "''".join(self._pieces[::2])

    def nodes(self, mark: str) -> list[ast.AST]:
        """Every node of the statements that fit the pattern `mark`. `ast.walk` takes three times as long."""
        lines, search = self.code.split("\n"), re.compile(mark).search
        nodes: list[ast.AST] = [
            each for each in self.tree.body if any(map(search, lines[each.lineno - 1 : each.end_lineno]))
        ]
        for node in nodes:
            for value in vars(node).values():
                if type(value) is list:
                    nodes += [each for each in value if isinstance(each, ast.AST)]
                elif isinstance(value, ast.expr):
                    nodes.append(value)
        return nodes

    @cached_property
    def texts(self) -> frozenset[str]:
        """The names of rows, columns and values that the program quotes."""
        return frozenset(
            ast.literal_eval(text) if "\\" in text else text[1:-1] for text in self._pieces[1::2]
        )

    def words_read(self, cube: Cube) -> frozenset[str]:
        """The words of everything that the program quotes."""
        return frozenset[str]().union(*map(cube.words, self.texts))

    def named(self, cube: Cube) -> frozenset[str]:
        """The words of every name of what the program reads: its labels, their synonyms, and its metrics."""
        if cube not in self._named:
            vocabulary, label = cube.vocabulary, self.result.label
            texts = [*self.texts, *map(cube.table.full_label, self.rows_read(cube))]
            texts += [name for key, each in vocabulary.metrics.items() if key in label for name in each.names]
            synonyms = (name for text in texts for name in vocabulary.synonyms(cube.words(text)))
            self._named[cube] = frozenset[str]().union(*map(cube.words, texts), *synonyms)
        return self._named[cube]

    @cached_property
    def _named(self) -> dict[Cube, frozenset[str]]:
        return {}

    def unread(self, cube: Cube, stems: frozenset[str]) -> frozenset[str]:
        """Those of `stems` that leave no mark, in any form, on the reading or on what is read."""
        if rest := stems - self.named(cube):
            roots = set(map(root, self.named(cube) | cube.words(self.result.label)))
            return frozenset(stem for stem in rest if root(stem) not in roots)
        return rest

    def noted(self, opening: str) -> str:
        """The first of the plan's notes that starts so."""
        return next((note for note in self.plan.notes if note.startswith(opening)), "")

    def misread(self, wanted: str, advice: str) -> str:
        return f"The question asks for {wanted}, but it was read as: {self.result.label[:120]}. {advice}"

    def dropped(self, words: str, advice: str = "Reword it, or leave it out.") -> str:
        return f"'{words}' would play no part in the answer, read as: {self.result.label[:120]}. {advice}"

    def quotes(self, pattern: str) -> str:
        return find(pattern, self._quoted)

    @cached_property
    def _quoted(self) -> str:
        return "\n".join(sorted(self.texts))

    @cached_property
    def operators(self) -> list[str]:
        """The sign of each operation in the program. A negation has none, so it is `""`."""
        return _OPERATOR.findall(self.code)

    @cached_property
    def _chains(self) -> list[list[tuple[str, frozenset[str]]]]:
        calls = (node for node in self.nodes(r"\.where\(") if isinstance(node, ast.Call))
        return [chain for node in calls if (chain := list(_allowed(node)))]

    def selections(self, cube: Cube) -> list[dict[int, frozenset[str]]]:
        """For each run of `where` calls, the values that each column is allowed. Other tests are left out."""
        if ".where(" not in self.code:
            return []
        columns = cube.once(_positions)
        return [
            {columns[name]: values for name, values in chain if name in columns} for chain in self._chains
        ]

    def filters(self, cube: Cube) -> list[list[tuple[int, str]]]:
        """For each run of `where` calls, the columns that must equal a text, with that text."""
        chains = (
            [
                (index, min(values))
                for index, values in tests.items()
                if len(values) == 1 and values <= self.texts
            ]
            for tests in self.selections(cube)
        )
        return [chain for chain in chains if chain]

    def used(self, cube: Cube, among: Sequence[int]) -> list[Column]:
        columns, texts = cube.columns, self.texts
        return [columns[index] for index in among if columns[index].name in texts]

    def unused(self, cube: Cube, among: Sequence[int]) -> list[Column]:
        columns, texts = cube.columns, self.texts
        return [columns[index] for index in among if columns[index].name not in texts]

    @cached_property
    def measures(self) -> list[Column]:
        """The columns of figures that the program reads, in any table."""
        return [column for cube in self.cubes for column in self.used(cube, cube.measures)]

    def rows_read(self, cube: Cube) -> list[int]:
        """The rows of a statement that the program names."""
        rows = cube.once(_rows_by_label)
        return sorted({row for text in self.texts for row in rows.get(text, ())})

    @cached_property
    def ledgers(self) -> list[Cube]:
        return [cube for cube in self.cubes if not cube.itemised]

    @cached_property
    def statements(self) -> list[Cube]:
        return [cube for cube in self.cubes if cube.itemised]
