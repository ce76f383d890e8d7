import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, log_loss, roc_auc_score

from benchmarks.reference import reference_runs, reference_split
from rulefront import evaluate, learner
from rulefront.data.features import Features
from rulefront.learners.recoding import recoding_of
from rulefront.learners.rerx import levels, notes
from rulefront.learners.rerx.inputs import Encoder
from rulefront.learners.rerx.network import EncodedRows, Recipe, train
from rulefront.learners.rerx.pruning import PruningCurve, roc_auc
from rulefront.learners.rerx.trees import Survivors, TreeSettings
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.conditions import OneOf
from tests.learners import rerx_twin
from tests.learners.test_c45 import training_of
from tests.tables import mixed_table

RECIPE = Recipe(3, 0.03, 0.01)
# A seed on which the deeper network's one unit stays alive.
REFINING = {"random_state": 0, "auc_loss": 0.02, "refine_error": 0.1}


def examples_of(classes):
    """Examples to train on and to judge by, and the number of inputs."""
    training = training_of(*mixed_table(classes=classes, noise=0.2))
    encoder, columns = Encoder(training.features), range(len(training.features.columns))
    parts = [
        EncodedRows(encoder.encode(training.features, rows, columns), training.y[rows], training.weights[rows])
        for rows in (np.arange(240), np.arange(240, 300))
    ]
    return *parts, len(encoder.owners(columns))


def loans(rows=1000):
    """Owners are good, and other applicants are if their income is high."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"income": random.normal(size=rows), "owner": random.random(rows) < 0.5})
    return X.assign(luck=random.normal(size=rows)), np.where(X["owner"] | (X["income"] > 0.4), "good", "bad")


def test_is_at_least_as_accurate_as_the_reference(shared):
    runs, scores = reference_runs("rerx", "mlp_1"), []
    for table in runs:
        X, y, X_test, y_test = reference_split(table, one_hot=False)
        for seed in range(5):
            model = learner("rerx", class_weight=None, simplify=False, random_state=seed).fit(X, y)
            scores.append(balanced_accuracy_score(y_test, model.predict(X_test)))
    assert len(scores) == 30
    assert np.mean(scores) >= np.mean([run["balanced_accuracy"] for run in runs.values()])


@pytest.mark.parametrize("classes", [2, 4])
def test_training_agrees_with_the_plain_twin(classes):
    examples, judges, width = examples_of(classes)
    X, X_judges = (rerx_twin.dense(part.inputs, width) for part in (examples, judges))

    def judge(*layers):
        return log_loss(judges.y, rerx_twin.forward(*layers, X_judges)[1], sample_weight=judges.weights)

    network = train(examples, judges, width, RECIPE, np.random.default_rng(1))
    expected = rerx_twin.train(X, examples.y, examples.weights, judge, RECIPE, np.random.default_rng(1))
    assert all(np.allclose(*pair) for pair in zip(network, expected, strict=True))
    assert np.allclose(network.probabilities(examples.inputs), rerx_twin.forward(*expected, X)[1])


@pytest.mark.parametrize("classes", [2, 4])
def test_pruning_stops_before_the_first_step_that_loses_too_much(classes):
    examples, judges, width = examples_of(classes)
    network = train(examples, judges, width, RECIPE, np.random.default_rng(1))
    magnitudes, steps = np.sort(np.abs(network.hidden[:, :-1]), axis=None), []
    for percent in range(100):
        hidden = network.hidden.copy()
        hidden[:, :-1][np.abs(hidden[:, :-1]) < magnitudes[percent * len(magnitudes) // 100]] = 0
        probabilities = network._replace(hidden=hidden).probabilities(examples.inputs)
        steps.append((roc_auc_score(np.eye(classes)[examples.y], probabilities), hidden))
    curve = PruningCurve(network, examples)
    for loss in (0.1, 0.003, 0.03, 1):
        stop = next((step for step, (area, _) in enumerate(steps) if steps[0][0] - area >= loss), 100)
        assert np.array_equal(curve.pruned(curve.zeroed_within(loss)).hidden, steps[stop - 1][1])


def test_tied_scores_count_half():
    assert roc_auc(np.array([[0.5, 0.5], [0.5, 0.5], [0.1, 0.9]]), np.array([0, 1, 1])) == 0.75


def test_other_rows_are_encoded_by_the_training_values():
    encoder = Encoder(Features.of(pd.DataFrame({"kind": ["b", "c"], "x": [1e300, 3e300]})))
    other = Features.of(pd.DataFrame({"kind": ["a", "c", None], "x": [4e300, np.nan, 1e300]}))
    inputs = encoder.encode(other, np.arange(3), (0, 1))
    assert np.allclose(rerx_twin.dense(inputs, 3), [[2, 0, 0], [0, 0, 1], [-1, 0, 0]])
    assert list(encoder.owners((0, 1))) == [1, 0, 0]


def test_categories_come_first_and_a_weak_rule_is_refined_on_numbers():
    X, y = loans()
    model = learner("rerx", simplify=False, **REFINING).fit(X, y)
    columns = [[condition.column for condition in rule.conditions] for rule in model.ruleset_.rules]
    assert columns == [["owner", "income"], ["owner", "income"], ["owner"]]
    assert model.score(X, y) > 0.98
    assert model.notes_[0] == 'Pruning the network kept 2 of 3 columns: "income", "owner". It dropped "luck".'
    assert model.notes_[-1].startswith("The rule for owner = ")
    assert model.notes_[-1].endswith('kept "income", and the rule was refined into 2 rules.')


@pytest.mark.parametrize("limit", [{"refine_error": 0.4}, {"refine_coverage": 0.6}])
def test_a_rule_is_refined_only_if_both_large_and_inaccurate(limit):
    model = learner("rerx", **REFINING | limit).fit(*loans())
    assert model.ruleset_.columns == ("owner",)
    assert model.notes_[1:] == (notes.NOTHING_REFINED,)


def test_a_rule_stays_if_its_level_fails():
    model = learner("rerx", **REFINING | {"random_state": 1}).fit(*loans())
    assert model.ruleset_.columns == ("owner",)
    assert model.notes_[-2].endswith("led to no tree, so it stays.")


def test_a_category_lost_to_the_row_filter_follows_the_heaviest_branch():
    X = pd.DataFrame({"kind": ["a"] * 20 + ["b"] * 30 + ["c"] * 5})
    survivors = Survivors(training_of(X, X["kind"] == "a"), np.arange(50), (0,))
    leaves, _ = survivors.rules(TreeSettings(None, 0.1, 0.25))
    assert leaves == [((OneOf("kind", frozenset("a")),), 1), ((OneOf("kind", frozenset("bc"), or_missing=True),), 0)]


def test_a_category_column_that_the_row_filter_empties_is_not_read_as_numbers():
    X = pd.DataFrame({"rare": [None] * 40 + ["u", "v"], "kind": list("ab") * 21, "size": np.arange(42.0)})
    training, settings = training_of(X, list("xy") * 21), TreeSettings(2, 0.0, 0.25)
    with_it, without = (Survivors(training, np.arange(40), columns) for columns in ((0, 1, 2), (1, 2)))
    assert with_it._whole.numeric.tolist() == [2] and len(with_it._categorical.numeric) == 0
    assert with_it.rules(settings) == without.rules(settings) and len(without.rules(settings)[0]) == 2


def test_the_user_is_told_of_each_fallback():
    X = pd.DataFrame({"kind": list("aaaaaaaaaaaab") * 50})
    y, untrained = X["kind"] == "b", {"learning_rate": 1e-6, "class_weight": None}
    rare = learner("rerx", **untrained).fit(X, y)
    assert (rare.score(X, y), rare.notes_) == (1, (notes.NO_NETWORK, notes.NOTHING_REFINED))
    X.loc[:200, "kind"] = "a"
    small = learner("rerx", **untrained).fit(X, y)
    assert (len(small.ruleset_), small.notes_[:2]) == (2, (notes.NO_NETWORK, notes.smaller_branches(2)))
    constant = learner("rerx").fit(X.assign(kind="a"), y)
    assert (len(constant.ruleset_), constant.notes_) == (1, (notes.NO_TREE,))


def test_trials_that_share_their_work_give_what_they_would_alone():
    X, y = mixed_table(rows=600, noise=0.3)
    training, drafts = training_of(X, y), []
    for units, loss, limit, share in [
        (2, 0.01, 0.05, 0.1),
        (2, 0.1, 0.2, 0.1),
        (1, 0.01, 0.05, 0.1),
        (2, 0.01, 0.1, 0),
    ]:
        limits = {"refine_coverage": limit, "refine_error": limit}
        model = learner("rerx", hidden_units=units, auc_loss=loss, min_leaf_share=share, **limits)
        drafts.append(model.learn(training))
        assert drafts[-1] == model.learn(training_of(X, y))
    assert any("was refined into" in note for draft in drafts for note in draft.notes)


def test_base_score_is_measured_on_the_validation_rows():
    X, y = loans()
    rows = training_of(X[800:], y[800:])
    scores = [
        learner("rerx").base_score(
            training_of(X[:800], y[:800], validation=LabelledRows(rows.features, labels, rows.classes))
        )
        for labels in (rows.y, np.random.default_rng(0).permutation(rows.y))
    ]
    assert scores[0] > 0.95
    assert scores[1] < 0.65


@pytest.mark.parametrize("classes", [3, 10])
def test_a_tenth_is_set_aside_without_losing_a_class(classes):
    training = training_of(pd.DataFrame({"x": np.arange(300.0)}), np.arange(300) % classes)
    prepared = levels.Levels(training, recoding_of(training, gaps=False))
    assert training.count(prepared.judging.bits) == [30 // classes] * classes
    assert prepared.fitting.bits == training.rows.everyone ^ prepared.judging.bits


def test_a_large_table_is_sampled_and_keeps_its_rare_class(monkeypatch):
    monkeypatch.setattr("rulefront.learners.rerx.extraction.Extraction._plainly_better", lambda *_: None)
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=2 * levels.NETWORK_ROWS)})
    y = X["x"] > 2.7
    model = learner("rerx").fit(X, y)
    assert model.notes_[0].startswith("Pruning the network kept")
    assert model.notes_[-1] == notes.SAMPLED
    assert evaluate(model.ruleset_, X, y).balanced_accuracy > 0.98
