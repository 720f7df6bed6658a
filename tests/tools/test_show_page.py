"""The gallery as it is used in a browser."""

import shutil

import numpy as np
import pytest

from tests.data import encoded, opened, picture, write
from tests.tools.shown import GOOD, HOSTILE, Page, detection


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, cli, here):
    errors = []

    def visit(records, *flags, **settings):
        cli("show", write("a", records), "-o", "a.html", *flags)
        page = browser.new_page(**settings)
        page.on("pageerror", errors.append)
        page.goto((here / "a.html").as_uri())
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not errors


def pets():
    objects = [(1, "cat", GOOD), (2, "dog", GOOD), (1, "cat", (0.6, 0.2, 0.2, 0.7)), (1, "dog", GOOD), (1, "cat", GOOD)]
    return [detection(at, [one], shape=(300, 500)) for at, one in enumerate(objects)]


def titles(page):
    return [title.strip() for title in page.locator("figure:visible b").all_text_contents()]


def test_enlarging_by_mouse_and_keyboard(show):
    page = show(pets())
    page.select_option("#filter", label="cat")
    small, large = page.locator("figure .stage").first, page.locator("dialog .stage")
    small.click()
    assert large.bounding_box()["width"] > 3 * small.bounding_box()["width"]
    assert large.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 500
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#about b").strip() == "#3" and "is reversed" in page.inner_text("#about")
    page.keyboard.press("Escape")
    page.wait_for_selector("[aria-label='Enlarge #3']:focus")
    assert not large.is_visible()
    page.keyboard.press("Enter")
    for key, position in ("ArrowLeft", "1 of 3"), ("ArrowLeft", "1 of 3"), ("ArrowRight", "2 of 3"):
        page.keyboard.press(key)
        assert page.inner_text("#position") == position
    fitted = large.bounding_box()
    page.click("#zoom")
    zoomed = large.bounding_box()
    page.keyboard.press("ArrowRight")
    assert zoomed["width"] > 2 * fitted["width"] and large.bounding_box()["x"] < zoomed["x"]
    page.click("#close")
    assert not large.is_visible()


def test_faults_can_be_filtered_for(show):
    page = show(pets())
    for option, expected in ("BOX", ["#3"]), ("CLASS", ["#4"]), ("FAULT", ["#3", "#4"]):
        page.select_option("#trouble", option)
        assert titles(page) == expected
    page.select_option("#filter", label="dog")
    assert titles(page) == ["#4"]


def test_a_filter_gives_its_records_as_a_flag_and_says_what_the_page_lacks(show, cli):
    page = show([detection(at, [(1, "cat", GOOD) if at != 3 else (2, "dog", GOOD)]) for at in range(7)], "--limit", 5)
    page.locator("#histogram button").first.press("Enter")
    assert page.inner_text("#shown") == "4 of this page's 5 records match."
    assert page.inner_text("#numbers") == "--records 1-3,5"
    assert "The set has 6 with this class: tf1pipe show a --label cat" in page.inner_text("#filtered")
    cli("show", "a", *page.inner_text("#numbers").split(), "-o", "b.html")
    assert [f"#{number}" for number in Page("b.html").numbers] == titles(page)
    page.press("#clear", "Enter")
    assert len(titles(page)) == 5 and not page.is_visible("#filtered")


def test_boxes_and_masks_lie_where_they_are_and_can_be_switched_off(show):
    mask = np.zeros((48, 64), np.uint8)
    mask[36:, :16] = 1
    page = show([detection(0, [(1, "cat", (0.25, 0.5, 0.5, 1.0))], masks=[mask])])
    stage, box = page.locator(".stage").bounding_box(), page.locator(".box").bounding_box()
    assert (box["x"] - stage["x"]) / stage["width"] == pytest.approx(0.5, abs=0.01)
    assert (box["y"] - stage["y"]) / stage["height"] == pytest.approx(0.25, abs=0.01)
    assert (box["width"], box["height"]) == pytest.approx((stage["width"] / 2, stage["height"] / 4), abs=1)
    shots = [opened(page.locator(".stage").screenshot())]
    for layer in "masks", "boxes":
        page.uncheck(f"aside [name={layer}]")
        shots.append(opened(page.locator(".stage").screenshot()))
    by_mask, by_box = ((before != after).any(axis=2) for before, after in zip(shots, shots[1:]))
    rows, columns = np.array(by_mask.shape) // 4
    assert by_mask[-rows + 3 : -3, 3 : columns - 3].all() and not by_mask[: -rows - 3].any()
    assert by_box[: 2 * rows, 2 * columns :].any() and not by_box[:, : 2 * columns - 3].any()
    page.click(".picture")
    assert not page.is_checked("dialog [name=boxes]") and not page.locator("dialog .box").is_visible()


def test_each_class_has_one_colour_and_every_box_its_name(show):
    names = [HOSTILE, *(f"class {number}" for number in range(1, 14))]
    objects = [(id_, name, GOOD) for id_, name in enumerate(names)]
    page = show([detection(0, objects), detection(1, objects[::-1]), detection(2, objects[5:7])])
    read = "(all, part) => all.map(one => [one.textContent, getComputedStyle(one, part).backgroundColor])"
    legend = dict(page.locator("#histogram .swatch").evaluate_all(read, "::before"))
    tags = page.locator(".name:visible").evaluate_all(read, None)
    assert len(set(legend.values())) == 14 and len(tags) == 30
    assert all(colour == legend[name] for name, colour in tags) and page.evaluate("window.hit") is None
    page.press("aside [name=names]", "Space")
    assert page.locator(".name:visible").count() == 0 and page.locator(".box:visible").count() == 30


def test_thousands_of_classes_can_be_searched_on_a_phone(show):
    data = encoded(picture(0))
    records = [{"image/encoded": data, "label": f"kind {at} of {'long' * 20}"} for at in range(2000)]
    page = show(records, "--limit", 30, viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("figure").first.bounding_box()["y"] < 800
    page.fill("#search", "KIND 1234 ")
    assert page.locator("#histogram button:visible").count() == 0
    assert "--label 'kind 1234 of" in page.inner_text(".absent li:visible code")


def test_without_a_script_only_the_controls_are_missing(show):
    page = show(pets(), "--limit", 1, java_script_enabled=False)
    assert "1 of 5 records" in page.inner_text("body") and "--label dog" in page.inner_text("body")
    assert page.locator(".box").is_visible() and not page.locator("#filter").is_visible()
