"""Explain: from an expression graph to an answer, with its trace, Excel formula and cell block."""

from pot_engine.explain.result import explain

__all__ = ["explain"]
