"""What every learner shares: scikit-learn's conventions around one `learn` method."""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from rulefront.data.features import Features, as_frame, has_column_names
from rulefront.data.keys import is_named_as_key
from rulefront.data.labels import Label, encode_labels
from rulefront.data.leaks import leak_warnings
from rulefront.data.notation import notations_of
from rulefront.data.strays import small_class_warnings
from rulefront.ensembles.adopting import adopt
from rulefront.ensembles.models import default_ensemble, is_fitted, train_forest
from rulefront.errors import InputError, TableWarning, listing
from rulefront.learners.class_order import commonest_first, in_own_order, with_class_order
from rulefront.learners.codes import rejoined, with_codes_apart
from rulefront.learners.declaration import SWITCH, Method, Parameter, Whole, check_value, parameter
from rulefront.learners.finishing import Draft, Finished, finish
from rulefront.learners.training import Training
from rulefront.learners.weights import ClassWeight, repeats
from rulefront.metrics.worth import Worth, row_weights
from rulefront.model.describing import TrainingRows
from rulefront.rules.deciding.records import Decisions

_SEEDS = Whole(0, 2**32 - 1)


@dataclass(kw_only=True, repr=False, eq=False)
class RuleLearner(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose whole model is the rule set `ruleset_`.

    A method subclasses this as a dataclass of declared parameters, and sets `method` and `learn`.
    Fitting also sets `rules_before_simplifying_` and `notes_`.

    >>> class Majority(RuleLearner):
    ...     def learn(self, training):
    ...         return Draft("list", [((), training.majority)])
    >>> Majority(class_weight={"rare": 5}).fit([[1], [2], [3]], ["usual", "usual", "rare"]).predict([[1]]).tolist()
    ['rare']
    """

    method: ClassVar[Method]

    class_weight: ClassWeight = "balanced"
    simplify: bool = parameter(True, "Simplify", "Merge and shorten rules without changing a training row.", SWITCH)
    random_state: Any = 0

    def learn(self, training: Training) -> Draft | Finished:
        """Class weights and the seed come from `training`, and so does work shared between trials.

        A draft is simplified and given probabilities. A method that does that in its own way returns the result.
        """
        raise NotImplementedError

    def sweep(self, training: Training, trials: int, complexity: str) -> Sequence[dict[str, Any]] | None:
        """For a method that finds its front in one fit: the parameters of each point. Else None."""
        return None

    def base_score(self, training: Training) -> float:
        """For a method with a `base_space`: the validation ROC AUC of its base model."""
        raise NotImplementedError

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {field.name: field.metadata["parameter"] for field in fields(cls) if field.metadata}

    def check_parameters(self) -> None:
        for name, declared in self.parameters().items():
            declared.check(name, getattr(self, name))
        if not isinstance(self.random_state, np.random.RandomState):
            check_value("random_state", self.random_state, _SEEDS, optional=True)

    def fit_prepared(self, training: Training) -> Finished:
        own = in_own_order(training)
        seen = with_codes_apart(own)
        learned = self.learn(seen)
        finished = rejoined(learned if isinstance(learned, Finished) else finish(learned, seen, self.simplify), own)
        return replace(finished, ruleset=with_class_order(finished.ruleset, training.classes))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row of a small whole weight is learned from as if it were there so many times, and one of 0 not at all."""
        return self.fit_weighed(X, y, sample_weight, None)

    def fit_weighed(self, X: Any, y: Any, sample_weight: Any, costs: np.ndarray | None) -> Self:
        """`costs` are by row. Unlike weights, they leave the probabilities alone."""
        self.check_parameters()
        frame = _checked_frame(X)
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        target = getattr(y, "name", None)
        y = column_or_1d(np.asarray(y, dtype=object if _has_text(y) else None), warn=True)
        if len(y) != len(frame):
            raise InputError(f"There are {len(frame)} rows and {len(y)} labels; each row needs one.")
        weights = None if sample_weight is None else row_weights(sample_weight, len(y))
        worth = Worth.of(weights, costs)
        if weights is not None:
            if (kept := repeats(weights)) is None:
                kept = np.flatnonzero(weights)
            else:
                worth = Worth.of(None, costs)
            frame, y, worth = frame.iloc[kept], y[kept], worth.take(kept)
        classes, positions = encode_labels(y)
        # Each class twice: scikit-learn takes many labels that never repeat for a regression target, and warns.
        check_classification_targets(np.array(classes).repeat(2))
        if len(classes) < 2:
            raise InputError(f'The target has only one class, "{classes[0]}". Rules need two to tell apart.')
        features = Features.of(frame)
        if not features.columns:
            raise InputError("The table has no numeric or categorical column to learn from.")
        if has_column_names(X):
            _warn_of_traps(frame, features, positions, classes, str(target or "the target"))
        seed = self.random_state
        if not isinstance(seed, int):
            seed = int(check_random_state(seed).randint(2**31 - 1))
        as_published = self.class_weight is None and not self.simplify
        ordered = (positions, classes) if as_published else commonest_first(features, positions, classes)
        training = Training(features, *ordered, class_weight=self.class_weight, seed=seed, worth=worth)
        training.as_published = as_published
        notes = self._prepare(training, frame)
        finished = self.fit_prepared(training)
        rows = TrainingRows(features, positions, classes, notations_of(frame), None if target is None else str(target))
        ruleset = with_class_order(finished.ruleset, classes)
        self.ruleset_ = ruleset.with_schema(rows.schema_source(ruleset))
        self.rules_before_simplifying_ = finished.rules_before_simplifying
        self.notes_ = (*notes, *finished.notes)
        self.classes_ = np.array(classes, dtype=object if y.dtype == object and _has_text(classes) else None)
        self.n_features_in_ = frame.shape[1]
        self._column_names = [str(name) for name in frame.columns]
        self.__dict__.pop("feature_names_in_", None)
        if has_column_names(X):
            self.feature_names_in_ = np.array(self._column_names, dtype=object)
        return self

    def predict(self, X: Any) -> np.ndarray:
        decisions = self._decide(X)
        return self.classes_[decisions.label]

    def predict_proba(self, X: Any) -> np.ndarray:
        decisions = self._decide(X)
        return self.ruleset_.probabilities_of(decisions)

    def _prepare(self, training: Training, frame: pd.DataFrame) -> tuple[str, ...]:
        """What a search would have prepared, when the learner is fitted on its own. Returns notes for the user."""
        return ()

    def _decide(self, X: Any) -> Decisions:
        check_is_fitted(self)
        if not (has_column_names(X) and hasattr(self, "feature_names_in_")):
            X = _checked_frame(X)
            if X.shape[1] != self.n_features_in_:
                raise InputError(
                    f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            X = X.set_axis(self._column_names, axis=1)
        return self.ruleset_.decide(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


@dataclass(kw_only=True, repr=False, eq=False)
class Approximator(RuleLearner):
    """A learner that explains `training.forest`.

    `ensemble` is any fitted classifier, an unfitted one of trees, or the bytes of a saved model.
    By default it is an XGBoost of 50 trees of depth 3.
    """

    ensemble: Any = None

    def _prepare(self, training: Training, frame: pd.DataFrame) -> tuple[str, ...]:
        model = default_ensemble(training.seed) if self.ensemble is None else self.ensemble
        features, y, seed = training.features, training.y, training.seed
        if not isinstance(model, bytes) and not is_fitted(model):
            training.attach(train_forest(model, features, y, training.weights, training.categories, seed))
            return ()
        adopted = adopt(model, features, training.classes, y=y, given=frame, seed=seed)
        training.attach(adopted.forest)
        for note in adopted.notes:
            warnings.warn(note, stacklevel=3)
        return adopted.notes

    def __sklearn_clone__(self) -> Self:
        # A plain clone would reset a fitted ensemble, and the copy would then explain another model.
        copy = RuleLearner.__sklearn_clone__(replace(self, ensemble=None))
        copy.ensemble = deepcopy(self.ensemble)
        return copy


def _warn_of_traps(
    frame: pd.DataFrame, features: Features, y: np.ndarray, classes: Sequence[Label], target: str
) -> None:
    """A learner takes its columns and labels as they come, where a comparison would leave some out."""
    found = leak_warnings(features, y, target)
    if len(classes) > 2:
        found += small_class_warnings(pd.Series(pd.Categorical.from_codes(y, pd.Index(classes, dtype=object))))
    if keys := [name for name in frame if is_named_as_key(name, frame)]:
        found.append(f"{listing(keys)} may tell whose row it is. Rules that test a key do not hold for new cases.")
    for warning in found:
        warnings.warn(warning, TableWarning, stacklevel=3)


def _has_text(y: Any) -> bool:
    return isinstance(y, list | tuple) and any(isinstance(label, str) for label in y)


def _checked_frame(X: Any) -> pd.DataFrame:
    if has_column_names(X):
        X = as_frame(X)
        if X.empty:
            raise InputError(f"The table is empty: {X.shape[0]} rows and {X.shape[1]} columns.")
        return X
    # A list of rows may mix numbers and text, which NumPy would turn into text throughout.
    array = np.array(X, dtype=object) if isinstance(X, list) else X
    return as_frame(check_array(array, dtype=None, ensure_all_finite=False))
