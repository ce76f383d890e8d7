"""Kernels do not check their indices, so one that overruns an array would go unseen in the other tests."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import rulefront


def kernels_in_the_source():
    package = Path(rulefront.__file__).parent
    return {
        ".".join([*path.relative_to(package.parent).with_suffix("").parts, name])
        for path in package.rglob("*.py")
        for name in re.findall(r"@kernel\s+def (\w+)", path.read_text(encoding="utf-8"))
    }


def test_every_kernel_stays_within_its_arrays(tmp_path):
    # numba's cache does not key on the checks: a shared one would supply unchecked kernels, or keep the slow ones.
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "0"}
    command = [sys.executable, "-Wignore", "-m", "tests.kernel_pass"]
    done = subprocess.run(
        command, env=os.environ | settings, cwd=Path(__file__).parents[1], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["overrun_is_caught"]
    assert set(found["ran"]) == kernels_in_the_source() != set()
