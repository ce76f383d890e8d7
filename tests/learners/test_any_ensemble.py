"""The approximators that read nothing but an ensemble's splits, on a user's fitted model from each library."""

import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, HistGradientBoostingClassifier
from xgboost import XGBClassifier

from rulefront import compare
from tests.tables import mixed_table

METHODS = ("intrees", "defrag", "rulefit")
MODELS = {
    "xgboost": lambda: XGBClassifier(n_estimators=5, max_depth=3, n_jobs=1),
    "lightgbm": lambda: pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1),
    "catboost": lambda: pytest.importorskip("catboost").CatBoostClassifier(
        10, depth=3, learning_rate=0.5, thread_count=1, logging_level="Silent", allow_writing_files=False
    ),
    "extra trees": lambda: ExtraTreesClassifier(10, max_depth=5, random_state=0),
    "gradient boosting": lambda: GradientBoostingClassifier(n_estimators=10, random_state=0),
    "histogram boosting": lambda: HistGradientBoostingClassifier(max_iter=10, random_state=0),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("library", MODELS)
def test_a_search_spreads_along_the_front_and_reports_fidelity(library):
    X, labels = mixed_table(rows=400, classes=3, gaps=0 if library == "gradient boosting" else 0.05)
    X = X.rename(columns={"net income": "income"}).replace({"<5": "pink", "dark grey": "grey"})
    y = pd.factorize(labels)[0]
    model = MODELS[library]().fit(pd.get_dummies(X), y)
    result = compare(X.assign(label=y), methods=METHODS, trials=8, ensemble=model)
    assert result.failures == {}
    test = X.iloc[result.context.problem.row_numbers["test"]]
    theirs = model.predict(pd.get_dummies(X).loc[test.index]).ravel()
    for method in METHODS:
        solutions = result.by_method[method]
        assert len({solution.train.rules for solution in solutions}) >= 3
        assert max(solution.test.fidelity for solution in solutions) > 0.8
        for solution in solutions:
            assert solution.test.fidelity == pytest.approx((solution.ruleset.predict(test) == theirs).mean())
