"""Choosing methods and effort, and starting a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from rulefront.dashboard.shell import layout, state
from rulefront.dashboard.train import constraints, goal
from rulefront.dashboard.widgets import method_picker
from rulefront.dashboard.widgets.run_progress import start_comparison
from rulefront.data.table import Table
from rulefront.data.wording import counted
from rulefront.ensembles.model_files import MAX_MODEL_BYTES
from rulefront.learners.declaration import SWITCH, Choice, Parameter, Whole
from rulefront.learners.registry import learner_class
from rulefront.metrics.axes import COMPLEXITIES
from rulefront.search.own_model import NO_UNSEEN_ROWS
from rulefront.search.settings import CROSS_VALIDATED_TRIALS, EFFORTS, ENSEMBLES, MOST_TRIALS, SAMPLE_ROWS, Settings

_ANSWERS = {"Not set": None, "Yes": True, "No": False}
_CAREFUL = {"If rows are few": None, "Always": True, "Never": False}
_KEPT: dict[str, Any] = {"persist_state": "session"}


def show(table: Table) -> None:
    goal.ask(table)
    choices, launcher = st.columns([2, 1], gap="medium")
    with choices:
        methods = method_picker.show()
        kept_to = constraints.ask(table)
        with st.expander("Your own model or test file"):
            model, test = _own_files()
        with st.expander("Advanced settings"):
            advanced = _advanced(methods)
    with launcher, layout.panel("start"):
        layout.titled(
            table.name,
            f'{counted(len(table.frame), "row")}, {counted(table.X.shape[1], "column")}; target "{table.target}"',
        )
        effort = st.segmented_control(
            "Effort",
            list(EFFORTS),
            default="standard",
            required=True,
            format_func=str.capitalize,
            key="effort",
            width="stretch",
            **_KEPT,
        )
        advanced["trials"] = advanced["trials"] or (None if effort == "standard" else EFFORTS[str(effort)])
        settings = Settings.given(**advanced, constraints=kept_to)
        fewer = f", or {CROSS_VALIDATED_TRIALS} if they are cross-validated" * settings.usual_trials
        st.caption(f"Up to {settings.trials} trials for each method{fewer}.")
        if 0 < settings.sample_rows < len(table.frame) * (1 - settings.validation_share - settings.test_share):
            st.caption(f"The methods see a sample of {settings.sample_rows:,} rows, and are measured on all.")
        careful = _CAREFUL[
            st.selectbox(
                "Cross-validate",
                list(_CAREFUL),
                key="careful",
                help="Each trial is then scored over five folds, and the rules learn from more rows. That is steadier, "
                "and takes longer.",
                **_KEPT,
            )
        ]
        if st.button(
            "Start training", type="primary", icon=":material/play_arrow:", width="stretch", disabled=not methods
        ):
            with layout.errors_shown():
                settings = replace(settings, methods=tuple(methods), careful=careful, **goal.settings_of(table))
                start_comparison(table, settings, model and model.getvalue(), test and state.view().second_file(test))
        if not methods:
            st.caption("Tick at least one method.")


def _own_files() -> tuple[Any, Any]:
    left, right = st.columns(2)
    model = left.file_uploader(
        "A trained model to explain",
        key="model",
        max_upload_size=MAX_MODEL_BYTES // 10**6,
        help="XGBoost (JSON or UBJ), LightGBM (text) or CatBoost (JSON). Pickles are refused. The approximators "
        "explain it instead of training an ensemble.",
    )
    test = right.file_uploader(
        "A separate test file",
        key="test_file",
        help="With the table's columns, in any order. No test rows are then taken from the table.",
    )
    if model is not None and test is None:
        layout.notice("warning", NO_UNSEEN_ROWS)
    return model, test


def _advanced(methods: Sequence[str]) -> dict[str, Any]:
    left, middle, right = st.columns(3)
    complexities = [name for name in COMPLEXITIES if name != "macro_crep"]
    settings = {
        "complexity": left.selectbox(
            "Search for sets with low", complexities, format_func=COMPLEXITIES.__getitem__, key="search_for", **_KEPT
        ),
        "ensemble": middle.selectbox(
            "Ensemble to approximate", list(ENSEMBLES), format_func=ENSEMBLES.__getitem__, key="ensemble", **_KEPT
        ),
        "trials": right.number_input(
            "Trials per method", 1, MOST_TRIALS, None, placeholder="Set by the effort", key="trials", **_KEPT
        ),
        "validation_share": left.slider("Validation rows", 5, 40, 20, 5, "%d%%", key="validation_share", **_KEPT) / 100,
        "test_share": middle.slider("Test rows", 5, 40, 20, 5, "%d%%", key="test_share", **_KEPT) / 100,
        "seed": right.number_input(
            "Seed", 0, 2**31 - 1, 0, help="The same seed gives the same result.", key="seed", **_KEPT
        ),
        "class_weight": "balanced" if left.toggle("Weight the classes equally", True, key="weights", **_KEPT) else None,
        "simplify": middle.toggle(
            "Simplify the rules",
            True,
            key="simplify",
            help="Merges and shortens rules without changing any training row's class.",
            **_KEPT,
        ),
        "sample_rows": right.number_input(
            "Rows to learn from, at most",
            0,
            10**9,
            SAMPLE_ROWS,
            10_000,
            help="Of a larger table the methods see a sample. Every figure is still measured on all rows. 0 means all.",
            key="sample_rows",
            **_KEPT,
        ),
    }
    params = {method: fixed for method in methods if (fixed := _method_settings(method))}
    return settings | {"params": params}


def _method_settings(method: str) -> dict[str, Any]:
    """Those of the method's own settings that the user has changed."""
    estimator = learner_class(method)
    offered = {name: declared for name, declared in estimator.parameters().items() if declared.in_form}
    if not offered:
        return {}
    st.markdown(f"**{estimator.method.title}**")
    changed = {}
    for index, (name, declared) in enumerate(offered.items()):
        if index % 3 == 0:
            columns = st.columns(3, vertical_alignment="bottom")
        default = getattr(estimator(), name)
        with columns[index % 3]:
            value = _field(declared, default, f"{method}_{name}")
        if value != default:
            changed[name] = value
    return changed


def _field(declared: Parameter, default: Any, key: str) -> Any:
    domain, common = declared.domain, {"key": key, "help": declared.help, **_KEPT}
    if domain == SWITCH and default is None:
        return _ANSWERS[st.selectbox(declared.label, list(_ANSWERS), **common)]
    if domain == SWITCH:
        return st.toggle(declared.label, default, **common)
    if isinstance(domain, Choice):
        return st.selectbox(declared.label, domain.options, domain.options.index(default), **common)
    number: Any = int if isinstance(domain, Whole) else float
    start = None if default is None else number(default)
    return st.number_input(
        declared.label, number(domain.low), number(domain.high), start, placeholder="No limit", **common
    )
