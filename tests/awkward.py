"""A table whose names, values and classes would be markup or formulas if they were not kept as text."""

import numpy as np
import pandas as pd

from rulefront.data.table import Table

AWKWARD_TEXTS = ["<b>x</b>", "a\"b'c", ">=7", "$x$", "=1+1"]
AWKWARD_RULES = """IF `<b>x</b>` IN {">=7", "$x$", "a\\"b'c"} AND `$x$` > 0.2 THEN "<b>x</b>" ELSE "=1+1" """


def awkward_table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.choice(AWKWARD_TEXTS, 300) for name in ("<b>x</b>", "=1+1")})
    frame["$x$"] = np.where(random.random(300) < 0.1, np.nan, random.random(300))
    hit = frame["<b>x</b>"].isin([">=7", "$x$"]) ^ (random.random(300) < 0.15)
    frame[">=7"] = np.where(hit, "<b>x</b>", "=1+1")
    return Table.from_frame(frame, name="<b>x</b> table", ignore=["=1+1"])
