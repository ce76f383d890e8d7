import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rulefront import InputError, RuleSet, compare, learner, monitor
from rulefront.model.evidence import deviations, rank_deviation


def sample(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": random.lognormal(8, 0.5, rows).round(),
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 80, rows)),
            "gains": random.lognormal(6, 1, rows) * (random.random(rows) < 0.1),
            "owner": random.integers(0, 2, rows),
            "region": random.choice(["north", "south", "east"], rows),
            "town": [f"town {number}" for number in random.zipf(1.5, rows)],
        }
    )
    return X, pd.Series(np.where(X["income"] * random.lognormal(0, 0.2, rows) < 2300, "declined", "granted"), name="y")


@pytest.fixture(scope="module")
def rules():
    return learner("cart", max_depth=3).fit(*sample(1500, 0)).ruleset_


def test_fresh_samples_raise_no_alert():
    alerts = 0
    for seed, (known, fresh) in enumerate([(60, 100), (60, 3000), (1000, 100), (1000, 3000)] * 10):
        fitted = learner("cart").fit(*sample(known, seed)).ruleset_
        alerts += monitor(fitted, *sample(fresh, 100 + seed)).alert
    assert alerts <= 2


@pytest.mark.parametrize(
    ("name", "change", "finding"),
    [
        ("income", lambda values: values * 12, "shifted"),
        ("age", lambda values: values + 10, "shifted"),
        ("age", lambda values: values.mask(values.index % 4 == 0), "missing"),
        ("age", lambda values: values.fillna(45), "missing"),
        ("gains", lambda values: values / 12, "shifted"),
        ("owner", lambda values: values * 12, "outside the range"),
        ("region", lambda values: values.replace("north", "N"), 'new, such as "N"'),
        ("region", lambda values: values.replace("north", "south"), '"north" is 0.0%'),
        ("region", lambda values: "", "100.0% of it is missing"),
    ],
)
def test_the_changed_column_is_named(rules, name, change, finding):
    X, _ = sample(600, 1)
    found = monitor(rules, X.assign(**{name: change(X[name])}))
    assert [column.name for column in found.columns if column.alert] == [name] and finding in found.alerts[0]


def test_the_figures_are_those_of_the_rows(rules):
    (old, _), (X, y) = sample(1500, 0), sample(600, 1)
    X["income"] *= 1.5
    found = monitor(rules, X, y)
    edges = [-np.inf, *rules.schema.columns["income"].training.edges, np.inf]
    before, now = (pd.cut(rows["income"], edges).value_counts(normalize=True, sort=False) for rows in (old, X))
    assert found.columns[0].psi == pytest.approx(stats.entropy(before, now) + stats.entropy(now, before))
    flagged = [(rules.predict(rows) == "declined").mean() for rows in (old, X)]
    assert (found.flagged.name, [found.flagged.before, found.flagged.now], found.flagged.alert) == (
        "declined",
        flagged,
        True,
    )
    assert [share.now for share in found.rules] == [
        (rules.deciding_rules(X) == n + 1).mean() for n in range(len(rules))
    ]
    assert found.score.now == pytest.approx((y == rules.predict(X)).groupby(y).mean().mean())


def test_the_score_is_held_against_the_promise(rules):
    X, y = sample(600, 1)
    result = compare(pd.concat(sample(1500, 0), axis=1), methods=["cart"], trials=3, ignore=["town"])
    solution = result.pick("cart")
    kept = monitor(solution.ruleset, X, y.mask(y.index < 100)).score
    assert (kept.promised, kept.basis, kept.rows, kept.alert) == (
        pytest.approx(solution.test.balanced_accuracy),
        "test",
        500,
        False,
    )
    assert "training score" in repr(monitor(rules, X, y))
    for fitted in (rules, solution.ruleset):
        assert monitor(fitted, X, y.sample(frac=1, random_state=0)).alerts[0].startswith("The score has fallen")


def test_the_command_gives_what_the_library_does(rules, command):
    X, y = sample(300, 2)
    X["income"] *= 12
    rules.save("rules.txt")
    X.assign(y=y, key=range(300)).rename(columns=str.upper).to_csv("new.csv", index=False)
    assert json.loads(command("monitor rules.txt new.csv --json").out) == monitor(rules, X, y).to_data()
    assert '"income" has changed' in command("monitor rules.txt new.csv").out


def test_what_cannot_be_monitored_is_refused(rules):
    X, y = sample(50, 1)
    for arguments, cause in [
        ((RuleSet.from_text(rules.to_text()), X), "without a summary"),
        ((rules, X.drop(columns="income")), 'no column "income"'),
        ((rules, X[:0]), "no rows"),
        ((rules, X, y[:9]), "9 labels"),
        ((rules, X, X["region"]), "the target holds"),
    ]:
        with pytest.raises(InputError, match=cause):
            monitor(*arguments)


def test_the_statistics_are_scipys():
    theirs = stats.chi2_contingency([[30, 170], [31, 69]], lambda_="log-likelihood").statistic
    assert deviations(30, 200, 31, 100)[0] == pytest.approx(theirs**0.5)
    before, now = np.array([10, 20, 30, 20]), np.array([5, 10, 20, 30])
    theirs = stats.mannwhitneyu(*(np.repeat(range(4), counts) for counts in (before, now)), use_continuity=False).pvalue
    assert 2 * stats.norm.sf(rank_deviation(before, now)) == pytest.approx(theirs)
