"""How a rule set treats the groups of a column, which it need not have been trained on."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.labels import Label, as_text
from rulefront.data.table import Table
from rulefront.errors import InputError, listing
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import position_of
from rulefront.metrics.evaluation import suited_to, weighed_rows
from rulefront.metrics.judged import JudgedAmounts
from rulefront.metrics.rates import Rates
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.ruleset import RuleSet
from rulefront.search.context import Context

MOST_GROUPS = 30
_RATES = ("flagged", "recall", "precision", "false_alarms", "errors")
_MOST_NUMBERS_AS_GROUPS = 6


def group_rates(
    rules: RuleSet, X: Any, y: Any, groups: Any, positive: Label | None = None, sample_weight: Any = None
) -> pd.DataFrame:
    """A row for each group: its size, the share truly `positive`, the share flagged so, and the error rates.

    `groups` has a value for each row. Numbers are cut at their quartiles. Rules that give amounts need no `positive`;
    their columns are `rows`, `mean_given`, `mean_true`, `mae` and `within_range`.

    >>> rules, X = RuleSet.from_text("IF age > 40 THEN good ELSE bad"), pd.DataFrame({"age": [30, 50, 50, 60]})
    >>> group_rates(rules, X, ["bad", "good"] * 2, ["north", "north", "south", "south"], "bad")["flagged"].to_dict()
    {'north': 0.5, 'south': 0.0}
    """
    rules = suited_to(rules, y)
    rows = weighed_rows([rules], X, y, sample_weight, None)
    return group_rates_on(rules, rows, banded(pd.Series(groups)), _position(positive, rows))


def _position(positive: Label | None, rows: LabelledRows) -> int:
    if rows.amounts is not None:
        return 0
    if positive is None:
        raise InputError(f"Name the class of interest as `positive`: one of {listing(rows.classes)}.")
    return position_of(positive, rows.classes)


def banded(values: pd.Series) -> pd.Series:
    """The groups as ordered categories of text, gaps and the rarest of many values included."""
    values = values.reset_index(drop=True)
    if values.dtype.kind in "iuf" and values.nunique() > _MOST_NUMBERS_AS_GROUPS:
        cuts = np.unique(values.quantile([0.25, 0.5, 0.75], interpolation="lower"))
        texts = [as_text(cut) for cut in cuts]
        names = [f"up to {texts[0]}", *(f"over {a}, up to {b}" for a, b in pairwise(texts)), f"over {texts[-1]}"]
        groups = pd.cut(values, [-np.inf, *cuts, np.inf], labels=names)
    else:
        texts_of_rows = values.astype(object).map(as_text, na_action="ignore")
        common = sorted(texts_of_rows.value_counts().index[:MOST_GROUPS])
        groups = texts_of_rows.where(texts_of_rows.isin(common) | values.isna(), "(all others)")
        groups = groups.astype(pd.CategoricalDtype(list(dict.fromkeys([*common, "(all others)"]))))
    return groups.cat.set_categories(list(dict.fromkeys([*groups.cat.categories, "(missing)"]))).fillna("(missing)")


def group_rates_on(ruleset: RuleSet, rows: LabelledRows, groups: pd.Series, positive: int) -> pd.DataFrame:
    if len(groups) != len(rows):
        raise InputError(f"There are {len(rows)} rows and {len(groups)} group values; each row needs one.")
    if rows.amounts is not None:
        return _amounts_by_group(JudgedAmounts(ruleset, rows), groups)
    predicted, codes, found = rows.decide(ruleset)[1], groups.cat.codes.to_numpy(), {}
    for code in np.unique(codes):
        members = codes == code
        features, worth = rows.features.only(()).take(members), rows.worth.take(members)
        own = LabelledRows(features, rows.y[members], rows.classes, worth=worth)
        rates = Rates.of(Confusions.of_answers(own, predicted[members]), positive)
        size = {"rows": int(members.sum()), "truly_positive": rates.prevalence.value}
        if rows.groups is not None:
            size["design_effect"] = rows.design_effect(predicted == positive, members)
        found[groups.cat.categories[code]] = size | rates.values(*_RATES)
    return pd.DataFrame.from_dict(found, orient="index").rename_axis("group")


def _amounts_by_group(judged: JudgedAmounts, groups: pd.Series) -> pd.DataFrame:
    given, truth, shares = judged.answers, judged.rows.true_amounts, judged.rows.shares
    codes, group, sizes = np.unique(groups.cat.codes.to_numpy(), return_inverse=True, return_counts=True)
    by_row = {"mean_given": given, "mean_true": truth, "mae": np.abs(given - truth), "within_range": judged.within}
    weights = pd.Series(np.bincount(group, shares))
    means = {name: (np.bincount(group, shares * values) / weights).to_numpy() for name, values in by_row.items()}
    return pd.DataFrame({"rows": sizes, **means}, index=groups.cat.categories[codes]).rename_axis("group")


def group_columns(table: Table) -> list[str]:
    """The columns that can make groups; those that were kept out of training come first."""
    return [*table.schema.named("ignored"), *table.schema.named("feature")]


def rates_in_run(
    ruleset: RuleSet, context: Context, part: str, column: str, positive: Label | None = None
) -> pd.DataFrame:
    """Bands are cut on the whole table, so that they are the same for every part."""
    groups, rows = (
        banded(context.table.frame[column]).iloc[context.problem.row_numbers[part]],
        context.problem.parts[part],
    )
    return group_rates_on(ruleset, rows, groups, _position(positive, rows))
