"""swell gives pw.x's numbers."""

import json
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

from driver import DATA, DEBIAN_POTENTIALS, EXAMPLE_NAMES, PROGRAM, QUICK, ROOT, run_swell

# A larger collection of pw.x's results, kept outside the repository, and what must pass of it.
COLLECTION = ROOT.parent / "shared"
GROUPS = ["cases/core", "cases/us", "cases/paw", "cases/workflow", "cases/advanced", "inputs"]

TOLERANCES = {
    "total_energy_ry": 1e-6,  # per atom
    "forces_ry_bohr": 2e-5,
    "stress_kbar": 0.2,
    "total_magnetization": 2e-3,
    "fermi_energy_ev": 1e-3,
    "highest_occupied_ev": 1e-3,
    "lowest_unoccupied_ev": 1e-3,
    "n_gvectors": 0,
}


def assert_agrees_with_pw(actual, name):
    expected = json.loads((DATA / f"{name}.json").read_text())
    assert "total_energy_ry" in expected
    for key in expected.keys() - {"source"}:
        allowed = TOLERANCES[key] * (actual["natoms"] if key == "total_energy_ry" else 1)
        assert_allclose(actual[key], expected[key], rtol=0, atol=allowed, err_msg=key)


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_example_gives_what_pw_does_with_the_same_potentials(example, name):
    assert_agrees_with_pw(example(name).results, name)


@pytest.mark.parametrize("name", ["ultrasoft", "paw"])
def test_augmented_potentials_give_what_pw_does(folder, name):
    options = ["--json", "result.json", "--pseudo-dir", DEBIAN_POTENTIALS]
    run = run_swell(folder, *options, DATA / f"{name}.in")
    assert run.status == 0, run.errors
    assert_agrees_with_pw(run.results, name)


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_terms_add_up_and_occupations_count_the_electrons(example, name):
    results = example(name).results
    assert sum(results["energy_terms_ry"].values()) == pytest.approx(
        results["total_energy_ry"], abs=1e-9
    )
    electrons = sum(
        weight * sum(bands)
        for spin in results["occupations"]
        for weight, bands in zip(results["kweights"], spin, strict=True)
    )
    assert electrons == pytest.approx(results["n_electrons"], abs=1e-8)


def test_a_built_in_potential_gives_the_same_energy_from_its_upf_file(folder):
    (folder / "Si.upf").write_text(run_swell(folder, "upf", "gth-lda", "Si").report)
    built_in = run_swell(folder, "--json", "result.json", "si.in").results
    text = QUICK.replace("gth-lda", "Si.upf")
    run = run_swell(folder, "--json", "result.json", "--pseudo-dir", ".", stdin=text)
    assert run.status == 0, run.errors
    assert run.results["total_energy_ry"] == pytest.approx(built_in["total_energy_ry"], abs=1e-6)


@pytest.mark.skipif(not (COLLECTION / "tools/check.py").is_file(), reason="no ../shared")
@pytest.mark.parametrize("group", GROUPS)
def test_reference_collection(group):
    command = [COLLECTION / "tools/check.py", "--swell", f"'{PROGRAM}'", COLLECTION / group]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
