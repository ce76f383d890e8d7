"""Finding and declaring special codes."""

import json

import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, read_table
from rulefront.cli import main
from rulefront.data.codes import codes_from_flags, declared_codes, suspected_codes
from rulefront.data.table import Table
from tests.rules.test_codes import loans

RANDOM = np.random.default_rng(0)
QUANTITIES = {
    "months": RANDOM.integers(0, 80, 600),
    "age": RANDOM.integers(18, 100, 600),
    "per cent": RANDOM.integers(0, 100, 600),
    "late payments": RANDOM.poisson(2, 600),
    "income": RANDOM.lognormal(10, 0.6, 600).round(),
    "opinion": RANDOM.integers(-3, 6, 600),
    "degrees": RANDOM.normal(15, 7, 600).round(),
}


def suspects(cells):
    return suspected_codes(Table.from_frame(pd.DataFrame({"x": cells, "y": ["a", "b"] * 300}))).get("x", {})


@pytest.mark.parametrize("name", QUANTITIES)
def test_plain_quantities_raise_no_alarm(name):
    assert suspects(QUANTITIES[name]) == {}


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("months", [-9, -8, -7]),
        ("months", [-1]),
        ("age", [-9, 999]),
        ("late payments", [96, 98]),
        ("income", [99999998, 99999999]),
        ("degrees", [-999]),
    ],
)
def test_codes_are_found_with_their_rows(name, codes):
    cells = np.r_[np.repeat(codes, 20), QUANTITIES[name][20 * len(codes) :]]
    assert suspects(cells) == dict.fromkeys(codes, 20)


def test_the_reference_tables_raise_only_true_alarms(shared):
    found = {}
    for file in [*(shared / "data").glob("*.csv"), *(shared / "tables").glob("*.csv")]:
        numbers = pd.read_csv(file).select_dtypes("number")
        table = Table.from_frame(numbers.assign(one=1.0, label=np.arange(len(numbers)) % 2))
        found |= {name: list(rows) for name, rows in suspected_codes(table).items()}
    assert found == {"capital_gain": [99999], "pdays": [-1]}


@pytest.mark.parametrize(
    ("codes", "message"),
    [({"month": [-9]}, 'mean "months"'), ({"risk": [1]}, "is the target"), ({"months": ["x"]}, "must be numbers")],
)
def test_what_cannot_be_declared(codes, message):
    with pytest.raises(InputError, match=message):
        read_table(loans().to_csv(index=False).encode(), codes=codes)


def test_codes_go_along_with_the_rows():
    table = read_table(loans().to_csv(index=False).encode(), codes={"Months": [999, -9]})
    assert declared_codes(Table.from_frame(table.X[:99].assign(y=table.y))) == {"months": (-9, 999)}
    assert list(suspected_codes(table)["months"]) == [-8]


def test_flags():
    assert codes_from_flags(["a:b:-7, -9", "a:b:99"]) == {"a:b": (-9, -7, 99)}
    with pytest.raises(InputError, match="months:-7,-8,-9"):
        codes_from_flags(["-9"])


def test_from_inspect_to_predict(tmp_path, capsys):
    data, rules, typed, output = (str(tmp_path / name) for name in ("loans.csv", "r.txt", "typed.txt", "out.csv"))
    loans().to_csv(data, index=False)
    assert main(["inspect", data]) == 0
    assert "--codes months:-9,-8,999" in capsys.readouterr().err
    flag = ["--codes", "months:-9,-8,999"]
    assert main(["inspect", data, "--json", *flag]) == 0
    months = json.loads(capsys.readouterr().out)["columns"][0]
    assert (months["codes"], months["min"], months["max"]) == ([-9, -8, 999], 0, 59)
    assert main(["fit", data, "--method", "c45", "-o", rules, *flag]) == 0
    (tmp_path / "typed.txt").write_text("IF months < 20 OR months IN {-9, 999} THEN bad ELSE good")
    for arguments in ([rules, data], [typed, data, *flag]):
        assert main(["predict", *arguments, "-o", output]) == 0
        assert (pd.read_csv(output)["prediction"] == loans()["risk"]).all()
