"""DFT+U, in every kind of calculation."""

import re

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from driver import DATA, DEBIAN_POTENTIALS, ROOT, quick, run_swell
from test_agreement import assert_agrees_with_pw

CARD = "HUBBARD ortho-atomic\n  U Si-3p 3\n"
TIGHT = "conv_thr = 1e-12"


def finish(folder, text, *options):
    options = ["--json", "result.json", "--pseudo-dir", DEBIAN_POTENTIALS, *options]
    run = run_swell(folder, *options, stdin=text)
    assert run.status == 0, run.errors
    return run


@pytest.mark.parametrize("name", ["hubbard", "hubbard-eigenvalues"])
def test_paw_with_u_gives_what_pw_does(folder, name):
    assert_agrees_with_pw(finish(folder, (DATA / f"{name}.in").read_text()).results, name)


def test_the_saved_occupations_give_the_energy_and_the_report(folder):
    run = finish(folder, quick(electrons=TIGHT) + CARD)
    manual = (ROOT / "docs/hdf5.md").read_text()
    with h5py.File(folder / "pwscf.h5") as file:
        n = file["density/hubbard"][:].reshape(2, 3, 3) / 2
        energy = file["hubbard/u"][0] * np.trace(n - n @ n, axis1=1, axis2=2).sum()
        assert file["energy/terms/hubbard"][()] == pytest.approx(energy, abs=1e-12)
        assert file["scf/energy"][-1] == pytest.approx(file["energy/total"][()], abs=1e-9)
        assert all(f"`/hubbard/{name}`" in manual for name in file["hubbard"])
    row = re.search(r"1  Si-3p(.*)", run.report)[1].split()
    expected = [2 * np.trace(n[0]), 0, *np.linalg.eigvalsh(n[0])]
    assert_allclose(np.array(row, dtype=float), expected, atol=1e-3)


def test_symmetry_and_a_spin_without_moment_change_nothing(folder):
    spin = "nspin = 2, tot_magnetization = 0"
    texts = [quick(system=system, electrons=TIGHT) for system in ["", "nosym = .true.", spin]]
    trigonal = [text.replace("0.27 0.24 0.26", "0.27 0.27 0.27") for text in texts]
    plain, *others = (finish(folder, text + CARD).results for text in trigonal)
    assert plain["n_symmetries"] > 1
    for other in others:
        assert other["total_energy_ry"] == pytest.approx(plain["total_energy_ry"], abs=1e-7)
        assert_allclose(other["forces_ry_bohr"], plain["forces_ry_bohr"], atol=1e-5)


def test_nscf_keeps_the_occupations_and_needs_the_same_card(folder):
    scf = finish(folder, quick(electrons=TIGHT) + CARD).results
    nscf = quick(control="calculation = 'nscf'")
    run = run_swell(folder, stdin=nscf)
    assert run.status != 0
    assert "Hubbard U of Si (3p, 3 eV, ortho-atomic there, none here)" in run.errors
    again = finish(folder, nscf + CARD).results
    assert_allclose(again["eigenvalues_ev"], scf["eigenvalues_ev"], atol=1e-4)


def test_a_restart_and_a_start_without_u_reach_the_same_state(folder):
    text = quick(electrons=TIGHT) + CARD
    whole = finish(folder, text).results
    assert (
        run_swell(folder, stdin=text.replace(TIGHT, f"{TIGHT}, electron_maxstep = 3")).status == 2
    )
    restarted = finish(folder, text, "--restart").results
    assert restarted["scf_iterations"] <= whole["scf_iterations"] + 1
    finish(folder, quick())
    seeded = finish(folder, text.replace(TIGHT, f"{TIGHT}, startingpot = 'file'")).results
    for other in (restarted, seeded):
        assert other["total_energy_ry"] == pytest.approx(whole["total_energy_ry"], abs=1e-9)


def test_a_relaxation_finds_the_diamond_structure(folder):
    results = finish(folder, quick(control="calculation = 'relax'", electrons=TIGHT) + CARD).results
    assert_allclose(np.abs(np.diff(results["positions_bohr"], axis=0)), 10.26 / 4, atol=0.02)


@pytest.mark.parametrize(
    ("system", "card", "words"),
    [
        ("lda_plus_u = .true., Hubbard_U(1) = 2.5", "", "HUBBARD atomic\n  U Si-3p 2.5"),
        ("", "HUBBARD\nU Si-3p 1", "names no projectors"),
        ("", "HUBBARD (wf)\nU Si-3p 1", "wf is not supported"),
        ("", CARD + "J0 Si-3p 1", "J0 is not supported"),
        ("", CARD + "V Si-3p Si-3p 1 2 0.5", "V is not supported"),
        ("", CARD + "U Si-3s 1", "a second U or shell"),
        ("", "HUBBARD atomic\nU Si-3p 1 2", "single orbitals"),
        ("", "HUBBARD atomic\nU Si-3p", "U Fe-3d 4.0"),
        ("", "HUBBARD atomic\nU Si-3p 1e3", "out of range"),
        ("", "HUBBARD atomic\nU Fe-3d 1", "The species are Si"),
        ("", "HUBBARD atomic\nU Si-4f 1", "no atomic orbital '4f'"),
        ("noncolin = .true.", CARD, "noncolin"),
        ("Hubbard_occ(1,1) = 7", CARD, "at most 6 electrons"),
        ("starting_ns_eigenvalue(1,1) = 1", CARD, "3 whole numbers"),
    ],
)
def test_refusals(folder, system, card, words):
    run = run_swell(folder, stdin=quick(system=system) + card + "\n")
    assert run.status == 1
    assert words in run.errors
