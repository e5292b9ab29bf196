"""Bands and densities of states, as they are drawn and exported."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np
import spglib
from ase.cell import Cell

from swell.result import BandPath, Floats, Result
from swell.tools.common import required
from swell.tools.figures import legend_below, new_figure
from swell.units import angstrom, electronvolt

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SPIN_NAMES = ["up", "down"]


def energy_zero(result: Result) -> tuple[float, str]:
    """The level that energies count from, and its subscript."""
    if result.gap is not None:
        return float(result.gap.edges[0]), "VBM"
    if result.fermi_levels is not None:
        return float(result.fermi_levels.max()), "F"
    return required(result.highest_occupied, result, "Fermi level", "run it again"), "VBM"


def special_point_names(cell: Floats, kpoints: Floats) -> list[str]:
    """Of the points that a rotation of the lattice takes to a special one; "" for the others."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        symmetry = spglib.get_symmetry((cell.tolist(), [[0, 0, 0]], [1]), symprec=1e-4)
    images = kpoints @ (symmetry["rotations"] if symmetry else np.eye(3)[None])
    names = np.full(len(kpoints), "", dtype=object)
    for name, point in Cell(cell / angstrom).bandpath(npoints=0).special_points.items():
        matches = np.abs(images - point).max(axis=2) < 1e-4
        # In some lattices two names share a star, and the exact match decides.
        is_exact = np.abs(kpoints - point).max(axis=1) < 1e-4
        names[is_exact | (matches.any(axis=0) & (names == ""))] = "Γ" if name == "G" else name
    return list(names)


def labelled_path(result: Result) -> BandPath:
    """The file's path, with ASE's names for the special points that the input left unnamed."""
    path = required(result.band_path, result, "band path", "run calculation = 'bands'")
    names = special_point_names(result.cell, result.kpoints)
    if path.corners and path.distances[-1] > 0:
        given = zip(path.corners, path.labels, strict=True)
        return path._replace(labels=[label or names[k] for k, label in given])

    # A bare list of points, as ASE writes: two special points in a row are a jump.
    reciprocal = 2 * np.pi * np.linalg.inv(result.cell).T
    steps = np.linalg.norm(np.diff(result.kpoints, axis=0) @ reciprocal, axis=1)
    is_special = np.array(names) != ""
    if not is_special.all():
        steps[is_special[:-1] & is_special[1:]] = 0
    corners = np.flatnonzero(is_special).tolist()
    return BandPath(np.append(0, steps.cumsum()), corners, [names[k] for k in corners])


def dos_columns(result: Result) -> tuple[Floats, dict[str, Floats]]:
    """Energies in eV, and states per eV as [spin, energy]: the total, then by element and l."""
    dos = result.dos()
    columns = {"total": dos.total * electronvolt}
    if dos.projected is not None:
        for index, orbital in enumerate(result.atomic_orbitals):
            name = f"{result.symbols[orbital.atom]} {'spdf'[orbital.l]}"
            columns[name] = columns.get(name, 0) + dos.projected[..., index] * electronvolt
    return (dos.energies - energy_zero(result)[0]) / electronvolt, columns


def default_window(result: Result) -> tuple[float, float]:
    """Leaves out deep levels, and ends where bands that were not computed would begin."""
    levels = (result.eigenvalues - energy_zero(result)[0]) / electronvolt
    gap = result.gap.width / electronvolt if result.gap else 0.0
    lowest = levels[levels >= min(-20.0, levels.max())].min()
    return lowest - 1, float(np.clip(levels[..., -1].min(), gap + 1, gap + 8))


def draw_bands(result: Result, window: list[float] | None) -> Figure:
    path = labelled_path(result)
    zero, zero_name = energy_zero(result)
    levels = (result.eigenvalues - zero) / electronvolt
    figure, [axes] = new_figure(width=4.5 if len(path.corners) > 8 else 3.5, height=3.2)
    pieces = np.split(
        np.arange(len(path.distances)), np.flatnonzero(np.diff(path.distances) == 0) + 1
    )
    for spin, of_spin in enumerate(levels):
        for piece in pieces:
            lines = axes.plot(
                path.distances[piece],
                of_spin[piece],
                color=["C0", "C1"][spin],
                marker="." if len(piece) == 1 else "",
            )
        if len(levels) == 2:
            lines[0].set_label(f"spin {SPIN_NAMES[spin]}")

    ticks: dict[float, list[str]] = {}
    for k, label in zip(path.corners, path.labels, strict=True):
        ticks.setdefault(path.distances[k], []).append(label)
    axes.set_xticks(list(ticks), ["|".join(dict.fromkeys(names)) for names in ticks.values()])
    axes.grid(axis="x", color="0.8", linewidth=0.6)
    axes.axhline(0, color="grey", linestyle="--", linewidth=0.7)
    axes.margins(x=0)
    axes.set(ylim=window or default_window(result), ylabel=f"$E - E_\\mathrm{{{zero_name}}}$ (eV)")
    if result.gap is not None:
        width = result.gap.width / electronvolt
        kind = "direct" if result.gap.direct - result.gap.width < 1e-5 else "indirect"
        axes.axhspan(
            0, width, color="C2", alpha=0.15, linewidth=0, label=f"{kind} gap, {width:.2f} eV"
        )
        axes.plot(
            path.distances[result.gap.kpoints], [0, width], "o", color="C3", clip_on=bool(window)
        )
    legend_below(figure)
    return figure


def draw_dos(result: Result, window: list[float] | None) -> Figure:
    energies, columns = dos_columns(result)
    low, high = window or default_window(result)
    shown = (energies >= low) & (energies <= high)
    figure, [axes] = new_figure(height=2.9)
    for index, (name, of_spins) in enumerate(columns.items()):
        for sign, values in zip((1, -1), of_spins, strict=False):
            curve = energies[shown], sign * values[shown]
            label = name if sign == 1 else None
            if name == "total":
                axes.fill_between(
                    *curve, facecolor="0.88", edgecolor="0.3", linewidth=0.6, label=label
                )
            else:
                axes.plot(*curve, color=f"C{index - 1}", linewidth=0.9, label=label)
    if result.gap is not None:
        width = result.gap.width / electronvolt
        axes.axvspan(0, width, color="C2", alpha=0.15, linewidth=0, label=f"gap, {width:.2f} eV")
    axes.axvline(0, color="grey", linestyle="--", linewidth=0.7)
    axes.set(xlim=(low, high), xlabel=f"$E - E_\\mathrm{{{energy_zero(result)[1]}}}$ (eV)")
    if len(columns["total"]) == 1:
        axes.set(ylim=(0, None), ylabel="States per eV and cell")
    else:
        axes.set(ylabel="States per eV and cell (↑, −↓)")
    legend_below(figure)
    return figure
