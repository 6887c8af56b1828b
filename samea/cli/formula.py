"""Arithmetic on outputs and variables, as a problem file gives it: `mass + 0.1 * max(abs(stress))`."""

import ast
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from samea.problem.outputs import UNNAMED
from samea.support.spelling import unknown


def _extreme(pairwise: np.ufunc) -> Callable[..., Any]:
    """Over the entries of one argument, or entry by entry over several."""
    return lambda first, *more: reduce(pairwise, more, first) if more else pairwise.reduce(np.ravel(first))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "log", "log10", "sin", "cos", "tan", "tanh")},
    **{name: getattr(np, name) for name in ("sum", "mean", "median", "std", "diff")},
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
}
OF_SEVERAL = ("min", "max")
CONSTANTS = {"pi": np.pi}
NODES = (
    *(ast.Expression, ast.Name, ast.Load, ast.Constant, ast.Call, ast.Subscript, ast.Slice, ast.Tuple),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.UnaryOp, ast.UAdd, ast.USub),
    *(ast.IfExp, ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)
# Python reserves yield and lambda, which are good names for outputs. In a formula, every name gets this in front.
PREFIX = "_"
NAME = re.compile(r"""("[^"]*"|'[^']*'|\b(?:if|else)\b)|(?<![\w.])(?=[^\W\d])(\w+)(?!\w|\s*\()""")


class Formula:
    """The objective `(y, x)` that a text describes. `names` are the outputs, variables and constants in it."""

    def __init__(self, text: str) -> None:
        self.__name__ = text
        tree = _parsed(text)
        for node in ast.walk(tree):
            _check(node, text)
        self.names = list(dict.fromkeys(match[2] for match in NAME.finditer(text) if match[2]))
        self._identifiers = {name: unicodedata.normalize("NFKC", PREFIX + name) for name in self.names}
        self._code = compile(_InFloats().visit(tree), "<formula>", "eval")

    def __call__(self, y: Any, x: Mapping[str, Any]) -> Any:
        given = {**CONSTANTS, **x, **(y if isinstance(y, Mapping) else {UNNAMED: y})}
        if missing := [name for name in self.names if name not in given]:
            raise unknown("output or variable", missing[0], given)
        values = {identifier: _operand(given[name]) for name, identifier in self._identifiers.items()}
        with np.errstate(all="ignore"):
            return eval(self._code, {"__builtins__": FUNCTIONS}, values)


class _InFloats(ast.NodeTransformer):
    """A power of whole numbers could take for ever, where one of floats overflows at once."""

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        if isinstance(node.value, int):
            node.value = float(node.value)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.Subscript:
        node.value = self.visit(node.value)
        return node


def _operand(value: Any) -> Any:
    """With NumPy's floats, a division by zero fails only its trial."""
    return np.float64(value) if isinstance(value, int | float) else value


def _parsed(text: str) -> ast.Expression:
    source = NAME.sub(lambda match: match[1] or PREFIX + match[2], " ".join(text.split()))
    try:
        return ast.parse(source, mode="eval")
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"{text!r} is neither an output's name nor a formula such as 'mass + 2 * cost'") from None


def _check(node: ast.AST, text: str) -> None:
    if isinstance(node, ast.BitXor):
        raise ValueError(f"in {text!r}, write a power as **, not ^")
    if not isinstance(node, NODES):
        raise ValueError(f"{text!r} may hold only arithmetic, comparisons, indices and {', '.join(FUNCTIONS)}")
    if isinstance(node, ast.Expression) and isinstance(node.body, ast.Tuple):
        raise ValueError(f"{text!r} has a comma outside brackets: write decimals with a point")
    if isinstance(node, ast.Subscript) and not re.fullmatch(r"[-\d:, ()]+", ast.unparse(node.slice)):
        raise ValueError(f"in {text!r}, an index must be a whole number or a range such as 2:5")
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        if name not in FUNCTIONS:
            raise unknown("function", name, FUNCTIONS)
        if len(node.args) != 1 and not (node.args and name in OF_SEVERAL):
            raise ValueError(f"in {text!r}, {name} cannot take {len(node.args)} arguments")
