"""The user's own trained model as the ensemble that the approximators explain."""

from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.table import Table
from rulefront.ensembles.adopting import adopt
from rulefront.search.by_task import PARTS_FOR
from rulefront.search.ensemble import Ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord
from rulefront.search.settings import OWN_MODEL, Settings

NO_UNSEEN_ROWS = (
    "Your model may have been trained on these rows, so no score is given for it, and the scores of rules drawn from "
    "it may be too hopeful. Add a test file of rows that it has not seen, to compare the two fairly."
)
_FLATTERED = (
    "Your model may have learned the rows that judge the trials, which flatters the validation scores of rules drawn "
    "from it. Go by the test scores."
)


def own_model(model: Any, table: Table, given: pd.DataFrame | None, problem: Problem) -> tuple[Ensemble, list[str]]:
    """The model, fitted or as a file's bytes, and what the user must know of how it was read."""
    dataset, partition = problem.dataset, problem.partition
    adopted = adopt(
        model,
        dataset.features,
        dataset.classes if dataset.amounts is None else None,
        y=dataset.y,
        given=given,
        others=table.frame.drop(columns=table.target),
        learn_on=partition.final.kept,
        seed=problem.settings.seed,
    )
    real = None
    if adopted.answers is not None:
        numbers = {rows: problem.row_numbers[part] for part, rows in problem.parts.items()}
        numbers |= {rows: fold.held_out for (_, rows), fold in zip(problem.folds, partition.folds, strict=True)}
        real = {rows: adopted.answers[own] for rows, own in numbers.items()}
    parts = PARTS_FOR[problem.settings.task]
    ensemble = parts.ensemble(EnsembleRecord(OWN_MODEL, {}, {}), adopted.forest, real)
    return parts.scored(ensemble, problem), list(adopted.notes)


def rows_as_given(
    frame: pd.DataFrame, test: pd.DataFrame | None, target: str, weights: np.ndarray | None
) -> pd.DataFrame:
    """The table's rows, and then the test rows, with the types and the infinities that the user's model knows."""
    labels = {str(label): label for label in frame.columns}
    frame = frame[frame[labels[target]].notna()].drop(columns=labels[target])
    frame = frame if weights is None else frame[weights > 0]
    if test is None:
        return frame.reset_index(drop=True)
    test = test.rename(columns=lambda label: labels.get(str(label), label))
    joined = pd.concat([frame, test.reindex(columns=frame.columns)], ignore_index=True)
    for label, own in frame.select_dtypes("category").items():
        new = pd.Index(joined[label].dropna().unique().tolist()).difference(own.cat.categories)
        joined[label] = joined[label].astype(object).astype(own.cat.add_categories(new).dtype)
    return joined


def model_cautions(record: EnsembleRecord | None, settings: Settings) -> list[str]:
    if record is None or record.kind != OWN_MODEL:
        return []
    cautions = [_FLATTERED if settings.design.given_test_rows else NO_UNSEEN_ROWS]
    if record.validation.get("r2", 1) <= 0:
        cautions.append(
            "Your model does no better on this table than giving every row the mean. Check that it was trained on "
            "this target, in the same units, and not on its logarithm."
        )
    if (record.validation.get("roc_auc") or 1) <= 0.5:
        cautions.append(
            "Your model does no better than chance on this table. Its classes are taken to be numbered in the "
            "sorted order of the labels: check that it was trained so, and on this target."
        )
    return cautions
