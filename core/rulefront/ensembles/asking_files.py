"""What a model file's own library says about rows. It runs in a process of its own, as its loader can crash.

Only arrays of numbers and JSON pass between the two, and the file has been through our own parser first.
"""

import json
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.special import softmax

_MOST_SECONDS = 120
CATBOOST_LOG_LOSSES = ("Poisson", "Tweedie")


def file_answers(content: bytes, library: str, cells: np.ndarray, task: str) -> np.ndarray | None:
    """Probabilities in the model's order of classes, or one column of amounts.

    None if the library is not installed, or cannot load this version's file.
    """
    if find_spec(library) is None:
        return None
    with TemporaryDirectory() as name, suppress(subprocess.SubprocessError, OSError):
        folder = Path(name)
        (folder / "model").write_bytes(content)
        if cells.dtype == object:
            (folder / "rows.json").write_text(json.dumps(cells.tolist()))
        else:
            np.save(folder / "rows.npy", cells)
        # -P keeps this folder's modules from standing in for a library's.
        command = [sys.executable, "-P", __file__, library, name, task]
        subprocess.run(command, check=True, capture_output=True, timeout=_MOST_SECONDS)
        return np.load(folder / "answer.npy")
    return None


def xgboost_probabilities(booster: Any, rows: Any, **options: Any) -> np.ndarray:
    """From the margins, because some objectives give only the class."""
    margins = booster.predict(rows, output_margin=True, **options).astype(float)
    if margins.ndim == 1:
        threshold = 0.5 if '"binary:logitraw"' in booster.save_config() else 0.0
        margins = np.column_stack([np.full(len(margins), threshold), margins])
    return softmax(margins, axis=1)


def catboost_amounts(model: Any, rows: Any) -> np.ndarray:
    """A raw model's own `predict` leaves out the link. A sum of models has its loss apart from any parameters."""
    about = dict(model.get_metadata())
    loss = json.loads(about.get("params", "{}")).get("loss_function") or json.loads(about.get("loss_function", "{}"))
    return model.predict(
        rows, prediction_type="Exponent" if loss.get("type") in CATBOOST_LOG_LOSSES else "RawFormulaVal"
    )


def _predict(library: str, folder: Path, of_amounts: bool) -> np.ndarray:
    module, path, words = import_module(library), folder / "model", folder / "rows.json"
    rows = json.loads(words.read_text()) if words.exists() else np.load(folder / "rows.npy")
    if library == "catboost":
        model = module.CatBoost().load_model(str(path), format="json")
        if of_amounts:
            return catboost_amounts(model, rows)
        scores = model.predict(rows, prediction_type="Probability")
        threshold = float(dict(model.get_metadata()).get("binclass_probability_threshold", 0.5))
        return scores * [threshold, 1 - threshold] * 2 if scores.shape[1] == 2 else scores
    if library == "lightgbm":
        scores = module.Booster(model_file=path).predict(rows)
        return np.column_stack([1 - scores, scores]) if scores.ndim == 1 and not of_amounts else scores
    booster = module.Booster(model_file=bytearray(path.read_bytes()))
    rounds = (0, int(booster.attr("best_iteration") or -1) + 1)
    predict = module.Booster.predict if of_amounts else xgboost_probabilities
    return predict(booster, module.DMatrix(rows), iteration_range=rounds, validate_features=False)


if __name__ == "__main__":
    # The libraries do without scikit-learn if it is absent, and then start in half the time.
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    answers = _predict(sys.argv[1], Path(sys.argv[2]), sys.argv[3] == "regression")
    np.save(Path(sys.argv[2]) / "answer.npy", answers.reshape(len(answers), -1))
