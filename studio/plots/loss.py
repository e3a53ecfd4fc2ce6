"""The history of the solution that is shown."""

from solver.history import History
from solver.plots.chart import Chart
from solver.plots.loss import loss_chart
from studio.plots.chart import ChartView
from studio.workspace import Workspace


class LossPlot(ChartView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._results = workspace.results
        self._history: History | None = None
        self._results.changed.connect(self._follow)
        self._show(Chart(), "Nothing has been solved yet.")

    def _follow(self) -> None:
        solution = self._results.solution
        if solution is None:
            self._history = None
            self._show(Chart(), "Nothing has been solved yet.")
        # A step of a drag has no history of its own, and leaves that of the last solve in view.
        elif solution.history and solution.history is not self._history:
            self._history = solution.history
            self._show(loss_chart(solution), "Solved in closed form, with no loss to train away.")

    def _show(self, chart: Chart, empty: str) -> None:
        self.draw(chart)
        self.show_axes(bool(chart.items))
        self.notify(message="" if chart.items else empty)
