"""CART. As published, it is scikit-learn's tree, which settles ties at random."""

import math
from dataclasses import dataclass

from sklearn.tree import DecisionTreeClassifier

from rulefront.ensembles.from_sklearn import read_sklearn
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.learners.base import RuleLearner
from rulefront.learners.declaration import Choice, Method, Real, Whole, parameter
from rulefront.learners.finishing import Draft
from rulefront.learners.gini_tree import LEAST_WEIGHT, GiniTrees
from rulefront.learners.training import Training


@dataclass(kw_only=True, repr=False, eq=False)
class CartClassifier(RuleLearner):
    """A binary tree grown greedily on Gini impurity (Breiman et al. 1984), best split first."""

    method = Method(
        name="cart",
        title="CART",
        description="A plain decision tree of yes/no questions: the baseline that the others must beat.",
        family="Trees",
        space={
            "max_leaves": Whole(2, 64, log=True),
            "min_leaf_share": Real(0.001, 0.1, log=True),
            "max_depth": Choice((12,)),
        },
        paper_space={
            "max_depth": Whole(1, 10),
            "min_split_share": Real(0, 0.5),
            "min_leaf_share": Real(0, 0.5),
            "max_leaves": Choice((None,)),
        },
    )

    max_depth: int | None = parameter(
        4, "Most conditions per rule", "The depth of the tree.", Whole(1, 200), optional=True
    )
    max_leaves: int | None = parameter(None, "Most rules", "The number of leaves.", Whole(2, 100_000))
    min_leaf_share: float = parameter(
        0.0, "Least share per rule", "The share of training rows that every leaf holds.", Real(0, 0.5)
    )
    min_split_share: float = parameter(
        0.0, "Least share to split", "The share of training rows that a node needs to be split.", Real(0, 1)
    )

    def learn(self, training: Training) -> Draft:
        min_leaf = max(math.ceil(self.min_leaf_share * len(training)), 1)
        min_split = max(math.ceil(self.min_split_share * len(training)), 2)
        inputs = training.shared(
            "tree inputs", lambda: inputs_for(training.features, training.y, training.weights, training.categories)
        )
        if not training.as_published:
            trees = training.shared("gini trees", lambda: GiniTrees(training, inputs))
            most = self.max_depth or math.inf, self.max_leaves or math.inf
            return Draft("tree", trees.leaves(*most, min_leaf, min_split))
        matrix = training.shared("tree cells", lambda: encode(inputs, training.features))
        tree = DecisionTreeClassifier(
            max_depth=self.max_depth,
            max_leaf_nodes=self.max_leaves,
            min_samples_leaf=min_leaf,
            min_samples_split=min_split,
            min_weight_fraction_leaf=LEAST_WEIGHT / len(training),
            random_state=training.seed,
        ).fit(matrix, training.y, sample_weight=training.weights)
        forest = read_sklearn(tree, inputs)
        return Draft("tree", [(path, int(forest.value[leaf].argmax())) for leaf, path in forest.paths(0)])
