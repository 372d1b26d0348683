"""Change a program's syntax tree so that its numbers are exact and its variables label the graph."""

from __future__ import annotations

import ast
from types import CodeType

from pot_engine.runtime.recorder import Stop
from pot_engine.runtime.traced import Traced

FILENAME = "<program>"
# Reaching into a quantity would part a number from its unit.
_INTERNALS = frozenset({*Traced.__slots__, "escape", "node"}) - {"args"}


def compile_program(source: str) -> CodeType:
    tree = _Rewriter(source).visit(ast.parse(source, FILENAME))
    return compile(ast.fix_missing_locations(tree), FILENAME, "exec", dont_inherit=True, optimize=0)


def _call(function: str, *args: ast.expr, at: ast.AST) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(function, ast.Load()), list(args), []), at)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, source: str) -> None:
        self.lines = source.encode().splitlines()

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if type(node.value) is int:
            return _call("__literal__", node, at=node)
        if type(node.value) is float:
            # The digits as typed, since a float has already lost some.
            digits = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode(
                errors="ignore"
            )
            return _call(
                "__literal__",
                ast.Constant(digits if _reads_as(digits, node.value) else repr(node.value)),
                at=node,
            )
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div | ast.Pow):
            node.right = _call("__exact__", node.right, at=node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt | list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div | ast.Pow):
            node.value = _call("__exact__", node.value, at=node)
        if not isinstance(node.target, ast.Name):
            return node
        name = node.target.id
        naming = _call("__named__", ast.Constant(name), ast.Name(name, ast.Load()), at=node)
        return [node, ast.copy_location(ast.Expr(naming), node)]

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.targets[0], ast.Name):
            node.value = _call("__named__", ast.Constant(node.targets[0].id), node.value, at=node)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """A comparison's outcome is not Python's own `True`, so `is True` must mean `== True`."""
        for index, (op, right) in enumerate(zip(node.ops, node.comparators, strict=True)):
            if isinstance(op, ast.Is | ast.IsNot) and isinstance(getattr(right, "value", None), int):
                node.ops[index] = ast.Eq() if isinstance(op, ast.Is) else ast.NotEq()
        self.generic_visit(node)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        """A bare `except` would catch `Stop`, and could turn a missing figure into a zero."""
        self.generic_visit(node)
        node.type = node.type or ast.Name("Exception", ast.Load())
        return node

    def visit_Set(self, node: ast.Set | ast.SetComp) -> ast.expr:
        self.generic_visit(node)
        return _call("__set__", node, at=node)

    visit_SetComp = visit_Set

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if node.attr in _INTERNALS:
            raise Stop("gate", f"Line {node.lineno}: .{node.attr} is not available. Use the value itself.")
        self.generic_visit(node)
        return node


def _reads_as(digits: str, value: float) -> bool:
    try:
        return float(digits) == value
    except ValueError:
        return False
