"""swell.Swell gives what a fresh run of the program gives, whatever it was asked before."""

import _thread
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk
from ase.calculators.calculator import InputError, PropertyNotPresent, SCFError
from ase.calculators.espresso import EspressoProfile
from ase.constraints import FixAtoms
from ase.optimize import BFGS
from numpy.testing import assert_allclose

import swell
from driver import ELECTRONVOLTS, ROOT, run_swell
from swell.ase_io import input_text

SILICON = {"pseudopotentials": "gth-lda", "ecutwfc": 8, "conv_thr": 1e-12, "kpts": (2, 2, 2)}
METAL = SILICON | {"occupations": "smearing", "degauss": 0.02}


def rattled_silicon(**changes) -> Atoms:
    atoms = bulk("Si")
    atoms.rattle(0.05, seed=1)
    atoms.calc = swell.Swell(**SILICON | changes)
    return atoms


def assert_like_the_program(atoms: Atoms, folder: Path) -> swell.Result:
    """The tolerances are those of conv_thr: an error ε of the energy is √ε in the rest."""
    arguments = atoms.calc.parameters | {"tprnfor": True, "tstress": True}
    run = run_swell(folder, stdin=input_text(atoms, arguments, folder, None))
    assert run.status == 0, run.errors
    result = swell.load(folder / "pwscf.h5")
    fresh = result.atoms()
    assert atoms.get_potential_energy() == pytest.approx(fresh.get_potential_energy(), abs=1e-8)
    assert_allclose(atoms.get_forces(), fresh.get_forces(), atol=5e-5)
    assert_allclose(atoms.get_stress(), fresh.get_stress(), atol=2e-6)
    return result


def test_any_change_of_the_atoms_or_parameters_gives_the_answer_of_a_fresh_run(tmp_path):
    atoms = bulk("Si")
    atoms.calc = swell.Swell(**METAL)
    perfect = atoms.get_positions()
    changes = [
        lambda: None,
        lambda: atoms.set_positions(perfect + np.outer([0, 1], [0.02, 0.02, 0.02])),
        lambda: atoms.rattle(0.02, seed=1),
        lambda: atoms.rattle(0.02, seed=2),
        lambda: atoms.set_positions(perfect),
        lambda: atoms.set_cell(atoms.cell * 1.02, scale_atoms=True),
        lambda: atoms.set_cell(atoms.cell @ np.diag([1, 1, 0.98]), scale_atoms=True),
        lambda: atoms.translate([3, 1, 0]),
        lambda: atoms.calc.set(ecutwfc=10),
        lambda: atoms.calc.set(kpts=None),
        lambda: atoms.set_chemical_symbols(["Al", "P"]),
        lambda: atoms.pop(),
    ]
    for change in changes:
        change()
        assert_like_the_program(atoms, tmp_path)


def test_ultrasoft_atoms_follow_a_move_and_a_strain(tmp_path):
    atoms = rattled_silicon(
        pseudopotentials={"Si": "Si.pbe-nl-rrkjus_psl.1.0.0.UPF"},
        pseudo_dir="/usr/share/espresso/pseudo",
        ecutrho=64,
        kpts=(1, 1, 1),
    )
    with pytest.warns(UserWarning, match="^ecut.* is below"):
        atoms.get_forces()
    atoms.rattle(0.02, seed=2)
    assert_like_the_program(atoms, tmp_path)
    atoms.set_cell(atoms.cell * 1.01, scale_atoms=True)
    assert_like_the_program(atoms, tmp_path)


def test_a_relaxation_reuses_its_solutions_and_restores_the_bond():
    log = io.StringIO()
    atoms = rattled_silicon(log=log)
    atoms.set_constraint(FixAtoms([0]))
    atoms.get_forces()
    first, printed = atoms.calc.scf_steps, log.getvalue()
    atoms.get_stress()
    assert log.getvalue() == printed, "the stress needs no second SCF"
    assert BFGS(atoms, logfile=None).run(fmax=1e-3, steps=20)
    assert atoms.calc.scf_steps < first
    assert_allclose(atoms.positions[1] - atoms.positions[0], [5.43 / 4] * 3, atol=2e-3)


def test_the_stress_has_the_sign_and_units_of_ase():
    atoms = rattled_silicon(ecutwfc=20, kpts=(1, 1, 1))
    atoms.set_cell(atoms.cell * 0.95, scale_atoms=True)
    pressure, cell = -atoms.get_stress()[:3].mean(), atoms.get_cell()
    points = []
    for scale in (0.99, 1.01):
        atoms.set_cell(cell * scale, scale_atoms=True)
        points.append((atoms.get_volume(), atoms.get_potential_energy()))
    volume_change, energy_change = np.diff(points, axis=0)[0]
    # At a fixed cutoff the slope also holds the Pulay stress, which is a few per cent of it.
    assert pressure == pytest.approx(-energy_change / volume_change, rel=0.05)


def test_bands_moments_and_the_saved_file_are_those_of_the_program(tmp_path):
    atoms = Atoms("H2", [[0, 0, 0], [2.5, 0, 0]], cell=[6, 4, 4], magmoms=[1, -1], pbc=True)
    atoms.calc = swell.Swell(**METAL | {"kpts": (2, 1, 1), "diago_full_acc": True})
    with pytest.raises(PropertyNotPresent):
        atoms.calc.get_fermi_level()
    result = assert_like_the_program(atoms, tmp_path)
    assert result.loewdin.moments[0] > 0.5
    assert_allclose(atoms.get_magnetic_moments(), result.loewdin.moments, atol=1e-4)
    assert atoms.get_magnetic_moment() == pytest.approx(0, abs=1e-4)
    levels = atoms.calc.get_eigenvalues(kpt=1, spin=1)
    assert_allclose(levels, result.eigenvalues[1, 1] * ELECTRONVOLTS, atol=1e-3)
    fermi_level = result.fermi_levels[0] * ELECTRONVOLTS
    assert atoms.calc.get_fermi_level() == pytest.approx(fermi_level, abs=1e-3)
    atoms.calc.write(tmp_path / "saved.h5")
    assert swell.load(tmp_path / "saved.h5").energy == pytest.approx(result.energy, abs=1e-9)


def test_a_moment_that_has_collapsed_comes_back(tmp_path):
    atoms = Atoms("H2", [[0, 0, 0], [1, 0, 0]], cell=[6, 4, 4], magmoms=[1, -1], pbc=True)
    atoms.calc = swell.Swell(**METAL | {"kpts": None})
    assert_allclose(atoms.get_magnetic_moments(), 0, atol=1e-4)
    for _ in range(6):
        atoms.positions[1, 0] += 0.25
        atoms.get_forces()
    assert assert_like_the_program(atoms, tmp_path).loewdin.moments[0] > 0.5


def test_it_takes_the_arguments_of_espresso(tmp_path):
    (tmp_path / "pseudo").mkdir()
    (tmp_path / "pseudo/Si.upf").write_text(run_swell(tmp_path, "upf", "gth-lda", "Si").report)
    atoms = rattled_silicon()
    expected = atoms.get_potential_energy()
    atoms.calc = swell.Swell(
        profile=EspressoProfile(command="pw.x", pseudo_dir="pseudo"),
        directory=tmp_path,
        pseudopotentials={"Si": "Si.upf"},
        input_data={"SYSTEM": {"ecutwfc": np.float64(8)}, "conv_thr": 1e-12},
        kpts=(2, 2, 2),
    )
    assert atoms.get_potential_energy() == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"ecutwcf": 8}, InputError, "ecutwcf"),
        ({"nbnd": 2}, InputError, "^nbnd = 2"),
        ({"calculation": "relax"}, InputError, "needs the swell program"),
        ({"pseudopotentials": {"C": "gth-lda"}}, InputError, "for Si"),
        ({"electron_maxstep": 2}, SCFError, "after 2 steps"),
    ],
)
def test_errors_are_exceptions_that_leave_no_stale_result(arguments, error, words):
    atoms = rattled_silicon()
    atoms.get_forces()
    atoms.rattle(0.05, seed=2)
    atoms.calc.set(**arguments)
    for ask in (atoms.get_forces, atoms.get_stress):
        with pytest.raises(error, match=words):
            ask()


def test_ctrl_c_ends_the_scf_at_its_next_step_and_the_calculator_lives_on(tmp_path):
    class Interrupter(io.StringIO):
        n_steps = 0

        def flush(self):
            self.n_steps += 1
            if self.n_steps == 2:
                _thread.interrupt_main()

    log = Interrupter()
    atoms = rattled_silicon(log=log)
    with pytest.raises(KeyboardInterrupt):
        atoms.get_forces()
    assert log.n_steps == 2
    assert_like_the_program(atoms, tmp_path)


def test_reading_a_result_needs_neither_ase_nor_the_compiled_module():
    script = (
        "import sys; sys.modules.update(ase=None, _swell=None, matplotlib=None, scipy=None);"
        "import swell; swell.load('../tests/program/data/format-1.h5').density()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT / "python_tools", check=True)
