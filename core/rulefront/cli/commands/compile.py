"""`rulefront compile`: every kernel, ahead of its first use."""

from argparse import Namespace

from tqdm import tqdm

from rulefront.cli.console import tell
from rulefront.learners.registry import METHODS
from rulefront.reading.sheet import read_table
from rulefront.search.compare import compare


def main(_arguments: Namespace) -> int:
    failed = False
    for method in tqdm(METHODS, "Compiling kernels", unit="method"):
        # Two classes and many, numbers and categories: between them they reach every kernel.
        for sample in ("heart", "zoo"):
            reasons = compare(read_table(sample), methods=[method], trials=4).failures.values()
            tell(*(f"{method} failed: {reason}" for reason in reasons))
            failed |= bool(reasons)
    return int(failed)
