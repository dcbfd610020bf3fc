"""Walks the demo's tour as a newcomer would. The manual's screenshots take the same walk."""

import re

from playwright.sync_api import expect

PATIENCE_MS = 300_000


def start(page, server):
    page.goto(server.command("link", "newcomer", "--create").stdout.strip())
    page.get_by_role("button", name="Open the demo").click()


def walk(page):
    """Yields each step's name once its view shows what the step promises."""
    for number, (name, shows) in enumerate(VIEWS.items(), 1):
        tour = page.get_by_role("complementary", name="Tour of the demo")
        appears(tour.get_by_text(f"{number} of {len(VIEWS)}"))
        appears(shows(page))
        page.wait_for_selector("body:not([data-busy])", timeout=PATIENCE_MS)
        yield name
        tour.get_by_role("link").last.click()


def appears(locator):
    expect(locator.first).to_be_visible(timeout=PATIENCE_MS)


def in_legend(word):
    return lambda page: page.locator("#sidebar").get_by_text(word, exact=True)


def text(words):
    return lambda page: page.get_by_text(words)


VIEWS = {
    "stops": lambda page: page.locator("[data-layer=stays]", has_text=re.compile("[1-9]")),
    "modes": in_legend("train"),
    "drivers": in_legend("passenger"),
    "driving": lambda page: page.locator("#charts canvas"),
    "weeks": text("1 of 6 weeks was unusual"),
    "synthesis": text("Week 1, Mon 00:00"),
    "activities": in_legend("unknown"),
    "review": text(re.compile("[1-9] sites to review")),
    "look-ahead": text("+5 min"),
    "alerts": text("Off route"),
}
