"""Train rule learners and tree-ensemble approximators, and compare their rule sets.

The names in `__all__` are the public interface; the packages below this one may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulefront.errors import InputError, TableWarning
from rulefront.learners.registry import CLASS_NAMES, METHODS, REGRESSOR_NAMES, learner, regressor

if TYPE_CHECKING:
    from rulefront.metrics.costs import Costs as Costs
    from rulefront.metrics.evaluation import evaluate as evaluate
    from rulefront.model.monitoring import monitor as monitor
    from rulefront.reading.sheet import read_table as read_table
    from rulefront.rules.ruleset import RuleSet as RuleSet
    from rulefront.search.compare import compare as compare

__version__ = "0.1.0"

# Loaded on first use, so that the command line starts without pandas or scikit-learn.
_MODULES = {
    "read_table": "reading.sheet",
    "ReadOptions": "reading.options",
    "Table": "data.table",
    "RuleSet": "rules.ruleset",
    "Metrics": "metrics.evaluation",
    "evaluate": "metrics.evaluation",
    "compare": "search.compare",
    "Comparison": "search.comparison",
    "Estimate": "search.estimate",
    "Solution": "search.records",
    "Axes": "metrics.axes",
    "Limits": "metrics.limits",
    "Costs": "metrics.costs",
    "Constraints": "rules.constraints",
    "difference": "analysis.differences",
    "explain": "analysis.explanation",
    "monitor": "model.monitoring",
    "operating_points": "analysis.operating_points",
    "group_rates": "analysis.groups",
    "suggest": "analysis.suggestions",
    "robustness": "analysis.robustness",
    "abstention_curve": "analysis.abstention",
    "coverage_paths": "analysis.coverage_space",
    "make_characteristic": "learners.characteristic",
    "export_rules": "export.formats",
    "report": "export.report",
    **{class_name: f"learners.{method}" for method, class_name in CLASS_NAMES.items()},
    **{class_name: f"learners.regressors.{method}" for method, class_name in REGRESSOR_NAMES.items()},
}
__all__ = ["METHODS", "InputError", "TableWarning", "learner", "regressor", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'rulefront' has no attribute {name!r}")
    return getattr(import_module(f"rulefront.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
