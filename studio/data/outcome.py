"""A fit's outcome in words and tables, as the Fit and Posterior panels both show it."""

import re
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from solver.plots.chart import shortened
from solver.plots.tables import TextTable
from studio import theme, widgets
from studio.fitter import Fitter

_IN_VIEW = 4  # parameters and warnings that the Fit panel has room for
_STALE = "Stale: the model has changed since it was fitted."


class TableLabel(QLabel):
    """A table as high as its rows, whose text can be selected and copied.

    With word wrap on, the names in its first column wrap where the table would be too wide.
    """

    def __init__(self) -> None:
        super().__init__()
        self.table = TextTable((), ())
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def show_table(self, table: TextTable, faint: bool = False, gap: int = 12) -> None:
        self.table, colours = table, theme.colours()
        wrapping = {row[0] for row in table.rows if self.wordWrap()}

        def cell(text: str, colour: str) -> str:
            space = "normal" if text in wrapping else "pre"
            style = f"white-space: {space}; padding: 1px {gap}px 1px 3px; color: {colour}"
            return f'<td style="{style}">{escape(shortened(text, 48))}</td>'

        inks = [
            colours.muted if faint else colours.warning if heading == "Note" else colours.text
            for heading in table.headings
        ]
        rows = [f"<tr>{''.join(cell(text, colours.muted) for text in table.headings)}</tr>"]
        for number, row in enumerate(table.rows):
            shade = colours.window if number % 2 else colours.base
            rows.append(f'<tr bgcolor="{shade}">{"".join(map(cell, row, inks))}</tr>')
        self.setText(f'<table cellspacing="0">{"".join(rows)}</table>')
        self.setVisible(bool(table.rows))


def show_state(
    status: widgets.Message, warnings: widgets.Message, fitter: Fitter, brief: bool = False
) -> None:
    """What the fit is doing or what its outcome lacks, and what to know before quoting it.

    In `brief`, each warning has only its first sentence, and is left out if there is no room.
    """
    of = fitter.outcome
    sampled = bool(of and of.criterion is not None)
    said = of.warnings if of and sampled and not fitter.stale else ()
    text, colour = "", "warning"
    if fitter.running or fitter.refused:
        text, colour = fitter.status, "muted" if fitter.running else "error"
        text += f"\n{_STALE}" * (fitter.stale and not fitter.running)
    elif fitter.stale:
        text = _STALE
    elif of and not of.converged:
        text, colour = "This fit has not converged, so do not quote it.", "error"
    elif of and not sampled:
        text = "Least squares only, with no intervals. Fit again, and let the sampler finish."
    elif brief and of and of.warnings and len(of.parameters) + len(of.warnings) > _IN_VIEW:
        text, said = "Read the warnings under Posterior before you quote it.", ()
    status.say(text, colour)
    warnings.say("\n".join(re.split(r"(?<=\.) ", each)[0] if brief else each for each in said))
