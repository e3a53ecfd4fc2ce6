"""The name and properties of each material, where they hide no fault and no other label."""

from functools import lru_cache

import numpy as np
import shapely
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from solver.arrays import Complex, Mask, Real, as_complex, as_rows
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
    painter: QPainter, screen: Screen, section: Section, problems: tuple[Problem, ...]
) -> None:
    font = painter.font()
    font.setPointSizeF(0.88 * font.pointSizeF())
    painter.setFont(font)
    for text, patch in _placed(screen, section, problems, font):
        draw_tag(painter, patch.center(), text, INK, _FILL)


@lru_cache(maxsize=1)
def _placed(
    screen: Screen, section: Section, problems: tuple[Problem, ...], font: QFont
) -> list[tuple[str, QRectF]]:
    model, metrics = section.model, QFontMetrics(font)
    unsound = {problem.index for problem in problems if problem.table == "materials"}
    texts = {i: _text(m, model) for i, m in enumerate(model.materials) if m.at and i not in unsound}
    indices = [index for index, text in texts.items() if text][:_MOST]
    if not indices:
        return []
    half = np.array([[metrics.horizontalAdvance(texts[index]) / 2 + 7] for index in indices])
    height = metrics.height() + 4
    at = screen.pixels(as_complex([model.materials[index].at for index in indices]))[:, None]
    tries = np.hstack([at, at + half, at - half, screen.width * _ACROSS + 1j * at.imag])
    usable = _inside(screen, section, indices, tries, height)
    usable &= _clear(screen, model, tries, half, height)
    placed: list[tuple[str, QRectF]] = []
    for index, width, row, good in zip(indices, 2 * half[:, 0], tries, usable, strict=True):
        for centre in row[good]:
            patch = QRectF(0, 0, width, height)
            patch.moveCenter(point(centre))
            if not any(patch.intersects(other) for _, other in placed):
                placed.append((texts[index], patch))
                break
    return placed


def _inside(
    screen: Screen, section: Section, indices: list[int], tries: Complex, height: float
) -> Mask:
    """Whether the middle half of each label's height lies in its own material."""
    z = section.frame.scaled(screen.places(tries + np.array([[[-0.25j]], [[0.25j]]]) * height))
    owners = np.array([region.material for region in section.regions])[section.region_of(z)]
    return (owners == np.array(indices)[:, None]).all(axis=0) & (section.ground.depth(z[1]) > 0)


def _clear(screen: Screen, model: Model, tries: Complex, half: Real, height: float) -> Mask:
    """Whether each label is in view, and off the faults."""
    lines = [as_rows(screen.pixels(screen.outline(fault))) for fault in model.faults]
    faults = shapely.MultiLineString(lines)
    shapely.prepare(faults)
    x, y = tries.real, tries.imag
    boxes = shapely.box(x - half - _CLEAR, y - height / 2, x + half + _CLEAR, y + height / 2)
    return (
        screen.shows(tries - half) & screen.shows(tries + half) & ~shapely.intersects(faults, boxes)
    )


def _text(material: Material, model: Model) -> str:
    number = isinstance(material.modulus, float)
    modulus = f"{material.modulus:g} {unit_of('modulus', model.units)}" if number else ""
    matters = isinstance(material.poisson, float) and model.has_dip_slip
    poisson = f"ν = {material.poisson:g}" if matters else ""
    viscosity = "viscous" * material.is_viscous
    if isinstance(material.viscosity, float):
        viscosity = f"{material.viscosity:.3g} Pa s".replace("e+", "e")
    return " · ".join(filter(None, [material.name[:30], modulus.strip(), poisson, viscosity]))
