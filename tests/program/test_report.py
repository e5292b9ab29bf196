"""The report says what the JSON file does, in a form that ASE and scripts for pw.x can read."""

import io
import re

import ase.io
import numpy as np
import pytest
from ase.build import bulk
from ase.calculators.espresso import Espresso, EspressoProfile
from ase.io.espresso import units
from numpy.testing import assert_allclose

import swell
from driver import EXAMPLE_NAMES, KILOBARS, PROGRAM, RYDBERGS, Run, quick, run_swell


def read_with_ase(run: Run) -> ase.Atoms:
    [atoms] = ase.io.read(io.StringIO(run.report), index=":", format="espresso-out")
    return atoms


def assert_ase_reads_the_results(run: Run) -> None:
    atoms, results = read_with_ase(run), run.results
    [file] = run.folder.glob("*.h5")
    saved = swell.load(file)
    bohr, rydberg = units["Bohr"], units["Ry"]

    assert atoms.get_chemical_symbols() == saved.symbols
    assert_allclose(atoms.cell / bohr, saved.cell, atol=1e-8)
    assert_allclose(atoms.positions / bohr, saved.positions, atol=1e-8)
    assert_allclose(atoms.get_potential_energy() / rydberg, results["total_energy_ry"], 0, 1e-8)
    if "forces_ry_bohr" in results:
        assert_allclose(atoms.get_forces() * bohr / rydberg, results["forces_ry_bohr"], atol=1e-8)
    if "stress_kbar" in results:
        kbar = -atoms.get_stress(voigt=False) * bohr**3 / rydberg * KILOBARS / RYDBERGS
        assert_allclose(kbar, results["stress_kbar"], atol=1e-3)

    calc = atoms.calc
    assert_allclose(calc.get_ibz_k_points(), results["kpoints_crystal"], atol=1e-7)
    assert_allclose(calc.get_k_point_weights(), results["kweights"], atol=1e-8)
    assert calc.get_number_of_spins() == len(results["eigenvalues_ev"])
    for spin, k in np.ndindex(np.shape(results["eigenvalues_ev"])[:2]):
        assert_allclose(calc.get_eigenvalues(k, spin), results["eigenvalues_ev"][spin][k], 0, 1e-4)
    if level := results.get("fermi_energy_ev", results.get("highest_occupied_ev")):
        assert calc.get_fermi_level() == pytest.approx(level, abs=1e-4)


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_ase_reads_an_example(example, name):
    assert_ase_reads_the_results(example(name))


@pytest.mark.parametrize(
    "system",
    [
        "nbnd = 4",
        "nbnd = 8",
        "nbnd = 9, nspin = 2, tot_magnetization = 0",
        "nspin = 2, tot_magnetization = 1, occupations = 'smearing', degauss = 0.05",
    ],
)
def test_ase_reads_a_verbose_report(folder, system):
    text = quick(control="verbosity = 'high'", system=system)
    run = run_swell(folder, "--json", "result.json", stdin=text)
    assert "occupation numbers" in run.report
    assert_ase_reads_the_results(run)


@pytest.mark.parametrize(
    "words",
    [
        "ATOMIC_POSITIONS",
        "Debye temperature",
        "celldm(1) scan",
        "Program PWSCF",
        "!    total energy = -1 Ry",
        "number of k points= 3",
        "End of self-consistent calculation",
        "convergence NOT achieved, JOB DONE.",
    ],
)
def test_titles_and_names_cannot_pose_as_markers(folder, words):
    (folder / words).write_text(quick(control=f"title = '{words}', prefix = '{words}'"))
    run = run_swell(folder, "--json", "result.json", words)
    assert_ase_reads_the_results(run)
    assert run.report.count("!") == run.report.count("JOB DONE.") == 1
    assert "convergence NOT achieved" not in run.report


def test_the_report_has_each_step_and_the_markers_that_scripts_seek(example):
    run = example("si")
    steps = re.findall(r"^ +(\d+) +-\d+\.\d{8} +\d\.\d\de[-+]\d\d ", run.report, re.MULTILINE)
    assert [int(step) for step in steps] == list(range(1, run.results["scf_iterations"] + 1))
    assert run.report.startswith("Program PWSCF v.")
    assert run.report.endswith("JOB DONE.\n")
    for words in ["device", "convergence has been achieved", "timing", "peak memory"]:
        assert words in run.report


def test_the_program_stands_in_for_pw_in_the_calculator_of_ase(tmp_path):
    profile = EspressoProfile(command=f"'{PROGRAM}'", pseudo_dir=tmp_path)
    assert profile.version() == "7.5"
    atoms = bulk("Si")
    atoms.rattle(0.05, seed=1)
    atoms.calc = Espresso(
        profile=profile,
        directory=tmp_path,
        pseudopotentials={"Si": "gth-lda"},
        input_data={"ecutwfc": 6, "tprnfor": True, "outdir": "."},
        kpts=(2, 2, 2),
    )
    forces = atoms.get_forces() * units["Bohr"] / units["Ry"]
    assert_allclose(forces, swell.load(tmp_path / "pwscf.h5").forces * RYDBERGS, atol=1e-8)
