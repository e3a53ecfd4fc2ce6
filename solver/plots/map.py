"""The map: a raster, the coast, fault traces, the sites' arrows, the swath and a scale bar.

It is drawn in degrees, with longitudes shortened as they are at its middle latitude.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from solver.arrays import Complex, Real
from solver.data import Swath
from solver.data.projection import wrapped
from solver.editing.outlines import joined
from solver.maps.pictures import picture
from solver.maps.raster import Progress, unreported
from solver.maps.traces import land
from solver.model import Model
from solver.model.observations import compass_ends
from solver.plots import scales
from solver.plots.chart import Area, Axis, Chart, ColourScale, Image, Item, Line, Points, Text
from solver.plots.map_content import MapContent, model_content

CORNERS = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])  # in halves of a swath's length and width
_KM = 111.2  # in a degree of latitude
_CELLS = 450  # of a raster's picture, along each side
_MOST_ARROWS = 1_500
_ARROW = 0.075  # the length of a fast site's arrow, as a share of the map's shorter side
_SEA, _FAULT = (0.35, 0.62, 0.85), (0.8, 0.1, 0.15)


class Bounds(NamedTuple):
    west: float
    east: float
    south: float
    north: float

    @classmethod
    def around(cls, places: Complex) -> "Bounds":
        z = near(places, float(np.angle(np.exp(1j * np.radians(places.real)).sum(), deg=True)))
        z += 360 * round((places[0].real - z[0].real) / 360)
        return cls(z.real.min(), z.real.max(), z.imag.min(), z.imag.max())

    def filling(self, shape: float) -> "Bounds":
        """Widened for a panel whose width is `shape` times its height."""
        lon, lat = (self.west + self.east) / 2, (self.south + self.north) / 2
        stretch = shape / self.shortening
        half = max(self.north - self.south, (self.east - self.west) / stretch, 1e-3) / 2
        return Bounds(lon - half * stretch, lon + half * stretch, lat - half, lat + half)

    @property
    def shortening(self) -> float:
        return _shortening((self.south + self.north) / 2)

    @property
    def size(self) -> float:
        """Its shorter side, in degrees of latitude."""
        return min(self.north - self.south, (self.east - self.west) * self.shortening)

    def wider(self, share: float) -> "Bounds":
        across, up = share * (self.east - self.west), share * (self.north - self.south)
        return Bounds(self.west - across, self.east + across, self.south - up, self.north + up)

    def near(self, places: Complex) -> Complex:
        return near(places, (self.west + self.east) / 2)

    def holds(self, z: Complex) -> np.ndarray:
        return z == z.real.clip(self.west, self.east) + 1j * z.imag.clip(self.south, self.north)

    def step(self, way: Any) -> Any:
        """An offset of east + i north, in shares of the shorter side, as degrees."""
        return self.size * (np.real(way) / self.shortening + 1j * np.imag(way))


def _shortening(lat: float) -> float:
    return max(float(np.cos(np.radians(lat))), 0.05)


def near(places: Complex, lon: float) -> Complex:
    """The places, with longitudes within half a turn of this one."""
    return wrapped(places.real, lon) + 1j * places.imag


def on_swath(swath: Swath, shares: Complex, bounds: Bounds | None = None) -> Complex:
    """Places at x + i (along the strike), in halves of the swath's length and width."""
    z = swath.places(shares.real * swath.half_length + 1j * shares.imag * swath.half_width)
    return z + (bounds.near(np.array([swath.lon + 0j]))[0] - swath.lon if bounds else 0)


def surroundings(swath: Swath, reach: float = 1.35) -> Complex:
    """Places that a map of the swath should hold."""
    half = max(swath.half_length, swath.half_width)
    ring = swath.places(0.7 * reach * half * np.exp(0.25j * np.pi * np.arange(8)))
    return np.append(on_swath(swath, reach * CORNERS), ring)


def map_chart(content: MapContent, bounds: Bounds) -> Chart:
    under = background(content, bounds.wider(0.01))
    items = [*under.items, *site_items(content, bounds), *scale_bar(bounds)]
    items += swath_items(content.swath, bounds) if content.swath else []
    x, y = Axis("Longitude (°)", bounds[:2]), Axis("Latitude (°)", bounds[2:])
    return replace(under, items=items, x=x, y=y)


def inset_chart(model: Model, words: bool = True) -> Chart:
    """A square map that is small enough to lie in the corner of a panel.

    A very small one has no room for `words`, and so no scale bar.
    """
    content = replace(model_content(model, "none"), raster=None)
    assert content.swath
    bounds = Bounds.around(surroundings(content.swath, 1.9)).filling(1)
    items = [*background(content, bounds.wider(0.01)).items, *site_items(content, bounds, 0.45)]
    items += [*swath_items(content.swath, bounds, 0.1), *scale_bar(bounds, 0.095) * words]
    items = [replace(i, width=0.55 * i.width) if isinstance(i, Line) else i for i in items]
    items = [replace(item, label="") for item in items if words or not isinstance(item, Text)]
    return Chart(items, Axis(limits=bounds[:2]), Axis(limits=bounds[2:]))


def background(content: MapContent, bounds: Bounds, progress: Progress = unreported) -> Chart:
    """The sea, the raster, the coast and the traces, which are the slow parts."""
    west, east, south, north = bounds
    south, north = np.clip([south, north], -90, 90)
    if south == north or east - west > 2_000:
        return Chart()
    rings, coast = land(west, east, south, north)
    frame = np.array([west, west, east, east]) + 1j * np.array([south, north, north, south])
    items: list[Item] = [_item(Area, np.append(joined([frame]), rings), _SEA, opacity=0.22)]
    scale = None
    if content.raster:  # where it has no value, the land must not pass for one of its colours
        items.append(_item(Area, rings, "muted", opacity=0.3))
        x, y = (np.linspace(a, b, 2 * _CELLS + 1)[1::2] for a, b in ((west, east), (south, north)))
        values, title = picture(content.raster, (x + 1j * y[:, None]).ravel(), progress)
        if np.isfinite(values).any():
            scale = _colour_scale(content.raster.kind, values[np.isfinite(values)], title)
            box = np.array([west, east]), np.array([south, north])
            items.append(Image(*box, values=values.reshape(_CELLS, -1), behind=True))
    traces = bounds.near(content.traces)
    seen = np.convolve(np.append(bounds.wider(1).holds(traces), 0), np.ones(3))[1 : len(traces) + 1]
    traces[(seen == 0) | (np.abs(np.diff(traces.real, prepend=traces.real[:1])) > 180)] = np.nan
    items += [_item(Line, coast, "muted", width=0.55), _item(Line, traces, _FAULT, width=0.7)]
    return Chart([replace(item, behind=True) for item in items], scale=scale)


def _colour_scale(kind: str, values: Real, title: str) -> ColourScale:
    """The colours stop short of the darkest, over which arrows would be lost."""
    low, high = np.percentile(values, [1, 99]) + 1e-9 * np.abs(values).max() * np.array([-1, 1])
    if kind == "relief":  # the map's two halves are for the sea and the land
        heights = np.linspace(low, high, 256)
        sea, land = 127 - 90 * heights / min(low, -1), 160 + 95 * heights / max(high, 1)
        shares = np.where(heights < 0, sea, land).astype(int)
        table = 0.35 + 0.65 * scales.colour_table("oleron")[shares]
    elif kind == "insar":
        table = scales.colour_table("vik")[58:-58]
    else:
        table = scales.colour_table("lapaz_r")[10:180]
    return ColourScale(table, (low, high), title)


def site_items(content: MapContent, bounds: Bounds, size: float = 0.8) -> list[Item]:
    """Those outside the swath are grey. One arrow in a corner gives the scale of all."""
    groups = []
    for sites in content.sites:
        z = bounds.near(sites.places)
        inside = content.swath.holds(content.swath.locate(z)[0]) if content.swath else np.isnan(z)
        motion = sites.motion
        if content.arrows == "relative" and inside.any() and motion.real.any():
            motion = motion - np.median(motion.real[inside]) - 1j * np.median(motion.imag[inside])
        seen = np.flatnonzero(bounds.holds(z))
        seen = seen[:: len(seen) // _MOST_ARROWS + 1]
        groups.append((z[seen], motion[seen], inside[seen]))
    speeds = np.abs(np.concatenate([[], *(motion for _, motion, _ in groups)]))
    arrows = len(speeds) and content.arrows != "none"
    fast = _round(1.6 * np.percentile(speeds, 90)) if arrows else 0
    items: list[Item] = []
    for sites, (z, motion, inside) in zip(content.sites, groups, strict=True):
        colour = sites.colour if len(groups) > 1 else "ink"
        for which, shade, label in ((~inside, "muted", ""), (inside, colour, sites.label)):
            items.append(_item(Points, z[which], shade, size=size * 0.75, in_range=False))
            if fast:
                shafts = _ARROW * motion[which] / np.maximum(fast, np.abs(motion[which]) / 4)
                lines = _arrows(z[which], shafts, bounds)
                items.append(_item(Line, lines, shade, label=label, width=0.6))
    if fast:
        foot = complex(bounds.east, bounds.south) + bounds.step(-0.14 - _ARROW / 2 + 0.04j)
        key = _arrows(np.array([foot]), np.array([_ARROW + 0j]), bounds)
        text = f"{fast:g} {content.sites[0].unit}"
        above = foot + bounds.step(_ARROW / 2 + 0.04j)
        items += [_item(Line, key, "ink", width=0.6), _item(Text, above, "ink", text=text)]
    return items


def _arrows(feet: Complex, shafts: Complex, bounds: Bounds) -> Complex:
    barb = -np.exp(1j * np.angle(shafts)) * np.minimum(0.013, np.abs(shafts) / 2)
    left, right = shafts + barb * np.exp(0.45j), shafts + barb * np.exp(-0.45j)
    gap = shafts * np.nan
    path = np.stack([0 * shafts, shafts, gap, left, shafts, right, gap], axis=1)
    return (feet[:, None] + bounds.step(path)).ravel()


def swath_items(swath: Swath, bounds: Bounds, gap: float = 0.055) -> list[Item]:
    """Its outline, a dashed line at x = 0, and the points of the compass at its ends."""
    rim = np.interp(np.linspace(0, 4, 65), range(5), np.append(CORNERS, CORNERS[0]))
    ends = on_swath(swath, np.array([-1 + 0j, 1]), bounds)
    chord = ends[1] - ends[0]
    outward = bounds.step(gap * np.exp(1j * np.arctan2(chord.imag, chord.real * bounds.shortening)))
    names = zip(compass_ends(swath.strike), ends + np.array([-1, 1]) * outward, strict=True)
    axis = on_swath(swath, np.linspace(-1j, 1j, 9), bounds)
    return [
        _item(Line, on_swath(swath, rim, bounds), "ink", width=0.9),
        _item(Line, axis, "ink", style="dashed", width=0.7),
        *(_item(Text, place, "ink", text=name) for name, place in names),
    ]


def scale_bar(bounds: Bounds, gap: float = 0.04) -> list[Item]:
    """It is true at its own latitude."""
    start = complex(bounds.west, bounds.south) + bounds.step(0.06 + gap / 2 + 0.04j)
    km = _round(0.3 * bounds.size * _KM)
    end, tick = start + km / _KM / _shortening(start.imag), bounds.step(0.012j)
    middle = (start + end) / 2 + bounds.step(1j * gap)
    bar = np.array([start + tick, start, end, end + tick])
    return [_item(Line, bar, "ink", width=0.8), _item(Text, middle, "ink", text=f"{km:g} km")]


def _round(value: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is no larger."""
    power = 10 ** np.floor(np.log10(value)) if value > 0 else 0
    return float(power * max(step for step in (1, 2, 5) if step * power <= value * 1.001))


def _item(kind: type, z: Complex, colour: object, **look: object) -> Item:
    z = np.atleast_1d(z)
    return kind(z.real, z.imag, colour=colour, **look)
