"""Keeping each material with its region.

The file ties a material to a region by a point. Left alone, that point would fall into another
region when a boundary passes over it.
"""

from typing import Any

import numpy as np

from solver.arrays import Real
from solver.editing.division import Division, divide, likeness
from solver.editing.objects import Ref, add, fresh_name, put
from solver.errors import InputError
from solver.model import Material, Model


def keep_materials(before: Model, after: Model, moved: bool | None = None) -> Model:
    """`after`, in which only curves have changed, with every region keeping its material.

    The parts of a region that is split each get its material. Regions that merge take the
    material of the largest, and a material whose region is gone is removed.
    """
    unchanged = (before.ground, before.boundaries) == (after.ground, after.boundaries)
    if unchanged or len(before.materials) < 2:
        return after
    try:
        old, new = divide(before), divide(after)
    except InputError:  # too large to divide, and so to solve
        return after
    if moved is None:
        moved = len(before.boundaries) == len(after.boundaries)
    owners = old.owners(before.materials)
    score = likeness(old, new, moved)
    source = _pair(score, old, new) if moved else score.argmax(axis=1).tolist()

    materials, copies = list(before.materials[:1]), []
    for index, material in enumerate(before.materials[1:], 1):
        regions = [region for region, j in enumerate(source) if owners[j] == index]
        if index not in owners:  # it had no region to lose, and is among the problems
            materials.append(material)
        regions.sort(key=lambda region: -new.polygons[region].area)
        materials += [material.replace(at=new.point_in(r, material.at)) for r in regions[:1]]
        copies += [material.replace(at=new.point_in(r)) for r in regions[1:]]
    for copy in copies:
        stem = copy.name.rstrip("0123456789 ")
        materials.append(copy.replace(name=stem and fresh_name(materials, stem)))
    return after.replace(materials=tuple(materials))


def _pair(score: Real, old: Division, new: Division) -> list[int]:
    """The old region of each new one: one to one, best pairs first, and then the best of all."""
    source = dict(enumerate(score.argmax(axis=1).tolist()))
    free_new, free_old = set(source), set(range(score.shape[1]))
    for flat in np.argsort(-score, axis=None)[: np.count_nonzero(score)]:
        i, j = divmod(int(flat), score.shape[1])
        if i in free_new and j in free_old:
            shared = {line for line, _ in new.sides[i]} & {line for line, _ in old.sides[j]}
            if j == source[i] or max(shared, default=-1) >= 0:
                source[i] = j
                free_new.remove(i)
                free_old.remove(j)
    return list(source.values())


def properties(material: Material) -> dict[str, Any]:
    """What its rock is like, by key: all but its name and place."""
    return {key: value for key, value in material if key not in ("name", "at")}


def claim(model: Model, point: tuple[float, float], **changes: Any) -> tuple[Model, Ref]:
    """Change the name or a property of the region at a point, and of no other region."""
    division = divide(model)
    region = division.region_at(point)
    if region is None:
        raise InputError(f"({point[0]:g}, {point[1]:g}) is above the ground.")
    if not model.materials:
        model = model.replace(materials=(Material(modulus=changes.get("modulus", 1.0)),))
    owners = division.owners(model.materials)
    ref = Ref("materials", owners[region])
    material = model.materials[owners[region]]
    shared = [r for r, owner in enumerate(owners) if owner == owners[region]]
    if region != max(shared, key=lambda r: division.polygons[r].area):
        own = {"name": "", "at": division.point_in(region, point), **changes}
        return add(model, "materials", material.replace(**own))
    # The first material stays with the bulk of the rock, and its other regions as they were.
    for other in shared if changes.keys() & properties(material) else ():
        if other != region:
            unchanged = material.replace(name="", at=division.point_in(other))
            model = add(model, "materials", unchanged)[0]
    return put(model, ref, material.replace(**changes)), ref
