import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics as sk

from benchmarks.reference import load_table
from rulefront import InputError, RuleSet, evaluate, learner
from rulefront.metrics.scores import mean_share_interval, wilson_interval
from tests.tables import mixed_table


@pytest.mark.parametrize("index", range(7))
def test_the_worked_examples(shared, index):
    example = json.loads((shared / "oracles" / "crep_examples.json").read_text())[index]
    ruleset = RuleSet.from_text(example["text"])
    metrics = evaluate(ruleset, *load_table(example["dataset"]))
    assert (ruleset.kind, metrics.rows_decided) == (example["kind"], example["rows_decided"])
    for name in ("micro_crep", "macro_crep", "balanced_crep"):
        assert getattr(metrics, name) == pytest.approx(example[name], abs=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_match_scikit_learn(classes):
    model = learner("cart").fit(*mixed_table(classes=classes, noise=0.4))
    X, y = mixed_table(seed=1, classes=classes, noise=0.4)
    predicted, probabilities = model.predict(X), model.predict_proba(X)
    other = np.random.default_rng(0).permutation(predicted)
    metrics = evaluate(model.ruleset_, X, y, ensemble_predictions=other)
    assert metrics.balanced_accuracy == pytest.approx(sk.balanced_accuracy_score(y, predicted))
    assert metrics.accuracy == pytest.approx(sk.accuracy_score(y, predicted))
    assert metrics.f1 == pytest.approx(sk.f1_score(y, predicted, average="macro"))
    scores = probabilities[:, 1] if classes == 2 else probabilities
    assert metrics.roc_auc == pytest.approx(sk.roc_auc_score(y, scores, multi_class="ovr"))
    assert metrics.confusion == sk.confusion_matrix(y, predicted).tolist()
    assert metrics.fidelity == pytest.approx(sk.accuracy_score(other, predicted))


def test_per_rule_figures_and_uncovered_rows():
    X = pd.DataFrame({"x": [1, 2, 3, 4, np.nan], "c": list("ppqqq")})
    y = ["a", "b", "b", "b", "a"]
    ordered = evaluate(RuleSet.from_text("IF x <= 3 THEN a ELSE IF c = q AND x > 0 THEN b ELSE a"), X, y)
    assert (ordered.rows_matched, ordered.rows_decided) == ([3, 2, 1], [3, 1, 1])
    assert ordered.precisions == pytest.approx([1 / 3, 1, 1])
    assert ordered.decided_by == pytest.approx({"categorical": 0, "numeric": 0.6, "mixed": 0.2, "none": 0.2})
    tree = evaluate(RuleSet.from_text("IF x <= 1 THEN a IF x > 1 THEN b OTHERWISE a"), X, y)
    assert (tree.rows_uncovered, tree.accuracy, tree.micro_crep) == (1, 1, pytest.approx(6 / 5))


def test_labels_match_across_types_but_not_across_targets():
    X, rules = pd.DataFrame({"x": [1, 2]}), RuleSet.from_text('IF x > 1 THEN "1" ELSE "0"')
    assert evaluate(rules, X, [0, 1]).accuracy == 1
    assert evaluate(rules, X, [1, 1]).roc_auc is None
    with pytest.raises(InputError, match='the target holds "no", "yes"'):
        evaluate(rules, X, ["no", "yes"])


def test_intervals():
    assert wilson_interval(7, 30) == pytest.approx(tuple(binomtest(7, 30).proportion_ci(method="wilson")), abs=1e-6)
    hits = np.random.default_rng(0).binomial([40, 160], [0.6, 0.85], (1500, 2))
    intervals = np.array(
        [mean_share_interval(np.array([a / 40, b / 160]), np.array([40, 160]), np.full(2, 0.5)) for a, b in hits]
    )
    assert 0.93 < ((intervals[:, 0] < 0.725) & (intervals[:, 1] > 0.725)).mean() < 0.97
