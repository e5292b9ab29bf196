"""Runs at fixed density, tetrahedra, densities of states and projections."""

import io
import signal
import subprocess

import ase.io
import numpy as np
import pytest
from numpy.testing import assert_allclose

import swell
from driver import ELECTRONVOLTS, EXAMPLES, PROGRAM, QUICK, quick, run_swell

MESH = "automatic\n  2 2 2 0 0 0"
DEBIAN = "/usr/share/espresso/pseudo"
TENTH_OF_A_MEV = 1e-4 / ELECTRONVOLTS

ALUMINIUM = """\
&CONTROL
  calculation = '{kind}', pseudo_dir = '{folder}'
/
&SYSTEM
  ibrav = 2, celldm(1) = 7.6, nat = 1, ntyp = 1, ecutwfc = 12, occupations = '{scheme}'
/
&ELECTRONS
  conv_thr = 1e-11
/
ATOMIC_SPECIES
  Al 26.98 Al.pz-vbc.UPF
ATOMIC_POSITIONS crystal
  Al 0 0 0
K_POINTS automatic
  {mesh}
"""

OXYGEN = f"""\
&CONTROL
  calculation = 'scf', pseudo_dir = '{DEBIAN}'
/
&SYSTEM
  ibrav = 1, celldm(1) = 6, nat = 1, ntyp = 1, ecutwfc = 20, ecutrho = 100, nbnd = 6
  nspin = 2, tot_magnetization = 2, occupations = 'smearing', degauss = 0.02
/
&ELECTRONS
  conv_thr = 1e-11, diago_full_acc = .true.
/
ATOMIC_SPECIES
  O 16 O.pz-kjpaw.UPF
ATOMIC_POSITIONS crystal
  O 0.1 0.2 0.3
K_POINTS gamma
"""


def solve(folder, text, *arguments):
    run = run_swell(folder, "--json", "result.json", *arguments, stdin=text)
    assert run.status == 0, run.errors
    return run


def later(kind, kpoints=MESH, system="nbnd = 8"):
    return quick(control=f"calculation = '{kind}'", system=system).replace(MESH, kpoints)


@pytest.fixture
def silicon(folder):
    """A folder with the result of an SCF."""
    tight = "conv_thr = 1e-13, diago_full_acc = .true."
    solve(folder, quick(system="nbnd = 8", electrons=tight))
    return folder


# From pw.x 7.5: the SCF's energy in Ry and Fermi level in eV, and that on the denser mesh.
@pytest.mark.parametrize(
    ("scheme", "energy", "level", "denser_level"),
    [
        ("tetrahedra", -4.19343036, 8.1340, 7.9917),
        ("tetrahedra_lin", -4.14613157, 7.8606, 7.9601),
        ("tetrahedra_opt", -4.16227819, 7.7698, 7.9039),
    ],
)
def test_tetrahedra_give_what_pw_does(folder, scheme, energy, level, denser_level):
    def results(kind, mesh):
        text = ALUMINIUM.format(kind=kind, folder=DEBIAN, scheme=scheme, mesh=mesh)
        return solve(folder, text).results

    scf = results("scf", "4 4 4 1 1 1")
    assert scf["total_energy_ry"] == pytest.approx(energy, abs=1e-6)
    assert scf["fermi_energy_ev"] == pytest.approx(level, abs=1e-3)
    assert results("nscf", "7 7 7 0 0 0")["fermi_energy_ev"] == pytest.approx(
        denser_level, abs=1e-3
    )
    saved = swell.load(folder / "pwscf.nscf.h5")
    assert saved.gap is None
    energies, total, _ = saved.dos()
    step = energies[1] - energies[0]
    count = np.interp(saved.fermi_levels[0], energies + step / 2, total[0].cumsum() * step)
    assert count == pytest.approx(3, abs=1e-4)


def test_nscf_on_the_same_mesh_repeats_the_scf_and_leaves_its_file(silicon):
    before = (silicon / "pwscf.h5").read_bytes()
    run = solve(silicon, later("nscf"))
    assert run.errors == ""
    assert (silicon / "pwscf.h5").read_bytes() == before
    scf, nscf = (swell.load(silicon / name) for name in ("pwscf.h5", "pwscf.nscf.h5"))
    assert_allclose(nscf.eigenvalues, scf.eigenvalues, atol=TENTH_OF_A_MEV)
    assert_allclose(nscf.loewdin.populations, scf.loewdin.populations, atol=1e-4)
    assert nscf.gap.width == pytest.approx(nscf.lowest_unoccupied - nscf.highest_occupied)
    assert nscf.energy is None
    assert run_swell(silicon, "inspect", "pwscf.nscf.h5").status == 0


def test_paw_with_spin_keeps_its_potential_from_real_to_complex_orbitals(folder):
    solve(folder, OXYGEN)
    path = "crystal\n 2\n 0 0 0 1\n 1 0 -1 1"
    solve(folder, OXYGEN.replace("'scf'", "'bands'").replace("gamma", path))
    scf, bands = (swell.load(folder / name) for name in ("pwscf.h5", "pwscf.bands.h5"))
    assert_allclose(bands.eigenvalues, scf.eigenvalues.repeat(2, axis=1), atol=TENTH_OF_A_MEV)
    assert_allclose(bands.fermi_levels, scf.fermi_levels)
    assert scf.loewdin.moments[0] == pytest.approx(2, abs=0.01)


def test_no_state_is_missed_wherever_the_bands_end(silicon):
    points = "crystal\n 2\n 0 0 0 1\n 0.5 0.5 0 1"

    def levels(n_bands):
        run = solve(silicon, later("bands", points, f"nbnd = {n_bands}"))
        return np.array(run.results["eigenvalues_ev"])

    # With the buffer, this is most of the basis.
    nearly_all = levels(56)
    for n_bands in (4, 5, 6, 9, 13, 17):
        assert_allclose(levels(n_bands), nearly_all[..., :n_bands], atol=1e-4)


def test_the_last_band_may_lie_in_a_cluster_of_close_levels(folder):
    def cell(kind, n_bands, kpoints):
        text = ALUMINIUM.format(kind=kind, folder=DEBIAN, scheme="smearing", mesh="")
        system = f"ibrav = 1, celldm(1) = 7.6, nat = 4, nbnd = {n_bands}, degauss = 0.02"
        atoms = "Al 1e-4 2e-4 0\n Al 0 0.5 0.5\n Al 0.5 1e-4 0.5\n Al 0.5 0.5 0"
        text = text.replace("ibrav = 2, celldm(1) = 7.6, nat = 1", system)
        text = text.replace("Al 0 0 0", atoms).replace("automatic", kpoints)
        return np.array(solve(folder, text).results["eigenvalues_ev"])

    cell("scf", 12, "automatic\n 2 2 2 0 0 0")
    path = "crystal_b\n 2\n M 5\n R 1"
    many = cell("bands", 26, path)
    for n_bands in (9, 13):
        assert_allclose(cell("bands", n_bands, path), many[..., :n_bands], atol=1e-5)


def test_symmetrised_projections_sum_as_the_whole_mesh_does(folder):
    def along_111(text):
        return text.replace("0.27 0.24 0.26", "0.27 0.27 0.27")

    solve(folder, along_111(QUICK))
    found = []
    for system in ("nbnd = 8", "nbnd = 8, nosym = .true."):
        solve(folder, along_111(later("nscf", "automatic\n 3 3 3 0 0 0", system)))
        saved = swell.load(folder / "pwscf.nscf.h5")
        found.append((len(saved.kpoints), saved.loewdin.populations, saved.dos().projected))
    assert found[0][0] < found[1][0]
    assert_allclose(found[0][1], found[1][1], atol=1e-4)
    assert_allclose(found[0][2].sum(axis=1), found[1][2].sum(axis=1), rtol=1e-3)


def test_projections_and_densities_of_states_obey_their_sum_rules(silicon):
    saved = swell.load(silicon / "pwscf.h5")
    assert [orbital.l for orbital in saved.atomic_orbitals] == [0, 1, 1, 1] * 2
    weights = saved.projections()
    assert weights.min() >= 0
    assert max(weights.sum(axis=3).max(), weights.sum(axis=2).max()) < 1 + 1e-9
    assert 0 < saved.loewdin.spilling < 0.02
    energies, total, projected = saved.dos()
    step = energies[1] - energies[0]
    assert total.sum() * step == pytest.approx(16)
    expected = 2 * np.einsum("k,kno->o", saved.weights, weights[0])
    assert_allclose(projected[0].sum(axis=0) * step, expected, atol=1e-8)


def test_a_plain_scf_without_disk_io_spends_nothing_on_projections(folder):
    assert "projections" not in solve(folder, quick(control="disk_io = 'none'")).report
    assert swell.load(folder / "pwscf.h5").loewdin is None
    solve(folder, later("nscf"))


def test_a_path_keeps_its_points_corners_labels_and_jumps(silicon):
    path = "tpiba_b\n 4\n L 2\n 0 0 0 0 ! Gamma\n 1 0 0 3 # X point\n 1 0.5 0 1"
    run = solve(silicon, later("bands", path))
    saved = swell.load(silicon / "pwscf.bands.h5")
    distances, corners, labels = saved.band_path
    assert (corners, labels) == ([0, 2, 3, 6], ["L", "Γ", "X", ""])
    assert_allclose(distances[corners] * 10.26 / (2 * np.pi), np.cumsum([0, 0.75**0.5, 0, 0.5]))
    assert saved.occupations is None
    atoms = ase.io.read(io.StringIO(run.report), format="espresso-out")
    assert_allclose(atoms.calc.get_eigenvalues(6), run.results["eigenvalues_ev"][0][6], atol=1e-4)


def test_little_memory_changes_the_groups_but_not_the_bands(silicon, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    text = later("bands", "crystal_b\n 2\n 0 0 0 150\n 0.5 0.2 0 1")
    whole = solve(silicon, text, "--device", "cpu")
    needed = whole.report.split("memory needed")[1].split()
    assert needed[2] == "MiB"
    parts = solve(silicon, text, "--device", "cpu", "--max-memory", f"{float(needed[1]) - 1.5}M")
    assert parts.report.count("\n") > whole.report.count("\n")
    assert_allclose(parts.results["eigenvalues_ev"], whole.results["eigenvalues_ev"], atol=1e-4)


def test_a_stopped_run_goes_on_from_its_finished_kpoints(silicon, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    text = later("bands", "crystal_b\n 2\n 0 0 0 400\n 0.5 0.2 0 1")
    whole = solve(silicon, text, "--device", "cpu")
    projections = swell.load(silicon / "pwscf.bands.h5").projections()
    (silicon / "bands.in").write_text(text)
    needed = float(whole.report.split("memory needed")[1].split()[1])
    command = [PROGRAM, "--device", "cpu", "--max-memory", f"{needed - 5:.2f}M", "bands.in"]
    with subprocess.Popen(command, cwd=silicon, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if "points done" in line)
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert process.returncode == 3

    other = run_swell(silicon, "--restart", stdin=text.replace("nbnd = 8", "nbnd = 9"))
    assert (other.status, "nbnd" in other.errors) == (1, True)
    rest = solve(silicon, text, "--restart")
    assert "Continuing from" in rest.report
    assert "pwscf.bands.checkpoint.h5" not in rest.files
    assert_allclose(rest.results["eigenvalues_ev"], whole.results["eigenvalues_ev"], atol=1e-4)
    assert_allclose(swell.load(silicon / "pwscf.bands.h5").projections(), projections, atol=2e-3)


def test_the_structure_is_that_of_the_earlier_run(silicon):
    run = solve(silicon, later("nscf").replace("0.27 0.24 0.26", "0.25 0.25 0.25"))
    assert "structure is taken from" in run.errors
    scf, nscf = (swell.load(silicon / name) for name in ("pwscf.h5", "pwscf.nscf.h5"))
    assert_allclose(nscf.eigenvalues, scf.eigenvalues, atol=TENTH_OF_A_MEV)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (quick(control="calculation = 'bands', prefix = 'other'"), "Run calculation = 'scf' first"),
        (later("nscf", system="input_dft = 'pbe'"), "the functional"),
        (later("nscf", system="nspin = 2, tot_magnetization = 0"), "nspin"),
        (later("nscf", "gamma", "occupations = 'tetrahedra'"), "K_POINTS automatic"),
    ],
    ids=["no earlier run", "functional", "spin", "tetrahedra without a mesh"],
)
def test_refusals_name_the_cause(silicon, text, words):
    run = run_swell(silicon, stdin=text)
    assert run.status == 1
    assert words in run.errors


def test_an_occupied_highest_band_gets_a_warning(folder):
    smearing = "occupations = 'smearing', degauss = 0.1"
    assert "Raise nbnd" in solve(folder, quick(system=smearing + ", nbnd = 5")).errors
    assert solve(folder, quick(system=smearing + ", nbnd = 16")).errors == ""


def test_the_examples_find_silicons_indirect_gap(example, tmp_path):
    (tmp_path / "si.h5").write_bytes((example("si").folder / "si.h5").read_bytes())
    run = run_swell(tmp_path, *sorted(EXAMPLES.glob("bands/*.in")))
    assert (run.status, run.errors) == (0, "")
    for name in ("si.bands.h5", "si.nscf.h5"):
        gap = swell.load(tmp_path / name).gap
        assert 0.4 < gap.width * ELECTRONVOLTS < 0.6
        assert 2.4 < gap.direct * ELECTRONVOLTS < 2.7
