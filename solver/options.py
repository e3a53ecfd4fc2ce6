"""The options of a figure and of a folder of results, each declared once.

A field here is a keyword in Python and an option of the command line, and the export dialog edits
those of a figure. The command line's help reads this module, so it must not import NumPy.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any, Literal

from solver import quantities
from solver.errors import InputError
from solver.model import limits
from solver.physics import coulomb
from solver.physics.coulomb import FRICTION, Receiver

FIGURE_FORMATS = ("png", "pdf", "svg")
FIGURE_ENDINGS = tuple(f".{kind}" for kind in FIGURE_FORMATS)
# From the top of a figure down.
PANELS = {
    "ux": "Horizontal motion of the ground",
    "uy": "Vertical motion of the ground",
    "u": "Motion along the strike",
    "line-of-sight": "Motion in the line of sight",
    "residuals": "Residuals of the data",
    "strain": "Strain or stress along the ground",
    "field": "Field in the section",
    "structure": "Rock and faults",
    "fault-stress": "Stress along the faults",
    "slip": "Fitted slip",
    "time-series": "Data of many epochs, against time",
    "contours": "Contours of two parameters",
}
PROFILE_PANELS = (*quantities.MOTIONS, "line-of-sight")  # the name "profile" stands for all these
VERTICAL_AXES = {"y": "y, positive up", "depth": "Depth, positive down"}
MODEL_CURVE = "Model"  # names the result's own curve, whatever its label
APPEARANCE = "width", "dpi", "title", "labels", "footnote"  # the options of any kind of figure
RANGES = {"width": (60, 600), "dpi": (20, 2400), "exaggeration": (0.01, 1000)}


def _option(default: Any, text: str, **reading: Any) -> Any:
    """`reading` tells argparse what its type does not, and its `flag` if that is not its name."""
    return field(default=default, metadata={"help": text, **reading})


def _names(text: str) -> tuple[str, ...]:
    return tuple(name for name in text.lower().replace(",", " ").split() if name != "none")


def _label(text: str) -> tuple[str, ...]:
    """A curve's own name may hold an equals sign, as those of a sweep do."""
    return tuple(part.strip() for part in text.rsplit("=", 1))


@dataclass(frozen=True, kw_only=True)
class FigureOptions:
    """What a figure shows, and how. It raises InputError for a value that no figure can have."""

    panels: Sequence[str] | None = _option(
        None,
        f"Any of profile,{','.join(PANELS)} (default: those that suit the model)",
        type=_names,
        metavar="NAMES",
    )
    quantity: str | None = _option(
        None,
        f"The field in the section: {', '.join(quantities.FIGURES)} "
        "(default: u; uy with dip-slip; coulomb with --receiver)",
        type=str.lower,
        metavar="NAME",
    )
    motion: str | None = _option(
        None,
        "How motion in the plane is drawn over the field (default: arrows over u, ux or uy)",
        choices=quantities.MOTION_STYLES,
    )
    view: Sequence[float] | None = _option(
        None,
        "What the figure, the grid and the profile cover, in the model's lengths",
        metavar=("LEFT", "RIGHT", "BOTTOM", "TOP"),
    )
    exaggeration: float | None = _option(
        None, "The vertical exaggeration of the section (default: 1, unless the view is very flat)"
    )
    vertical: str = _option(
        "y", "The vertical axis of the section (default: y)", choices=VERTICAL_AXES
    )
    width: float = _option(
        183,
        "The width in millimetres. A journal's single column is about 89 (default: 183)",
        flag="--figure-width",  # since --width is that of a network
        metavar="MM",
    )
    dpi: float = _option(300, "The resolution in dots per inch (default: 300)", metavar="N")
    title: str | None = _option(
        None, 'The title, or "" for none (default: the name of the model)', metavar="TEXT"
    )
    labels: Any = _option(
        None,
        f'Give a curve another label, as in "{MODEL_CURVE}=Layered crust". An empty label takes '
        "it out of the legend. Repeat this option for each curve",
        flag="--label",
        type=_label,
        action="append",
        metavar="CURVE=LABEL",
    )
    footnote: bool = _option(
        True,
        "Leave out the footnote on the method and its error. A warning always stays",
        flag="--no-footnote",
    )
    fault_stress: bool = _option(
        False, "Add the stress along the faults to the figure, and write it to fault-stress.csv"
    )
    friction: float | None = _option(
        None, f"The effective friction for Coulomb stress (default: {FRICTION})"
    )
    stress_on: Sequence[str] | None = _option(
        None,
        "The faults in the panel fault-stress (default: the first four)",
        nargs="+",
        metavar="FAULT",
    )
    variants: bool = _option(
        False, "Solve the model's variants too, draw their curves, and write them to curves.csv"
    )

    def __post_init__(self) -> None:
        try:
            self._keep("labels", {str(k): str(v) for k, v in dict(self.labels or {}).items()})
        except (TypeError, ValueError):
            raise InputError('a label needs its curve and its text: "CURVE=LABEL".') from None
        if isinstance(self.stress_on, str):
            self._keep("stress_on", [self.stress_on])
        if isinstance(self.panels, str):
            self._keep("panels", _names(self.panels))
        if self.panels is not None and not self.panels:
            raise InputError("a figure needs at least one panel.")
        for name in self.panels or ():
            quantities.check_choice("panel", name, ("profile", *PANELS))
        quantities.check_choice("quantity", self.quantity or "u", quantities.FIGURES)
        quantities.check_choice("motion", self.motion or "none", quantities.MOTION_STYLES)
        quantities.check_choice("vertical axis", self.vertical, VERTICAL_AXES)
        if self.friction is not None:
            coulomb.check("friction", self.friction)
        for name, (low, high) in RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                unit = " millimetres" * (name == "width")
                raise InputError(f"the {name} must be from {low} to {high}{unit}, not {value:g}.")
        if (view := self.view) is not None and not (
            len(view) == 4 and all(map(isfinite, view)) and view[0] < view[1] and view[2] < view[3]
        ):
            raise InputError("a view needs left < right and bottom < top. A depth is a negative y.")

    def _keep(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    @property
    def inches(self) -> float:
        return self.width / 25.4

    @property
    def narrow(self) -> bool:
        """Whether the figure is for a single column."""
        return self.width < 120

    @property
    def on_faults(self) -> bool:
        """Whether the stress along faults is asked for, in any way."""
        return bool(self.fault_stress or self.stress_on or "fault-stress" in (self.panels or ()))

    def shown(self, offered: Collection[str], usual: Collection[str]) -> list[str]:
        """Those of the offered panels that were asked for, or else the usual ones.

        The figures of one run share their options, so each takes the panels that it has.
        """
        asked = {*(self.panels or ())}
        asked |= {*PROFILE_PANELS} if "profile" in asked else set()
        wanted = asked if asked.intersection(offered) else usual
        return [name for name in PANELS if name in offered and name in wanted]

    def check_names(self, panels: Collection[str], curves: Collection[str]) -> None:
        """Raises InputError if these options name any other panel or curve."""
        for cause in self.unmet(panels, curves):
            raise InputError(cause)

    def unmet(self, panels: Collection[str], curves: Collection[str]) -> Iterator[str]:
        """A sentence for each other panel or curve that these options name."""
        for name in self.panels or ():
            if name not in ("profile", *panels):
                listed = ", ".join(name for name in PANELS if name in panels) or "none"
                yield f'There is no panel "{name}" here. The panels are: {listed}.'
        for name in self.labels:
            if name.casefold() not in map(str.casefold, curves):
                listed = ", ".join(f'"{curve}"' for curve in dict.fromkeys(curves)) or "none"
                yield f'There is no curve "{name}" to label. The curves are: {listed}.'

    def label_of(self, *names: str) -> str | None:
        """The user's label for a curve that goes by these names, in any letter case."""
        labels: Mapping[str, str] = {name.casefold(): text for name, text in self.labels.items()}
        return next((labels[key] for key in map(str.casefold, names) if key in labels), None)


@dataclass(frozen=True, kw_only=True)
class Outputs(FigureOptions):
    """What a folder of results holds besides the profile, the summary and the copy of the model."""

    at: Path | None = _option(
        None,
        "Write points.csv, the field at these x,y rows; without y, on the ground",
        metavar="POINTS.csv",
    )
    verify: bool = _option(False, "Solve by the other method too, and compare")
    grid: Sequence[int] | None = _option(
        None,
        "Write field.csv, the field on a grid that covers the view",
        metavar=("COLUMNS", "ROWS"),
    )
    figures: Sequence[str] = _option(
        ("png",),
        f"Any of {','.join(FIGURE_FORMATS)}, or none (default: png)",
        flag="--figure",
        type=_names,
        metavar="FORMATS",
    )
    receiver: Sequence[float] | None = _option(
        None,
        "Add the column coulomb, the change of Coulomb stress on such planes. A dip over 90 "
        "is toward -x. Rake 0 is left-lateral, 90 reverse, 180 right-lateral and -90 normal",
        metavar=("DIP", "RAKE"),
    )
    kind: Literal["total", "change", "velocity"] = _option(
        "total",
        "With time: the total motion, its change since time 0, or its rate (default: total)",
    )
    figure_time: float | None = _option(
        None,
        "With time: when the figure shows the field (default: the model's last time)",
        metavar="YEARS",
    )
    animate: bool = _option(False, "With time: write animation.gif")

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.figures, str):
            self._keep("figures", _names(self.figures))
        if self.at is not None:
            self._keep("at", Path(self.at).absolute())
        if self.friction is not None and self.receiver is None and not self.on_faults:
            raise InputError("a friction needs a receiver: give its dip and its rake.")
        quantities.check_receiver(self.quantity or "u", bool(self.plane))
        quantities.check_choice("kind", self.kind, quantities.TIME_KINDS)
        if not set(self.figures) <= set(FIGURE_FORMATS):
            raise InputError(f"the formats of a figure are {', '.join(FIGURE_FORMATS)}.")
        if self.grid and (min(self.grid) < 2 or self.grid[0] * self.grid[1] > limits.GRID_CELLS):
            raise InputError(
                f"a grid needs at least 2 columns and 2 rows, and at most {limits.GRID_CELLS:,} "
                f"points, not {self.grid[0]} by {self.grid[1]}."
            )

    @property
    def plane(self) -> Receiver | None:
        """The receiver with its friction."""
        if self.receiver is None:
            return None
        if len(self.receiver) != 2:
            raise InputError("a receiver is two angles: its dip and its rake.")
        dip, rake = self.receiver
        return Receiver(dip, rake, FRICTION if self.friction is None else self.friction)

    @property
    def inputs(self) -> list[Path]:
        return [self.at] if self.at else []

    def figure_names(self, stem: str) -> list[str]:
        return [f"{stem}.{kind}" for kind in dict.fromkeys(self.figures)]


DEFAULTS = FigureOptions()
