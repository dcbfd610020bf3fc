"""Remakes the manual's screenshots from the demo: `.venv/bin/python -m docs.screenshots`."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from tests.browser import demo_tour
from tests.browser.chromium import ARGUMENTS, require_chromium
from tests.services import Server, free_port

IMAGES = Path(__file__).with_name("images")
# Maps go on easing and charts on resizing for a moment after their data has come.
SETTLING_MS = 1_500

Pose = Callable[[Page], None]


def pick_a_stop(page: Page) -> None:
    page.get_by_role("tab", name="Table").click()
    page.get_by_role("tabpanel", name="Table").get_by_role("row").nth(3).click()
    page.get_by_role("tab", name="Timeline").click()
    page.get_by_role("button", name="Fit").click()


def open_for_a_paper(page: Page) -> None:
    page.get_by_role("button", name="For a paper").click()
    demo_tour.appears(page.locator("#figure-preview canvas"))
    demo_tour.appears(page.locator("#print-preview table"))


def scroll_to(selector: str) -> Pose:
    return lambda page: page.locator(selector).evaluate("part => part.scrollIntoView()")


# By step of the tour: the picture's name, and how to pose it.
PICTURES: dict[str, tuple[str, Pose | None]] = {
    "stops": ("paper", open_for_a_paper),
    "driving": ("driving", scroll_to("#drive")),
    "weeks": ("weeks", None),
    "activities": ("activities", pick_a_stop),
    "review": ("review", None),
    "look-ahead": ("look-ahead", scroll_to("#results")),
    "alerts": ("alerts", None),
}


def save(page: Page, name: str, pose: Pose | None) -> None:
    tour = page.get_by_role("complementary", name="Tour of the demo").element_handle()
    tour.evaluate("tour => tour.remove()")
    if pose:
        pose(page)
    page.wait_for_timeout(SETTLING_MS)
    page.screenshot(path=IMAGES / f"{name}.png")
    page.keyboard.press("Escape")
    tour.evaluate("tour => document.body.prepend(tour)")


def main() -> None:
    chromium = require_chromium()
    with (
        TemporaryDirectory() as home,
        Server(home, LACHESIS_BASEMAP="offline") as server,
        sync_playwright() as playwright,
    ):
        server.start("--port", str(free_port()))
        browser = playwright.chromium.launch(executable_path=chromium, args=ARGUMENTS)
        page = browser.new_page(viewport={"width": 1360, "height": 820})
        demo_tour.start(page, server)
        for step in demo_tour.walk(page):
            if step in PICTURES:
                save(page, *PICTURES[step])


if __name__ == "__main__":
    main()
