"""swell-tools: what it writes is read back, by ASE or by the program."""

import csv
from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, fcc111, molecule
from ase.constraints import FixAtoms
from ase.eos import birchmurnaghan
from ase.io.cube import read_cube_data
from ase.io.xsf import read_xsf
from numpy.testing import assert_allclose

import _swell
import swell
from driver import ELECTRONVOLTS, EXAMPLES, QUICK, quick, run_swell
from swell.tools import eos
from swell.tools.main import main
from swell.tools.pw_input import PwInput
from swell.tools.spectra import draw_bands

MESH = "K_POINTS automatic\n  2 2 2 0 0 0\n"
PATH = "K_POINTS crystal_b\n4\n0 .5 0 3\n0 0 0 0\n0 .5 .5 3 ! X\n0 0 0 1\n"


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tools(*words) -> int:
    return main([str(word) for word in words])


@pytest.fixture(scope="module")
def runs(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("runs")
    spin = "nspin = 2, tot_magnetization = 2, nr1 = 15, nr2 = 16, nr3 = 18"
    for text in [
        quick(control="prefix = 'si'"),
        quick(control="prefix = 'si', calculation = 'bands'", system="nbnd = 6").replace(
            MESH, PATH
        ),
        quick(control="prefix = 'si', calculation = 'nscf'", system="nbnd = 8"),
        quick(control="prefix = 'spin'", system=spin),
        quick(control="prefix = 'cell', calculation = 'vc-relax'"),
        quick(control="prefix = 'md', calculation = 'md', nstep = 4"),
    ]:
        run = run_swell(folder, stdin=text)
        assert run.status == 0, run.errors
    return folder


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("scf si.h5", "conv_thr"),
        ("bands si.bands.h5", "Γ|X"),
        ("dos si.nscf.h5", "Si p"),
        ("dos spin.h5", "↑"),
        ("relax cell.h5", "Pressure"),
        ("relax md.h5", "Temperature"),
        ("density spin.h5 --field magnetization --plane 1 -1 0", "Magnetization"),
        ("density si.h5 --field electrostatic --average 3", "Electrostatic"),
    ],
)
def test_plots_are_labelled(runs, words, label):
    kind, file, *options = words.split()
    assert tools("plot", kind, runs / file, *options, "-o", "figure.svg") == 0
    assert label in Path("figure.svg").read_text()


def test_the_band_plot_names_its_corners_and_marks_the_gap(runs):
    result = swell.load(runs / "si.bands.h5")
    [axes] = draw_bands(result, None).axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["L", "Γ|X", "Γ"]
    assert_allclose(axes.lines[-1].get_ydata(), [0, result.gap.width * ELECTRONVOLTS])


def test_exported_fields_are_the_fourier_series_at_the_points_of_the_grid(runs):
    result = swell.load(runs / "spin.h5")
    miller, coefficients = result.density()
    point = (3, 5, 7)
    phases = np.exp(2j * np.pi * miller @ (np.array(point) / result.grid))
    up, down = (coefficients * phases).real @ np.where(miller[:, 0] > 0, 2, 1)

    tools("export", "density", result.path)
    density, atoms = read_cube_data("spin.density.cube")
    assert density[point] == pytest.approx(up + down, rel=1e-5)
    assert density.mean() * abs(np.linalg.det(result.cell)) == pytest.approx(8, rel=1e-5)
    assert_allclose(atoms.positions, result.atoms().positions, atol=1e-5)

    tools("export", "magnetization", result.path, "-o", "m.xsf")
    with Path("m.xsf").open() as file:
        moment, _, _, atoms = read_xsf(file, read_data=True)
    assert moment.shape == (16, 17, 19)
    assert moment[:-1, :-1, :-1].mean() * atoms.get_volume() == pytest.approx(2, rel=1e-4)


def test_the_potentials_integrate_to_the_energy_terms(folder):
    run_swell(folder, stdin=quick(electrons="conv_thr = 1e-13"))
    result = swell.load(folder / "pwscf.h5")
    density = result.on_grid(result.density())[0]

    def integral(field):
        return (result.on_grid(field) * density).mean() * abs(np.linalg.det(result.cell))

    terms = result.energy_terms
    electrostatic = terms["local"] + 2 * terms["hartree"]
    assert integral(result.electrostatic_potential()) == pytest.approx(electrostatic, abs=1e-5)
    bands = 2 * result.weights @ (result.eigenvalues * result.occupations)[0].sum(axis=1)
    local = bands - terms["kinetic"] - terms["nonlocal"]
    assert integral(result.potential()) == pytest.approx(local, abs=1e-5)


def test_exported_trajectories_keep_energies_forces_and_velocities(runs):
    ions = swell.load(runs / "md.h5").trajectory()
    tools("export", "trajectory", runs / "md.h5")
    frames = ase.io.read("md.trajectory.extxyz", ":")
    assert_allclose([a.get_potential_energy() for a in frames], ions.energy * ELECTRONVOLTS)
    kinetic = ions.kinetic_energy * ELECTRONVOLTS
    assert_allclose([a.get_kinetic_energy() for a in frames], kinetic, rtol=1e-5, atol=1e-12)
    assert_allclose(frames[-1].get_forces(), ions.forces[-1] * 51.42206748, atol=1e-7)


def test_exported_tables_hold_the_bands_and_the_electrons(runs):
    tools("export", "bands", runs / "si.bands.h5")
    rows = list(csv.DictReader(Path("si.bands.csv").read_text().splitlines()))
    assert [row["label"] for row in rows if row["label"]] == ["L", "Γ", "X", "Γ"]
    assert max(float(row["band 4"]) for row in rows) == 0

    tools("export", "dos", runs / "si.nscf.h5")
    energies, total = np.loadtxt("si.dos.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    assert total.sum() * (energies[1] - energies[0]) == pytest.approx(2 * 8, rel=0.01)


def test_diff_tells_the_same_from_the_different(runs, capsys):
    assert tools("diff", runs / "si.h5", runs / "si.h5") == 0
    assert tools("diff", runs / "si.h5", runs / "spin.h5") == 1
    change = swell.load(runs / "spin.h5").energy - swell.load(runs / "si.h5").energy
    assert f"{change * ELECTRONVOLTS:.3e}" in capsys.readouterr().out


def new(atoms: Atoms, name: str, *options) -> PwInput:
    atoms.write(name)
    assert tools("new", name, "-o", "made.in", *options) == 0
    assert run_swell(Path.cwd(), "check", *Path.cwd().glob("made*.in")).status == 0
    return PwInput.parse(Path("made.in").read_text())


def test_new_keeps_a_slab_and_its_fixed_atoms():
    slab = fcc111("Al", (1, 1, 3), vacuum=5)
    slab.set_constraint(FixAtoms([0]))
    text = new(slab, "slab.traj", "--calculation", "relax", "--bands", "--dos")
    assert text.cards["K_POINTS"].lines == ["13 13 1  0 0 0"]
    written = ase.io.read("made.in", format="espresso-in")
    assert_allclose(written.positions, slab.positions, atol=1e-9)
    assert list(written.constraints[0].index) == [0]


def test_new_gives_a_radical_a_box_spin_and_a_hard_cutoff():
    text = new(molecule("OH", magmoms=None), "oh.xyz")
    assert text.cards["K_POINTS"].option == "gamma"
    assert text.namelists["system"]["nspin"] == "2"
    assert float(text.namelists["system"]["ecutwfc"]) > 100


def test_new_keeps_an_antiferromagnet_apart_in_the_primitive_cell():
    atoms = bulk("Cr", cubic=True).repeat((2, 1, 1))
    atoms.set_initial_magnetic_moments([2, -2, 2, -2])
    system = new(atoms, "cr.extxyz", "--primitive").namelists["system"]
    assert (system["nat"], system["ntyp"]) == ("2", "2")
    assert {system[f"starting_magnetization({i})"] for i in (1, 2)} == {"2", "-2"}


def test_new_takes_the_cutoffs_that_a_file_suggests():
    Path("pseudo").mkdir()
    Path("pseudo/si_us.upf").symlink_to("/usr/share/espresso/pseudo/Si.pbe-nl-rrkjus_psl.1.0.0.UPF")
    system = new(bulk("Si"), "POSCAR", "--pseudo", "pseudo").namelists["system"]
    assert (system["ecutwfc"], system["ecutrho"]) == ("45", "360")


def test_the_estimated_cutoff_leaves_the_energy_within_a_few_mry_per_electron():
    [facts] = _swell.describe_input(QUICK.replace("Si", "C"), "c.in")["species"]
    cutoff = 2 * facts["estimated_wave_cutoff"]
    energies = [
        swell.Swell(pseudopotentials="gth-lda", ecutwfc=ecutwfc).get_potential_energy(bulk("C"))
        for ecutwfc in (cutoff, 2 * cutoff)
    ]
    assert 0.3 < (energies[0] - energies[1]) / 8 / 0.0136 < 3


def test_the_fit_recovers_the_parameters_of_the_curve():
    volumes = np.linspace(250, 290, 7)
    state = eos.fit(volumes, birchmurnaghan(volumes, -8, 0.003, 4.3, 268))
    assert_allclose([state.volume, state.bulk_modulus, state.derivative], [268, 0.003, 4.3])
    assert eos.fit(volumes, birchmurnaghan(volumes, -8, 0.003, 4.3, 300)) is None


AWKWARD = """Text above, it's ignored
&control title = 'a/b = c & d!', pseudo_dir = "/tmp" / ! a comment's quote
&SYSTEM ibrav=4, A=3, C=5 nat=2 ntyp=1 ecutwfc=5, ecutwfc = 7
&end
atomic_species
Si 28 gth-lda
K_POINTS {gamma}
ATOMIC_POSITIONS (angstrom)
Si 0 0 0 0 0 1
Si 1/3 1 2 # here
"""


@pytest.mark.parametrize(
    "text",
    [AWKWARD, *(p.read_text() for p in sorted(EXAMPLES.glob("*.in")))],
    ids=lambda text: str(len(text)),
)
def test_scaling_an_input_changes_its_cell_alone(text):
    facts = _swell.describe_input(text, "x.in")
    scaled = _swell.describe_input(str(eos.scaled(PwInput.parse(text), facts, 8)), "x.in")
    assert_allclose(scaled["cell"], 2 * np.array(facts["cell"]), atol=1e-9)
    for name in ("fractional_positions", "wave_cutoff", "n_electrons"):
        assert_allclose(scaled[name], facts[name], atol=1e-11)


def test_converge_says_when_nothing_is_converged(folder, capsys):
    assert tools("converge", "si.in", "--kmesh", 1, 2) == 1
    assert "Not converged" in capsys.readouterr().out
    assert len(swell.load("si.converge/kmesh-1x1x1.h5").kpoints) == 1


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("plot bands {runs}/si.h5", "no band path"),
        ("plot relax {runs}/si.h5", "no ionic steps"),
        ("plot scf si.in", "not an HDF5 file"),
        ("plot scf {runs}/si.h5 -o figure.docx", "cannot tell the format"),
        ("export magnetization {runs}/si.h5", "no spin"),
        ("export trajectory {runs}/si.h5 -o {runs}/si.h5", "would overwrite"),
        ("diff missing.h5 missing.h5", "No such file"),
        ("new junk.cif", "cannot read a structure"),
        ("new {examples}/si.cif", "si.in exists"),
        ("new {examples}/si.cif --pseudo . -o x.in", "one UPF file for Si"),
        ("eos junk.cif", "junk.cif"),
        ("eos si.in --points 5 --range 0.6 0.7", "raise --range"),
    ],
)
def test_errors_take_one_line(folder, runs, capsys, command, words):
    Path("junk.cif").write_text("junk\n")
    assert tools(*(word.format(runs=runs, examples=EXAMPLES) for word in command.split())) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert words in line
