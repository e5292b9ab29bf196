"""Between swell and ASE, which has eV and ångström, and the opposite sign of the stress."""

from __future__ import annotations

import copy
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from ase.calculators.calculator import InputError
from ase.calculators.singlepoint import SinglePointCalculator
from ase.io.espresso import write_espresso_in
from ase.io.espresso_namelist.keys import ALL_KEYS
from ase.io.espresso_namelist.namelist import Namelist
from ase.stress import full_3x3_to_voigt_6_stress
from ase.units import fs
from numpy.typing import ArrayLike

from swell.result import Floats, Trajectory
from swell.units import angstrom, electronvolt, femtosecond

CARD_ARGUMENTS = {"kpts", "kspacing", "koffset", "crystal_coordinates", "additional_cards"}


def ase_forces(forces: ArrayLike) -> Floats:
    return np.asarray(forces, dtype=np.float64) * (angstrom / electronvolt)


def ase_stress(stress: ArrayLike) -> Floats:
    voigt: Floats = full_3x3_to_voigt_6_stress(np.asarray(stress))
    return voigt * (-(angstrom**3) / electronvolt)


def make_atoms(
    symbols: list[str],
    cell: Floats,
    positions: Floats,
    energy: float | None,
    forces: Floats | None,
    stress: Floats | None,
) -> Atoms:
    """Atoms that answer get_potential_energy() and so on with the given results."""
    atoms = Atoms(symbols, positions=positions / angstrom, cell=cell / angstrom, pbc=True)
    results: dict[str, float | Floats] = {}
    if energy is not None:
        results["energy"] = results["free_energy"] = energy / electronvolt
    if forces is not None:
        results["forces"] = ase_forces(forces)
    if stress is not None:
        results["stress"] = ase_stress(stress)
    atoms.calc = SinglePointCalculator(atoms, **results)
    return atoms


def make_trajectory(symbols: list[str], ions: Trajectory) -> list[Atoms]:
    frames = []
    for step, geometry in enumerate(zip(ions.cell, ions.positions, strict=True)):
        stress = None if ions.stress is None else ions.stress[step]
        atoms = make_atoms(symbols, *geometry, ions.energy[step], ions.forces[step], stress)
        if ions.velocities is not None:
            atoms.set_velocities(ions.velocities[step] * (femtosecond / fs) / angstrom)
        frames.append(atoms)
    return frames


def input_text(
    atoms: Atoms, arguments: Mapping[str, Any], directory: Path, pseudo_dir: str | None
) -> str:
    """The input that ASE's Espresso calculator writes, given these arguments.

    That runs in `directory`, so a relative pseudo_dir starts there.
    """
    if atoms.cell.rank < 3:
        raise InputError("the atoms need a cell; for a molecule, call atoms.center(vacuum=5)")
    keywords = copy.deepcopy(dict(arguments))
    cards = {name: keywords.pop(name) for name in CARD_ARGUMENTS & keywords.keys()}
    pseudopotentials = keywords.pop("pseudopotentials", None) or {}
    if isinstance(pseudopotentials, str):
        pseudopotentials = dict.fromkeys(atoms.symbols, pseudopotentials)
    if missing := sorted(set(atoms.symbols) - pseudopotentials.keys()):
        raise InputError(f"pseudopotentials names no file or built-in for {', '.join(missing)}")
    cards["rescale_magmom_fac"] = keywords.pop("rescale_magmom_fac", 1.0)
    namelists = _namelists({**(keywords.pop("input_data", None) or {}), **keywords})
    control = namelists.setdefault("control", {})
    if folder := control.get("pseudo_dir", pseudo_dir):
        control["pseudo_dir"] = str(directory / folder)

    unconstrained = atoms.copy()
    unconstrained.set_constraint()  # Applying them is ASE's business.
    text = io.StringIO()
    write_espresso_in(text, unconstrained, namelists, pseudopotentials, **cards)
    return text.getvalue()


def _namelists(keywords: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Sorts keywords into their namelists. ASE would drop those that it does not know."""
    namelists: dict[str, dict[str, Any]] = {}
    for name, value in keywords.items():
        if isinstance(value, Mapping):
            section, entries = name.lower(), value
        else:
            section, entries = Namelist.search_key(name.lower(), ALL_KEYS["pw"]), {name: value}
        if section is None:
            raise InputError(f"{name} is neither a keyword of pw.x nor an argument of Espresso")
        for key, entry in entries.items():
            plain = entry.item() if isinstance(entry, np.generic) else entry
            namelists.setdefault(section, {})[key.lower()] = plain
    return namelists
