"""The one recommended set, the figure quoted for it, and what the user is told."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score

import rulefront
from rulefront import Costs, InputError, Limits, compare, evaluate, read_table
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.dependence import design_effect
from rulefront.metrics.scores import confusion_matrix
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.basis import Basis, packed
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from rulefront.views.front_plot import front_figure
from rulefront.views.headline import headline

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GERMAN = read_table("german").frame


@pytest.fixture(scope="module")
def german():
    return compare(GERMAN, methods=["cart", "rulecosi", "frontier"])


def customers(seed=0):
    """Ten rows each, and a coin toss for a label."""
    random, owner = np.random.default_rng(seed), np.arange(120).repeat(10)
    once = {"age": random.integers(18, 80, 120), "income": random.integers(20_000, 90_000, 120)}
    columns = {"client_no": owner, **{name: values[owner] for name, values in once.items()}}
    return pd.DataFrame(columns | {"spend": random.random(1200), "left": random.choice(["no", "yes"], 120)[owner]})


def with_answers(result, truth, answers, test_answers):
    """The same comparison, had its first set given each of these lines of answers."""

    def figures(metrics, y, given):
        return replace(
            metrics, **Confusions(classes=metrics.classes, confusion=confusion_matrix(y, given, 2).tolist()).scores()
        )

    model = result.recommended
    solutions = [
        replace(
            model,
            id=str(number),
            params={},
            train=figures(model.train, truth, given),
            validation=figures(model.validation, truth, given),
            test=figures(model.test, truth[: len(tested)], tested),
            answers=packed(given),
        )
        for number, (given, tested) in enumerate(zip(answers, test_answers, strict=True))
    ]
    return replace(result, solutions=solutions, basis=Basis(y=truth))


def test_the_best_of_many_equal_sets_is_quoted_at_its_true_score(german):
    random, truth, errors, held, luck = np.random.default_rng(0), np.arange(400) % 2, [], [], []
    for _ in range(60):
        lines = truth ^ (random.random((2, 40, 400)) > 0.7)
        result = with_answers(german, truth, lines[0], lines[1, :, :100])
        luck.append(result.recommended.validation.balanced_accuracy - 0.7)
        errors.append(result.estimate.score - 0.7)
        held.append(result.estimate.low < 0.7 < result.estimate.high)
    assert np.mean(luck) > 0.04 and abs(np.mean(errors)) < 0.01 and np.mean(held) >= 0.9


def test_a_set_without_rivals_is_quoted_at_its_score_on_all_rows(german):
    truth = np.arange(400) % 2
    result = with_answers(german, truth, [truth ^ (np.arange(400) < 80)], [truth[:100] ^ (np.arange(100) < 30)])
    assert result.estimate.score == pytest.approx(1 - 110 / 500) and result.alike == []


def test_an_erratic_rival_does_not_spoil_the_estimate_of_a_set_that_never_erred_on_the_heavy_rows(german):
    truth, worth = np.arange(400) % 2, np.where(np.arange(400) < 8, 1e6, 1.0)
    lines = np.array([truth ^ (np.arange(400) >= 360), truth ^ (np.arange(400) < 1)])
    result = with_answers(german, truth, lines, lines)
    sure, erratic = result.solutions
    erratic = replace(erratic, validation=replace(erratic.validation, balanced_accuracy=0.875))
    result = replace(result, solutions=[sure, erratic], basis=Basis(y=truth, worth=worth))
    assert result.recommended is sure and result.estimate.score == pytest.approx(0.9, abs=0.001)


def test_of_two_wordings_of_one_policy_the_shorter_is_recommended(german):
    truth = np.arange(400) % 2
    lines = np.array([truth ^ (np.arange(400) < wrong) for wrong in (100, 120)])
    result = with_answers(german, truth, lines, lines)
    lucky, short = result.solutions
    longer = replace(lucky, train=replace(short.train, conditions_checked=short.train.micro_crep + 0.2))
    assert replace(result, solutions=[longer, short]).recommended is short
    different = replace(lucky, train=replace(lucky.train, conditions_checked=short.train.micro_crep + 0.2))
    assert replace(result, solutions=[different, short]).recommended is different


@pytest.mark.parametrize(("wrong", "said"), [(190, "may be no better than"), (260, "even at the best end")])
def test_rules_that_are_surely_no_better_than_one_answer_are_not_called_doubtful(german, wrong, said):
    truth = np.arange(400) % 2
    lines = np.array([truth ^ (np.arange(400) < wrong)])
    assert said in with_answers(german, truth, lines, lines).cautions[0]


@pytest.mark.parametrize(("flags", "winner"), [(200, "0"), (170, "1")])
def test_under_a_floor_a_set_pays_for_clearing_more_than_the_folds_that_kept_it(german, flags, winner):
    truth = np.arange(400) // 100 > 0
    lines = np.array([np.arange(400) >= flagged for flagged in (200, 210, flags)]).astype(int)
    result = with_answers(german, truth.astype(int), lines, lines)
    bold, steady, shown = result.solutions
    settings = replace(german.settings, limits=Limits("bad", min_recall=0.9))
    result = replace(result, settings=settings, solutions=[replace(bold, train=shown.train), steady])
    assert result.recommended.id == winner
    assert 'On held-out rows it catches 100.0% of "bad".' in headline(result)


def steady_among(result, conditions=0):
    """The first set becomes the steady tree, and the others so many conditions harder to read."""
    first, *others = result.solutions
    checked = first.train.micro_crep + conditions
    others = [replace(each, train=replace(each.train, conditions_checked=checked)) for each in others]
    return replace(result, solutions=[replace(first, params={"column_penalty": 0.007}), *others])


@pytest.mark.parametrize(("rows", "lead", "winner"), [(400, 0.03, "0"), (400, 0.06, "1"), (10_000, 0.03, "1")])
def test_the_steady_tree_gives_way_only_to_a_lead_beyond_chance(german, rows, lead, winner):
    truth = np.arange(rows) % 2
    lines = np.array([truth ^ (np.arange(rows) < wrong * rows) for wrong in (0.3, 0.3 - lead)])
    result = with_answers(german, truth, lines, lines)
    assert result.recommended.id == "1" and steady_among(result).recommended.id == winner


def test_the_steady_tree_is_recommended_on_german_and_quoted_at_its_score_on_all_rows(german):
    best = german.recommended
    assert best.params["column_penalty"] and max(s.validation.balanced_accuracy for s in german.solutions) > 0.69
    assert german.estimate.score == pytest.approx(german.settings.axes.shown(best.validation.pooled(best.test)))


@pytest.mark.parametrize(
    ("changed", "winner"),
    [
        ({"params": {"frontier": {"overlap": False}, "cart": {"max_leaves": 4}}}, "0"),
        ({"params": {"frontier": {"max_depth": 1}}}, "1"),
        ({"params": {"frontier": {"column_penalty": 0.007}}}, "1"),
        ({"class_weight": None}, "1"),
    ],
)
def test_a_tree_that_is_held_back_or_aims_elsewhere_is_not_favoured(german, changed, winner):
    truth = np.arange(400) % 2
    lines = np.array([truth ^ (np.arange(400) < wrong) for wrong in (120, 110)])
    result = replace(
        steady_among(with_answers(german, truth, lines, lines)), settings=replace(german.settings, **changed)
    )
    assert result.recommended.id == winner
    assert ("too little to rule out luck" in headline(result)[-1]) == (winner == "0")


@pytest.mark.parametrize(("at_random", "own", "score"), [(True, 0.8, 0.74), (False, 0.8, 0.5), (True, 0.55, 0.5)])
def test_unlucky_test_rows_that_were_drawn_at_random_do_not_set_the_estimate_alone(german, at_random, own, score):
    truth = np.arange(400) % 2
    result = with_answers(german, truth, [truth ^ (np.arange(400) < 80)], [truth[:100] ^ (np.arange(100) < 50)])
    solutions = [replace(each, train=replace(each.train, balanced_accuracy=own)) for each in result.solutions]
    result = replace(result, solutions=solutions, basis=replace(result.basis, random_test_rows=at_random))
    assert german.basis.random_test_rows and result.estimate.score == pytest.approx(score)


def test_a_long_set_that_is_pinned_keeps_its_real_lead_and_loses_its_luck(german):
    random, truth, errors = np.random.default_rng(0), np.arange(400) % 2, []
    for _ in range(30):
        lines = truth ^ (random.random((2, 21, 400)) > np.array([0.7] + [0.85] * 20)[:, None])
        result = steady_among(with_answers(german, truth, lines[0], lines[1, :, :100]), conditions=15)
        pinned = max(result.solutions, key=result.settings.axes.score_of)
        assert result.recommended.id == "0" != pinned.id
        errors.append(result.estimate_of(pinned).score - 0.85)
    assert abs(np.mean(errors)) < 0.01


def test_only_near_sets_cannot_be_told_from_it(german):
    random, truth = np.random.default_rng(0), np.arange(2000) % 2
    lines = truth ^ (random.random((4, 2000)) > np.array([[0.8], [0.8], [0.8], [0.7]]))
    result = with_answers(german, truth, lines, lines[:, :100])
    assert {result.recommended.id, *(s.id for s in result.alike)} == {"0", "1", "2"}
    assert result.margin == pytest.approx(1.96 * (2 * 0.16 / 2000) ** 0.5, rel=0.1)


def test_the_band_on_the_fronts_holds_just_those_sets(german):
    (band,) = (shape for shape in front_figure(german, german.settings.axes).layout.shapes if shape.type == "rect")
    inside = {s.id for s in german.solutions if band.y0 <= s.validation.balanced_accuracy <= band.y1}
    assert inside == {german.recommended.id, *(s.id for s in german.alike)} != set(german.by_id)


def test_reading_effort_and_thin_rules_count_against_a_set(german):
    plain = replace(german.recommended, id="plain", params={})

    def winner(gain, **train):
        score = replace(plain.validation, balanced_accuracy=plain.validation.balanced_accuracy + gain)
        rival = replace(plain, id="rival", validation=score, train=replace(plain.train, **train))
        return replace(german, solutions=[plain, rival]).recommended.id

    assert winner(0.02) == "rival"
    assert winner(0.02, conditions_checked=plain.train.micro_crep + 5) == "plain"
    assert winner(0.02, rules=60) == "plain"
    assert winner(0.2, rows_decided=[797, 3]) == "plain"


def test_a_set_does_not_win_by_a_score_that_only_its_folds_sets_reach(german):
    def scoring(name, own, folds):
        model = german.recommended
        train, validation = (
            replace(model.train, balanced_accuracy=own),
            replace(model.validation, balanced_accuracy=folds),
        )
        return replace(model, id=name, params={}, train=train, validation=validation)

    def winner(own, folds, settings=german.settings):
        solutions = [scoring("plain", 0.72, 0.7), scoring("rival", own, folds)]
        return replace(german, settings=settings, solutions=solutions).recommended.id

    assert winner(0.69, 0.85) == winner(0.9, 0.6) == "plain"
    assert winner(0.71, 0.85) == "rival"
    # With one validation part, the score is the set's own.
    assert winner(0.69, 0.85, replace(german.settings, careful=False)) == "rival"
    older = {name: value for name, value in json.loads(german.settings.to_json()).items() if name != "own_score_counts"}
    assert winner(0.69, 0.85, Settings.from_json(json.dumps(older))) == "rival"
    assert winner(0.69, 0.85, Settings.from_json(german.settings.to_json())) == "plain"


def test_finding_the_rule_of_an_unordered_set_is_counted():
    X = pd.DataFrame({"a": [1, 0, 0, 0], "b": [0, 1, 1, 0], "c": [0, 0, 1, 0]})
    rules = rulefront.RuleSet.from_text("IF a > 0 THEN x\nIF b > 0 AND c > 0 THEN y\nIF b > 0 THEN x\nELSE y")
    metrics = evaluate(rules, X, list("xxyy"))
    assert (metrics.micro_crep, metrics.conditions_checked) == ((1 + 1 + 2 + 4) / 4, (1 + 4 + 3 + 4) / 4)


def test_test_rows_change_the_quote_and_no_choice():
    first, second = (
        compare(GERMAN[:700], methods=["cart", "frontier"], trials=6, test=test)
        for test in (GERMAN[700:], GERMAN[700:].assign(**{"class": GERMAN["class"][700:].to_numpy()[::-1]}))
    )
    assert (first.recommended.id, first.margin) == (second.recommended.id, second.margin)
    assert first.estimate.score > second.estimate.score


def test_cross_validated_figures_are_not_the_training_rows(german):
    assert german.settings.careful and german.settings.trials == 20
    for solution in german.solutions:
        figures = solution.validation
        assert figures.precisions is figures.class_counts is figures.rows_decided is None and figures.rows == 800
    assert any(s.validation.fidelity != s.train.fidelity for s in german.by_method["cart"])


@pytest.mark.parametrize("without", [[], ["client_no"], ["client_no", "spend"]])
def test_knowing_the_customer_earns_nothing(without):
    result = compare(customers().drop(columns=without), methods=["cart", "j48graft"], trials=6)
    assert max(s.validation.balanced_accuracy for s in result.solutions) < 0.68
    assert result.estimate.low < 0.5 and any("no better than answering" in notice for notice in result.notices)
    assert not any("client_no" in s.text for s in result.solutions)
    assert result.recommended.test.design_effect > 5
    fooled = compare(customers().drop(columns=without), methods=["cart"], trials=6, group=False)
    assert max(s.validation.balanced_accuracy for s in fooled.solutions) > 0.75


def test_the_design_effect_is_the_group_size_for_copies_and_one_for_chance():
    random, groups = np.random.default_rng(0), np.arange(500).repeat(6)
    y, right = groups % 2, random.random(500) < 0.7
    assert design_effect(right[groups], y, groups) == pytest.approx(6, rel=0.01)
    assert design_effect(random.random(3000) < 0.7, y, groups) < 1.15


def test_with_a_time_column_a_pattern_that_has_turned_is_not_believed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"applied": pd.date_range("2020", periods=1000), "x": random.random(1000)})
    frame["y"] = (frame["x"] > 0.5) ^ (frame.index >= 800)
    frame = frame.sample(frac=1, random_state=0)
    shuffled, timed = (compare(frame, methods=["cart"], trials=3, time=time) for time in (None, "applied"))
    assert any('"applied"' in notice and "time column" in notice for notice in shuffled.notices)
    assert shuffled.recommended.test.balanced_accuracy > 0.7 and timed.recommended.test.balanced_accuracy < 0.1
    assert "(2022-03-11 to 2022-09-26) are kept for testing" in timed.basis.division
    assert timed.estimate.low < 0.1 and any("On the test rows" in notice for notice in timed.notices)
    assert any("beyond chance" in notice for notice in timed.cautions)
    with pytest.raises(InputError, match='No row of "new" is early enough'):
        compare(frame.assign(y=np.where(frame.index > 950, "new", frame["y"])), time="applied")


def test_mistyped_labels_are_named_and_cost_nothing():
    typed = GERMAN.astype({"class": str})
    typed.loc[[5, 50, 500], "class"] = "godo"
    with pytest.warns(UserWarning, match='"godo" .3 rows, perhaps a slip for "good"'):
        result = compare(typed, methods=["cart"], trials=4)
    assert result.recommended.text == compare(typed.drop([5, 50, 500]), methods=["cart"], trials=4).recommended.text
    in_test_file = compare(GERMAN[600:], methods=["cart"], trials=2, test=typed[:600])
    assert in_test_file.recommended.test.rows == 597 and "godo" in " ".join(in_test_file.notices)


def test_leaks_and_seen_test_rows_reach_the_library_and_the_report():
    frame = GERMAN.assign(closed=(GERMAN["class"] == "bad") ^ (GERMAN.index % 25 == 0))
    with pytest.warns(UserWarning) as caught:
        result = compare(frame[:800], "class", methods=["cart"], trials=2, test=frame[700:])
    for said in (" ".join(result.notices), " ".join(str(each.message) for each in caught), rulefront.report(result)):
        assert "alone predicts" in said and "100 of the 300 test rows are also training rows" in said


def test_a_policy_that_loses_more_than_one_answer_for_all_is_told_so():
    result = compare(GERMAN, methods=["cart"], trials=3, costs=Costs("bad", 5))
    assert result.estimate.low < result.estimate.score < result.estimate.high < 1
    result = result.with_rules('IF age > 70 THEN "bad" ELSE "good"')
    assert "no better than answering &#34;bad&#34; for every row (0.700)" in rulefront.report(result, result.own)


def test_the_users_model_is_scored_only_on_a_test_file():
    X, y = GERMAN.select_dtypes("number"), GERMAN["class"]
    frame, model = X.assign(y=y), RandomForestClassifier(10, random_state=0).fit(X[:700], y[:700])
    alone, tested = (
        compare(frame[:700], methods=["fbt"], trials=2, ensemble=model, test=t) for t in (None, frame[700:])
    )
    assert "your model" not in " ".join(headline(alone)) and alone.headline_data()["ensemble"]["validation"] is None
    assert f"{balanced_accuracy_score(y[700:], model.predict(X[700:])):.1%} for your model" in " ".join(
        headline(tested)
    )
    assert tested.estimate.score == tested.recommended.test.balanced_accuracy
    assert [shape.type for shape in front_figure(tested, tested.settings.axes).layout.shapes] == ["rect"]


def test_limits_narrow_the_recommendation(german):
    assert german.narrowed(Limits(max_rules=1)).recommended is None
    assert (
        german.narrowed(Limits("bad", max_flagged=0.45)).recommended.to_data(Costs("bad", 1))["train"]["flagged"]
        <= 0.45
    )


def test_the_paper_preset_keeps_one_split_and_the_alpha_rule():
    result = compare(pd.concat([GERMAN[:200]] * 2), methods=["cart", "c45"], trials=4, preset="paper")
    assert not result.settings.careful and result.context.problem.dataset.groups is None
    assert result.recommended is result.picks()[0]


def test_a_stored_run_and_its_file_give_the_same_headline():
    store, table = Store(), rulefront.Table.from_frame(customers())
    run = work(store, create_comparison(store, table, Settings(methods=("cart", "fbt"), trials=3)), LocalExecutor(1))
    expected = json.dumps(compare(table, methods=["cart", "fbt"], trials=3).headline_data(), sort_keys=True)
    for run_id in (run.id, unpack_run(store, pack_run(store, run.id))):
        assert json.dumps(load_comparison(store, run_id).headline_data(), sort_keys=True) == expected


def test_a_test_file_of_known_customers_stays_out_of_the_estimate():
    frame = customers()
    result = compare(frame[frame.index % 5 > 0], methods=["cart"], trials=6, test=frame[::5])
    assert result.estimate.parts == ("validation",) and result.estimate.low < 0.5
    assert 'share their "client_no"' in " ".join(result.notices)


def test_the_expected_cost_follows_the_test_files_class_shares():
    old, new = GERMAN[:600], GERMAN[600:]
    even = pd.concat([old[old["class"] == "bad"], old[old["class"] == "good"][:80]])
    result = compare(even, methods=["cart", "fbt"], trials=4, test=new, costs=Costs("bad", 5))
    stake = 5 * (new["class"] == "bad").mean() + (new["class"] == "good").mean()
    assert result.settings.axes.terms(result.typical(result.recommended)).stakes.sum() == pytest.approx(stake)
    assert result.estimate.low < result.settings.axes.shown(result.recommended.test) < result.estimate.high


def test_renaming_the_classes_changes_no_comparison():
    table = read_table("german")
    renamed = table.frame.assign(**{table.target: table.y.astype(str).map({"good": "accept", "bad": "reject"})})
    first, second = (compare(frame, methods=["cart", "c45"], trials=3) for frame in (table.frame, renamed))
    assert [s.validation.balanced_accuracy for s in first.solutions] == pytest.approx(
        [s.validation.balanced_accuracy for s in second.solutions]
    )
