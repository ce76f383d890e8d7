"""The choices on the Data and Train pages that would start a stored run again."""

from rulefront.dashboard.shell.fields import Form
from rulefront.dashboard.shell.state import TableChoices
from rulefront.data.codes import declared_codes
from rulefront.data.labels import as_text
from rulefront.learners.registry import DEFAULTS_FOR, METHODS_FOR
from rulefront.metrics.costs import position_of
from rulefront.metrics.limits import Limits
from rulefront.search.settings import CROSS_VALIDATED_TRIALS, EFFORTS, Settings
from rulefront.service.stored_table import StoredSheet
from rulefront.views.words.forms import FORM_WORDS

_AS_THEY_ARE = ("complexity", "ensemble", "seed", "simplify", "sample_rows", "careful", "paper")


def choices_of(sheet: StoredSheet, settings: Settings) -> TableChoices:
    schema = sheet.stored.schema
    choices = TableChoices(
        target=schema.target,
        kinds=dict.fromkeys(sheet.kept_out, "ignored"),
        codes=declared_codes(sheet.stored),
        group="" if schema.independent else schema.only("group"),
        time=schema.only("time"),
        weight=schema.only("weight"),
    )
    goal = Form("goal", choices.goal)
    if settings.class_of_interest is not None:
        classes = [as_text(label) for label in sheet.stored.y.unique()]
        goal.set("positive", classes[position_of(settings.class_of_interest, classes)])
    _aim(goal, settings)
    _constraints(goal, settings, sheet)
    _training(Form("train", choices.training), settings)
    return choices


def _aim(goal: Form, settings: Settings) -> None:
    limits = settings.limits or Limits()
    shares = {"budget": limits.max_flagged % 1, "recall": limits.min_recall, "precision": limits.min_precision}
    aim = "money" if settings.costs else next((name for name, share in shares.items() if share), None)
    goal.set("aim", aim)
    goal.set("rules", limits.max_rules)
    for name, share in shares.items():
        goal.set(name if name == aim else f"also_{name}", round(100 * share, 10), 0)
    for name, price in zip(("missed", "other"), settings.costs.prices if settings.costs else (), strict=False):
        goal.set(name, price.factor)
        goal.set(f"{name}_of", price.column)


def _constraints(goal: Form, settings: Settings, sheet: StoredSheet) -> None:
    constraints, prefix = settings.constraints, FORM_WORDS[settings.task].prefix
    for direction in ("up", "down"):
        goal.set(prefix + direction, [column for column, way in constraints.monotone.items() if way == direction], [])
    goal.set("unused", [each for each in constraints.forbid if each in sheet.kinds], [])
    goal.set("forbid", "\n".join(each for each in constraints.forbid if each not in sheet.kinds), "")
    goal.set("first", constraints.first, "")


def _training(training: Form, settings: Settings) -> None:
    usual, prefix = Settings(), FORM_WORDS[settings.task].prefix
    for method in METHODS_FOR[settings.task]:
        training.set(prefix + method, method in settings.methods, method in DEFAULTS_FOR[settings.task])
    for name in _AS_THEY_ARE:
        training.set(name, getattr(settings, name), getattr(usual, name))
    for name in ("validation_share", "test_share"):
        training.set(name, round(100 * getattr(settings, name)), round(100 * getattr(usual, name)))
    training.set("weights", settings.class_weight is not None, True)
    efforts = EFFORTS | ({"standard": CROSS_VALIDATED_TRIALS} if settings.careful and not settings.paper else {})
    effort = next((name for name, trials in efforts.items() if trials == settings.trials), None)
    training.set(*(("effort", effort, "standard") if effort else ("trials", settings.trials, None)))
    for method, fixed in settings.params.items():
        for name, value in fixed.items():
            training.set(f"{prefix}{method}.{name}", value, object())
