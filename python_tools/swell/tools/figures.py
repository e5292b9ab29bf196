"""The look of all figures: one column of a journal wide. Nothing here needs a display."""

from __future__ import annotations

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swell.tools.common import ToolError

STYLE = {
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "xtick.direction": "in",
    "ytick.direction": "in",
    "ytick.right": True,
    "axes.formatter.useoffset": False,
    "pdf.fonttype": 42,
}


def new_figure(
    rows: int = 1, columns: int = 1, width: float = 3.5, height: float = 2.7
) -> tuple[Figure, list[Axes]]:
    """Panels above one another share their abscissa. Inches: of a column, and of all rows."""
    matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
    figure = Figure(figsize=(width * columns, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, sharex="col", squeeze=False).flat)


def note(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.95, text, transform=axes.transAxes, ha="center", va="top")


def legend_below(figure: Figure) -> None:
    """There it hides nothing."""
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1, handlelength=1.2)


def save(figure: Figure, path: Path) -> None:
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise ToolError(f"cannot tell the format of {path}: end it in .png, .pdf or .svg")
    figure.savefig(path, dpi=300)
    print(f"Wrote {path}")
