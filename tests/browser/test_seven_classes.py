"""Choosing by hand and presenting, with seven classes on a laptop's screen, in the dark and on paper."""

import io
import itertools
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from benchmarks.browser import dashboard, go_to, press, settle
from rulefront import read_table
from rulefront.metrics.limits import Limits
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.opening import open_with_rows, run_report
from rulefront.service.starting import create_comparison

_BOXES = "elements => elements.map(each => each.getBoundingClientRect().toJSON())"
# WCAG's contrast of an SVG element's fill, as it is blended over its panel.
_CONTRAST = """element => {
    const style = getComputedStyle(element), numbers = text => text.match(/[\\d.]+/g).map(Number);
    const back = numbers(getComputedStyle(element.closest('[class*=st-key-panel]')).backgroundColor).slice(0, 3);
    const fill = numbers(style.fill), alpha = (fill[3] ?? 1) * style.opacity * style.fillOpacity;
    const light = colour => colour.reduce(
        (sum, part, at) => sum + [.2126, .7152, .0722][at] * ((part / 255 + .055) / 1.055) ** 2.4, .05);
    return light(back.map((part, at) => part + alpha * (fill[at] - part))) / light(back);
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("zoo"))
    settings = Settings(methods=("cart", "c45", "ripper", "j48graft"), trials=8, careful=False)
    run = work(store, create_comparison(store, read_table("zoo"), settings))
    with dashboard(store.home) as address:
        yield store, run, address


@pytest.fixture
def dark(browser, served):
    store, run, address = served
    store.set_pins(run.id, [pick.id for pick in load_comparison(store, run.id).best_picks(4)])
    context = browser.new_context(viewport={"width": 1280, "height": 800}, color_scheme="dark")
    context.set_default_timeout(120_000)
    page = context.new_page()
    page.goto(f"{address}/fronts?run={run.id}")
    page.wait_for_selector(".annotation")
    settle(page)
    yield page
    context.close()


def overlap(first, second):
    across = min(first["right"], second["right"]) - max(first["left"], second["left"])
    return across > 0 and min(first["bottom"], second["bottom"]) > max(first["top"], second["top"])


def test_letters_hide_nothing_and_all_can_be_seen_in_the_dark(dark):
    letters, legend = (dark.locator(name).evaluate_all(_BOXES) for name in (".annotation rect.bg", ".legend .bg"))
    points = dark.locator(".scatterlayer .point")
    rings = [box for box in points.evaluate_all(_BOXES) if box["width"] > 20]
    assert len(letters) == 4 and len(rings) >= 4 and legend
    assert not any(overlap(*pair) for pair in itertools.product(letters, rings + legend))
    assert not any(overlap(*pair) for pair in itertools.combinations(letters, 2))
    beaten = [point for point in points.all() if float(point.evaluate("p => getComputedStyle(p).opacity")) < 1]
    assert beaten and min(point.evaluate(_CONTRAST) for point in beaten) > 2
    go_to(dark, "Rules")
    assert dark.locator(".sankey .node-label").first.evaluate(_CONTRAST) > 12
    expect(dark.locator(".rf-confusion")).to_have_count(4)
    for card in dark.locator(".rf-card").all():
        card.get_by_text("Confusion matrix").click()
        (frame,), cells = card.evaluate_all(_BOXES), card.locator(".rf-confusion td").evaluate_all(_BOXES)
        assert len(cells) == 49 and max(cell["right"] for cell in cells) < frame["right"] <= 1280


def test_an_alternative_without_a_column_is_pinned_presented_and_taught(dark, served):
    store, run, _ = served
    before = load_comparison(store, run.id)
    column = before.recommended.ruleset.columns[0]
    press(dark, "See the alternatives")
    expect(dark.locator(".rf-alternative[data-solution]").nth(1)).to_be_in_viewport()
    dark.get_by_label("Without this column").click()
    dark.get_by_role("option", name=column, exact=True).click()
    expect(dark.get_by_text(f'Without "{column}", the best set')).to_be_visible()
    settle(dark)
    dark.reload()
    expect(dark.get_by_text(f'Without "{column}", the best set')).to_be_visible()
    dark.locator('[class*="st-key-pin_list_alternative"] button').first.click()
    expect(dark.get_by_text("Expect it to get").first).to_be_visible()
    dark.wait_for_url("**pin=alternative-*")
    after = load_comparison(store, run.id)
    (kept,) = (solution for solution in after.solutions if solution.is_alternative)
    assert column not in kept.ruleset.columns and after.headline_data() == before.headline_data()
    figure = f"{after.estimate_of(kept).score:.1%}"
    expect(dark.locator(f'.rf-card[data-solution="{kept.id}"] .rf-score > b')).to_have_text(figure)
    press(dark, "Present")
    dark.wait_for_url("**present*")
    dark.reload()
    expect(dark.locator(".rf-slide")).to_have_count(4)
    expect(dark.locator(f'.rf-slide[data-solution="{kept.id}"] .rf-sentence')).to_contain_text(figure)
    expect(dark.get_by_role("button")).to_have_text([re.compile("Leave")])
    press(dark, "Leave")
    go_to(dark, "CREP")
    expect(dark.locator(".rf-workings").first).to_contain_text(f"= {before.recommended.train.micro_crep:.2f}")


def test_every_filter_is_in_view_on_a_laptop(dark):
    press(dark, "Filter")
    expect(dark.get_by_text("Most rows flagged")).to_be_in_viewport(ratio=1)


def test_the_top_bar_has_eleven_entries_and_report_leads_to_monitoring(dark):
    expect(dark.get_by_test_id("stTopNavLink")).to_have_count(11)
    go_to(dark, "Report")
    press(dark, "Monitor newer cases")
    expect(dark.get_by_text("A file of newer cases")).to_be_visible()
    dark.reload()
    expect(dark.get_by_text("A file of newer cases")).to_be_visible()


def test_no_printed_sentence_of_a_card_runs_over_a_page(page, served):
    store, run, _ = served
    comparison = open_with_rows(store, run)
    page.set_content(run_report(run, comparison, comparison.best_picks(4), Limits()))
    # Marks at the two ends of each of a card's sentences, and then the cards at every height on the page.
    page.locator(".rf-card p, .rf-reading").evaluate_all(
        "found => found.forEach(each => { each.prepend('[['); each.append(']]'); })"
    )
    for height in range(0, 1200, 200):
        page.locator(".rf-cards").evaluate(f"cards => cards.style.paddingTop = '{height}px'")
        sheets = [
            sheet.extract_text()
            for sheet in PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True, page_ranges="1-5"))).pages
        ]
        assert any("[[" in text for text in sheets)
        assert [text.count("[[") for text in sheets] == [text.count("]]") for text in sheets]
