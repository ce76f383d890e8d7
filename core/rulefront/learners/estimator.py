"""What the learners of both tasks share: declared parameters, and scikit-learn's conventions for a table."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d

from rulefront.data.features import Features, as_frame, has_column_names
from rulefront.data.keys import is_named_as_key
from rulefront.errors import InputError, listing
from rulefront.learners.declaration import SWITCH, Method, Parameter, Whole, check_value, parameter
from rulefront.learners.finishing import Finished
from rulefront.learners.training import Training
from rulefront.learners.weights import repeats
from rulefront.metrics.worth import Worth, row_weights
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.ruleset import RuleSet

_SEEDS = Whole(0, 2**32 - 1)


@dataclass(kw_only=True, repr=False, eq=False)
class Learner(BaseEstimator):
    """An estimator whose whole model is the rule set `ruleset_`. A search calls `fit_prepared`."""

    method: ClassVar[Method]

    simplify: bool = parameter(True, "Simplify", "Merge and shorten rules without changing a training row.", SWITCH)
    random_state: Any = 0

    def fit_prepared(self, training: Training) -> Finished:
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

    def _rows_to_fit(
        self, X: Any, y: Any, sample_weight: Any, costs: np.ndarray | None = None
    ) -> tuple[pd.DataFrame, np.ndarray, Worth]:
        """A row of a small whole weight is there so many times, and one of 0 not at all."""
        self.check_parameters()
        frame = _checked_frame(X)
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        y = column_or_1d(np.asarray(y, dtype=object if has_text(y) else None), warn=True)
        if len(y) != len(frame):
            raise InputError(f"There are {len(frame)} rows and {len(y)} labels; each row needs one.")
        if sample_weight is None:
            return frame, y, Worth.of(None, costs)
        weights = row_weights(sample_weight, len(y))
        worth = Worth.of(weights, costs)
        if (kept := repeats(weights)) is None:
            kept = np.flatnonzero(weights)
        else:
            worth = Worth.of(None, costs)
        return frame.iloc[kept], y[kept], worth.take(kept)

    def _seed(self) -> int:
        seed = self.random_state
        return seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31 - 1))

    def _keep(self, ruleset: RuleSet, finished: Finished, notes: Sequence[str], frame: pd.DataFrame, X: Any) -> None:
        self.ruleset_ = ruleset
        self.rules_before_simplifying_ = finished.rules_before_simplifying
        self.notes_ = (*notes, *finished.notes)
        self.n_features_in_ = frame.shape[1]
        self._column_names = [str(name) for name in frame.columns]
        self.__dict__.pop("feature_names_in_", None)
        if has_column_names(X):
            self.feature_names_in_ = np.array(self._column_names, dtype=object)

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

    def __sklearn_clone__(self) -> Self:
        if not hasattr(self, "ensemble"):
            return super().__sklearn_clone__()
        # A plain clone would reset a fitted ensemble, and the copy would then explain another model.
        without: dict[str, Any] = {"ensemble": None}
        copy = BaseEstimator.__sklearn_clone__(replace(self, **without))
        return copy.set_params(ensemble=deepcopy(self.ensemble))


def features_to_fit(frame: pd.DataFrame) -> Features:
    features = Features.of(frame)
    if not features.columns:
        raise InputError("The table has no numeric or categorical column to learn from.")
    return features


def key_warnings(frame: pd.DataFrame) -> list[str]:
    """A learner takes its columns as they come, where a comparison would leave some out."""
    keys = [name for name in frame if is_named_as_key(name, frame)]
    return [f"{listing(keys)} may tell whose row it is. Rules that test a key do not hold for new cases."] * bool(keys)


def has_text(y: Any) -> bool:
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
