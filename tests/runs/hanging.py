"""`python hanging.py RUN...` carries runs out with a CART that never returns from its third fit in a process."""

import ctypes
import itertools
import sys

from rulefront import compare, read_table
from rulefront.learners.registry import learner_class
from rulefront.runs.executors import LocalExecutor
from rulefront.runs.store import Store
from rulefront.runs.worker import work

cart, fits = learner_class("cart"), itertools.count(1)
real_fit = cart.fit_prepared


def fit(self, training):
    if next(fits) == 3:
        # As in a compiled loop, the interpreter's lock stays held.
        ctypes.PyDLL(None).sleep(600)
    return real_fit(self, training)


if __name__ == "__main__":
    # Loading the kernels would take longer than the test's limit for a trial.
    compare(read_table("heart"), methods=["cart", "one_r"], trials=3)
    cart.fit_prepared = fit
    executors = [LocalExecutor(2, fork=True) for _ in sys.argv[1:]]
    for run_id, executor in zip(sys.argv[1:], executors, strict=True):
        work(Store(), run_id, executor)
