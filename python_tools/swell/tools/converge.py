"""Runs an input at several cutoffs, and then at several k-meshes, and finds the cheapest of each.

A value is converged if its energy, and that of every higher one, is within the tolerance of the
highest. The ratio ecutrho/ecutwfc and the shift of the mesh stay. Given only one of --ecutwfc and
--kmesh, it tests only that."""

from __future__ import annotations

import argparse
import copy
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from swell.result import Floats, Result
from swell.tools.common import ToolError, count, output_path, positive
from swell.tools.figures import new_figure, save
from swell.tools.pw_input import PwInput
from swell.tools.series import add_series_arguments, energy_of, read_template, run_all
from swell.units import angstrom, electronvolt, gigapascal, rydberg

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from _swell import InputFacts

FACTORS = [0.5, 0.75, 1, 1.25, 1.5, 2]


class Sweep(NamedTuple):
    name: str
    title: str
    inputs: dict[str, PwInput]
    """By their value as text, cheapest first."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_series_arguments(parser, "converge")
    add = parser.add_argument
    add("--ecutwfc", type=positive, nargs="+", metavar="RY",
        help="default: from half to twice the input's")  # fmt: skip
    add("--kmesh", type=count, nargs="+", metavar="N",
        help="the longest side of each mesh; default: from half to twice the input's")  # fmt: skip
    add("--tolerance", type=positive, default=5.0, metavar="MEV",
        help="per atom; default: %(default)s")  # fmt: skip


def run(options: argparse.Namespace) -> int:
    template, facts = read_template(options.input, ["scf", "relax", "vc-relax", "md"])
    template.set("control", calculation="scf")
    figure_path = output_path(options.output, options.input, ".converge.png")
    has_mesh = (
        "K_POINTS" in template.cards and template.cards["K_POINTS"].option.lower() == "automatic"
    )
    if options.kmesh and not has_mesh:
        raise ToolError(f"--kmesh needs K_POINTS automatic in {options.input}")
    sweeps = []
    if options.ecutwfc or not options.kmesh:
        sweeps.append(cutoff_sweep(template, facts, options.ecutwfc))
    if options.kmesh or (has_mesh and not options.ecutwfc):
        sweeps.append(mesh_sweep(template, options.kmesh))
    if any(len(sweep.inputs) < 2 for sweep in sweeps):
        raise ToolError("give at least two different values")

    variants = {
        f"{sweep.name}-{value.replace('×', 'x')}": text
        for sweep in sweeps
        for value, text in sweep.inputs.items()
    }
    results = iter(run_all(variants, options, "converge"))
    figure, panels = new_figure(columns=len(sweeps))
    verdicts = []
    for sweep, axes in zip(sweeps, panels, strict=True):
        errors = tabulate(sweep, [next(results) for _ in sweep.inputs])
        verdicts.append(judge(sweep, errors, options.tolerance))
        draw(axes, sweep, errors, options.tolerance)
    save(figure, figure_path)
    return 0 if all(verdicts) else 1


def cutoff_sweep(template: PwInput, facts: InputFacts, chosen: list[float] | None) -> Sweep:
    usual = [math.ceil(factor * facts["wave_cutoff"] / rydberg) for factor in FACTORS]
    sweep = Sweep("ecutwfc", "ecutwfc (Ry)", {})
    for cutoff in sorted(chosen or usual):
        text = sweep.inputs[f"{cutoff:g}"] = copy.deepcopy(template)
        ratio = facts["density_cutoff"] / facts["wave_cutoff"]
        text.set("system", ecutwfc=cutoff, ecutrho=ratio * cutoff)
    return sweep


def mesh_sweep(template: PwInput, chosen: list[int] | None) -> Sweep:
    """A side of one point beside longer ones is taken for the vacuum of a slab, and stays."""
    numbers = [
        int(word) for word in template.cards["K_POINTS"].lines[0].replace(",", " ").split()[:6]
    ]
    mesh, shift = numbers[:3], numbers[3:]
    longest = max(mesh)
    sweep = Sweep("kmesh", "k-mesh", {})
    for side in sorted(chosen or [math.ceil(factor * longest) for factor in FACTORS]):
        sides = [1 if n == 1 < longest else math.ceil(n * side / longest) for n in mesh]
        text = sweep.inputs["×".join(map(str, sides))] = copy.deepcopy(template)
        text.set_mesh(sides, shift)
    return sweep


def tabulate(sweep: Sweep, results: list[Result]) -> Floats:
    """Prints the differences from the last result, and returns the energy's in meV per atom."""
    energies = np.array([energy_of(result) for result in results])
    forces = np.array([result.forces for result in results])
    pressures = np.trace(np.array([result.stress for result in results]), axis1=1, axis2=2) / 3
    errors: Floats = 1000 * (energies - energies[-1]) / electronvolt / len(results[0].symbols)
    force_errors = np.abs(forces - forces[-1]).max(axis=(1, 2)) * 1000 * angstrom / electronvolt
    print(f"\n{sweep.title:>14} {'ΔE (meV/atom)':>15} {'ΔF (meV/Å)':>12} {'ΔP (GPa)':>10}")
    for row in zip(
        sweep.inputs, errors, force_errors, (pressures - pressures[-1]) / gigapascal, strict=True
    ):
        print("{:>14} {:15.3f} {:12.3f} {:10.3f}".format(*row))
    return errors


def judge(sweep: Sweep, errors: Floats, tolerance: float) -> bool:
    first = int(max(np.flatnonzero(np.abs(errors) > tolerance), default=-1)) + 1
    is_converged = first < len(errors) - 1
    if is_converged:
        print(
            f"Converged to {tolerance:g} meV/atom from {sweep.name} = {list(sweep.inputs)[first]}"
        )
    else:
        print(f"Not converged to {tolerance:g} meV/atom: try a higher {sweep.name}")
    return is_converged


def draw(axes: Axes, sweep: Sweep, errors: Floats, tolerance: float) -> None:
    *values, reference = sweep.inputs
    places = [max(map(float, value.split("×"))) for value in values]
    axes.semilogy(places, np.abs(errors[:-1]).clip(min=1e-4), "o-")
    axes.axhline(tolerance, color="grey", linestyle="--", label="tolerance")
    axes.set_xticks(places, values)
    axes.set(xlabel=sweep.title, ylabel=f"$|E - E$({reference})$|$ (meV/atom)")
    axes.legend()
