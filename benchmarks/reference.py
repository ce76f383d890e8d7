"""The reference tables, and the set-up in which the reference implementations were measured."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from xgboost import XGBClassifier

SHARED = Path(os.environ.get("RULEFRONT_SHARED", Path(__file__).resolve().parents[2] / "shared"))
ORACLE_TABLES = ("heart", "german", "tic-tac-toe", "banknote", "bank-marketing", "spambase")
STUDY_TABLES = (*ORACLE_TABLES, "australian", "mammographic", "biodeg", "occupancy")


def table_facts() -> dict[str, Any]:
    if not (SHARED / "data").is_dir():
        sys.exit("This benchmark needs the reference data: set RULEFRONT_SHARED to its folder.")
    return json.loads((SHARED / "data" / "datasets.json").read_text())


def load_table(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Read with plain pandas: categories and labels as text."""
    facts = table_facts()[name]
    text = dict.fromkeys([*facts["categorical"], facts["target"]], str)
    frame = pd.read_csv(SHARED / "data" / f"{name}.csv", dtype=text, keep_default_na=False, na_values=[""])
    return frame.drop(columns=facts["target"]), frame[facts["target"]]


def reference_runs(method: str, base: str, setting: str = "default") -> dict[str, Any]:
    runs = json.loads((SHARED / "oracles" / "approximators.json").read_text())["runs"]
    return {r["dataset"]: r for r in runs if (r["method"], r["base"], r["setting"]) == (method, base, setting)}


def reference_split(name: str, one_hot: bool = True) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame, np.ndarray]:
    """Categories first, classes numbered by falling frequency, every fifth row for testing."""
    X, labels = load_table(name)
    text = X.select_dtypes(exclude="number")
    if one_hot and text.shape[1]:
        text = pd.get_dummies(text, dtype=int)
    X = pd.concat([text, X.select_dtypes("number")], axis=1)
    X.columns = X.columns.str.translate({ord("<"): "lt", ord("["): "lb", ord("]"): "rb"})
    order = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    y = labels.map({label: number for number, label in enumerate(order)}).to_numpy()
    test = np.arange(len(X)) % 5 == 4
    return X[~test], y[~test], X[test], y[test]


def xgb_50x3() -> XGBClassifier:
    return XGBClassifier(
        n_estimators=50,
        max_depth=3,
        learning_rate=0.3,
        tree_method="exact",
        base_score=0.5,
        n_jobs=1,
        random_state=0,
    )
