"""Special codes are pointed out on the Data page, and stay declared."""

from playwright.sync_api import expect

from benchmarks.browser import press, settle
from tests.browser.test_reading_options import upload
from tests.rules.test_codes import loans


def test_one_click_declares_codes_and_a_reload_keeps_them(page, address):
    page.goto(address)
    upload(page, "loans.csv", loans().to_csv(index=False).encode())
    expect(page.get_by_text("Likely codes: -9")).to_be_visible()
    press(page, "Declare")
    expect(page.get_by_text("Declared: -9, -8, 999.")).to_be_visible()
    settle(page)
    page.get_by_role("combobox", name="Column", exact=True).click()
    page.get_by_role("option", name="months").click()
    page.get_by_label("Its codes").fill("-7")
    press(page, "Add codes")
    expect(page.get_by_text("Declared: -9, -8, -7, 999.")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_text("Declared: -9, -8, -7, 999.")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_text("Likely codes: -9")).to_be_visible()
