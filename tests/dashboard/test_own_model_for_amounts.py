"""A regressor's file on the Train page."""

import pytest
from sklearn.metrics import r2_score
from xgboost import XGBClassifier, XGBRegressor

from rulefront import read_table
from rulefront.reading.samples import SAMPLES
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from tests.dashboard.test_pages import labelled, opened, text
from tests.waiting import until


def test_a_regressor_is_scored_by_its_own_predictions_and_a_classifier_is_refused():
    table = read_table("concrete")
    app = opened("train", data="sample:concrete", train=[f"amount_{name}:False" for name in ("cart", "frontier")])

    def start_with(model):
        content = bytes(model.get_booster().save_raw())
        app.file_uploader(key="model").set_value(("model.ubj", content, "application/octet-stream"))
        labelled(app.number_input, "Trials per method").set_value(2)
        return labelled(app.button, "Start training").click().run()

    assert "is not a regressor" in text(start_with(XGBClassifier(n_estimators=2).fit(table.X, table.y > 30)))
    assert not Store().runs()
    test_rows = b"\n".join(SAMPLES["concrete"].path.read_bytes().splitlines()[:41])
    app.file_uploader(key="test_file").set_value(("test.csv", test_rows, "text/csv"))
    start_with(model := XGBRegressor(n_estimators=20, objective="reg:gamma", n_jobs=1).fit(table.X, table.y))
    (run,) = until(lambda: [run for run in Store().runs() if not run.active])
    comparison = load_comparison(Store(), run.id)
    assert (comparison.ensemble.kind, comparison.failures) == ("own_model", {})
    assert comparison.ensemble.test["r2"] == pytest.approx(
        r2_score(table.y[:40], model.predict(table.X[:40])), abs=1e-4
    )
    assert any("stand-in" in notice for notice in comparison.notices)
    assert not opened("fronts", run=run.id).exception
