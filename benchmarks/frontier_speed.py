"""Frontier's CPU time for a whole front: `python -m benchmarks.frontier_speed`."""

from functools import partial

from benchmarks.reference import load_table
from benchmarks.yardstick import cpu_seconds
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.models import default_ensemble, train_forest
from rulefront.learners.frontier import FrontierClassifier
from rulefront.learners.training import Training
from rulefront.learners.weights import ClassWeight
from rulefront.rules import regions
from rulefront.search.dataset import Dataset
from rulefront.validation.design import protocol_splits


def training_rows(table: str, class_weight: ClassWeight) -> Training:
    """One fold of the protocol, with the ensemble that a learner trains for itself."""
    dataset = Dataset.of(*load_table(table))
    rows = dataset.rows(protocol_splits(dataset.splitter, 0, 10)[0].train)
    training = Training(rows.features, rows.y, rows.classes, class_weight=class_weight)
    training.attach(train_forest(default_ensemble(0), rows.features, rows.y, training.weights, "whole", 0))
    return training


def whole_front(rows: Training, forest: Forest, finished: bool) -> int:
    """From nothing but the rows and the ensemble. `finished` also simplifies each point into a rule set."""
    for function in (regions.intersection, regions.hull, regions.region_of, regions._conditions):
        function.cache_clear()
    training = Training(rows.features, rows.y, rows.classes)
    training.attach(forest)
    points = FrontierClassifier().sweep(training, 50, "rules")
    for point in points:
        learner = FrontierClassifier(**point)
        (learner.fit_prepared if finished else learner.learn)(training)
    return len(points)


def main() -> None:
    print("| table | training rows | sets | search, s | with simplifying, s |\n|---|---|---|---|---|")
    for table in ("german", "adult"):
        rows = training_rows(table, "balanced")
        bare, finished = (cpu_seconds(partial(whole_front, rows, rows.forest, done), 21) for done in (False, True))
        print(f"| {table} | {len(rows)} | {whole_front(rows, rows.forest, False)} | {bare:.2f} | {finished:.2f} |")


if __name__ == "__main__":
    main()
