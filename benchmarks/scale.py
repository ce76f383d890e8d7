"""Whole jobs with default settings, from the command to the printed results: `python -m benchmarks.scale [JOB ...]`.

`first` compares german with no kernel compiled, and `small` does so again. `long`, `wide` and `classes` compare a large
CSV file, and then time its pages in the browser, on a fresh server. `--beside FOLDER` also times another version, given
its `core` folder. Times are wall-clock, so run it on an idle computer with two cores.
"""

import argparse
import tempfile
from itertools import product
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import chromium, dashboard, seconds_to_answer
from benchmarks.synthetic import synthetic_table
from benchmarks.yardstick import command_cost, yardstick_seconds
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store

SHAPES = {"long": (1_000_000, 20, 2), "wide": (20_000, 500, 2), "classes": (100_000, 20, 20)}
JOBS = ("first", "small", *SHAPES)
# Each with the last words that it draws.
_PAGES = {
    "Fronts": "All rule sets as a table",
    "Rules": "The rows that change",
    "Explain": "The smallest change alters",
    "Workshop": "Type or paste the policy",
    "Robustness": "A bar is as long as the loss",
    "Report": "Per-rule CSV",
    "Runs": "Rename",
    "Data": "The first rows",
    "Train": "Start training",
}
_SECONDS_TO_READ = 5


def page_waits(page: Page, address: str, run_id: str) -> dict[str, list[float]]:
    """By page, the first visit and the second."""
    page.goto(f"{address}/crep?run={run_id}")
    page.get_by_text("What is CREP").wait_for()
    waits: dict[str, list[float]] = {title: [] for title in _PAGES}
    for title in [*_PAGES, *_PAGES]:
        link = page.get_by_test_id("stTopNavLink").filter(has_text=title).first
        waits[title].append(seconds_to_answer(page, link.click, _PAGES[title]))
        if len(waits[title]) == 1:
            page.wait_for_timeout(1000 * _SECONDS_TO_READ)
    return waits


def report_pages(home: Path) -> None:
    with dashboard(home) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        for title, (first, again) in page_waits(page, address, Store(home).runs()[0].id).items():
            print(f"  {title:12}first {first:5.2f} s, again {again:5.2f} s", flush=True)


def report_command(title: str, home: Path, table: str, yardstick: float, variables: dict[str, str]) -> None:
    seconds, memory = command_cost(home, "compare", table, **variables)
    print(f"{title:16}{seconds:6.1f} s, {seconds / yardstick:5.1f} yardsticks, {memory:.2f} GB", flush=True)


def report_job(job: str, folder: Path, versions: dict[str, dict[str, str]], yardstick: float, pages: bool) -> None:
    table = "german"
    if job in SHAPES:
        X, y = synthetic_table(*SHAPES[job])
        X.assign(label=y).to_csv(table := str(folder / "table.csv"), index=False)
    for version, variables in versions.items():
        if job == "first":
            variables = variables | {"NUMBA_CACHE_DIR": str(folder / f"{version}-kernels")}
        report_command(f"{job}, {version}", folder / version, table, yardstick, variables)
    store = Store(folder / "ours")
    print(load_comparison(store, store.runs()[0].id), flush=True)
    if job in SHAPES and pages:
        report_pages(store.home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB")
    parser.add_argument("--beside", type=Path, metavar="FOLDER")
    parser.add_argument("--no-pages", action="store_true")
    given = parser.parse_args()
    if not set(given.jobs) <= set(JOBS):
        parser.error(f"the jobs are {', '.join(JOBS)}")
    versions: dict[str, dict[str, str]] = {"ours": {}}
    if given.beside:
        versions["other"] = {"PYTHONPATH": str(given.beside.resolve())}
    yardstick = yardstick_seconds()
    print(f"One yardstick is {yardstick:.2f} s.")
    with tempfile.TemporaryDirectory() as folder:
        # Between them, two classes and many compile every kernel that is needed.
        for (version, variables), sample in product(versions.items(), ("heart", "zoo")):
            command_cost(Path(folder, version), "compare", sample, "--trials", "4", **variables)
    for job in given.jobs or JOBS:
        with tempfile.TemporaryDirectory() as folder:
            report_job(job, Path(folder), versions, yardstick, not given.no_pages)


if __name__ == "__main__":
    main()
