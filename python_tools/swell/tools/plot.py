"""Draws a figure from a result file. The ending of -o chooses the format: .png, .pdf or .svg.

  scf      the error and the energy, step by step; also for a checkpoint
  bands    the bands along their path, with special points and the gap
  dos      the density of states, and its parts by element and angular momentum
  relax    the steps of a relaxation or a dynamics; also for a checkpoint
  density  the valence density in a plane through an atom, or a field's planar average

Energies count from the top of the valence band, or in a metal from the Fermi level."""

from __future__ import annotations

import argparse
import itertools
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.ndimage import map_coordinates

from swell.result import Result, load
from swell.tools.common import FIELDS, ToolError, field_on_grid, output_path, required
from swell.tools.figures import legend_below, new_figure, save
from swell.tools.spectra import draw_bands, draw_dos
from swell.units import angstrom, electronvolt, femtosecond, gigapascal, rydberg


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", choices=["scf", "bands", "dos", "relax", "density"])
    add("file", type=Path, metavar="FILE.h5")
    add("-o", "--output", type=Path, metavar="FIGURE", help="default: PREFIX.KIND.png")
    add("--title")
    add("--window", type=float, nargs=2, metavar=("LOW", "HIGH"), help="bands, dos: in eV")
    add("--field", choices=list(FIELDS), default="density", help="density: what to show")
    add("--plane", type=int, nargs=3, default=[0, 0, 1], metavar=("H", "K", "L"),
        help="density: Miller indices in the run's cell; default: 0 0 1")  # fmt: skip
    add("--atom", type=int, default=1, help="density: which the plane holds; default: 1")
    add("--average", type=int, choices=[1, 2, 3], help="density: the profile along this axis")


def run(options: argparse.Namespace) -> None:
    result = load(options.file, allow_checkpoint=options.kind in ("scf", "relax"))
    path = output_path(options.output, options.file, f".{options.kind}.png")
    if options.window and not -np.inf < options.window[0] < options.window[1] < np.inf:
        raise ToolError("--window needs LOW below HIGH")
    if options.kind == "scf":
        figure = draw_scf(result)
    elif options.kind == "bands":
        figure = draw_bands(result, options.window)
    elif options.kind == "dos":
        figure = draw_dos(result, options.window)
    elif options.kind == "relax":
        figure = draw_motion(result)
    elif options.average:
        figure = draw_average(result, options.field, options.average - 1)
    else:
        figure = draw_plane(result, options.field, options.plane, options.atom - 1)
    if options.title:
        figure.axes[0].set_title(options.title)
    save(figure, path)


def draw_scf(result: Result) -> Figure:
    remedy = "plot the file of the SCF"
    energies = required(result.scf_energies, result, "SCF history", remedy)
    accuracies = required(result.scf_accuracies, result, "SCF history", remedy)
    steps = np.arange(1, len(energies) + 1)
    changes = np.abs(energies[:-1] - energies[-1]) / rydberg
    figure, [axes] = new_figure()
    axes.semilogy(steps, accuracies / rydberg, "o-", label="estimated error")
    axes.semilogy(
        steps[:-1], np.where(changes > 0, changes, np.nan), "s-", label="$|E - E_\\mathrm{last}|$"
    )
    if result.scf_tolerance is not None:
        axes.axhline(result.scf_tolerance / rydberg, color="grey", linestyle="--", label="conv_thr")
    axes.set(xlabel="SCF step", ylabel="Energy (Ry)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def draw_motion(result: Result) -> Figure:
    ions = result.trajectory()
    if ions.kinetic_energy is not None and ions.temperature is not None and ions.time_step:
        times = np.arange(len(ions.energy)) * ions.time_step / femtosecond
        figure, [above, below] = new_figure(rows=2, height=3.8)
        for name, energy in (
            ("potential", ions.energy),
            ("total", ions.energy + ions.kinetic_energy),
        ):
            above.plot(times, (energy - ions.energy[0]) / electronvolt, label=name)
        above.set(ylabel="Energy (eV)")
        legend_below(figure)
        below.plot(times, ions.temperature)
        below.set(xlabel="Time (fs)", ylabel="Temperature (K)")
        return figure

    symbol, goal = ("E", ions.energy) if ions.enthalpy is None else ("H", ions.enthalpy)
    steps = np.arange(len(goal))
    n_panels = 2 if ions.enthalpy is None else 3
    figure, panels = new_figure(rows=n_panels, height=0.6 + 1.5 * n_panels)
    panels[0].plot(steps, (goal - goal[-1]) / electronvolt, "o-")
    panels[0].set(ylabel=f"${symbol} - {symbol}_\\mathrm{{last}}$ (eV)")
    forces = np.linalg.norm(ions.forces, axis=2).max(axis=1) * angstrom / electronvolt
    panels[1].plot(steps, forces.round(9), "o-")
    panels[1].set(ylabel="Largest force (eV/Å)", yscale="log" if forces.min() > 1e-9 else "linear")
    if ions.enthalpy is not None and ions.stress is not None:
        panels[2].plot(steps, np.trace(ions.stress, axis1=1, axis2=2) / 3 / gigapascal, "o-")
        panels[2].set(ylabel="Pressure (GPa)")
    panels[-1].set(xlabel="Ionic step")
    panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.align_ylabels()
    return figure


def draw_average(result: Result, field: str, axis: int) -> Figure:
    values = field_on_grid(result, field) / FIELDS[field].unit
    coarse = values.mean(axis=tuple({0, 1, 2} - {axis}))
    profile = np.fft.irfft(np.fft.rfft(coarse, norm="forward"), 8 * len(coarse), norm="forward")
    inverse = np.linalg.inv(result.cell)
    height = 1 / np.linalg.norm(inverse[:, axis]) / angstrom
    figure, [axes] = new_figure()
    axes.plot(np.linspace(0, height, len(profile) + 1), [*profile, profile[0]])
    layers = (result.positions @ inverse)[:, axis] % 1 * height
    axes.plot(layers, 0 * layers + 0.02, "k^", transform=axes.get_xaxis_transform(), label="atoms")
    axes.set(
        xlabel=f"Height along $a_{axis + 1}$ (Å)", ylabel=FIELDS[field].label, xlim=(0, height)
    )
    legend_below(figure)
    return figure


def draw_plane(result: Result, field: str, miller: list[int], atom: int) -> Figure:
    if not any(miller) or not 0 <= atom < len(result.symbols):
        raise ToolError(f"--plane must not be 0 0 0, and --atom is from 1 to {len(result.symbols)}")
    inverse = np.linalg.inv(result.cell)
    normal = inverse @ miller / np.linalg.norm(inverse @ miller)
    shadows = result.cell - np.outer(result.cell @ normal, normal)
    lengths = np.linalg.norm(shadows, axis=1)
    across = shadows[np.argmax(lengths > 1e-3 * lengths.max())]
    frame = np.array([across, np.cross(normal, across)]) / np.linalg.norm(across)
    reach = np.maximum(np.abs(result.cell @ frame.T).max(axis=0) * 0.6, 3 * angstrom)

    origin = result.positions[atom]
    x, y = np.meshgrid(*(np.linspace(-side, side, 241) for side in reach))
    places = (origin + np.stack([x, y], axis=-1) @ frame) @ inverse
    values = field_on_grid(result, field) / FIELDS[field].unit
    plane = map_coordinates(values, np.moveaxis(places * values.shape, -1, 0), mode="grid-wrap")

    figure, [axes] = new_figure(height=2.9)
    largest = max(np.abs(plane).max(), 1e-12)
    if field == "magnetization":
        shading = axes.contourf(
            x / angstrom, y / angstrom, plane, np.linspace(-largest, largest, 42), cmap="RdBu_r"
        )
    else:
        shading = axes.contourf(x / angstrom, y / angstrom, plane, 40, cmap="viridis")
    shading.set_edgecolor("face")  # Without it, a PDF shows hairlines between the levels.
    figure.colorbar(
        shading,
        cax=axes.inset_axes((1.04, 0, 0.05, 1)),
        label=FIELDS[field].label,
        ticks=MaxNLocator(5),
    )

    images = np.array(list(itertools.product(range(-3, 4), repeat=3))) @ result.cell
    for symbol, position in zip(result.symbols, result.positions, strict=True):
        offsets = images + ((position - origin) @ inverse % 1) @ result.cell
        for spot in offsets[np.abs(offsets @ normal) < 0.25 * angstrom] @ frame.T:
            if np.all(np.abs(spot) < 0.95 * reach):
                box = {"boxstyle": "circle,pad=0.12", "facecolor": "white", "linewidth": 0}
                axes.annotate(symbol, spot / angstrom, ha="center", va="center", size=5, bbox=box)
    axes.set(aspect="equal", xlabel="$x$ (Å)", ylabel="$y$ (Å)")
    axes.set_title("({} {} {})".format(*miller), size=9)
    return figure
