"""The default comparison of large tables, and then its pages: `python -m benchmarks.scale [long] [wide] [classes]`.

The command is timed from reading the CSV file to printing the results. Pages are timed in the browser, on a fresh
server. Times are wall-clock, so run it on an idle computer with two cores.
"""

import argparse
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import chromium, dashboard, seconds_to_answer
from benchmarks.synthetic import synthetic_table
from benchmarks.yardstick import command_cost, yardstick_seconds
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store

SHAPES = {"long": (1_000_000, 20, 2), "wide": (20_000, 500, 2), "classes": (100_000, 20, 20)}
# Each with the last words that it draws.
_PAGES = {
    "Fronts": "All rule sets as a table",
    "Rules": "The rows that change",
    "Explain": "The smallest change alters",
    "Workshop": "Type or paste the policy",
    "Robustness": "A bar is as long as the loss",
    "Report": "Per-rule CSV",
    "Runs": "Rename",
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE")
    names = parser.parse_args().shapes or list(SHAPES)
    if not set(names) <= set(SHAPES):
        parser.error(f"the shapes are {', '.join(SHAPES)}")
    yardstick = yardstick_seconds()
    for rows, columns, classes in (SHAPES[name] for name in names):
        with tempfile.TemporaryDirectory() as folder:
            home, (X, y) = Path(folder), synthetic_table(rows, columns, classes)
            X.assign(label=y).to_csv(home / "table.csv", index=False)
            seconds, memory = command_cost(home, "compare", str(home / "table.csv"))
            store = Store(home)
            comparison = load_comparison(store, store.runs()[0].id)
            print(
                f"{rows:,} rows, {columns} columns, {classes} classes: {seconds:.0f} s, {seconds / yardstick:.0f} "
                f"yardsticks, {memory:.1f} GB\n{comparison}",
                flush=True,
            )
            report_pages(home)


if __name__ == "__main__":
    main()
