"""Relaxation and molecular dynamics, through the program."""

import io
import re

import ase.io
import h5py
import numpy as np
import pytest
from ase.io.espresso import units
from numpy.testing import assert_allclose

import swell
from driver import EXAMPLES, KILOBARS, ROOT, RYDBERGS, quick, run_swell
from test_checkpoints import CHECKPOINT, METAL, SMEARING, finish, with_paw
from test_result_file import layout


def moving(task: str, control: str = "", system: str = "", ions: str = "", cell: str = "") -> str:
    text = quick(
        control=f"calculation = '{task}', etot_conv_thr = 1e-7, forc_conv_thr = 1e-5, {control}",
        system=system,
        electrons="conv_thr = 1e-12",
    )
    return text.replace("ATOMIC_SPECIES", f"&IONS {ions} /\n&CELL {cell} /\nATOMIC_SPECIES")


def with_keywords(text: str, keywords: str) -> str:
    return text.replace("forc_conv_thr = 1e-5,", f"forc_conv_thr = 1e-5, {keywords},")


TASKS = {
    "relax": moving("relax").replace("Si 0.00 0.00 0.00", "Si 0 0 0  0 0 0"),
    "vc-relax": moving("vc-relax", cell="press = 30, press_conv_thr = 0.02"),
    "md": moving("md", "nstep = 6, dt = 60", ions="ion_temperature = 'svr', nraise = 3"),
}


def assert_same_end(result: swell.Result, reference: swell.Result) -> None:
    assert_allclose(result.positions, reference.positions, atol=2e-4)
    assert_allclose(result.cell, reference.cell, atol=2e-4)
    assert result.energy == pytest.approx(reference.energy, abs=2e-6)
    assert len(result.trajectory().energy) == len(reference.trajectory().energy)


def test_the_cell_relaxes_as_with_pw_in_fewer_steps(tmp_path):
    run = run_swell(tmp_path, "--json", "result.json", EXAMPLES / "motion/si-vc-relax.in")
    assert (run.status, run.errors) == (0, "")
    # From pw.x 7.5, which takes 9 steps.
    assert run.results["enthalpy_ry"] == pytest.approx(-15.76109791, abs=2e-6)
    assert run.results["total_energy_ry"] == pytest.approx(-15.84403665, abs=2e-5)
    assert_allclose(run.results["cell_bohr"], np.where(np.eye(3), 0.0074, 5.0016), atol=2e-3)
    assert run.results["ionic_steps"] < 9
    steps = swell.load(tmp_path / "si-vc-relax.h5").trajectory()
    assert_allclose(steps.stress[-1] * KILOBARS, 50 * np.eye(3), atol=0.1)


def test_berendsen_from_given_velocities_follows_pw(folder):
    ions = "ion_velocities = 'from_input', ion_temperature = 'berendsen', tempw = 600, nraise = 4"
    text = moving("md", "nstep = 4, dt = 40", "nosym = .true.", ions)
    text += "ATOMIC_VELOCITIES\nSi 2e-4 1e-4 0\nSi -1e-4 0 3e-4\n"
    run = run_swell(folder, "--json", "result.json", stdin=text)
    # From pw.x 7.5.
    assert_allclose(
        run.results["positions_bohr"][0],
        [0.00914483, 0.01044692, -0.02923224],
        atol=1e-5,
    )


def test_dynamics_conserves_the_energy_and_extrapolation_saves_scf_steps(tmp_path):
    text = (EXAMPLES / "motion/si-md.in").read_text().replace("nstep = 200", "nstep = 30")
    assert run_swell(tmp_path, stdin=text).status == 0
    steps = swell.load(tmp_path / "si-md.h5").trajectory()
    assert steps.temperature[0] == pytest.approx(300)
    assert np.ptp(steps.energy) * RYDBERGS / 8 > 1e-3
    assert np.ptp(steps.energy + steps.kinetic_energy) * RYDBERGS / 8 < 1e-5
    assert steps.scf_steps[3:].mean() < 0.6 * steps.scf_steps[0]


@pytest.mark.parametrize(
    "text",
    [
        moving("vc-relax", system=METAL, cell="cell_dofree = 'ibrav'"),
        with_paw(moving("relax", system=SMEARING)),
        re.sub("K_POINTS.*", "K_POINTS gamma", moving("md", "nstep = 4"), flags=re.DOTALL),
    ],
    ids=["magnetic metal", "paw", "gamma"],
)
def test_the_result_is_that_of_an_scf_at_the_last_geometry(folder, text):
    moved = finish(folder, text)
    rows = "\n".join(" ".join(map(str, row)) for row in moved.cell)
    atoms = "\n".join(
        f"{s} {x} {y} {z}" for s, (x, y, z) in zip(moved.symbols, moved.positions, strict=True)
    )
    cards = f"CELL_PARAMETERS bohr\n{rows}\nATOMIC_POSITIONS bohr\n{atoms}\nK_P"
    text = re.sub("ATOMIC_POSITIONS.*K_P", cards, text, flags=re.DOTALL)
    text = re.sub(
        r"ibrav = 2, celldm\S+ = \S+",
        "ibrav = 0,",
        re.sub("calculation = '.*?'", "calculation = 'scf'", text),
    )
    with h5py.File(folder / "pwscf.h5") as file:
        grid = "nr1 = {}, nr2 = {}, nr3 = {}, nosym_evc = .true., ibrav".format(*file["basis/grid"])
    fresh = finish(folder, text.replace("ibrav", grid, 1))
    assert moved.energy == pytest.approx(fresh.energy, abs=1e-7)
    assert_allclose(moved.forces, fresh.forces, atol=1e-5)


@pytest.mark.parametrize("task", TASKS)
def test_report_json_and_file_tell_the_same_story(folder, task):
    run = run_swell(folder, "--json", "result.json", stdin=TASKS[task])
    saved = swell.load(folder / "pwscf.h5")
    steps = saved.trajectory()
    images = ase.io.read(io.StringIO(run.report), index=":", format="espresso-out")
    bohr, hartree = units["Bohr"], 2 * units["Ry"]
    assert len(images) == len(steps.energy) + (task == "vc-relax")
    for i, atoms in enumerate(images[: len(steps.energy)]):
        assert_allclose(atoms.cell / bohr, steps.cell[i], atol=1e-6)
        assert_allclose(atoms.positions / bohr, steps.positions[i], atol=1e-6)
        assert atoms.get_potential_energy() / hartree == pytest.approx(steps.energy[i], abs=1e-8)
        assert i == 0 or np.allclose(atoms.get_forces() * bohr / hartree, steps.forces[i], 0, 1e-8)
    assert images[-1].get_potential_energy() / hartree == pytest.approx(saved.energy, abs=1e-8)
    assert_allclose(images[-1].calc.get_ibz_k_points(), saved.kpoints, atol=1e-6)
    assert_allclose(saved.positions, steps.positions[-1], atol=1e-12)
    assert run.results["ionic_steps"] == len(steps.energy) - (task != "md")
    assert ("Begin final coordinates" in run.report) == (task != "md")

    manual = (ROOT / "docs/hdf5.md").read_text()
    for path, (unit, _, _) in layout(folder / "pwscf.h5").items():
        assert not path.startswith("ions") or re.search(rf"`/{path}` .*`{re.escape(unit)}`", manual)


@pytest.mark.parametrize("task", ["relax", "vc-relax"])
def test_running_out_of_steps_is_no_success_and_a_restart_goes_on(folder, task):
    whole = finish(folder, TASKS[task])
    (folder / "pwscf.h5").unlink()
    run = run_swell(folder, "--json", "result.json", stdin=with_keywords(TASKS[task], "nstep = 2"))
    assert (run.status, run.files) == (2, [CHECKPOINT, "si.in"])
    assert "not relaxed after 2 ionic steps" in run.errors
    assert "JOB DONE" not in run.report
    assert "final coordinates" not in run.report

    run = run_swell(folder, "--restart", stdin=TASKS[task])
    assert_same_end(swell.load(folder / "pwscf.h5"), whole)
    first = ase.io.read(io.StringIO(run.report), index=0, format="espresso-out")
    assert_allclose(first.positions / units["Bohr"], whole.trajectory().positions[2], atol=1e-4)


def test_an_scf_that_does_not_converge_ends_the_motion(folder):
    run = run_swell(folder, stdin=TASKS["md"].replace("conv_thr = 1e-12", "electron_maxstep = 2"))
    assert (run.status, run.files) == (2, [CHECKPOINT, "si.in"])
    assert "Entering Dynamics" not in run.report


@pytest.mark.parametrize(("task", "disk_io"), [("relax", "none"), ("md", "low")])
def test_a_run_that_is_stopped_again_and_again_ends_the_same(folder, task, disk_io):
    text = (
        TASKS[task]
        .replace("nstep = 6", "nstep = 3")
        .replace("conv_thr = 1e-12", "conv_thr = 1e-11")
    )
    whole = finish(folder, text)
    (folder / "pwscf.h5").unlink()
    text = with_keywords(text, f"max_seconds = 0, disk_io = '{disk_io}'")
    statuses = [3]
    while statuses[-1] == 3 and len(statuses) < 150:
        statuses.append(run_swell(folder, "--restart", stdin=text).status)
    assert statuses[-1] == 0
    assert_same_end(swell.load(folder / "pwscf.h5"), whole)


def test_a_finished_dynamics_can_be_extended(folder):
    whole = finish(folder, TASKS["md"])
    finish(folder, TASKS["md"].replace("nstep = 6", "nstep = 2"))
    run = run_swell(folder, "--restart", stdin=TASKS["md"])
    assert run.report.count("Entering Dynamics") == 4
    assert_same_end(swell.load(folder / "pwscf.h5"), whole)


def test_a_checkpoint_of_another_start_is_refused(folder):
    run_swell(folder, stdin=with_keywords(TASKS["relax"], "nstep = 2"))
    run = run_swell(folder, "--restart", stdin=TASKS["relax"].replace("0.27", "0.28"))
    assert (run.status, "the positions" in run.errors) == (1, True)


def test_little_memory_costs_only_the_extrapolation_of_orbitals(folder):
    # With more threads, the plan would make room by solving fewer k-points at once.
    options = {"stdin": TASKS["md"], "OMP_NUM_THREADS": "1"}
    roomy = run_swell(folder, "--device", "cpu", **options)
    whole = swell.load(folder / "pwscf.h5")
    number, prefix = re.search(r"memory needed += (\S+) (.)", roomy.report).groups()
    tight = run_swell(folder, "--device", "cpu", "--max-memory", number + prefix, **options)
    assert ("earlier orbitals" in roomy.report, "earlier orbitals" in tight.report) == (
        True,
        False,
    )
    assert_same_end(swell.load(folder / "pwscf.h5"), whole)
