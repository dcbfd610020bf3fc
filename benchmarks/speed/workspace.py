"""The workspace in Chromium, with 10M real fixes cut into 2,000 subjects."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import arguments, geolife, show
from tests.browser.chromium import ARGUMENTS, require_chromium
from tests.services import Server, free_port

FIXES, SUBJECTS = 10_000_000, 2_000
IDLE = "body:not([data-busy]) #workspace:not([data-state=loading])"
# Notes the last input, and the frame after the page has last finished its work.
CLOCKS = """
for (const type of ["pointerup", "keydown", "change"]) {
    addEventListener(type, () => (window.asked = performance.now()), true);
}
new MutationObserver(() => {
    window.answered = null;
    if (document.body.hasAttribute("data-busy")) return;
    requestAnimationFrame(() => setTimeout(() => (window.answered = performance.now())));
}).observe(document, { subtree: true, attributeFilter: ["data-busy"] });
"""
FRAMES = """() => {
    const times = (window.frameTimes = []);
    requestAnimationFrame(function note(time) { times.push(time); requestAnimationFrame(note); });
}"""


def write_fixes(data: Path, path: Path) -> None:
    row = pl.int_range(pl.len())
    fixes = geolife(data, FIXES).with_columns(
        subject=pl.format("subject-{}", (row * SUBJECTS // FIXES).cast(pl.String).str.zfill(4)),
        # Copies lie a few hundred metres apart, or they would share every pixel and every place.
        lon=pl.col("lon") + 0.003 * (row // 2_900_000),
    )
    fixes.write_parquet(path)


def create_project(page: Page, file: Path) -> str:
    address = page.evaluate("""async () => {
        const { api } = await import("/static/app/api.js");
        const body = { name: "Benchmark", kind: "people" };
        return location.origin + (await api("/api/v1/projects/", { method: "POST", body })).page;
    }""")
    page.goto(address)
    page.wait_for_selector(IDLE)
    page.set_input_files("#files", file)
    page.wait_for_selector("[data-layer=stays]", timeout=900_000)
    settle(page)
    return address


def settle(page: Page) -> float:
    """Seconds from the last input, or from the start of loading, until all is drawn."""
    page.wait_for_timeout(700)
    page.wait_for_selector(IDLE, timeout=60_000)
    page.wait_for_timeout(100)
    return page.evaluate("(window.answered - (window.asked ?? 0)) / 1000")


def drag(page: Page, selector: str, start: float, end: float, steps: int = 2) -> None:
    box = page.locator(selector).bounding_box()
    top = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + start * box["width"], top)
    page.mouse.down()
    for step in range(1, steps + 1):
        page.mouse.move(box["x"] + (start + (end - start) * step / steps) * box["width"], top)
    page.mouse.up()


def pan(page: Page) -> list[float]:
    """The time between frames, through a drag and the redrawing that follows it."""
    page.evaluate(FRAMES)
    drag(page, "#map", 0.7, 0.3, steps=60)
    page.wait_for_timeout(500)
    times = pl.Series(page.evaluate("window.frameTimes"), dtype=pl.Float64, strict=False)
    return (times.diff().drop_nulls() / 1000).to_list()


def measure(browser: Browser, cookies: dict, address: str, turn: int) -> dict[str, list[float]]:
    """One visit, in a browser that has cached nothing."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, storage_state=cookies)
    context.add_init_script(CLOCKS)
    page = context.new_page()
    slider = page.get_by_label("Roaming distance, in round steps")
    actions: dict[str, Callable[[], object]] = {
        "First drawing": lambda: page.goto(address),
        "Brush a time range": lambda: drag(page, "#strip", 0.2, 0.4 + turn / 100),
        "Return to all time": lambda: page.click("#all-time"),
        "Colour by speed": lambda: page.select_option("#colour", "speed"),
        "Colour by subject": lambda: page.select_option("#colour", "subject"),
        "Filter to one subject": lambda: page.locator("#subject-list input").nth(turn).check(),
        "Open a form with its preview": lambda: page.get_by_text("Where did they stop?").click(),
        "Preview a threshold": lambda: slider.press("ArrowRight"),
        "Close the form": lambda: page.keyboard.press("Escape"),
        "Return to all subjects": lambda: page.click("#all-subjects"),
    }
    seconds = {}
    for title, action in actions.items():
        action()
        seconds[title] = [settle(page)]
    seconds["A frame while panning"] = pan(page)
    context.close()
    return seconds


def report(browser: Browser, cookies: dict, address: str, repeats: int) -> None:
    visits = [measure(browser, cookies, address, turn) for turn in range(repeats + 1)][1:]
    rows = []
    for title in visits[0]:
        seconds = [each for visit in visits for each in visit[title]]
        rows.append((title, 1_000 * statistics.median(seconds), 1_000 * max(seconds)))
    show(f"{FIXES:,} fixes, {SUBJECTS:,} subjects", ["", "median, ms", "worst, ms"], rows)


def main() -> None:
    options, chromium = arguments(__doc__), require_chromium()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "home"), LACHESIS_BASEMAP="offline") as server,
        sync_playwright() as playwright,
    ):
        write_fixes(options.data, file := Path(folder, "fixes.parquet"))
        server.start("--port", str(free_port()))
        browser = playwright.chromium.launch(executable_path=chromium, args=ARGUMENTS)
        page = browser.new_page()
        page.goto(server.sign_in_link)
        address = create_project(page, file)
        cookies = page.context.storage_state()
        page.close()
        time.sleep(5)  # for the worker to fill the caches
        report(browser, cookies, address, options.repeats)


if __name__ == "__main__":
    main()
