"""The compiled half of the package, from native/module.cpp. All is in hartree and bohr."""

from collections.abc import Callable
from typing import TypedDict, type_check_only

class InputError(ValueError): ...

@type_check_only
class SpeciesFacts(TypedDict):
    suggested_wave_cutoff: float
    suggested_density_cutoff: float
    estimated_wave_cutoff: float
    is_augmented: bool

@type_check_only
class InputFacts(TypedDict):
    cell: list[list[float]]
    fractional_positions: list[list[float]]
    alat: float
    n_electrons: float
    wave_cutoff: float
    density_cutoff: float
    species: list[SpeciesFacts]
    warnings: list[str]

@type_check_only
class Summary(TypedDict):
    converged: bool
    energy: float
    magnetization: float
    n_steps: int
    accuracy: float
    warnings: list[str]

@type_check_only
class Bands(TypedDict):
    n_spins: int
    spinors: bool
    kpoints: list[list[float]]
    weights: list[float]
    eigenvalues: list[float]
    occupations: list[float]
    fermi_levels: list[float]
    highest_occupied: float | None
    moments: list[float]

def describe_input(text: str, name: str) -> InputFacts:
    """Reads and validates a pw.x input. `name` is for messages."""

class Session:
    """SCF after SCF on one device. All but `solve` ask about the latest solution."""

    def __init__(self, device: str, precision: str) -> None: ...
    @property
    def device(self) -> str: ...
    def solve(self, text: str, on_step: Callable[[str], object]) -> Summary: ...
    def forces(self) -> list[list[float]]: ...
    def stress(self) -> list[list[float]]: ...
    def bands(self) -> Bands: ...
    def write(self, path: str) -> None: ...
