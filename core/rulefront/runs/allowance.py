"""How much one visitor of a shared server may queue and store."""

import json
import sqlite3

from rulefront.errors import InputError
from rulefront.runs.limits import visitor_bytes, visitor_trials
from rulefront.search.settings import Settings

MOST_ACTIVE_RUNS = 10
# By table, its columns that can be large. SQLite knows a blob's length without reading it.
_LARGE_COLUMNS = {
    "run_tables": ("content", "split", "groups", "basis"),
    "ensembles": ("record", "forest"),
    "decisions": ("answers",),
    "solutions": ("record", "ruleset"),
    "trials": ("params",),
    "fold_results": ("results",),
}


def check_queued_work(db: sqlite3.Connection, active: list[str]) -> None:
    """`active` are the visitor's runs that go or wait, with the one that is to start."""
    if len(active) > MOST_ACTIVE_RUNS:
        raise InputError(
            f"You have {MOST_ACTIVE_RUNS} runs going or waiting, which is the limit on this server. "
            "Let one end, or stop one."
        )
    if (trials := sum(_trials_left(db, run_id) for run_id in active)) > visitor_trials():
        raise InputError(
            f"You would have {trials:,} trials to go, and the limit on this server is {visitor_trials():,}. "
            f"Choose fewer{', or let your other runs end' if len(active) > 1 else ''}."
        )


def stored_bytes(db: sqlite3.Connection, visitor: str) -> int:
    """In the visitor's runs, uploads aside."""
    own = "SELECT id FROM runs WHERE owner = :visitor"
    sums = [f"SELECT total(length(notes) + length(draft)) FROM runs WHERE id IN ({own})"]
    for table, columns in _LARGE_COLUMNS.items():
        sums.append(
            f"SELECT {' + '.join(f'total(length({name}))' for name in columns)} FROM {table} WHERE run IN ({own})"
        )
    return int(sum(db.execute(query, {"visitor": visitor}).fetchone()[0] for query in sums))


def check_stored(used: int, added: int) -> None:
    if used + added > visitor_bytes():
        more = f", this needs {added / 1e6:,.1f} MB more" if added > 50_000 else ""
        raise InputError(
            f"You have {used / 1e6:,.1f} MB stored{more}, and the limit on this server is "
            f"{visitor_bytes() / 1e6:,.0f} MB. Deleting runs on the Runs page makes room."
        )


def _trials_left(db: sqlite3.Connection, run_id: str) -> int:
    row = db.execute("SELECT kind, settings, plan FROM runs WHERE id = ?", (run_id,)).fetchone()
    settings, plan = Settings.from_json(row["settings"]), json.loads(row["plan"])

    def rows_in(table: str) -> int:
        return int(db.execute(f"SELECT count(*) FROM {table} WHERE run = ?", (run_id,)).fetchone()[0])

    each = len(settings.methods) * max(settings.trials, settings.base_trials)
    if row["kind"] == "benchmark":
        return each * max(rows_in("run_tables") * plan["seeds"] * plan["folds"] - rows_in("fold_results"), 0)
    return max(each - rows_in("trials"), 0)
