"""The built-in planner: offline, deterministic, and silent unless it understood every word.

    tokens → tagging → linking → parse → compose
    words     roles     names     query    program

`tokens` splits the question, and `tagging` marks each token as an operator or part of a name. `linking`
finds what the names mean in a table, seen as a `cube`. `parse` builds a `query` of composable
operations, and `compose` writes its program. The vocabulary is data, in `words/`.
"""

from pot_engine.planner.builtin.planner import BuiltinPlanner

__all__ = ["BuiltinPlanner"]
