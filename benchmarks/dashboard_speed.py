"""How long a user waits in the browser, kernels warm: `python -m benchmarks.dashboard_speed`.

Times are wall-clock, from the click until the page shows the answer, so run it on an idle computer.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import chromium, click_here, dashboard, hover_point, press, settle
from benchmarks.reference import SHARED
from benchmarks.yardstick import cpu_seconds, yardstick_seconds
from rulefront import read_table
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison

_RINGS = """JSON.stringify(
    document.querySelector('.st-key-front .js-plotly-plot')?.data?.find(trace => trace.name == 'Automatic pick').x
)"""
_PREVIEWED = "document.querySelector('.rf-card').dataset.solution"
_EDITED = """IF capital_gain > {} THEN ">50K"
ELSE IF marital_status = "Married-civ-spouse" AND age > 30 AND hours_per_week >= 40 THEN ">50K"
ELSE "<=50K"
"""


def seconds_until(page: Page, act: Callable[[], object], condition: str) -> float:
    start = time.perf_counter()
    act()
    page.wait_for_function(condition, timeout=60_000)
    return time.perf_counter() - start


def main_job(page: Page, address: str, store: Store) -> dict[str, list[float]]:
    page.goto(f"{address}/train?data=sample:german")
    page.get_by_role("button", name="Start training").wait_for()
    settle(page)
    first = seconds_until(
        page, partial(press, page, "Start training"), "document.querySelector('.scatterlayer .point')"
    )
    end = first + seconds_until(page, lambda: None, "document.querySelector('.rf-card')")
    comparison = load_comparison(store, store.runs()[0].id)
    clicks, moves = [], []
    for solution in comparison.front("fbt"):
        settle(page)
        hover_point(page, solution.id)
        clicks.append(seconds_until(page, partial(click_here, page), f"{_PREVIEWED} != '{page.evaluate(_PREVIEWED)}'"))
    for key in ("End", "Home") * 3:
        settle(page)
        moves.append(
            seconds_until(
                page,
                partial(page.get_by_role("slider").press, key),
                f"![undefined, '{page.evaluate(_RINGS)}'].includes({_RINGS})",
            )
        )
    return {
        "german: first points": [first],
        "german: the end": [end],
        "german: a click": clicks,
        "german: a slider move": moves,
    }


def workshop(page: Page, address: str, store: Store) -> dict[str, list[float]]:
    settings = Settings(methods=("rulecosi",), trials=3)
    run_id = work(store, create_comparison(store, read_table(SHARED / "data" / "adult.csv"), settings)).id
    page.goto(f"{address}/workshop?run={run_id}")
    page.get_by_role("textbox", name="Rules").wait_for()
    settle(page)
    edits = []
    for threshold in range(5000, 5800, 100):
        page.get_by_role("textbox", name="Rules").fill(_EDITED.format(threshold))
        shown = f"document.querySelector('.rf-card')?.textContent.includes('{threshold}')"
        edits.append(seconds_until(page, partial(page.keyboard.press, "Control+Enter"), shown))
        settle(page)
    context, thresholds = load_context(store, run_id), iter(range(100))
    engine = cpu_seconds(lambda: context.own_solution(_EDITED.format(next(thresholds))))
    return {"adult: the first edit": edits[:1], "adult: a further edit": edits[1:], "adult: rescoring alone": [engine]}


def main() -> None:
    yardstick = yardstick_seconds()
    with tempfile.TemporaryDirectory() as home, dashboard(Path(home)) as address, chromium() as browser:
        page, store = browser.new_page(viewport={"width": 1400, "height": 1000}), Store(Path(home))
        waits = main_job(page, address, store) | workshop(page, address, store)
    print(f"{'':26}{'median s':>9}{'worst s':>9}{'yardsticks':>12}   (one is {yardstick:.2f} s)")
    for name, times in waits.items():
        median = statistics.median(times)
        print(f"{name:26}{median:9.3f}{max(times):9.3f}{median / yardstick:12.2f}")


if __name__ == "__main__":
    main()
