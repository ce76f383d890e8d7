"""The Re-RX learner."""

from dataclasses import dataclass

from rulefront.learners.base import RuleLearner
from rulefront.learners.c45.classifier import CONFIDENCE, MIN_LEAF, PAPER_SPACE, gaps_parameter, tests_gaps
from rulefront.learners.declaration import Method, Real, Whole, parameter
from rulefront.learners.finishing import Draft
from rulefront.learners.recoding import recoding_of
from rulefront.learners.rerx.extraction import Extraction
from rulefront.learners.rerx.levels import Levels
from rulefront.learners.rerx.network import Recipe
from rulefront.learners.rerx.trees import TreeSettings
from rulefront.learners.training import Training


@dataclass(kw_only=True, repr=False, eq=False)
class ReRxClassifier(RuleLearner):
    """Re-RX (Setiono, Baesens and Mues 2008) with J48graft trees (Hayashi and Nakano 2015).

    A pruned network picks the columns and drops noisy rows, a tree explains what is left, categories
    first, and rules that are large and inaccurate are refined in the same way.
    """

    method = Method(
        name="rerx",
        title="Re-RX",
        description="Short rules on categories first, with thresholds on numbers only where they are needed.",
        family="Network approximators",
        base="network",
        base_space={
            "hidden_units": Whole(1, 5),
            "learning_rate": Real(0.005, 0.1, log=True),
            "weight_decay": Real(1e-6, 1e-2, log=True),
        },
        space={
            "auc_loss": Real(0.001, 0.25, log=True),
            "refine_coverage": Real(0.05, 0.4),
            "refine_error": Real(0.05, 0.4),
            "min_leaf_share": Real(0.01, 0.4, log=True),
            "confidence": Real(0.01, 0.5, log=True),
        },
        paper_space={
            "auc_loss": Real(0.001, 0.25, log=True),
            "refine_coverage": Real(0.05, 0.4),
            "refine_error": Real(0.05, 0.4),
            **PAPER_SPACE,
        },
    )

    hidden_units: int | None = parameter(
        None, "Hidden units", "By default one for two classes, and otherwise one for each class.", Whole(1, 1000)
    )
    learning_rate: float = parameter(0.01, "Learning rate", "The step size in training the network.", Real(1e-6, 1))
    weight_decay: float = parameter(1e-5, "Weight decay", "How fast the network's weights shrink.", Real(0, 1))
    auc_loss: float = parameter(
        0.1, "Tolerated AUC loss", "Pruning the network stops before it loses this much ROC AUC.", Real(0, 1)
    )
    refine_coverage: float = parameter(
        0.25, "Coverage to refine", "A rule is refined only if it covers more than this share of rows.", Real(0, 1)
    )
    refine_error: float = parameter(
        0.25, "Error to refine", "A rule is refined only if its error rate is above this.", Real(0, 1)
    )
    confidence: float = parameter(0.25, "Pruning confidence", "Smaller values prune the trees harder.", CONFIDENCE)
    min_leaf_share: float = parameter(
        0.1, "Least share per branch", "The share of a tree's rows that two branches of a test must get.", Real(0, 0.5)
    )
    min_leaf: int | None = parameter(
        None, "Least rows per branch", "A number of rows to use in place of the least share.", MIN_LEAF
    )
    gaps: str = gaps_parameter()

    def learn(self, training: Training) -> Draft:
        trees = TreeSettings(self.min_leaf, self.min_leaf_share, self.confidence)
        limits = self.refine_coverage, self.refine_error
        return Extraction(self._levels(training), self._recipe(training), self.auc_loss, trees, *limits).draft()

    def base_score(self, training: Training) -> float:
        levels = self._levels(training)
        return levels.level((), levels.columns, self._recipe(training), 0).validation_auc

    def _recipe(self, training: Training) -> Recipe:
        # One unit can only put the classes in a line, which is enough for two.
        units = self.hidden_units or (1 if len(training.classes) == 2 else len(training.classes))
        return Recipe(units, self.learning_rate, self.weight_decay)

    def _levels(self, training: Training) -> Levels:
        # A branch needs a large share of the rows, which no single value of a large category has.
        recoding = recoding_of(training, gaps=tests_gaps(self.gaps, training), magnify=True, in_bands=True)
        return training.shared(("rerx levels", recoding), lambda: Levels(recoding.recast(training), recoding))
