"""Solve, Stop, Verify and Pin, and the training of the paper's network."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMenu

from solver import editing
from solver.editing import Ref
from solver.errors import InputError
from solver.model import Model, same_physics
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import configured, rounds
from studio import dialogs, widgets
from studio.commands.base import Commands, choices, command
from studio.commands.files import file_stem
from studio.commands.tools import ToolCommands
from studio.panels.settings import WEIGHTS
from studio.worker import Cancel
from studio.workspace import Workspace


class SolveCommands(Commands):
    def __init__(self, workspace: Workspace, menu: QMenu, tools: ToolCommands) -> None:
        super().__init__(workspace)
        self._tools, self._verifier = tools, self.tasks.worker("Verifying")
        self._pinned = 0
        self.solve = command(menu, "&Solve", self._solve, "F5 Ctrl+Return", "mdi6.play")
        tip = "Stop, and keep the field so far"
        self.stop = command(menu, "S&top", self._stop, "Shift+F5 Ctrl+.", "mdi6.stop", tip)
        tip = "Solve again after every edit. The paper's network trains only on Solve"
        self.live = command(menu, "&Live", self.results.set_live, "Ctrl+L", "mdi6.flash", tip, True)
        titles = {name: method.title for name, method in METHODS.items()}
        self.methods = choices(menu.addMenu("&Method"), titles, self._set_method)
        self.method = widgets.Choice(titles, self._set_method)
        self.method.setToolTip("The method by which the model is solved")
        command(menu, "S&ettings", self._show_settings, icon="mdi6.cog-outline")
        menu.addSeparator()
        tip = "Solve by the other method, and compare the two along the ground"
        self.verify = command(
            menu, "&Verify", self._verify, "F6", "mdi6.check-decagram-outline", tip
        )
        tip = "Keep this profile, to compare later ones against"
        self.pin = command(menu, "&Pin Result", self._pin, "Ctrl+P", "mdi6.pin-outline", tip)
        tip = "Pin the profile of the same faults in uniform rock under level ground"
        self.half_space = command(
            menu, "Pin &Half-Space", self._pin_twin, "Ctrl+Shift+H", "mdi6.function", tip
        )
        self.unpin = command(
            menu, "&Clear Pins", self.results.clear_pins, "Ctrl+Shift+P", "mdi6.pin-off-outline"
        )
        for action, text in (
            (self.pin, "Pin"),
            (self.half_space, "Half-space"),
            (self.unpin, "Unpin"),
        ):
            action.setIconText(text)
        menu.addSection("Paper network")
        self.go_on = command(
            menu, "Co&ntinue Training", self._train_on, "Ctrl+F5", "mdi6.play-pause"
        )
        self.transfer = command(menu, "Train from the Last &Weights", self._train_on)
        self.save_weights = command(menu, "S&ave Weights…", self._save_weights)
        self.load_weights = command(menu, "L&oad Weights…", self._load_weights)
        for signal in (self.results.changed, self.tasks.changed, workspace.sketcher.changed):
            signal.connect(self._update)
        self.results.refused.connect(self._refuse)

    def _update(self) -> None:
        results, model = self.results, self.document.model
        if self.document.previewing:
            return
        trains, sound = METHODS[model.solver.method].trains, not self.workspace.sketcher.problems
        settled = results.current is not None and not results.solving
        same = bool(
            results.trained and same_physics(results.trained.model, model, ignoring=["solver"])
        )
        self.methods[model.solver.method].setChecked(True)
        self.method.show_value(model.solver.method)
        self.stop.setEnabled(results.solving or bool(self.tasks.titles))
        self.live.setEnabled(not trains)
        self.verify.setEnabled(settled and not self._verifier.busy)
        self.pin.setEnabled(results.current is not None)
        self.half_space.setEnabled(sound and bool(model.faults))
        self.unpin.setEnabled(bool(results.pins))
        self.go_on.setEnabled(trains and same and not results.solving)
        self.transfer.setEnabled(trains and results.trained is not None and not same)
        self.save_weights.setEnabled(results.trained is not None)
        self.load_weights.setEnabled(trains)

    def _set_method(self, method: str) -> None:
        self.document.edit(configured(self.document.committed, method=method), "Change method")
        if METHODS[method].trains:
            self._show_settings()

    def _show_settings(self) -> None:
        self._tools.rest()
        self.document.select(Ref("solver"))
        self.workspace.reveal("Properties")

    def _solve(self, previous: Solution | None = None) -> None:
        self.document.interrupted.emit()
        self.results.solve(previous)
        if METHODS[self.document.model.solver.method].trains:
            self.workspace.reveal("Loss")

    def _train_on(self) -> None:
        self._solve(self.results.trained)

    def _stop(self) -> None:
        self.results.stop()
        self.tasks.stop()

    def _refuse(self, error: InputError) -> None:
        if self.workspace.sketcher.problems:
            self.workspace.reveal("Problems")
        dialogs.tell(self.window, "The model cannot be solved", str(InputError(*error.problems)))

    def _verify(self) -> None:
        if solution := self.results.current:
            self._verifier.submit(
                partial(_verify, solution),
                done=partial(self.results.verified, solution),
                failed=partial(dialogs.explain, self.window, "Verifying failed"),
            )

    def _pin(self) -> None:
        if solution := self.results.current:
            self._pinned = self._pinned + 1 if self.results.pins else 1
            self.results.pin(f"Pin {self._pinned}", solution)

    def _pin_twin(self) -> None:
        work = partial(_twin, self.document.committed)
        done = partial(self.results.pin, "Uniform half-space")
        self.tasks.run("Solving the half-space", work, done=done)

    def _save_weights(self) -> None:
        if trained := self.results.trained:
            wish = f"{file_stem(trained.model)}.safetensors"
            if path := dialogs.ask_save(self.window, "Save the weights", WEIGHTS, wish):
                self.tasks.run(
                    "Saving the weights",
                    partial(_save_weights, trained, path),
                    done=lambda _: self.workspace.say(f"Saved {path}"),
                )

    def _load_weights(self) -> None:
        if path := dialogs.ask_open(self.window, "Load weights to start from", WEIGHTS):
            model = configured(self.document.committed, paper={"weights": path})
            self.document.edit(model, "Load weights")
            self._show_settings()
            self.workspace.say(f"Solve will now start from {path.name}.")


def _twin(model: Model, cancelled: Cancel) -> Any:
    return rounds(editing.half_space(model), cancelled=cancelled)


def _verify(solution: Solution, cancelled: Cancel) -> Any:
    from solver.verification import verify

    return verify(solution, cancelled=cancelled)


def _save_weights(solution: Solution, path: Path, _: Cancel) -> None:
    from solver.methods.paper import save_weights

    save_weights(solution, path)
