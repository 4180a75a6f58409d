"""The page in headless Chromium. `make test-browser` runs these."""

import json
import re
from contextlib import contextmanager

import pytest

from report.pages import MARKUP, report, write_markup, write_own
from support.browser import CONTROL, chromium
from support.paths import KERNELS

GUTTER = 100
KERNEL = "lanesmith_sha256x4_words"
# Through a copy, because Chromium warns of a canvas that is read twice.
PIXEL = """((pen) => {{
    pen.drawImage(document.getElementById("pipes"), -Math.round({x}), -Math.round({y}));
    return pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ");
}})(new OffscreenCanvas(1, 1).getContext("2d"))"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    return report(folder, KERNELS / "cortex-a72/sha256x4_words.S")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    return report(folder, *write_own(folder))


@pytest.fixture(scope="module")
def markup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup")
    return report(folder, *write_markup(folder))


@pytest.fixture
def visit(browser):
    """Every visit must end with a silent console, and with no request but for the page."""

    @contextmanager
    def checked(page, **window):
        with browser.open(page.path, **window) as tab:
            yield tab
            assert tab.problems == []
            assert tab.requests == [page.path.as_uri()]

    return checked


def shown(tab):
    """The first cycle, the last, and the total."""
    return [int(n) for n in re.findall(r"\d+", tab.of("#range", "textContent").replace(",", ""))]


def tip(tab):
    return "" if tab.of("#tip", "hidden") else tab.of("#tip", "innerText")


def height_of(tab, pipe, x):
    """Points down the canvas until it meets that pipe's row."""
    box = tab.box("#pipes")
    for y in range(round(box["top"]) + 50, round(box["bottom"]), 8):
        tab.mouse("Moved", x, y)
        if tip(tab).startswith(f"{pipe} is idle") or f": {pipe} in" in tip(tab):
            return y + 4
    pytest.fail(f"no row answers to {pipe}")


def test_a_noisy_page_would_be_noticed(browser, tmp_path):
    noisy = tmp_path / "noisy.html"
    noisy.write_text('<script>console.error("x"); missing()</script><img src="absent.png">')
    with browser.open(noisy) as tab:
        assert len(tab.problems) == 3
        assert tab.requests == [noisy.as_uri(), (tmp_path / "absent.png").as_uri()]


@pytest.mark.parametrize("pipe", ["F0", "F1"])
def test_each_cycle_shows_the_datas_instruction_in_the_legends_colour(visit, kernel, pipe):
    track = kernel.tracks[KERNEL]
    running = {
        cycle: row
        for row, (*_, reservations) in zip(track["code"], track["passages"], strict=True)
        for index, start, length in reservations
        for cycle in range(start, start + length)
        if kernel.drawing["pipes"][index] == pipe
    }
    with visit(kernel) as tab:
        first, last, total = shown(tab)
        assert total == track["cycles"]
        box = tab.box("#pipes")
        scale = (box["width"] - GUTTER) / (last - first)
        y = height_of(tab, pipe, box["left"] + GUTTER + 10)
        seen = set()
        for cycle in range(first, first + 24):
            x = GUTTER + (cycle - first + 0.5) * scale
            tab.mouse("Moved", box["left"] + GUTTER - 20, y)
            assert tip(tab) == ""
            row_top = y - box["top"] - 4
            colours = {tab.evaluate(PIXEL.format(x=x, y=row_top + dy)) for dy in range(2, 20, 2)}
            tab.mouse("Moved", box["left"] + x, y)
            if cycle in running:
                text, purpose, _, vector, _, line, _ = running[cycle]
                assert tip(tab).startswith(f"{text}\n{track['legend'][purpose]['name']}: {pipe}")
                assert f"{vector} vector" in tip(tab)
                assert f"Line {line}:" in tip(tab)
                swatch = f"#legend li:nth-child({purpose + 1}) .swatch"
            else:
                assert tip(tab).startswith(f"{pipe} is idle in modelled cycle {cycle}\n")
                swatch = "#legend .idle .swatch"
            style = f"getComputedStyle(document.querySelector({json.dumps(swatch)}))"
            assert tab.evaluate(f"{style}.backgroundColor")[4:-1] in colours
            seen.add(swatch)
        assert len(seen) > 3


def test_buttons_and_the_wheel_zoom(visit, kernel):
    with visit(kernel, height=500) as tab:
        first, last, total = shown(tab)
        tab.click("#zoom-out")
        wider = shown(tab)
        assert wider[1] - wider[0] == pytest.approx(2 * (last - first), abs=2)
        tab.click("#zoom-all")
        assert shown(tab) == [0, total, total]

        box = tab.box("#pipes")
        place = (box["right"] - 1, box["top"] + 30)
        for _ in range(20):
            tab.mouse("Wheel", *place, deltaX=0, deltaY=-100, modifiers=CONTROL)
        closest = shown(tab)
        assert closest[1] - closest[0] == 4
        assert closest[1] > total - 4

        tab.mouse("Wheel", *place, deltaX=0, deltaY=100)
        tab.settle()
        assert shown(tab) == closest


def test_dragging_and_the_overview_move_it(visit, kernel):
    with visit(kernel) as tab:
        first, last, total = shown(tab)
        box = tab.box("#pipes")
        x, y = box["right"] - 10, box["top"] + 100
        tab.mouse("Pressed", x, y, button="left")
        tab.mouse("Moved", x - (box["width"] - GUTTER) / 2, y, button="left")
        tab.mouse("Released", x, y, button="left")
        assert shown(tab)[0] == pytest.approx((first + last) / 2, abs=1)

        box = tab.box("#overview")
        tab.mouse("Pressed", box["right"] - 1, box["top"] + 10, button="left")
        assert shown(tab)[1] == total


def test_a_pinch_zooms(visit, kernel):
    with visit(kernel) as tab:
        first, last, _ = shown(tab)
        y = tab.box("#pipes")["top"] + 100
        tab.call("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=2)
        for kind, x in (("touchStart", 700), ("touchMove", 750), ("touchMove", 800)):
            fingers = [{"id": 0, "x": 600, "y": y}, {"id": 1, "x": x, "y": y}]
            tab.call("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)
            tab.settle()
        closer = shown(tab)
        assert closer[1] - closer[0] == pytest.approx((last - first) / 2, abs=1)


def test_the_keyboard_alone_reads_it(visit, own):
    with visit(own) as tab:
        tab.of("#pipes", "focus()")
        tab.press("Home")
        assert "F1 is idle in modelled cycle 0" in tip(tab)
        tab.press(*["ArrowRight"] * 7)
        assert "vector shift: F1 in modelled cycle 7" in tip(tab)
        tab.press("ArrowUp")
        assert "F0 is idle in modelled cycle 7\nNothing more runs here" in tip(tab)
        tab.press("End")
        assert shown(tab)[1] == shown(tab)[2]
        tab.press("0")
        assert shown(tab)[0] == 0
        tab.press("+")
        assert shown(tab)[0] > 0
        tab.press("Escape")
        assert tip(tab) == ""


def test_a_row_of_the_table_opens_its_timeline(visit, own):
    with visit(own) as tab:
        tab.click('[data-show="2"]')
        assert tab.of("#track", "selectedOptions[0].text") == "total, loop at again"
        assert shown(tab)[2] == own.tracks["total, loop at again"]["cycles"]
        assert "12 iterations" in tab.of("#timeline", "innerText")
        assert "dmb" not in tab.of("#timeline", "innerText")
        tab.press("PageDown")
        assert "modelled cycle" in tip(tab)


def test_the_legend_picks_out_a_purpose(visit, kernel):
    with visit(kernel) as tab:
        before = tab.of("#pipes", "toDataURL()")
        tab.click("#legend button")
        assert tab.of("#legend button", "ariaPressed") == "true"
        assert tab.of("#pipes", "toDataURL()") != before
        tab.click("#legend button")
        assert tab.of("#pipes", "toDataURL()") == before


def test_it_follows_the_colour_scheme(visit, own):
    with visit(own) as tab:
        idle = PIXEL.format(x=GUTTER + 10, y=60)
        light = tab.evaluate(idle)
        tab.prefer("dark")
        tab.settle()
        tab.settle()
        assert int(tab.evaluate(idle).split(",")[0]) < 64 < 192 < int(light.split(",")[0])


def test_a_narrow_window_needs_no_sideways_scrolling(visit, markup):
    with visit(markup, width=320) as tab:
        tab.of("#pipes", "focus()")
        tab.press("End")
        assert tip(tab)
        assert tab.of("html", "scrollWidth") == 320


def test_choosing_a_parameter_set_shows_its_figures(visit, markup):
    with visit(markup) as tab:
        assert "Thesis, measured\n100,381,406" not in tab.of("#signatures", "innerText")
        tab.of("#instance", "value = 7")
        tab.of("#instance", "dispatchEvent(new Event('change'))")
        assert "Thesis, measured\n100,381,406" in tab.of("#signatures", "innerText")


def test_users_text_stays_text(visit, markup):
    with visit(markup) as tab:
        tab.of("#pipes", "focus()")
        tab.press("Home", *["ArrowUp"] * 8)
        assert f"add x0, x0, #1 // {MARKUP}" in tip(tab)
        assert MARKUP[:40] in tab.of("#legend", "textContent")
        assert tab.of("#track", "selectedOptions[0].text") == MARKUP
        assert tab.evaluate("[document.images.length, document.scripts.length]") == [0, 2]
