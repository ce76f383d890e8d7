"""The credit analyst's steps in the browser, shared by a test and by the screenshots."""

from playwright.sync_api import Page

from benchmarks.browser import go_to, press, settle
from rulefront.reading.samples import SAMPLES

POLICY = """IF checking_status = "<0" AND duration > 12 THEN "bad"
ELSE IF credit_amount > 8000 THEN "bad"
ELSE "good"
"""


def set_up_comparison(page: Page, effort: str = "Standard") -> None:
    """From the first screen to the Train page, ready to start: two columns kept out, and costs of 5 and 1."""
    page.locator("input[type=file]").set_input_files(SAMPLES["german"].path)
    for column in ("age", "personal_status"):
        page.get_by_role("combobox", name="Keep out of training").fill(column)
        page.get_by_role("option", name=column, exact=True).click()
        page.wait_for_url(f"**{column}*")
        settle(page)
    page.keyboard.press("Escape")
    press(page, "Next: choose methods")
    page.get_by_text("Lose the least money").click()
    page.get_by_role("spinbutton", name="Missing one costs").wait_for()
    page.get_by_role("radio", name=effort).click()
    settle(page)


def type_policy(page: Page) -> None:
    go_to(page, "Workshop")
    page.get_by_role("textbox", name="Rules").fill(POLICY)
    page.keyboard.press("Control+Enter")
    page.get_by_role("textbox", name="Name").fill("Policy in force")
    page.keyboard.press("Enter")
    settle(page)
