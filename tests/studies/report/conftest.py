import shutil

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs an error or asks for anything else."""
    context = browser.new_context(viewport={"width": 1200, "height": 900}, offline=True)
    faults = []

    def open_page(path):
        page, address = context.new_page(), path.as_uri()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url != address and faults.append(request.url))
        page.goto(address)
        page.wait_for_selector("body.drawn", timeout=120_000)
        return page

    yield open_page
    context.close()
    assert faults == []
