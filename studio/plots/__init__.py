"""Plots of a solution, in pyqtgraph."""
