"""Runs variants of one input with the swell program, all in one process."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import TYPE_CHECKING

from swell.result import Result, load
from swell.tools.common import ToolError, describe_input
from swell.tools.pw_input import PwInput

if TYPE_CHECKING:
    from _swell import InputFacts


def add_series_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    add("input", type=Path, help="a pw.x input")
    add("-o", "--output", type=Path, metavar="FIGURE", help=f"default: INPUT.{name}.png")
    add("--folder", type=Path, help=f"for the inputs, results and report; default: INPUT.{name}")
    add("--device", choices=["auto", "cpu", "gpu"], default="auto")
    add("--program", default=None, help="default: the swell that is installed with this package")


def read_template(path: Path, allowed: list[str]) -> tuple[PwInput, InputFacts]:
    """The input, without what would tie it to one basis or to an earlier run."""
    source = path.read_text(encoding="utf-8-sig", errors="replace")
    facts = describe_input(source, str(path))
    text = PwInput.parse(source)
    kind = text.namelists.get("control", {}).get("calculation", "scf").strip("'\" ").lower()
    if kind not in allowed:
        raise ToolError(f"{path} has calculation = '{kind}': use {' or '.join(allowed)}")
    text.remove("control", "restart_mode")
    text.remove("system", "nr1", "nr2", "nr3", "nr1s", "nr2s", "nr3s")
    text.remove("electrons", "startingpot", "startingwfc")
    text.set("control", disk_io="none", tprnfor=True, tstress=True)
    return text, facts


def run_all(variants: dict[str, PwInput], options: argparse.Namespace, name: str) -> list[Result]:
    folder = options.folder or Path(f"{options.input.stem}.{name}")
    program = find_program(options.program)
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{stem}.in" for stem in variants]
    for file, text in zip(files, variants.values(), strict=True):
        text.set("control", prefix=file.stem, outdir=str(folder))
        file.write_text(str(text))
    report = folder / "report.out"
    print(f"Running {len(files)} inputs in {folder}", flush=True)
    with report.open("w") as stdout:
        done = subprocess.run([program, "--device", options.device, *files], stdout=stdout)
    if done.returncode != 0:
        raise ToolError(f"swell ended with status {done.returncode}: see above, and {report}")
    return [load(file.with_suffix(".h5")) for file in files]


def find_program(chosen: str | None) -> str:
    beside = None if chosen else shutil.which("swell", path=sysconfig.get_path("scripts"))
    program = beside or shutil.which(chosen or "swell")
    if program is None:
        raise ToolError(f"cannot find the program {chosen or 'swell'}: name it with --program")
    return program


def energy_of(result: Result) -> float:
    if result.energy is None:
        raise ToolError(f"{result.path} holds no energy")
    return result.energy
