"""A run as one file that another installation can open: a zip of JSON and Parquet, with no pickle."""

import base64
import io
import json
import secrets
import sqlite3
import zipfile
from typing import Any

import numpy as np

from rulefront.analysis.protocol import Plan
from rulefront.analysis.statistics import MEASURES, result_table
from rulefront.errors import InputError
from rulefront.metrics.evaluation import measure
from rulefront.runs.benchmarking import load_records
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.store import Store
from rulefront.search.records import OWN_RULES

SUFFIX = ".rulefront"
FILE_VERSION = 1
MOST_UNPACKED_BYTES = 2 * 2**30

_FORMAT = "rulefront.run"
# By table, the columns that a file of this version holds. Later columns must have defaults.
_COLUMNS = {
    "runs": (
        "kind",
        "name",
        "created",
        "status",
        "status_since",
        "message",
        "settings",
        "plan",
        "versions",
        "pins",
        "notes",
    ),
    "run_tables": ("position", "name", "target", "rows", "split", "content"),
    "steps": ("name", "state", "done", "total", "message"),
    "ensembles": ("record", "forest"),
    "solutions": ("id", "method", "record", "ruleset"),
    "trials": ("method", "params", "solution"),
    "fold_results": ("position", "seed", "fold", "finished", "results"),
}


def pack_run(store: Store, run_id: str) -> bytes:
    """The run with its table, results, pins and notes."""
    if store.run(run_id).active:
        raise InputError("This run is still going. Save it when it has ended.")
    data: dict[str, Any] = {"format": _FORMAT, "version": FILE_VERSION}
    for table, columns in _COLUMNS.items():
        query = f"SELECT {', '.join(columns)} FROM {table} WHERE {_owner(table)} = ? ORDER BY rowid"
        data[table] = [dict(row) for row in store.db.execute(query, (run_id,))]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in data["run_tables"]:
            archive.writestr(f"table-{row['position']}.parquet", row.pop("content"))
            row["split"] = row["split"] and base64.b64encode(row["split"]).decode()
        archive.writestr("run.json", json.dumps(data))
    return packed.getvalue()


def unpack_run(store: Store, content: bytes) -> str:
    """Add a file's run to the store, under a new id. A file that does not open whole adds nothing."""
    run_id = secrets.token_hex(8)
    try:
        with store.db:
            _insert(store, run_id, _contents(content))
            _check(store, run_id)
    except (InputError, sqlite3.OperationalError):
        raise
    except Exception:
        raise InputError("This is not a saved Rulefront run, or it is damaged.") from None
    return run_id


def _contents(content: bytes) -> dict[str, Any]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(f"The run unpacks to more than the limit of {MOST_UNPACKED_BYTES // 2**30} GB.")
        data = json.loads(archive.read("run.json"))
        _require(data["format"] == _FORMAT)
        if data["version"] > FILE_VERSION:
            raise InputError(f"This run file is version {data['version']}, from a newer Rulefront. Please upgrade.")
        for row in data["run_tables"]:
            row["content"] = archive.read(f"table-{row['position']}.parquet")
            row["split"] = row["split"] and base64.b64decode(row["split"])
    return dict(data)


def _insert(store: Store, run_id: str, data: dict[str, Any]) -> None:
    (run,) = data["runs"]
    if run["status"] not in ("finished", "stopped"):
        run["status"] = "interrupted"
    for table, columns in _COLUMNS.items():
        query = f"INSERT INTO {table} ({_owner(table)}, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
        store.db.executemany(query, [(run_id, *(row[column] for column in columns)) for row in data[table]])


def _check(store: Store, run_id: str) -> None:
    """Load everything once, and measure the rules again, so that what the file claims is what they do."""
    run = store.run(run_id)
    _require(0 < float(run.created) < 2**35 and all(isinstance(pin, str) for pin in run.pins or ()))
    if run.kind == "benchmark":
        folds, records = Plan(**run.plan).folds, load_records(store, run_id)
        _require(all(len(store.table(run_id, position).frame) == t.rows for position, t in enumerate(run.tables)))
        _require(all(record["method"] in run.settings.methods for record in records))
        for name in MEASURES:
            result_table(records, name, folds)
        return
    context = load_context(store, run_id)
    if context.ensemble is not None:
        forest = context.ensemble.forest
        inner = np.flatnonzero(forest.test >= 0)
        # Children come after their parents, so no walk can loop.
        _require(bool((forest.left[inner] > inner).all() and (forest.right[inner] > inner).all()))
        context.ensemble.bits_on(context.problem.parts["test"])
    for solution in load_comparison(store, run_id).solutions:
        _require(solution.method in (*run.settings.methods, OWN_RULES))
        for part in ("train", "test"):
            again, stored = measure(solution.ruleset, context.problem.parts[part]), getattr(solution, part)
            _require((again.confusion, again.class_counts) == (stored.confusion, stored.class_counts))


def _owner(table: str) -> str:
    return "id" if table == "runs" else "run"


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("inconsistent run file")
