"""Plane-wave DFT: result files as NumPy arrays in Hartree atomic units, and an ASE calculator.

>>> result = swell.load("si.h5")
>>> result.energy, result.forces, result.eigenvalues[0, 0]
>>> atoms.calc = swell.Swell(pseudopotentials="gth-pbe", ecutwfc=30, kpts=(4, 4, 4))
"""

from typing import TYPE_CHECKING

from swell import units
from swell.result import (
    FORMAT_VERSION,
    AtomicOrbital,
    BandGap,
    BandPath,
    DensityOfStates,
    FormatError,
    Loewdin,
    PlaneWaves,
    Result,
    Trajectory,
    load,
)

__all__ = [
    "FORMAT_VERSION",
    "AtomicOrbital",
    "BandGap",
    "BandPath",
    "DensityOfStates",
    "FormatError",
    "Loewdin",
    "PlaneWaves",
    "Result",
    "Trajectory",
    "load",
    "units",
]

if TYPE_CHECKING:
    from swell.calculator import Swell as Swell
else:

    def __getattr__(name: str) -> object:
        """Reading files needs neither ASE nor the compiled module, so Swell loads on demand."""
        if name != "Swell":
            raise AttributeError(f"module 'swell' has no attribute {name!r}")
        from swell.calculator import Swell

        return Swell
