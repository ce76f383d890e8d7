"""Frontier's parameters, and what it tells the reader about each tree."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rulefront.learners.base import Approximator
from rulefront.learners.declaration import SWITCH, Choice, Method, Real, Whole, parameter
from rulefront.learners.finishing import Draft, finish
from rulefront.learners.frontier.candidates import candidate_tests
from rulefront.learners.frontier.examples import Examples, examples_for, is_noisy
from rulefront.learners.frontier.leading import LeadingColumns
from rulefront.learners.frontier.overlap import Loosener
from rulefront.learners.frontier.search import MOST_RULES, Leaf, TreeSearch
from rulefront.learners.frontier.sweep import Point, front_points, steady_point
from rulefront.learners.frontier.table import BitTable, tabulate
from rulefront.learners.notes import on_time_limit
from rulefront.learners.training import Training
from rulefront.metrics.fronts import least_rows
from rulefront.rules.conditions import Condition

# By whether the ensemble labels the invented rows.
_SMOOTHING_IN_A_SEARCH = {True: 3000, False: 200}
_USUAL_CREP_PRICE = 0.02
_OVERLAP_NOTE = (
    "A row may meet several of these rules, but no row that they were learnt from meets two of different classes. So "
    "each rule can be read alone. If another row meets two that disagree, the first decides. CREP counts the "
    "rule that decides a row, and not the search for it."
)


def time_limit_parameter() -> Any:
    help = "After this long the search stops, and gives the best trees so far."
    return parameter(60.0, "Time limit in seconds", help, Real(0, 86_400), optional=True, in_form=True)


@dataclass(kw_only=True, repr=False, eq=False)
class FrontierClassifier(Approximator):
    """The tree of least class-weighted error + `crep_penalty` * CREP + `rule_penalty` * rules that a search finds.

    Up to depth 3 the search is exact for its candidate tests. With `overlap`, an unordered set takes the tree's place
    if its sum is lower. `notes_` says what holds for the fitted set.
    """

    method = Method(
        name="frontier",
        title="Frontier",
        description="Small trees and rule sets chosen for accuracy and reading effort together, all from one search.",
        family="Ensemble approximators",
        space={"crep_penalty": Real(0.0005, 0.3, log=True), "rule_penalty": Real(0.0005, 0.1, log=True)},
        paper_space={"taught": Choice((False,)), "min_rows": Choice((1,))},
        base="ensemble",
    )

    crep_penalty: float = parameter(
        0.018, "Price of reading", "The share of errors that one more condition read per row must save.", Real(0, 1e6)
    )
    rule_penalty: float = parameter(
        0.008, "Price of a rule", "The share of errors that one more rule must save.", Real(0, 1e6)
    )
    column_penalty: float | None = parameter(
        None,
        "Price of columns",
        "The share of errors that a tree must save to draw on twice as many of the ensemble's leading columns. "
        "If not set, a search's first tree pays such a price, and no other does.",
        Real(0, 1e6),
    )
    max_depth: int = parameter(10, "Most conditions per rule", "A tree's greatest depth.", Whole(1, 30), in_form=True)
    max_rules: int | None = parameter(
        None, "Most rules", "No rule set has more rules than this.", Whole(2, MOST_RULES), in_form=True
    )
    min_rows: int | None = parameter(
        None,
        "Least rows per rule",
        "Every rule decides at least this many training rows. "
        "If not set, a search offers sets with up to 10, and a single fit asks for 1.",
        Whole(1, 10**9),
        in_form=True,
    )
    categories_first: bool = parameter(
        False, "Categories first", "No rule tests a category after it has tested a number.", SWITCH, in_form=True
    )
    unmixed: bool = parameter(
        False, "Unmixed rules", "Each rule tests only categories or only numbers.", SWITCH, in_form=True
    )
    overlap: bool | None = parameter(
        None,
        "Overlapping rules",
        "Where they make a better trade-off than a tree, give rules that a row may meet several of. No gives trees "
        "only. If not set, a search offers both and a single fit gives a tree.",
        SWITCH,
        in_form=True,
    )
    aim: str = parameter(
        "labels",
        "Aim",
        "Get the true labels right, or agree with the ensemble's predictions (fidelity).",
        Choice(("labels", "fidelity")),
        in_form=True,
    )
    smoothing: int | None = parameter(
        None,
        "Smoothing",
        "Rows invented near the training rows weigh as much as this many real ones, which steadies small tables. "
        "If not set, a search uses {} where they are taught and {} where not, and a single fit uses none.".format(
            *_SMOOTHING_IN_A_SEARCH.values()
        ),
        Whole(0, 10**6),
    )
    taught: bool | None = parameter(
        None,
        "Taught by the ensemble",
        "The ensemble labels the invented rows, which evens out noise. Otherwise they keep the class of the rows that "
        "they were made from, which keeps exact patterns. If not set, a search decides by the table's noise.",
        SWITCH,
    )
    time_limit: float | None = time_limit_parameter()

    def learn(self, training: Training) -> Draft:
        search, loosener = self._search(training, self.smoothing or 0, self.min_rows or 1, bool(self.taught))
        wanted = (self.crep_penalty, self.rule_penalty, self.max_rules)
        if self.column_penalty:
            leading = training.shared(("leading columns", search), lambda: LeadingColumns(search, training.forest))
            if (narrowed := leading.best(self.column_penalty, wanted)) is not search:
                search, loosener = narrowed, Loosener(narrowed, self.time_limit or math.inf)
        rules = loosener.best(*wanted) if self.overlap else ()
        notes = self._limits_met(search, loosener)
        if rules:
            conditions = [(search.conditions(path), label) for path, label in rules]
            return Draft("unordered", conditions, [*notes, _OVERLAP_NOTE], keep_all=True)
        paths = search.tree(*wanted)
        optimality = [] if self.column_penalty else self._optimality(search, max(map(len, paths)))
        return Draft("tree", list(map(search.rule, paths)), notes + optimality)

    def sweep(self, training: Training, trials: int, complexity: str) -> list[dict[str, Any]]:
        """A penalty that was changed from its default is taken as fixed."""
        smoothing, taught = self._teaching(training)
        classes, ample = len(training.classes), self.min_rows or least_rows(training.class_sizes)
        crep_penalty = None if self.crep_penalty == type(self).crep_penalty else self.crep_penalty
        rule_penalty = None if self.rule_penalty == type(self).rule_penalty else self.rule_penalty
        given: dict[str, Any] = {
            "crep_penalty": crep_penalty,
            "rule_penalty": rule_penalty,
            "max_rules": self.max_rules,
            "overlap": self.overlap,
        }

        def on_rows(found: list[Point], min_rows: int) -> list[Point]:
            return [{**point, "smoothing": smoothing, "min_rows": min_rows, "taught": taught} for point in found]

        def points(count: int, min_rows: int, **changed: Any) -> list[Point]:
            search = self._search(training, smoothing, min_rows, taught)
            return on_rows(front_points(*search, count, complexity.endswith("crep"), **given | changed), min_rows)

        has_steady = self.column_penalty is None and not training.as_published
        found = on_rows([steady_point(classes, **given)], ample) if has_steady else []
        if len(found) == trials:
            return found
        if taught or self.min_rows or ample == 1 or trials < 3:
            return found + points(trials - len(found), ample)
        # On a clean table, a rule of few rows may be an exact pattern. The recommendation needs sets without such.
        price = round(_USUAL_CREP_PRICE / classes, 5) if crep_penalty is None else crep_penalty
        found += points(trials // 3, ample, crep_penalty=price, overlap=bool(self.overlap))
        return found + points(trials - len(found), 1)

    def _teaching(self, training: Training) -> tuple[int, bool]:
        """`smoothing` and `taught` in a search."""
        taught = is_noisy(training) if self.taught is None else self.taught
        return _SMOOTHING_IN_A_SEARCH[taught] if self.smoothing is None else self.smoothing, taught

    def _search(self, training: Training, smoothing: int, min_rows: int, taught: bool) -> tuple[TreeSearch, Loosener]:
        def is_monotone(leaves: Sequence[Leaf]) -> bool:
            # As it will be shown: finishing moves blanks and unseen values.
            shown = finish(Draft("tree", leaves), training, self.simplify).ruleset
            return not any(replace(training.constraints, features=training.features, first=(), bans=()).breaches(shown))

        def run() -> tuple[TreeSearch, Loosener]:
            deadline = time.monotonic() + (math.inf if self.time_limit is None else self.time_limit)
            table, tests = self._table(training, smoothing, min_rows, taught)
            search = TreeSearch(table, tests, self.max_depth, deadline, is_monotone)
            return search, Loosener(search, deadline - time.monotonic())

        limits = (self.max_depth, min_rows, self.categories_first, self.unmixed, self.time_limit, self.simplify)
        return training.shared(("frontier", self.aim, smoothing, taught, limits), run)

    def _table(
        self, training: Training, smoothing: int, min_rows: int, taught: bool
    ) -> tuple[BitTable, list[Condition]]:
        def build() -> tuple[BitTable, list[Condition]]:
            examples = examples_for(training, self.aim == "fidelity", smoothing, taught)
            candidates = candidate_tests(examples, training.forest, training.as_published)
            tests = list(filter(training.constraints.allows, candidates))
            return self._tabulated(training, examples, tests, min_rows), tests

        limits = (min_rows, self.categories_first, self.unmixed)
        return training.shared(("frontier's table", self.aim, smoothing, taught, limits), build)

    def _tabulated(self, training: Training, examples: Examples, tests: list[Condition], min_rows: int) -> BitTable:
        leans = list(map(training.constraints.lean, tests))
        positive = training.classes.index(training.constraints.positive) if any(leans) else -1
        return tabulate(examples, tests, min_rows, self.categories_first, self.unmixed, leans, positive)

    def _limits_met(self, search: TreeSearch, loosener: Loosener) -> list[str]:
        notes = []
        if search.table.min_rows > search.table.rows:
            notes.append(f"There are only {search.table.rows} training rows, so no rule can decide {self.min_rows}.")
        if search.timed_out or loosener.timed_out:
            notes.append(on_time_limit(self.time_limit))
        return notes

    def _optimality(self, search: TreeSearch, depth: int) -> list[str]:
        # Beyond this depth a tree could have more rules than the search keeps count of.
        exact_depth = search.exact_depth if self.max_rules else min(search.exact_depth, int(math.log2(MOST_RULES)))
        # A few monotone trees are not among those searched.
        if not search.tests or depth > exact_depth or search.table.lean.any():
            return []
        rows = "the training rows and the invented ones" if self.smoothing else "the training rows"
        return [
            f"Provably optimal for its {len(search.tests)} candidate tests and depth {exact_depth}: within the "
            f"limits set, no such tree has a lower sum of error and penalties on {rows}."
        ]
