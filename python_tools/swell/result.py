"""A result file as Python objects. docs/hdf5.md gives the layout and the conventions."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ase import Atoms

FORMAT_VERSION = 1

Floats = NDArray[np.float64]


class FormatError(ValueError):
    """The file is foreign, damaged, newer than this package, or not the result asked for."""


class PlaneWaves(NamedTuple):
    """Coefficients, whose last axis runs over G, and the Miller indices [G, 3] of those G."""

    miller: NDArray[np.int64]
    coefficients: NDArray[np.complex128]


class BandGap(NamedTuple):
    """Among the run's k-points. The pairs are for the valence top and the conduction bottom."""

    width: float
    direct: float
    edges: Floats
    kpoints: NDArray[np.int64]


class BandPath(NamedTuple):
    """The abscissa of each k-point in a plot of the bands, and the k-points that get a tick."""

    distances: Floats
    corners: list[int]
    labels: list[str]


class AtomicOrbital(NamedTuple):
    """A function that the bands are projected on. `shell` is a name such as '3D'."""

    atom: int
    shell: str
    l: int  # noqa: E741
    m: int


class Loewdin(NamedTuple):
    """Electrons as [spin, orbital] and by atom, and the share that no orbital holds."""

    populations: Floats
    charges: Floats
    moments: Floats | None
    spilling: float


class DensityOfStates(NamedTuple):
    """States per hartree and cell, as [spin, energy] and [spin, energy, orbital]."""

    energies: Floats
    total: Floats
    projected: Floats | None


class Trajectory(NamedTuple):
    """The geometries of a relaxation or a dynamics. The first axis runs over its steps."""

    cell: Floats
    positions: Floats
    """[step, atom, xyz], Cartesian."""
    energy: Floats
    forces: Floats
    """Those of fixed coordinates are 0."""
    stress: Floats | None
    scf_steps: NDArray[np.int64]
    accepted: NDArray[np.int64] | None
    """In a relaxation: 0 for a step that went uphill and was taken back."""
    enthalpy: Floats | None
    velocities: Floats | None
    kinetic_energy: Floats | None
    temperature: Floats | None
    """In kelvin."""
    time_step: float | None


@dataclass(frozen=True, eq=False)
class Result:
    """What a run found, in hartree and bohr. What it did not compute is None."""

    path: Path
    status: str
    """'done', or for a checkpoint 'running', 'not converged' or 'stopped'."""
    input_text: str
    cell: Floats
    """The lattice vectors, as rows."""
    positions: Floats
    """[atom, xyz], Cartesian."""
    symbols: list[str]
    kpoints: Floats
    """[k, 3], in units of the reciprocal lattice vectors."""
    weights: Floats
    """They sum to 1."""
    eigenvalues: Floats
    """[spin, k, band]"""
    occupations: Floats | None
    """[spin, k, band]; a full band has 1."""
    fermi_levels: Floats | None
    highest_occupied: float | None
    lowest_unoccupied: float | None
    gap: BandGap | None
    band_path: BandPath | None
    atomic_orbitals: list[AtomicOrbital]
    """The last axis of the projections, the projected density of states and the populations."""
    loewdin: Loewdin | None
    energy: float | None
    energy_terms: dict[str, float]
    forces: Floats | None
    stress: Floats | None
    """A third of its trace is the pressure."""
    magnetization: float | None
    scf_energies: Floats | None
    scf_accuracies: Floats | None
    scf_tolerance: float | None
    grid: tuple[int, int, int]
    """The FFT grid of the density."""

    def trajectory(self) -> Trajectory:
        """Reads the ionic steps."""
        with _open(self.path) as file:
            if "ions/energy" in file:
                return Trajectory(*(_optional(file["ions"], name) for name in Trajectory._fields))
        raise FormatError(f"{self.path} holds no ionic steps: run relax, vc-relax or md")

    def dos(self) -> DensityOfStates:
        """Reads the density of states."""
        with _open(self.path) as file:
            if "dos" in file:
                names = ("energies", "total", "projected")
                return DensityOfStates(*(_optional(file["dos"], name) for name in names))
        raise FormatError(f"{self.path} holds no density of states: run calculation = 'nscf'")

    def projections(self) -> Floats:
        """Reads each band's weight on the atomic orbitals, as [spin, k, band, orbital]."""
        with _open(self.path) as file:
            if "projections" in file:
                return np.asarray(file["projections/weights"][()])
        raise FormatError(f"{self.path} holds no projections on atomic orbitals")

    def density(self) -> PlaneWaves:
        """Reads ρ(G) as [spin, G], for the G whose first Miller index is not negative."""
        with _open(self.path) as file:
            if "density" in file:
                return _plane_waves(file["density"])
        raise FormatError(f"{self.path} holds no density: that is in the file of the SCF")

    def potential(self) -> PlaneWaves:
        """Reads the local Kohn-Sham potential as [spin, G], for the density's G."""
        return self._potential("local")

    def electrostatic_potential(self) -> PlaneWaves:
        """Reads that of the ions and the electrons alone, as [G]."""
        return self._potential("electrostatic")

    def _potential(self, name: str) -> PlaneWaves:
        with _open(self.path) as file:
            if "potential" in file:
                miller = file["density/miller"][()].astype(np.int64)
                return PlaneWaves(miller, file["potential"][name][()])
        raise FormatError(f"{self.path} holds no potential: run an SCF without disk_io = 'none'")

    def on_grid(self, field: PlaneWaves) -> Floats:
        """A density or potential at the points Σ (jᵢ/nᵢ) aᵢ, as [..., j₁, j₂, j₃]."""
        n1, n2, n3 = self.grid
        spectrum = np.zeros((*field.coefficients.shape[:-1], n1 // 2 + 1, n2, n3), complex)
        spectrum[(..., *field.miller.T)] = field.coefficients
        return np.fft.irfftn(spectrum, (n3, n2, n1), axes=(-1, -2, -3), norm="forward")

    def atoms(self) -> Atoms:
        """The structure for ASE, with its energy, forces and stress in eV and Å."""
        from swell.ase_io import make_atoms

        structure = self.symbols, self.cell, self.positions
        return make_atoms(*structure, self.energy, self.forces, self.stress)

    def images(self) -> list[Atoms]:
        """Likewise for each ionic step."""
        from swell.ase_io import make_trajectory

        return make_trajectory(self.symbols, self.trajectory())

    def orbitals(self, k: int) -> PlaneWaves:
        """Reads the orbitals of one k-point as [spin, band, G]."""
        index = range(len(self.kpoints))[k]
        with _open(self.path) as file:
            if "orbitals" in file:
                return _plane_waves(file[f"orbitals/{index}"])
        raise FormatError(
            f"{self.path} holds no orbitals: 'nscf', 'bands' and disk_io = 'none' omit them"
        )


def load(path: str | os.PathLike[str], *, allow_checkpoint: bool = False) -> Result:
    """Reads all but the density and the orbitals, which the result fetches on request.

    A checkpoint's numbers are not converged, so it is refused without `allow_checkpoint`.
    """
    absolute = Path(path).resolve()
    with _open(absolute) as file:
        result = _read(absolute, file)
    if result.status != "done" and not allow_checkpoint:
        raise FormatError(
            f"{path} is a checkpoint ({result.status}); pass allow_checkpoint=True to read it"
        )
    return result


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    path.open("rb").close()  # A missing or forbidden file raises its usual error.
    if not h5py.is_hdf5(path):
        raise FormatError(f"{path} is not an HDF5 file")
    try:
        with h5py.File(path, "r", locking=False) as file:
            if _text(file.attrs.get("format")) != "swell":
                raise FormatError(f"{path} is an HDF5 file, but not one that swell wrote")
            if (version := file.attrs["format_version"]) > FORMAT_VERSION:
                raise FormatError(f"{path} has format_version {version}; use a newer swell")
            yield file
    except (OSError, KeyError, RuntimeError) as error:
        raise FormatError(f"{path} is damaged: {error}") from error


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _plane_waves(group: Any) -> PlaneWaves:
    return PlaneWaves(group["miller"][()].astype(np.int64), group["coefficients"][()])


def _optional(group: Any, name: str) -> Any:
    # Not group.get, which would take a damaged dataset for an absent one.
    return group[name][()] if name in group else None


def _record(kind: Any, file: Any, name: str) -> Any:
    """The named tuple whose fields are the datasets of a group, if the file has that."""
    return kind(*(_optional(file[name], field) for field in kind._fields)) if name in file else None


def _band_path(group: Any) -> BandPath:
    if "corners" not in group:
        return BandPath(group["distances"][()], [], [])
    labels = [_text(label) for label in group["labels"][()]]
    return BandPath(group["distances"][()], group["corners"][()].tolist(), labels)


def _atomic_orbitals(group: Any) -> list[AtomicOrbital]:
    rows = zip(group["orbitals"][()].tolist(), group["shells"][()], strict=True)
    return [AtomicOrbital(row[0], _text(shell), row[2], row[3]) for row, shell in rows]


def _read(path: Path, file: Any) -> Result:
    optional = partial(_optional, file)
    terms = file["energy/terms"] if "energy" in file else {}
    elements = [_text(element) for element in file["species/element"][()]]
    return Result(
        path=path,
        status=_text(file.attrs["status"]),
        input_text=_text(file["input/text"][0]),
        cell=file["structure/cell"][()],
        positions=file["structure/positions"][()],
        symbols=[elements[species] for species in file["structure/species"][()]],
        kpoints=file["kpoints/positions"][()],
        weights=file["kpoints/weights"][()],
        eigenvalues=file["bands/eigenvalues"][()],
        occupations=optional("bands/occupations"),
        fermi_levels=optional("bands/fermi_levels"),
        highest_occupied=optional("bands/highest_occupied"),
        lowest_unoccupied=optional("bands/lowest_unoccupied"),
        gap=_record(BandGap, file, "gap"),
        band_path=_band_path(file["path"]) if "path" in file else None,
        atomic_orbitals=_atomic_orbitals(file["projections"]) if "projections" in file else [],
        loewdin=_record(Loewdin, file, "loewdin"),
        energy=optional("energy/total"),
        energy_terms={name: float(terms[name][()]) for name in terms},
        forces=optional("forces"),
        stress=optional("stress"),
        magnetization=optional("magnetization/total"),
        scf_energies=optional("scf/energy"),
        scf_accuracies=optional("scf/accuracy"),
        scf_tolerance=optional("scf/tolerance"),
        grid=tuple(file["basis/grid"][()].tolist()),
    )
