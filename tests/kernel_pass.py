"""Run every kernel, and print as JSON which of them ran. `test_kernel_bounds.py` starts this with bounds checks on.

Learners are imported late, after `kernel` has been replaced.
"""

import ast
import inspect
import json

import numpy as np
from numba import types
from numba.extending import intrinsic

from rulefront import kernels

NAMES = []
RAN = np.zeros(1000, np.int64)
plain_kernel = kernels.kernel


@intrinsic
def mark(_typing, address):
    def generate(context, builder, _signature, args):
        builder.store(context.get_constant(types.int64, 1), builder.inttoptr(args[0], args[0].type.as_pointer()))

    return types.void(types.int64), generate


def marking_kernel(function):
    """A kernel that begins by setting its place in RAN. That it was compiled would not show that it was called."""
    source = ast.parse(inspect.getsource(function))
    definition = source.body[0]
    definition.decorator_list.clear()
    definition.body[:0] = ast.parse(f"mark_as_run({RAN[len(NAMES) :].ctypes.data})").body
    ast.increment_lineno(source, function.__code__.co_firstlineno - 1)
    NAMES.append(f"{function.__module__}.{function.__name__}")
    function.__globals__["mark_as_run"] = mark
    exec(compile(source, inspect.getfile(function), "exec"), function.__globals__)
    return plain_kernel(function.__globals__[function.__name__])


def fit_everything():
    from sklearn.ensemble import RandomForestClassifier
    from xgboost import XGBClassifier

    from rulefront import METHODS, compare, learner
    from rulefront.learners.frontier import candidates
    from rulefront.learners.registry import learner_class
    from tests.tables import mixed_table

    # Unoptimised code is slow, so Frontier's search is kept small.
    candidates._MOST_TESTS = 12
    settings = {"frontier": {"max_depth": 4, "overlap": True, "smoothing": 50, "max_rules": 5, "rule_penalty": 0.001}}
    # Classes that fill their last word exactly or barely begin it, a class of one row, and columns with nothing to cut.
    X, _ = mixed_table(rows=130)
    awkward = X.assign(empty=np.nan, same="one"), np.repeat(["a", "b", "c"], [64, 65, 1])
    for X, y in (mixed_table(noise=0.3), mixed_table(classes=4, noise=0.3), awkward):
        for method in METHODS:
            params = settings.get(method, {})
            if learner_class(method).method.base == "ensemble":
                params = {"ensemble": RandomForestClassifier(8, max_depth=4), **params}
            learner(method, **params).fit(X, y).predict(X)
        # A fitted XGBoost is searched for a number that it took for a gap.
        numbers = X[["age", "noise"]].round()
        model = XGBClassifier(n_estimators=3, n_jobs=1).fit(numbers, np.unique(y, return_inverse=True)[1])
        learner("intrees", ensemble=model).fit(numbers, y)
    X, y = mixed_table(noise=0.3)
    aged = X[["age"]].assign(y=y)
    compare(aged, "y", ["frontier"], 3, careful=False, positive=np.asarray(y)[0], monotone={"age": "up"})


def overrun_is_caught():
    from rulefront.learners.one_r import _leads

    try:
        _leads(2, 1.0, 0, 1.0, np.ones(3)[:2])
    except IndexError:
        return True
    return False


if __name__ == "__main__":
    kernels.kernel = marking_kernel
    fit_everything()
    ran = [name for name, flag in zip(NAMES, RAN, strict=False) if flag]
    print(json.dumps({"ran": ran, "overrun_is_caught": overrun_is_caught()}))
