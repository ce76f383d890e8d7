import json

import numpy as np
import pandas as pd

from rulefront.data.summary import summarize
from rulefront.data.table import Table


def test_warnings_in_a_table_sorted_by_class():
    random = np.random.default_rng(0)
    y = np.repeat([0, 1], [180, 20])
    columns = {
        "refund": y * 5 + random.random(200),
        "status": np.where(y, "closed", random.choice(["open", "new"], 200)),
        "filled": np.where(y, 1.0, np.nan),
        "noise": random.random(200),
        "hint": y + random.normal(size=200),
        "name": [f"n{index}" for index in range(200)],
        "same": 1,
        "void": np.nan,
        "class": y,
    }
    warnings = summarize(Table.from_frame(pd.DataFrame(columns), categorical=["name"])).warnings

    def named(phrase):
        return {name for warning in warnings if phrase in warning for name in warning.split('"')[1::2]} - {"class"}

    assert named("almost perfectly") == {"refund", "status"} and named("filled in") == {"filled"}
    assert (named("constant"), named("no values"), named("identifier")) == ({"same"}, {"void"}, {"name"})


def test_data_form():
    days = pd.to_datetime(["2024-03-01", "2024-01-01", None])
    frame = pd.DataFrame({"x": [1, None, 4], "void": np.nan, "day": days, "class": [7, 2, 7]})
    data = json.loads(json.dumps(summarize(Table.from_frame(frame)).to_data(), allow_nan=False))
    assert (data["rows"], data["classes"]) == (3, {"2": 1, "7": 2})
    assert data["columns"] == [
        {"name": "x", "kind": "numeric", "role": "feature", "missing": 1, "mean": 2.5, "min": 1, "max": 4},
        {"name": "void", "kind": "numeric", "role": "feature", "missing": 3, "mean": None, "min": None, "max": None},
        {"name": "day", "kind": "date", "role": "unused", "missing": 1, "min": "2024-01-01", "max": "2024-03-01"},
        {"name": "class", "kind": "categorical", "role": "target", "missing": 0, "values": ["2", "7"]},
    ]
