import pytest
from playwright.sync_api import expect

from benchmarks.browser import click_here, go_to, hover_point, press, settle
from rulefront import read_table, robustness
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.comparison import Comparison
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison

_CURVES = """count => {
    const plot = document.querySelector('.st-key-blanking .js-plotly-plot');
    const curves = plot?._fullData?.filter(trace => trace.mode == 'lines+markers') ?? [];
    return curves.length == count && plot.querySelector('.point') && curves.map(trace => [trace.name, [...trace.y]]);
}"""


def test_a_short_set_and_a_characteristic_one_show_their_two_curves(page, address):
    store = Store()
    run = work(store, create_comparison(store, read_table("zoo"), Settings(methods=("cart",), trials=8)))
    store.set_pins(run.id, [])
    short = load_comparison(store, run.id).pick("cart")
    page.goto(f"{address}/fronts?run={run.id}")
    hover_point(page, short.id)
    click_here(page)
    page.wait_for_url(f"**pin={short.id}*")
    settle(page)
    go_to(page, "Robustness")
    press(page, "Make it characteristic")
    expect(page.get_by_role("dialog")).to_contain_text("SUPPORTED BY")
    press(page, "Save and pin")
    curves = dict(page.wait_for_function(_CURVES, arg=2).json_value())

    (made,) = load_comparison(store, run.id).own
    comparison = Comparison(run.settings, [short, made], context=load_context(store, run.id))
    expected = robustness(comparison, [short, made], part="test", incomplete=False)
    assert list(curves) == ["A · CART", "B · CART, characteristic"]
    assert list(curves.values()) == [pytest.approx(found.mixed.mean) for found in expected]
    assert curves["B · CART, characteristic"][3] > curves["A · CART"][3] + 0.1
