"""An ASE calculator that runs swell inside the Python process."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TextIO

import numpy as np
from ase import Atoms
from ase.calculators.abc import GetOutputsMixin
from ase.calculators.calculator import (
    CalculationFailed,
    Calculator,
    CalculatorError,
    InputError,
    PropertyNotPresent,
    SCFError,
    all_changes,
)

import _swell
from swell.ase_io import ase_forces, ase_stress, input_text
from swell.units import electronvolt, rydberg


class Swell(GetOutputsMixin, Calculator):
    """Takes the arguments of ASE's Espresso, and keeps the density and orbitals between calls.

    `pseudopotentials` may also be one built-in name for all elements, such as "gth-pbe".
    `device` and `precision` are the program's options, and `log` gets a line for each SCF step.
    Of a `profile` only the pseudo_dir is used.

    Raises ASE's InputError for bad input, SCFError if the SCF does not converge, and
    CalculationFailed for any other failure. It can be used again after any of them, or Ctrl-C.
    """

    implemented_properties = ["energy", "free_energy", "forces", "stress", "magmom", "magmoms"]  # noqa: RUF012
    discard_results_on_any_change = True

    def __init__(
        self,
        *,
        device: Literal["auto", "cpu", "gpu"] = "auto",
        precision: Literal["mixed", "double"] = "mixed",
        log: TextIO | None = None,
        profile: Any = None,
        **arguments: Any,
    ) -> None:
        try:
            self._session = _swell.Session(device, precision)
        except _swell.InputError as error:
            raise InputError(str(error)) from None
        self._log = log
        self._profile = profile
        self._warned: set[str] = set()
        self.scf_steps = 0
        """How many the latest structure took."""
        super().__init__(**arguments)

    @property
    def device(self) -> str:
        """What does the work, in words."""
        return self._session.device

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = tuple(all_changes),
    ) -> None:
        super().calculate(atoms, properties, system_changes)
        try:
            if system_changes or "energy" not in self.results:
                self._solve()
            if "stress" in properties:
                self.results["stress"] = ase_stress(self._session.stress())
            if "magmoms" in properties:
                self._fetch_bands()
        except _swell.InputError as error:
            raise InputError(_without_place(str(error))) from None
        except CalculatorError:
            raise
        except RuntimeError as error:
            raise CalculationFailed(str(error)) from None

    def write(self, label: str | os.PathLike[str]) -> None:
        """Saves the latest solution as an HDF5 file of that name, as the program would."""
        self._require_solution()
        self._session.write(os.fspath(label))

    def _solve(self) -> None:
        self.results = {}
        if self.atoms is None:
            raise InputError("there are no atoms: set atoms.calc and ask the atoms")
        summary = self._session.solve(self._input(self.atoms), self._report)
        for warning in map(_without_place, summary["warnings"]):
            if warning not in self._warned:
                self._warned.add(warning)
                warnings.warn(warning, stacklevel=2)
        self.scf_steps = summary["n_steps"]
        if not summary["converged"]:
            raise SCFError(
                f"not converged after {self.scf_steps} steps: the accuracy is "
                f"{summary['accuracy'] / rydberg:.1e} Ry. Raise electron_maxstep, and check the "
                "structure; a metal needs smearing."
            )
        energy = summary["energy"] / electronvolt
        self.results = {
            "energy": energy,
            "free_energy": energy,
            "forces": ase_forces(self._session.forces()),
            "magmom": summary["magnetization"],
        }

    def _input(self, atoms: Atoms) -> str:
        pseudo_dir = None if self._profile is None else self._profile.pseudo_dir
        return input_text(atoms, self.parameters, Path(self.directory), pseudo_dir)

    def _report(self, line: str) -> None:
        if self._log is not None:
            print(line, end="", file=self._log, flush=True)

    def _require_solution(self) -> None:
        if "energy" not in self.results:
            raise PropertyNotPresent("nothing has been computed: call get_potential_energy() first")

    def _outputmixin_get_results(self) -> Mapping[str, Any]:
        """Serves get_eigenvalues(), get_fermi_level() and their like."""
        self._require_solution()
        self._fetch_bands()
        return self.results

    def _fetch_bands(self) -> None:
        """The empty bands cost more work, so they wait until they are asked for."""
        if "eigenvalues" in self.results:
            return
        bands = self._session.bands()
        shape = (bands["n_spins"], len(bands["weights"]), -1)
        capacity = 1 if bands["spinors"] else 2 / bands["n_spins"]
        levels = bands["fermi_levels"] or [bands["highest_occupied"] or 0.0]
        self.results |= {
            "eigenvalues": np.reshape(bands["eigenvalues"], shape) / electronvolt,
            "occupations": np.reshape(bands["occupations"], shape) * capacity,
            "ibz_kpoints": np.array(bands["kpoints"]),
            "kpoint_weights": np.array(bands["weights"]),
            "fermi_level": max(levels) / electronvolt,
        }
        if bands["moments"]:
            self.results["magmoms"] = np.array(bands["moments"])


def _without_place(message: str) -> str:
    """The user never sees the input whose lines a message counts."""
    return re.sub(r"^input(:\d+)?: ", "", message)
