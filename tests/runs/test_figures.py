from dataclasses import dataclass, fields
from pathlib import Path

from rulefront.metrics.evaluation import Metrics, measure
from rulefront.runs import consistency, figures
from rulefront.runs.results import load_comparison
from rulefront.runs.run_file import unpack_run
from rulefront.runs.store import Store


def test_a_released_run_opens_after_a_figure_is_added(monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Later(Metrics):
        novelty: float | None

    monkeypatch.setattr(figures, "Metrics", Later)
    monkeypatch.setattr(figures, "_ABSENT", dict.fromkeys(field.name for field in fields(Later)))
    monkeypatch.setattr(consistency, "measure", lambda *given: Later(**vars(measure(*given)), novelty=0.5))
    store, released = Store(), Path(__file__).parents[1] / "fixtures" / "version-2" / "run.rulefront"
    solutions = load_comparison(store, unpack_run(store, released.read_bytes())).solutions
    assert len(solutions) == 30 and {solution.test.novelty for solution in solutions} == {None}
