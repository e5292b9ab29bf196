"""Options, exit statuses, and the files that a run does and does not write."""

import re
import resource
import shlex
import signal
import subprocess

import pytest

import swell
from driver import PROGRAM, QUICK, ROOT, Run, quick, run_swell


def assert_refused(run: Run, *words: str) -> None:
    assert run.status == 1, run.errors
    for word in words:
        assert word in run.errors
    assert "step" not in run.report
    assert not list(run.folder.rglob("*.h5"))


@pytest.mark.parametrize(
    "arguments",
    [
        "si.in",
        "-in si.in",
        "-i si.in",
        "-inp si.in",
        "-input si.in",
        "-nk 4 -ndiag 1 -pd .true. -in si.in -nt 2",
        "-npool 2 si.in",
        "--device cpu --precision double --max-memory 1.5g si.in",
        "",
    ],
)
def test_ways_to_name_the_input(folder, arguments):
    run = run_swell(folder, *arguments.split(), stdin="" if arguments else QUICK)
    assert (run.status, run.errors) == (0, "")
    assert run.files == ["pwscf.h5", "si.in"]


def test_help_and_version(folder):
    assert re.fullmatch(r"swell \d+\.\d+\.\d+\n", run_swell(folder, "--version").report)
    run = run_swell(folder, "--help")
    assert run.status == 0
    manual = (ROOT / "docs/usage.md").read_text()
    for option in ["--device", "--precision", "--outdir", "--pseudo-dir", "--json", "--max-memory"]:
        assert option in run.report
        assert option in manual


def test_keywords_prints_the_page_of_the_manual(folder):
    assert run_swell(folder, "keywords").report == (ROOT / "docs/keywords.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.in", "absent.in"),
        (".", "directory"),
        ("/dev/zero", "too large"),
        ("--frobnicate si.in", "--frobnicate"),
        ("si.in --json", "--json"),
        ("si.in -nk", "-nk"),
        ("--json '' si.in", "empty"),
        ("--device tpu si.in", "tpu"),
        ("--precision half si.in", "--precision"),
        ("--checkpoint-interval -1 si.in", "--checkpoint-interval"),
        ("--max-memory lots si.in", "--max-memory"),
        ("--max-memory 0 si.in", "--max-memory"),
        ("--max-memory 1K si.in", "allows 1.0 KiB"),
        ("check --max-memory 1K si.in", "allows 1.0 KiB"),
        ("--outdir si.in/out si.in", "outdir"),
        ("--outdir /proc si.in", "outdir"),
        ("--json absent/si.json si.in", "absent/si.json"),
        ("--json . si.in", "directory"),
        ("--json ./si.in si.in", "overwrite"),
        ("--json pwscf.h5 si.in", "HDF5"),
        ("--json both.json si.in si.in", "--json"),
        ("si.in ./si.in", "collide"),
        ("upf gth-hf Si", "gth-hf"),
        ("upf gth-lda Xx", "Xx"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_before_the_run(folder, arguments, words):
    assert_refused(run_swell(folder, *shlex.split(arguments)), words)
    assert (folder / "si.in").read_text() == QUICK


def test_bad_input_is_refused_with_its_file_and_line(folder):
    (folder / "bad.in").write_text(QUICK.replace("ecutwfc", "ecutwcf"))
    assert_refused(run_swell(folder, "bad.in"), "bad.in:6", "ecutwcf")


def test_a_run_larger_than_the_machine_is_refused_with_its_sizes(folder):
    text = quick(system="ecutwfc = 2000, nbnd = 20000").replace("2 2 2", "12 12 12")
    assert_refused(run_swell(folder, stdin=text), "TiB", "free", "ecutwfc")


def test_without_a_gpu_auto_takes_the_cpu_and_gpu_is_refused(folder):
    assert_refused(run_swell(folder, "--device", "gpu", "si.in", CUDA_VISIBLE_DEVICES=""), "GPU")
    assert re.search(r"device += CPU", run_swell(folder, "si.in", CUDA_VISIBLE_DEVICES="").report)


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"])
def test_a_launcher_that_mpi_does_not_know_is_refused(folder, variable):
    assert_refused(run_swell(folder, "si.in", **{variable: "4"}), "MPI")
    assert run_swell(folder, "si.in", **{variable: "1"}).status == 0


def test_no_output_overwrites_an_input(folder):
    potential = run_swell(folder, "upf", "gth-lda", "Si").report
    (folder / "Si.upf").write_text(potential)
    (folder / "link").hardlink_to(folder / "Si.upf")
    text = quick(control="pseudo_dir = '.'").replace("gth-lda", "Si.upf")
    assert_refused(run_swell(folder, "--json", "link", stdin=text), "overwrite", "Si.upf")
    assert (folder / "Si.upf").read_text() == potential

    (folder / "pwscf.h5").write_text(QUICK)
    assert run_swell(folder, "pwscf.h5").status == 1
    assert (folder / "pwscf.h5").read_text() == QUICK

    for command in ["si.in >> si.in", "--json si.in < si.in"]:
        assert subprocess.run(f"'{PROGRAM}' {command}", shell=True, cwd=folder).returncode == 1
        assert (folder / "si.in").read_text() == QUICK


def test_outdir_is_made_and_the_option_beats_the_input_and_the_environment(folder):
    run_swell(folder, "si.in", ESPRESSO_TMPDIR="a")
    text = quick(control="outdir = 'b/c', prefix = 'si'")
    run_swell(folder, stdin=text, ESPRESSO_TMPDIR="a")
    run_swell(folder, "--outdir", "d", "--json", "d/si.json", stdin=text)
    written = {str(path.relative_to(folder)) for path in folder.rglob("*.*")}
    assert written == {"si.in", "a/pwscf.h5", "b/c/si.h5", "d/si.h5", "d/si.json"}


@pytest.mark.parametrize(("arguments", "control"), [(["check"], ""), ([], "nstep = 0")])
def test_a_check_or_dry_run_prints_sizes_and_writes_nothing(folder, arguments, control):
    run = run_swell(folder, *arguments, "--outdir", "out", stdin=quick(control=control))
    assert run.status == 0
    assert "memory needed" in run.report
    assert "!" not in run.report
    assert run.files == ["si.in"]


def test_one_failing_input_does_not_stop_the_others(folder):
    (folder / "bad.in").write_text("&CONTROL")
    (folder / "short.in").write_text(quick(electrons="electron_maxstep = 1"))
    (folder / "again.in").write_text(QUICK)
    run = run_swell(folder, "bad.in", "si.in", "short.in", "again.in")
    assert run.status == 2
    assert "bad.in" in run.errors
    assert [name for name in run.files if name.endswith("h5")] == [
        "again.h5",
        "short.checkpoint.h5",
        "si.h5",
    ]
    first, again = (swell.load(folder / name).energy for name in ["si.h5", "again.h5"])
    assert again == pytest.approx(first, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "status", "word"),
    [
        (quick(electrons="electron_maxstep = 2"), 2, "not converged"),
        (quick(electrons="electron_maxstep = 2, scf_must_converge = .false."), 2, "not converged"),
        (quick(control="max_seconds = 1e-6"), 3, "stopped"),
    ],
    ids=["electron_maxstep", "scf_must_converge", "max_seconds"],
)
def test_an_unfinished_run_leaves_a_checkpoint_and_never_a_result(folder, text, status, word):
    run_swell(folder, "si.in")
    result = (folder / "pwscf.h5").read_bytes()

    run = run_swell(folder, "--json", "result.json", stdin=text)
    assert run.status == status
    assert "convergence NOT achieved" in run.report
    for marker in ["!", "JOB DONE", "has been achieved"]:
        assert marker not in run.report
    assert run.files == ["pwscf.checkpoint.h5", "pwscf.h5", "si.in"]
    assert (folder / "pwscf.h5").read_bytes() == result
    assert word in run_swell(folder, "inspect", "pwscf.checkpoint.h5").report
    with pytest.raises(swell.FormatError, match="checkpoint"):
        swell.load(folder / "pwscf.checkpoint.h5")
    assert swell.load(folder / "pwscf.checkpoint.h5", allow_checkpoint=True).status == word

    assert run_swell(folder, "si.in").files == ["pwscf.h5", "si.in"]


def test_a_write_that_fails_keeps_the_old_result(folder):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    run_swell(folder, "si.in")
    result = (folder / "pwscf.h5").read_bytes()
    done = subprocess.run(
        [PROGRAM, "si.in"], cwd=folder, preexec_fn=limit_file_size, capture_output=True, text=True
    )
    assert done.returncode == 4
    assert "pwscf.h5: File too large" in done.stderr
    assert "JOB DONE" not in done.stdout
    assert (folder / "pwscf.h5").read_bytes() == result
    assert sorted(path.name for path in folder.iterdir()) == ["pwscf.h5", "si.in"]
