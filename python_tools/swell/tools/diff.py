"""Compares two results: the largest difference in each quantity, and the inputs' differing lines.

The exit status is 0 if all that both files hold agrees within the tolerances, and otherwise 1."""

from __future__ import annotations

import argparse
import difflib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from swell.result import Floats, Result, load
from swell.tools.common import positive
from swell.units import angstrom, electronvolt, gigapascal


class Quantity(NamedTuple):
    attribute: str
    unit_name: str
    unit: float
    tolerance: float


QUANTITIES = [
    Quantity("cell", "Å", angstrom, 1e-4),
    Quantity("positions", "Å", angstrom, 1e-4),
    Quantity("energy", "eV", electronvolt, 1e-4),
    Quantity("forces", "eV/Å", electronvolt / angstrom, 1e-3),
    Quantity("stress", "GPa", gigapascal, 1e-2),
    Quantity("magnetization", "μB", 1, 1e-2),
    Quantity("kpoints", "", 1, 1e-6),
    Quantity("eigenvalues", "eV", electronvolt, 1e-2),
    Quantity("fermi_levels", "eV", electronvolt, 1e-2),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=Path, metavar="A.h5")
    parser.add_argument("second", type=Path, metavar="B.h5")
    parser.add_argument("--loosen", type=positive, default=1.0, metavar="FACTOR",
                        help="multiplies all tolerances")  # fmt: skip


def run(options: argparse.Namespace) -> int:
    a, b = (load(path, allow_checkpoint=True) for path in (options.first, options.second))
    lines = plain_lines(a), plain_lines(b)
    names = str(options.first), str(options.second)
    changes = list(difflib.unified_diff(*lines, *names, n=0, lineterm=""))
    if changes:
        shown = [line for line in changes if not line.startswith("@@")]
        print(*shown[:40], *["..."] * (len(shown) > 40), "", sep="\n")
    agree = True
    for attribute in ("status", "symbols"):
        if (first := getattr(a, attribute)) != (second := getattr(b, attribute)):
            print(f"{attribute}: {first} and {second}")
            agree = False
    print(f"{'':14} {'B − A':>12} {'tolerance':>10}")
    for quantity in QUANTITIES:
        agree &= compare(a, b, quantity, options.loosen * quantity.tolerance)
    print("The results agree." if agree else "The results differ.")
    return 0 if agree else 1


def plain_lines(result: Result) -> list[str]:
    return [" ".join(line.split()) for line in result.input_text.splitlines() if line.strip()]


def compare(a: Result, b: Result, quantity: Quantity, tolerance: float) -> bool:
    name = quantity.attribute
    first, second = getattr(a, name), getattr(b, name)
    if first is None or second is None:
        if first is not second:
            print(f"{name:14} only in {'B' if first is None else 'A'}")
        return True
    if name == "eigenvalues":
        n_bands = min(first.shape[-1], second.shape[-1])
        first, second = first[..., :n_bands], second[..., :n_bands]
    if np.shape(first) != np.shape(second):
        print(f"{name:14} shapes {np.shape(first)} and {np.shape(second)}  differs")
        return False
    differences: Floats = np.ravel(np.subtract(second, first)) / quantity.unit
    largest = differences[np.abs(differences).argmax()]
    agrees = bool(abs(largest) <= tolerance)
    verdict = "" if agrees else "differs"
    print(f"{name:14} {largest:12.3e} {tolerance:10.0e} {quantity.unit_name:5} {verdict}".rstrip())
    return agrees
