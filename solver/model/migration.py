"""Bringing a file of an earlier format up to date."""

from collections.abc import MutableMapping
from typing import Any

from solver.model.schema import FORMAT


def migrate(document: MutableMapping[str, Any]) -> None:
    """Change a parsed model file, in place, to mean the same in the current format."""
    settings = document.get("solver")
    method = settings.get("method") if isinstance(settings, MutableMapping) else None
    if document["format"] == 1 and str(method).strip().lower() == "network":
        document["solver"]["method"] = "trefftz"  # the method that format 1 meant by that name
    document["format"] = FORMAT
