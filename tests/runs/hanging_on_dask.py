"""The `dask` command, with a CART that never returns. Each process that it starts imports this again."""

import ctypes

from dask.__main__ import main

from rulefront import compare, read_table
from rulefront.learners.registry import learner_class

if __name__ == "__main__":
    main()
else:
    # Loading the kernels would take longer than the test's limit for a trial.
    compare(read_table("heart"), methods=["one_r"], trials=1)
    # As in a compiled loop, the interpreter's lock stays held.
    learner_class("cart").fit_prepared = lambda self, training: ctypes.PyDLL(None).sleep(600)
