"""`rulefront score`: a rule set's figures on a table."""

import json
from argparse import Namespace
from collections.abc import Sequence

from rulefront.analysis.groups import group_rates
from rulefront.analysis.scope import require
from rulefront.cli.applying import labelled_input
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.cli.inputs import costs_from
from rulefront.data.spellings import find_name
from rulefront.metrics.axes import COST, Axes
from rulefront.metrics.costs import position_of_interest
from rulefront.metrics.evaluation import evaluate
from rulefront.metrics.worth import amounts_in
from rulefront.model.scoring import rangeless_notices, uncovered_notices
from rulefront.rules.bitsets import RowSets
from rulefront.rules.checking import idle_rules
from rulefront.rules.conflicts import in_deciding_order, is_typed
from rulefront.search.division import weights_line
from rulefront.views.diagnostics import diagnostics_line
from rulefront.views.readings import abstention_line
from rulefront.views.wording import costs_line, one_answer_line, size_line
from rulefront.views.words.console import CONSOLE_WORDS


def main(arguments: Namespace) -> None:
    costs = costs_from(arguments)
    (rules,), X, y = labelled_input(arguments, [arguments.rules])
    words, positive = CONSOLE_WORDS[rules.task], arguments.positive
    if positive is not None:
        require("goal", rules.task)
    if is_typed(rules):
        rules, reread = in_deciding_order(rules, RowSets(rules.features(X)))
        tell(*reread)
    weights = amounts_in(X, arguments.weight, "weight") if arguments.weight else None
    metrics, groups = evaluate(rules, X, y, sample_weight=weights, costs=costs), None
    data = metrics.to_data(costs, arguments.positive)
    tell(*idle_rules(rules, RowSets(rules.features(X))))
    tell(*uncovered_notices(rules, metrics.rows_uncovered), *rangeless_notices(rules))
    axes = Axes(COST, costs=costs) if costs else words.axes
    tell(*words.cautions(y), *filter(None, [one_answer_line(metrics, axes, "these rows")]))
    tell(*weights_line(arguments.weight or None, rules.task))
    if arguments.groups:
        if metrics.classes:
            positive = metrics.classes[position_of_interest(metrics.confusion, metrics.classes, positive)]
            data["positive"] = positive
        groups = group_rates(rules, X, y, X[find_name(arguments.groups, list(X))], positive, weights)
        data["groups"] = json.loads(groups.reset_index().to_json(orient="records", double_precision=15))
    if arguments.json:
        return print_json(data)
    print(words.scores(metrics))
    if costs:
        answer, plain = axes.without_rules(metrics)
        print(
            f"{costs_line(costs)} Cost per row {axes.format(data['cost'])}, against {axes.format(plain)} for {answer}."
        )
    if arguments.positive is not None:
        print(diagnostics_line(metrics, arguments.positive))
    print(f"{size_line(metrics)}.\n")
    figures = words.by_rule(metrics)
    columns: list[Sequence[object]] = [metrics.rows_decided, metrics.rows_matched, *figures.values()]
    lines = rules.to_text().split("\n")
    if rules.format_version > 1:
        lines = [f"{rules.way.opening(index)} -> {rules.way.outcome_text(index)}" for index in range(len(rules))]
    rows = zip(range(1, len(rules) + 1), *columns, metrics.reading_costs, lines, strict=False)
    print_rows([("rule", rules.way.words.decided, "matches", *figures, "reads", ""), *rows])
    if metrics.answered is not None:
        print(f"\n{abstention_line(metrics)}")
    if groups is not None:
        print(f"\n{words.by_group(groups, metrics, positive)}")
