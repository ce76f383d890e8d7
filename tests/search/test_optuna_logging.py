import subprocess
import sys

PROGRAM = """
import optuna
import rulefront
from rulefront.learners.declaration import Real
from rulefront.search.sampling import Sampler

for _, tell in Sampler({"x": Real(0, 1)}, trials=3, seed=0, objectives=2):
    tell([0, 1])
assert optuna.logging.get_verbosity() == optuna.logging.INFO
optuna.create_study(study_name="the caller's own")
"""


def test_a_search_is_silent_and_leaves_the_callers_logging_alone():
    (line,) = subprocess.run(
        [sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True
    ).stderr.splitlines()
    assert "the caller's own" in line
