"""The built-in planner: offline, deterministic, and silent unless it understood every word.

| Stage | Takes | Gives |
|---|---|---|
| `lexicon` | the question | tokens: words, amounts, periods |
| `tables` | each table | a cube: measures under coordinates |
| `links` | tokens and cubes | operators, and the rows, columns, values and metrics that words name |
| `grammar` | those items | a `query`: a tree of operations that compose |
| `code` | the query | program text, with notes on how the question was read |
| `checks` | the question and the program | a refusal, if the one does not fit the other |

`calculators` take the questions that are one known calculation, such as a loan's payment.
`reports` rewords a refused question about a table that was cut out of a report.
Any stage refuses by raising one of the exceptions in `refusals`.
"""

from pot_engine.planner.builtin.planner import BuiltinPlanner

__all__ = ["BuiltinPlanner"]
