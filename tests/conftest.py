import os

import pytest

from benchmarks.reference import SHARED


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data and oracles, which is not part of the repository."""
    if not (SHARED / "oracles").is_dir():
        lacking = pytest.fail if os.environ.get("CI") else pytest.skip
        lacking("needs the reference data: set RULEFRONT_SHARED to its folder")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own store, and none touches the user's."""
    monkeypatch.setenv("RULEFRONT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
