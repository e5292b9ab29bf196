"""Writes part of a result for other programs. The ending of -o chooses the format.

density, magnetization    .cube in electrons/bohr³, or .xsf in electrons/Å³
potential, electrostatic  .cube in hartree, or .xsf in eV: an electron's energy in the local
                          Kohn-Sham potential, or in that without exchange and correlation
trajectory                .extxyz, or another that ASE writes; also for a checkpoint
bands, dos                .csv, in eV from the top of the valence band or the Fermi level"""

from __future__ import annotations

import argparse
import csv
from pathlib import Path

import ase.io
import numpy as np
from ase.io.formats import UnknownFileTypeError

from swell.result import Floats, Result, load
from swell.tools.common import FIELDS, ToolError, field_on_grid, output_path
from swell.tools.spectra import SPIN_NAMES, dos_columns, energy_zero, labelled_path
from swell.units import angstrom, electronvolt

ENDINGS = dict.fromkeys(FIELDS, ".cube") | {"trajectory": ".extxyz", "bands": ".csv", "dos": ".csv"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=list(ENDINGS))
    parser.add_argument("file", type=Path, metavar="FILE.h5")
    parser.add_argument("-o", "--output", type=Path, help="default: PREFIX.KIND and its ending")


def run(options: argparse.Namespace) -> None:
    kind = options.kind
    result = load(options.file, allow_checkpoint=kind == "trajectory")
    path = output_path(options.output, options.file, f".{kind}{ENDINGS[kind]}")
    if kind in FIELDS:
        write_field(path, result, kind)
    elif kind == "trajectory":
        images = result.images()
        try:
            ase.io.write(path, images)
        except (UnknownFileTypeError, ValueError) as error:
            raise ToolError(f"ASE cannot write {path} ({error}): end it in .extxyz") from None
    elif kind == "bands":
        write_bands(path, result)
    else:
        write_dos(path, result)
    print(f"Wrote {path}")


def write_field(path: Path, result: Result, field: str) -> None:
    values = field_on_grid(result, field)
    atoms = result.atoms()
    atoms.calc = None  # XSF would get the forces too.
    if path.suffix == ".cube":
        ase.io.write(path, atoms, data=values, comment=f"{field} from swell, in atomic units")
    elif path.suffix == ".xsf":
        # Its grid holds both ends of each lattice vector.
        ase.io.write(path, atoms, data=np.pad(values, (0, 1), "wrap") / FIELDS[field].unit)
    else:
        raise ToolError(f"cannot tell the format of {path}: end it in .cube or .xsf")


def by_spin(name: str, values: Floats) -> dict[str, Floats]:
    if len(values) == 1:
        return {name: values[0]}
    return {f"{name} {spin}": row for spin, row in zip(SPIN_NAMES, values, strict=True)}


def write_bands(path: Path, result: Result) -> None:
    along = labelled_path(result)
    labels = dict(zip(along.corners, along.labels, strict=True))
    columns = {"distance (1/Å)": along.distances * angstrom}
    columns |= dict(zip(["k1", "k2", "k3"], result.kpoints.T, strict=True))
    levels = (result.eigenvalues - energy_zero(result)[0]) / electronvolt
    for band in range(levels.shape[2]):
        columns |= by_spin(f"band {band + 1}", levels[..., band])
    write_table(path, columns, [labels.get(k, "") for k in range(len(result.kpoints))])


def write_dos(path: Path, result: Result) -> None:
    energies, parts = dos_columns(result)
    columns = {"energy (eV)": energies}
    for name, values in parts.items():
        columns |= by_spin(name, values)
    write_table(path, columns)


def write_table(path: Path, columns: dict[str, Floats], labels: list[str] | None = None) -> None:
    rows = [
        list(columns),
        *([f"{x:.8g}" for x in row] for row in zip(*columns.values(), strict=True)),
    ]
    if labels is not None:
        rows = [[*row, label] for row, label in zip(rows, ["label", *labels], strict=True)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
