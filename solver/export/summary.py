"""summary.json: the outcome of a solve, and what it takes to repeat it."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from solver import __version__
from solver.files import write_bytes
from solver.model.units import unit_of
from solver.solution import Solution
from solver.verification import Verification

SUMMARY = "summary.json"


def summarise(solution: Solution, verification: Verification | None = None) -> dict[str, Any]:
    """The contents of summary.json."""
    model, progress = solution.model, solution.progress
    measures = ("length", "u", "strain", "stress", "modulus")
    summary = {
        "model": model.name,
        **_outcome(solution),
        "tolerance": solution.settings.target,
        "motions": model.motions,
        "largest_slip": solution.section.largest_slip,
        "fault_depth": solution.section.frame.length,
        "units": {measure: unit_of(measure, solution.units) for measure in measures},
        "losses": progress.losses,
        "details": progress.details,
        "version": __version__,
        "settings": solution.settings.model_dump(exclude=solution.settings.unused_tables),
    }
    if solution.receiver:
        summary["receiver"] = vars(solution.receiver)
    if model.time or model.changes_with_time:
        summary |= {"times": solution.times, "kind": solution.kind}
        summary["units"] |= {"slip": unit_of("slip", model.units), "time": "yr"}
    if verification:
        compared = {key: getattr(verification, key) for key in ("difference", "allowed", "agrees")}
        summary["verification"] = _outcome(verification.other) | compared
    return _json_ready(summary)


def shortfall(summary: Mapping[str, Any]) -> str:
    """Why a result cannot be relied on to its tolerance; empty if it can."""
    if not summary["converged"]:
        return summary["note"] or "The tolerance was not reached."
    check = summary.get("verification")
    if check and check["converged"] and not check["agrees"]:
        return "The two methods differ by more than their tolerances allow."
    return ""


def write_summary(summary: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Returns the summary as a reader of the file gets it."""
    plain = _json_ready(summary)
    write_bytes(f"{json.dumps(plain, indent=2, allow_nan=False)}\n".encode(), folder / SUMMARY)
    return plain


def read_summary(folder: Path) -> dict[str, Any]:
    """The summary of the results in a folder; empty if it has none that can be read."""
    with suppress(OSError, ValueError):
        summary = json.loads((folder / SUMMARY).read_bytes())
        if isinstance(summary, dict) and isinstance(summary.get("files"), list):
            return summary
    return {}


def _outcome(solution: Solution) -> dict[str, Any]:
    return {
        "method": solution.method,
        "converged": solution.converged,
        "note": solution.progress.note,
        "error_estimate": solution.error_estimate,
        "solve_seconds": solution.seconds,
        "rounds": solution.progress.step,
    }


def _json_ready(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null. A file keeps only its name."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.name if isinstance(value, Path) else value
