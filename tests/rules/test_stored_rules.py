"""Rule files of version 2 must keep opening and deciding as they did. Never regenerate them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from rulefront import RuleSet

STORED = Path(__file__).parents[1] / "fixtures" / "version-2" / "rules"
DECISIONS = json.loads((STORED / "decisions.json").read_text())


@pytest.mark.parametrize("suffix", [".json", ".txt"])
@pytest.mark.parametrize("name", DECISIONS["sets"])
def test_version_2(name, suffix):
    rules, rows = RuleSet.load(STORED / f"{name}{suffix}"), pd.DataFrame(DECISIONS["rows"])
    assert [rules.predict(rows).tolist(), rules.deciding_rules(rows).tolist()] == DECISIONS["sets"][name]
