"""The steps before any search, the same for a stored comparison and for one in memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulefront.data.belonging import Belonging, belonging
from rulefront.data.extremes import named_amounts, overwhelming
from rulefront.data.features import as_frame
from rulefront.data.labels import Label, encode_amounts
from rulefront.data.spellings import find_name
from rulefront.data.strays import stray_labels, without_labels
from rulefront.data.summary import table_warnings
from rulefront.data.table import Table
from rulefront.data.task import REGRESSION
from rulefront.data.wording import counted
from rulefront.errors import InputError, listing
from rulefront.metrics.costs import position_of
from rulefront.reading.new_rows import with_test_rows
from rulefront.search.basis import Basis
from rulefront.search.constraining import checked_for_search, on_table
from rulefront.search.context import Context
from rulefront.search.dataset import Dataset, price_warnings, weights_of
from rulefront.search.division import division_line, division_warnings, seen_test_rows, weights_line
from rulefront.search.own_model import own_model, rows_as_given
from rulefront.search.problem import Problem
from rulefront.search.settings import OWN_MODEL, Settings
from rulefront.search.steering import lean_for
from rulefront.validation.design import suits_cross_validation

# A test file of which this share is known from training says nothing reliable about new cases.
_MOST_SEEN = 0.05


def prepare(
    table: Table,
    settings: Settings,
    test: pd.DataFrame | None = None,
    model: Any = None,
    test_notices: Sequence[str] = (),
    frame: pd.DataFrame | None = None,
) -> tuple[Context, Basis]:
    """The problem's settings record what was decided.

    `model` is the user's own, fitted or as a file's bytes. `frame` is what the table was made from, if anything.
    """
    settings = settings.for_task(table.task)
    settings.check_params()
    if settings.limits and not settings.limits.max_flagged:
        raise InputError("A budget of zero lets no row be flagged. Give a share above zero, such as 0.02 for 2%.")
    settings = replace(settings, constraints=on_table(settings.constraints, table))
    # The user's model has learned the stray labels as classes.
    table, warnings = without_strays(table, settings) if model is None else (table, [])
    weights = weights_of(table)
    table, weightless = _without_weightless(table, weights)
    warnings += [*weightless, *table_warnings(table), *test_notices]
    together = belonging(table, by_key_alone=settings.paper)
    warnings += together.warnings
    groups, own, seen = together.groups, table, 0.0
    if test is not None:
        test, strays = _without_stray_test_rows(table, as_frame(test).rename(columns=str))
        warnings += [f"Test file: {notice}" for notice in strays]
        _check_test_columns(table, settings, test)
        table, settings = with_test_rows(table, test), replace(settings, test_rows=len(test))
        groups = _with_test_groups(together, table, len(test))
        seen, told = seen_test_rows(table, len(test))
        warnings += told
    dataset, rows = Dataset.of_table(table, groups, settings.costs), len(own.frame)
    settings = settings.settled(suits_cross_validation(dataset.y[:rows], together.groups))
    if settings.class_of_interest is not None:
        position_of(settings.class_of_interest, dataset.classes)
    problem = Problem(dataset, settings if model is None else replace(settings, ensemble=OWN_MODEL))
    _check_classes_are_learned(problem)
    _check_judges_vary(problem, table.target)
    warnings += price_warnings(table, settings.costs)
    if settings.goal:
        problem = _leaning(problem)
    warnings += division_warnings(table, problem)
    warnings += checked_for_search(problem.training, settings.limits) if settings.constraints.first else []
    ensemble = None
    if model is not None:
        given = None if frame is None else rows_as_given(frame, test, table.target, weights)
        ensemble, notes = own_model(model, table, given, problem)
        warnings += notes
    judged = problem.judges if problem.kept(lambda: problem.judges.y) else None
    basis = Basis(
        " ".join(
            [division_line(table, problem), *together.reasons, *weights_line(table.schema.only("weight"), table.task)]
        ),
        (*table.notices, *together.reasons, *warnings),
        tuple(warnings),
        None if judged is None else judged.y,
        None if judged is None else judged.groups,
        fresh_test_rows=seen < _MOST_SEEN,
        worth=None if judged is None else judged.worth.scored_by,
        amounts=None if judged is None or judged.amounts is None else judged.standardised(judged.amounts),
        random_test_rows=test is None and dataset.times is None,
    )
    return Context(table, problem, ensemble), basis


def _check_judges_vary(problem: Problem, target: str) -> None:
    if problem.dataset.amounts is not None and not np.ptp(problem.judges.true_amounts):
        raise InputError(
            f'"{target}" is the same in all the rows that would judge the rules ({len(problem.judges):,}), so no set '
            "could be told from another. More rows with different amounts are needed."
        )


def _leaning(problem: Problem) -> Problem:
    """The quick model that finds the lean learns from classes of equal weight, unless costs say otherwise."""
    dataset, settings, rows = problem.dataset, problem.settings, problem.partition.final.kept
    weights = None if dataset.worth.weights is None else dataset.worth.weights[rows]
    share = np.average(dataset.y[rows] == problem.positive, weights=weights)
    level = replace(settings, lean=1.0 if settings.costs else float(np.clip((1 - share) / share, 1e-3, 1e3)))
    return Problem(dataset, replace(settings, lean=lean_for(Problem(dataset, level, problem.split))), problem.split)


def _without_weightless(table: Table, weights: np.ndarray | None) -> tuple[Table, list[str]]:
    if weights is None or weights.all():
        return table, []
    if table.task != REGRESSION and table.y[weights > 0].nunique() < 2:
        raise InputError(
            f'Only rows of one class have a weight above zero in "{table.schema.only("weight")}", so there is nothing '
            "to learn."
        )
    notice = f"Left out {counted(int((weights == 0).sum()), 'row')} of weight zero."
    return replace(table, frame=table.frame[weights > 0].reset_index(drop=True)), [notice]


def without_strays(table: Table, settings: Settings) -> tuple[Table, list[str]]:
    """The table without the rows of stray labels, and a notice of them. A class that the user names is no stray."""
    if table.task == REGRESSION:
        kept, notices = _without_overwhelming(table.frame, table.target)
        return replace(table, frame=kept), notices
    named = {str(settings.class_of_interest).casefold()}
    found = {} if settings.paper else stray_labels(table.y)
    strays = {label: text for label, text in found.items() if str(label).casefold() not in named}
    return replace(table, frame=without_labels(table.frame, table.target, strays)), _stray_notices(strays)


def _without_stray_test_rows(table: Table, test: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    if table.target not in test:
        return test, []
    if table.task == REGRESSION:
        return _without_overwhelming(test, table.target, table.y.to_numpy())
    known, labels = table.y.astype(str), test[table.target].astype(str)
    found = stray_labels(pd.concat([known, labels]))
    strays = {label: text for label, text in found.items() if not (known == label).any()}
    return test[~labels.isin(strays)], _stray_notices(strays)


def _without_overwhelming(rows: pd.DataFrame, target: str, others: ArrayLike = ()) -> tuple[pd.DataFrame, list[str]]:
    """Judged together with the `others`, which stay."""
    amounts = encode_amounts(rows[target])
    found = overwhelming(amounts, others)
    notice = (
        f'Left out {counted(int(found.sum()), "row")} where "{target}" is {named_amounts(amounts[found])}. That is so '
        "far from all its other values that it would decide the scores. Correct any slips."
    )
    return (rows[~found].reset_index(drop=True), [notice]) if found.any() else (rows, [])


def _check_test_columns(table: Table, settings: Settings, test: pd.DataFrame) -> None:
    named = [*table.schema.named("weight"), *(settings.costs.columns if settings.costs else ())]
    if absent := [name for name in (find_name(name, list(table.frame)) for name in named) if name not in test]:
        raise InputError(f"The test rows lack {listing(absent)}, which weights or costs are taken from.")


def _stray_notices(strays: dict[Label, str]) -> list[str]:
    notice = f"Left out the rows of labels too rare to be classes: {', '.join(strays.values())}. Correct any slips."
    return [notice] if strays else []


def _with_test_groups(together: Belonging, table: Table, test_rows: int) -> np.ndarray | None:
    """The test file's groups are found apart, so that its rows move none of the table's own."""
    own_rows = len(table.frame) - test_rows
    added = belonging(replace(table, frame=table.frame.iloc[own_rows:])).groups
    if together.groups is None and added is None:
        return None
    own = np.arange(own_rows) if together.groups is None else together.groups
    return np.concatenate([own, own_rows + (np.arange(test_rows) if added is None else added)])


def _check_classes_are_learned(problem: Problem) -> None:
    dataset = problem.dataset
    if late := np.setdiff1d(dataset.y, dataset.y[problem.split.train]).tolist():
        raise InputError(
            f"No row of {listing(dataset.classes[label] for label in late)} is early enough to learn from. "
            "Leave that class out, or divide the rows at random and not by time."
        )
