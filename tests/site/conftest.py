"""The built site, served on loopback to a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site.driving import lacking
from tools.serving import find_chromium, serving

expect.set_options(timeout=90_000)  # only to end a hang, however busy the machine


@pytest.fixture(scope="package")
def built(root):
    folder = root / "_build" / "html"
    if not (folder / "index.html").exists():
        lacking("the site: run `make book`")
    return folder


@pytest.fixture(scope="package")
def live(built):
    if not (built / "live").exists():
        lacking("a site that was built with npm")


@pytest.fixture(scope="package")
def site(built):
    with serving(built) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    if not (found := find_chromium()):
        lacking("Chromium, on the PATH or named by CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def problems():
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, site, problems):
    """A phone. A script error, a missing file or another host fails the test."""

    def refuse(route):
        problems.append(route.request.url)
        route.abort()

    size = {"width": 375, "height": 740}
    with browser.new_context(base_url=f"{site}/", viewport=size) as context:
        context.set_default_timeout(90_000)
        context.route(lambda url: not url.startswith(site), refuse)
        context.on("weberror", lambda error: problems.append(str(error.error)))
        context.on("response", lambda r: r.status >= 400 and problems.append(r.url))
        yield context.new_page()
