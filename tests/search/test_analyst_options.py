import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score

from rulefront import Costs, InputError, Limits, compare, evaluate, learner, read_table
from tests.tables import mixed_table

GERMAN = read_table("german")


def part_of(result, part):
    context = result.context
    rows = context.problem.row_numbers[part]
    return context.table.X.iloc[rows], context.table.y.iloc[rows]


def test_costs_drive_the_weights_the_front_and_the_pick():
    costs = Costs("BAD", 8, 1)
    result = compare(GERMAN, methods=["cart"], trials=20, costs=costs)
    front = [costs.per_row(s.validation.confusion, s.validation.classes) for s in result.front("cart")]
    cheapest = min(s.to_data(costs)["validation"]["cost"] for s in result.solutions if s.train.rules > 1)
    assert front == sorted(front, reverse=True) and front[-1] == cheapest
    assert result.pick("cart", alpha=1e6) is result.front("cart")[-1]
    pick = result.pick("cart")
    alone = learner("cart", class_weight={"bad": 8, "good": 1}, **pick.params).fit(*part_of(result, "train"))
    assert alone.ruleset_ == pick.ruleset
    with pytest.raises(InputError, match='Did you mean "bad"'):
        compare(GERMAN, costs=Costs("badd", 5))


def test_limits_narrow_the_front_and_the_pick():
    result = compare(GERMAN, methods=["cart"], trials=30)
    narrowed = result.narrowed(Limits("bad", min_precision=0.45, max_flagged=0.5, max_rules=12))
    figures = {s.id: s.validation.to_data(Costs("bad", 1)) for s in result.solutions}
    expected = {i for i, f in figures.items() if f["precision"] >= 0.45 and f["flagged"] <= 0.5 and f["rules"] <= 12}
    assert set() < expected == set(narrowed.by_id) < set(figures)
    assert narrowed.pick("cart").id in expected
    assert result.narrowed(Limits("bad", min_recall=1, min_precision=1)).pick("cart") is None


def test_own_rules_are_measured_on_the_same_rows():
    result = compare(read_table("german", ignore=["age"]), methods=["cart"], trials=2)
    (own,) = result.with_rules("if DURATION <= 12 and housing = OWN then Good else bad", "Policy").own
    assert own.text == 'IF duration <= 12 AND housing = "own" THEN "good"\nELSE "bad"'
    assert own.test.confusion == evaluate(own.ruleset, *part_of(result, "test")).confusion
    for text, cause in [("IF age > 3 THEN good ELSE bad", "kept out"), ("ELSE goood", 'Did you mean "good"')]:
        with pytest.raises(InputError, match=cause):
            result.with_rules(text)


def test_a_fitted_model_is_the_one_explained_and_a_test_file_the_one_tested_on():
    (X, y), (new, new_y) = mixed_table(noise=0.2), mixed_table(seed=1, rows=90)
    columns = ["age", "net income", "owner"]
    frame, test = X[columns].assign(label=y), new[columns].assign(label=new_y)
    model = RandomForestClassifier(10, max_depth=4, random_state=0).fit(X[columns], y)
    with pytest.warns(UserWarning, match="may have been trained on"):
        compare(frame, methods=["fbt"], trials=2, ensemble=model)
    result = compare(frame, methods=["fbt", "cart"], trials=4, ensemble=model, test=test[test.columns[::-1]])
    for solution in result.solutions:
        assert (solution.train.rows, solution.test.rows) == (300, 90)
        assert solution.test.accuracy == accuracy_score(new_y, solution.ruleset.predict(new))
        assert solution.test.fidelity == accuracy_score(model.predict(new[columns]), solution.ruleset.predict(new))
    with pytest.raises(InputError, match='lack the column "age"'):
        compare(frame, test=test.drop(columns="age"))


def test_an_identifier_in_a_frame_is_left_out_with_a_warning():
    frame = GERMAN.frame.assign(customer=[f"C{row}" for row in range(1000)])
    with pytest.warns(UserWarning, match='Identifiers.*"customer"'):
        result = compare(frame, "class", methods=["cart"], trials=3, ignore="age")
    offered = result.context.problem.dataset.features.positions
    assert set(frame) - set(offered) == {"customer", "age", "class"}


def test_booleans_in_the_test_rows_may_be_spelled_out():
    X, _ = mixed_table()
    frame = X.assign(label=X["owner"].map({True: "a", False: "b"}))
    result = compare(frame, methods=["cart"], trials=2, test=frame.assign(owner=X["owner"].astype(str)))
    assert result.pick("cart").test.accuracy == 1
