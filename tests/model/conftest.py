import io
from dataclasses import dataclass

import pandas as pd
import pytest

from rulefront.cli import main


@dataclass
class Printed:
    status: int
    out: str
    err: str

    @property
    def frame(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype=str, keep_default_na=False)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: Printed(main(line.split()), *capsys.readouterr())
