"""Where rule sets decide the same rows differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.data.labels import find_label
from rulefront.metrics.evaluation import LabelledRows
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False)
class Disagreement:
    """`predicted` (class positions) and `deciding` (rule numbers) are (sets, rows); `rows` are the disputed ones."""

    predicted: np.ndarray
    deciding: np.ndarray
    rows: np.ndarray
    pair_shares: np.ndarray
    right_when_disputed: np.ndarray


def disagreement(rulesets: Sequence[RuleSet], rows: LabelledRows) -> Disagreement:
    deciding = np.array([ruleset.deciding_rules(rows.rows) for ruleset in rulesets])
    predicted = np.array(
        [
            np.array([find_label(label, rows.classes) for label in ruleset.classes])[ruleset.class_table[numbers]]
            for ruleset, numbers in zip(rulesets, deciding, strict=True)
        ]
    )
    disputed = np.flatnonzero((predicted != predicted[0]).any(axis=0))
    pair_shares = (predicted[:, None] != predicted[None]).mean(axis=2)
    return Disagreement(predicted, deciding, disputed, pair_shares, (predicted == rows.y)[:, disputed].sum(axis=1))
