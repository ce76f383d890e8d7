"""The user's own trained model as the ensemble that the approximators explain."""

from rulefront.ensembles.forest import Forest
from rulefront.search.ensemble import Ensemble, scored
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord
from rulefront.search.settings import OWN_MODEL, Settings

NO_UNSEEN_ROWS = (
    "Your model may have been trained on these rows, so no score is given for it, and the scores of rules drawn from "
    "it may be too hopeful. Add a test file of rows that it has not seen, to compare the two fairly."
)


def own_model(forest: Forest, problem: Problem) -> Ensemble:
    return scored(Ensemble(EnsembleRecord(OWN_MODEL, {}, {}), forest), problem)


def model_cautions(record: EnsembleRecord | None, settings: Settings) -> list[str]:
    if record is None or record.kind != OWN_MODEL:
        return []
    cautions = [] if settings.design.given_test_rows else [NO_UNSEEN_ROWS]
    if (record.validation["roc_auc"] or 1) <= 0.5:
        cautions.append(
            "Your model does no better than chance on this table. Its classes are taken to be numbered in the "
            "sorted order of the labels: check that it was trained so, and on this target."
        )
    return cautions
