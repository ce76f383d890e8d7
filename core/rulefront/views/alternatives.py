"""A set's alternatives in words and as rows of a table."""

from collections.abc import Sequence

from rulefront.analysis.alternatives import ColumnRoles, Disagreement
from rulefront.data.wording import counted
from rulefront.metrics.axes import COST, Axes
from rulefront.search.alternatives import Alternatives
from rulefront.search.records import Solution
from rulefront.search.settings import Settings
from rulefront.views.markup import render
from rulefront.views.palette import method_colour
from rulefront.views.wording import cost_gap, judged_phrase, method_title
from rulefront.views.words.results import RESULT_WORDS

_UNITS = {COST: "a row", "r2": "in R²"}


def summary(found: Alternatives, settings: Settings) -> list[str]:
    """The answer to doing without some columns, if that was asked, and then how many sets are just as good."""
    axes, chosen = settings.axes, found.chosen
    gap, own = _gap(found.margin, chosen, axes), f"its {_figure(chosen, axes)} ({judged_phrase(settings, chosen)})"
    if not found.groups:
        lacking = f" without {_quoted(found.without)}" * bool(found.without)
        return [*_price(found, axes), f"No other set{lacking} came within {gap} of {own}."]
    count = len(found.groups)
    offer = "1 other set is" if count == 1 else f"{count} other sets, each with its own columns, are"
    line = f"{offer} just as good as this one. Chance alone could put a set {gap} behind {own}, and none is further."
    if better := sum(axes.score_of(group[0]) - axes.score_of(chosen) > found.margin for group in found.groups):
        line += f" {better} {'is' if better == 1 else 'are'} ahead by more than that."
    return [*_price(found, axes), line]


def role_lines(roles: ColumnRoles) -> list[str]:
    lines = [f"All of them need {_quoted(roles.needed)}." if roles.needed else ""]
    lines += [
        f'"{name}" is interchangeable with {_quoted(others, "or")}.' for name, others in roles.interchangeable.items()
    ]
    lines += [f"One of them does just as well with {_quoted([name])} left out." for name in roles.spare]
    if roles.avoidable:
        lines.append(f"{_quoted(roles.avoidable)} can be avoided, along with other changes.")
    if any(lines) and not roles.needed:
        lines[0] = "No column is needed by all of them."
    return [line for line in lines if line]


def disagreement_line(found: Disagreement) -> str:
    contested, rows = len(found.contested), f"{counted(found.rows, 'row')} outside the test rows"
    if not contested:
        return f"They all agree on each of the {rows}."
    return (
        f"On {contested:,} of the {rows} ({contested / found.rows:.1%}), at least one of them {found.otherwise}. "
        "Those cases get their decision from the choice of set."
    )


def change_in_score(solution: Solution, chosen: Solution, axes: Axes) -> str:
    """Between the figures as they are printed."""
    change = _printed(solution, axes) - _printed(chosen, axes)
    size = f"{abs(change):.{len(_figure(chosen, axes).rstrip('%').partition('.')[2])}f}"
    size = cost_gap(change, _printed(chosen, axes), axes) if axes.score == COST else size
    return f"{'±' if not float(size.replace(',', '')) else '-' if change < 0 else '+'}{size}"


def heading_html(settings: Settings) -> str:
    return render(
        "alternatives",
        "heading",
        settings.axes.title,
        judged_phrase(settings),
        RESULT_WORDS[settings.axes.task].differs,
    )


def row_html(solution: Solution, chosen: Solution, share: float | None, more: int, axes: Axes) -> str:
    """`share` of the rows are decided otherwise, and `more` sets use the same columns. The chosen set has neither."""
    own, used = chosen.ruleset.columns, solution.ruleset.columns
    columns = [(name, "kept" if name in used else "gone") for name in own]
    columns += [(name, "new") for name in used if name not in own]
    facts = {
        "name": solution.params.get("name") or method_title(solution.method),
        "colour": method_colour(solution.method),
        "score": _figure(solution, axes),
        "change": "" if share is None else change_in_score(solution, chosen, axes),
        "rules": solution.train.rules,
        "crep": f"{solution.train.micro_crep:.2f}",
    }
    return render("alternatives", "row", solution.id, columns, facts, share, more)


def _price(found: Alternatives, axes: Axes) -> list[str]:
    chosen, best, names = found.chosen, found.substitute, _quoted(found.without)
    if not found.without:
        return []
    if set(found.without).isdisjoint(chosen.ruleset.columns):
        return [f"This set does not use {_quoted(found.without, 'or')}, so doing without costs nothing."]
    if best is None:
        return [f"No set without {names} was found that keeps this run's limits and constraints."]
    loss = axes.score_of(chosen) - axes.score_of(best)
    change = change_in_score(best, chosen, axes)
    gap, loss = f"{change[1:]} {_UNITS.get(axes.score, 'points')}", loss * (change[0] != "±")
    price = f"That costs {gap}" if loss > 0 else f"That is {gap} better" if loss < 0 else "That costs nothing"
    chance = "" if not loss else ", which could be chance" if abs(loss) <= found.margin else ", which is beyond chance"
    size = f"{counted(best.train.rules, 'rule')} and CREP {best.train.micro_crep:.2f}"
    return [
        f"Without {names}, the best set reaches {_figure(best, axes)} against {_figure(chosen, axes)}. "
        f"{price}{chance}. It has {size}, against {chosen.train.rules} and {chosen.train.micro_crep:.2f}."
    ]


def _figure(solution: Solution, axes: Axes) -> str:
    return axes.format(axes.shown(solution.validation))


def _printed(solution: Solution, axes: Axes) -> float:
    return float(_figure(solution, axes).rstrip("%").replace(",", ""))


def _gap(score: float, chosen: Solution, axes: Axes) -> str:
    if axes.score == "r2":
        return f"{axes.format(score)} {_UNITS[axes.score]}"
    if axes.score != COST:
        return f"{100 * score:.1f} points"
    return f"{cost_gap(axes.shown_from_score(1 - score, chosen.validation), _printed(chosen, axes), axes)} a row"


def _quoted(names: Sequence[str], joint: str = "and") -> str:
    quoted = [f'"{name}"' for name in names]
    return f" {joint} ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))
