"""A task for a Dask worker, which has to import it by name."""

import ctypes

from rulefront.runs.task_process import allow


def hang():
    allow(1, "cart")
    # As in a compiled loop, the interpreter's lock stays held.
    ctypes.PyDLL(None).sleep(600)
