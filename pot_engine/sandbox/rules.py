"""What the gate allows and refuses, and the advice that goes with each refusal."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _advise(advice: dict[str, str]) -> dict[str, str]:
    return {name: sentence for names, sentence in advice.items() for name in names.split()}


# The nodes of `ast` that may appear. Whatever a later Python adds is refused until it is listed.
SYNTAX = _words("""
    Module Expr Assign AugAssign AnnAssign Delete Pass Assert Import ImportFrom alias
    If For While Break Continue Try ExceptHandler Raise
    FunctionDef Lambda arguments arg Return Yield YieldFrom Global Nonlocal Call keyword Starred
    Name Constant Attribute Subscript Slice NamedExpr IfExp JoinedStr FormattedValue Load Store Del
    List Tuple Set Dict ListComp SetComp DictComp GeneratorExp comprehension
    BinOp Add Sub Mult Div FloorDiv Mod Pow LShift RShift BitOr BitXor BitAnd
    UnaryOp UAdd USub Not Invert BoolOp And Or Compare Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn
""")

SYNTAX_ADVICE = _advise(
    {
        "ClassDef": "Classes are not allowed. Use functions, dicts and tuples.",
        "With": "`with` is not allowed: there are no files, and the precision is already set. Remove it.",
        "AsyncFunctionDef AsyncFor AsyncWith Await": "async is not allowed. Use plain functions and loops.",
        "Match": "`match` is not allowed. Use if and elif.",
        "TryStar": "`except*` is not allowed. Use a plain except.",
        "MatMult": "The @ operator is not allowed. Use table.sumproduct(), or a loop.",
    }
)

BUILTINS = _advise(
    {
        "open input": "A program has no files or keyboard. Read its data from `table`.",
        "eval exec compile": "Write the calculation out as code.",
        "getattr setattr delattr hasattr": 'Name the attribute directly, and read a cell as row["Column"].',
        "globals locals vars dir": "Name the variables directly, or keep the values in a dict.",
        "exit quit": 'Assign to result, or call decline("why").',
        "breakpoint help memoryview super": "Calculate without it.",
    }
)

MODULE_ADVICE = _advise(
    {
        "sympy scipy": "For an equation, use solve(lambda x: left - right, low, high).",
        "numpy pandas polars": "Use the table: table.where(), table.group(), table.sum(), or plain lists.",
        "numpy_financial": "npv(), irr(), xnpv(), xirr(), pmt(), pv() and fv() need no import.",
        "time calendar dateutil": "Use today(), date(), add_months(), days_between() and period().",
        "csv openpyxl pathlib io os": "A program has no files. Read its data from `table`.",
        "typing __future__": "Leave out the type hints.",
        "functools operator": "Use a loop or a lambda.",
        "re": "Use the methods of str.",
        "random secrets": "An answer must be the same each time.",
    }
)

# Frames, code, tracebacks and generators, and the modules that the allowed modules hold in turn.
INTERNAL_PREFIXES = ("ag_", "co_", "cr_", "f_", "gi_", "tb_")
INTERNALS = _words("mro obj sys os modules builtins operator attrgetter methodcaller functools re random")
CLOCK = _words("today now utcnow")
# `getcontext().prec = 50` is a habit of anyone who writes with Decimal.
SETTABLE = _words("prec rounding")
