"""What `worker.launch` starts: `python -m rulefront.runs HOME RUN`."""

import sys
from pathlib import Path

from rulefront.runs.executors import warm_up

if __name__ == "__main__":
    warm_up()

    from rulefront.runs.store import Store
    from rulefront.runs.worker import work

    work(Store(Path(sys.argv[1])), sys.argv[2])
