"""Reads swell's HDF5 files as NumPy arrays, in Hartree atomic units.

>>> result = swell.load("si.h5")
>>> result.energy, result.forces, result.eigenvalues[0, 0]
"""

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
]
