"""Real data in the window: importing, comparing and fitting. Heavy libraries load on first use."""

from functools import partial
from typing import TYPE_CHECKING

from studio.data.commands import DataCommands
from studio.data.fitter import Fitter
from studio.data.overlay import Overlay
from studio.data.page import DataSetPage
from studio.data.panel import FitPanel

if TYPE_CHECKING:
    from studio.window import MainWindow


def install(window: "MainWindow") -> None:
    fitter = Fitter(window)
    overlay = Overlay(window, fitter)
    panel = FitPanel(window, fitter)
    window.add_panel("Fit", panel)
    window.properties.register("observations", partial(DataSetPage, window.document, overlay))
    DataCommands(window, fitter, overlay, panel)
