"""A run's progress as bars on standard error."""

import sys
from contextlib import ExitStack

from tqdm import tqdm

from rulefront.runs.store import Run

# In a log file every redraw stays, so there are few.
_SECONDS_BETWEEN_LOGGED_REDRAWS = 10


class ProgressBars(ExitStack):
    """On a terminal, a bar for each step of a comparison. Otherwise, and for a benchmark, one bar for all."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: dict[str, tqdm] = {}
        self._told = {""}

    def show(self, run: Run) -> None:
        counts = {step.name: (step.done, step.total) for step in run.steps}
        if run.kind == "benchmark" or not sys.stderr.isatty():
            counts = {run.kind: (sum(step.done for step in run.steps), sum(step.total for step in run.steps))}
        for name, (done, total) in counts.items():
            if name not in self._bars:
                interval = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOGGED_REDRAWS
                unit = "fold" if run.kind == "benchmark" else "trial"
                bar = tqdm(
                    desc=name.ljust(10),
                    total=total,
                    initial=done,
                    unit=unit,
                    mininterval=interval,
                    miniters=0,
                    smoothing=0,
                )
                self._bars[name] = self.enter_context(bar)
            bar = self._bars[name]
            if (bar.n, bar.total) != (done, total):
                bar.total = total
                bar.update(done - bar.n)
        running = [f"{step.name}: {step.message}" for step in run.steps if step.message and step.state == "running"]
        for message in [run.message, *running] if run.active else ():
            if message not in self._told:
                self._told.add(message)
                tqdm.write(message, file=sys.stderr)
