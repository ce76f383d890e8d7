"""Each export run by its own engine. A scorer gives a frame with a line for each row, and the answers that it has."""

import json
import math
import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from rulefront.export.formats import export_rules
from rulefront.rules.bitsets import RowSets
from tests.export.databases import program

ANSWERS = ["prediction", "rule", "probability", "reasons"]
AMOUNT_ANSWERS = ["prediction", "rule", "low", "high", "reasons"]
AWKWARD = [
    *("<b>x</b>", "a\"b'c", ">=7", "$x$", "=1+1", "*/", "--", "back\\", "\\n", "two\nlines", "cr\r\nlf", "tab\t"),
    *(" padded ", "two  spaces", '"""', "{x}", "%s", "?", ";", "&amp;", "]]>", "<r>x</r>", "{=1}", "größe 😀", "a|b"),
]
# The optimising compiler costs more than it saves in a short test run.
_JAVA_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def answers_of(rules):
    return AMOUNT_ANSWERS if rules.task == "regression" else ANSWERS


def in_product(rules, X):
    rows = RowSets(rules.features(X))
    decisions = rules.decide(rows)
    grounds = rules.way.grounds(rows, decisions)
    beside = rules.way.beside_prediction(decisions, grounds).values()
    answers = (rules.predict(rows), decisions.rule, *beside, grounds.reasons)
    return pd.DataFrame(dict(zip(answers_of(rules), map(list, answers), strict=True)), dtype=object)


def differing_rows(found, expected):
    """A mask. Probabilities may differ by rounding, amounts may not, and PMML has no reasons."""
    assert len(found) == len(expected)
    found = found.loc[:, ~found.columns.duplicated()]
    differs = np.zeros(len(found), dtype=bool)
    if "probability" in expected:
        shares = (frame["probability"].to_numpy(dtype=float, na_value=np.nan) for frame in (found, expected))
        differs = ~np.isclose(*shares, rtol=0, atol=1e-8, equal_nan=True)
    ends = ["low", "high"] if "low" in expected else []
    for name in ("prediction", "rule", *ends, *(["reasons"] if "reasons" in found else [])):
        ours, theirs = ([None if pd.isna(cell) else cell for cell in frame[name]] for frame in (found, expected))
        differs |= [one != other for one, other in zip(ours, theirs, strict=True)]
    return differs


def python_module(rules):
    module = {}
    exec(export_rules(rules, "python"), module)
    return module


class Python:
    def decide(self, rules, X):
        module, rows = python_module(rules), X.to_dict("records")
        found = pd.DataFrame(map(module["decide"], rows), dtype=object)
        assert list(map(module["predict"], rows)) == found["prediction"].tolist()
        assert list(map(module["predict_with_rule"], rows)) == list(found[ANSWERS[:2]].itertuples(False, None))
        assert list(found) == answers_of(rules)
        return found


class JPMML:
    def __init__(self, backend):
        self.backend = backend

    def evaluator(self, rules):
        from jpmml_evaluator import make_evaluator

        return make_evaluator(export_rules(rules, "pmml").encode(), self.backend)

    def decide(self, rules, X):
        found = self.evaluator(rules).evaluateAll(_with_none(X), nan_as_missing=False, parallelism=1)
        assert "errors" not in found, found["errors"].dropna().iloc[0]
        names = answers_of(rules)[:-1]
        return found.iloc[:, -len(names) :].set_axis(names, axis=1)


class PyPMML:
    def decide(self, rules, X):
        from pypmml import Model

        model, rows = Model.fromString(export_rules(rules, "pmml")), _with_none(X).to_dict("records")
        # Given a frame, pypmml would round its numbers to ten decimals. JSON is quick, but cannot hold an infinity.
        finite = [at for at, row in enumerate(rows) if not any(v in (math.inf, -math.inf) for v in row.values())]
        table = json.dumps({"columns": list(X.columns), "data": [list(rows[at].values()) for at in finite]})
        found, names = dict(zip(finite, json.loads(model.predict(table))["data"], strict=True)), model.inputNames
        lines = [list(found.get(at) or model.predict([row[name] for name in names])) for at, row in enumerate(rows)]
        return pd.DataFrame(lines, columns=answers_of(rules)[:-1], dtype=object)


def _with_none(X):
    return X.astype(object).where(X.notna(), None)


@contextmanager
def jpmml():
    program("java")
    import jpmml_evaluator
    from jpmml_evaluator.py4j import Py4JBackend
    from py4j.java_gateway import JavaGateway

    jars = os.pathsep.join(map(str, Path(jpmml_evaluator.__file__).parent.glob("*/*.jar")))
    gateway = JavaGateway.launch_gateway(classpath=jars, javaopts=_JAVA_OPTIONS, die_on_exit=True)
    yield JPMML(Py4JBackend(gateway))
    gateway.shutdown()


@contextmanager
def pypmml():
    program("java")
    from pypmml import PMMLContext

    PMMLContext.getOrCreate(java_opts=_JAVA_OPTIONS)
    yield PyPMML()
