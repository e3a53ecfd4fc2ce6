"""Seeded families of sections that each press on one weak point of an error estimate.

Each function takes a seed and gives a valid model. `far_move` gives two: the model that is solved,
and the one whose faults are then passed to `with_faults`.
"""

import numpy as np

from solver.geometry import problems
from solver.model import Material, Model
from tests.random_sections import Drawing, random_section


class _Plate(Drawing):
    """One to three stiff layers on rock that is 10 to a million times softer."""

    def draw(self):
        base = self.lowest - self.log_uniform(0.5, 4)
        self.materials.append(Material(modulus=30 / self.log_uniform(10, 1e6)))
        shares = np.sort(self.rng.uniform(0.1, 0.9, self.pick({0: 3, 1: 2, 2: 1})))
        levels = [self.lowest, *(self.lowest + shares * (base - self.lowest)), base]
        if self.chance(0.3):  # the two sides differ, so the constant depends on the far field
            x = self.rng.uniform(-1, 1)
            self.add_boundary([self.outcrop(x), complex(x, base)])
        for top, bottom in zip(levels, levels[1:], strict=False):
            self.add_boundary([complex(x, bottom) for x in (-1, 1)], start="left", end="right")
            for x in (-8, 8):
                (at,) = self.rows([complex(x, (top + bottom) / 2)])
                value = self.modulus(self.rng.uniform(10, 60), 0.15, 0j)
                self.materials.append(Material(at=at, modulus=value))
        if self.chance(0.3):
            self.add_fault([self.outcrop(0), complex(self.rng.normal(0, 0.3), base)])
        elif self.chance(0.3):
            self.add_fault([complex(0, base), complex(0, base - 1)], end="down")
        else:
            self.main_fault()
        if self.chance(0.3):
            self.pick({self.basin: 1, self.main_fault: 1, self.stroke: 1})()


class _SoftSpot(Drawing):
    """A narrow weakness, far from the fault, in a stiff layer that lies on a soft one."""

    def draw(self):
        self.materials.append(Material(modulus=30))
        self.main_fault()
        upper = self.lowest - self.log_uniform(0.1, 1.5)
        lower = upper - self.log_uniform(0.2, 3)
        for y in (upper, lower):
            self.add_boundary([complex(x, y) for x in (-1, 1)], start="left", end="right")
        stiff = round(self.rng.uniform(40, 80))
        spots = [
            f"(1 - {1 - 1 / self.log_uniform(3, 100):.3f} * exp(-((x - ({x:.2f})) / "
            f"{self.log_uniform(0.02, 0.5) * self.scale:.3f})**2 - depth / "
            f"{self.log_uniform(0.5, 100) * self.scale:.2f}))"
            for _ in range(self.pick({1: 3, 2: 1}))
            for x in [self.shift + self.sign() * self.log_uniform(2, 40) * self.scale]
        ]
        moduli = " * ".join([str(stiff), *spots]), round(self.log_uniform(0.3, 10), 2)
        places = self.rows([(upper + 0.01) * 1j, (upper + lower) / 2 * 1j])
        self.materials += [Material(at=a, modulus=m) for a, m in zip(places, moduli, strict=True)]


class _ThinBand(Drawing):
    """A soft or stiff band in a formula: level, upright or slanting."""

    def draw(self):
        self.main_fault()
        ((x, y),) = self.rows([self.under(self.rng.uniform(-3, 3), self.log_uniform(0.05, 2))])
        slant = f"{self.rng.uniform(-1, 1):.2f} * (y - ({y:.2f}))"
        across, least = self.pick(
            {
                (f"y - ({y:.2f})", 5e-4): 2,
                (f"x - ({x:.2f})", 5e-4): 2,
                (f"x - ({x:.2f}) + {slant}", 0.02): 1,
            }
        )
        band = f"exp(-(({across}) / {self.log_uniform(least, 0.1) * self.scale:.4f})**2)"
        contrast = round(self.log_uniform(2, 100), 1)
        modulus = f"30 {self.pick({'/': 2, '*': 1})} (1 + {contrast} * {band})"
        self.materials.append(Material(modulus=modulus))
        if self.chance(0.3):
            self.basin()


class _UnequalFaults(Drawing):
    """Beside a large fault, one that is 10 to 1,000 times smaller, in geology of its own size."""

    def draw(self):
        self.materials.append(Material(modulus=self.modulus(30, 0.3, 0j)))
        self.main_fault()
        size, x = 1 / self.log_uniform(10, 1000), self.sign() * self.log_uniform(0.3, 20)
        top = self.under(x, self.pick({0: 2, 1: 1}) * size * self.rng.uniform(0.1, 1))
        self.add_fault(*self.wander(top, self.rng.normal(0, 0.4), size))
        depth = size * self.log_uniform(0.3, 3)
        kind = self.pick({"layer": 2, "basin": 2, "gradient": 1, "none": 1})
        if kind == "layer":
            y = self.lowest - depth
            self.add_boundary([complex(-1, y), complex(1, y)], start="left", end="right")
            self.fill([complex(x, y + depth / 2)])
        elif kind == "basin":
            left, right = x + size * np.array([-1, 1]) * self.rng.uniform(0.3, 4, 2)
            floor = [self.under(left + share * (right - left), depth) for share in (0.3, 0.7)]
            self.add_boundary([self.under(left), *floor, self.under(right)], self.chance(0.5))
            self.fill([self.under((left + right) / 2, depth / 2)], soft=1)
        elif kind == "gradient":
            drop = self.rng.uniform(15, 28)
            law = f"30 - {drop:.1f} * exp(-depth / {depth * self.scale:.5f})"
            self.materials[0] = Material(modulus=law)
        if self.chance(0.3):
            self.layers()


def soft_surface(seed):
    """Faults with tapered slip, which rise through rock that softens toward the ground.

    A third have dip-slip. Some lie under relief, or under a thin cover of uniform rock.
    """
    rng, faults = np.random.default_rng([seed, 4]), []
    key, setting = "slip" if seed % 3 else "dip_slip", rng.choice(["bare", "relief", "cover"])
    for x in np.cumsum(rng.uniform(8, 50, rng.integers(2, 4))):
        depth = rng.uniform(4, 15)
        top = 0.7 * (setting == "relief") if rng.random() < 0.8 else -rng.uniform(0.02, 1)
        lean = 0 if rng.random() < 0.4 and key == "slip" else rng.uniform(-0.8, 0.8)
        table = [(0, rng.uniform(0, 0.6)), (rng.uniform(0.05, 0.6), 1), (1, rng.uniform(0, 0.6))]
        slip = ["1 - t", table, "sin(pi * t)", "1 - t**2"][rng.integers(4)]
        faults.append({"points": [(x, top), (x + lean * depth, -depth)], key: slip})
    drop, thickness = rng.uniform(15, 29), 10 ** rng.uniform(-1.7, 0.7)
    law = {"modulus": f"30 - {drop:.1f} * exp(-depth / {thickness:.3f})"}
    tables = {"materials": [law]}
    if setting == "relief":
        points = [(x, rng.uniform(-0.6, 0.6)) for x in range(-10, 160, 12)]
        tables["ground"] = {"points": points, "smooth": bool(rng.random() < 0.5)}
    if setting == "cover":
        y = -thickness * rng.uniform(0.1, 1)
        tables["boundaries"] = [{"points": [(0, y), (1, y)], "start": "left", "end": "right"}]
        tables["materials"].append({"at": (0, y / 2), "modulus": rng.uniform(1, 15)})
    return Model(faults=faults, **tables)


def far_move(seed):
    """The faults move by 0.01 to 30 fault depths, or give way to a small one that far off."""
    model, rng = random_section(seed), np.random.default_rng([seed, 1])
    depth = max(-y for fault in model.faults for _, y in fault.points)
    while True:
        shift = rng.choice([-1, 1]) * depth * np.exp(rng.uniform(np.log(0.01), np.log(30)))
        faults = [f.replace(points=[(x + shift, y) for x, y in f.points]) for f in model.faults]
        if rng.random() < 0.4:
            x, length = faults[0].points[0][0], depth * np.exp(rng.uniform(np.log(0.05), 0))
            points = [(x, depth), (x, -length)]
            faults = [
                faults[0].replace(points=points, slip=1.0, smooth=False, start=None, end=None)
            ]
        if not problems(moved := model.replace(faults=faults)):
            return model, moved


def dip_slip(seed):
    """A mixed section, or at times a plate, whose slip is turned down the dip or made oblique."""
    rng = np.random.default_rng([seed, 2])
    model = random_section(seed, _Plate if rng.random() < 0.1 else None)
    oblique, faults, materials = rng.random() < 0.15, [], []
    for fault in model.faults:
        ends = {
            key: "straight"
            for key in ("start", "end")
            if getattr(fault, key) == "down" and rng.random() < 0.7
        }
        along = round(rng.normal(), 2) if oblique else 0.0
        faults.append(fault.replace(slip=along, dip_slip=fault.slip, **ends))
    scale = max(-y for fault in model.faults for _, y in fault.points)
    for material in model.materials:
        poisson = rng.choice([0.25, 0.49, round(rng.uniform(0.05, 0.49), 3)], p=[0.3, 0.1, 0.6])
        if rng.random() < 0.1:
            poisson = f"0.25 + ({poisson - 0.25:.3f}) * exp(-depth / {abs(scale) / 3:.3f})"
        materials.append(material.replace(poisson=poisson))
    turned = model.replace(faults=faults, materials=materials)
    return dip_slip(seed + 10**6) if problems(turned) else turned


def viscous(seed):
    """A mixed section over a viscous mantle, at times with other viscous regions or with dip-slip.

    Maxwell times are from 0.1 to 10,000 years. The slip is an earthquake, afterslip, or a cycle.
    """
    rng = np.random.default_rng([seed, 3])
    model = dip_slip(seed) if rng.random() < 0.2 else random_section(seed)
    points = np.array([p for line in (*model.faults, *model.boundaries) for p in line.points])
    x, bottom = points[:, 0].mean(), points[:, 1].min()
    base = bottom * rng.uniform(1.05, 2)

    def viscosity(maxwell=None):
        return float(f"{30e9 * 3.156e7 * (maxwell or 10 ** rng.uniform(-1, 4)):.2e}")

    maxwell = 10 ** rng.uniform(-1, 4)
    mantle = Material(at=(x + 0.01, 3 * base), modulus=60, viscosity=viscosity(maxwell))
    if rng.random() < 0.2:
        mantle = mantle.replace(transient={"modulus": 60, "viscosity": viscosity(maxwell / 10)})
    elif rng.random() < 0.15:  # thirty times more viscous at its top
        law = f"{mantle.viscosity:g} * (1 + 29 * exp(-max({base:g} - y, 0) / {abs(base) / 3:g}))"
        mantle = mantle.replace(viscosity=law)
    materials = [
        m.replace(viscosity=viscosity()) if m.at and rng.random() < 0.15 else m
        for m in model.materials
    ]
    per_year, faults = model.units.per_year, []
    period = float(rng.integers(100, 1000))
    for fault in model.faults:
        if model.has_dip_slip or not per_year:
            fault = fault.replace(start=None, end=None)
        if per_year and (model.has_dip_slip or not (fault.start or fault.end)):
            back_slip = model.has_dip_slip or bool(rng.random() < 0.3)
            fault = fault.replace(recurrence=period, back_slip=back_slip)
            if rng.random() < 0.3:
                own = float(rng.integers(100, 1000))
                fault = fault.replace(recurrence=own, elapsed=round(own * rng.random(), 1))
        elif not per_year and rng.random() < 0.1:
            fault = fault.replace(afterslip=0.1)
        faults.append(fault)
    years = period * np.array([0.05, 0.3, 0.9]) if per_year else [0, 1, 10, 100, 1000]
    flowing = model.replace(
        faults=faults,
        boundaries=[
            *model.boundaries,
            {"points": [(x - 1, base), (x + 1, base)], "start": "left", "end": "right"},
        ],
        materials=[*materials, mantle],
        time={"years": np.round(years, 1).tolist()},
    )
    return viscous(seed + 10**6) if problems(flowing) else flowing


FAMILIES = {
    "mixed": random_section,
    "plates": lambda seed: random_section(seed, _Plate),
    "soft-spots": lambda seed: random_section(seed, _SoftSpot),
    "thin-bands": lambda seed: random_section(seed, _ThinBand),
    "unequal-faults": lambda seed: random_section(seed, _UnequalFaults),
    "soft-surfaces": soft_surface,
    "far-moves": far_move,
    "dip-slip": dip_slip,
    "viscous": viscous,
}
