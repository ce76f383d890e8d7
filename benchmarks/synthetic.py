"""Large tables for the benchmarks of scale."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification


def synthetic_table(rows: int, columns: int = 20, classes: int = 2) -> tuple[pd.DataFrame, np.ndarray]:
    """A fifth of the columns are categories. Ten columns tell the class; 2% of cells are gaps, 10% of labels noise."""
    shares = [0.7] if classes == 2 else None
    cells, y = make_classification(
        rows, columns, n_informative=10, n_classes=classes, flip_y=0.1, weights=shares, random_state=0
    )
    X = pd.DataFrame(cells.round(4)).add_prefix("x").mask(np.random.default_rng(0).random(cells.shape) < 0.02)
    return X.assign(**{name: pd.qcut(X[name], 6, labels=list("abcdef")) for name in X.columns[: columns // 5]}), y
