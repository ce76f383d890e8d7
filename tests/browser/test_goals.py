"""The fraud, clinical and credit jobs, each from the Train page's first question."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import go_to, press, settle
from benchmarks.screenshots import KNOCK_OUT, add_amounts_and_constraints
from rulefront import Constraints, Costs, Limits
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store


def answer(page, address, goal):
    page.goto(f"{address}/train?data=sample:german")
    page.get_by_role("radio", name="Quick").click()
    page.get_by_text(goal).click()
    settle(page)


def trained(page):
    press(page, "Start training")
    page.wait_for_url("**/fronts?*", timeout=300_000)
    return Store().runs()[0]


def test_a_budget_typed_just_before_starting_and_a_cut_off_saved(page, address):
    answer(page, address, "Catch the most within a budget")
    page.get_by_role("spinbutton", name="Flag at most").fill("12")
    run = trained(page)
    assert run.settings.limits == Limits("bad", max_flagged=0.12)
    expect(page.get_by_text("Expect to catch")).to_be_visible()

    go_to(page, "Rules")
    page.get_by_role("tab", name="Sensitivity").click()
    expect(page.get_by_text("Negative predictive value")).to_be_visible()
    page.get_by_role("tab", name="Cut-off").click()
    slider = page.get_by_role("slider", name="Cut-off")
    slider.focus()
    page.keyboard.press("End")
    page.wait_for_url("**cutoff_*")
    page.reload()
    expect(page.get_by_text("This point does not keep the run's limits")).to_be_visible()
    settle(page)
    press(page, "Save this point as a set")
    expect(page.locator(".rf-card-title", has_text="flagging")).to_be_visible()
    (saved,) = load_comparison(Store(), run.id).own
    assert f"flagging {saved.to_data(positive='bad')['validation']['flagged']:.1%}" in saved.params["name"]
    expect(page.get_by_text("This point is pinned as")).to_be_visible()


def test_the_credit_job_with_a_first_rule_typed_just_before_starting(page, address):
    answer(page, address, "Lose the least money")
    add_amounts_and_constraints(page)
    settings = trained(page).settings
    assert settings.costs == Costs("bad", "0.6*credit_amount", "0.15*credit_amount")
    assert settings.constraints == Constraints({"duration": "up"}, KNOCK_OUT)
    expect(page.get_by_text(f"Rule 1 of every set is: {KNOCK_OUT}")).to_be_visible()
    expect(page.locator(".rf-card .rf-rule").first).to_contain_text("duration > 36")


@pytest.mark.parametrize("goal", ["Clear the most, missing few", "Lose the least money"])
def test_a_goal_survives_a_reload_and_a_zero_is_refused(page, address, goal):
    answer(page, address, goal)
    money = "money" in goal
    field = page.get_by_role("spinbutton", name="A false alarm costs" if money else "Catch at least")
    field.fill("0")
    press(page, "Start training")
    expect(page.get_by_text("above zero" if money else "needs a number above 0")).to_be_visible()
    assert not Store().runs()
    field.fill("90")
    page.keyboard.press("Enter")
    settle(page)
    if money:
        page.get_by_role("combobox", name="Missing one costs, per").fill("credit_amount")
        page.get_by_role("option", name="credit_amount").click()
        settle(page)
    page.reload()
    expect(field).to_have_value("90")
    page.get_by_role("radio", name="Quick").click()
    settings = trained(page).settings
    expected = (Costs("bad", "5*credit_amount", 90), None) if money else (None, Limits("bad", min_recall=0.9))
    assert (settings.costs, settings.limits) == expected
    expect(page.get_by_text("Expect a cost of" if money else "Expect to clear")).to_be_visible()
