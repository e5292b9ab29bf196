"""No stop, kill, damaged file or second run loses work or changes a result."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

import swell
from driver import DATA, PROGRAM, QUICK, Run, quick, run_swell

CHECKPOINT = "pwscf.checkpoint.h5"
# Written by swell 0.1.0 from the inputs that they hold. Never regenerate them.
FORMAT_1 = DATA / "format-1.checkpoint.h5"
FORMAT_1_RELAXING = DATA / "format-1.vc-relax.checkpoint.h5"
TIGHT = "conv_thr = 1e-12"
# Checkpoints after every step.
EAGER = ("--checkpoint-interval", "0")


def at_gamma(text: str) -> str:
    return text[: text.index("K_POINTS")] + "K_POINTS gamma\n"


def with_paw(text: str) -> str:
    text = text.replace("gth-lda", "/usr/share/espresso/pseudo/H.pbe-kjpaw.UPF")
    return text.replace("Si ", "H ").replace("10.26", "7").replace("ecutwfc = 6", "ecutwfc = 12")


SMEARING = "occupations = 'smearing', degauss = 0.03"
METAL = f"{SMEARING}, nspin = 2, tot_magnetization = 2"
SYSTEMS = {
    "silicon": quick(electrons=TIGHT),
    "gamma": at_gamma(quick(electrons=TIGHT)),
    "magnetic metal": quick(system=METAL, electrons=TIGHT),
    "paw": with_paw(quick(system=SMEARING, electrons=TIGHT)),
}


def stopping(text: str, steps: int) -> str:
    return text.replace("&ELECTRONS", f"&ELECTRONS electron_maxstep = {steps}")


def finish(folder: Path, text: str, *arguments: str) -> swell.Result:
    run = run_swell(folder, *arguments, stdin=text)
    assert run.status == 0, run.errors
    return swell.load(folder / "pwscf.h5")


def assert_same(result: swell.Result, reference: swell.Result) -> None:
    # The energy is of second order in the error of the density, and the forces of first.
    assert result.energy == pytest.approx(reference.energy, abs=1e-10)
    assert_allclose(result.forces, reference.forces, atol=2e-6)


def names_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir())


def start(folder: Path, *arguments: str) -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    return subprocess.Popen([PROGRAM, *arguments], cwd=folder, stdout=pipe, stderr=pipe, text=True)


def start_slow(folder: Path, *arguments: str) -> subprocess.Popen[str]:
    """Returns a run that has made its first step and is suspended."""
    text = quick(system="ecutwfc = 20", electrons="conv_thr = 1e-30, electron_maxstep = 100000")
    (folder / "slow.in").write_text(text)
    process = start(folder, "--device", "cpu", "slow.in", *arguments)
    assert any("accuracy (Ry)" in line for line in process.stdout)
    process.send_signal(signal.SIGSTOP)
    return process


@pytest.mark.parametrize("text", SYSTEMS.values(), ids=SYSTEMS)
def test_a_restart_takes_up_the_loop_where_it_was(folder, text):
    whole = finish(folder, text)
    assert run_swell(folder, stdin=stopping(text, 3)).status == 2
    continued = finish(folder, text, "--restart")
    assert_same(continued, whole)
    # Without the mixer's history or the orbitals, the steps after the break would differ.
    assert_allclose(continued.scf_accuracies[:5], whole.scf_accuracies[:5], rtol=0.1)
    assert not (folder / CHECKPOINT).exists()


def test_runs_that_have_time_for_one_step_each_still_get_there(folder):
    whole = finish(folder, SYSTEMS["silicon"])
    text = quick(control="restart_mode = 'restart', max_seconds = 0", electrons=TIGHT)
    runs = [run_swell(folder, stdin=text)]
    assert "no checkpoint" in runs[0].errors
    while runs[-1].status == 3 and len(runs) <= len(whole.scf_energies):
        runs.append(run_swell(folder, stdin=text))
    assert runs[-1].status == 0
    assert_same(swell.load(folder / "pwscf.h5"), whole)


@pytest.mark.parametrize("text", [SYSTEMS["silicon"], SYSTEMS["gamma"]], ids=["complex", "real"])
def test_coefficients_are_matched_by_miller_index(folder, text):
    run_swell(folder, stdin=stopping(text, 3))
    shutil.copy(folder / CHECKPOINT, folder / "copy")
    in_order = finish(folder, text, "--restart")

    with h5py.File((folder / "copy").rename(folder / CHECKPOINT), "r+") as file:
        groups = [["density", "mixer/next"], *([f"orbitals/{k}"] for k in file["orbitals"])]
        groups[0] += [f"mixer/{step}/{side}" for step in range(3) for side in ["input", "output"]]
        for names in groups:
            miller = file[names[0]]["miller"]
            order = np.random.default_rng(1).permutation(len(miller))
            miller[...] = miller[()][order]
            for name in names:
                file[name]["coefficients"][...] = file[name]["coefficients"][()][..., order]
        if file["basis/real_orbitals"][()]:
            file["orbitals/0/miller"][...] *= -1
            file["orbitals/0/coefficients"][...] = file["orbitals/0/coefficients"][()].conj()
    shuffled = finish(folder, text, "--restart")
    assert_allclose(shuffled.scf_energies[:5], in_order.scf_energies[:5], rtol=0, atol=1e-10)


@pytest.mark.parametrize("text", SYSTEMS.values(), ids=SYSTEMS)
@pytest.mark.parametrize(("first", "second"), [("cpu", "gpu"), ("gpu", "cpu")])
def test_a_checkpoint_moves_between_devices(folder, text, first, second):
    if run_swell(folder, "check", "--device", "gpu", "si.in").status != 0:
        pytest.skip("no GPU")
    whole = finish(folder, text, "--device", first)
    run_swell(folder, "--device", first, stdin=stopping(text, 3))
    continued = finish(folder, text, "--restart", "--device", second)
    assert_same(continued, whole)
    assert len(continued.scf_energies) <= len(whole.scf_energies) + 1


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGUSR1"])
def test_a_signal_saves_and_stops(folder, name):
    process = start_slow(folder, "si.in")
    process.send_signal(signal.Signals[name])
    process.send_signal(signal.SIGCONT)
    errors = process.communicate(timeout=600)[1]
    assert process.returncode == 3
    assert f"stopped by {name}" in errors
    assert names_in(folder) == ["si.in", "slow.checkpoint.h5", "slow.in"]
    assert "stopped (a checkpoint" in run_swell(folder, "inspect", "slow.checkpoint.h5").report


def kill_and_restart(folder: Path, text: str, check) -> None:
    """SWELL_KILLS in the environment sets how many times."""
    (folder / "si.in").write_text(text)
    began = time.monotonic()
    assert run_swell(folder, *EAGER, "si.in").status == 0
    duration = time.monotonic() - began
    whole = swell.load(folder / "pwscf.h5")
    moments, kills = random.Random(1), 0
    while kills < int(os.environ.get("SWELL_KILLS", "3")):
        process = start(folder, *EAGER, "si.in")
        time.sleep(moments.uniform(0, duration))
        process.kill()
        process.communicate()
        kills += process.returncode == -signal.SIGKILL
        for path in folder.glob("*.h5"):
            assert run_swell(folder, "inspect", path).status == 0
        check(finish(folder, text, "--restart"), whole)
        assert names_in(folder) == ["pwscf.h5", "si.in"]


def test_an_scf_survives_being_killed(folder):
    kill_and_restart(folder, SYSTEMS["magnetic metal"], assert_same)


def assert_same_path(result: swell.Result, reference: swell.Result) -> None:
    """Forces carry the SCF's error of 1e-6, and move atoms by about ten times as much."""
    assert result.energy == pytest.approx(reference.energy, abs=1e-7)
    assert_allclose(result.cell, reference.cell, atol=1e-4)
    assert_allclose(result.positions, reference.positions, atol=1e-4)


def moving(kind: str, control: str = "") -> str:
    control = f"calculation = '{kind}', nstep = {4 if kind == 'md' else 50}, {control}"
    text = quick(control=control, electrons=TIGHT).replace("2 2 2 0 0 0", "1 1 1 1 1 1")
    return text.replace("ATOMIC_SPECIES", "&IONS\n/\n&CELL\n/\nATOMIC_SPECIES")


@pytest.mark.parametrize("kind", ["relax", "vc-relax", "md"])
def test_moving_ions_survive_being_killed(folder, kind):
    kill_and_restart(folder, moving(kind), assert_same_path)


def test_a_relaxation_can_stop_after_every_scf_step(folder):
    whole = finish(folder, moving("vc-relax"), "--device", "cpu")
    text = moving("vc-relax", "max_seconds = 0")
    statuses = (
        run_swell(folder, "--device", "cpu", "--restart", stdin=text).status for _ in range(200)
    )
    assert next(status for status in statuses if status != 3) == 0
    assert_same_path(swell.load(folder / "pwscf.h5"), whole)


def test_disk_io_none_writes_a_checkpoint_only_when_it_stops(folder):
    text = quick(control="disk_io = 'none'", electrons=TIGHT)
    assert "checkpoints" in run_swell(folder, *EAGER, "si.in").report
    assert "checkpoints" not in run_swell(folder, *EAGER, stdin=text).report
    whole = swell.load(folder / "pwscf.h5")
    run_swell(folder, stdin=stopping(text, 3))
    assert_same(finish(folder, text, "--restart"), whole)


FROM_FILE = "startingpot = 'file', startingwfc = 'file'"


@pytest.mark.parametrize("text", SYSTEMS.values(), ids=SYSTEMS)
def test_a_start_from_the_same_result_is_converged_at_once(folder, text):
    first = finish(folder, text)
    again = finish(folder, text.replace(TIGHT, f"conv_thr = 1e-10, {FROM_FILE}"))
    assert len(again.scf_energies) == 1
    assert_same(again, first)


@pytest.mark.parametrize("keywords", [FROM_FILE, *FROM_FILE.split(", ")])
@pytest.mark.parametrize(
    "change", [("ecutwfc = 6", "ecutwfc = 5"), ("ecutwfc = 6", "ecutwfc = 9"), ("0.27", "0.2701")]
)
@pytest.mark.parametrize("name", ["silicon", "gamma"])
def test_a_start_from_another_cutoff_or_geometry_gives_the_same_result(
    folder, name, change, keywords
):
    changed = SYSTEMS[name].replace(*change)
    fresh = finish(folder, changed)
    finish(folder, SYSTEMS[name])
    guessed = finish(folder, changed.replace(TIGHT, f"{TIGHT}, {keywords}"))
    assert_same(guessed, fresh)
    if "startingpot" in keywords:
        assert abs(guessed.scf_energies[0] - fresh.energy) < abs(
            fresh.scf_energies[0] - fresh.energy
        )


def test_what_is_not_there_to_start_from_is_a_warning(folder):
    run = run_swell(folder, stdin=quick(electrons=FROM_FILE))
    assert (run.status, "Starting from atoms" in run.errors) == (0, True)
    run = run_swell(folder, stdin=at_gamma(quick(electrons=FROM_FILE)))
    assert (run.status, "other k-points" in run.errors) == (0, True)


def assert_refused_and_kept(folder: Path, text: str, words: str, *arguments: str) -> Run:
    before = (folder / CHECKPOINT).read_bytes()
    run = run_swell(folder, *arguments, stdin=text)
    assert run.status == 1
    assert words in run.errors
    assert (folder / CHECKPOINT).read_bytes() == before
    return run


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (quick(system="ecutwfc = 7"), "ecutwfc (6 Ry there, 7 Ry here)"),
        (quick(system="celldm(1) = 10.3"), "the cell"),
        (QUICK.replace("0.27", "0.28"), "the positions (atom 2"),
        (QUICK.replace("gth-lda", "gth-pbe"), "the pseudopotential of species 1"),
        (quick(system="input_dft = 'pbe'"), "the functional"),
        (quick(system="tot_charge = 2"), "the electron count (8 there, 6 here)"),
        (quick(system="nr1 = 32, nr2 = 32, nr3 = 32"), "the FFT grid"),
        (QUICK.replace("2 2 2 0 0 0", "2 2 2 1 1 1"), "the k-points"),
        (quick(system="nbnd = 6"), "nbnd (4 there, 6 here)"),
        (quick(system="occupations = 'tetrahedra'"), "occupations (fixed there, tetrahedra here)"),
        (quick(control="calculation = 'md'"), "calculation (scf there, md here)"),
        (quick(system=METAL), "nspin (1 there, 2 here)"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_checkpoint_of_another_system_is_refused(folder, text, words):
    run_swell(folder, stdin=stopping(QUICK, 1))
    assert_refused_and_kept(folder, text, words, "--restart")


def test_a_guess_from_other_atoms_is_refused(folder):
    run_swell(folder, stdin=stopping(QUICK, 1))
    assert_refused_and_kept(folder, with_paw(quick(electrons=FROM_FILE)), "Si with gth-lda")


def test_a_damaged_checkpoint_is_refused(folder):
    text = quick(system="ecutwfc = 15")
    run_swell(folder, stdin=stopping(text, 2))
    path = folder / CHECKPOINT
    intact = path.read_bytes()
    for name in ["orbitals/1/coefficients", "mixer/1/input/coefficients", "bands/eigenvalues"]:
        path.write_bytes(intact)
        with h5py.File(path) as file:
            at = intact.index(file[name][()].tobytes()[:200]) + 100
        path.write_bytes(intact[:at] + bytes([intact[at] ^ 1]) + intact[at + 1 :])
        assert_refused_and_kept(folder, text, f"damaged or unreadable (/{name}", "--restart")
    for length in [len(intact) // 2, len(intact) - 1]:
        path.write_bytes(intact[:length])
        assert_refused_and_kept(folder, text, "damaged", "--restart")

    path.write_bytes(intact)
    with h5py.File(path, "r+") as file:
        file["mixer/next/coefficients"][0, 5] = np.nan
    assert_refused_and_kept(folder, text, "not finite", "--restart")


def test_checkpoints_that_cannot_be_written_leave_the_last_good_one(folder):
    text = quick(system="ecutwfc = 15", electrons=TIGHT).replace("2 2 2 0 0 0", "1 1 1 1 1 1")
    run_swell(folder, stdin=stopping(text, 3))
    room = (folder / CHECKPOINT).stat().st_size + 4096
    (folder / CHECKPOINT).unlink()

    def run_in_little_room(text: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [PROGRAM, *EAGER],
            cwd=folder,
            input=text,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            capture_output=True,
            text=True,
        )

    assert run_in_little_room(stopping(text, 6)).returncode == 4
    assert len(swell.load(folder / CHECKPOINT, allow_checkpoint=True).scf_energies) == 3
    assert names_in(folder) == [CHECKPOINT, "si.in"]
    done = run_in_little_room(text)
    assert done.returncode == 0
    assert f"warning: stdin: cannot write ./{CHECKPOINT}: File too large" in done.stderr


def test_a_second_run_on_the_same_files_is_refused(folder):
    process = start_slow(folder, *EAGER)
    try:
        second = run_swell(folder, "si.in")
        other_prefix = run_swell(folder, stdin=quick(control="prefix = 'other'"))
    finally:
        process.kill()
        process.communicate()
    assert (second.status, other_prefix.status) == (1, 0)
    assert "another run is writing ./pwscf.h5" in second.errors
    assert run_swell(folder, "si.in").files == ["other.h5", "pwscf.h5", "si.in", "slow.in"]


def test_a_checkpoint_of_format_1_still_continues(folder):
    text = swell.load(FORMAT_1, allow_checkpoint=True).input_text.replace(
        "maxstep = 2", "maxstep = 99"
    )
    whole = finish(folder, text)
    shutil.copy(FORMAT_1, folder / CHECKPOINT)
    assert "/mixer/next/occupancies" in run_swell(folder, "inspect", CHECKPOINT).report
    continued = finish(folder, text, "--restart")
    assert_same(continued, whole)
    assert list(continued.scf_energies[:2]) == list(
        swell.load(FORMAT_1, allow_checkpoint=True).scf_energies
    )


def test_a_relaxation_of_format_1_still_continues(folder):
    text = swell.load(FORMAT_1_RELAXING, allow_checkpoint=True).input_text
    text = text.replace("nstep = 2", "nstep = 50")
    whole = finish(folder, text)
    shutil.copy(FORMAT_1_RELAXING, folder / CHECKPOINT)
    with h5py.File(folder / CHECKPOINT, "r+") as file:
        file["ions/next/cell"][...] *= 1000
    assert_refused_and_kept(folder, text, "tenfold", "--restart")
    shutil.copy(FORMAT_1_RELAXING, folder / CHECKPOINT)
    assert finish(folder, text, "--restart").energy == pytest.approx(whole.energy, abs=1e-5)
