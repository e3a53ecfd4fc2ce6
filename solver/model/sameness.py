"""Whether two models have one answer. A key counts unless it is listed here."""

from collections.abc import Collection
from typing import Any

from solver.model.base import Table

_NO_PART_IN_THE_ANSWER = frozenset(
    {"name", "place", "backdrop", "observations", "fit", "outcome", "variants", "source"}
)


def same_physics(one: Table, other: Table, ignoring: Collection[str] = ()) -> bool:
    """Compare two models, or two of their objects. `ignoring` names more keys, such as "faults"."""
    return all(
        key in _NO_PART_IN_THE_ANSWER or key in ignoring or _same(value, getattr(other, key))
        for key, value in one
    )


def physics_of(value: Any, ignoring: Collection[str] = ()) -> Any:
    """Those keys as plain values. Any at its default is left out, so a new key changes nothing."""
    if isinstance(value, Table):
        fields, skipped = type(value).model_fields, _NO_PART_IN_THE_ANSWER.union(ignoring)
        return {k: physics_of(v) for k, v in value if k not in skipped and v != fields[k].default}
    return [physics_of(item) for item in value] if isinstance(value, tuple) else value


def _same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if isinstance(one, Table) and type(one) is type(other):
        return same_physics(one, other)
    if isinstance(one, tuple) and one and isinstance(one[0], Table):
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other
