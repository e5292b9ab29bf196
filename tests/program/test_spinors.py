"""Noncollinear magnetism and spin-orbit coupling."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import swell
from driver import DATA, DEBIAN_POTENTIALS, quick, run_swell

SMEARING = "occupations = 'smearing', degauss = 0.02"
SPIN_ORBIT = "noncolin = .true., lspinorb = .true."


def solve(folder, text, *arguments):
    options = ["--json", "result.json", "--pseudo-dir", DEBIAN_POTENTIALS]
    run = run_swell(folder, *options, *arguments, stdin=text)
    assert run.status == 0, run.errors
    return run.results


def relativistic(text):
    return text.replace("gth-lda", "Si.rel-pbe-rrkj.UPF")


def oxygen(potential, system):
    """Molecules so close that the density is nowhere negative, where pw.x's conventions differ."""
    return f"""\
&CONTROL tprnfor = .true. /
&SYSTEM
  ibrav = 1, celldm(1) = 5.5, nat = 2, ntyp = 1, ecutwfc = 25, ecutrho = 200, {SMEARING}
  starting_magnetization(1) = 0.4, nosym = .true., {system}
/
&ELECTRONS conv_thr = 1e-10 /
ATOMIC_SPECIES
  O 16 {potential}
ATOMIC_POSITIONS crystal
  O 0.00 0.00 0.00
  O 0.25 0.25 0.25
K_POINTS crystal
  1
  0.25 0.25 0.25 1
"""


@pytest.mark.parametrize("name", ["spin-orbit", "magnetic-spin-orbit"])
def test_ultrasoft_spin_orbit_coupling_gives_what_pw_does(folder, name):
    actual = solve(folder, (DATA / f"{name}.in").read_text())
    expected = json.loads((DATA / f"{name}.json").read_text())
    for key, allowed in [
        ("total_energy_ry", 1e-6),
        ("stress_kbar", 0.2),
        ("fermi_energy_ev", 1e-3),
    ]:
        assert_allclose(actual[key], expected[key], rtol=0, atol=allowed, err_msg=key)


@pytest.mark.parametrize("potential", ["gth-pbe", "O.pz-kjpaw.UPF"])
def test_parallel_moments_in_any_direction_give_the_collinear_result(folder, potential):
    collinear = solve(folder, oxygen(potential, "nspin = 2"))
    assert collinear["total_magnetization"] > 1
    for polar, azimuth in [(0, 0), (65, 140)]:
        angles = f"angle1 = {polar}, angle2 = {azimuth}"
        turned = solve(folder, oxygen(potential, f"noncolin = .true., {angles}"))
        assert turned["total_energy_ry"] == pytest.approx(collinear["total_energy_ry"], abs=1e-7)
        assert_allclose(turned["forces_ry_bohr"], collinear["forces_ry_bohr"], atol=2e-5)
        theta, phi = np.radians([polar, azimuth])
        axis = np.array([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
        moment = axis * collinear["total_magnetization"]
        assert_allclose(turned["total_magnetization"], moment, atol=1e-4)


def test_spinors_without_moments_or_coupling_double_every_band(folder):
    found = []
    for system in ("", "noncolin = .true."):
        results = solve(folder, quick(system=system, electrons="conv_thr = 1e-11"))
        found.append((results, swell.load(folder / "pwscf.h5").loewdin.populations))
    (plain, plain_charges), (spinors, charges) = found
    assert spinors["total_energy_ry"] == pytest.approx(plain["total_energy_ry"], abs=1e-8)
    doubled = np.repeat(plain["eigenvalues_ev"], 2, axis=2)
    assert_allclose(spinors["eigenvalues_ev"], doubled, atol=1e-3)
    assert_allclose(charges, plain_charges, atol=1e-4)


def test_later_runs_take_up_the_saved_spinors_and_moments(folder):
    system = f"{SPIN_ORBIT}, starting_magnetization(1) = 0.2, angle1(1) = 30, {SMEARING}"
    scf = solve(folder, relativistic(quick(system=system, electrons="conv_thr = 1e-10")))
    nscf = solve(folder, relativistic(quick(control="calculation = 'nscf'", system=system)))
    levels = [np.array(results["eigenvalues_ev"])[..., :8] for results in (scf, nscf)]
    assert_allclose(*levels, atol=1e-3)
    saved = "startingpot = 'file', startingwfc = 'file'"
    again = solve(folder, relativistic(quick(system=system, electrons=saved)))
    assert again["scf_iterations"] == 1
    assert again["total_energy_ry"] == pytest.approx(scf["total_energy_ry"], abs=1e-7)

    without = quick(control="calculation = 'nscf'", system=f"{system}, lspinorb = .false.")
    run = run_swell(folder, "--pseudo-dir", DEBIAN_POTENTIALS, stdin=relativistic(without))
    assert run.status != 0
    assert "lspinorb" in run.errors


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ("lspinorb = .true.", "needs noncolin"),
        (SPIN_ORBIT, "fully relativistic"),
        ("noncolin = .true., nspin = 2", "excludes noncolin"),
        ("noncolin = .true., tot_magnetization = 2", "tot_magnetization"),
        ("noncolin = .true., nbnd = 7", "too few"),
    ],
)
def test_refusals_name_the_cause(folder, system, words):
    run = run_swell(folder, stdin=quick(system=system))
    assert run.status != 0
    assert words in run.errors
