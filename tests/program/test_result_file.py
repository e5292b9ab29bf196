"""The HDF5 file is as docs/hdf5.md says, and `swell inspect` and swell.load read it."""

import random
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

import swell
from driver import (
    DATA,
    ELECTRONVOLTS,
    EXAMPLE_NAMES,
    EXAMPLES,
    KILOBARS,
    ROOT,
    RYDBERGS,
    quick,
    run_swell,
)

# Written by swell 0.1.0 from the input that it holds. Never regenerate it.
FORMAT_1 = DATA / "format-1.h5"


def layout(path: Path) -> dict[str, tuple[str, int, str]]:
    """The units, rank and kind of number of each dataset."""
    found = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = (item.attrs["units"].decode(), item.ndim, item.dtype.kind)
            in_header = item.id.get_create_plist().get_layout() == h5py.h5d.COMPACT
            assert item.fletcher32 or in_header, f"{name} has no checksum"

    with h5py.File(path) as file:
        file.visititems(add)
    return found


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_every_dataset_is_documented_with_its_units(example, name):
    manual = (ROOT / "docs/hdf5.md").read_text()
    documented = dict(re.findall(r"^\| `/(\S+)` \|.*?\| `(\S+)` \|", manual, re.MULTILINE))
    for path, (units, _, _) in layout(example(name).folder / f"{name}.h5").items():
        general = re.sub(r"terms/\w+", "terms/NAME", re.sub(r"/\d+/", "/K/", path))
        assert documented.get(general) == units, path


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_the_file_agrees_with_the_json(example, name):
    results = example(name).results
    saved = swell.load(example(name).folder / f"{name}.h5")
    assert saved.input_text == (EXAMPLES / f"{name}.in").read_text()
    assert len(saved.scf_energies) == results["scf_iterations"]
    assert sum(saved.energy_terms.values()) == pytest.approx(saved.energy, abs=1e-9)
    assert saved.weights.sum() == pytest.approx(1)
    for key, values, unit in [
        ("total_energy_ry", saved.energy, RYDBERGS),
        ("forces_ry_bohr", saved.forces, RYDBERGS),
        ("stress_kbar", saved.stress, KILOBARS),
        ("eigenvalues_ev", saved.eigenvalues, ELECTRONVOLTS),
        ("occupations", saved.occupations, 1),
        ("fermi_energy_ev", saved.fermi_levels, ELECTRONVOLTS),
        ("highest_occupied_ev", saved.highest_occupied, ELECTRONVOLTS),
        ("total_magnetization", saved.magnetization, 1),
        ("kpoints_crystal", saved.kpoints, 1),
    ]:
        assert (values is not None) == (key in results), key
        if values is not None:
            assert_allclose(values * unit, results[key], rtol=1e-12, err_msg=key)


def on_grid(waves: swell.PlaneWaves, grid: np.ndarray, *, real: bool) -> np.ndarray:
    """Σ_G c(G) exp(iG·r)"""
    box = np.zeros((*waves.coefficients.shape[:-1], *grid), complex)
    if real:
        box[(..., *-waves.miller.T)] = waves.coefficients.conj()
    box[(..., *waves.miller.T)] = waves.coefficients
    return np.fft.ifftn(box, axes=(-3, -2, -1), norm="forward")


@pytest.mark.parametrize("spin", ["", "nspin = 2, tot_magnetization = 2"])
@pytest.mark.parametrize("gamma", [False, True])
def test_the_density_is_the_sum_over_the_orbitals(folder, spin, gamma):
    text = quick(system=f"nosym = .true., {spin}", electrons="conv_thr = 1e-12")
    if gamma:
        text = text[: text.index("K_POINTS")] + "K_POINTS gamma\n"
    assert run_swell(folder, stdin=text).status == 0
    saved = swell.load(folder / "pwscf.h5")
    with h5py.File(saved.path) as file:
        grid = file["basis/grid"][()]
        assert file["basis/real_orbitals"][()] == gamma

    volume = abs(np.linalg.det(saved.cell))
    density = on_grid(saved.density(), grid, real=True)
    total = np.zeros(density.shape)
    for k, weight in enumerate(saved.weights):
        squares = abs(on_grid(saved.orbitals(k), grid, real=gamma)) ** 2
        assert_allclose(squares.mean(axis=(2, 3, 4)), 1, atol=1e-9)
        electrons = weight * saved.occupations[:, k] * 2 / len(density)
        total += np.einsum("sb,sbxyz->sxyz", electrons, squares) / volume
    assert_allclose(total, density, atol=1e-5)


def test_disk_io_none_leaves_out_the_orbitals_alone(folder):
    run_swell(folder, stdin=quick(control="disk_io = 'none'"))
    saved = swell.load(folder / "pwscf.h5")
    assert saved.density().coefficients.size > 0
    with pytest.raises(swell.FormatError, match="disk_io"):
        saved.orbitals(0)


def test_inspect_gives_the_summary_history_and_contents(example):
    run = example("fe")
    inspection = run_swell(run.folder, "inspect", "fe.h5")
    assert inspection.status == 0
    last_step = re.search(r"(.*)\n\n +End of self", run.report)[1]
    energy = f"{run.results['total_energy_ry']:.8f} Ry"
    for words in [energy, last_step, "1 Fe with gth-pbe", "/density/coefficients"]:
        assert words in inspection.report


def test_a_file_of_format_1_still_reads_and_its_input_gives_its_layout(folder):
    assert run_swell(folder, "inspect", FORMAT_1).status == 0
    old = swell.load(FORMAT_1)
    assert run_swell(folder, stdin=old.input_text).status == 0
    new = swell.load(folder / "pwscf.h5")
    assert layout(FORMAT_1).items() <= layout(new.path).items()
    assert new.energy == pytest.approx(old.energy, abs=1e-6)


def assert_rejected(path: Path, words: str) -> None:
    run = run_swell(path.parent, "inspect", path.name)
    assert (run.status, run.report) == (1, "")
    assert words in run.errors
    assert run.errors.count("\n") == 1
    with pytest.raises(swell.FormatError, match=words):
        swell.load(path)


def test_foreign_newer_and_truncated_files_are_told_apart(folder):
    assert_rejected(folder / "si.in", "not an HDF5 file")

    path = folder / "other.h5"
    with h5py.File(path, "w") as file:
        file.attrs["format"] = "another"
    assert_rejected(path, "not one that swell wrote")

    shutil.copy(FORMAT_1, path)
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = swell.FORMAT_VERSION + 1
    assert_rejected(path, "newer")

    path.write_bytes(FORMAT_1.read_bytes()[:10000])
    assert_rejected(path, "damaged")


def test_a_flipped_bit_is_found_or_lies_in_padding(folder):
    def contents(path: Path) -> dict[str, bytes]:
        with h5py.File(path) as file:
            return {name: file[name][()].tobytes() for name in layout(path)}

    intact, path = FORMAT_1.read_bytes(), folder / "damaged.h5"
    statuses = []
    names_of_root = intact.index(b"FHDB") + 30
    for at in [names_of_root, *random.Random(1).sample(range(len(intact)), 20)]:
        path.write_bytes(intact[:at] + bytes([intact[at] ^ 4]) + intact[at + 1 :])
        statuses.append(run_swell(folder, "inspect", path).status)
        assert statuses[-1] == 1 or contents(path) == contents(FORMAT_1), at
    assert set(statuses) <= {0, 1}
    assert 1 in statuses
