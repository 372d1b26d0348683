"""Explain: from an expression graph to an answer, with its trace, Excel formula and cell block."""
