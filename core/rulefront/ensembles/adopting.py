"""The user's own model as a forest: its trees, checked against its own predictions, or else a stand-in."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from rulefront.data.features import Features
from rulefront.data.labels import plain
from rulefront.data.task import REGRESSION, Task
from rulefront.ensembles.asking import answers_of, as_trained, names_of
from rulefront.ensembles.asking_files import file_answers
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.frames import Form, accepted_form, frame_of, gaps_in
from rulefront.ensembles.inputs import Indicator, Input, Unbounded, UnreadableError, encode
from rulefront.ensembles.libraries import check_suits, library_if_known, source_of
from rulefront.ensembles.matching import (
    Classes,
    Clues,
    MatchedModel,
    class_orders,
    fit_to_table,
    likeliest,
    model_inputs,
    task_of,
)
from rulefront.ensembles.model_files import file_reading
from rulefront.ensembles.pipelines import first_member, pipeline_reading, unwrapped
from rulefront.ensembles.source import ModelSource
from rulefront.ensembles.stand_in import Teacher, stand_in_for
from rulefront.errors import InputError, listing, reason_for

# XGBoost adds up its trees in float32.
_TOLERANCE = 1e-4
_MOST_ROWS_FOR_A_FILE = 50_000


@dataclass(frozen=True, eq=False)
class Adopted:
    """Where the forest is a stand-in, `answers` has the model's own probabilities (rows, classes) or amounts."""

    forest: Forest
    notes: tuple[str, ...] = ()
    answers: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class _Subject:
    """The rows that a model is to be explained on. Only `with_codes` knows their special codes."""

    features: Features
    with_codes: Features
    classes: Classes
    given: pd.DataFrame | None
    others: pd.DataFrame | None
    clues: Clues
    learn_on: np.ndarray
    seed: int

    @property
    def task(self) -> Task:
        return task_of(self.classes)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return frame_of(self.features, self.others) if self.given is None else self.given


class _Asked(NamedTuple):
    """How a model takes the rows, and its answers for them, in its own order of classes."""

    form: Form
    answers: np.ndarray
    order: list[int]
    notes: tuple[str, ...]


def adopt(
    model: Any,
    features: Features,
    classes: Classes,
    *,
    y: np.ndarray | None = None,
    given: pd.DataFrame | None = None,
    others: pd.DataFrame | None = None,
    learn_on: np.ndarray | None = None,
    seed: int = 0,
) -> Adopted:
    """`model` is a fitted classifier, or the bytes of a saved one, which is read exactly or refused.

    If `classes` is None, the table holds amounts and the model is a regressor.

    `given` has the same rows as the user passed them, with their own types and infinities. Failing that, `others`
    has the columns that are no features, which a Pipeline may ask for. A stand-in sees only the rows `learn_on`,
    by default all. Their classes in `y` serve only to tell how labels were numbered.
    """
    learn_on = np.arange(len(features)) if learn_on is None else learn_on
    known = None if y is None else np.where(np.bincount(learn_on, minlength=len(y)), y, -1)
    clues = Clues(None if given is None else gaps_in(given, features), known)
    # The model was not told of special codes.
    rows = _Subject(features.codes_as_numbers, features, classes, given, others, clues, learn_on, seed)
    return _from_file(model, rows) if isinstance(model, bytes) else _from_model(model, rows)


def adopt_trained(source: ModelSource, inputs: Sequence[Input], features: Features, seed: int) -> Adopted:
    """A regressor that has just been trained on these inputs, with the special codes apart."""
    reading = MatchedModel(source.build(inputs), source, inputs, [0])
    return _as_read(reading, _Subject(features, features, None, None, None, Clues(), np.arange(len(features)), seed))


def _from_model(model: Any, rows: _Subject) -> Adopted:
    check_suits(model, rows.task)
    steps, last = unwrapped(model)
    has_trees = library_if_known(last) is not None
    cause = f"Its {'predictions' if rows.classes is None else 'decisions'} are not those of trees that can be read."
    if has_trees and not steps and (left_out := _left_out(last, rows)):
        with suppress(UnreadableError):
            # A raw booster may be of the other task.
            source_of(last, rows.task)
        cause, model = f"It uses {listing(left_out)}, which rules may not test.", last
    elif has_trees and not steps:
        try:
            return _from_trees(last, rows)
        except UnreadableError as error:
            cause, model = str(error), last
    asked = _ask(model, rows)
    if has_trees and steps:
        try:
            return _from_pipeline(model, rows, asked)
        except UnreadableError as error:
            cause = str(error)

    def ask(frame: pd.DataFrame, features: Features) -> np.ndarray:
        return answers_of(model, asked.form(frame, features), rows.task)[:, asked.order]

    return _with_stand_in(ask, asked.answers[:, asked.order], rows, type(model).__name__, asked.notes, cause)


def _left_out(model: Any, rows: _Subject) -> list[str]:
    """The model's inputs that the table has, but not as features."""
    frame = rows.others if rows.given is None else rows.given
    columns = set() if frame is None else set(map(str, frame.columns))
    return [name for name in names_of(model) if name in columns and name not in rows.features.positions]


def _from_pipeline(model: Any, rows: _Subject, asked: _Asked) -> Adopted:
    reading = pipeline_reading(model, asked.form, rows.frame, rows.features, asked.order, rows.task)
    _check(reading, rows.features, asked.answers)
    return _as_read(replace(reading, notes=asked.notes), rows)


def _as_read(reading: MatchedModel, rows: _Subject) -> Adopted:
    """Trees that have been read serve as they are, or else they teach a stand-in."""
    mistaken = rows.with_codes.codes.keys() - rows.features.codes.keys()
    if coded := [name for name in reading.forest.columns if name in mistaken]:
        cause = f"Its thresholds take the special codes of {listing(coded)} for numbers."
    elif reading.source.link:
        cause = reading.source.link.cause
    else:
        return Adopted(reading.forest, reading.notes)
    theirs = reading.answers(rows.features)
    return _with_stand_in(lambda _frame, asked: reading.answers(asked), theirs, rows, "model", reading.notes, cause)


def _with_stand_in(
    ask: Form, theirs: np.ndarray, rows: _Subject, name: str, notes: tuple[str, ...], cause: str
) -> Adopted:
    def as_it_knows_them(frame: pd.DataFrame, features: Features) -> np.ndarray:
        return ask(frame, features if rows.features is rows.with_codes else features.codes_as_numbers)

    teacher = Teacher(name, rows.task, as_it_knows_them, theirs, rows.frame, rows.with_codes)
    forest, note = stand_in_for(teacher, rows.learn_on, rows.seed)
    return Adopted(forest, (*notes, f"{note} {cause}"), theirs[:, 0] if rows.classes is None else theirs)


def _from_file(content: bytes, rows: _Subject) -> Adopted:
    reading, library = file_reading(content, rows.features, rows.classes, rows.clues)
    step = -(-len(rows.features) // _MOST_ROWS_FOR_A_FILE)
    features = Features(rows.features.columns, rows.features.matrix[:, ::step])
    cells = _cells(reading.source, reading.inputs, features)
    theirs = file_answers(content.removeprefix(codecs.BOM_UTF8).lstrip(), library, cells, rows.task)
    if theirs is not None:
        try:
            _check(reading, features, theirs)
        except UnreadableError as error:
            raise InputError(f"{error} In Python, pass the fitted model itself as ensemble=.") from None
    return _as_read(reading, rows)


def _from_trees(model: Any, rows: _Subject) -> Adopted:
    reading = fit_to_table(source_of(model, rows.task), rows.features, rows.classes, rows.clues)
    theirs = None
    if rows.given is not None and _takes_as_given(reading, rows.given):
        with suppress(Exception):
            theirs = accepted_form(model, rows.given, rows.features, rows.task)[1]
    if theirs is None:
        theirs = _ask_of_inputs(model, reading, rows.features)
    _check(reading, rows.features, theirs)
    return _as_read(reading, rows)


def _takes_as_given(reading: MatchedModel, given: pd.DataFrame) -> bool:
    """Whether the user's frame means to the library what it says.

    Numbers in place of categories, or the reverse, are silently taken for codes, and zeros stay zeros.
    """
    held_so = {str(label) for label, dtype in given.dtypes.items() if dtype.kind not in "biufc"}
    used = {each.column for each in reading.inputs if not isinstance(each, Indicator)}
    return not reading.notes and held_so & used == reading.coded


def _ask_of_inputs(model: Any, reading: MatchedModel, features: Features) -> np.ndarray:
    try:
        return answers_of(
            model, as_trained(model, _cells(reading.source, reading.inputs, features)), reading.source.task
        )
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"This {type(model).__name__} cannot predict for the table ({reason_for(error)[:300]})."
        ) from error


def _ask(model: Any, rows: _Subject) -> _Asked:
    form, notes = _form_with_missing_number(model, rows)
    if form is None:
        form, theirs = accepted_form(model, rows.frame, rows.features, rows.task)
    else:
        theirs = answers_of(model, form(rows.frame, rows.features), rows.task)
    labels = [plain(label) for label in getattr(model, "classes_", ())]
    order = likeliest(class_orders(labels, theirs.shape[1], rows.classes), theirs.argmax(axis=1), rows.clues.y)
    return _Asked(form, theirs, order, notes)


def _form_with_missing_number(model: Any, rows: _Subject) -> tuple[Form | None, tuple[str, ...]]:
    """For a model with XGBoost inside that took some number for a gap: a form in which it does so again."""
    steps, trees = unwrapped(first_member(model))
    if library_if_known(trees) is None:
        return None, ()
    if steps:
        return _sparse_form(model, rows) if library_if_known(trees) == "xgboost" else (None, ())
    try:
        source = source_of(trees, rows.task)
        inputs, notes, _ = model_inputs(source, rows.features, rows.clues)
    except InputError:
        return None, ()
    if rows.given is None and any(isinstance(each, Unbounded) and len(each.gaps) > 1 for each in inputs):
        raise InputError(
            "The model was trained on infinite values, and a table that is read from a file does not tell them from "
            "gaps. Pass the DataFrame that it was trained on."
        )
    return (lambda _frame, features: _cells(source, inputs, features)) if notes else None, notes


def _sparse_form(model: Any, rows: _Subject) -> tuple[Form | None, tuple[str, ...]]:
    """A Pipeline that was fed a sparse matrix may have passed it on, where a frame stays dense."""
    form, theirs = accepted_form(model, rows.frame, rows.features, rows.task)

    def sparse(frame: pd.DataFrame, features: Features) -> Any:
        return csr_matrix(np.asarray(form(frame, features), dtype=float))

    # Only an unnamed table of numbers can have been sparse.
    with suppress(ValueError, TypeError):
        if not names_of(model):
            order = list(range(theirs.shape[1]))
            reading = pipeline_reading(first_member(model), form, rows.frame, rows.features, order, rows.task)
            if reading.source.missing_number(reading.inputs, rows.features) == 0:
                answers_of(model, sparse(rows.frame, rows.features), rows.task)
                return sparse, ("The model was trained on a sparse matrix, whose zeros XGBoost takes for missing.",)
    return None, ()


def _cells(source: ModelSource, inputs: Sequence[Input], features: Features) -> np.ndarray:
    return source.for_library(inputs, encode(inputs, features, np.float64))


def _check(reading: MatchedModel, features: Features, theirs: np.ndarray) -> None:
    ours, theirs = reading.answers(features), theirs[:, reading.order]
    if reading.source.task == REGRESSION:
        differs = ~(np.abs(ours - theirs) <= _TOLERANCE * (np.ptp(ours) + np.abs(ours).max() / 10))[:, 0]
    else:
        # Rounding may break a tie either way.
        differs = ours[np.arange(len(ours)), theirs.argmax(axis=1)] < ours.max(axis=1) - _TOLERANCE
        if reading.source.same_probabilities:
            differs |= (np.abs(ours - theirs) > _TOLERANCE).any(axis=1)
    if differs.any():
        raise UnreadableError(
            f"Its trees, as they are read, differ from the model's own predictions on {differs.sum():,} of "
            f"{len(ours):,} rows."
        )
