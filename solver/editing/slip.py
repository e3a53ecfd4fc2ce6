"""The slip of a fault: its sense, its presets, and edits that keep which way its sides move."""

import ast

import numpy as np

from solver.arrays import Complex, Real, arc_lengths, as_complex
from solver.editing.objects import Points, tidy
from solver.geometry.curves import Curve, Relief
from solver.geometry.faults import slip_at
from solver.model import Fault, formula

Slip = float | str | Points

# The shape of each preset, in the distance s from the point of largest slip to a tip.
PRESETS = {"uniform": "1", "tapered": "(1 - {s}**2)**1.5", "elliptical": "sqrt(1 - {s}**2)"}


def along(fault: Fault, relief: Relief, t: Real) -> tuple[Complex, Complex, Real]:
    """Position, unit normal toward the walker's left, and slip (NaN if it has none) at each t."""
    z = Curve.of(fault).outline
    s = arc_lengths(z)
    if not s[-1]:
        return np.full(len(t), z[0]), np.ones(len(t), complex), np.full(len(t), np.nan)
    chord = np.diff(z)[np.searchsorted(s, t * s[-1]).clip(1, len(s) - 1) - 1]
    normal = 1j * np.exp(1j * np.angle(chord)) * (1 if fault.listed_downward else -1)
    z = np.interp(t * s[-1], s, z)
    try:
        return z, normal, slip_at(fault, t, z, relief.depth(z))
    except (formula.FormulaError, TypeError):  # TypeError: a table with no rows
        return z, normal, np.full(len(t), np.nan)


def peak(fault: Fault, relief: Relief) -> float:
    """The slip of greatest size, with its sign."""
    slip = _buried_slip(fault, relief)
    return float(slip[np.abs(slip).argmax()]) if len(slip) else 0.0


def sense(fault: Fault, relief: Relief) -> str:
    slip = _buried_slip(fault, relief)
    if not len(slip):
        return ""
    noise = 1e-9 * np.abs(slip).max()
    return {
        (True, False): "right-lateral",
        (False, True): "left-lateral",
        (True, True): "right- and left-lateral",
        (False, False): "no slip",
    }[bool((slip > noise).any()), bool((slip < -noise).any())]


def _buried_slip(fault: Fault, relief: Relief) -> Real:
    if not fault.points:
        return np.zeros(0)
    z, _, slip = along(fault, relief, np.linspace(0, 1, 101))
    return slip[np.isfinite(slip) & (relief.depth(z) > -1e-6 * np.abs(z - z[0]).max())]


def scaled(slip: Slip, factor: float) -> Slip:
    """A number, formula or table times a factor."""
    if isinstance(slip, tuple):
        return tuple((t, tidy(value * factor)) for t, value in slip)
    return times(slip, factor) if isinstance(slip, str) else tidy(slip * factor)


def times(text: str, factor: float) -> str:
    """A formula times a factor, which joins its leading number if it has one."""
    try:
        first = tree = ast.parse(source := " ".join(text.split()), mode="eval").body
    except (SyntaxError, RecursionError):
        return text
    if factor == 1:
        return text
    while isinstance(first, ast.BinOp) and isinstance(first.op, ast.Mult | ast.Div):
        first = first.left
    try:
        number = tidy(float(source[: first.end_col_offset]) * factor)
    except ValueError:
        return f"{factor:.12g} * ({source})"
    match tree:
        case ast.BinOp(left, ast.Mult(), ast.BinOp(op=ast.Add() | ast.Sub()) as total):
            if left is first and number == 1:  # a factor that was put before a sum is taken back
                return source[total.col_offset : total.end_col_offset]
    return f"{number:.12g}{source[first.end_col_offset :]}"


def keep_sense(before: Fault, after: Fault) -> Fault:
    """The moved fault, with the slip for which each of its sides still moves the same way.

    The sense is read from the higher end, so it turns over when the ends of a near-level fault
    swap height. Those of a steep fault can swap too, but then its sides stay where they were.
    """
    if not (before.points and after.points) or before.listed_downward == after.listed_downward:
        return after
    old, new = (np.diff(as_complex(fault.points)[[0, -1]])[0] for fault in (before, after))
    turned_over = (old * new.conjugate()).real > 0
    return after.replace(slip=scaled(after.slip, -1)) if turned_over else after


def preset(fault: Fault, relief: Relief, shape: str, largest: float) -> Slip:
    """Slip that is largest at the ground or at an endless end, and falls to zero at the tips."""
    if shape == "uniform" or not fault.points:
        return largest
    z = as_complex(fault.points)[[0, -1]]
    buried = relief.depth(z) > 1e-6 * abs(z[1] - z[0])
    tips = bool(buried[0]) and not fault.start, bool(buried[1]) and not fault.end
    s = {(True, True): "(2 * t - 1)", (True, False): "(1 - t)"}.get(tips, "t")
    return f"{largest:.12g} * {PRESETS[shape].format(s=s)}"


def preset_of(slip: Slip) -> tuple[str, float] | None:
    """The shape and largest slip, if the slip is one of the presets."""
    if not isinstance(slip, str | tuple):
        return "uniform", slip
    number, _, rest = str(slip).replace(" ", "").partition("*")
    for shape, text in PRESETS.items():
        if any(rest == text.format(s=s).replace(" ", "") for s in ("t", "(1-t)", "(2*t-1)")):
            try:
                return shape, float(number)
            except ValueError:
                break
    return None


def as_table(fault: Fault, relief: Relief, rows: int = 6) -> Points:
    """The slip as a few rows of (t, slip)."""
    t = np.linspace(0, 1, rows)
    slip = np.nan_to_num(along(fault, relief, t)[2], posinf=0, neginf=0)
    return tuple((tidy(a), tidy(b, 3)) for a, b in zip(t, slip, strict=True))
