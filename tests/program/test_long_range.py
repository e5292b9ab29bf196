"""Dispersion, fields, isolated systems and the work function."""

import math
import re

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from driver import DATA, DEBIAN_POTENTIALS, ELECTRONVOLTS, PROGRAM, quick, run_swell
from test_agreement import assert_agrees_with_pw

HAS_D3 = (PROGRAM.parent / "libswell_d3.so").exists()
needs_d3 = pytest.mark.skipif(not HAS_D3, reason="built without s-dftd3")

SHEET = (DATA / "layer-dipole.in").read_text().replace("0.002", "0").replace("1e-11", "1e-9")


def attempt(folder, text, *options):
    options = ("--json", "result.json", "--pseudo-dir", DEBIAN_POTENTIALS, *options)
    return run_swell(folder, *options, stdin=text)


def solve(folder, text):
    run = attempt(folder, text)
    assert run.status == 0, run.errors
    return run


@pytest.mark.parametrize(
    "name",
    [
        "d2",
        pytest.param("d3-bj", marks=needs_d3),
        "layer-2d",
        "layer-dipole",
        "ion-field",
        "ion-mt",
    ],
)
def test_correction_gives_what_pw_does(folder, name):
    assert_agrees_with_pw(solve(folder, (DATA / f"{name}.in").read_text()).results, name)


def test_makov_and_payne_add_a_second_energy(folder):
    run = solve(folder, (DATA / "ion-mp.in").read_text())
    assert_agrees_with_pw(run.results, "ion-mp")
    printed = re.search(r"Total\+Makov-Payne energy += +(\S+)", run.report)
    assert float(printed[1]) == pytest.approx(run.results["makov_payne_energy_ry"], abs=1e-8)
    # As pw.x 7.5 prints it. It is of first order in the error of the density.
    assert float(printed[1]) == pytest.approx(-33.72304827, abs=1e-5)


def test_the_two_corrections_for_a_polar_sheet_give_the_same_work_functions(folder):
    dipole = solve(folder, SHEET).results
    above, below = dipole["vacuum_levels_ev"]
    # The step is 4πp/A, and the correction's energy is 2πp²/Ω.
    area, height = 7.6**2 * math.sqrt(3) / 2, 7.6 * 3.6
    p = math.sqrt(dipole["energy_terms_ry"]["electric_field"] / 2 * area * height / (2 * math.pi))
    assert abs(above - below) == pytest.approx(4 * math.pi * p / area * ELECTRONVOLTS, rel=0.01)
    assert dipole["work_functions_ev"][0] == pytest.approx(above - dipole["highest_occupied_ev"])
    with h5py.File(folder / "layer-dipole.h5") as file:
        assert_allclose(file["planar/potential"][:] * ELECTRONVOLTS, dipole["planar_potential_ev"])
        assert_allclose(np.diff(file["planar/heights"]), height / dipole["fft_grid"][2])

    text = SHEET.replace("tefield = .true.", "tefield = .false.")
    isolated = solve(folder, text.replace("edir = 3", "assume_isolated = '2D'")).results
    assert_allclose(isolated["work_functions_ev"], dipole["work_functions_ev"], atol=0.03)
    periodic = solve(folder, text).results
    assert_allclose(periodic["work_functions_ev"], np.mean(dipole["work_functions_ev"]), atol=0.05)


def test_a_bulk_crystal_has_no_work_function(folder):
    assert not {"planar_axis", "work_functions_ev"} & solve(folder, quick()).results.keys()


def test_bands_feel_the_dipole_correction_of_the_saved_density(folder):
    scf = solve(folder, SHEET).results
    nscf = solve(folder, SHEET.replace("tprnfor", "calculation = 'nscf', tprnfor")).results
    assert_allclose(nscf["eigenvalues_ev"], scf["eigenvalues_ev"], atol=2e-3)


def test_a_restart_with_another_dispersion_is_refused(folder):
    assert attempt(folder, quick(system="london = .true.", electrons="electron_maxstep=2")).status
    run = attempt(folder, quick(), "--restart")
    assert run.status != 0
    assert "the dispersion (D2" in run.errors
    assert attempt(folder, quick(system="vdw_corr = 'grimme-d2'"), "--restart").status == 0


@pytest.mark.parametrize(
    ("control", "system", "message"),
    [
        ("", "vdw_corr = 'dft-d3'", "no parameters for the functional" if HAS_D3 else "s-dftd3"),
        ("", "vdw_corr = 'dft-d3', dftd3_version = 2", "dftd3_version = 2 is not supported"),
        ("", "vdw_corr = 'dft-d3', london = .true.", "Remove one of them"),
        ("", "vdw_corr = 'TS'", "is not supported"),
        ("", "assume_isolated = '2D'", "in the xy plane"),
        ("", "assume_isolated = 'mp', ibrav = 6, celldm(3) = 1", "needs ibrav = 1, 2 or 3"),
        ("tefield = .true.", "edir = 4", "out of range"),
        ("tefield = .true., calculation = 'vc-relax'", "", "no stress"),
    ],
)
def test_what_cannot_be_done_is_refused(folder, control, system, message):
    run = attempt(folder, quick(control=control, system=system))
    assert run.status != 0
    assert message in run.errors
