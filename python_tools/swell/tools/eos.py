"""Runs an input at several volumes, and fits the third-order Birch-Murnaghan equation of state.

The cell keeps its shape and the k-points stay. With calculation = 'relax', the atoms are relaxed
at each volume."""

from __future__ import annotations

import argparse
import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import Polynomial

from swell.result import Floats
from swell.tools.common import ToolError, count, output_path, positive
from swell.tools.figures import new_figure, note, save
from swell.tools.pw_input import Card, PwInput, format_vector
from swell.tools.series import add_series_arguments, energy_of, read_template, run_all
from swell.units import angstrom, electronvolt, gigapascal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from _swell import InputFacts


@dataclass(frozen=True)
class EquationOfState:
    """E is a cubic polynomial in x = V^(−2/3). Birch, Phys. Rev. 71, 809 (1947)."""

    cubic: Polynomial
    volume: float
    bulk_modulus: float
    derivative: float
    """dB/dP"""

    def energy(self, volume: float | Floats) -> Floats:
        return np.asarray(self.cubic(volume ** (-2 / 3)))


def fit(volumes: Floats, energies: Floats) -> EquationOfState | None:
    """Nothing if the minimum is not among the volumes."""
    xs = volumes ** (-2 / 3)
    cubic = Polynomial.fit(xs, energies, 3)
    for root in cubic.deriv().roots():
        x = float(root.real)
        second, third = float(cubic.deriv(2)(x)), float(cubic.deriv(3)(x))
        if root.imag == 0 and second > 0 and xs.min() <= x <= xs.max():
            # B = V d²E/dV², and B′ = −1 − V E‴/E″.
            return EquationOfState(
                cubic, x**-1.5, 4 / 9 * second * x**3.5, 4 + 2 / 3 * x * third / second
            )
    return None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_series_arguments(parser, "eos")
    parser.add_argument("--points", type=count, default=7, metavar="N", help="default: %(default)s")
    parser.add_argument("--range", type=positive, nargs=2, default=[0.94, 1.06],
                        metavar=("LOW", "HIGH"),
                        help="of volumes, relative to the input's; default: 0.94 1.06")  # fmt: skip


def run(options: argparse.Namespace) -> None:
    if options.points < 5 or options.range[0] >= options.range[1]:
        raise ToolError("the fit needs at least 5 points, and a range with LOW below HIGH")
    template, facts = read_template(options.input, ["scf", "relax"])
    figure_path = output_path(options.output, options.input, ".eos.png")
    factors = np.linspace(options.range[0], options.range[1], options.points)
    variants = {f"volume-{i + 1}": scaled(template, facts, f) for i, f in enumerate(factors)}
    results = run_all(variants, options, "eos")
    volumes = np.array([abs(np.linalg.det(result.cell)) for result in results])
    energies = np.array([energy_of(result) for result in results])

    print(f"{'volume (Å³)':>14} {'energy (eV)':>18}")
    for volume, energy in zip(volumes, energies, strict=True):
        print(f"{volume / angstrom**3:14.4f} {energy / electronvolt:18.6f}")
    state = fit(volumes, energies)
    if state is None:
        side = "lower" if energies[0] < energies[-1] else "raise"
        raise ToolError(f"the minimum is not within these volumes: {side} --range")
    misfit = np.sqrt(np.mean((state.energy(volumes) - energies) ** 2))
    scale = (state.volume / abs(np.linalg.det(facts["cell"]))) ** (1 / 3)
    print(f"volume        = {state.volume / angstrom**3:.4f} Å³, the input's lengths × {scale:.5f}")
    print(f"energy        = {state.energy(state.volume) / electronvolt:.6f} eV")
    print(f"bulk modulus  = {state.bulk_modulus / gigapascal:.2f} GPa")
    print(f"dB/dP         = {state.derivative:.2f}")
    print(f"rms misfit    = {1000 * misfit / electronvolt:.3f} meV")
    save(draw(volumes, energies, state), figure_path)


def scaled(template: PwInput, facts: InputFacts, volume_factor: float) -> PwInput:
    """Only alat changes, so k-points in units of 2π/alat keep their meaning."""
    text = copy.deepcopy(template)
    text.remove("system", "celldm", "a", "b", "c", "cosab", "cosac", "cosbc")
    text.set("system", ibrav=0, **{"celldm(1)": facts["alat"] * volume_factor ** (1 / 3)})
    vectors = np.array(facts["cell"]) / facts["alat"]
    text.cards["CELL_PARAMETERS"] = Card("alat", [format_vector(row) for row in vectors])
    rows = [line.replace(",", " ").split() for line in text.cards["ATOMIC_POSITIONS"].lines]
    places = map(format_vector, facts["fractional_positions"])
    text.cards["ATOMIC_POSITIONS"] = Card(
        "crystal", [" ".join([row[0], at, *row[4:]]) for row, at in zip(rows, places, strict=True)]
    )
    return text


def draw(volumes: Floats, energies: Floats, state: EquationOfState) -> Figure:
    figure, [axes] = new_figure()
    lowest = state.energy(state.volume)
    curve = np.linspace(volumes[0], volumes[-1], 200)
    to_mev = 1000 / electronvolt
    axes.plot(curve / angstrom**3, (state.energy(curve) - lowest) * to_mev)
    axes.plot(volumes / angstrom**3, (energies - lowest) * to_mev, "o", color="black")
    axes.set(xlabel="Volume (Å$^3$)", ylabel="$E - E_0$ (meV)")
    note(
        axes,
        f"$V_0$ = {state.volume / angstrom**3:.2f} Å$^3$\n"
        f"$B_0$ = {state.bulk_modulus / gigapascal:.1f} GPa\n$B_0'$ = {state.derivative:.2f}",
    )
    return figure
