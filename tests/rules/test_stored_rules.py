"""Rule files of versions 2 and 3 must keep opening and deciding as they did. Never regenerate them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rulefront import RuleSet

STORED = {version: Path(__file__).parents[1] / "fixtures" / f"version-{version}" / "rules" for version in (2, 3)}
DECISIONS = {version: json.loads((folder / "decisions.json").read_text()) for version, folder in STORED.items()}


@pytest.mark.parametrize("suffix", [".json", ".txt"])
@pytest.mark.parametrize(("version", "name"), [(v, name) for v in STORED for name in DECISIONS[v]["sets"]])
def test_a_stored_set_decides_as_it_did(version, name, suffix):
    known = DECISIONS[version]
    rules, rows = RuleSet.load(STORED[version] / f"{name}{suffix}"), pd.DataFrame(known["rows"])
    assert [rules.predict(rows).tolist(), rules.deciding_rules(rows).tolist()] == known["sets"][name]
    if "probabilities" in known:
        assert np.allclose(rules.predict_proba(rows), known["probabilities"][name])


def test_an_older_text_keeps_its_classes_in_order_of_mention():
    text = "SCORE good AGAINST bad IF age > 40 THEN ADD 2"
    assert RuleSet.from_text(f"# Rulefront rule text, version 2\n{text}").classes == ("good", "bad")
    assert RuleSet.from_text(text).classes == ("bad", "good")
