"""How long the Robustness page takes in the browser on german: `python -m benchmarks.robustness_speed`.

The picks of the four default methods are pinned, and no view has been cached. Times are wall-clock, so run it on an
idle computer. Exits with 1 if a view takes over 3 s.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.browser import chromium, dashboard, go_to, press, seconds_to_answer, settle
from benchmarks.yardstick import yardstick_seconds
from rulefront import read_table
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison

MOST_SECONDS = 3


def main() -> int:
    yardstick = yardstick_seconds()
    with tempfile.TemporaryDirectory() as home, dashboard(Path(home)) as address, chromium() as browser:
        page, store = browser.new_page(viewport={"width": 1400, "height": 1000}), Store(Path(home))
        run = work(store, create_comparison(store, read_table("german"), Settings()))
        store.set_pins(run.id, [pick.id for pick in load_comparison(store, run.id).picks()[:4]])
        page.goto(f"{address}/fronts?run={run.id}")
        page.wait_for_selector(".scatterlayer .point")
        go_to(page, "Rules")
        steps: dict[str, tuple[Callable[[], object], str]] = {
            "the page opens": (page.get_by_test_id("stTopNavLink").filter(has_text="Robustness").click, "hurts most"),
            "incomplete setting": (page.get_by_role("radio", name="incomplete").click, "Each set is learned again"),
            "decision regions": (page.get_by_role("tab", name="Decision regions").click, "A region has the colour"),
            "coverage space": (page.get_by_role("tab", name="Coverage space").click, "A rule starts at the top"),
            "making characteristic": (partial(press, page, "Make it characteristic"), "Save and pin"),
        }
        waits = {name: seconds_to_answer(page, act, text) for name, (act, text) in steps.items()}
        press(page, "Save and pin")
        settle(page)
        waits["abstaining"] = seconds_to_answer(page, page.get_by_role("tab", name="Abstaining").click, "one floor")
    for name, seconds in waits.items():
        print(f"{name:24}{seconds:6.2f} s{seconds / yardstick:6.1f} yardsticks")
    return int(max(waits.values()) > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
