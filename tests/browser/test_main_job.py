from playwright.sync_api import expect

from benchmarks.browser import click_here, go_to, hover_point, press, settle
from rulefront import read_table
from rulefront.reading.samples import SAMPLES
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.bad_input import BAD_FILES


def expect_side_by_side(page, solutions):
    cards = page.locator(".rf-card")
    expect(cards).to_have_count(len(solutions))
    for card, solution in zip(cards.all(), solutions, strict=True):
        train = solution.train
        figures = [
            str(train.rules),
            *(f"{crep:.2f}" for crep in (train.micro_crep, train.macro_crep, train.balanced_crep)),
        ]
        expect(card.locator(".rf-figure b")).to_have_text(figures)
        expect(card.locator(".rf-score")).to_contain_text(f"{solution.test.balanced_accuracy:.1%}")
        expect(card).to_contain_text(f"({max(train.rows_decided)} rows)")
    settle(page)
    boxes = [card.bounding_box() for card in cards.all()]
    assert boxes[0]["y"] == boxes[1]["y"] and boxes[0]["x"] + boxes[0]["width"] < boxes[1]["x"]


def test_upload_train_click_read_and_reload(page, address):
    requested = set()
    page.on("request", lambda request: requested.add(request.url))
    page.goto(address)
    page.locator("input[type=file]").set_input_files(SAMPLES["german"].path)
    expect(page.get_by_text("Class balance")).to_be_visible()
    press(page, "Next: choose methods")
    for title in ("Re-RX", "J48graft", "Frontier"):
        page.get_by_test_id("stCheckbox").get_by_text(title).click()
        settle(page)
    press(page, "Start training")
    page.wait_for_url("**/fronts?*", timeout=300_000)
    press(page, "Unpin all")
    expect(page.get_by_text("Nothing is pinned")).to_be_visible()

    store = Store()
    comparison = load_comparison(store, store.runs()[0].id)
    assert comparison.settings.methods == ("cart", "rulecosi", "fbt")
    chosen = [comparison.front(method)[-1] for method in ("rulecosi", "cart")]
    for solution in chosen:
        settle(page)
        hover_point(page, solution.id)
        click_here(page)
        expect(page.locator(".rf-card")).to_have_attribute("data-solution", solution.id)
    press(page, "Read side by side")
    expect_side_by_side(page, chosen)
    page.wait_for_url(f"**/rules?*pin={chosen[1].id}*")
    page.reload()
    expect_side_by_side(page, chosen)
    assert {url for url in requested if url.startswith(("http", "ws")) and address not in url} == set()


def test_a_deep_link_on_a_fresh_server(page, address):
    store = Store()
    run_id = work(store, create_comparison(store, read_table("zoo"), Settings(methods=("cart",), trials=12))).id
    chosen = load_comparison(store, run_id).front("cart")[-2:]
    page.goto(f"{address}/rules?run={run_id}&pin={chosen[0].id}&pin={chosen[1].id}")
    expect_side_by_side(page, chosen)
    expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)

    press(page, "Add or edit rules")
    for text, cause in [
        ("IF milk = true THN mammal", "Line 1, column 16"),
        ("IF mlik = true THEN mammal", 'Did you mean "milk"'),
    ]:
        page.get_by_role("textbox", name="Rules").fill(text)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("alert").filter(has_text=cause)).to_be_visible()


def test_one_click_on_a_sample_outlives_the_tab(page, address):
    page.goto(address)
    page.locator(".st-key-compare_heart button").click()
    expect(page.get_by_text("You can close this tab")).to_be_visible()
    page.close()
    later = page.context.new_page()
    later.goto(f"{address}/runs")
    expect(later.get_by_text("finished", exact=True)).to_be_visible(timeout=300_000)
    later.get_by_role("button", name="Open", exact=True).click()
    later.wait_for_url("**/fronts?*")
    go_to(later, "Rules")
    expect(later.locator(".rf-card")).to_have_count(3)


def test_bad_files_are_refused_with_their_cause(page, address):
    page.goto(address)
    for case in BAD_FILES:
        content, cause = case.values
        page.locator("input[type=file]").set_input_files({"name": "bad.csv", "mimeType": "text/csv", "buffer": content})
        expect(page.get_by_role("alert").filter(has_text=cause)).to_be_visible()
        expect(page.get_by_test_id("stException")).to_have_count(0)
        press(page, "Use another table")
        settle(page)
    page.goto(f"{address}/?data=sample:german&target=clas")
    expect(page.get_by_role("status").filter(has_text='Did you mean "class"')).to_be_visible()
