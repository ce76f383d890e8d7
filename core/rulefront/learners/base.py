"""What every classifier shares: scikit-learn's conventions around one `learn` method."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from rulefront.data.features import Features, has_column_names
from rulefront.data.labels import Label, encode_labels
from rulefront.data.leaks import leak_warnings
from rulefront.data.notation import notations_of
from rulefront.data.strays import small_class_warnings
from rulefront.ensembles.adopting import adopt
from rulefront.ensembles.models import default_ensemble, is_fitted, train_forest
from rulefront.errors import InputError, TableWarning
from rulefront.learners.class_order import commonest_first, in_own_order, with_class_order
from rulefront.learners.codes import rejoined, with_codes_apart
from rulefront.learners.estimator import Learner, features_to_fit, has_text, key_warnings
from rulefront.learners.finishing import Draft, Finished, finish
from rulefront.learners.training import Training
from rulefront.learners.weights import ClassWeight
from rulefront.model.describing import TrainingRows


@dataclass(kw_only=True, repr=False, eq=False)
class RuleLearner(ClassifierMixin, Learner):
    """A scikit-learn classifier whose whole model is the rule set `ruleset_`.

    A method subclasses this as a dataclass of declared parameters, and sets `method` and `learn`.
    Fitting also sets `rules_before_simplifying_` and `notes_`.

    >>> class Majority(RuleLearner):
    ...     def learn(self, training):
    ...         return Draft("list", [((), training.majority)])
    >>> Majority(class_weight={"rare": 5}).fit([[1], [2], [3]], ["usual", "usual", "rare"]).predict([[1]]).tolist()
    ['rare']
    """

    class_weight: ClassWeight = "balanced"

    def learn(self, training: Training) -> Draft | Finished:
        """Class weights and the seed come from `training`, and so does work shared between trials.

        A draft is simplified and given probabilities. A method that does that in its own way returns the result.
        """
        raise NotImplementedError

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
        target = getattr(y, "name", None)
        frame, y, worth = self._rows_to_fit(X, y, sample_weight, costs)
        classes, positions = encode_labels(y)
        # Each class twice: scikit-learn takes many labels that never repeat for a regression target, and warns.
        check_classification_targets(np.array(classes).repeat(2))
        if len(classes) < 2:
            raise InputError(f'The target has only one class, "{classes[0]}". Rules need two to tell apart.')
        features = features_to_fit(frame)
        if has_column_names(X):
            _warn_of_traps(frame, features, positions, classes, str(target or "the target"))
        as_published = self.class_weight is None and not self.simplify
        ordered = (positions, classes) if as_published else commonest_first(features, positions, classes)
        training = Training(features, *ordered, class_weight=self.class_weight, seed=self._seed(), worth=worth)
        training.as_published = as_published
        notes = self._prepare(training, frame)
        finished = self.fit_prepared(training)
        rows = TrainingRows(features, positions, classes, notations_of(frame), None if target is None else str(target))
        ruleset = with_class_order(finished.ruleset, classes)
        self._keep(ruleset.with_schema(rows.schema_source(ruleset)), finished, notes, frame, X)
        self.classes_ = np.array(classes, dtype=object if y.dtype == object and has_text(classes) else None)
        return self

    def predict(self, X: Any) -> np.ndarray:
        decisions = self._decide(X)
        return self.classes_[decisions.label]

    def predict_proba(self, X: Any) -> np.ndarray:
        decisions = self._decide(X)
        return self.ruleset_.probabilities_of(decisions)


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
        if not is_fitted(model):
            training.attach(train_forest(model, features, y, training.weights, training.categories, seed))
            return ()
        adopted = adopt(model, features, training.classes, y=y, given=frame, seed=seed)
        training.attach(adopted.forest)
        for note in adopted.notes:
            warnings.warn(note, stacklevel=3)
        return adopted.notes


def _warn_of_traps(
    frame: pd.DataFrame, features: Features, y: np.ndarray, classes: Sequence[Label], target: str
) -> None:
    """A learner takes its columns and labels as they come, where a comparison would leave some out."""
    found = leak_warnings(features, y, target)
    if len(classes) > 2:
        found += small_class_warnings(pd.Series(pd.Categorical.from_codes(y, pd.Index(classes, dtype=object))))
    for warning in (*found, *key_warnings(frame)):
        warnings.warn(warning, TableWarning, stacklevel=3)
