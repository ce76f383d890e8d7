"""A saved run travels without the values of its kept-out columns, and is the same run."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from rulefront import Costs, read_table
from rulefront.analysis.protocol import Repeats, protocol_dataset
from rulefront.cli import main
from rulefront.runs.kept_out import without_values
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.run_file import pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.preparing import prepare
from rulefront.search.settings import Settings
from rulefront.service.starting import create_benchmark, create_comparison, resume

SETTINGS = Settings(methods=("one_r",), trials=2)
SECRETS = ("078-05-", "Zygmunt", "Quaker", "QUAKER", "/1961", "1961-", "Dr Who", "2031-03-07")


def loans(time=None):
    draw, rows = np.random.default_rng(0), 400
    income = draw.integers(10, 90, rows)
    frame = {
        "ssn": [f"078-05-{1000 + n // 2}" if n % 50 else "" for n in range(rows)],
        "name": [f"Zygmunt {n}" for n in range(rows)],
        "faith": draw.choice(["Quaker", "Quaker", "QUAKER", "Dr Who"], rows),
        "born": [f"{1 + n % 12:02}/{1 + n // 40:02}/1961" for n in range(rows)],
        "applied": pd.date_range("2031-01-01", periods=rows // 2).repeat(2).strftime("%Y-%m-%d"),
        "share": draw.integers(1, 4, rows),
        "amount": draw.integers(100, 900, rows),
        "income": income,
        "risk": np.where(income + draw.normal(0, 15, rows) < 40, "bad", "good"),
    }
    content = pd.DataFrame(frame).to_csv(index=False).encode()
    return read_table(content, name="loans.csv", ignore=["faith", "amount"]).with_roles("ssn", time, "share")


def found_in(content):
    texts = []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            texts.append(archive.read(name).decode("latin-1"))
            if name.endswith(".parquet"):
                texts.append(pq.read_table(io.BytesIO(archive.read(name))).to_pandas().to_csv())
    return {secret for secret in SECRETS if any(secret in text for text in texts)}


def rows_of(problem):
    folds = [fold.kept.tolist() for fold in problem.partition.folds]
    return [rows.tolist() for rows in vars(problem.split).values()], folds


@pytest.mark.parametrize("time", [None, "applied"])
def test_the_values_stay_behind_and_the_run_is_the_same(time):
    store, table = Store(), loans(time)
    assert any("/1961" in notice for notice in table.notices)
    run_id = work(store, create_comparison(store, table, SETTINGS)).id
    assert found_in(pack_run(store, run_id, all_columns=True)) >= set(SECRETS) - {"QUAKER"}
    content = pack_run(store, run_id)
    assert found_in(content) == set()
    opened = unpack_run(store, content)
    before, after = load_comparison(store, run_id), load_comparison(store, opened)
    assert (before.solutions, before.estimate, before.basis.division) == (
        after.solutions,
        after.estimate,
        after.basis.division,
    )
    original, context = load_context(store, run_id), load_context(store, opened)
    assert context.table.frame["share"].equals(table.frame["share"]) and context.table.frame["amount"].isna().all()
    assert rows_of(context.problem) == rows_of(original.problem) == rows_of(prepare(context.table, SETTINGS)[0].problem)
    assert store.table(unpack_run(store, pack_run(store, opened))).frame.equals(context.table.frame)
    for each in (run_id, opened):
        resume(store, each, methods=["cart"])
        work(store, each)
    assert load_comparison(store, opened).solutions == load_comparison(store, run_id).solutions != before.solutions


def test_a_kept_out_column_that_costs_are_a_multiple_of_travels():
    store, table = Store(), loans()
    run_id = work(store, create_comparison(store, table, replace(SETTINGS, costs=Costs("bad", "0.6*Amount", 40)))).id
    content = pack_run(store, run_id)
    opened = unpack_run(store, content)
    assert found_in(content) == set() and store.table(opened).frame["amount"].equals(table.frame["amount"])
    assert load_comparison(store, opened).estimate == load_comparison(store, run_id).estimate


def test_a_benchmark_keeps_its_groups():
    store, table = Store(), loans()
    run_id = create_benchmark(store, [table], SETTINGS, Repeats(1, 2))
    store.set_status(run_id, "stopped")
    content = pack_run(store, run_id)
    groups = protocol_dataset(store.table(unpack_run(store, content)), SETTINGS).groups
    assert found_in(content) == set() and groups.tolist() == protocol_dataset(table, SETTINGS).groups.tolist()


def test_the_command_says_what_it_left_out_and_keeps_it_if_asked(tmp_path, capsys):
    store, file = Store(), tmp_path / "run.rulefront"
    run_id = create_comparison(store, loans(), SETTINGS)
    store.set_status(run_id, "stopped")
    assert main(["runs", "save", run_id, "-o", str(file)]) == 0
    assert 'leaves out the values of "ssn", "name"' in capsys.readouterr().err and not found_in(file.read_bytes())
    assert main(["runs", "save", run_id, "-o", str(file), "--all-columns"]) == 0
    assert "078-05-" in found_in(file.read_bytes())


def test_notices_that_name_no_column_quote_no_cell():
    rows = (f"Zygmunt {n} Müller,{20 + n},{'ab'[n % 2]}\n" for n in range(30))
    table = read_table(f"name,age,risk\n{''.join(rows)}\nZygmunt 31 Müller\n".encode("cp1252"))
    assert all(secret in " ".join(table.notices) for secret in ("Zygmunt", "ller"))
    kept = " ".join(without_values(table, ["name"]).notices)
    assert "Skipped row" in kept and "encoding" in kept and "Zygmunt" not in kept and "ller" not in kept
