"""Training, from a job to its progress records."""

import math
from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

import numpy as np

from solver.arrays import Complex
from solver.methods.contract import Job, Progress
from solver.methods.neural.batch import Batch
from solver.methods.neural.device import check_device, check_memory, on_one_thread
from solver.methods.neural.network import Architecture
from solver.methods.paper.batch import batches
from solver.methods.paper.error import RealError
from solver.methods.paper.field import ANCHOR, Domain, PaperField
from solver.methods.paper.imbalance import Imbalance
from solver.methods.paper.loss import Equations, Residuals
from solver.methods.paper.optimisers import DRAWN, Adam, WorstFirst
from solver.methods.paper.polar import WINDOW, Polar
from solver.methods.paper.sampling import Sampler
from solver.methods.paper.start import start_of
from solver.methods.paper.suitability import objection
from solver.model.paper import PaperSettings

_REPORT_SECONDS = 0.1
_JUDGED_EVERY = {"gauss-newton": 5, "published": 100}  # steps
# A later state is kept unless it is worse than the best by more than the judging can tell.
_WORSE_BY = 3e-3
_CLOSE = 3  # times the tolerance: with an error under this, training goes on past the loss target
_POINTS = 4096  # in the rock, drawn at a time: the geometry costs little more for many batches


def run(job: Job) -> Iterator[Progress]:
    if problem := objection(job.section):
        raise job.section.model.error(problem)
    check_device(job.settings.paper.device)
    return on_one_thread(_train(job))


def _train(job: Job) -> Iterator[Progress]:
    """Train until the loss is under its target on fresh points, and then on the fixed grids too."""
    settings, training = job.settings.paper, Training(job)
    target, last, due = settings.loss_target, training.step + settings.step_limit, 0.0
    for count, (batch, points) in enumerate(training.batches()):
        training.step += 1
        residuals = training.optimiser.measure(batch)
        losses = batch.losses(residuals)
        total = losses["total"]
        ending = training.step == last or not math.isfinite(total)
        if total < target or ending or count % _JUDGED_EVERY[settings.recipe] == 0:
            losses["validation"] = training.judge()
        met = total < target and losses["validation"] < target
        if met or ending:
            verdict = training.verdict(losses, points, met)
            close = not training.published and verdict.error_estimate < _CLOSE * job.settings.target
            if ending or verdict.converged or not close:
                yield verdict
                return
        if perf_counter() >= due:
            yield training.progress(losses, points)
            due = perf_counter() + _REPORT_SECONDS
        training.optimiser.update(batch, residuals)


def _megabytes(settings: PaperSettings, networks: int) -> float:
    """The points that are drawn at a time, the weights, the jets and a step of Gauss-Newton."""
    sides = 2 * (settings.fault_points + settings.boundary_points) + settings.ground_points
    rows, units = 1.25 * (settings.rock_points + 2 * sides), settings.layers * settings.width
    drawn = 300 * max(_POINTS / settings.rock_points, DRAWN) * rows
    step = 0 if settings.recipe == "published" else 40 * rows**2
    return (drawn + 40 * networks * units * settings.width + 100 * rows * units + step) / 1e6


class Training:
    """Its records hold the best state so far, beside the losses of the present one."""

    def __init__(self, job: Job) -> None:
        self.job, settings = job, job.settings.paper
        check_memory(job, _megabytes(settings, len(job.section.regions)))
        self.published = settings.recipe == "published"
        self.domain = Domain.of(job.section, job.checkpoint)
        architecture = Architecture(2, settings.layers, settings.width, 1)
        start = start_of(job, self.domain, architecture)
        self.step, self.transfer = start.step, start.transfer
        self.rng = np.random.default_rng([job.settings.seed, self.step + 1])
        weights = start.weights.to(settings.device, copy=True)
        memory = {name: kept.to(settings.device, copy=True) for name, kept in start.memory.items()}
        recipe = Adam if self.published else WorstFirst
        self.optimiser = recipe(architecture, weights, memory, self.rng, job.checkpoint)

        job.checkpoint()
        section = self.domain.fine
        polar = Polar.of(section)
        self.sampler = Sampler(section, polar, settings, 1 if self.published else DRAWN)
        grids = self.sampler.grids()
        typical = float(np.exp(np.log(section.modulus(grids.rock)).mean()))
        self.equations = Equations(section, polar, typical)
        beyond = self._beyond(np.random.default_rng(0), 1, scale=3)
        self._validation = next(batches(self.equations(grids), beyond, weights))
        self._imbalance = Imbalance(self.domain, typical, job.checkpoint)
        self._best, self._best_validation, self._least_error = self._field(), math.nan, math.inf
        job.checkpoint()
        self.error = RealError(job, self.domain.polar)

    def batches(self) -> Iterator[tuple[Batch, Complex]]:
        """Fresh points for every step, with those in the window for display."""
        count = max(_POINTS // self.sampler.rock_points, 1)
        while True:
            points = self.sampler.window(self.rng, count)
            shown = np.hstack([points.rock, points.fault.z, points.ground.z, points.boundary.z])
            beyond = self._beyond(self.rng, count)
            made = batches(self.equations(points), beyond, self.optimiser.weights)
            yield from zip(made, shown, strict=True)

    def _beyond(self, rng: np.random.Generator, count: int, scale: int = 1) -> list[Residuals]:
        """The far-field condition: the same equations, from the window's edge to the horizon."""
        return [] if self.published else [*self.equations(self.sampler.beyond(rng, count, scale))]

    def judge(self) -> float:
        """Give the loss on the fixed grids, and keep this state if it is as good as the best.

        The published recipe knows nothing beyond the window, so it is judged by that loss alone.
        """
        losses = self._validation.losses(self.optimiser.residuals(self._validation))
        field, error, allowed = self._field(), losses["total"], self._least_error
        if not self.published:
            jumps = math.sqrt(losses["DS-u"] + losses.get("MB-u", 0))
            error, allowed = self._imbalance(field) + jumps, allowed + _WORSE_BY
        if error <= allowed or losses["total"] < self.job.settings.paper.loss_target:
            self._best, self._best_validation = field, losses["total"]
            self._least_error = min(self._least_error, error)
        return losses["total"]

    def _field(self) -> PaperField:
        return PaperField(
            self.optimiser.architecture,
            self.optimiser.weights.to("cpu", copy=True),
            self.domain,
            WINDOW if self.published else ANCHOR,
            np.zeros(0, complex),
            self.step,
            {name: kept.to("cpu", copy=True) for name, kept in self.optimiser.memory.items()},
            self.transfer,
        )

    def progress(self, losses: dict[str, float], points: Complex) -> Progress:
        field = replace(self._best, points=points, step=self.step)
        corners = self.domain.polar.centre + WINDOW * np.array([-1, 1 - 1j])
        left, right = self.job.section.frame.unscaled(corners)
        details = {
            "steps": self.step,
            "window": [float(left.real), float(right.real), float(right.imag)],
            "validation_loss": self._best_validation,
            "kept_step": self._best.step,
            "transfer": self.transfer,
            "reference": self.error.reference.method,
        }
        error = self.error(field)
        return Progress("paper", self.step, field, losses, error, details=details)

    def verdict(self, losses: dict[str, float], points: Complex, met: bool) -> Progress:
        """The last record, which says whether training converged, and if not why."""
        progress, settings = self.progress(losses, points), self.job.settings
        if met and progress.error_estimate <= settings.target:
            return replace(progress, converged=True)
        if met and self.published:
            note = (
                "The loss met its target, but the error is over the tolerance: the published loss "
                'leaves a tilt of u free. The recipe "gauss-newton" does not.'
            )
        elif met:
            note = (
                "The loss met its target, but the error is over the tolerance. Lower the loss "
                'target, or use the method "network".'
            )
        elif math.isfinite(losses["total"]):
            note = (
                f"At the limit of {settings.paper.step_limit:,} steps the loss is "
                f"{max(losses['total'], losses['validation']):.1e}, over its target of "
                f'{settings.paper.loss_target:g}. Train on, or use the method "network".'
            )
        else:
            note = 'Training diverged. Start afresh with another seed, or use the method "network".'
        return replace(progress, note=note)
