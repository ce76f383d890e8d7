import sys

import numpy as np
import pandas as pd
import pytest

from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.errors import InputError
from rulefront.search import ensemble as tuning
from rulefront.search.dataset import Dataset
from rulefront.search.ensemble import Ensemble, tune_ensemble
from rulefront.search.libraries import ATTEMPTS
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord
from rulefront.search.settings import Settings
from rulefront.validation.partition import Split
from tests.tables import mixed_table

each_extra = pytest.mark.parametrize("kind", ["lightgbm", "catboost"])


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    monkeypatch.setattr(tuning, "_MOST_ROUNDS", 30)


def problem_of(kind, X, y):
    dataset, settings = Dataset.of(X, y), Settings(ensemble=kind, trials=2)
    return Problem(dataset, settings)


@each_extra
@pytest.mark.parametrize("classes", [2, 3])
def test_tuning_is_repeatable_silent_and_leaves_no_files(kind, classes, tmp_path, monkeypatch, capfd):
    pytest.importorskip(kind)
    monkeypatch.chdir(tmp_path)
    first, second = (tune_ensemble(problem_of(kind, *mixed_table(classes=classes))) for _ in range(2))
    assert first.record.kind == kind and first.record.validation["roc_auc"] > 0.85
    assert first.forest.to_json() == second.forest.to_json()
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir())


@each_extra
@pytest.mark.parametrize("classes", [2, 3])
def test_the_refitted_forest_is_the_model_that_was_scored(kind, classes):
    pytest.importorskip(kind)
    problem = problem_of(kind, *mixed_table(classes=classes))
    training, held_out = problem.learning, problem.parts["validation"]
    inputs = inputs_for(training.features, training.y, training.weights, training.categories)
    X, X_held_out = (encode(inputs, rows.features, float) for rows in (training, held_out))
    attempt = ATTEMPTS[kind](training, X, X_held_out, held_out.y, 250)
    params, probabilities = attempt({"max_depth": 3, "learning_rate": 0.1})
    forest = tuning.fitted_ensemble(problem, kind, params).forest
    np.testing.assert_allclose(forest.predict_proba(held_out.features), probabilities, atol=1e-6)


@each_extra
def test_a_table_with_nothing_to_learn(kind):
    pytest.importorskip(kind)
    X = pd.DataFrame({"same": np.ones(40), "blank": np.nan, "word": "a"})
    assert not tune_ensemble(problem_of(kind, X, [0, 1] * 20)).forest.tests


@each_extra
@pytest.mark.parametrize("classes", [2, 3])
def test_validation_rows_that_lack_a_class(kind, classes):
    pytest.importorskip(kind)
    whole = problem_of(kind, *mixed_table(classes=classes))
    validation = whole.split.validation[whole.dataset.y[whole.split.validation] > 0]
    split = Split(whole.split.train, validation, whole.split.test)
    assert tune_ensemble(Problem(whole.dataset, whole.settings, split)).forest.classes == classes


@each_extra
def test_an_absent_library_is_named(kind, monkeypatch):
    monkeypatch.setitem(sys.modules, kind, None)
    with pytest.raises(InputError, match=f"pip install {kind}"):
        tune_ensemble(problem_of(kind, *mixed_table()))


def test_the_users_own_model_is_never_refitted():
    problem = problem_of("xgboost", *mixed_table())
    own = Ensemble(EnsembleRecord("own_model", {}, {}), tune_ensemble(problem).forest)
    assert own.refitted(problem.learning) is own
