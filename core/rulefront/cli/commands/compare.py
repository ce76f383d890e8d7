"""`rulefront compare`: each method's front, as a stored run."""

from argparse import Namespace

from rulefront.cli.running import carry_out, new_comparison
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.store import Store


def main(arguments: Namespace) -> int:
    store = Store()
    return carry_out(store, new_comparison(store, arguments), LocalExecutor(arguments.workers), arguments)
