"""The first wall: read a program, and refuse whatever a calculation has no use for.

The gate runs nothing. Python is too supple for a reader to be a security boundary by itself; that is
the guest's job. The gate takes away the known ways of reaching the interpreter, and turns what would
be a mute trap in the guest into a message from which a planner can repair its program.
"""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator, Sequence
from string import Formatter

from pot_engine.runtime.graph import Failure
from pot_engine.sandbox import rules

MAX_CHARACTERS = 100_000
MAX_DEPTH = 200
JUMPS = (ast.Return, ast.Break, ast.Continue)
TOO_DEEP = (
    f"The program is nested more than {MAX_DEPTH} deep. "
    "Split the long expression into steps, or use sum() on a list."
)


def check(program: str, modules: Sequence[str]) -> ast.Module | Failure:
    """The program's syntax tree if it may run, or else the refusal that comes first in its text."""
    if len(program) > MAX_CHARACTERS:
        return Failure(
            "gate",
            f"The program has {len(program):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Read figures from the table instead of typing them.",
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(program, "<program>")
            if refusal := _first_refusal(tree, modules):
                return refusal
            # Some syntax errors, such as `return` outside a function, are found only by compiling.
            compile(tree, "<program>", "exec", dont_inherit=True)
    except SyntaxError as error:
        message = f"The program is not valid Python: {error.msg}."
        return Failure("gate", message, error.lineno or 0, "SyntaxError")
    except ValueError:
        return Failure("gate", "The program holds a character that is not text. Remove it.")
    except (RecursionError, MemoryError):
        return Failure("gate", TOO_DEEP)
    return tree


def _first_refusal(tree: ast.Module, modules: Sequence[str]) -> Failure | None:
    nodes: list[tuple[ast.AST, int, int]] = [(tree, 0, 0)]
    for node, depth, line in nodes:
        if depth > MAX_DEPTH:
            return Failure("gate", TOO_DEEP, line)
        nodes += [(child, depth + 1, getattr(child, "lineno", line)) for child in ast.iter_child_nodes(node)]
    bound = {name for node, _, _ in nodes for name in _names_bound(node)}
    refusals = [(line, message) for node, _, line in nodes for message in _objections(node, modules, bound)]
    if not refusals:
        return None
    line, message = min(refusals, key=lambda refusal: refusal[0])
    return Failure("gate", message, line)


def _names_bound(node: ast.AST) -> Sequence[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
            return (name,)
        case ast.alias(asname=str(name)) | ast.ExceptHandler(name=str(name)):
            return (name,)
        case ast.Global(names=names) | ast.Nonlocal(names=names):
            return names
    return ()


def _objections(node: ast.AST, modules: Sequence[str], bound: set[str]) -> Iterator[str]:
    syntax = type(node).__name__
    if syntax not in rules.SYNTAX:
        yield rules.SYNTAX_ADVICE.get(syntax, f"{syntax} syntax is not allowed. Use plain statements.")
    for name in _names_bound(node):
        yield from _name_objections(name)
    match node:
        case ast.Name(id=name) if name in rules.BUILTINS and name not in bound:
            # A program may have a variable of its own called `open` or `input`.
            yield f"{name}() is not available. {rules.BUILTINS[name]}"
        case ast.Name(id=name) | ast.keyword(arg=str(name)):
            yield from _name_objections(name)
        case ast.Attribute():
            yield from _attribute_objections(node)
        case ast.Import() | ast.ImportFrom():
            yield from _import_objections(node, modules)
        case ast.Call(func=ast.Name(id="type"), args=[_, _, *_]):
            yield rules.SYNTAX_ADVICE["ClassDef"]
        case ast.Try(finalbody=last) if any(isinstance(n, JUMPS) for part in last for n in ast.walk(part)):
            # It would swallow the runtime's own refusals, and could turn a missing figure into a zero.
            yield "return, break and continue are not allowed under `finally`. Move them after it."
        case ast.comprehension(is_async=1):
            yield rules.SYNTAX_ADVICE["AsyncFor"]
        case ast.Constant(value=complex()):
            yield "Complex numbers are not allowed. Use real numbers."


def _name_objections(name: str) -> Iterator[str]:
    if name == "__name__":
        yield "__name__ is not allowed. Put the statements at the top level, and assign to result."
    elif name.startswith("__"):
        yield f"The name {name} is not allowed. Use one that does not start with two underscores."


def _member_objections(name: str) -> Iterator[str]:
    if name.startswith("_"):
        yield f"The attribute {name} is private. Use only names that do not start with an underscore."
    elif name in rules.INTERNALS or name.startswith(rules.INTERNAL_PREFIXES):
        yield f"The attribute {name} leads into the interpreter, and is not allowed. Calculate without it."
    elif name in rules.CLOCK:
        yield f"{name}() of datetime needs a clock, and there is none. Call plain today() for the date."


def _attribute_objections(node: ast.Attribute) -> Iterator[str]:
    yield from _member_objections(node.attr)
    if not isinstance(node.ctx, ast.Load) and node.attr not in rules.SETTABLE:
        yield f"The attribute {node.attr} cannot be changed. Keep the value in a variable or a dict."
    if node.attr in ("format", "format_map") and not _is_plain_template(node.value):
        yield f".{node.attr}() works only on a literal string with plain fields. Use an f-string."


def _is_plain_template(node: ast.expr) -> bool:
    """A field such as `{0.attribute}` would read an attribute where the gate cannot see it."""
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        return False
    parse = Formatter().parse
    try:
        outer = list(parse(node.value))
        # A field's format may hold further fields, one level deep.
        inner = [part for _, _, specification, _ in outer for part in parse(specification or "")]
    except ValueError:
        return False
    return not any(mark in (field or "") for _, field, _, _ in outer + inner for mark in ".[")


def _import_objections(node: ast.Import | ast.ImportFrom, modules: Sequence[str]) -> Iterator[str]:
    names = [alias.name for alias in node.names]
    imported = names if isinstance(node, ast.Import) else ["." * node.level + (node.module or "")]
    for module in imported:
        if module not in modules:
            others = f"The modules are {', '.join(modules)}." if modules else "No module is allowed."
            advice = rules.MODULE_ADVICE.get(module.partition(".")[0], "Calculate without it.")
            yield f"The module {module} cannot be imported. {advice} {others}"
    if isinstance(node, ast.ImportFrom):
        for name in names:
            yield from _member_objections(name)
