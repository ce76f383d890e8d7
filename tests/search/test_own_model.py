"""A comparison measures the user's model itself, also where the rules are drawn from a stand-in."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from rulefront import compare
from tests.ensembles.probing import NUMBERS, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("careful", [False, True])
def test_scores_and_fidelity_are_the_real_models_and_test_rows_do_not_shape_the_stand_in(careful):
    X, _, y = table(gaps=0)
    frame, model = X[NUMBERS].assign(y=y), KNeighborsClassifier(3).fit(X[NUMBERS][:200], y[:200])
    test = frame[200:]
    result, other = (
        compare(frame[:200], methods=["intrees"], trials=2, ensemble=model, test=rows, careful=careful)
        for rows in (test, test.assign(age=test["age"] + 7.5))
    )
    theirs, forest = model.predict(test[NUMBERS]), result.context.ensemble.forest
    agreement = (forest.predict(result.context.problem.parts["test"].features) == theirs).mean()
    assert agreement < 1 and not result.failures and result.solutions
    assert any("stand-in" in notice and (f"{agreement:.1%}" in notice or not careful) for notice in result.notices)
    assert result.ensemble.test["accuracy"] == pytest.approx(accuracy_score(test["y"], theirs))
    auc = roc_auc_score(test["y"], model.predict_proba(test[NUMBERS])[:, 1])
    assert result.ensemble.test["roc_auc"] == pytest.approx(auc)
    for solution in result.solutions:
        assert solution.test.fidelity == pytest.approx((solution.ruleset.predict(test) == theirs).mean())
    assert forest.to_json() == other.context.ensemble.forest.to_json()


def test_the_model_is_asked_about_the_rows_as_they_were_given():
    X, _, y = table()
    X["age"] = X["age"].mask(y == 1, np.inf).fillna(30)
    model = HistGradientBoostingClassifier(max_iter=5).fit(X, y)
    frame = X.assign(y=pd.Series(y).mask(X.index < 5))
    test = frame[200:].assign(colour=frame["colour"].cat.rename_categories({"blue": "unseen"}))
    result = compare(frame[:200], methods=["cart"], trials=1, ensemble=model, test=test)
    assert not any("stand-in" in notice for notice in result.notices)
    assert result.ensemble.test["accuracy"] == model.score(test[X.columns], test["y"]) == 1
