"""ASE's Espresso calculator and phonopy work with swell in the place of pw.x."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk
from ase.calculators.espresso import Espresso, EspressoProfile
from ase.io import read
from numpy.testing import assert_allclose
from phonopy import Phonopy
from phonopy.interface.qe import parse_set_of_forces, read_pwscf, write_pwscf
from phonopy.physical_units import get_calculator_physical_units

import swell
from driver import ELECTRONVOLTS, PROGRAM, run_swell
from swell.tools.spectra import labelled_path


def espresso(folder, kpts=(2, 2, 2), **keywords) -> Espresso:
    return Espresso(
        profile=EspressoProfile(command=f"'{PROGRAM}'", pseudo_dir=folder),
        directory=folder,
        pseudopotentials={"Si": "gth-lda"},
        input_data={"ecutwfc": 8, "outdir": ".", "conv_thr": 1e-9, **keywords},
        kpts=kpts,
    )


@pytest.mark.parametrize("calculation", ["relax", "vc-relax"])
def test_espresso_relaxes(tmp_path, calculation):
    atoms = bulk("Si")
    atoms.positions[1] += 0.05
    atoms.calc = espresso(tmp_path, calculation=calculation)
    energy = atoms.get_potential_energy()
    result = swell.load(tmp_path / "pwscf.h5")
    final = result.atoms()
    # ASE reads pw.x's output with the constants of 2006.
    assert energy == pytest.approx(final.get_potential_energy(), rel=2e-7)
    assert np.abs(atoms.get_forces()).max() < 0.03
    frames = read(tmp_path / "espresso.pwo", ":")
    assert len(frames) >= len(result.images()) > 2
    for frame, saved in [*zip(frames, result.images(), strict=False), (frames[-1], final)]:
        assert_allclose(frame.positions, saved.positions, atol=1e-6)
        assert_allclose(frame.cell, saved.cell, atol=1e-6)
    assert (final.get_volume() != pytest.approx(atoms.get_volume())) == (calculation == "vc-relax")


def test_espresso_computes_a_band_structure(tmp_path):
    atoms = bulk("Si")
    atoms.calc = espresso(tmp_path)
    atoms.get_potential_energy()
    path = atoms.cell.bandpath("LGX,KG", npoints=12)
    atoms.calc = espresso(tmp_path, path, calculation="bands", nbnd=6, verbosity="high")
    atoms.get_properties(["eigenvalues"])
    result = swell.load(tmp_path / "pwscf.bands.h5")
    assert_allclose(atoms.calc.get_ibz_k_points(), path.kpts, atol=1e-6)
    levels = [atoms.calc.get_eigenvalues(k) for k in range(len(path.kpts))]
    assert_allclose(levels, result.eigenvalues[0] * ELECTRONVOLTS, atol=1e-4)

    drawn = labelled_path(result)
    assert drawn.labels == ["L", "Γ", "X", "K", "Γ"]
    assert_allclose(drawn.distances * swell.units.angstrom, path.get_linear_kpoint_axis()[0])


def test_phonopy_reads_the_forces_and_finds_the_optical_mode(tmp_path):
    atoms = bulk("Si")
    atoms.calc = espresso(tmp_path, tprnfor=True)
    atoms.get_forces()
    cell, pseudopotentials = read_pwscf(tmp_path / "espresso.pwi")
    phonons = Phonopy(cell, np.eye(3, dtype=int), calculator="qe")
    phonons.generate_displacements(distance=0.02)
    [displaced] = phonons.supercells_with_displacements
    write_pwscf(tmp_path / "cell.in", displaced, pseudopotentials)
    header = "&control tprnfor=.true. /\n&system ibrav=0, nat=2, ntyp=1, ecutwfc=8 /\n"
    header += "&electrons conv_thr=1e-10 /\nK_POINTS automatic\n2 2 2 0 0 0\n"
    run = run_swell(tmp_path, stdin=header + (tmp_path / "cell.in").read_text())
    (tmp_path / "cell.out").write_text(run.report)
    phonons.forces = parse_set_of_forces(2, [tmp_path / "cell.out"], verbose=False)
    phonons.produce_force_constants()
    matrix = phonons.force_constants.transpose(0, 2, 1, 3).reshape(6, 6) / displaced.masses[0]
    terahertz = np.sqrt(np.linalg.eigvalsh(matrix)[3:]) * get_calculator_physical_units("qe").factor

    # The same from the energy: moving one atom by u costs ½ (M/2) ω² u².
    def energy(u: float) -> float:
        moved = Atoms("Si2", atoms.positions + np.outer([0, 1], [u, 0, 0]), cell=atoms.cell)
        calculator = swell.Swell(
            pseudopotentials="gth-lda", ecutwfc=8, kpts=(2, 2, 2), conv_thr=1e-12
        )
        return calculator.get_potential_energy(moved)

    curvature = 2 * (energy(0.02) - energy(0.01)) / (0.02**2 - 0.01**2)
    to_terahertz = get_calculator_physical_units("vasp").factor
    assert_allclose(
        terahertz, np.sqrt(2 * curvature / displaced.masses[0]) * to_terahertz, rtol=5e-3
    )
