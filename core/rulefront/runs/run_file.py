"""A run as one file that another installation can open: a zip of JSON and Parquet, with no pickle."""

import base64
import io
import json
import os
import zipfile
from dataclasses import replace
from typing import Any, TypeAlias

from rulefront.data.bounded import read_at_most
from rulefront.data.limits import MAX_FILE_BYTES, check_file_size
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.runs.consistency import check_run, require
from rulefront.runs.damage import StoreError, decoding_records
from rulefront.runs.database import connect_to_memory
from rulefront.runs.kept_out import discreet, kept_out_columns, without_values
from rulefront.runs.store import Store, new_id
from rulefront.search.basis import Basis
from rulefront.search.settings import Settings

SUFFIX = ".rulefront"
FILE_VERSION = 3
MOST_UNPACKED_BYTES = 2 * 2**30
# Parsed, JSON takes several times its size.
MOST_RESULT_BYTES = 500 * 2**20

_Rows: TypeAlias = dict[str, list[dict[str, Any]]]

_FORMAT = "rulefront.run"
_INDEX = "run.json"
# By table, the columns that a file of this version holds.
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
        "draft",
    ),
    "run_tables": ("position", "name", "target", "rows", "split", "content", "groups", "basis"),
    "steps": ("name", "state", "done", "total", "message"),
    "ensembles": ("record", "forest"),
    "decisions": ("part", "answers"),
    "solutions": ("id", "method", "record", "ruleset"),
    "trials": ("method", "params", "solution"),
    "fold_results": ("position", "seed", "fold", "finished", "results"),
}
_TYPES = {"TEXT": str, "INTEGER": int, "REAL": int | float, "BLOB": bytes}


def pack_run(store: Store, run_id: str, *, all_columns: bool = False) -> bytes:
    """The run with its table, results, pins, notes and draft. Kept-out columns have values only with `all_columns`."""
    rows, packed = _rows(store, run_id), io.BytesIO()
    for row in () if all_columns else rows["run_tables"]:
        _leave_out_values(row, store.run(run_id).settings)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in rows["run_tables"]:
            archive.writestr(f"table-{row['position']}.parquet", row.pop("content"))
            row["split"] = row["split"] and base64.b64encode(row["split"]).decode()
        archive.writestr(_INDEX, json.dumps({"format": _FORMAT, "version": FILE_VERSION, **rows}))
    return packed.getvalue()


def read_run_file(path: str | os.PathLike[str]) -> bytes:
    return read_at_most(path, MAX_FILE_BYTES, "a saved run")


def unpack_run(store: Store, content: bytes) -> str:
    """Add a file's run to the store, under a new id. A file that does not open whole adds nothing."""
    check_file_size(len(content))
    try:
        rows = _contents(content)
        # Tried apart, because a long transaction in the real store would hold up every run that is going.
        apart = Store(store.home, db=connect_to_memory())
        _check_types(apart, rows)
        check_run(apart, _insert(apart, rows))
    except Exception as error:
        if isinstance(error, InputError) and not isinstance(error, StoreError):
            raise
        raise InputError("This is not a saved Rulefront run, or it is damaged.") from None
    return _add(store, rows)


def copy_run(store: Store, run_id: str) -> str:
    """A run of one's own with the same results, to change or go on with."""
    rows = _rows(store, run_id)
    rows["runs"][0]["name"] += " (copy)"
    return _add(store, rows)


def _rows(store: Store, run_id: str) -> _Rows:
    if (run := store.run(run_id)).active:
        raise InputError("This run is still going. Save it when it has ended.")
    rows = {}
    for table, columns in _COLUMNS.items():
        query = f"SELECT {', '.join(columns)} FROM {table} WHERE {_run_column(table)} = ? ORDER BY rowid"
        rows[table] = [dict(row) for row in store.db.execute(query, (run_id,))]
    # Another visitor's draft is theirs alone.
    rows["runs"][0]["draft"] = run.draft
    return rows


@decoding_records()
def _leave_out_values(row: dict[str, Any], settings: Settings) -> None:
    table = Table.from_bytes(row["content"])
    if names := kept_out_columns(table.schema, settings):
        row["content"] = without_values(table, names).to_bytes()
        if row["basis"] is not None:
            basis = Basis.from_json(row["basis"])
            notices, warnings = (discreet(texts, table, names) for texts in (basis.notices, basis.warnings))
            row["basis"] = replace(basis, notices=notices, warnings=warnings).to_json()


def _contents(content: bytes) -> _Rows:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(f"The run unpacks to more than the limit of {MOST_UNPACKED_BYTES // 2**30} GB.")
        if archive.getinfo(_INDEX).file_size > MOST_RESULT_BYTES:
            raise InputError(f"The run's results unpack to more than the limit of {MOST_RESULT_BYTES // 2**20} MB.")
        data = json.loads(_member(archive, _INDEX))
        require(data["format"] == _FORMAT and isinstance(data["version"], int))
        if data["version"] > FILE_VERSION:
            raise InputError(f"This run file is version {data['version']}, from a newer Rulefront. Please upgrade.")
        data.setdefault("decisions", [])
        data["runs"] = [{"draft": ""} | row for row in data["runs"]]
        for position, row in enumerate(data["run_tables"]):
            if data["version"] < 3:
                row |= {"groups": None, "basis": None}
            row["content"] = _member(archive, f"table-{position}.parquet")
            row["split"] = row["split"] and base64.b64decode(row["split"])
    return {table: data[table] for table in _COLUMNS}


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """A zip may understate a size. `zipfile` keeps to it only for these two methods, and only when told the size."""
    facts = archive.getinfo(name)
    require(facts.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    with archive.open(facts) as member:
        return member.read(facts.file_size)


def _check_types(store: Store, rows: _Rows) -> None:
    """SQLite would keep text in a column of numbers."""
    for table, columns in _COLUMNS.items():
        declared = {column["name"]: column["type"] for column in store.db.execute(f"PRAGMA table_info({table})")}
        for name in columns:
            kind: Any = _TYPES[declared[name]]
            require(all(row[name] is None or isinstance(row[name], kind) for row in rows[table]))


def _add(store: Store, rows: _Rows) -> str:
    values = (value for table in rows.values() for row in table for value in row.values())
    with store.writing():
        store.make_room(*(len(value) for value in values if isinstance(value, str | bytes)))
        return _insert(store, rows)


def _insert(store: Store, rows: _Rows) -> str:
    run_id = new_id()
    (run,) = rows["runs"]
    if run["status"] not in ("finished", "stopped"):
        run["status"] = "interrupted"
    with store.writing():
        for table, columns in _COLUMNS.items():
            query = f"INSERT INTO {table} ({_run_column(table)}, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
            store.db.executemany(query, [(run_id, *(row[column] for column in columns)) for row in rows[table]])
        store.db.execute("UPDATE runs SET owner = ? WHERE id = ?", (store.visitor, run_id))
    return run_id


def _run_column(table: str) -> str:
    return "id" if table == "runs" else "run"
