"""The user's own model as a forest: its trees, checked against its own predictions, or else a stand-in."""

import codecs
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from rulefront.data.features import Features
from rulefront.data.labels import Label, plain
from rulefront.ensembles.asking import as_trained, names_of, probabilities_of
from rulefront.ensembles.asking_files import file_probabilities
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.frames import Form, accepted_form, frame_of, gaps_in
from rulefront.ensembles.inputs import Indicator, Input, Unbounded, UnreadableError, encode
from rulefront.ensembles.libraries import check_classifier, library_if_known, source_of
from rulefront.ensembles.matching import Clues, MatchedModel, class_orders, fit_to_table, likeliest, model_inputs
from rulefront.ensembles.model_files import file_reading
from rulefront.ensembles.pipelines import first_member, pipeline_reading, unwrapped
from rulefront.ensembles.source import ModelSource
from rulefront.ensembles.stand_in import learn_stand_in
from rulefront.errors import InputError, listing, reason_for

# XGBoost adds up its trees in float32.
_TOLERANCE = 1e-4
_MOST_ROWS_FOR_A_FILE = 50_000
_HELD_BACK = 5


@dataclass(frozen=True, eq=False)
class Adopted:
    """`probabilities` (rows, classes) are the model's own where the forest is a stand-in, and otherwise None."""

    forest: Forest
    notes: tuple[str, ...] = ()
    probabilities: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class _Subject:
    """The rows that a model is to be explained on. Only `with_codes` knows their special codes."""

    features: Features
    with_codes: Features
    classes: Sequence[Label]
    given: pd.DataFrame | None
    others: pd.DataFrame | None
    clues: Clues

    @cached_property
    def frame(self) -> pd.DataFrame:
        return frame_of(self.features, self.others) if self.given is None else self.given


class _Asked(NamedTuple):
    """How a model takes the rows, and its probabilities for them in its own order of classes."""

    form: Form
    probabilities: np.ndarray
    order: list[int]
    notes: tuple[str, ...]


def adopt(
    model: Any,
    features: Features,
    classes: Sequence[Label],
    *,
    y: np.ndarray | None = None,
    given: pd.DataFrame | None = None,
    others: pd.DataFrame | None = None,
    learn_on: np.ndarray | None = None,
    seed: int = 0,
) -> Adopted:
    """`model` is a fitted classifier, or the bytes of a saved one, which is read exactly or refused.

    `given` has the same rows as the user passed them, with their own types and infinities. Failing that, `others`
    has the columns that are no features, which a Pipeline may ask for. A stand-in sees only the rows `learn_on`,
    by default all. Their classes in `y` serve only to tell how labels were numbered.
    """
    learn_on = np.arange(len(features)) if learn_on is None else learn_on
    known = None if y is None else np.where(np.bincount(learn_on, minlength=len(y)), y, -1)
    clues = Clues(None if given is None else gaps_in(given, features), known)
    # The model was not told of special codes.
    rows = _Subject(features.codes_as_numbers, features, classes, given, others, clues)
    adopted = _from_file(model, rows) if isinstance(model, bytes) else _from_model(model, rows, learn_on, seed)
    coded = [name for name in adopted.forest.columns if name in features.codes]
    if adopted.probabilities is not None or not coded:
        return adopted
    exact = adopted.forest

    def ask(_frame: pd.DataFrame, asked: Features) -> np.ndarray:
        return exact.predict_proba(asked)

    cause = f"Its thresholds take the special codes of {listing(coded)} for numbers."
    theirs = exact.predict_proba(rows.features)
    forest, note = _stand_in(ask, theirs, rows, learn_on, seed, "model")
    return Adopted(forest, (*adopted.notes, f"{note} {cause}"), theirs)


def _from_model(model: Any, rows: _Subject, learn_on: np.ndarray, seed: int) -> Adopted:
    check_classifier(model)
    steps, last = unwrapped(model)
    has_trees, cause = library_if_known(last) is not None, "Its decisions are not those of trees that can be read."
    if has_trees and not steps and (left_out := _left_out(last, rows)):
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
    return _with_stand_in(model, rows, asked, learn_on, seed, cause)


def _left_out(model: Any, rows: _Subject) -> list[str]:
    """The model's inputs that the table has, but not as features."""
    frame = rows.others if rows.given is None else rows.given
    columns = set() if frame is None else set(map(str, frame.columns))
    return [name for name in names_of(model) if name in columns and name not in rows.features.positions]


def _from_pipeline(model: Any, rows: _Subject, asked: _Asked) -> Adopted:
    reading = pipeline_reading(model, asked.form, rows.frame, rows.features, asked.order)
    _check(reading, rows.features, asked.probabilities)
    return Adopted(reading.forest, asked.notes)


def _with_stand_in(model: Any, rows: _Subject, asked: _Asked, learn_on: np.ndarray, seed: int, cause: str) -> Adopted:
    def ask(frame: pd.DataFrame, features: Features) -> np.ndarray:
        return probabilities_of(model, asked.form(frame, features))[:, asked.order]

    theirs = asked.probabilities[:, asked.order]
    forest, note = _stand_in(ask, theirs, rows, learn_on, seed, type(model).__name__)
    return Adopted(forest, (*asked.notes, f"{note} {cause}"), theirs)


def _stand_in(
    ask: Callable[[pd.DataFrame, Features], np.ndarray],
    theirs: np.ndarray,
    rows: _Subject,
    learn_on: np.ndarray,
    seed: int,
    name: str,
) -> tuple[Forest, str]:
    """The forest, and a note on how well it agrees with `theirs`, the model's probabilities."""

    def learned_on(numbers: np.ndarray) -> Forest:
        return learn_stand_in(
            lambda frame, features: ask(frame, features.codes_as_numbers), rows.frame, rows.with_codes, numbers, seed
        )

    forest = judged = learned_on(learn_on)
    unseen = np.setdiff1d(np.arange(len(rows.features)), learn_on)
    if not len(unseen):
        # A twin shows what to expect on new rows.
        unseen = np.random.default_rng(seed).permutation(learn_on)[: max(len(learn_on) // _HELD_BACK, 1)]
        judged = learned_on(np.setdiff1d(learn_on, unseen))
    agreement = (judged.predict(rows.with_codes.take(unseen)) == theirs[unseen].argmax(axis=1)).mean()
    note = (
        f"The rules are drawn from a stand-in for your {name}: a forest learned from its predictions, "
        f"which agrees with it on {agreement:.1%} of {len(unseen):,} rows held back."
    )
    return forest, note


def _from_file(content: bytes, rows: _Subject) -> Adopted:
    reading, library = file_reading(content, rows.features, rows.classes, rows.clues)
    step = -(-len(rows.features) // _MOST_ROWS_FOR_A_FILE)
    features = Features(rows.features.columns, rows.features.matrix[:, ::step])
    cells = _cells(reading.source, reading.inputs, features)
    theirs = file_probabilities(content.removeprefix(codecs.BOM_UTF8).lstrip(), library, cells)
    if theirs is not None:
        try:
            _check(reading, features, theirs)
        except UnreadableError as error:
            raise InputError(f"{error} In Python, pass the fitted model itself as ensemble=.") from None
    return Adopted(reading.forest, reading.notes)


def _from_trees(model: Any, rows: _Subject) -> Adopted:
    reading = fit_to_table(source_of(model), rows.features, rows.classes, rows.clues)
    theirs = None
    if rows.given is not None and _takes_as_given(reading, rows.given):
        with suppress(Exception):
            theirs = accepted_form(model, rows.given, rows.features)[1]
    if theirs is None:
        theirs = _ask_of_inputs(model, reading, rows.features)
    _check(reading, rows.features, theirs)
    return Adopted(reading.forest, reading.notes)


def _takes_as_given(reading: MatchedModel, given: pd.DataFrame) -> bool:
    """Whether the user's frame means to the library what it says.

    Numbers in place of categories, or the reverse, are silently taken for codes, and zeros stay zeros.
    """
    held_so = {str(label) for label, dtype in given.dtypes.items() if dtype.kind not in "biufc"}
    used = {each.column for each in reading.inputs if not isinstance(each, Indicator)}
    return not reading.notes and held_so & used == reading.coded


def _ask_of_inputs(model: Any, reading: MatchedModel, features: Features) -> np.ndarray:
    try:
        return probabilities_of(model, as_trained(model, _cells(reading.source, reading.inputs, features)))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"This {type(model).__name__} cannot predict for the table ({reason_for(error)[:300]})."
        ) from error


def _ask(model: Any, rows: _Subject) -> _Asked:
    form, notes = _form_with_missing_number(model, rows)
    if form is None:
        form, theirs = accepted_form(model, rows.frame, rows.features)
    else:
        theirs = probabilities_of(model, form(rows.frame, rows.features))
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
        source = source_of(trees)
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
    form, theirs = accepted_form(model, rows.frame, rows.features)

    def sparse(frame: pd.DataFrame, features: Features) -> Any:
        return csr_matrix(np.asarray(form(frame, features), dtype=float))

    # Only an unnamed table of numbers can have been sparse.
    with suppress(ValueError, TypeError):
        if not names_of(model):
            order = list(range(theirs.shape[1]))
            reading = pipeline_reading(first_member(model), form, rows.frame, rows.features, order)
            if reading.source.missing_number(reading.inputs, rows.features) == 0:
                probabilities_of(model, sparse(rows.frame, rows.features))
                return sparse, ("The model was trained on a sparse matrix, whose zeros XGBoost takes for missing.",)
    return None, ()


def _cells(source: ModelSource, inputs: Sequence[Input], features: Features) -> np.ndarray:
    return source.for_library(inputs, encode(inputs, features, np.float64))


def _check(reading: MatchedModel, features: Features, theirs: np.ndarray) -> None:
    ours, theirs = reading.forest.predict_proba(features), theirs[:, reading.order]
    # Rounding may break a tie either way.
    differs = ours[np.arange(len(ours)), theirs.argmax(axis=1)] < ours.max(axis=1) - _TOLERANCE
    if reading.source.same_probabilities:
        differs |= (np.abs(ours - theirs) > _TOLERANCE).any(axis=1)
    if differs.any():
        raise UnreadableError(
            f"Its trees, as they are read, differ from the model's own predictions on {differs.sum():,} of "
            f"{len(ours):,} rows."
        )
