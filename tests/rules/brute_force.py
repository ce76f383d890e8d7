"""An oracle for the constraints that shares nothing with their check: it asks a set about every row of a grid."""

from itertools import product

import numpy as np
import pandas as pd

from rulefront.rules.conditions import OneOf, Threshold


def values_to_try(rulesets, column, table):
    """Each threshold, its neighbours and a blank; or each category, one never seen and a blank."""
    conditions = [c for rules in rulesets for c in rules.conditions if c.column == column]
    if not pd.api.types.is_numeric_dtype(table[column]) or table[column].dtype == bool:
        named = {value for c in conditions if isinstance(c, OneOf) for value in c.values}
        return [*sorted(named | set(table[column].dropna().astype(str))), "never seen", None]
    cuts = {c.value for c in conditions if isinstance(c, Threshold)}
    cuts |= {float(value) for c in conditions if isinstance(c, OneOf) for value in c.values}
    for term in (rule.linear for rules in rulesets for rule in rules.rules):
        cuts |= set(np.linspace(term.low, term.high, 9)) if term and term.column == column else set()
    cuts = np.array(sorted(cuts) or [0.0])
    return [*sorted({*cuts, *(cuts[1:] / 2 + cuts[:-1] / 2), cuts[0] - 1, cuts[-1] + 1}), np.nan]


def every_row(rulesets, table):
    """The rows, and by column the values that they run through, the last column fastest."""
    columns = dict.fromkeys(column for rules in rulesets for column in rules.columns)
    values = {column: values_to_try(rulesets, column, table) for column in columns}
    places = np.indices([len(each) for each in values.values()]).reshape(len(values), -1) if values else []
    cells = {c: pd.Series(values[c]).to_numpy()[at] for c, at in zip(values, places, strict=True)}
    return pd.DataFrame(cells, index=None if values else [0]), values


def rows_in_grid(ruleset, table):
    return np.prod([float(len(values_to_try([ruleset], column, table))) for column in ruleset.columns])


def goes_against(ruleset, table, monotone, positive, codes=()):
    """The monotone columns along which some row gains or loses the class the wrong way."""
    rows, values = every_row([ruleset], table)
    flagged = (ruleset.with_schema(None).predict(rows) == positive).astype(int).reshape(list(map(len, values.values())))
    found = []
    for (axis, column), (name, way) in product(enumerate(values), monotone.items()):
        if column == name:
            numbers = [at for at, value in enumerate(values[column][:-1]) if value not in codes]
            found += [name] * bool(
                (np.diff(flagged.take(numbers, axis), axis=axis) == (1 if way == "down" else -1)).any()
            )
    return found


def overrules(ruleset, first, table):
    """Whether some row that a rule of the list `first` meets gets another class. Its Else does not count."""
    rows, _ = every_row([ruleset, first], table)
    met = first.deciding_rules(rows) < len(first)
    return bool((ruleset.with_schema(None).predict(rows)[met] != first.predict(rows)[met]).any())
