"""Choosing methods and effort, and starting a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from rulefront.analysis.scope import why_not
from rulefront.dashboard.shell import layout, loading, state
from rulefront.dashboard.train import constraints, goal
from rulefront.dashboard.widgets import method_picker
from rulefront.dashboard.widgets.run_progress import start_comparison
from rulefront.data.table import Table
from rulefront.data.task import Task
from rulefront.data.wording import counted
from rulefront.ensembles.model_files import MAX_MODEL_BYTES
from rulefront.errors import InputError
from rulefront.learners.declaration import SWITCH, Choice, Parameter, Whole
from rulefront.learners.registry import class_for
from rulefront.reading.sheet import InputFile
from rulefront.runs.store import Run
from rulefront.search.own_model import NO_UNSEEN_ROWS
from rulefront.search.settings import CROSS_VALIDATED_TRIALS, EFFORTS, ENSEMBLES, OWN_MODEL, SAMPLE_ROWS, Settings
from rulefront.service.opening import separate_test_rows
from rulefront.views.setting_changes import changed_settings
from rulefront.views.wording import chosen_goal
from rulefront.views.words.forms import FORM_WORDS

_ANSWERS = {None: "Not set", True: "Yes", False: "No"}
_CAREFUL = {None: "If rows are few", True: "Always", False: "Never"}


def show(table: Table, run: Run | None) -> None:
    """`run` is the table's open run, which has ended."""
    choices, launcher = st.columns([5, 2], gap="medium")
    with choices:
        aim = goal.ask(table)
        kept_to = constraints.ask(table)
        methods = method_picker.show(table.task)
        with st.expander("Your own model or test file"):
            model, test_file = _own_files()
        with st.expander("Advanced settings"):
            advanced = _advanced(methods, table.task)
    with launcher, layout.panel("start"):
        layout.titled(
            table.name,
            f'{counted(len(table.frame), "row")}, {counted(table.X.shape[1], "column")}; target "{table.target}"',
        )
        effort = _effort(advanced.pop("trials"))
        keep_test_rows = run is not None and test_file is None and _test_rows_wanted(run)
        # Never disabled: the click that starts is often what submits a correction.
        starting = st.button("Start training", type="primary", icon=":material/play_arrow:", width="stretch")
        try:
            settings = Settings.given(
                task=table.task, methods=tuple(methods), **effort, **advanced, **aim(), constraints=kept_to()
            )
            settings.check_params()
            held_to = constraints.checked_sentences(settings, table)
            if starting:
                test: InputFile | pd.DataFrame | None = test_file and state.view().second_file(test_file)
                if run is not None and keep_test_rows:
                    test = separate_test_rows(loading.context_of(run).table, run)
                start_comparison(table, settings, model and model.getvalue(), test)
        except InputError as error:
            return layout.notice("error", str(error))
        if run is not None:
            _beside_run(settings, run, has_model=model is not None)
        _plan(table, settings, held_to)


def _effort(trials: int | None) -> dict[str, Any]:
    answers, titles = state.training(), {name: name.capitalize() for name in EFFORTS}
    fixed = trials is not None
    effort = answers.one(st.segmented_control, "effort", "Effort", titles, "standard", width="stretch", disabled=fixed)
    help = "Each trial is then scored over five folds, and the rules learn from more rows: steadier, but slower."
    careful = answers.one(st.selectbox, "careful", "Cross-validate", _CAREFUL, None, help=help)
    return {"trials": trials if fixed or effort == "standard" else EFFORTS[effort], "careful": careful}


def _test_rows_wanted(run: Run) -> bool:
    label = f"Test on the {counted(run.settings.test_rows, 'row')} of the open run's test file"
    return bool(run.settings.test_rows) and state.training().switch(st.checkbox, "same_test_file", label, True)


def _beside_run(settings: Settings, run: Run, has_model: bool) -> None:
    if run.settings.ensemble == OWN_MODEL:
        if not has_model:
            layout.notice("warning", "The open run explained your own model. Upload it again, or one is trained.")
        else:
            settings = replace(settings, ensemble=OWN_MODEL)
    changes = changed_settings(run.settings, settings)
    layout.say(
        f"Changed since the open run: {', '.join(changes)}." if changes else "These settings are the open run's."
    )


def _plan(table: Table, settings: Settings, held_to: Sequence[str]) -> None:
    for line in chosen_goal(settings):
        layout.say(line)
    layout.notice("info", *held_to)
    settled = settings if settings.careful is None else settings.settled(settings.careful)
    fewer = f", or {CROSS_VALIDATED_TRIALS} if they are cross-validated" * settled.usual_trials
    st.caption(f"Up to {settled.trials} trials for each method{fewer}.")
    if 0 < settings.sample_rows < len(table.frame) * (1 - settings.validation_share - settings.test_share):
        st.caption(f"The methods see a sample of {settings.sample_rows:,} rows, and are measured on all.")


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


def _advanced(methods: Sequence[str], task: Task) -> dict[str, Any]:
    answers, found = state.training(), dict[str, Any]()
    left, middle, right = st.columns(3)
    with left:
        known = Settings().for_task(task).axes.complexities
        complexities = {name: title for name, title in known.items() if name != "macro_crep"}
        found["complexity"] = answers.one(st.selectbox, "complexity", "Search for sets with low", complexities, "rules")
        found["validation_share"] = answers.percentage("validation_share", "Validation rows", 5, 40, 20)
        if not why_not("class weights", task):
            equally = answers.switch(st.toggle, "weights", "Weight the classes equally", True)
            found["class_weight"] = "balanced" if equally else None
        if not why_not("paper preset", task):
            help = "The search spaces of Onishi et al. (2024), one-hot categories, no weights and no simplifying."
            follows = answers.switch(st.toggle, "paper", "Follow the study", False, help=help)
            found["preset"] = "paper" if follows else "default"
    with middle:
        found["ensemble"] = answers.one(st.selectbox, "ensemble", "Ensemble to approximate", ENSEMBLES, "xgboost")
        found["test_share"] = answers.percentage("test_share", "Test rows", 5, 40, 20)
        help = FORM_WORDS[task].simplify_help
        found["simplify"] = answers.switch(st.toggle, "simplify", "Simplify the rules", True, help=help)
    with right:
        found["trials"] = answers.number("trials", "Trials per method", None, True, placeholder="Set by the effort")
        found["seed"] = answers.number("seed", "Seed", 0, True, help="The same seed gives the same result.")
        help = "Of a larger table the methods see a sample. Every figure is still measured on all rows. 0 means all."
        label = "Rows to learn from, at most"
        found["sample_rows"] = answers.number("sample_rows", label, SAMPLE_ROWS, True, step=10_000, help=help)
    return found | {"params": {method: fixed for method in methods if (fixed := _method_settings(method, task))}}


def _method_settings(method: str, task: Task) -> dict[str, Any]:
    """Those that the user has changed. One that is otherwise searched for is offered only if a run had fixed it."""
    estimator, answers, stem = class_for(task, method), state.training(), FORM_WORDS[task].prefix + method
    declared = estimator.parameters()
    offered = [name for name in declared if declared[name].in_form or f"{stem}.{name}" in answers.texts]
    if not offered:
        return {}
    st.markdown(f"**{estimator.method.title}**")
    changed = {}
    for index, name in enumerate(offered):
        if index % 3 == 0:
            columns = st.columns(3, vertical_alignment="bottom")
        default = getattr(estimator(), name) if declared[name].in_form else None
        with columns[index % 3]:
            value = _field(declared[name], default, f"{stem}.{name}")
        if value != default:
            changed[name] = value
    return changed


def _field(declared: Parameter, default: Any, name: str) -> Any:
    answers, domain, label, help = state.training(), declared.domain, declared.label, declared.help
    if domain == SWITCH and default is None:
        return answers.one(st.selectbox, name, label, _ANSWERS, None, help=help)
    if domain == SWITCH:
        return answers.switch(st.toggle, name, label, default, help=help)
    if isinstance(domain, Choice):
        titles = {option: "Not set" if option is None else str(option) for option in (default, *domain.options)}
        return answers.one(st.selectbox, name, label, titles, default, help=help)
    return answers.number(name, label, default, isinstance(domain, Whole), placeholder="Not set", help=help)
