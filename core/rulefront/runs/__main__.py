"""What `queue.advance` starts: `python -m rulefront.runs HOME RUN`. Without those, it waits to read them."""

import json
import os
import sys
from pathlib import Path


def main(arguments: list[str]) -> None:
    # Pages come before training, and that includes the seconds that these imports take.
    if hasattr(os, "nice"):
        os.nice(10)
    from rulefront.kernels import load_compiler
    from rulefront.learners.registry import DEFAULT_METHODS, learner_class
    from rulefront.runs.executors import LocalExecutor
    from rulefront.runs.folder import log_path, private_opener
    from rulefront.runs.store import Store
    from rulefront.runs.worker import work

    load_compiler()
    for method in DEFAULT_METHODS:
        learner_class(method)
    if not (arguments := arguments or json.loads(sys.stdin.read() or "[]")):
        return
    home, run_id = Path(arguments[0]).resolve(), arguments[1]
    os.chdir(home)
    with open(log_path(home, run_id), "ab", opener=private_opener) as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    executor = LocalExecutor(fork=sys.platform == "linux")
    work(Store(home), run_id, executor, takes_turns=True)


if __name__ == "__main__":
    main(sys.argv[1:])
