"""`rulefront compile`: every kernel, ahead of its first use."""

from argparse import Namespace
from warnings import catch_warnings

from tqdm import tqdm

from rulefront.cli.console import tell
from rulefront.data.labels import encode_labels
from rulefront.ensembles.models import default_ensemble
from rulefront.errors import TableWarning
from rulefront.learners.registry import METHODS, learner
from rulefront.reading.sheet import read_table
from rulefront.search.compare import compare


def main(_arguments: Namespace) -> int:
    failed = False
    for method in tqdm(METHODS, "Compiling kernels", unit="method"):
        # Two classes and many, numbers and categories: between them they reach every kernel.
        for sample in ("heart", "zoo"):
            with catch_warnings(action="ignore", category=TableWarning):
                reasons = compare(read_table(sample), methods=[method], trials=4, careful=False).failures.values()
            tell(*(f"{method} failed: {reason}" for reason in reasons))
            failed |= bool(reasons)
    _read_a_fitted_model()
    return int(failed)


def _read_a_fitted_model() -> None:
    """Only a user's own XGBoost is searched for a number that it took for a gap."""
    table = read_table("heart")
    X, y = table.X.select_dtypes("number"), encode_labels(table.y)[1]
    learner("intrees", ensemble=default_ensemble(0).fit(X, y)).fit(X, y)
