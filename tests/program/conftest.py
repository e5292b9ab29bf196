"""Fixtures for tests that drive build/swell as a user would."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest

from driver import EXAMPLES, QUICK, Run, run_swell


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """An empty folder but for si.in, which takes a fraction of a second."""
    (tmp_path / "si.in").write_text(QUICK)
    return tmp_path


@pytest.fixture(scope="session")
def example(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Run]:
    """Runs one of input/*.in, once for all tests."""

    @cache
    def run_example(name: str) -> Run:
        folder = tmp_path_factory.mktemp(name)
        run = run_swell(folder, "--json", "result.json", "-in", EXAMPLES / f"{name}.in")
        assert (run.status, run.errors) == (0, "")
        return run

    return run_example
