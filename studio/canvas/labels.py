"""The name and modulus of each material, where they hide no fault and no other label."""

from collections.abc import Sequence

import numpy as np
import shapely
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from solver.arrays import as_complex, as_rows
from solver.editing import Ref
from solver.errors import Problem
from solver.geometry import Section
from solver.model import Material, Model
from solver.model.units import unit_of
from studio.canvas.screen import INK, Screen, point
from studio.plots.base import draw_tag

_FILL = QColor(255, 255, 255, 200)
_ACROSS = np.array([0.85, 0.15, 0.7, 0.3])  # of the view: places to try after the material's point
_CLEAR = 24  # pixels beside a fault, where its marks are
_MOST = 60


def paint_labels(
    painter: QPainter, screen: Screen, section: Section, problems: Sequence[Problem]
) -> None:
    model = section.model
    unsound = {problem.index for problem in problems if problem.table == "materials"}
    placed = [
        (index, material)
        for index, material in enumerate(model.materials)
        if material.at and index not in unsound and _text(material, model)
    ][:_MOST]
    if not placed:
        return
    font = painter.font()
    font.setPointSizeF(0.88 * font.pointSizeF())
    painter.setFont(font)
    texts = [_text(material, model) for _, material in placed]
    half = np.array([painter.fontMetrics().horizontalAdvance(t) / 2 + 7 for t in texts])[:, None]
    height = painter.fontMetrics().height() + 4

    at = screen.pixels(as_complex([material.at for _, material in placed]))[:, None]
    tries = np.hstack([at, at + half, at - half, screen.width * _ACROSS + 1j * at.imag])
    z = section.frame.scaled(screen.places(tries + np.array([[[-0.25j]], [[0.25j]]]) * height))
    owners = np.array([region.material for region in section.regions])[section.region_of(z)]
    usable = (owners == np.array([[i] for i, _ in placed])).all(axis=0)  # not in too thin a layer
    usable &= section.ground.depth(z[1]) > 0
    usable &= screen.shows(tries - half) & screen.shows(tries + half)
    curves = (screen.curve(model, Ref("faults", i)) for i in range(len(model.faults)))
    faults = shapely.MultiLineString([as_rows(screen.pixels(curve)) for curve in curves])
    x, y = tries.real, tries.imag
    boxes = shapely.box(x - half - _CLEAR, y - height / 2, x + half + _CLEAR, y + height / 2)
    shapely.prepare(faults)
    usable &= ~shapely.intersects(faults, boxes)

    taken: list[QRectF] = []
    for text, width, row, good in zip(texts, 2 * half[:, 0], tries, usable, strict=True):
        for centre in map(point, row[good]):
            patch = QRectF(0, 0, width, height)
            patch.moveCenter(centre)
            if not any(patch.intersects(other) for other in taken):
                taken.append(patch)
                draw_tag(painter, centre, text, INK, _FILL)
                break


def _text(material: Material, model: Model) -> str:
    number = isinstance(material.modulus, float)
    modulus = f"{material.modulus:g} {unit_of('modulus', model.units)}" if number else ""
    return " · ".join(filter(None, [material.name[:30], modulus.strip()]))
