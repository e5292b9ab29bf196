"""Writes a ready input for any structure file that ASE reads, such as CIF, POSCAR or xyz.

The cutoffs are those that the pseudopotentials suggest, or else estimated from their orbitals;
check them with `swell-tools converge`. A crystal gets a Γ-centred k-mesh and cold smearing, and a
structure without a cell gets a box. Spin is on if the file has magnetic moments, with Cr, Mn, Fe,
Co or Ni, and for a molecule with an odd number of electrons."""

from __future__ import annotations

import argparse
import copy
import itertools
import math
import re
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import ase.io
import numpy as np
import spglib
from ase import Atoms
from ase.constraints import FixAtoms, FixCartesian
from ase.dft.kpoints import parse_path_string

from swell.result import Floats
from swell.tools.common import ToolError, count, describe_input, output_path, positive
from swell.tools.pw_input import Card, PwInput, format_vector
from swell.units import rydberg

if TYPE_CHECKING:
    from _swell import InputFacts

STARTING_MOMENTS = {"Cr": 3.0, "Mn": 3.0, "Fe": 3.0, "Co": 2.0, "Ni": 1.0}
LEAST_CUTOFF = 30  # Ry. Bonds need more than the softest atoms do.
VACUUM = 5.0  # Å
PATH_SPACING = 0.03  # 1/Å


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("structure", type=Path)
    add("-o", "--output", type=Path, metavar="NAME.in", help="default: after the structure file")
    add("--force", action="store_true", help="overwrite existing inputs")
    add("--calculation", choices=["scf", "relax", "vc-relax"], default="scf")
    add("--bands", action="store_true", help="also write NAME.bands.in, for the standard path")
    add("--dos", action="store_true", help="also write NAME.dos.in, for the density of states")
    add("--primitive", action="store_true", help="reduce to the standard primitive cell")
    add("--pseudo", default="gth-pbe", metavar="SOURCE",
        help="gth-pbe (the default), gth-lda, or a folder with a UPF file per element")  # fmt: skip
    add("--ecutwfc", type=positive, metavar="RY", help="default: from the pseudopotentials")
    add("--kspacing", type=positive, default=0.2, metavar="1/Å",
        help="the widest step of the k-mesh, 2π included; default: %(default)s")  # fmt: skip
    add("--kmesh", type=count, nargs=3, metavar="N", help="instead of --kspacing")
    add("--insulator", action="store_true", help="fixed occupations instead of smearing")
    add("--spin", action=argparse.BooleanOptionalAction, help="override the choice of spin")


def run(options: argparse.Namespace) -> None:
    path = output_path(options.output, options.structure, ".in")
    atoms = read_structure(options.structure)
    if options.primitive:
        atoms = primitive_cell(atoms)
    is_molecule = not atoms.pbc.any()
    if is_molecule and (options.bands or options.dos or options.calculation == "vc-relax"):
        raise ToolError("--bands, --dos and vc-relax need a periodic structure")
    if atoms.cell.rank < 3:
        atoms.center(vacuum=VACUUM, axis=np.flatnonzero(~atoms.cell.mask()))

    scf = PwInput()
    scf.set("control", calculation=options.calculation, prefix=path.stem, tprnfor=True)
    scf.set("control", tstress=not is_molecule)
    scf.set("system", ibrav=0, nat=len(atoms), ntyp=0, ecutwfc=20)
    scf.set(
        "system", occupations="smearing", smearing="cold", degauss=0.002 if is_molecule else 0.01
    )
    scf.set("electrons", conv_thr=1e-9 * len(atoms))
    set_atoms(scf, atoms, np.zeros(len(atoms)), options.pseudo)
    facts = describe_input(str(scf), path.name)
    set_cutoffs(scf, facts, options.ecutwfc)
    is_radical = is_molecule and round(facts["n_electrons"]) % 2 == 1
    moments = starting_moments(atoms, options.spin, is_radical)
    set_atoms(scf, atoms, moments, options.pseudo)
    if options.insulator:
        if moments.any():
            raise ToolError("--insulator would fix the moment; leave it out, or add --no-spin")
        scf.remove("system", "occupations", "smearing", "degauss")
    mesh = options.kmesh or mesh_for_spacing(atoms, options.kspacing)
    set_mesh(scf, mesh)
    for namelist in {"relax": ["ions"], "vc-relax": ["ions", "cell"]}.get(options.calculation, []):
        scf.namelists[namelist] = {}

    inputs = {path: scf}
    n_bands = math.ceil(0.6 * facts["n_electrons"]) + 2 * len(atoms) + 3
    if options.bands:
        inputs[path.with_suffix(".bands.in")] = bands_input(scf, atoms, n_bands)
    if options.dos:
        dense = [2 * n if periodic else 1 for n, periodic in zip(mesh, atoms.pbc, strict=True)]
        inputs[path.with_suffix(".dos.in")] = dos_input(scf, dense, n_bands)
    write_inputs(inputs, options.force)


def read_structure(path: Path) -> Atoms:
    path.open("rb").close()
    try:
        atoms = ase.io.read(path, do_not_split_by_at_sign=True)
    except Exception as error:  # ASE's readers raise anything.
        raise ToolError(f"ASE cannot read a structure from {path}: {error!r}") from None
    if not isinstance(atoms, Atoms) or len(atoms) == 0:
        raise ToolError(f"{path} holds no atoms")
    for site in atoms.info.get("occupancy", {}).values():
        if max(site.values()) < 0.999:
            raise ToolError(f"{path} has partly occupied sites: build an ordered supercell first")
    return atoms


def primitive_cell(atoms: Atoms) -> Atoms:
    """In spglib's orientation, where swell finds the whole symmetry. Moments tell atoms apart."""
    if not atoms.pbc.all():
        raise ToolError("--primitive needs a structure that is periodic in all directions")
    moments = atoms.get_initial_magnetic_moments()
    kinds, types = np.unique(np.c_[atoms.numbers, moments], axis=0, return_inverse=True)
    cell = (atoms.cell.tolist(), atoms.get_scaled_positions(), types.ravel().tolist())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        found = spglib.standardize_cell(cell, to_primitive=True, symprec=1e-3)
    if found is None:
        raise ToolError("spglib finds no symmetry in this structure: do two atoms coincide?")
    numbers, moments = kinds[found[2]].T
    return Atoms(
        numbers.astype(int), cell=found[0], scaled_positions=found[1], magmoms=moments, pbc=True
    )


def starting_moments(atoms: Atoms, spin: bool | None, is_radical: bool) -> Floats:
    given = np.asarray(atoms.get_initial_magnetic_moments(), dtype=np.float64)
    if spin is False:
        return np.zeros(len(atoms))
    if given.ndim > 1:
        raise ToolError("the file's magnetic moments are not collinear: add --no-spin to drop them")
    if given.any():
        return given
    usual = np.array([STARTING_MOMENTS.get(symbol, 0.0) for symbol in atoms.symbols])
    return usual if usual.any() or not (spin or is_radical) else np.full(len(atoms), 0.3)


def set_atoms(text: PwInput, atoms: Atoms, moments: Floats, source: str) -> None:
    """An element is one species for each of its starting moments."""
    kinds = list(zip(atoms.symbols, moments.round(2).tolist(), strict=True))
    labels: dict[tuple[str, float], str] = {}
    species = []
    for index, (kind, mass) in enumerate(dict(zip(kinds, atoms.get_masses(), strict=True)).items()):
        symbol, moment = kind
        earlier = sum(other == symbol for other, _ in labels)
        labels[kind] = f"{symbol}{earlier or ''}"
        species.append(f"{labels[kind]:3} {mass:8.4f}  {find_pseudopotential(source, symbol)}")
        if moments.any():
            text.set("system", nspin=2, **{f"starting_magnetization({index + 1})": moment})
    text.set("system", ntyp=len(species))
    if not source.startswith("gth-"):
        text.set("control", pseudo_dir=str(Path(source).absolute()))
    places = atoms.get_scaled_positions(wrap=False)
    rows = zip(kinds, places, movable_flags(atoms), strict=True)
    text.cards["ATOMIC_SPECIES"] = Card("", species)
    text.cards["CELL_PARAMETERS"] = Card("angstrom", [format_vector(row) for row in atoms.cell])
    text.cards["ATOMIC_POSITIONS"] = Card(
        "crystal", [f"{labels[kind]:3} {format_vector(at)}{flags}" for kind, at, flags in rows]
    )


def movable_flags(atoms: Atoms) -> list[str]:
    movable = np.ones((len(atoms), 3), dtype=int)
    for constraint in atoms.constraints:
        if isinstance(constraint, FixAtoms):
            movable[constraint.index] = 0
        elif isinstance(constraint, FixCartesian):
            movable[constraint.index] &= ~np.asarray(constraint.mask)
        else:
            print(f"swell-tools: warning: left out {constraint}", file=sys.stderr)
    return ["" if row.all() else "  {} {} {}".format(*row) for row in movable]


def find_pseudopotential(source: str, element: str) -> str:
    if source.startswith("gth-"):
        return source
    pattern = re.compile(rf"{element}([._-].*)?\.upf", re.IGNORECASE)
    names = sorted(file.name for file in Path(source).iterdir() if pattern.fullmatch(file.name))
    if len(names) != 1:
        raise ToolError(
            f"{source} must hold one UPF file for {element}, but has {', '.join(names) or 'none'}"
        )
    return names[0]


def set_cutoffs(text: PwInput, facts: InputFacts, chosen: float | None) -> None:
    species = facts["species"]
    needs = [kind["suggested_wave_cutoff"] or kind["estimated_wave_cutoff"] for kind in species]
    if chosen is None and min(needs) == 0:
        raise ToolError("a pseudopotential gives no hint of its cutoff: set --ecutwfc")
    wave = chosen or max(LEAST_CUTOFF, 5 * math.ceil(max(needs) / rydberg / 5))
    text.set("system", ecutwfc=wave)
    if augmented := [kind for kind in species if kind["is_augmented"]]:
        suggested = max(kind["suggested_density_cutoff"] for kind in augmented) / rydberg
        text.set("system", ecutrho=max(8 * wave, math.ceil(suggested)))


def mesh_for_spacing(atoms: Atoms, spacing: float) -> list[int]:
    lengths = 2 * math.pi * atoms.cell.reciprocal().lengths()
    return [
        math.ceil(length / spacing - 1e-6) if periodic else 1
        for length, periodic in zip(lengths, atoms.pbc, strict=True)
    ]


def set_mesh(text: PwInput, mesh: list[int]) -> None:
    if max(mesh) == 1:
        text.cards["K_POINTS"] = Card("gamma", [])
    else:
        text.set_mesh(mesh)


def follow_up(scf: PwInput, calculation: str, n_bands: int) -> PwInput:
    text = copy.deepcopy(scf)
    text.set("control", calculation=calculation)
    text.remove("control", "tprnfor", "tstress")
    text.set("system", nbnd=n_bands)
    return text


def bands_input(scf: PwInput, atoms: Atoms, n_bands: int) -> PwInput:
    """The path of Setyawan and Curtarolo, Comput. Mater. Sci. 49, 299 (2010), as ASE has it."""
    path = atoms.cell.bandpath(npoints=0, pbc=atoms.pbc)
    reciprocal = 2 * math.pi * atoms.cell.reciprocal().array
    rows = []
    for names in parse_path_string(path.path):
        for name, following in itertools.pairwise([*names, names[-1]]):
            corner = path.special_points[name]
            length = np.linalg.norm((path.special_points[following] - corner) @ reciprocal)
            rows.append(f"{format_vector(corner)} {math.ceil(length / PATH_SPACING):4} ! {name}")
    text = follow_up(scf, "bands", n_bands)
    text.cards["K_POINTS"] = Card("crystal_b", [str(len(rows)), *rows])
    return text


def dos_input(scf: PwInput, mesh: list[int], n_bands: int) -> PwInput:
    text = follow_up(scf, "nscf", n_bands)
    text.remove("system", "smearing", "degauss")
    text.set("system", occupations="tetrahedra_opt")
    text.set_mesh(mesh)
    return text


def write_inputs(inputs: dict[Path, PwInput], force: bool) -> None:
    """All or none."""
    for path, text in inputs.items():
        if path.exists() and not force:
            raise ToolError(f"{path} exists: add --force to overwrite it, or choose a name with -o")
        for warning in describe_input(str(text), path.name)["warnings"]:
            print(f"swell-tools: warning: {warning}", file=sys.stderr)
    for path, text in inputs.items():
        path.write_text(str(text))
        points = text.cards["K_POINTS"]
        where = {"gamma": "Γ alone", "crystal_b": "a path"}.get(points.option)
        print(
            f"Wrote {path}: {text.namelists['system']['nat']} atoms, ecutwfc = "
            f"{text.namelists['system']['ecutwfc']} Ry, "
            f"{where or '×'.join(points.lines[0].split()[:3]) + ' k-points'}"
        )
