"""Large input is read, and input past a limit is refused: `python -m benchmarks.limits [WORD ...]`.

Each case runs in a process of its own, under a cap on memory and CPU time. Words choose cases by name.
It needs Linux, and 1 GB in the temporary folder. The exit status is 1 if a case fails.
"""

import argparse
import io
import json
import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import xlsxwriter

from benchmarks.yardstick import yardstick_seconds
from rulefront.data import limits
from rulefront.data.features import Features
from rulefront.ensembles import model_files
from rulefront.errors import InputError
from rulefront.reading.sheet import read_table
from rulefront.rules import limits as rule_limits
from rulefront.rules.files import load_rules

# GB and CPU seconds.
_CAP_TO_READ, _CAP_TO_REFUSE = (8, 120), (2, 15)
_SHEET = "xl/worksheets/sheet1.xml"

Writer = Callable[[Path], object]


class Case(NamedTuple):
    """`refusal` is a phrase of the message, or None where the input must be read."""

    name: str
    write: Writer
    load: Callable[[Path], object]
    refusal: str | None = None


def mixed_table(rows: int, columns: int, classes: int = 20) -> pa.Table:
    """Decimals that rarely repeat, amounts, counts, categories, one column of dates, and the class."""
    random = np.random.default_rng(0)

    def words(count: int) -> pa.Array:
        return pa.array([f"Größe {index}" for index in range(count)]).take(random.integers(count, size=rows))

    draws = (
        lambda: random.normal(size=rows).round(6),
        lambda: words(5),
        lambda: random.integers(100, size=rows),
        lambda: pa.array(random.gamma(2, 50, rows).round(2), mask=random.random(rows) < 0.05),
        lambda: words(40),
    )
    table = {f"x{index}": draws[index % len(draws)]() for index in range(columns - 2)}
    days = np.datetime64("2020-01-01") + random.integers(2000, size=rows)
    return pa.table(table | {"day": days, "class": words(classes)})


def write_csv(rows: int, columns: int, path: Path) -> None:
    pyarrow.csv.write_csv(mixed_table(rows, columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def write_report(rows: int, columns: int, path: Path) -> None:
    """Semicolons, decimal commas, Windows-1252, a title and a closing note."""
    pyarrow.csv.write_csv(mixed_table(rows, columns), path)
    text = path.read_text("utf-8").replace(",", ";").replace(".", ",")
    path.write_text(f"Loans\n\n{text}\nSource: a survey\n", "cp1252")


def write_workbook(rows: int, columns: int, path: Path) -> None:
    table = mixed_table(rows, columns)
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for place, name in enumerate(table.column_names):
            sheet.write_column(0, place, [name, *table[name].to_pylist()])


def write_zeros(size: int, path: Path) -> None:
    with path.open("wb") as file:
        file.truncate(size)


def write_lines(header: str, line: str, count: int, path: Path) -> None:
    path.write_text(f"{header}\n" + f"{line}\n" * count)


def write_sheet(rows: Iterable[bytes], path: Path) -> None:
    """A workbook with these rows of XML, whose shared text number 0 has 30,000 characters."""
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet().write(0, 0, "x" * 30_000)
    small = zipfile.ZipFile(content)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in set(small.namelist()) - {_SHEET}:
            archive.writestr(name, small.read(name))
        with archive.open(_SHEET, "w", force_zip64=True) as sheet:
            for piece in chain([b"<worksheet><sheetData>"], rows, [b"</sheetData></worksheet>"]):
                sheet.write(piece)


def write_far_cells(path: Path) -> None:
    write_sheet([b'<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'], path)


def write_xgboost(trees: int, depth: int, path: Path, *, full: bool = True) -> None:
    """Each tree is full, or else one long branch."""
    splits = 2**depth - 1 if full else depth
    nodes = 2 * splits + 1
    inner = range(splits) if full else range(0, nodes - 1, 2)
    left = [-1] * nodes
    for order, node in enumerate(inner):
        left[node] = 2 * order + 1
    tree = {
        "tree_param": {"size_leaf_vector": "1"},
        "left_children": left,
        "right_children": [child + (child > 0) for child in left],
        "split_conditions": np.random.default_rng(0).random(nodes).round(4).tolist(),
        **{field: [0] * nodes for field in ("split_indices", "default_left", "loss_changes")},
    }
    learner = {
        "objective": {"name": "binary:logistic"},
        "attributes": {},
        "learner_model_param": {"num_feature": "1", "num_class": "0", "base_score": "0.5"},
        "gradient_booster": {"model": {"gbtree_model_param": {}, "trees": [tree] * trees}},
    }
    path.write_text(json.dumps({"version": [3, 4], "learner": learner}))


def write_lightgbm(inputs: int, category_words: int, path: Path) -> None:
    names = " ".join(f"x{index}" for index in range(inputs))
    tree = f"leaf_value=0 1\ncat_threshold={'4294967295 ' * category_words}"
    path.write_text(f"tree\nobjective=binary\nnum_class=1\nfeature_names={names}\nTree=0\n{tree}\nend of trees")


def load_model(path: Path) -> None:
    model_files.read_model_file(path.read_bytes(), Features.of(pd.DataFrame({"x": [0.0, 1.0]})), [0, 1])


def writing(make: Callable[[], str]) -> Writer:
    return lambda path: path.write_text(make())


def table_cases() -> list[Case]:
    rows, cells, unpacked = limits.MAX_ROWS, limits.MAX_CELLS, limits.MAX_UNPACKED_BYTES
    shared_text = b'<row><c t="s"><v>0</v></c></row>'
    read: dict[str, Writer] = {
        "CSV, 1,000,000 x 20": partial(write_csv, 1_000_000, 20),
        "CSV as a German report, 1,000,000 x 20": partial(write_report, 1_000_000, 20),
        "CSV, 50,000 x 500": partial(write_csv, 50_000, 500),
        "CSV at the limits of rows and cells": partial(write_csv, rows, cells // rows),
        "CSV at the limit of columns": partial(write_csv, 1000, limits.MAX_COLUMNS),
        "Parquet, 1,000,000 x 20": lambda path: pq.write_table(mixed_table(1_000_000, 20), path),
        "workbook, 100,000 x 20": partial(write_workbook, 100_000, 20),
    }
    refused: dict[str, tuple[Writer, str]] = {
        "file size": (partial(write_zeros, limits.MAX_FILE_BYTES + 10**6), "MB, and the limit"),
        "line length": (writing(lambda: "x" * 10 * limits.MAX_LINE_BYTES), "a line of over"),
        "rows": (partial(write_lines, "x,y", "1,a", rows + 1), "rows, and the limit"),
        "rows in Parquet": (lambda path: pq.write_table(pa.table({"x": pa.nulls(10 * rows)}), path), "rows, and the"),
        "columns": (partial(write_lines, "x," * limits.MAX_COLUMNS + "y", "1,a", 10), "columns, and the limit"),
        "cells": (partial(write_lines, "x," * 99 + "y", "1," * 99 + "a", cells // 100 + 1), "cells, and the limit"),
        "cells, by a stray one in a workbook": (write_far_cells, "stray cells"),
        "unpacked size": (partial(write_sheet, repeat(b" " * 10**6, unpacked // 10**6 + 1)), "unpacks to"),
        "unpacked size, by a shared text": (partial(write_sheet, repeat(shared_text, 10**6)), "unpacks to"),
        "classes": (lambda path: pq.write_table(mixed_table(100_000, 20, limits.MAX_CLASSES + 1), path), "classes"),
    }
    return [
        *(Case(name, write, read_table) for name, write in read.items()),
        *(Case(f"table: {name}", write, read_table, phrase) for name, (write, phrase) in refused.items()),
    ]


def model_cases() -> list[Case]:
    trees, parts = model_files.MAX_NODES // 2047, model_files.MAX_PARTS
    refused: dict[str, tuple[Writer, str]] = {
        "file size": (partial(write_zeros, model_files.MAX_MODEL_BYTES + 10**6), "MB, and the limit"),
        "nodes": (partial(write_xgboost, trees + 1, 10), "nodes, and the limit"),
        "depth": (partial(write_xgboost, 1, model_files.MAX_DEPTH + 1, full=False), "deep tree"),
        "inputs": (partial(write_lightgbm, model_files.MAX_INPUTS + 1, 0), "inputs, and the limit"),
        "categories": (partial(write_lightgbm, 1, model_files.MAX_CATEGORY_CODES // 32 + 1), "categories in its"),
        "lists": (writing(lambda: '{"learner":[' + "[]," * 3 * parts + "[]]}"), "lists and objects"),
        "lines": (writing(lambda: "tree\n" + "\nTree=0\n" * parts), "lines, and the limit"),
        "nesting": (writing(lambda: '{"learner":' + "[" * 10**6), "damaged"),
    }
    return [
        Case("model at the limit of nodes", partial(write_xgboost, trees, 10), load_model),
        *(Case(f"model: {name}", write, load_model, phrase) for name, (write, phrase) in refused.items()),
    ]


def rule_cases() -> list[Case]:
    size, depth = rule_limits.MOST_CHARACTERS, rule_limits.DEEPEST_NESTING
    rule = "IF x > 1 THEN a\n"

    def nested(levels: int) -> str:
        return f"IF {'(' * levels}x > 1{')' * levels} THEN a\nELSE b"

    refused: dict[str, tuple[Callable[[], str], str]] = {
        "text size": (lambda: rule * (size // len(rule) + 1), "limit"),
        "text nesting": (partial(nested, depth + 1), "limit"),
        "text nesting, by far": (partial(nested, 10**6), "limit"),
        "JSON size": (lambda: json.dumps({"rules": " " * size}), "limit"),
        "JSON nesting": (lambda: '{"rules":' + "[" * 10**6 + "]" * 10**6 + "}", "limit"),
    }
    return [Case(f"rules: {name}", writing(make), load_rules, phrase) for name, (make, phrase) in refused.items()]


CASES = {case.name: case for case in (*table_cases(), *model_cases(), *rule_cases())}


def write_input(name: str, path: Path) -> None:
    CASES[name].write(path)


def load_under_caps(name: str, path: Path) -> tuple[str | None, float, float]:
    """The refusal if there is one, the CPU seconds after start-up, and the process's peak memory in GB."""
    gigabytes, seconds = _CAP_TO_READ if CASES[name].refusal is None else _CAP_TO_REFUSE
    start, refusal = time.process_time(), None
    resource.setrlimit(resource.RLIMIT_DATA, (gigabytes * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (int(start) + seconds,) * 2)
    try:
        CASES[name].load(path)
    except InputError as error:
        refusal = str(error)
    return refusal, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def in_own_process(function: Callable[[str, Path], Any], name: str, path: Path) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, name, path).result()


def passes(case: Case, yardstick: float) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        in_own_process(write_input, case.name, path)
        title = f"{case.name} ({path.stat().st_size / 1e6:,.1f} MB)"
        try:
            refusal, seconds, memory = in_own_process(load_under_caps, case.name, path)
        except (BrokenProcessPool, MemoryError) as error:
            print(f"FAILED {title}: it crashed or met a cap ({type(error).__name__})", flush=True)
            return False
    passed = refusal is None if case.refusal is None else case.refusal in (refusal or "")
    figures = f"{seconds:.1f} s, {seconds / yardstick:.1f} yardsticks, {memory:.2f} GB"
    print(f"{'ok' if passed else 'FAILED'} {title}: {figures}. {(refusal or 'Read.')[:200]}", flush=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    words = parser.parse_args().words
    cases = [case for name, case in CASES.items() if not words or any(word in name for word in words)]
    if not cases:
        parser.error("no case has such a name")
    yardstick = yardstick_seconds()
    print(f"One yardstick is {yardstick:.2f} s.")
    failures = sum(not passes(case, yardstick) for case in cases)
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
