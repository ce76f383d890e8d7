"""Make the pictures in docs/images by doing the analyst's job in Chromium: `python -m benchmarks.screenshots`."""

import tempfile
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks.analyst_job import set_up_comparison, type_policy
from benchmarks.browser import chromium, dashboard, go_to, press, settle
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store

IMAGES = Path(__file__).parents[1] / "docs" / "images"
KNOCK_OUT = 'IF checking_status = "<0" AND duration > 36 THEN "bad"'


def add_amounts_and_constraints(page: Page) -> None:
    """On the Train page, once the goal is money. The first rule is left typed, but not yet applied."""

    def choose(label: str, column: str) -> None:
        # A rerun or a panel that is still opening would close the list.
        settle(page)
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("combobox", name=label).fill(column)
        page.get_by_role("option", name=column).click()
        settle(page)
        page.keyboard.press("Escape")

    for label, share in (("Missing one costs", "0.6"), ("A false alarm costs", "0.15")):
        page.get_by_role("spinbutton", name=label).fill(share)
        choose(f"{label}, per", "credit_amount")
    page.get_by_text("Constraints that every set must keep").click()
    choose("Higher values only count towards", "duration")
    page.get_by_role("textbox", name="Rules that come first").fill(KNOCK_OUT)


def short_sets(store: Store) -> str:
    """The query that pins a tree, a list and a sum of the latest run, each short enough for a picture."""
    run = max(store.runs(), key=lambda run: run.created)
    fronts = map(load_comparison(store, run.id).front, ("frontier", "intrees", "rulefit"))
    pins = [min(front, key=lambda solution: abs(solution.train.rules - 5.2)).id for front in fronts]
    return urlencode({"run": run.id, "pin": pins}, doseq=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, dashboard(Path(home)) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1360, "height": 900})
        page.set_default_timeout(300_000)

        def shoot(name: str) -> None:
            page.mouse.move(0, 0)
            settle(page)
            page.screenshot(path=IMAGES / f"{name}.png")

        page.goto(address)
        page.locator(".st-key-compare_bank-marketing button").click()
        page.locator(".rf-card").wait_for()
        shoot("fronts")

        page.goto(address)
        set_up_comparison(page)
        page.set_viewport_size({"width": 1360, "height": 1050})
        add_amounts_and_constraints(page)
        page.keyboard.press("Control+Enter")
        shoot("job-train")
        page.set_viewport_size({"width": 1360, "height": 900})
        press(page, "Start training")
        press(page, "Unpin all")
        settle(page)
        page.locator(".st-key-toggle_pin button").click()
        settle(page)
        type_policy(page)
        shoot("job-workshop")
        press(page, "Save and pin")
        page.get_by_role("radio", name="Test").click()
        page.set_viewport_size({"width": 1360, "height": 1450})
        shoot("job-rules")
        page.set_viewport_size({"width": 1360, "height": 900})
        go_to(page, "Fronts")
        shoot("job-fronts")

        page.goto(address)
        page.locator(".st-key-compare_zoo button").click()
        press(page, "Unpin all")
        settle(page)
        page.locator(".st-key-toggle_pin button").click()
        settle(page)
        go_to(page, "Robustness")
        press(page, "Make it characteristic")
        press(page, "Save and pin")
        settle(page)
        shoot("robustness")

        page.goto(address)
        page.locator(".st-key-compare_concrete button").click()
        page.locator(".rf-card").wait_for()
        page.goto(f"{address}/rules?{short_sets(Store(Path(home)))}")
        page.locator(".st-key-predicted .main-svg").first.wait_for()
        page.set_viewport_size({"width": 1360, "height": 2150})
        shoot("regression")


if __name__ == "__main__":
    main()
