"""The user's own trained model as the ensemble that the approximators explain."""

from rulefront.ensembles.forest import Forest
from rulefront.metrics.scores import probability_scores
from rulefront.search.ensemble import Ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord
from rulefront.search.settings import OWN_MODEL, Settings

MAY_HAVE_SEEN_TEST_ROWS = (
    "Your model may have been trained on rows that are set aside here for validation and testing. Its score, and "
    "that of rules drawn from it, would then be too hopeful. A separate test file avoids that for the test scores."
)


def own_model(forest: Forest, problem: Problem) -> Ensemble:
    rows = problem.parts["validation"]
    return Ensemble(
        EnsembleRecord(OWN_MODEL, {}, probability_scores(forest.predict_proba(rows.features), rows.y)), forest
    )


def model_cautions(record: EnsembleRecord | None, settings: Settings) -> list[str]:
    if record is None or record.kind != OWN_MODEL:
        return []
    cautions = [] if settings.design.given_test_rows else [MAY_HAVE_SEEN_TEST_ROWS]
    if (record.validation["roc_auc"] or 1) <= 0.5:
        cautions.append(
            "Your model does no better than chance on this table. Its classes are taken to be numbered in the "
            "sorted order of the labels: check that it was trained so, and on this target."
        )
    return cautions
