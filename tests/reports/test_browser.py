"""The page in headless Chromium."""

import shutil

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, NAMES)), None)):
        pytest.skip("there is no Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize("width", [375, 1366])
def test_the_page_loads_offline_without_errors_or_sideways_scroll(made, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    errors, requests, address = [], [], (made.out / "index.html").as_uri()
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")

    assert errors == []
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("i, b, script").count() == 0
    assert page.locator("#verdicts-a td:first-child").all_inner_texts()[:5] == sorted(made.labels)

    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    assert len(ids) == len(set(ids))
    for link in page.evaluate("[...document.links].map(each => each.getAttribute('href'))"):
        assert link[1:] in ids if link.startswith("#") else (made.out / link).is_file(), link
