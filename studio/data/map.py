"""A map of the sites and their motion, with a swath that is dragged, turned and stretched."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPolygonF

from solver.arrays import Complex, Mask
from solver.data import Imported, Swath
from solver.data.projection import from_plane, to_plane
from solver.model.observations import compass_ends
from studio import theme
from studio.plots.base import Layer, Plot, draw_tag
from studio.plots.marks import Marks, Pointer

_GRIP = 10  # pixels within which a handle is caught
_ARROW = 34  # pixels that a fast site's arrow is long
_MOST_ARROWS = 1_500
# Each handle's place on the swath, as x + i (along the strike), in halves of its length and width.
HANDLES = {"right": 1 + 0j, "left": -1 + 0j, "ahead": 1j, "behind": -1j}


class _Box(pg.ViewBox):
    """Offers a drag to the swath before it pans."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.offer: Any = None

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if axis is None and event.button() == Qt.MouseButton.LeftButton and self.offer(event):
            event.accept()
        else:
            super().mouseDragEvent(event, axis)


class SiteMap(Plot):
    moved = Signal(object)  # the Swath, at every step of a drag

    def __init__(self, sites: Imported, swath: Swath) -> None:
        super().__init__(viewBox=_Box())
        self.box.offer = self._drag
        self.swath, self._unit = swath, sites.unit
        rows = sites.rows
        # Longitudes run on through the date line, from the side of the globe that has the sites.
        self._meridian = np.angle(np.exp(1j * np.radians(rows["lon"])).sum(), deg=True)
        self._z = self._unwrapped(rows["lon"].to_numpy()) + 1j * rows["lat"].to_numpy()
        motion = 1j * rows["up"] if "up" in rows else rows["east"] + 1j * rows["north"]
        self._motion = motion.to_numpy()
        self._inside: Mask = np.zeros(len(rows), bool)
        self.relative = False  # whether the arrows are less the median motion in the swath
        self._held: tuple[str, Swath, complex] | None = None
        self._marks = Marks(self), Marks(self)
        self._layer = Layer(self.box, self._paint, 50)
        self.pointer = Pointer(self)
        self.pointer.set_sites(self._z.real, self._z.imag, rows["name"].to_numpy())
        self.label("bottom", "Longitude (°)")
        self.label("left", "Latitude (°)")
        self.box.sigRangeChanged.connect(lambda *_: self._layer.update())

    def show_swath(self, swath: Swath, inside: Mask) -> None:
        self.swath, self._inside, colours = swath, inside, theme.colours()
        for marks, which, colour in zip(
            self._marks, (~inside, inside), (colours.muted, colours.accent), strict=True
        ):
            marks.show(self._z.real[which], self._z.imag[which], None, colour)
            marks.dots.setSize(4 if which is not inside else 6)
        self._layer.update()

    def frame(self, everything: bool = False) -> None:
        """Show the swath and its surroundings, or all the sites."""
        z = self._z if everything else self.places(1.7 * np.array([1, 1j, -1, -1j]), True)
        self.box.setAspectLocked(True, max(np.cos(np.radians(z.imag.mean())), 0.05))
        z = np.append(z, self.places(np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])))
        self.box.setRange(xRange=(z.real.min(), z.real.max()), yRange=(z.imag.min(), z.imag.max()))

    def places(self, shares: Complex, square: bool = False) -> Complex:
        """Points of the swath (see HANDLES) as longitude + i latitude."""
        swath = self.swath
        width = swath.half_length if square else swath.half_width
        z = shares.real * swath.half_length + 1j * shares.imag * width
        lon, lat = from_plane(swath.lon, swath.lat, z * np.exp(-1j * np.radians(swath.strike)))
        centre = self._unwrapped(swath.lon)
        return centre + (lon - swath.lon + 180) % 360 - 180 + 1j * lat

    def _unwrapped(self, lon: Any) -> Any:
        return (lon - self._meridian + 180) % 360 - 180 + self._meridian

    def _pixels(self, z: Complex) -> Complex:
        origin, unit = (self.box.mapFromView(QPointF(v, v)) for v in (0, 1))
        x = origin.x() + z.real * (unit.x() - origin.x())
        return x + 1j * (origin.y() + z.imag * (unit.y() - origin.y()))

    def _outline(self) -> QPolygonF:
        corners = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j, 1 + 1j])
        rim = np.interp(np.linspace(0, 4, 41), range(5), corners)
        return QPolygonF(list(map(_point, self._pixels(self.places(rim)))))

    def _handles(self) -> Complex:
        return self._pixels(self.places(np.array(list(HANDLES.values()))))

    def _drag(self, event: Any) -> bool:
        if event.isStart():
            start = event.buttonDownPos()
            far = np.abs(self._handles() - complex(start.x(), start.y()))
            part = list(HANDLES)[far.argmin()] if far.min() < _GRIP else "body"
            caught = part != "body" or self._outline().containsPoint(start, Qt.FillRule.OddEvenFill)
            self._held = (part, self.swath, self._place(start)) if caught else None
        if self._held:
            self.moved.emit(_dragged(*self._held, self._place(event.pos())))
        return self._held is not None

    def _place(self, pixel: QPointF) -> complex:
        point = self.box.mapToView(pixel)
        return complex(point.x(), np.clip(point.y(), -89, 89))

    def _paint(self, painter: QPainter, area: QRectF) -> None:
        colours = theme.colours()
        painter.setClipRect(area)
        self._paint_arrows(painter, area)
        tint = QColor(colours.accent)
        tint.setAlpha(28)
        painter.setPen(pg.mkPen(colours.accent, width=1.5))
        painter.setBrush(tint)
        painter.drawPolygon(self._outline())
        right, left, ahead, behind = handles = self._handles()
        painter.setPen(pg.mkPen(colours.fault, width=1.5, style=Qt.PenStyle.DashLine))
        painter.drawLine(_point(behind), _point(ahead))
        painter.setPen(pg.mkPen(colours.accent, width=2))
        painter.setBrush(QColor(colours.base))
        for handle in handles:
            painter.drawEllipse(_point(handle), 5.5, 5.5)
        outward = 28 * np.exp(1j * np.angle(right - left))
        for name, place in zip(
            compass_ends(self.swath.strike), (left - outward, right + outward), strict=True
        ):
            draw_tag(painter, _point(place), name, colours.base, colours.accent)

    def _paint_arrows(self, painter: QPainter, area: QRectF) -> None:
        colours, feet = theme.colours(), self._pixels(self._z)
        seen = np.flatnonzero(
            (feet.real.clip(0, area.width()) + 1j * feet.imag.clip(0, area.height())) == feet
        )
        seen = seen[:: len(seen) // _MOST_ARROWS + 1]
        motion, within = self._motion, self._motion[self._inside]
        if self.relative and len(within):
            motion = motion - complex(np.median(within.real), np.median(within.imag))
        if not len(seen) or not (fast := float(f"{np.percentile(np.abs(motion[seen]), 90):.1g}")):
            return
        shafts = motion.conj() * _ARROW / np.maximum(fast, np.abs(motion) / 4)  # wild ones are cut
        for which, colour in (
            (seen[~self._inside[seen]], colours.muted),
            (seen[self._inside[seen]], colours.accent),
        ):
            _arrows(painter, feet[which], shafts[which], colour)
        key = QRectF(6, area.bottom() - 26, _ARROW + 90, 22)
        painter.fillRect(key, QColor(colours.base))
        _arrows(
            painter,
            np.array([complex(10, key.center().y())]),
            np.array([_ARROW + 0j]),
            colours.text,
        )
        painter.drawText(
            key.adjusted(_ARROW + 10, 0, 0, 0),
            Qt.AlignmentFlag.AlignVCenter,
            f"{fast:g} {self._unit}",
        )


def _dragged(part: str, swath: Swath, start: complex, now: complex) -> Swath:
    """The body moves. An end turns the swath and sets its length; a side sets its width."""
    if part == "body":
        lon = (swath.lon + (now - start).real + 180) % 360 - 180
        lat = np.clip(swath.lat + (now - start).imag, -89, 89)
        return replace(swath, lon=round(lon, 3), lat=round(float(lat), 3))
    z = to_plane(swath.lon, swath.lat, now.real, now.imag)[0][0] / HANDLES[part]
    if part in ("left", "right"):
        strike = round(-np.angle(z, deg=True) % 360, 1)
        return replace(swath, strike=strike, half_length=max(round(abs(z), 1), 0.1))
    width = (z * np.exp(1j * np.radians(swath.strike))).real
    return replace(swath, half_width=max(round(width, 1), 0.1))


def _arrows(painter: QPainter, feet: Complex, shafts: Complex, colour: str) -> None:
    tips = feet + shafts
    barb = -np.exp(1j * np.angle(shafts)) * np.minimum(5, np.abs(shafts) / 2)
    z = np.stack(
        [feet, tips, tips, tips + barb * np.exp(0.45j), tips, tips + barb * np.exp(-0.45j)], 1
    )
    painter.setPen(pg.mkPen(colour))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(pg.arrayToQPath(z.real.ravel(), z.imag.ravel(), connect="pairs"))


def _point(z: complex) -> QPointF:
    return QPointF(z.real, z.imag)
