"""The middle of the window: the profile, the residuals and the section, which share their x."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter

from studio.canvas import overlays
from studio.canvas.drawing import Drawing
from studio.canvas.field import FieldLayer
from studio.canvas.motion import MotionLayer
from studio.canvas.picking import Snapping
from studio.canvas.view import SectionView
from studio.plots.chart import Strip
from studio.plots.profile import ProfilePlot
from studio.workspace import Workspace


class PlotArea(QSplitter):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.profile, self.strip, self.section = ProfilePlot(workspace), Strip(), SectionView()
        self.snapping = Snapping()
        self.field = FieldLayer(self.section, workspace)
        self.motion = MotionLayer(self.section, self.field, workspace)
        self.mesh = overlays.MeshLayer(self.section, workspace)
        self.backdrop = overlays.BackdropLayer(self.section, workspace)
        self.drawing = Drawing(workspace)
        self.section.layers = [
            self.field.paint,
            self.mesh.paint,
            self.drawing.paint_sky,
            self.backdrop.paint,
            self.motion.paint,
            partial(overlays.paint_grid, self.snapping),
            self.drawing.paint,
            partial(overlays.paint_exaggeration, self.section),
        ]
        for strip in (self.profile, self.strip):
            self.section.share_x(strip)
        for plot, share in ((self.profile, 2), (self.strip, 0), (self.section, 4)):
            self.addWidget(plot)
            self.setStretchFactor(self.indexOf(plot), share)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.reset_sizes()
        document = workspace.document
        for signal in (document.changed, document.selected, workspace.sketcher.changed):
            signal.connect(self.section.redraw)

    def reset_sizes(self) -> None:
        self.setSizes([230, 80, 400])
