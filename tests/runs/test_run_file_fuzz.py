"""Whatever a run file holds, it gives a run that can be shown, or a clear error and no run."""

import io
import json
import os
import random
import struct
import tracemalloc
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rulefront import InputError
from rulefront.data.limits import MAX_ROWS
from rulefront.export.report import report
from rulefront.runs import run_file
from rulefront.runs.benchmarking import load_records
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.run_file import pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.views.benchmark_plots import spread_figure
from rulefront.views.benchmark_tables import failure_lines, tables_as_text
from rulefront.views.wording import run_facts, step_title

CASES = int(os.environ.get("RULEFRONT_FUZZ_CASES", "60"))
RELEASED = Path(__file__).parents[1] / "fixtures" / "version-1"
ODD = [None, True, -1, 0, 7, 2**70, 0.5, float("nan"), float("inf"), "", "x", "\ud800", "../x", [], [[]], ["x"], {}]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    home = tmp_path_factory.mktemp("released")
    (home / "runs.sqlite").write_bytes((RELEASED / "runs.sqlite").read_bytes())
    store = Store(home)
    return {run.kind: pack_run(store, run.id) for run in store.runs()}


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def mutated(value, chance):
    """One change, somewhere inside; JSON within a string is entered too."""
    if isinstance(value, str) and value[:1] in ("{", "[") and chance.random() < 0.95:
        return json.dumps(mutated(json.loads(value), chance))
    if not value or not isinstance(value, dict | list) or chance.random() < 0.05:
        return chance.choice(ODD)
    key, action = chance.choice(list(value) if isinstance(value, dict) else range(len(value))), chance.random()
    if action < 0.06:
        del value[key]
    elif action < 0.12 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = mutated(value[key], chance)
    return value


def scratched(content, chance):
    at = chance.randrange(len(content))
    return content[:at] + chance.choice([b"", chance.randbytes(1) + content[at + 1 :], content[at + 9 :]])


def damaged(content, chance):
    files, where = members(content), chance.random()
    if where < 0.1:
        return scratched(content, chance)
    if where < 0.25:
        name = chance.choice(list(files))
        return zipped(files | {name: scratched(files[name], chance)})
    return zipped(files | {"run.json": json.dumps(mutated(json.loads(files["run.json"]), chance))})


def show(store, run):
    run_facts(run)
    if run.kind == "comparison":
        [step_title(step.name) for step in run.steps]
        comparison = replace(load_comparison(store, run.id), context=load_context(store, run.id))
        if comparison.solutions:
            report(comparison, title=run.name, notes=run.notes, versions=run.versions).encode()
    elif records := load_records(store, run.id):
        failure_lines(records)
        tables_as_text(records, ["balanced_accuracy", "rules"], run.plan["folds"], "welch", "markdown").encode()
        spread_figure(records, records[0]["dataset"], "rules")


@pytest.mark.parametrize("kind", ["comparison", "benchmark"])
def test_a_damaged_file_gives_a_run_that_can_be_shown_or_a_clear_error(saved, kind):
    store, opened = Store(), []
    for seed in range(CASES):
        try:
            run_id = None
            with suppress(InputError):
                run_id = unpack_run(store, damaged(saved[kind], random.Random(seed)))
            if run_id is not None:
                opened.append(run_id)
                show(store, store.run(run_id))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    assert 0 < len(opened) < CASES / 2 and {run.id for run in store.runs()} == set(opened)


def test_sizes_past_the_limits_are_refused(saved, monkeypatch):
    content, store = saved["comparison"], Store()
    for limit, message in [
        ("rulefront.runs.run_file.MOST_RESULT_BYTES", "results unpack to more than the limit"),
        ("rulefront.runs.run_file.MOST_UNPACKED_BYTES", "run unpacks to more than the limit"),
        ("rulefront.data.limits.MAX_FILE_BYTES", "The file has"),
    ]:
        monkeypatch.setattr(limit, 5000)
        with pytest.raises(InputError, match=message):
            unpack_run(store, content)


def test_a_small_table_file_that_stands_for_too_many_rows_is_refused_unread(saved):
    table = io.BytesIO()
    pq.write_table(pa.table({"x": np.zeros(MAX_ROWS + 1, np.int8)}), table)
    with pytest.raises(InputError, match="5,000,001 rows, and the limit"):
        unpack_run(Store(), zipped(members(saved["comparison"]) | {"table-0.parquet": table.getvalue()}))


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_zip_that_understates_its_size_is_not_unpacked(method):
    store, content = Store(), bytearray(zipped({run_file._INDEX: b" " * 20_000_000}, method))
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, 100)
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        unpack_run(store, bytes(content))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("ensembles", lambda record: record["params"].update(forcedsplits_filename="splits.json")),
        ("solutions", lambda record: record["test"].update(balanced_accuracy=0.999)),
        ("solutions", lambda record: record["train"].update(micro_crep=0.25)),
    ],
    ids=["a path for the library", "a better score", "a lower CREP"],
)
def test_what_a_file_claims_is_checked(saved, table, change):
    files = members(saved["comparison"])
    data = json.loads(files["run.json"])
    change(record := json.loads(data[table][0]["record"]))
    data[table][0]["record"] = json.dumps(record)
    with pytest.raises(InputError, match="damaged"):
        unpack_run(Store(), zipped(files | {"run.json": json.dumps(data)}))
