"""Edits of a drawing that need its geometry. Each takes a Model and gives a Model."""

from solver.editing.freehand import handles
from solver.editing.ground import draw_ground
from solver.editing.links import free_path, gather_links
from solver.editing.materials import claim, keep_materials
from solver.editing.objects import GROUND, Ref, add, fresh_name, get, put, remove
from solver.editing.patches import erase_hard, footprint_edges, paint_hard
from solver.editing.shapes import add_layer, duplicate, moved, reshape
from solver.editing.twin import half_space

__all__ = [
    "GROUND",
    "Ref",
    "add",
    "add_layer",
    "claim",
    "draw_ground",
    "duplicate",
    "erase_hard",
    "footprint_edges",
    "free_path",
    "fresh_name",
    "gather_links",
    "get",
    "half_space",
    "handles",
    "keep_materials",
    "moved",
    "paint_hard",
    "put",
    "remove",
    "reshape",
]
