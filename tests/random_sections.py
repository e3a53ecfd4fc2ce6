"""Seeded random sections, from realistic to nasty, for testing one method against another.

A section is drawn in units of a nominal fault depth, then scaled to kilometres or metres and moved
off the origin. Its moduli lie within a factor of 100 of each other.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from solver.geometry import problems
from solver.model import Boundary, Fault, Ground, Material, Model, Stroke, Units

SOFTEST, STIFFEST = 0.8, 80.0  # GPa


def random_section(seed, kind=None):
    """A valid model, always the same for one seed."""
    rng = np.random.default_rng(seed)
    while True:
        model = (kind or Drawing)(rng).model().replace(name=f"Random section {seed}")
        # Features overlap at random, so some materials land in the air or in a claimed region.
        misplaced = {p.index for p in problems(model) if p.table == "materials" and p.index}
        kept = tuple(m for i, m in enumerate(model.materials) if i not in misplaced)
        model = model.replace(materials=kept)
        if not problems(model):
            return model


class Drawing:
    def __init__(self, rng):
        self.rng = rng
        self.length_unit = self.pick({"km": 9, "m": 1})
        self.scale = round(rng.uniform(5, 20)) * (1000 if self.length_unit == "m" else 1)
        self.shift = round(rng.uniform(-3, 3), 1) * self.scale * self.chance(0.5)
        self.faults, self.boundaries, self.materials, self.strokes = [], [], [], []
        self.paths = []  # of the faults, as drawn: (points, smooth)
        self.contacts = []  # the same for the boundaries
        self.widest_contrast = self.pick({10: 4, 30: 2, 100: 1})

    def model(self):
        ground = self.relief()
        self.draw()
        return Model(
            units=Units(length=self.length_unit, slip=self.pick({"m": 2, "mm/yr": 1})),
            ground=ground,
            faults=self.faults,
            boundaries=self.boundaries,
            materials=self.materials,
            strokes=self.strokes,
        )

    def draw(self):
        self.materials.append(Material(modulus=self.modulus(self.rng.uniform(25, 40), 0.35, 0j)))
        features = {
            self.layers: 3,
            self.dipping_layer: 1,
            self.pinch_out: 1,
            self.basin: 3,
            self.lens: 2,
            self.contact: 1,
        }
        self.main_fault()
        for _ in range(self.pick({0: 2, 1: 5, 2: 3, 3: 1})):
            self.pick(features)()
        if self.chance(0.15):
            self.fault_zone()
        others = {
            self.main_fault: 4,
            self.branch: 3,
            self.crossing_fault: 1,
            self.overlapping_fault: 0.5,
            self.fault_on_boundary: 2,
            self.near_miss: 2,
            self.level_fault: 0.7,
        }
        for _ in range(self.pick({0: 4, 1: 4, 2: 2, 3: 1, 5: 0.4})):
            self.pick(others)()
        if self.chance(0.2):
            for _ in range(self.rng.integers(1, 6)):
                self.stroke()

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def pick(self, weights):
        p = np.array(list(weights.values()), float)
        return list(weights)[self.rng.choice(len(p), p=p / p.sum())]

    def log_uniform(self, low, high):
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def sign(self):
        return self.pick({1: 1, -1: 1})

    def rows(self, points):
        z = np.array(points, complex) * self.scale + self.shift
        return [(round(float(p.real), 9), round(float(p.imag), 9)) for p in z]

    def under(self, x, depth=0.0):
        """The point at a depth under the ground."""
        return complex(x, self.height(x) - depth)

    def outcrop(self, x):
        """A curve reaches the ground by ending on it or by overshooting it."""
        return self.under(x, self.pick({0.0: 2, -0.03: 1}))

    def relief(self):
        rng, kind = self.rng, self.pick({"level": 4, "smooth": 3, "rough": 2, "scarp": 1})
        x, y = np.array([-1.0, 1.0]), np.zeros(2)
        if kind == "smooth":
            x = np.cumsum(rng.uniform(0.4, 1.5, rng.integers(4, 12)))
            x, y = x - x.mean(), rng.normal(0, self.log_uniform(0.02, 0.15), len(x))
        elif kind == "rough":
            x = np.linspace(-1, 1, round(self.log_uniform(15, 300))) * rng.uniform(2, 5)
            slope = rng.normal(0, self.log_uniform(0.05, 0.5), len(x))
            y = np.cumsum(slope) * (x[1] - x[0])
            y = (y - y.mean()) * min(1, 0.3 / np.ptp(y))
        elif kind == "scarp":  # a cliff, and a canyon or a ridge
            x = np.cumsum([0, *self.rng.uniform([0.02, 0.3, 0.03, 0.03], [0.2, 1, 0.3, 0.3])])
            x -= rng.uniform(0, x[-1])
            y = np.array([0, 1, 1, 1, 1]) * rng.uniform(-0.15, 0.15)
            y[3] += rng.uniform(-0.2, 0.15)
        x, y = x.round(4), y.round(4)
        spline = CubicSpline(x, y, bc_type="clamped")
        if kind == "smooth":
            self.height = lambda at: float(spline(np.clip(at, x[0], x[-1])))
        else:
            self.height = lambda at: float(np.interp(at, x, y))
        self.lowest = y.min()
        if kind == "level":
            return None
        return Ground(points=self.rows(x + 1j * y), smooth=kind == "smooth")

    def slip(self, size, buried):
        size = round(size, 3)
        kind = self.pick({"number": 5, "taper": 2, "ellipse": 1, "depth": 1, "table": 2})
        if kind == "taper":
            return f"{size} * sin(pi * t)**2" if buried else f"{size} * (1 - t**2)**1.5"
        if kind == "ellipse":
            return f"{2 * size} * sqrt(t * (1 - t))" if buried else f"{size} * sqrt(1 - t**2)"
        if kind == "depth":
            return f"{size} * (0.3 + 0.7 * exp(-depth / {0.5 * self.scale}))"
        if kind == "table":
            t = [0, *np.sort(self.rng.choice(19, self.rng.integers(1, 6), replace=False) + 1), 20]
            values = size * self.rng.uniform(0, 1, len(t))
            values[-1] *= self.chance(0.5)
            return [(int(a) / 20, round(float(b), 4)) for a, b in zip(t, values, strict=True)]
        return size

    def add_fault(self, points, smooth=False, end=None):
        size = self.log_uniform(0.5, 5) * (self.sign() if self.chance(0.4) else 1)
        buried = points[0].imag < self.height(points[0].real) - 1e-3
        slip = round(size, 3) if end and self.chance(0.8) else self.slip(size, buried)
        self.paths.append((points, smooth))
        ends = {"end": end}
        if isinstance(slip, float) and self.chance(0.2):
            points, ends = points[::-1], {"start": end}
        name = f"F{len(self.faults) + 1}"
        self.faults.append(
            Fault(name=name, points=self.rows(points), smooth=smooth, slip=slip, **ends)
        )

    def wander(self, start, heading, length):
        """A path of one to four pieces, and whether it is a spline. Heading 0 is straight down."""
        count = self.pick({1: 3, 2: 2, 3: 2, 4: 1})
        turns = heading + np.cumsum(self.rng.normal(0, 0.3, count)) * (count > 1)
        steps = -1j * np.exp(1j * turns.clip(-1.4, 1.4)) * length / count
        return [start, *(start + np.cumsum(steps))], count > 1 and self.chance(0.6)

    def main_fault(self):
        rng = self.rng
        x = rng.uniform(-2, 2) if self.faults else rng.uniform(-0.3, 0.3)
        dip = rng.normal(0, 0.4) * self.chance(0.7)
        kind = self.pick({"surface": 5, "blind": 2, "endless": 2.5, "shallow": 0.7})
        if kind == "surface":
            self.add_fault(*self.wander(self.outcrop(x), dip, rng.uniform(0.6, 1.3)))
        elif kind == "endless":
            top = self.under(x, rng.uniform(0.5, 1.2))
            self.add_fault(*self.wander(top, dip, rng.uniform(0.3, 1)), end="down")
        else:
            depth = rng.uniform(0.1, 0.5) if kind == "blind" else self.log_uniform(0.002, 0.05)
            self.add_fault(*self.wander(self.under(x, depth), dip, rng.uniform(0.5, 1)))

    def on(self, curves):
        """A point of one of some curves: a listed one if it is a spline."""
        points, smooth = curves[self.rng.integers(len(curves))]
        if smooth or (len(points) > 2 and self.chance(0.5)):
            return points[self.rng.integers(1, len(points) - 1)]
        piece = self.rng.integers(len(points) - 1)
        return points[piece] + self.rng.uniform(0.2, 0.8) * (points[piece + 1] - points[piece])

    def branch(self):
        root = self.on(self.paths)
        x = root.real + self.sign() * self.log_uniform(0.08, 0.8)
        top = self.outcrop(x) if self.chance(0.7) else complex(x, (root.imag + self.height(x)) / 2)
        bend = (top + root) / 2 + 0.15 * (top - root).real
        self.add_fault(*(([top, bend, root], True) if self.chance(0.5) else ([top, root], False)))

    def crossing_fault(self):
        centre = self.on(self.paths)
        arm = -1j * np.exp(1j * self.sign() * self.rng.uniform(0.3, 1.3))
        self.add_fault([centre + arm * self.rng.uniform(0.1, 0.6) * side for side in (-1, 1)])

    def overlapping_fault(self):
        points, smooth = self.paths[0]
        self.add_fault(points if smooth else [(points[0] + points[1]) / 2, *points[1:]], smooth)

    def level_fault(self):
        start = complex(self.rng.uniform(-1, 1), self.lowest - self.rng.uniform(0.3, 1.2))
        way = self.sign()
        end = {1: "right", -1: "left"}[way] if self.chance(0.6) else None
        self.add_fault([start, start + way * self.rng.uniform(0.5, 2)], end=end)

    def fault_on_boundary(self):
        if not self.contacts:
            return self.main_fault()
        points, smooth = self.contacts[self.rng.integers(len(self.contacts))]
        if not smooth:
            piece = self.rng.integers(len(points) - 1)
            a, b = points[piece : piece + 2]
            points = [a + (b - a) * self.pick({0: 1, 0.25: 1}), b]
        return self.add_fault(points, smooth)

    def near_miss(self):
        """A tip that ends on another curve, or just short of it or past it."""
        target = self.on(self.contacts + self.paths)
        top = self.outcrop(target.real + self.rng.uniform(-0.6, 0.6))
        gap = self.pick({0: 1, -1: 2, 1: 1}) * self.log_uniform(5e-4, 2e-2)
        self.add_fault([top, target + gap * (target - top) / abs(target - top)])

    def contrast(self, soft):
        """A modulus beside a host of about 30."""
        value = (
            30 / self.log_uniform(1.2, self.widest_contrast)
            if soft
            else self.rng.uniform(35, STIFFEST)
        )
        return max(value, SOFTEST)

    def modulus(self, value, varying, centre):
        """A number, or with probability `varying` a formula that levels off."""
        value = round(float(value), 2)
        if not self.chance(varying):
            return value
        ((x, y),), size = self.rows([centre]), round(self.log_uniform(0.1, 1) * self.scale, 2)
        x = round(x + self.rng.uniform(-1, 1) * self.scale, 2)
        y = round(y - self.rng.uniform(0, 0.7) * self.scale, 2)
        change = np.clip(value * self.log_uniform(0.15, 2.5), SOFTEST, STIFFEST) - value
        shapes = {
            f"exp(-depth / {size})": 3,
            f"(1 - min(depth / {2 * size}, 1))": 2,
            f"(1 + tanh((x - ({x})) / {size})) / 2": 1,
            f"exp(-((x - ({x}))**2 + (y - ({y}))**2) / {size}**2)": 2,
            f"exp(-((x - ({x})) / {size})**2 - depth / {self.scale})": 1,
        }
        return f"{value} + ({change:.2f}) * {self.pick(shapes)}"

    def add_boundary(self, points, smooth=False, **ends):
        self.boundaries.append(Boundary(points=self.rows(points), smooth=smooth, **ends))
        if not (smooth and ends.get("closed")):
            self.contacts.append((points, smooth))

    def fill(self, places, soft=0.8):
        modulus = self.modulus(self.contrast(self.chance(soft)), 0.15, places[0])
        self.materials += [Material(at=at, modulus=modulus) for at in self.rows(places)]

    def layers(self):
        count = self.pick({1: 4, 2: 3, 3: 2, 6: 1})
        thickness = [self.log_uniform(0.02, 0.8) for _ in range(count)]
        tops = self.lowest - np.cumsum([0, *thickness])
        for top, base in zip(tops[:-1], tops[1:], strict=True):
            self.add_boundary([complex(-1, base), complex(1, base)], start="left", end="right")
            self.fill([complex(x, (top + base) / 2) for x in (-8, 8)], soft=0.7)

    def dipping_layer(self):
        x = np.linspace(-1, 1, self.rng.integers(2, 6)) * self.rng.uniform(1, 3)
        depth = self.rng.uniform(0.1, 1.5) + np.cumsum(self.rng.normal(0, 0.25, len(x)))
        z = x + 1j * (self.lowest - np.maximum(depth, 0.05))
        self.add_boundary(list(z), len(z) > 2 and self.chance(0.6), start="left", end="right")
        self.fill([z[0] - 5 + 0.01j, z[-1] + 5 + 0.01j])

    def pinch_out(self):
        x, way = self.rng.uniform(-1.5, 1.5), self.sign()
        base = complex(x + way * self.rng.uniform(0.5, 3), self.lowest - self.log_uniform(0.05, 1))
        self.add_boundary([self.outcrop(x), base], end={1: "right", -1: "left"}[way])
        self.fill([base + way * 5 + 0.01j])

    def basin(self):
        centre, half = self.rng.uniform(-1.5, 1.5), self.log_uniform(0.1, 1.5)
        depth = min(half * self.log_uniform(0.1, 1), 0.7)
        inner = np.sort(self.rng.uniform([-0.7, 0.1], [-0.1, 0.7])) * half + centre
        floor = [self.under(x, depth * self.rng.uniform(0.6, 1)) for x in inner]
        points = [self.outcrop(centre - half), *floor, self.outcrop(centre + half)]
        self.add_boundary(points, self.chance(0.6))
        self.fill([self.under(x, 0.3 * depth) for x in inner], soft=1)

    def lens(self):
        centre = self.under(self.rng.uniform(-1.5, 1.5), self.rng.uniform(0.1, 1.3))
        angle = np.linspace(0, 2 * np.pi, self.rng.integers(4, 9), endpoint=False)
        shape = np.cos(angle) + 1j * np.sin(angle) * self.log_uniform(0.1, 1)
        shape *= self.rng.uniform(0.8, 1.2, len(angle)) * self.log_uniform(0.1, 0.9)
        points = centre + shape * np.exp(1j * self.rng.normal(0, 0.5))
        self.add_boundary(list(points), self.chance(0.6), closed=True)
        self.fill([centre], soft=0.6)

    def contact(self):
        """Two terranes side by side."""
        top = self.outcrop(self.rng.uniform(-1, 1))
        points, smooth = self.wander(top, self.rng.normal(0, 0.3), self.rng.uniform(1, 2))
        self.add_boundary(points, smooth, end="down")
        self.fill([points[-1] + 3 * self.sign() - 2j], soft=0.6)

    def fault_zone(self):
        """Damaged rock along the first fault, on both sides or on one."""
        points = self.paths[0][0]
        half = self.log_uniform(0.003, 0.15)
        top, base = points[0], points[-1] - 1j * self.rng.uniform(0, 0.3)
        path = np.array([self.under(top.real, -0.4), *points[:-1], base])
        left, right = path - half * self.pick({1: 3, 0: 1}), path + half
        if self.chance(0.3):
            self.add_boundary(list(left), end="down")
            self.add_boundary(list(right), end="down")
        else:
            self.add_boundary([*left, *right[::-1]])
        self.fill([(a + b + half) / 2 for a, b in zip(path[1:-1], path[2:], strict=True)], soft=1)

    def stroke(self):
        radius = self.log_uniform(0.04, 0.5)
        start = self.under(self.rng.uniform(-1.5, 1.5), self.rng.uniform(0, 1))
        turns = self.rng.uniform(0, 7) + np.cumsum(self.rng.normal(0, 0.5, self.rng.integers(0, 8)))
        points = [start, *(start + np.cumsum(0.2 * np.exp(1j * turns)))]
        erases = bool(self.strokes) and self.chance(0.1)
        self.strokes.append(
            Stroke(
                points=self.rows(points),
                radius=round(radius * self.scale, 3),
                strength=self.pick({1.0: 2, 0.5: 1}),
                modulus=None if erases else round(self.contrast(self.chance(0.75)), 2),
            )
        )
