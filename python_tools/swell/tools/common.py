"""What the subcommands share."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from swell.result import Floats, Result
from swell.units import angstrom, electronvolt

if TYPE_CHECKING:
    from _swell import InputFacts

T = TypeVar("T")

# (ρ, m) and (V, B) with noncollinear moments.
NONCOLLINEAR_ROWS = 4


class ToolError(Exception):
    """A request that cannot be met. The message gives the cause and the remedy."""


class Field(NamedTuple):
    label: str
    unit: float


FIELDS = {
    "density": Field("Valence density (Å$^{-3}$)", angstrom**-3),
    "magnetization": Field("Magnetization ($μ_B$ Å$^{-3}$)", angstrom**-3),
    "potential": Field("Local potential (eV)", electronvolt),
    "electrostatic": Field("Electrostatic potential (eV)", electronvolt),
}


def field_on_grid(result: Result, name: str) -> Floats:
    """In atomic units. The potential is the mean over the spins; noncollinear moments give |m|."""
    if name == "electrostatic":
        return result.on_grid(result.electrostatic_potential())
    if name == "potential":
        rows = result.on_grid(result.potential())
        return np.asarray(rows[0] if len(rows) == NONCOLLINEAR_ROWS else rows.mean(axis=0))
    spins = result.on_grid(result.density())
    if len(spins) == NONCOLLINEAR_ROWS:
        return np.asarray(spins[0] if name == "density" else np.linalg.norm(spins[1:], axis=0))
    if name == "density":
        return np.asarray(spins.sum(axis=0))
    if len(spins) == 1:
        raise ToolError(f"{result.path.name} has no spin, and so no magnetization")
    return np.asarray(spins[0] - spins[1])


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return value


def count(text: str) -> int:
    if not 0 < int(text) <= 10_000:
        raise argparse.ArgumentTypeError(f"{text} is not between 1 and 10000")
    return int(text)


def required(value: T | None, result: Result, what: str, remedy: str) -> T:
    if value is None:
        raise ToolError(f"{result.path.name} holds no {what}: {remedy}")
    return value


def output_path(chosen: Path | None, source: Path, ending: str) -> Path:
    """By default in the working folder, and named after the source: si.bands.h5 gives si."""
    path = chosen or Path(source.name.split(".")[0] + ending)
    if path.exists() and path.samefile(source):
        raise ToolError(f"the output would overwrite {source}: choose another name with -o")
    return path


def describe_input(text: str, name: str) -> InputFacts:
    """What the program's own reader makes of an input."""
    try:
        import _swell
    except ModuleNotFoundError:
        raise ToolError("this needs the compiled part of swell, which is not installed") from None
    try:
        return _swell.describe_input(text, name)
    except _swell.InputError as error:
        raise ToolError(str(error)) from None
