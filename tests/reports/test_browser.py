"""The page in headless Chromium. `DBCLI_TEST_REPORT` names a report's folder to look at instead."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.reports.conftest import LONG

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
#: The width, the height and what to emulate. Print is A4, less the page's margins.
VIEWS = {
    "desk": (1280, 800, {}),
    "phone": (390, 844, {}),
    "dark": (1280, 800, {"color_scheme": "dark"}),
    "print": (718, 1046, {"media": "print", "color_scheme": "dark"}),
}
OPEN = "document.querySelectorAll('details').forEach(each => each.open = true)"
CUT_OFF = """() => {
    const width = document.documentElement.clientWidth, found = [];
    const within = (box, left, right) => box.left >= left - 1 && box.right <= right + 1;
    for (const each of document.querySelectorAll('h2, h3, h4, p, li, pre, svg, th, td')) {
        const box = each.getBoundingClientRect(), style = getComputedStyle(each);
        const spills = each.tagName != 'svg' && each.scrollWidth > each.clientWidth + 1;
        if (box.width && (!within(box, 0, width) || spills || parseFloat(style.fontSize) < 8.6))
            found.push(each);
    }
    for (const text of document.querySelectorAll('svg text')) {
        const box = text.getBoundingClientRect();
        const {left, right, bottom} = text.closest('svg').getBoundingClientRect();
        if (!within(box, left, right) || box.bottom > bottom + 1) found.push(text);
    }
    return found.map(each => `${each.closest('[id]')?.id}: ${each.textContent.slice(0, 40)}`);
}"""
#: Sets an SVG file in a column of 220 pt, and gives its texts that are too small, that stand
#: outside it, that overlap, or that a line crosses.
ILLEGIBLE = """content => {
    document.body.innerHTML = content.slice(content.indexOf('<svg'));
    const svg = document.querySelector('svg'), zoom = 4;
    svg.style = `width: ${zoom * 220 * 72 / 72.27}px; height: auto`;
    const sheet = svg.getBoundingClientRect(), faults = [];
    const texts = [...svg.querySelectorAll('text')].map(text => {
        const {left, right, top, bottom} = text.getBoundingClientRect(), m = text.getScreenCTM();
        const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(m.a, m.b);
        const [x, y] = Math.abs(m.b) > Math.abs(m.a) ? [size / 5, 1] : [1, size / 5];
        const box = {left: left + x, right: right - x, top: top + y, bottom: bottom - y};
        return {...box, size: size / zoom, words: text.textContent};
    });
    const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const lines = [...svg.querySelectorAll('path')]
        .filter(path => getComputedStyle(path).stroke != 'none')
        .map(path => path.getBoundingClientRect());
    texts.forEach((text, index) => {
        if (text.size < 7) faults.push(`${text.size} pt: ${text.words}`);
        if (text.left < sheet.left || text.right > sheet.right || text.top < sheet.top
            || text.bottom > sheet.bottom) faults.push(`outside: ${text.words}`);
        if ([...texts.slice(0, index), ...lines].some(other => meet(text, other)))
            faults.push(`overlaps: ${text.words}`);
    });
    return faults;
}"""
#: WCAG's contrast ratio of each text against the nearest background.
LEAST_CONTRAST = """() => {
    const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(value => value / 255)
        .map(value => value <= .04045 ? value / 12.92 : ((value + .055) / 1.055) ** 2.4)
        .reduce((sum, value, index) => sum + value * [.2126, .7152, .0722][index], .05);
    const behind = each => {
        const colour = getComputedStyle(each).backgroundColor;
        return colour == 'rgba(0, 0, 0, 0)' ? behind(each.parentElement) : colour;
    };
    const texts = '#answers-section :is(li, a, p, span, small), figcaption, svg text';
    return Math.min(...[...document.querySelectorAll(texts)].map(each => {
        const style = getComputedStyle(each);
        const ink = each.tagName == 'text' ? style.fill : style.color;
        const ratio = light(ink) / light(behind(each));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, NAMES)), None)):
        pytest.skip("there is no Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(
    scope="module",
    params=["given"] if os.environ.get("DBCLI_TEST_REPORT") else ["two", "made", "crowded"],
)
def report(request):
    if request.param == "given":
        return Path(os.environ["DBCLI_TEST_REPORT"]).absolute()
    return request.getfixturevalue(request.param).out


@pytest.fixture(scope="module")
def page(browser, report, tmp_path_factory):
    """It is sent alone, without the folders beside it."""
    alone = Path(shutil.copy(report / "index.html", tmp_path_factory.mktemp("alone")))
    page, errors, requests = browser.new_page(), [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    assert errors == []
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    yield page
    page.close()


def show(page, view):
    width, height, emulated = VIEWS[view]
    page.evaluate(OPEN.replace("true", "false"))
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(**{"media": "screen", "color_scheme": "light"} | emulated)
    page.evaluate("scrollTo(0, 0)")
    return height


@pytest.mark.parametrize("view", VIEWS)
def test_the_answers_are_in_view_and_nothing_is_cut_off(page, view):
    height = show(page, view)
    first = [".findings", ".answers tbody tr"] + (
        [".answers", ".beside svg"] if view in ("desk", "dark") else []
    )
    if view == "phone" and LONG in page.inner_text(".findings"):
        first = [".findings"]  # With such names, the sentences fill most of the screen.
    for box in (each.bounding_box() for name in first for each in page.locator(name).all()[:1]):
        assert 0 < box["y"] < box["y"] + box["height"] <= height
    assert page.locator(".answers td:is(.helps, .hurts, .inconclusive)").first.is_visible()
    assert page.evaluate(LEAST_CONTRAST) >= 4.5
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (view != "dark")

    if view != "dark":
        page.evaluate(OPEN)
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= VIEWS[view][0]


def test_every_figure_is_legible_in_a_papers_column(browser, report):
    page = browser.new_page()
    files = sorted((report / "figures").glob("*.svg"))
    faults = {file.name: page.evaluate(ILLEGIBLE, file.read_text("utf-8")) for file in files}
    page.close()
    assert files
    assert {name: texts for name, texts in faults.items() if texts} == {}


def test_on_a_phone_a_figure_is_wider_than_in_a_papers_column(page):
    show(page, "phone")
    page.evaluate(OPEN)
    drawings = "[...document.querySelectorAll('svg:has(text):not(.desk)')]"
    assert min(page.evaluate(f"{drawings}.map(each => each.getBoundingClientRect().width)")) > 350


def test_the_browsers_search_opens_a_closed_section(page):
    """A text fragment in the address is found as the search finds its words."""
    show(page, "desk")
    assert not page.locator("#provenance_settings").is_visible()
    page.goto(f"{page.url.partition('#')[0]}#:~:text=ssim_window_px")
    page.locator("#provenance_settings").wait_for(timeout=10_000)


def test_printing_gives_a_summary_and_what_the_reader_has_opened(page):
    show(page, "print")
    assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 5
    assert page.locator("#scores").is_visible()
    assert not page.locator("#checks-section").is_visible()
    page.evaluate("document.querySelector('#checks').parentElement.open = true")
    assert page.locator("#checks").is_visible()


def test_on_a_phone_each_number_has_its_rows_name_and_its_columns(page):
    show(page, "phone")
    page.evaluate(OPEN)
    nameless = """[...document.querySelectorAll('tbody td')].filter(cell => {
        const headed = cell.closest('table').tHead.offsetHeight && !cell.closest('.wide');
        const labelled = getComputedStyle(cell, '::before').content != 'none';
        return !cell.parentElement.querySelector('th').offsetWidth || !(headed || labelled);
    }).map(cell => cell.closest('[id]').id + ' ' + cell.dataset.column)"""
    assert page.evaluate(nameless) == []


def test_every_link_works_without_the_folder(page, report):
    show(page, "desk")
    assert page.locator("i, b, script").count() == 0
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    assert len(ids) == len(set(ids))
    inner = "[...document.links].filter(a => !a.href.startsWith('data:')).map(a => a.hash.slice(1))"
    assert set(page.evaluate(inner)) <= set(ids)
    figures = page.locator("article.figure")
    assert figures.count() == figures.filter(has=page.locator("a[download$='.pdf']")).count() > 0
    for kind, folder in (("CSV", "tables"), ("PDF", "figures")):
        with page.expect_download() as started:
            page.get_by_text(kind, exact=True).first.click()
        file = report / folder / started.value.suggested_filename
        assert started.value.path().read_bytes() == file.read_bytes()
