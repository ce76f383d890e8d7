import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rulefront.analysis.statistics import corrected_p, front_spread, result_table, welch_p
from rulefront.views.benchmark_tables import tables_as_text

MEANS = {
    "one": {"cart": 0.70, "fbt": 0.80, "rulecosi": 0.799},
    "=t_2 & <b>": {"cart": 0.9, "fbt": 0.6, "rulecosi": 0.7},
}


@pytest.fixture
def records():
    random = np.random.default_rng(0)
    return [
        {
            "dataset": dataset,
            "method": method,
            "seed": seed,
            "fold": fold,
            "balanced_accuracy": random.normal(mean, 0.02),
            "rules": 2 if method == "cart" else 5,
        }
        for dataset, means in MEANS.items()
        for seed in range(2)
        for fold in range(10)
        for method, mean in means.items()
    ]


def test_p_values_match_scipy():
    random = np.random.default_rng(0)
    for _ in range(20):
        a, b = pd.Series(random.normal(0, 1, 20)), pd.Series(random.normal(0.5, 2, 20))
        assert welch_p(a, b[:15]) == pytest.approx(stats.ttest_ind(a, b[:15], equal_var=False).pvalue)
        # The correction only widens the variance of the paired test: 1/n becomes 1/n + test rows / training rows.
        t = stats.ttest_rel(a, b).statistic * np.sqrt((1 / 20) / (1 / 20 + 20 / 72))
        assert corrected_p(a - b, folds=10) == pytest.approx(2 * stats.t.sf(abs(t), 19))


@pytest.mark.parametrize("test", ["welch", "corrected"])
def test_means_ranks_and_bold(records, test):
    table = result_table(records, "balanced_accuracy", 10, test)
    values = [100 * r["balanced_accuracy"] for r in records if (r["dataset"], r["method"]) == ("one", "fbt")]
    assert (table.means.loc["one", "fbt"], table.deviations.loc["one", "fbt"]) == pytest.approx(
        (stats.tmean(values), stats.tstd(values))
    )
    assert table.ranks.tolist() == pytest.approx(stats.rankdata(-table.means, axis=1).mean(axis=0))
    assert table.best.to_numpy().tolist() == [[False, True, True], [True, False, False]]
    rules = result_table(records, "rules", 10, test)
    assert (rules.ranks.tolist(), rules.best.loc["one"].tolist()) == ([1, 2.5, 2.5], [True, False, False])


@pytest.mark.parametrize(
    ("form", "name", "best"),
    [
        ("markdown", r"=t\_2 \& \<b\>", "**2.00 ± 0.00**"),
        ("latex", r"=t\_2 \& \textless{}b", r"\textbf{2.00 $\pm$ 0.00}"),
        ("csv", "'=t_2 & <b>", "2.0,0.0,True"),
    ],
)
def test_downloads_keep_names_literal(records, form, name, best):
    text = tables_as_text(records, ["rules"], 10, "welch", form)
    assert name in text and best in text


def test_a_budget_buys_each_folds_most_complex_set_within_it():
    fronts = [[(2, 0.6), (6, 0.8)], [(2, 0.7), (4, 0.65)], [(1, 0.1), (4, 0.9)]]
    records = [{"front": [{"rules": rules, "balanced_accuracy": score} for rules, score in front]} for front in fronts]
    assert front_spread(records, "rules")[["budget", "median"]].to_numpy().tolist() == [[2, 0.6], [4, 0.65], [6, 0.8]]
