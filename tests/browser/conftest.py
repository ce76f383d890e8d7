import os

import pytest

from benchmarks.browser import chromium, chromium_path, dashboard


@pytest.fixture(scope="module")
def browser():
    if chromium_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH or in RULEFRONT_CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1400, "height": 1000})
    context.set_default_timeout(120_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def address(home):
    """A fresh server on the test's own store."""
    with dashboard(home) as url:
        yield url
