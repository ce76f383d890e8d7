import re

from playwright.sync_api import expect

from benchmarks.analyst_job import POLICY, set_up_comparison, type_policy
from benchmarks.browser import go_to, press, settle
from rulefront import Costs, RuleSet, difference
from rulefront.runs.results import load_comparison, load_context, save_own_rules
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.awkward import AWKWARD_RULES, AWKWARD_TEXTS, awkward_table


def download_report(page, path):
    with page.expect_download() as download:
        press(page, "Download the report")
    download.value.save_as(path)
    page.context.set_offline(True)
    report = page.context.new_page()
    report.goto(path.as_uri())
    expect(report.locator("#front0 .point").first).to_be_attached()
    return report


def test_costs_a_typed_policy_its_differences_and_the_report(page, address, tmp_path):
    page.goto(address)
    set_up_comparison(page, effort="Quick")
    press(page, "Start training")
    page.wait_for_url("**/fronts?*", timeout=300_000)
    expect(page.get_by_text('Always "good"')).to_be_visible()
    press(page, "Unpin all")
    expect(page.get_by_text("Nothing is pinned")).to_be_visible()
    page.locator(".st-key-toggle_pin button").click()
    settle(page)
    type_policy(page)
    press(page, "Save and pin")
    expect(page.locator(".rf-card")).to_have_count(2)
    page.get_by_role("radio", name="Test").click()

    store = Store()
    run = store.runs()[0]
    comparison, context = load_comparison(store, run.id), load_context(store, run.id)
    learned, policy = (comparison.by_id[pin] for pin in run.pins)
    assert run.settings.costs == Costs("bad", 5, 1)
    assert (learned, policy.ruleset.rules) == (comparison.recommended, RuleSet.from_text(POLICY).rules)
    assert not {"age", "personal_status"} & {column for s in comparison.solutions for column in s.ruleset.columns}
    rows = context.problem.split.test
    found = difference(
        learned.ruleset, policy.ruleset, context.table.X.iloc[rows], context.table.y.iloc[rows], run.settings.costs
    )
    said = f"{len(found.changed_rows)} of 200 rows change decision from A to B"
    expect(page.get_by_text(said)).to_be_visible()
    expect(page.locator(".rf-score > b")).to_have_text([f"{comparison.estimate.score:.3f}", f"{found.second:.3f}"])
    expect(page.locator(".rf-score").first).to_contain_text(f"{found.first:.3f} test")
    expect(page.get_by_role("button", name=f"Download {len(found.changed_rows)} rows")).to_be_visible()

    go_to(page, "Report")
    page.get_by_role("textbox", name="Your notes").fill("We recommend A.")
    page.keyboard.press("Control+Enter")
    settle(page)
    report = download_report(page, tmp_path / "report.html")
    for text in (
        "We recommend A.",
        said,
        "Policy in force",
        "female div/dep/mar",
        "CREP in plain words",
        "scikit-learn",
    ):
        expect(report.locator("body")).to_contain_text(text)


def test_awkward_text_stays_literal_in_every_page_and_the_report(page, address, tmp_path):
    store = Store()
    settings = Settings(methods=("cart",), trials=6, costs=Costs("<b>x</b>", 1.5))
    run_id = work(store, create_comparison(store, awkward_table(), settings)).id
    own = load_context(store, run_id).own_solution(AWKWARD_RULES, "$x$ <b>x</b>")
    save_own_rules(store, run_id, own)
    store.set_pins(run_id, [own.id, load_comparison(store, run_id).pick("cart").id])
    store.set_notes(run_id, "</script><b>x</b>")

    def expect_literal(shown, texts):
        for text in texts:
            expect(shown.locator("body")).to_contain_text(text)
        expect(shown.locator("b, tspan").filter(has_text=re.compile("^x$"))).to_have_count(0)
        expect(shown.locator(".katex, [data-testid=stException]")).to_have_count(0)

    page.goto(f"{address}/fronts?run={run_id}")
    expect_literal(page, ['Always "<b>x</b>"'])
    go_to(page, "Rules")
    expect_literal(page, [*AWKWARD_TEXTS, "A rule 1 → <b>x</b>"])
    for tab, text in [
        ("Groups", "Flagged as <b>x</b>"),
        ("Tree diagram", "<b>x</b> (rule"),
        ("Would it come back?", "used again"),
    ]:
        page.get_by_role("tab", name=tab).click()
        expect_literal(page, [text])
    go_to(page, "Explain")
    expect_literal(page, AWKWARD_TEXTS)
    go_to(page, "Workshop")
    press(page, "Copy A")
    page.get_by_role("tab", name="In a form").click()
    expect_literal(page, [*AWKWARD_TEXTS, "Suggested next conditions"])
    for title in ("Train", "Runs", "Report"):
        go_to(page, title)
        expect_literal(page, ["<b>x</b> table"])
    expect_literal(download_report(page, tmp_path / "report.html"), [*AWKWARD_TEXTS, "</script><b>x</b>"])
