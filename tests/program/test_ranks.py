"""Under mpirun, swell gives one report, one file and one ending, like a single process."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

import swell
from driver import DATA, DEBIAN_POTENTIALS, PROGRAM, QUICK, ROOT, Run, mpirun, quick, run_swell
from test_checkpoints import CHECKPOINT, FORMAT_1, SYSTEMS, TIGHT, assert_same, stopping

pytestmark = pytest.mark.skipif(
    not (PROGRAM.parent / "libswell_mpi.so").exists(), reason="built without MPI"
)

COLLECTION = ROOT.parent / "shared"
SPINORS = quick(
    system="noncolin = .true., starting_magnetization(1) = 0.4, angle1(1) = 40, nbnd = 11, "
    "occupations = 'smearing', degauss = 0.03",
    electrons=TIGHT,
).replace("2 2 2", "2 1 1")
ENDLESS = quick(control="calculation = 'md', nstep = 100000")


def run_on(folder: Path, n_ranks: int, *arguments: str, stdin: str = "") -> Run:
    run = run_swell(folder, *arguments, stdin=stdin, launcher=mpirun(n_ranks))
    return run._replace(errors=own_lines(run.errors))


def own_lines(errors: str) -> str:
    """Without what the launcher adds."""
    return "".join(line for line in errors.splitlines(True) if line.startswith("swell:"))


def finish(folder: Path, n_ranks: int, text: str, *arguments: str) -> swell.Result:
    run = run_on(folder, n_ranks, *arguments, stdin=text)
    assert run.status == 0, run.errors
    return swell.load(folder / "pwscf.h5")


def datasets(path: Path) -> dict[str, np.ndarray]:
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: (
                found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None
            )
        )
    return found


@pytest.mark.parametrize("n_pools", ["1", "2", "3"])
def test_the_file_is_that_of_one_process(folder, n_pools):
    text = stopping(SYSTEMS["magnetic metal"], 3).replace("2 2 2 0 0 0", "2 2 1 1 1 1")
    assert run_swell(folder, "--precision", "double", stdin=text).status == 2
    expected = datasets(folder / CHECKPOINT)
    run = run_on(folder, 3, "--precision", "double", "-nk", n_pools, stdin=text)
    assert run.status == 2
    assert run.errors.count("\n") == run.report.count("Program PWSCF") == 1
    assert re.search(rf"ranks += 3\n +pools += {n_pools}\n", run.report)
    assert run.files == [CHECKPOINT, "si.in"]

    actual = datasets(folder / CHECKPOINT)
    assert actual.keys() == expected.keys()
    for name in expected.keys() - {"scf/seconds"}:
        if name.startswith("orbitals") and name.endswith("coefficients"):
            overlaps = np.einsum("sng,sng->sn", actual[name].conj(), expected[name])
            assert_allclose(abs(overlaps), 1, atol=1e-8, err_msg=name)
        elif np.asarray(expected[name]).dtype.kind in "fc":
            assert_allclose(actual[name], expected[name], rtol=0, atol=1e-8, err_msg=name)
        else:
            assert np.array_equal(actual[name], expected[name]), name


@pytest.mark.parametrize(
    "text", [SYSTEMS["gamma"], SYSTEMS["paw"], SPINORS], ids=["real", "paw", "spinors"]
)
def test_a_checkpoint_continues_on_any_number_of_ranks(folder, text):
    def in_three_legs(*layouts: tuple[int, str]) -> swell.Result:
        options = ["--restart", "--precision", "double", "--checkpoint-interval", "0"]
        for n_ranks, n_pools in layouts:
            run = run_on(folder, n_ranks, *options, "-nk", n_pools, stdin=stopping(text, 2))
            assert run.status == 2
        return finish(folder, 1, text, *options)

    alone = in_three_legs((1, "1"), (1, "1"))
    shared = in_three_legs((2, "2"), (3, "1"))
    assert_same(shared, alone)
    assert_allclose(shared.scf_accuracies[:5], alone.scf_accuracies[:5], rtol=1e-4)


def test_a_checkpoint_of_format_1_continues(folder):
    text = datasets(FORMAT_1)["input/text"][0].decode()
    text = re.sub(r"electron_maxstep *= *\d+", "electron_maxstep = 100", text)
    whole = finish(folder, 1, text)
    shutil.copy(FORMAT_1, folder / CHECKPOINT)
    assert finish(folder, 3, text, "--restart", "-nk", "2").energy == pytest.approx(
        whole.energy, abs=1e-7
    )


@pytest.mark.parametrize("kind", ["vc-relax", "md"])
def test_ions_move_as_with_one_process(folder, kind):
    text = quick(control=f"calculation = '{kind}', nstep = {30 if kind != 'md' else 4}")
    text = text.replace("&ELECTRONS", f"&ELECTRONS {TIGHT}").replace("2 2 2 0 0 0", "2 2 2 1 1 1")
    assert_same(finish(folder, 3, text, "-nk", "2"), finish(folder, 1, text))


def test_bands_and_projections_in_groups_with_fewer_points_than_pools(folder):
    run_swell(folder, stdin=SYSTEMS["silicon"])
    text = quick(control="calculation = 'bands'", system="nbnd = 6")
    text = text[: text.index("K_POINTS")] + "K_POINTS crystal_b\n2\n.1 0 0 24\n.5 .2 .3 1\n"
    assert run_swell(folder, stdin=text).status == 0
    expected = datasets(folder / "pwscf.bands.h5")
    options = ["--device", "cpu", "-nk", "3"]
    needed = re.search(
        r"needed += (\S+) MiB", run_on(folder, 3, "check", *options, stdin=text).report
    )
    run = run_on(folder, 3, *options, "--max-memory", f"{1.02 * float(needed[1])}M", stdin=text)
    assert run.status == 0, run.errors
    assert re.search(r"\n +24 +\S+ +\S+\n +25 +\S+ +\S+\n", run.report), (
        "the last group is one point"
    )
    actual = datasets(folder / "pwscf.bands.h5")
    assert_allclose(actual["bands/eigenvalues"], expected["bands/eigenvalues"], atol=1e-7)
    assert_allclose(actual["projections/weights"], expected["projections/weights"], atol=2e-3)


def test_each_failure_is_told_once_and_the_other_inputs_go_on(folder):
    (folder / "typo.in").write_text(QUICK.replace("ecutwfc", "ecutwcf"))
    (folder / "unwritable.in").write_text(quick(control="outdir = 'si.in/below'"))
    run = run_on(folder, 3, "typo.in", "absent.in", "unwritable.in", "si.in")
    assert run.status == 1
    assert [line.split()[2] for line in run.errors.splitlines()] == [
        "typo.in:6:",
        "absent.in:",
        "unwritable.in:",
    ]
    assert run.report.count("JOB DONE") == 1
    assert run_on(folder, 2, "--no-such-option").errors.count("\n") == 1


def two_ranks(folder: Path, second: list[str], *arguments: str, **environment: str) -> Run:
    """The second rank is started by a command of its own."""
    launcher = [*mpirun(1), str(PROGRAM), *arguments, ":", "-np", "1", *second]
    run = run_swell(folder, *arguments, launcher=launcher, **environment)
    return run._replace(errors=own_lines(run.errors))


def test_a_file_that_one_rank_cannot_see_ends_all(folder):
    shutil.copy(DATA / "ultrasoft.in", folder)
    second = ["env", "ESPRESSO_PSEUDO=/nowhere"]
    run = two_ranks(folder, second, "ultrasoft.in", ESPRESSO_PSEUDO=str(DEBIAN_POTENTIALS))
    assert run.status == 1
    assert run.errors.count("swell: error") == 1
    assert "/nowhere" in run.errors


def test_ranks_that_see_different_potentials_are_refused(folder):
    for name in ["gth-lda", "gth-pbe"]:
        (folder / name).mkdir()
        (folder / name / "Si.upf").write_text(run_swell(folder, "upf", name, "Si").report)
    (folder / "si.in").write_text(QUICK.replace("gth-lda", "Si.upf"))
    second = ["env", "ESPRESSO_PSEUDO=gth-pbe"]
    run = two_ranks(folder, second, "si.in", ESPRESSO_PSEUDO="gth-lda")
    assert (run.status, run.errors.count("do not see the same")) == (1, 1)


@pytest.mark.parametrize("option", ["-nk 1", "--max-memory 1G", "--precision double"])
def test_ranks_with_different_options_are_refused(folder, option):
    run = two_ranks(folder, ["sh", "-c", f'exec "$0" "$@" {option}'], "si.in")
    assert (run.status, run.errors.count("with the same options")) == (1, 1)


def test_a_farm_of_tasks_is_refused_unless_it_asks_for_no_mpi(folder):
    for rank in "01":
        (folder / f"{rank}.in").write_text(quick(control=f"prefix = 'task{rank}'"))
    farm = [*mpirun(2), "sh", "-c", 'exec "$0" ${OMPI_COMM_WORLD_RANK-$PMI_RANK}.in']
    run = run_swell(folder, launcher=farm)
    assert (run.status, run.errors.count("SWELL_MPI=0")) == (1, 1)
    assert run_swell(folder, launcher=farm, SWELL_MPI="0").status == 0
    assert {"task0.h5", "task1.h5"} <= set(run.files)


def test_a_rank_that_fails_while_the_others_compute_ends_all(folder):
    (folder / "large.in").write_text(quick(system="ecutwfc = 400, nbnd = 200"))
    limited = ["sh", "-c", 'ulimit -d 500000; exec env OPENBLAS_NUM_THREADS=1 "$0" "$@"']
    run = two_ranks(folder, limited, "--device", "cpu", "-nk", "1", "large.in")
    assert run.status == 4
    assert run.errors.count("\n") == 1
    assert "out of memory" in run.errors
    assert "on rank 1 of 2" in run.errors
    assert not (folder / "pwscf.h5").exists()


def test_a_disk_that_fills_up_ends_all(folder):
    if "HYDRA" in subprocess.getoutput("mpirun --version"):
        pytest.skip("MPICH does not start under a limit on the size of files")
    (folder / "large.in").write_text(quick(system="ecutwfc = 30, nbnd = 100"))
    # MPI's own shared memory counts as a file, so it does without.
    limited = ["sh", "-c", 'ulimit -f 1000; exec "$0" "$@"']
    options = ["--checkpoint-interval", "0", "large.in"]
    sockets = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    launcher = [*mpirun(2), *limited]
    run = run_swell(folder, *options, launcher=launcher, PMIX_MCA_gds="hash", **sockets)
    assert run.status == 4
    assert "The run goes on" in run.errors
    assert own_lines(run.errors).count("swell: error") == 1
    assert run.files == ["large.in", "si.in"]


def test_max_seconds_stops_all(folder):
    run = run_on(folder, 3, stdin=ENDLESS.replace("&CONTROL", "&CONTROL max_seconds = 0"))
    assert (run.status, run.errors.count("stopped by max_seconds")) == (3, 1)
    assert run.files == [CHECKPOINT, "si.in"]


@pytest.mark.parametrize(("target", "name"), [("2.pid", "SIGTERM"), ("mpirun", "SIGUSR1")])
def test_a_signal_to_one_rank_or_the_launcher_stops_all(folder, target, name):
    (folder / "si.in").write_text(ENDLESS)
    tell_pid = ["sh", "-c", 'echo $$ > ${OMPI_COMM_WORLD_RANK-$PMI_RANK}.pid; exec "$0" "$@"']
    pipe = subprocess.PIPE
    command = [*mpirun(3), *tell_pid, PROGRAM, "si.in"]
    process = subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, text=True)
    assert any("accuracy (Ry)" in line for line in process.stdout)
    pid = process.pid if target == "mpirun" else int((folder / target).read_text())
    os.kill(pid, signal.Signals[name])
    errors = process.communicate(timeout=600)[1]
    assert (process.returncode, errors.count(f"stopped by {name}")) == (3, 1)
    assert "stopped (a checkpoint" in run_swell(folder, "inspect", CHECKPOINT).report


def test_ranks_share_the_cores_whatever_omp_num_threads_says(folder):
    launcher = [*mpirun(2), "--bind-to", "none"]
    run = run_swell(folder, "--device", "cpu", "si.in", launcher=launcher, OMP_NUM_THREADS="999")
    threads = int(re.search(r"CPU, (\d+) thread", run.report)[1])
    assert threads == max(len(os.sched_getaffinity(0)) // 2, 1)


def test_a_single_process_does_not_load_mpi(folder):
    run = run_swell(folder, "si.in", LD_DEBUG="files")
    assert "libswell_physics" in run.errors
    assert "libmpi" not in run.errors


def test_a_build_without_mpi_refuses_once(folder):
    (folder / "bare").mkdir()
    for name in ["swell", "libswell_physics.so", "libswell_linalg.so"]:
        shutil.copy(PROGRAM.parent / name, folder / "bare")
    command = [*mpirun(3), "env", "LD_LIBRARY_PATH=bare", "bare/swell", "si.in"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr.count("no usable MPI")) == (1, 1)
    assert not (folder / "pwscf.h5").exists()


def test_a_check_can_plan_for_other_ranks(folder):
    def orbitals_in_mib(*options: str) -> float:
        text = quick(system="ecutwfc = 300, nbnd = 50")
        report = run_swell(folder, "check", "--max-memory", "1T", *options, stdin=text).report
        return float(re.search(r"orbitals +(\S+) MiB", report)[1])

    assert orbitals_in_mib("--ranks", "8", "-nk", "1") == pytest.approx(
        orbitals_in_mib() / 8, rel=0.02
    )


@pytest.mark.skipif(not (COLLECTION / "tools/check.py").is_file(), reason="no ../shared")
@pytest.mark.parametrize(("n_ranks", "n_pools"), [(2, 1), (3, 2)])
def test_reference_cases(n_ranks, n_pools):
    names = ["core/na-fd", "us/h2o-gamma", "paw/fe-bcc-spin", "advanced/pt-spin-orbit"]
    command = " ".join([*mpirun(n_ranks), f"'{PROGRAM}'", "-nk", str(n_pools)])
    check = [sys.executable, COLLECTION / "tools/check.py", "--swell", command]
    cases = [COLLECTION / "cases" / name for name in names]
    done = subprocess.run([*check, *cases], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
