"""What `queue.advance` starts: `python -m rulefront.runs HOME RUN`."""

import os
import sys
from pathlib import Path


def main(home: str, run_id: str) -> None:
    # Pages come before training, and that includes the seconds that these imports take.
    if hasattr(os, "nice"):
        os.nice(10)
    from rulefront.runs.executors import LocalExecutor
    from rulefront.runs.store import Store
    from rulefront.runs.worker import work

    executor = LocalExecutor(fork=sys.platform == "linux")
    work(Store(Path(home)), run_id, executor, takes_turns=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
