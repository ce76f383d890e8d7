import numpy as np
import pandas as pd
import pytest

from benchmarks.pattern_tree_table import PUBLISHED, accuracies
from benchmarks.reference import load_table
from rulefront import RuleSet
from rulefront.data.features import Features
from rulefront.learners.abpt import AbptClassifier
from rulefront.learners.abpt.classifier import with_grades
from rulefront.learners.abpt.search import PatternSearch
from rulefront.learners.abpt.tautologies import without_tautologies
from rulefront.learners.abpt_characteristic import CharacteristicAbptClassifier
from rulefront.learners.yes_no import yes_no_features
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import AllOf, AnyOf, conditions_in
from rulefront.rules.deciding.grades import grade
from rulefront.rules.ruleset import Rule
from tests.learners import abpt_twin
from tests.learners.countries import TRAIN, training_of
from tests.tables import mixed_table

VARIANTS = (AbptClassifier, CharacteristicAbptClassifier)
PLAIN = {"class_weight": None, "simplify": False}


def tree(text):
    premises = RuleSet.from_text(f'PATTERN TREES\nIF {text} THEN "a"\nELSE "b"').rules[0].premises
    return premises[0] if len(premises) == 1 else AllOf(premises)


def alternates(premise):
    parts = getattr(premise, "parts", None)
    if parts is None:
        return True
    return len(parts) > 1 and all(type(part) is not type(premise) and alternates(part) for part in parts)


@pytest.mark.parametrize("seed", range(4))
def test_search_agrees_with_trying_every_insertion(seed):
    X, y = mixed_table(seed, rows=(25, 70)[seed % 2], classes=3, noise=0.2)
    weights = {"low": 1, "high": 3, "mid": 2} if seed > 1 else dict.fromkeys(y, 1)
    training = training_of(X[["colour", "region", "owner"]].assign(age=X["age"] // 25), y, weights)
    features = yes_no_features(training)
    for label in range(3):
        search = PatternSearch(features, label)
        met = np.array([features.conditions[feature].holds(training.features) for feature in search.ranked])
        expected = abpt_twin.search(met, training.y == label, y.map(weights).to_numpy(), 6)
        assert [search.best(6, largest) for largest in (False, True)] == expected


def test_a_smaller_tree_does_not_depend_on_what_was_grown_before():
    shared, fresh = (training_of(*mixed_table(noise=0.2)) for _ in range(2))
    CharacteristicAbptClassifier(max_leaves=12).fit_prepared(shared)
    small = CharacteristicAbptClassifier(max_leaves=4)
    assert small.fit_prepared(shared).ruleset == small.fit_prepared(fresh).ruleset


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("evaluation", ["boolean", "probabilistic"])
@pytest.mark.parametrize(("classes", "cap", "simplify"), [(2, 1, True), (2, 9, False), (4, 5, True), (3, 12, True)])
def test_printed_trees_are_the_model_and_keep_the_cap(variant, evaluation, classes, cap, simplify):
    model = variant(max_leaves=cap, evaluation=evaluation, simplify=simplify)
    rules = model.fit(*mixed_table(classes=classes, noise=0.2)).ruleset_
    new, _ = mixed_table(seed=1, gaps=0.3)
    assert rules.kind == {"boolean": "patterns", "probabilistic": "graded"}[evaluation]
    assert max(rule.length for rule in rules.rules) <= cap
    assert all(alternates(premise) and not isinstance(premise, AllOf) for r in rules.rules for premise in r.premises)
    for copy in (RuleSet.from_text(rules.to_text()), RuleSet.from_json(rules.to_json())):
        assert copy == rules
        assert list(copy.predict(new)) == list(model.predict(new))
    assert model.predict_proba(new).sum(axis=1) == pytest.approx(1)


def test_of_equally_good_trees_one_variant_takes_the_smallest_and_the_other_the_largest():
    short, long = (variant(max_leaves=3, **PLAIN).fit_prepared(training_of(TRAIN)).ruleset for variant in VARIANTS)
    assert short.rules[0].premises == (tree("size <= 184"),)
    assert long.rules[0].premises == (tree("size <= 184 OR age > 36.7 OR CO2 > 4.2"),)


def test_a_tree_that_is_true_for_every_row_becomes_else():
    # Class "b" is outnumbered wherever it occurs.
    y = ["a"] * 47 + ["b"] * 3 + ["a"] * 10
    X = pd.DataFrame({"x": np.repeat([0, 1, 2, 3], [10, 20, 20, 10])})
    y[10:13] = ["b"] * 3
    raw, short = (AbptClassifier(class_weight=None, simplify=simplify).fit(X, y) for simplify in (False, True))
    assert raw.ruleset_.rules[0].premises
    assert short.ruleset_.to_text() == 'ELSE "a"'
    assert short.notes_ == ('No rule predicts "b".',)


@pytest.mark.parametrize(
    ("long", "short"),
    [
        ('x > 1 AND (c = "p" OR c = "q" OR c = "r")', "x > 1"),
        ('c = "p" AND (x <= 2 OR x > 1)', 'c = "p"'),
        ('c = "p" AND (x <= 1 OR x > 2)', 'c = "p" AND (x <= 1 OR x > 2)'),
        ('c = "p" AND (gappy <= 2 OR gappy > 1)', 'c = "p" AND (gappy <= 2 OR gappy > 1)'),
        ('x > 1 OR (c = "p" AND c = "q")', "x > 1"),
        ('c = "p" OR (gappy > 2 AND gappy <= 2)', 'c = "p"'),
        ("x > 1 AND x > 2 AND x <= 3", "x > 2 AND x <= 3"),
        ('x > 1 OR c = "p" OR x > 2', 'x > 1 OR c = "p"'),
        ('x > 1 AND ((x > 2 AND c = "p") OR (c = "q" AND c = "r"))', 'x > 2 AND c = "p"'),
        ('c = "p" OR x <= 2 OR x > 2', True),
        ('c = "p" AND (c = "q" OR (x > 2 AND x <= 1))', False),
    ],
)
def test_tautologies(long, short):
    features = Features.of(pd.DataFrame({"x": [1, 2, 3], "c": list("pqr"), "gappy": [1, None, 3]}))
    assert without_tautologies(tree(long), features) == (tree(short) if isinstance(short, str) else short)


def test_removing_tautologies_from_random_trees_changes_no_training_row():
    X, y = mixed_table(rows=120)
    training = training_of(X[["region", "owner"]].assign(age=X["age"] // 20, pay=X["net income"] // 20_000), y)
    leaves, random = yes_no_features(training).conditions, np.random.default_rng(0)

    def grown(kind, depth):
        if not depth or random.random() < 0.3:
            return leaves[random.integers(len(leaves))]
        return kind(tuple(grown(AnyOf if kind is AllOf else AllOf, depth - 1) for _ in range(random.integers(2, 5))))

    shortened = 0
    for long in [grown(kind, 3) for kind in (AllOf, AnyOf) * 150]:
        short = without_tautologies(long, training.features)
        if isinstance(short, bool):
            assert training.rows.meeting(long) == training.rows.everyone * short
        else:
            assert training.rows.meeting(long) == training.rows.meeting(short)
            assert alternates(short) and without_tautologies(short, training.features) == short
            shortened += len(list(conditions_in([short]))) < len(list(conditions_in([long])))
    assert shortened > 50


@pytest.fixture(scope="module")
def zoo(shared):
    return training_of(*load_table("zoo"))


def test_zoo_scores_of_a_mammal_tree(zoo, monkeypatch):
    monkeypatch.setattr(zoo, "as_published", True)
    mammal = with_grades(Rule(tree('milk = "true" AND (eggs = "false" OR hair = "true")').parts, "mammal"), zoo)
    assert mammal.grades == ((0.9, 0.1), (0.8805, 0.1136), (0.861, 0.1276))
    animals = pd.DataFrame(
        [("true", "false", "true"), ("true", "false", "false"), ("false", "false", "true"), ("false", "true", "false")],
        columns=["milk", "eggs", "hair"],
    )
    assert grade(mammal, RowSets(Features.of(animals))) == pytest.approx([0.8817, 0.7442, 0.2939, 0.106], abs=1e-4)


def test_the_published_mammal_tree_loses_its_tautology(zoo):
    both = " OR ".join(f'{name} = "true" OR {name} = "false"' for name in ("fins", "tail", "domestic", "predator"))
    # The paper's interval on legs is one leaf, as is this.
    long = tree(
        'milk = "true" AND (eggs = "false" OR hair = "true") AND (toothed = "true" OR catsize = "true" OR legs > 1) '
        'AND breathes = "true" AND feathers = "false" '
        f'AND (backbone = "true" OR airborne = "false" OR aquatic = "false" OR catsize = "false" OR {both})'
    )
    counts = []
    for version in (long, without_tautologies(long, zoo.features)):
        assert zoo.rows.meeting(version) == zoo.class_bits[zoo.classes.index("mammal")]
        rules = RuleSet("patterns", (Rule(version.parts, "mammal"), Rule((), "other")))
        counts.append((rules.size - 1, rules.length))
    assert counts == [(18, 20), (6, 8)]


def test_zoo_mammals_are_told_by_milk_alone_or_by_twenty_leaves(zoo):
    short, long = (variant(**PLAIN).fit_prepared(zoo).ruleset.rules[0] for variant in VARIANTS)
    assert short == Rule((tree('milk = "true"'),), "mammal")
    assert (long.label, long.length) == ("mammal", 20)
    assert zoo.rows.meeting_all(long.premises) == zoo.rows.meeting_all(short.premises)


def test_zoo_is_near_the_published_figures_and_characteristic_trees_bear_gaps_better(shared):
    learners = {variant: variant(**PLAIN) for variant in VARIANTS}
    original, mixed = (list(accuracies("zoo", learners, 5, setting).values()) for setting in ("original", "mixed"))
    assert np.ravel(original) == pytest.approx(PUBLISHED["boolean"]["zoo"][0], abs=7)
    assert mixed[1].mean() > mixed[0].mean()
