"""`rulefront compile`: every kernel, ahead of its first use."""

from argparse import Namespace

from tqdm import tqdm

from rulefront.cli.console import tell
from rulefront.learners.registry import METHODS
from rulefront.runs.compiling import compile_methods


def main(_arguments: Namespace) -> int:
    failed = False
    for method, reasons in tqdm(compile_methods(), "Compiling kernels", len(METHODS), unit="method"):
        tell(*(f"{method} failed: {reason}" for reason in reasons))
        failed |= bool(reasons)
    return int(failed)
