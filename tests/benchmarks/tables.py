"""Exporting, importing and fitting, in a warm process, on files made here."""

import contextlib
import io
from functools import partial

import numpy as np

import resources
import solver
from solver import export
from solver.cli import main
from solver.csv_files import write_table
from solver.model import Fit, Observations
from tests.benchmarks.timing import best, header, row

SWATH = "--origin -119.8 35.3 --strike 319 --half-width 25 --half-length 100 --format psvelo"


def exports(options):
    """Export of the basin"""
    solution, to = solver.solve(solver.load(resources.example("basin"))), options.scratch
    x, y = np.linspace(-40, 40, 1000), np.linspace(-25, 2, 500)
    header("file", "seconds")
    for name, work in {
        "profile": partial(export.write_profile, solution, to / "profile.csv"),
        "field, 200 x 100": partial(export.write_field, solution, to / "f.csv", x[::5], y[::5]),
        "field, 1000 x 500": partial(export.write_field, solution, to / "f.csv", x, y),
        **{
            f"figure, {kind.upper()}": partial(export.write_figure, solution, to / f"f.{kind}")
            for kind in export.FIGURE_FORMATS
        },
        "the folder that `solve` writes": partial(export.write_results, solution, to),
    }.items():
        row(name, best(work, options.repeats))


def imports(options):
    """Import"""
    rng, to = np.random.default_rng(0), options.scratch
    header("input", "seconds")
    for sites in (300, 100_000):
        place = rng.uniform((-121, 34), (-118, 37), (sites, 2))
        rows = np.c_[place, rng.normal(0, 20, (sites, 2)), rng.uniform(0.2, 1, (sites, 2))]
        np.savetxt(to / "gnss.txt", np.c_[rows, np.zeros(sites), range(sites)], "%.5f " * 7 + "S%d")
        command = ["profile", to / "gnss.txt", *SWATH.split(), "--out", to / "p.csv"]
        row(f"`profile`, {sites:,} sites", best(partial(_run, command), options.repeats))
    for columns in (100, 1000):
        x, y = np.meshgrid(np.linspace(-50, 50, columns), np.linspace(-30, 0, columns // 2))
        cells = np.c_[x.ravel(), y.ravel(), (30 - y + np.sin(x)).ravel()]
        np.savetxt(to / "grid.csv", cells, "%.6g", ",", header="x,y,modulus", comments="")
        model = solver.load(resources.example("locked-fault"))
        model = model.replace(materials=[{"modulus": {"grid": to / "grid.csv"}}])

        def read_anew(model=model):
            (to / "grid.csv").touch()
            assert not solver.problems(model)

        row(f"modulus grid, {columns} x {columns // 2}", best(read_anew, options.repeats))


def fits(options):
    """`fit --no-posterior` of slip rate and locking depth from a poor guess, without its figure"""
    rng, to = np.random.default_rng(0), options.scratch
    uniform, layers = (solver.load(resources.example(key)) for key in ("locked-fault", "layers"))
    layered = uniform.replace(boundaries=layers.boundaries, materials=layers.materials)
    guess = uniform.faults[0].replace(points=[(0, -6), (0, -21)], slip=10.0)
    header("rock", "sites", "seconds")
    for rock, truth in (("uniform", uniform), ("five layers", layered)):
        for sites in (30, 10_000):
            x = rng.uniform(-100, 100, sites)
            u = solver.solve(truth).at(x).u + rng.normal(0, 0.5, sites)
            write_table({"x": x, "u": u, "sigma": np.full(sites, 0.5)}, to / "sites.csv")
            model = truth.replace(
                faults=[guess],
                observations=[Observations(file=to / "sites.csv")],
                fit=Fit(free=("Main.slip", "Main.locking_depth")),
            )
            solver.save(model, to / "model.toml")
            command = ["fit", to / "model.toml", "--out", to / "out", "--figure", "none"]
            command.append("--no-posterior")
            row(rock, f"{sites:,}", best(partial(_run, command), options.repeats))


def _run(arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        assert main([str(argument) for argument in arguments]) == 0
