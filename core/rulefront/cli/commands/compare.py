"""`rulefront compare`: each method's front, as a stored run."""

from argparse import Namespace
from contextlib import closing

from rulefront.cli.running import carry_out, new_comparison
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.store import Store


def main(arguments: Namespace) -> int:
    with closing(LocalExecutor(arguments.workers, fork=arguments.forks)) as executor:
        store = Store()
        return carry_out(store, new_comparison(store, arguments), executor, arguments)
