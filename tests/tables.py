"""Seeded synthetic tables for tests."""

import numpy as np
import pandas as pd


def mixed_table(seed=0, rows=300, classes=2, gaps=0.1, noise=0.05):
    """Numbers, categories and Booleans with gaps, and labels that short rules can mostly tell."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(18, 80, rows).astype(float),
            "net income": random.lognormal(10, 0.5, rows).round(2),
            "colour": random.choice(["red", "green", "blue", "dark grey", "<5"], rows),
            "region": pd.Categorical(random.choice(["north", "south", "east"], rows)),
            "owner": random.random(rows) < 0.4,
            "noise": random.normal(size=rows),
        }
    )
    warm, old = X["colour"].isin(["red", "<5"]), X["age"] > 50
    level = (warm | (old & X["owner"])).astype(int) if classes == 2 else (2 * warm + old) % classes
    level = np.where(random.random(rows) < noise, random.integers(0, classes, rows), level)
    for column in ("age", "colour", "noise"):
        X[column] = X[column].mask(random.random(rows) < gaps)
    return X, pd.Series(np.array(["low", "high", "mid", "top"])[level], name="class")


CODES = {"age": (-9.0, 40.0, 999.0), "noise": (-1.0,)}


def with_code_cells(X):
    """`mixed_table`'s rows, with special codes below, among and above the numbers."""
    X = X.astype(dict.fromkeys(CODES, float))
    for name, codes in CODES.items():
        for at, code in enumerate(codes):
            X.loc[X.index[at :: 4 + len(codes)], name] = code
    return X


def priced_table(seed=0, rows=400, gaps=0.1, noise=8000):
    """`mixed_table`'s columns, and prices that rise with the age and the income."""
    X = mixed_table(seed, rows, gaps=gaps)[0]
    price = 100_000 + 60_000 * (X["age"] > 50) + 40_000 * X["colour"].isin(["red", "<5"]) + X["net income"]
    return X, pd.Series(price + np.random.default_rng(seed + 1000).normal(0, noise, rows), name="price").round(-1)
