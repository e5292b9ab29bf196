"""The commands and scripts of the tutorial and of the page on Python run as they are printed."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

from driver import EXAMPLES, PROGRAM, ROOT


def run_page(name: str, folder) -> str:
    path = os.pathsep.join([str(PROGRAM.parent), sysconfig.get_path("scripts"), os.environ["PATH"]])
    page = (ROOT / "docs" / name).read_text()
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    shell, python = ("".join(code for kind, code in blocks if kind == k) for k in ("sh", "python"))
    printed = ""
    for command in (["bash", "-e", "-c", shell], [sys.executable, "-c", python]):
        done = subprocess.run(
            command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        printed += done.stdout
    return printed


def test_the_tutorial_and_then_the_page_on_python(tmp_path):
    shutil.copy(EXAMPLES / "si.cif", tmp_path)
    printed = run_page("tutorial.md", tmp_path)
    assert "2 atoms, ecutwfc = 30 Ry, 6×6×6 k-points" in printed
    # PBE gives silicon a gap near 0.6 eV, 41 Å³ per cell and a bulk modulus near 89 GPa.
    assert 0.5 < float(re.search(r"gap: (\S+) eV", printed)[1]) < 0.65
    assert 40.5 < float(re.search(r"volume += (\S+)", printed)[1]) < 41.5
    assert 84 < float(re.search(r"bulk modulus += (\S+)", printed)[1]) < 94
    assert (tmp_path / "si.bands.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "si.dos.pdf").read_bytes().startswith(b"%PDF")

    assert "BFGS" in run_page("python.md", tmp_path)
    assert (tmp_path / "relaxed.h5").exists()
