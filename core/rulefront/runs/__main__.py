"""What `queue.advance` starts: `python -m rulefront.runs HOME RUN`."""

import sys
from pathlib import Path

from rulefront.runs.executors import LocalExecutor
from rulefront.runs.store import Store
from rulefront.runs.worker import work

if __name__ == "__main__":
    executor = LocalExecutor(fork=sys.platform == "linux")
    work(Store(Path(sys.argv[1])), sys.argv[2], executor)
