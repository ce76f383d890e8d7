"""The study's tables from benchmark records: means, deviations, ranks, and who cannot be told from the best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from rulefront.metrics.structure import STRUCTURE_MEASURES

SIGNIFICANCE = 0.05
TESTS = {"welch": "Welch's t-test", "corrected": "the corrected paired t-test"}


@dataclass(frozen=True)
class Measure:
    title: str
    higher_is_better: bool
    scale: int = 1


STUDY_MEASURES = ("balanced_accuracy", "rules", "micro_crep")
MEASURES = {
    "balanced_accuracy": Measure("Balanced accuracy (%)", True, 100),
    "rules": Measure("Rules", False),
    "micro_crep": Measure("micro-CREP", False),
    "balanced_crep": Measure("Balanced CREP", False),
    "conditions": Measure("Conditions", False),
    "accuracy": Measure("Accuracy (%)", True, 100),
    "roc_auc": Measure("ROC AUC (%)", True, 100),
    "f1": Measure("F1 (%)", True, 100),
    "fidelity": Measure("Fidelity (%)", True, 100),
    **{name: Measure(title, name in ("nauck_complexity", "uniq")) for name, (title, _) in STRUCTURE_MEASURES.items()},
    "predictivity": Measure("Predictivity", True),
    "stability": Measure("Stability", True),
    "simplicity": Measure("Simplicity", True),
    "interpretability": Measure("Predictivity-stability-simplicity score", True),
}


@dataclass(frozen=True, eq=False)
class ResultTable:
    """Frames of tables by methods. `best` marks the best mean and those that the test cannot tell from it.

    `overall` (the mean of the means) and `ranks` cover the tables on which every method has results.
    """

    measure: Measure
    means: pd.DataFrame
    deviations: pd.DataFrame
    best: pd.DataFrame
    overall: pd.Series
    ranks: pd.Series


def result_table(
    records: Sequence[Mapping[str, Any]], name: str, folds: int, test: str = "welch"
) -> ResultTable | None:
    """None if no record has this measure."""
    measure = MEASURES[name]
    frame = pd.DataFrame([record for record in records if record.get(name) is not None])
    if frame.empty:
        return None
    values = frame.pivot(index=["dataset", "seed", "fold"], columns="method", values=name) * measure.scale
    values = values.reindex(columns=list(dict.fromkeys(record["method"] for record in records)))
    datasets = frame["dataset"].unique()
    means, deviations = (getattr(values.groupby("dataset"), how)().loc[datasets] for how in ("mean", "std"))
    best = pd.DataFrame(False, means.index, means.columns)
    for dataset, row in means.iterrows():
        samples = values.loc[dataset]
        leader = row.idxmax() if measure.higher_is_better else row.idxmin()
        for method in row.dropna().index:
            p = (
                welch_p(samples[leader], samples[method])
                if test == "welch"
                else corrected_p(samples[leader] - samples[method], folds)
            )
            best.loc[dataset, method] = p >= SIGNIFICANCE
    complete = means.dropna(axis=1, how="all").dropna()
    ranks = complete.round(9).rank(axis=1, ascending=not measure.higher_is_better).mean()
    return ResultTable(
        measure, means, deviations, best, complete.mean().reindex(means.columns), ranks.reindex(means.columns)
    )


def welch_p(first: pd.Series, second: pd.Series) -> float:
    """Two-sided, for samples that need not share a variance."""
    samples = [sample.dropna().to_numpy() for sample in (first, second)]
    if min(map(len, samples)) < 2:
        return 1.0
    errors = [sample.var(ddof=1) / len(sample) for sample in samples]
    spread = sum(error**2 / (len(sample) - 1) for error, sample in zip(errors, samples, strict=True))
    return _two_sided(samples[0].mean() - samples[1].mean(), sum(errors), sum(errors) ** 2 / spread if spread else 1)


def corrected_p(differences: pd.Series, folds: int) -> float:
    """Nadeau and Bengio's paired test, which allows for training sets that overlap.

    Its correction is test rows over training rows: a fifth, against all but one fold of four fifths.
    """
    known = differences.dropna().to_numpy()
    if len(known) < 2:
        return 1.0
    overlap = 0.2 / (0.8 * (folds - 1) / folds)
    return _two_sided(known.mean(), (1 / len(known) + overlap) * known.var(ddof=1), len(known) - 1)


def _two_sided(difference: float, variance: float, degrees: float) -> float:
    if variance < 1e-20:
        return float(abs(difference) < 1e-9)
    return float(2 * stdtr(degrees, -abs(difference) / math.sqrt(variance)))


def front_spread(records: Sequence[Mapping[str, Any]], complexity: str) -> pd.DataFrame:
    """For one method on one table: quartiles over the folds of the test score that a complexity budget buys.

    Under a budget, a fold offers its front's most complex set within it, which is its best on validation rows.
    A budget is reported once half the folds have a set within it.
    """
    fronts = [record["front"] for record in records if record.get("front")]
    budgets = np.unique([round(point[complexity], 1) for front in fronts for point in front])
    rows = []
    for budget in budgets:
        within = ([point for point in front if round(point[complexity], 1) <= budget] for front in fronts)
        scores = [points[-1]["balanced_accuracy"] for points in within if points]
        if 2 * len(scores) >= len(fronts):
            rows.append((budget, *np.quantile(scores, [0.25, 0.5, 0.75])))
    return pd.DataFrame(rows, columns=["budget", "low", "median", "high"])
