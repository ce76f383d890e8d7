"""A damaged store gets a message."""

import os
import random
from pathlib import Path

import pytest

from rulefront.cli import main
from rulefront.runs.store import Store
from tests.dashboard.test_pages import opened, text

STORED = Path(__file__).parents[1] / "fixtures" / "version-3" / "runs.sqlite"
CASES = int(os.environ.get("RULEFRONT_FUZZ_CASES", "40"))
PAGE = 4096


@pytest.fixture
def whole(home):
    home.mkdir()
    (home / "runs.sqlite").write_bytes(STORED.read_bytes())
    (run,) = Store().runs()
    return run.id, (home / "runs.sqlite").read_bytes()


def spoilt(content, draw):
    start = draw.randrange(len(content) // PAGE) * PAGE
    if draw.random() < 0.1:
        return content[: start + 100]
    size = draw.choice([PAGE, 512, 16])
    start += draw.randrange(PAGE // size) * size
    return content[:start] + draw.choice([bytes(size), draw.randbytes(size)]) + content[start + size :]


def put(folder, content, monkeypatch):
    folder.mkdir()
    (folder / "runs.sqlite").write_bytes(content)
    monkeypatch.setenv("RULEFRONT_HOME", str(folder))


def test_no_command_ends_in_a_traceback(whole, tmp_path, monkeypatch, capsys):
    run_id, content = whole
    commands = [["list"], ["show", run_id], ["save", run_id, "-o", str(tmp_path / "run")], ["delete", run_id]]
    for seed in range(CASES):
        put(tmp_path / str(seed), spoilt(content, random.Random(seed)), monkeypatch)
        assert {main(["runs", *command]) for command in commands} <= {0, 1, 2}
    assert capsys.readouterr().err.count("is damaged") > CASES / 4


@pytest.mark.parametrize("kept", [0, 1])
def test_the_pages_say_so(whole, tmp_path, monkeypatch, kept):
    run_id, content = whole
    put(tmp_path / "spoilt", content[: kept * PAGE].ljust(len(content), b"x"), monkeypatch)
    for page in ("runs", "fronts"):
        assert "is damaged" in text(opened(page, run=run_id))
