#!/usr/bin/env python3
"""Rewrites data/NAME.json: what pw.x, found on PATH, makes of NAME.in in input/ or data/.

    make_references.py [NAME...]

pw.x gets the built-in potentials as the UPF files that `swell upf` writes.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from driver import (
    DATA,
    DEBIAN_POTENTIALS,
    ELECTRONVOLTS,
    EXAMPLE_NAMES,
    EXAMPLES,
    KILOBARS,
    RYDBERGS,
    run_swell,
)


def run_pw(name: str, folder: Path) -> ElementTree.Element:
    source = EXAMPLES if name in EXAMPLE_NAMES else DATA
    potentials = "." if name in EXAMPLE_NAMES else DEBIAN_POTENTIALS
    text = (source / f"{name}.in").read_text()
    built_in = re.compile(r"^ *(\w+)( +[\d.]+ +)(gth-\S+)$", re.MULTILINE)
    for element, _, potential in built_in.findall(text):
        (folder / f"{element}.upf").write_text(run_swell(folder, "upf", potential, element).report)
    text = built_in.sub(r"\1\2\1.upf", text)
    text = text.replace("&CONTROL", f"&CONTROL\n pseudo_dir = '{potentials}', outdir = '.'")
    text = re.sub(r"conv_thr = \S+", "conv_thr = 1e-11, diago_full_acc = .true.", text)
    subprocess.run(["pw.x"], input=text, text=True, cwd=folder, check=True, capture_output=True)
    return ElementTree.parse(folder / f"{name}.xml").getroot()


def results(root: ElementTree.Element) -> dict[str, Any]:
    assert root.findtext("output/convergence_info/scf_conv/convergence_achieved") == "true"
    found: dict[str, Any] = {"source": "pw.x " + root.find(".//creator").attrib["VERSION"]}
    for key, path, unit, shape in [
        ("total_energy_ry", "total_energy/etot", RYDBERGS, ()),
        ("forces_ry_bohr", "forces", RYDBERGS, (-1, 3)),
        ("stress_kbar", "stress", KILOBARS, (3, 3)),
        ("total_magnetization", "magnetization[lsda='true']/total", 1, ()),
        ("fermi_energy_ev", "band_structure[smearing]/fermi_energy", ELECTRONVOLTS, ()),
        ("highest_occupied_ev", "*[occupations_kind='fixed']/fermi_energy", ELECTRONVOLTS, ()),
        ("lowest_unoccupied_ev", "band_structure/lowestUnoccupiedLevel", ELECTRONVOLTS, ()),
    ]:
        if (text := root.findtext(f"output/{path}")) is not None:
            values = np.array(text.split(), dtype=float).reshape(shape)
            found[key] = ((unit * values).round(9) + 0).tolist()
    found["n_gvectors"] = int(root.findtext("output/basis_set/ngm"))
    return found


def main() -> None:
    for name in sys.argv[1:] or EXAMPLE_NAMES:
        with tempfile.TemporaryDirectory() as folder:
            found = results(run_pw(name, Path(folder)))
        lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in found.items())
        (DATA / f"{name}.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
