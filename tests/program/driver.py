"""Runs the program, and holds the inputs and constants that the tests share."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SWELL", ROOT / "build/swell")).resolve()
DATA = Path(__file__).parent / "data"
DEBIAN_POTENTIALS = Path("/usr/share/espresso/pseudo")
EXAMPLES = ROOT / "input"
EXAMPLE_NAMES = sorted(path.stem for path in EXAMPLES.glob("*.in"))

# The hartree and the atomic unit of stress in the units of the JSON file. CODATA 2018.
RYDBERGS = 2.0
ELECTRONVOLTS = 27.211386245988
KILOBARS = 294210.157

QUICK = """\
&CONTROL
  tprnfor = .true., tstress = .true.
/
&SYSTEM
  ibrav = 2, celldm(1) = 10.26, nat = 2, ntyp = 1
  ecutwfc = 6
/
&ELECTRONS
/
ATOMIC_SPECIES
  Si 28.085 gth-lda
ATOMIC_POSITIONS crystal
  Si 0.00 0.00 0.00
  Si 0.27 0.24 0.26
K_POINTS automatic
  2 2 2 0 0 0
"""


def quick(*, control: str = "", system: str = "", electrons: str = "") -> str:
    """QUICK, with a line added at the end of each namelist, where it overrides the others."""
    first, second, third, cards = QUICK.split("/\n")
    return f"{first}{control}\n/\n{second}{system}\n/\n{third}{electrons}\n/\n{cards}"


class Run(NamedTuple):
    folder: Path
    status: int
    report: str
    errors: str

    @property
    def results(self) -> dict[str, Any]:
        return json.loads((self.folder / "result.json").read_text())

    @property
    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())


def mpirun(n_ranks: int) -> list[str]:
    """Open MPI needs leave to run as root and on too few cores. Others ignore these variables."""
    leave = [
        "OMPI_ALLOW_RUN_AS_ROOT=1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
        "OMPI_MCA_rmaps_base_oversubscribe=1",
        "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
    ]
    return ["env", *leave, "mpirun", "-np", str(n_ranks)]


def run_swell(
    folder: Path,
    *arguments: str | Path,
    stdin: str = "",
    launcher: Sequence[str] = (),
    **environment: str,
) -> Run:
    inherited = {key: value for key, value in os.environ.items() if "ESPRESSO" not in key}
    done = subprocess.run(
        [*launcher, PROGRAM, *arguments],
        cwd=folder,
        env=inherited | environment,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
    )
    return Run(folder, done.returncode, done.stdout, done.stderr)
