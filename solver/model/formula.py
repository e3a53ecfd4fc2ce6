"""Arithmetic formulas over arrays. A formula can compute and do nothing else."""

import ast
import difflib
import operator
import re
import threading
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from solver.arrays import Complex, Real
from solver.model.intervals import Interval, bounded
from solver.units import WITH_UNIT

SLIP_VARIABLES = ("t", "x", "y", "depth")
MODULUS_VARIABLES = ("x", "y", "depth")

_UNARY = ("sin", "cos", "tan", "atan", "tanh", "exp", "log", "sqrt", "abs")
_FUNCTIONS = (*_UNARY, "min", "max")
_OPERATORS: dict[Any, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,  # on floats, so 9**9**9 overflows at once where integers would hang
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_NODES = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Constant, ast.Load, *_OPERATORS)


def _evaluator(lift: Callable[..., Any]) -> SimpleEval:
    """With the operators and the functions, each passed through `lift`."""
    functions = {name: lift(getattr(np, name)) for name in _UNARY}
    functions["min"] = lambda *values: reduce(lift(np.minimum), values)
    functions["max"] = lambda *values: reduce(lift(np.maximum), values)
    return SimpleEval({node: lift(function) for node, function in _OPERATORS.items()}, functions)


class _Evaluators(threading.local):
    """Each thread has its own, since they hold the variables."""

    def __init__(self) -> None:
        self.arrays, self.intervals = _evaluator(lambda function: function), _evaluator(bounded)


_ON = _Evaluators()


class FormulaError(ValueError):
    """The text completes the sentence "The formula ..."."""


class Formula:
    def __init__(self, text: str, variables: tuple[str, ...]) -> None:
        self.text = one_line(text)
        if re.fullmatch(WITH_UNIT, self.text):
            raise FormulaError("has a unit; write the number alone, and its unit under [units]")
        try:
            self._tree = ast.parse(self.text, mode="eval").body
            self.uses = _vet(self._tree, variables)
            # Without these it is analytic, so an area in which it is 0 comes from rounding.
            self.piecewise = bool(re.search("min|max|abs", self.text))
            self(**dict.fromkeys(variables, np.ones(1)))
        except SyntaxError as error:
            raise FormulaError(f"cannot be read: {error.msg}") from None
        except (RecursionError, MemoryError, OverflowError):
            raise FormulaError("is too deeply nested or holds too large a number") from None

    def __call__(self, **values: Real) -> Real:
        """Its values. Where it is undefined they are NaN or infinite."""
        return self._evaluate(_ON.arrays, values) + np.zeros(np.shape(values["x"]))

    def bounds(self, **intervals: Interval) -> Interval:
        """On its values, while each variable that it uses stays in its interval."""
        return self._evaluate(_ON.intervals, intervals)

    def _evaluate(self, evaluator: SimpleEval, names: dict[str, Any]) -> Any:
        evaluator.names = {"pi": np.pi, **names}
        with np.errstate(all="ignore"):
            return evaluator.eval(self.text, previously_parsed=self._tree)


def one_line(text: str) -> str:
    """Comments go first: once the lines are joined, one would hide all that follows it."""
    return " ".join(re.sub("#.*", "", text).split())


@lru_cache(maxsize=1024)
def parse(text: str, variables: tuple[str, ...]) -> Formula:
    return Formula(text, variables)


def in_rock(text: str, z: Complex, depth: Real) -> Real:
    """A formula for a property of the rock, at points x + iy in the model's lengths."""
    return parse(text, MODULUS_VARIABLES)(x=z.real, y=z.imag, depth=depth)


def _vet(tree: ast.expr, variables: tuple[str, ...]) -> frozenset[str]:
    """Refuse all but arithmetic, make every number a float, and return the variables used."""
    nodes = list(ast.walk(tree))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        if isinstance(node, ast.BitXor):
            raise FormulaError("uses ^; write a power as **")
        if isinstance(node, ast.Tuple):
            raise FormulaError("has a stray comma; write decimals with a point")
        if not isinstance(node, _NODES):
            raise FormulaError(f"may hold only + - * / **, numbers and {', '.join(_FUNCTIONS)}")
    for node in nodes:
        if isinstance(node, ast.Constant):
            if isinstance(node.value, bool) or not isinstance(node.value, int | float):
                raise FormulaError(f"holds {node.value!r}, which is not a real number")
            node.value = float(node.value)
        elif isinstance(node, ast.Name):
            _vet_name(node.id, _FUNCTIONS if node in called else (*variables, "pi"))
        elif isinstance(node, ast.Call):
            if not isinstance(node.func, ast.Name):
                raise FormulaError("lacks a * before a bracket")
            if node.func.id in _UNARY and len(node.args) != 1:
                raise FormulaError(f"must give {node.func.id} one value")
            if node.func.id in ("min", "max") and len(node.args) < 2:
                raise FormulaError(f"must give {node.func.id} two or more values")
    return frozenset(n.id for n in nodes if isinstance(n, ast.Name) and n.id in variables)


def _vet_name(name: str, known: tuple[str, ...]) -> None:
    if name not in known:
        close = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"it may use {', '.join(known)}"
        raise FormulaError(f"uses the unknown name {name} ({hint})")
