import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, TableWarning, learner, read_table
from rulefront.data.belonging import belonging
from rulefront.data.strays import stray_labels
from rulefront.data.summary import table_warnings
from rulefront.data.table import Table

RANDOM = np.random.default_rng(0)
OWNER = np.arange(150).repeat(4)
VISITS = pd.DataFrame(
    {
        "age": RANDOM.integers(18, 80, 150)[OWNER],
        "height": RANDOM.normal(170, 9, 150).round(2)[OWNER],
        "pulse": RANDOM.normal(70, 9, 600).round(3),
        "ill": RANDOM.choice(["no", "yes"], 600),
    }
)


def groups_of(frame, **roles):
    return belonging(Table.from_frame(frame).with_roles(**roles)).groups


def keeps_together(groups, owner):
    return groups is not None and pd.Series(groups).groupby(owner).nunique().max() == 1


@pytest.mark.parametrize(
    "name", ["customer_id", "patient", "MRN", "Subject ID", "accountNo", "id", "clinic_visitor_id"]
)
@pytest.mark.parametrize("spelled", [lambda n: n + 5000, lambda n: [f"P{each:04}" for each in n]])
def test_a_repeating_key_makes_the_groups_and_no_rule(name, spelled):
    frame = VISITS.assign(**{name: spelled(OWNER)}).sample(frac=1, random_state=0)
    for table in (Table.from_frame(frame, "ill"), read_table(frame.to_csv(index=False).encode(), "ill", name="t.csv")):
        assert table.schema.only("group") == name and name not in table.X and name in " ".join(table.notices)
        assert keeps_together(belonging(table).groups, OWNER[frame.index])
        assert Table.from_bytes(table.to_bytes()).schema == table.schema


@pytest.mark.parametrize(
    ("name", "values"), [("patient_age", 60), ("customer_type", 20), ("region_id", 40), ("customer", 3), ("loan", 200)]
)
def test_a_mere_category_or_amount_is_no_key(name, values):
    assert name in Table.from_frame(VISITS.assign(**{name: RANDOM.integers(0, values, 600)}), "ill").X


def test_the_user_overrules_the_guess():
    frame = VISITS.assign(patient=OWNER, ward=OWNER // 10)
    assert Table.from_frame(frame, "ill", ignore=["patient"]).schema.only("group") == "patient"
    assert "patient" in Table.from_frame(frame, "ill", categorical=["patient"]).X
    table = Table.from_frame(frame, "ill")
    by_ward, apart = table.with_roles(group="Ward"), table.with_roles(group=False)
    assert list(by_ward.X) == ["age", "height", "pulse"] and belonging(by_ward).groups.max() == 14
    assert "patient" not in apart.X and belonging(apart).groups is None
    with pytest.raises(InputError, match="must all be different"):
        table.with_roles(group="ill")


def test_copies_and_near_copies_stay_together_without_a_key():
    assert keeps_together(groups_of(VISITS), OWNER) and keeps_together(groups_of(VISITS.drop(columns="pulse")), OWNER)
    oversampled = read_table("german").frame.select_dtypes("category").drop_duplicates()[:150].iloc[OWNER]
    assert keeps_together(groups_of(oversampled), OWNER)


@pytest.mark.parametrize(("columns", "values", "rows"), [(3, 3, 500), (5, 4, 400), (10, 2, 300), (4, 6, 5000)])
def test_a_table_of_categories_repeats_by_nature(columns, values, rows):
    X = pd.DataFrame(RANDOM.integers(0, values, (rows, columns))).astype(str).add_prefix("c")
    assert X.duplicated().any() and groups_of(X.assign(y=X["c0"] == X["c1"])) is None


def test_answers_that_go_together_repeat_by_nature():
    assert groups_of(read_table("zoo").frame) is None


def test_dates_in_text_can_be_the_time():
    days = pd.date_range("2024-01-01", periods=600)[::-1]
    table = Table.from_frame(VISITS.assign(seen=days.strftime("%Y-%m-%d")), "ill").with_roles(time="seen")
    assert "seen" not in table.X and table.times.tolist() == list(range(600, 0, -1))
    with pytest.raises(InputError, match='must hold dates or numbers, not "spring"'):
        Table.from_frame(VISITS.assign(seen="spring"), "ill").with_roles(time="seen")


@pytest.mark.parametrize(
    ("label", "rows", "total", "stray"),
    [
        ("godo", 3, 150, True),
        ("goood", 8, 1000, True),
        ("bda", 2, 120, True),
        ("unknown", 3, 1000, True),
        ("godo", 10, 1000, True),
        ("?x", 3, 300, True),
        ("unknown", 4, 100, False),
        ("fatal", 8, 1000, False),
        ("food", 100, 1000, False),
    ],
)
def test_stray_labels(label, rows, total, stray):
    labels = pd.Series([label] * rows + ["good", "bad"] * ((total - rows) // 2))
    assert list(stray_labels(labels)) == [label] * stray


def test_a_rare_neighbour_on_a_scale_is_a_class():
    for scale in (
        ["stage 1", "stage 2", "stage 3"],
        ["type A", "type B", "type C"],
        ["I", "II", "III"],
        ["A", "AA", "AAA"],
        ["B", "A", "A-"],
        [1, 2, 3],
    ):
        assert not stray_labels(pd.Series(scale[:2] * 200 + scale[2:] * 7))


@pytest.mark.parametrize("seed", range(5))
def test_leaks_are_named_and_honest_columns_are_not(seed):
    random, frame = np.random.default_rng(seed), read_table("german").frame
    bad = (frame["class"] == "bad").to_numpy()
    leaks = {
        "written_off": np.where(random.random(1000) < 0.94, bad, ~bad),
        "days_late": np.where(bad, random.gamma(9, 10, 1000), random.gamma(1, 10, 1000)),
        "recovered": np.where(bad & (random.random(1000) < 0.5), random.random(1000), np.nan),
    }
    honest = {
        "sparse": np.where(random.random(1000) < 0.1 + 0.1 * bad, 1.0, np.nan),
        "hint": bad + random.normal(size=1000),
    }
    said = " ".join(table_warnings(Table.from_frame(frame.assign(**leaks, **honest), "class")))
    assert set(said.split('"')[1::2]) == {*leaks, "class"}


def test_a_slip_never_takes_the_place_of_a_rare_class():
    assert list(stray_labels(pd.Series(["no"] * 990 + ["No "] * 6 + ["yes"] * 4))) == ["No "]


def test_a_rare_label_that_is_kept_is_named():
    frame = VISITS.assign(ill=["other"] * 7 + list(VISITS["ill"][7:]))
    assert '"other" (7 rows)' in " ".join(table_warnings(Table.from_frame(frame)))


def test_of_several_keys_the_one_that_holds_the_finest_makes_the_groups():
    crossing = VISITS.assign(patient_id=OWNER, device_id=np.arange(600) % 13)
    table = Table.from_frame(crossing, "ill")
    assert table.schema.only("group") == "patient_id" and keeps_together(belonging(table).groups, OWNER)
    assert '"patient_id" is both learned' in belonging(table.with_roles(group="device_id")).warnings[0]
    nested = Table.from_frame(VISITS.assign(account_id=OWNER, customer_id=OWNER // 3), "ill")
    assert nested.schema.only("group") == "customer_id" and not belonging(nested).warnings


@pytest.mark.parametrize(("name", "cases"), [("vessel_id", 25), ("acct", 60), ("account", 40)])
def test_a_vague_name_is_a_key_if_the_label_is_the_cases(name, cases):
    owner = np.arange(600) % cases
    frame = VISITS[["pulse"]].assign(**{name: owner + 700, "ill": RANDOM.choice(["no", "yes"], cases)[owner]})
    assert Table.from_frame(frame).schema.only("group") == name


def test_codes_that_fix_other_columns_are_a_key_under_any_name_and_counts_are_none():
    table = Table.from_frame(VISITS.assign(who=[f"w{each}" for each in OWNER], loan_num=np.arange(600) % 9 + 1), "ill")
    assert table.schema.only("group") == "who" and "loan_num" in table.X


def test_dates_and_long_codes_in_a_frame_are_told_as_in_a_file():
    days = pd.date_range("2024-01-01", periods=30).repeat(20)
    frame = VISITS.assign(seen=days.date, written=days.strftime("%Y-%m-%d"), patient_id=OWNER + 10**18)
    table = Table.from_frame(frame, "ill")
    assert (table.kinds["seen"], table.kinds["written"]) == ("date", "date") and belonging(table).groups.max() == 149


def test_a_learner_warns_of_leaks_keys_and_slips():
    frame = VISITS.assign(patient_id=OWNER, treated=VISITS["ill"])
    labels = frame.pop("ill").mask(frame.index < 2, "yse")
    with pytest.warns(TableWarning) as caught:
        learner("cart").fit(frame, labels)
    assert [str(each.message).split('"')[1] for each in caught] == ["treated", "yse", "patient_id"]
