"""Everything that decides what a comparison finds, besides the table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from rulefront.data.labels import Label
from rulefront.data.task import CLASSIFICATION, REGRESSION, TASKS, Task
from rulefront.errors import InputError, unknown_name
from rulefront.learners.declaration import SWITCH, Choice, Domain, Real, Whole, check_value
from rulefront.learners.registry import (
    DEFAULT_METHODS,
    DEFAULTS_FOR,
    METHODS,
    check_regressor_name,
    class_for,
    learner_class,
    with_params,
)
from rulefront.metrics.axes import COST, AmountAxes, Axes
from rulefront.metrics.costs import Costs, class_key
from rulefront.metrics.limits import Limits
from rulefront.rules.constraints import Constraints
from rulefront.validation.design import Design

ENSEMBLES = {"xgboost": "XGBoost", "random_forest": "Random forest", "lightgbm": "LightGBM", "catboost": "CatBoost"}
OWN_MODEL = "own_model"
PRESETS = ("default", "paper")
EFFORTS = {"quick": 15, "standard": 50, "thorough": 200}
# Unless the user names a number. Each is six fits, and tells more than a trial on one validation part.
CROSS_VALIDATED_TRIALS = 20
MOST_TRIALS = 5000
MOST_BASE_TRIALS = 20
_FOLDS = 5
SAMPLE_ROWS = 30_000

_DOMAINS: dict[str, Domain] = {
    "trials": Whole(1, MOST_TRIALS),
    "seed": Whole(0, 2**31 - 1),
    "ensemble": Choice((*ENSEMBLES, OWN_MODEL)),
    "preset": Choice(PRESETS),
    "validation_share": Real(0.05, 0.4),
    "test_share": Real(0.05, 0.4),
    "class_weight": Choice(("balanced", None)),
    "simplify": SWITCH,
    "careful": Choice((True, False, None)),
    "sample_rows": Whole(0, 10**9),
    "lean": Real(1e-6, 1e6),
    "task": Choice(TASKS),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`params` holds, by method, parameters that stay fixed in all its trials.

    The paper preset has the study's search spaces and one-hot categories, and neither weights nor simplifies.
    `careful` scores trials by cross-validation on the training and validation rows, and fits on them all.
    None leaves that to the table, and is settled when a comparison starts.
    `costs` set the class weights, the score that is searched for and the pick, all together. So do `limits`.
    """

    methods: tuple[str, ...] = DEFAULT_METHODS
    trials: int = EFFORTS["standard"]
    seed: int = 0
    ensemble: str = "xgboost"
    complexity: str = "rules"
    preset: str = "default"
    validation_share: float = 0.2
    test_share: float = 0.2
    class_weight: str | None = "balanced"
    simplify: bool = True
    careful: bool | None = None
    costs: Costs | None = None
    positive: Label | None = None
    limits: Limits | None = None
    # Under limits, the factor on the weight of the class of interest. It is settled when a comparison starts.
    lean: float = 1.0
    # This many rows at the table's end came as a separate test file, and are the only test rows.
    test_rows: int = 0
    params: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # Of more training rows than this, the methods see a sample. With 0 they see all.
    sample_rows: int = SAMPLE_ROWS
    # Set once, so that adding trials to a run leaves its base models as they are.
    base_trials: int = 0
    # Whether `trials` is only the usual number, which cross-validation lowers.
    usual_trials: bool = False
    # Whether the folds hold out only the classes that the test rows have, and are drawn whatever those are named.
    same_classes: bool = True
    # Whether the recommendation caps a cross-validated score at the set's own training score.
    own_score_counts: bool = True
    constraints: Constraints = field(default_factory=Constraints)
    # The table's. It is settled when a comparison starts.
    task: Task = CLASSIFICATION

    def __post_init__(self) -> None:
        for name, domain in _DOMAINS.items():
            check_value(name, getattr(self, name), domain)
        methods = [self.methods] if isinstance(self.methods, str) else self.methods
        if not methods:
            raise InputError("Choose at least one method.")
        for method in methods:
            if method not in METHODS:
                raise InputError(unknown_name("method", method, METHODS))
        Axes(complexity=self.complexity)
        for what, record in (("costs", self.costs), ("limits", self.limits)):
            named = record.positive if record else None
            if named is not None and class_key(named) != class_key(self.class_of_interest):
                raise InputError(
                    f'The class of interest is "{self.class_of_interest}", but the {what} are for "{named}".'
                )
        if self.task == REGRESSION:
            self._check_for_amounts(methods)
        base_trials = max(self.trials // 2, 1) if self.paper else min(self.trials, MOST_BASE_TRIALS)
        settled: dict[str, Any] = {
            "methods": tuple(dict.fromkeys(methods)),
            "base_trials": self.base_trials or base_trials,
        }
        if self.paper:
            settled |= {"class_weight": None, "simplify": False}
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    def _check_for_amounts(self, methods: Sequence[str]) -> None:
        of_classes = {
            "Costs are": self.costs,
            "Limits on recall, precision and the share flagged are": self.goal,
            "A class of interest is": self.class_of_interest is not None,
            "The paper preset is": self.paper,
        }
        for what in (what for what, given in of_classes.items() if given):
            raise InputError(f"{what} for a target of classes, and this target holds amounts.")
        for method in methods:
            check_regressor_name(method)
        AmountAxes(complexity=self.complexity)

    def for_task(self, task: Task) -> "Settings":
        """The usual methods of one task give way to those of the other."""
        usual = self.methods == DEFAULTS_FOR[self.task]
        return replace(self, task=task, methods=DEFAULTS_FOR[task] if usual else self.methods)

    @staticmethod
    def given(**choices: Any) -> "Settings":
        """From a user's choices, where `trials` may be None or absent."""
        trials = choices.pop("trials", None)
        return Settings(**choices, usual_trials=True) if trials is None else Settings(**choices, trials=trials)

    def settled(self, suits_cross_validation: bool) -> "Settings":
        """With what was left to the table decided."""
        careful = suits_cross_validation and not self.paper if self.careful is None else self.careful
        fewer = careful and self.usual_trials and not self.paper
        return replace(
            self, careful=careful, trials=CROSS_VALIDATED_TRIALS if fewer else self.trials, usual_trials=False
        )

    @property
    def paper(self) -> bool:
        return self.preset == "paper"

    @property
    def class_of_interest(self) -> Label | None:
        named = (self.positive, *(record.positive for record in (self.costs, self.limits) if record))
        return next((label for label in named if label is not None), None)

    @property
    def goal(self) -> Limits | None:
        """The limits, if they bound a share of rows. Every set is then cut to fit them."""
        return self.limits if self.limits and self.limits.score else None

    @property
    def axes(self) -> Axes:
        if self.task == REGRESSION:
            return AmountAxes(complexity=self.complexity)
        score = COST if self.costs else (self.limits and self.limits.score) or "balanced_accuracy"
        return Axes(score, self.complexity, self.costs, self.class_of_interest, self.goal)

    @property
    def axes_for_any_set(self) -> Axes:
        """The share caught or cleared compares only sets that keep the limits, which edited or blinded ones may not."""
        return replace(self.axes, score=COST if self.costs else self.axes.plain.score)

    @property
    def design(self) -> Design:
        return Design(
            self.validation_share,
            self.test_share,
            _FOLDS if self.careful else 0,
            self.test_rows,
            self.seed,
            self.same_classes,
        )

    def needs_tuned_ensemble(self, method: str) -> bool:
        return learner_class(method).method.base == "ensemble" and not self._runs_on_fallback(method)

    def _runs_on_fallback(self, method: str) -> bool:
        return self.paper and method == "rulecosi" and self.ensemble != OWN_MODEL

    def check_params(self) -> None:
        """Apart from the other checks, because it loads the learners."""
        for method, fixed in self.params.items():
            estimator = with_params(class_for(self.task, method), fixed)
            estimator.check_parameters()
            for name in set(fixed) - set(estimator.parameters()):
                raise InputError(f"{name} is a setting of the whole comparison, and cannot be fixed for {method}.")

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=lambda number: number.item())

    @staticmethod
    def from_json(text: str) -> "Settings":
        data = json.loads(text)
        data["costs"] = data.get("costs") and Costs(**data["costs"])
        data["limits"] = data.get("limits") and Limits(**data["limits"])
        data["constraints"] = Constraints(**data.get("constraints", {}))
        # Runs stored without these settings must go on as they began, if resumed.
        return Settings(**{"sample_rows": 0, "same_classes": False, "own_score_counts": False} | data)
