"""The workspace in Chromium, with 10M real fixes cut into 2,000 subjects."""

import statistics
from collections.abc import Callable

import polars as pl
from playwright.sync_api import BrowserContext, Page

from benchmarks.harness import geolife, show, wait_until_idle
from benchmarks.serving import VIEWPORT, browsing, serving
from benchmarks.speed.options import Options, options_for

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


def many_subjects(options: Options) -> pl.DataFrame:
    rows, subjects, row = options.scaled(FIXES), options.scaled(SUBJECTS), pl.int_range(pl.len())
    return geolife(options.data, rows).with_columns(
        subject=pl.format("subject-{}", (row * subjects // rows).cast(pl.String).str.zfill(4)),
        # Copies lie a few hundred metres apart, or they would share every pixel and every place.
        lon=pl.col("lon") + 0.003 * (row // 2_900_000),
    )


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


def measure(signed_in: BrowserContext, address: str, turn: int) -> dict[str, list[float]]:
    """One visit, in a browser that has cached nothing."""
    context = signed_in.browser.new_context(
        viewport=VIEWPORT, storage_state=signed_in.storage_state()
    )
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


def main() -> None:
    options = options_for(__doc__)
    with serving() as client, browsing(client) as context:
        project = client.new_project()
        project.upload(client.parquet(many_subjects(options)))
        project.finished(project.post("runs/refresh/"))
        wait_until_idle()
        visits = [measure(context, project.page, turn) for turn in range(options.repeats + 1)][1:]
    rows = []
    for title in visits[0]:
        seconds = [each for visit in visits for each in visit[title]]
        rows.append((title, 1_000 * statistics.median(seconds), 1_000 * max(seconds)))
    title = f"{options.scaled(FIXES):,} fixes, {options.scaled(SUBJECTS):,} subjects"
    show(title, ["", "median, ms", "worst, ms"], rows)


if __name__ == "__main__":
    main()
