"""Remakes the manual's screenshots from the demo: `.venv/bin/python -m docs.screenshots`."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.browser import demo_tour
from tests.browser.chromium import ARGUMENTS, require_chromium
from tests.services import Server, free_port

IMAGES = Path(__file__).with_name("images")
# Maps go on easing and charts on resizing for a moment after their data has come.
SETTLING_MS = 1_500


def pick_a_stop(page: Page) -> None:
    page.get_by_role("tab", name="Table").click()
    page.get_by_role("tabpanel", name="Table").get_by_role("row").nth(3).click()
    page.get_by_role("tab", name="Timeline").click()
    page.get_by_role("button", name="Fit").click()


def scroll_to_the_drive(page: Page) -> None:
    page.locator("#drive").evaluate("drive => drive.scrollIntoView()")


def as_it_is(page: Page) -> None:
    pass


# By step of the tour: how to pose it.
POSES: dict[str, Callable[[Page], None]] = {
    "stops": as_it_is,
    "driving": scroll_to_the_drive,
    "weeks": as_it_is,
    "activities": pick_a_stop,
    "review": as_it_is,
    "look-ahead": as_it_is,
    "alerts": as_it_is,
}


def save(page: Page, step: str) -> None:
    tour = page.get_by_role("complementary", name="Tour of the demo").element_handle()
    tour.evaluate("tour => tour.remove()")
    POSES[step](page)
    page.wait_for_timeout(SETTLING_MS)
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(IMAGES / f"{step}.png", optimize=True)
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
            if step in POSES:
                save(page, step)


if __name__ == "__main__":
    main()
