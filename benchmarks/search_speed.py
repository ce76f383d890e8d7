"""Whole commands, start-up included and kernels warm: `python -m benchmarks.search_speed [METHOD ...]`.

Times the study's five methods together or, if methods are named, a search of each alone on german.
Times are wall-clock, so run it on an idle computer with at least two cores.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.reference import SHARED
from benchmarks.yardstick import command_cost, yardstick_seconds
from rulefront.learners.registry import METHODS, STUDY_METHODS


def measured(*arguments: str, methods: Sequence[str] = STUDY_METHODS) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as home:
        return command_cost(Path(home), *arguments, "--methods", ",".join(methods))


def each_alone(methods: Sequence[str], yardstick: float) -> None:
    measured("compare", "heart", "--trials", "5", methods=methods)
    print(f"50 trials on german, the tuning of an ensemble included. One yardstick is {yardstick:.2f} s.")
    for method in methods:
        seconds, memory = measured("compare", str(SHARED / "data" / "german.csv"), "--trials", "50", methods=[method])
        print(f"{method}: {seconds:.1f} s, {seconds / yardstick:.1f} yardsticks, {memory:.2f} GB", flush=True)


def study_together(yardstick: float) -> None:
    measured("compare", "heart", "--trials", "5")
    print(f"The five methods of the study, with default settings. One yardstick is {yardstick:.2f} s.")
    for name in ("german", "spambase"):
        seconds, memory = measured("compare", str(SHARED / "data" / f"{name}.csv"), "--workers", "2")
        print(f"compare {name}: {seconds:.1f} s, {seconds / yardstick:.1f} yardsticks, {memory:.2f} GB", flush=True)
    protocol = ("benchmark", "german", "heart", "--seeds", "1", "--folds", "10")
    one, two = (measured(*protocol, "--workers", workers)[0] for workers in "12")
    print(f"benchmark of 20 folds: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f} times the throughput")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("methods", nargs="*", metavar="METHOD")
    methods = parser.parse_args().methods
    if not set(methods) <= set(METHODS):
        parser.error(f"the methods are {', '.join(METHODS)}")
    if methods:
        each_alone(methods, yardstick_seconds())
    else:
        study_together(yardstick_seconds())


if __name__ == "__main__":
    main()
