import runpy

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import go_to, press, settle
from rulefront.reading.samples import SAMPLES
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store


def test_from_the_sample_to_an_export(page, address, tmp_path):
    page.goto(address)
    page.locator(".st-key-compare_concrete button").click()
    page.wait_for_url("**/fronts?*", timeout=600_000)
    expect(page.locator(".st-key-front .js-plotly-plot")).to_contain_text("R²")
    go_to(page, "Rules")
    expect(page.locator(".rf-card")).to_have_count(3)
    comparison, frame = load_comparison(Store(), Store().runs()[0].id), pd.read_csv(SAMPLES["concrete"].path)
    first = comparison.by_id[page.locator(".rf-card").first.get_attribute("data-solution")]
    amounts = first.ruleset.predict(frame)
    expect(page.locator(".rf-score").first).to_contain_text(f"{first.test.r2:.3f}")

    go_to(page, "Explain")
    page.get_by_label("Or give its number").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"Its true amount is {frame.iloc[6, -1]:g}.")).to_be_visible()
    expect(page.locator(".rf-score > b").first).to_have_text(f"{amounts[6]:g}")

    go_to(page, "Report")
    settle(page)
    with page.expect_download() as download:
        press(page, "Python")
    download.value.save_as(tmp_path / "rules.py")
    exported = runpy.run_path(str(tmp_path / "rules.py"))["predict"]
    assert [exported(row) for row in frame.to_dict("records")] == amounts.tolist()
    expect(page.get_by_test_id("stException")).to_have_count(0)
