"""What every regressor shares: scikit-learn's conventions around one `learn` method."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from rulefront.data.extremes import extreme_warnings
from rulefront.data.features import has_column_names
from rulefront.data.labels import encode_amounts
from rulefront.data.leaks import amount_leak_warnings
from rulefront.data.notation import notations_of
from rulefront.data.task import REGRESSION
from rulefront.ensembles.adopting import Adopted, adopt, adopt_trained
from rulefront.ensembles.for_amounts import default_regressor
from rulefront.ensembles.models import is_fitted, trained_source
from rulefront.errors import TableWarning
from rulefront.learners.codes import rejoined, with_codes_apart
from rulefront.learners.estimator import Learner, features_to_fit, key_warnings
from rulefront.learners.finishing import Finished
from rulefront.learners.regressors.lessons import forest_on, inputs_of, taught_amounts
from rulefront.learners.regressors.ranges import with_ranges
from rulefront.learners.training import Training
from rulefront.metrics.rows import AMOUNTS
from rulefront.model.describing import TrainingRows


@dataclass(kw_only=True, repr=False, eq=False)
class RuleRegressor(RegressorMixin, Learner):
    """A scikit-learn regressor whose whole model is the rule set `ruleset_`.

    A method subclasses this as a dataclass of declared parameters, and sets `method` and `learn`.
    """

    def learn(self, training: Training) -> Finished:
        """Rules with their amounts. They are given their ranges afterwards."""
        raise NotImplementedError

    def fit_prepared(self, training: Training) -> Finished:
        finished = rejoined(self.learn(with_codes_apart(training)), training)
        ranged = training.shared(("ranges", finished.ruleset), lambda: with_ranges(finished.ruleset, training))
        return replace(finished, ruleset=ranged)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row of a small whole weight is learned from as if it were there so many times, and one of 0 not at all."""
        target = None if getattr(y, "name", None) is None else str(y.name)
        frame, y, worth = self._rows_to_fit(X, y, sample_weight)
        amounts, features, alike = encode_amounts(y), features_to_fit(frame), np.zeros(len(y), dtype=np.intp)
        if has_column_names(X):
            name = target or "the target"
            traps = (*amount_leak_warnings(features, amounts, name), *extreme_warnings(amounts, name))
            for warning in (*traps, *key_warnings(frame)):
                warnings.warn(warning, TableWarning, stacklevel=2)
        training = Training(
            features, alike, AMOUNTS, class_weight=None, seed=self._seed(), worth=worth, amounts=amounts
        )
        notes = self._prepare(training, frame)
        finished = self.fit_prepared(training)
        rows = TrainingRows(features, alike, AMOUNTS, notations_of(frame), target, amounts=amounts)
        self._keep(finished.ruleset.with_schema(rows.schema_source(finished.ruleset)), finished, notes, frame, X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._amounts(X)[0]

    def predict_range(self, X: Any) -> np.ndarray:
        """Shape (rows, 2): the ends of the range in which four amounts in five are expected to lie."""
        return self._amounts(X)[1:].T

    def _amounts(self, X: Any) -> np.ndarray:
        amounts = self._decide(X).amounts
        assert amounts is not None
        return amounts


@dataclass(kw_only=True, repr=False, eq=False)
class AmountApproximator(RuleRegressor):
    """A regressor that explains `training.forest`.

    `ensemble` is any fitted regressor, an unfitted one of trees, or the bytes of a saved model.
    By default it is an XGBoost of 60 trees of depth 4.
    """

    ensemble: Any = None

    def _prepare(self, training: Training, frame: pd.DataFrame) -> tuple[str, ...]:
        model, features, seed = self.ensemble, training.features, training.seed
        if model is None:
            adopted = Adopted(forest_on(training, default_regressor(seed)))
        elif is_fitted(model, REGRESSION):
            adopted = adopt(model, features, None, given=frame, seed=seed)
        else:
            # The user's parameters and link are meant for amounts on their own scale.
            inputs, amounts = inputs_of(training), taught_amounts(training)
            source = trained_source(model, inputs, features, amounts, training.cases, seed, REGRESSION)
            adopted = adopt_trained(source, inputs, features, seed)
        training.attach(adopted.forest)
        for note in adopted.notes:
            warnings.warn(note, stacklevel=3)
        return adopted.notes
