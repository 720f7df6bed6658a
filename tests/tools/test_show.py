import base64
import io
import shutil
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests.data import encoded, opened, picture, raw, tutorial, write
from tests.tools.shown import GOOD, HOSTILE, Page, detection
from tf1pipe.tools.show.colours import Colours


def tile(grid, at, shape=(96, 128)):
    """The picture in a grid of one row, at an eighth of its drawn size."""
    left = 8 + at * (shape[1] + 8)
    return np.asarray(grid)[8 : 8 + shape[0] : 8, left : left + shape[1] : 8]


def test_small_pictures_are_enlarged_sharply_and_grey_stays_grey(cli):
    cli("show", tutorial("a", [3], shape=(12, 16)), "-o", "grid.png")
    drawn = opened("grid.png")[8:104, 8:136]
    assert np.array_equal(drawn, picture(3, (12, 16))[..., None].repeat(8, 0).repeat(8, 1).repeat(3, 2))


@pytest.mark.parametrize(
    "flags, expected",
    [(["--records", "4-5"], [3, 4]), (["--records", "2,9"], [1, 8]), (["--label", "7", "--label", "two"], [2, 7])],
)
def test_choosing_records(cli, flags, expected):
    Path("labels.txt").write_text("zero\none\ntwo\n")
    assert "2 records" in cli("show", tutorial("a", 10), "-o", "grid.png", *flags).out
    assert all(np.array_equal(tile(opened("grid.png"), at), picture(n)) for at, n in enumerate(expected))


def test_a_sample_is_seeded(here):
    grids = [np.array(tf1pipe.show(tutorial("a", 50), sample=2, seed=seed)) for seed in (1, 1, 2)]
    assert np.array_equal(grids[0], grids[1]) and not np.array_equal(grids[0], grids[2])


def test_boxes_and_masks_are_drawn_where_they_are(here):
    mask = np.zeros((128, 128), np.uint8)
    mask[100:120, 10:30] = 1
    sides = {
        f"image/object/bbox/{side}": at for side, at in {"ymin": 0.25, "xmin": 0.5, "ymax": 0.5, "xmax": 1.0}.items()
    }
    write(
        "a",
        [{"image/encoded": encoded(np.zeros((128, 128, 3), np.uint8)), "image/object/mask": encoded(mask), **sides}],
    )
    marked = np.array(tf1pipe.show("a"))[8:136, 8:136].any(axis=2)
    assert marked[100:120, 10:30].all() and marked[32, 64:].all() and marked[32:64, 64].all()
    assert not marked[:30].any() and not marked[40:60, 70:120].any() and not marked[70:, 40:].any()


@pytest.mark.parametrize("shape", [(240, 320), (320, 240), (320, 320), (90, 320), (320, 60), (16, 320), (28, 28)])
def test_a_grid_of_64_is_roughly_square(shape):
    grid = tf1pipe.show(np.zeros((64, *shape, 3), np.uint8), range(64))
    assert 0.75 < grid.width / grid.height < 1.33


def test_no_two_classes_have_one_colour():
    colours = Colours()
    given = np.array([colours[str(number)] for number in range(30_000)])
    assert len(set(colours.values())) == 30_000 and (255, 0, 0) not in colours.values()
    apart = np.abs(given[:20, None] - given[:20]).max(axis=2)
    assert apart[~np.eye(20, dtype=bool)].min() > 50


def test_a_grid_names_a_crowd_and_gives_a_class_one_colour(here):
    # The letters of these names are the same, and each box has a row of the picture to itself.
    names = ["abc", "cba", "bca"] * 4
    objects = [(at % 3, name, (at / 12 + 0.06, 0.1, at / 12 + 0.08, 0.9)) for at, name in enumerate(names)]
    write("a", [detection(0, objects, shape=(320, 320))])
    grid = np.array(tf1pipe.show("a"))
    tops = [8 + round(box[0] * 319) for _, _, box in objects]
    colours = [tuple(grid[top, 200]) for top in tops]
    assert len(set(colours)) == 3 and colours == colours[:3] * 4
    for top, colour in zip(tops[:3], colours):
        assert tuple(grid[top - 5, 40]) == colour  # the edge of its tag
        assert (grid[-30:] == colour).all(axis=2).sum() == 12 * 12  # its square in the legend


def test_masks_have_the_colour_of_their_class(cli):
    planes = np.zeros((3, 128, 128), np.uint8)
    for at, plane in enumerate(planes):
        plane[100:, 40 * at : 40 * at + 40] = 1
    objects = [(1, "cat", GOOD), (1, "cat", GOOD), (2, "dog", GOOD)]
    write("a", [detection(0, objects, shape=(128, 128), masks=planes)])
    edges = [tuple(np.array(tf1pipe.show("a"))[8 + 100, 8 + 20 + 40 * at]) for at in range(3)]
    assert edges[0] == edges[1] != edges[2]
    classes = planes[0] + 2 * planes[2]
    cli("show", write("b", [{"image": encoded(picture(0, (128, 128, 3))), "mask": encoded(classes)}]), "-o", "b.html")
    assert Page("b.html").texts("#histogram .swatch") == ["mask 1", "mask 2"]


def test_a_page_gives_wide_pictures_one_range(cli):
    images = [np.full((4, 4, 1), value, np.float32) for value in (1000, 2000, 5000)]
    write("a", [raw(image, at) for at, image in enumerate(images)])
    cli("show", "a", "--dtype", "float32", "-o", "a.html")
    greys = [opened(base64.b64decode(url.split(",")[1]))[0, 0] for url in Page("a.html").pictures]
    assert greys == [0, 64, 255]


def test_the_library_takes_files_batches_and_arrays(here):
    from matplotlib.figure import Figure

    with tf1pipe.DirectReader(tutorial("a", 2), batch_size=2) as records:
        batch = next(records)
    grid = tf1pipe.show("a")
    assert np.array_equal(grid, tf1pipe.show(batch)) and np.array_equal(grid, tf1pipe.show(*tf1pipe.load("a")))
    assert np.array_equal(opened(grid._repr_png_()), grid)
    figure, file = Figure(), io.BytesIO()
    figure.add_subplot(1, 1, 1).imshow(grid)
    figure.savefig(file)
    assert file.getvalue().startswith(b"\x89PNG")


def test_each_candidates_flags_select_it(cli):
    pixels = np.random.RandomState(0).randint(0, 256, 48, np.uint8)
    write("a", [{"image": pixels.tobytes()}])
    listed = [line.split() for line in cli("dump", "a", "-o", "out", status=1).err.splitlines()[1:]]
    assert f"{len(listed)} candidates" in cli("show", "a", "--candidates", "-o", "c.png").out and len(listed) > 2
    for at, flags in enumerate(listed):
        cli("dump", "a", "-o", at, "--format", "npy", *flags)
    assert len({Path(f"{at}/1.npy").read_bytes() for at in range(len(listed))}) == len(listed)


def test_no_match_and_no_pictures(cli):
    assert "no record matches" in cli("show", tutorial("a", 2), "--label", "9", "-o", "x.png", status=1).err
    assert "keys present" in cli("show", write("b", [{"x": 1}]), "-o", "x.png", status=1).err


def test_the_gallery_in_chromium(cli, here):
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH")
    labels = ["cat", "cat", HOSTILE, "cat"]
    cli(
        "show",
        write("<b>a", [{**raw(picture(n), label), HOSTILE: 2**62 + n} for n, label in enumerate(labels)]),
        "-o",
        "g.html",
    )
    with playwright.sync_playwright() as driver:
        page, events = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", events.append)
        page.goto((here / "g.html").as_uri())
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [16] * 4
        assert page.locator("#histogram span").all_text_contents() == [HOSTILE, "1", "cat", "3"]
        page.select_option("#filter", label="cat")
        assert page.locator("figure:visible b").all_text_contents() == ["#1 ", "#2 ", "#4 "]
        page.locator("#histogram button").first.click()
        page.locator("figure:visible summary").click()
        assert f"{HOSTILE}\n{2**62 + 2}" in page.locator("figure:visible dl").inner_text()
        assert page.title() == "<b>a" and page.evaluate("window.hit") is None
        assert events == [(here / "g.html").as_uri()]
