from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.chromium import ARGUMENTS, require_chromium

REPORT_VIOLATIONS = """
document.addEventListener("securitypolicyviolation", (event) => {
    console.error(`The content security policy's ${event.violatedDirective} refused`,
                  event.blockedURI);
});
"""


# Not for the session: Django refuses to query while Playwright's event loop exists.
@pytest.fixture(scope="module")
def browser():
    executable = require_chromium()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=ARGUMENTS)
        yield chromium
        chromium.close()


@pytest.fixture
def page_problems():
    """What the page has reported so far. A test that provokes an error removes it from here."""
    return []


@pytest.fixture
def page(browser, page_problems):
    """A page that reaches no other host, and fails its test if it reports an error."""

    def note_console(message):
        source = message.location["url"]
        was_blocked = is_elsewhere(source) and message.text.startswith("Failed to load resource")
        if message.type == "error" and not was_blocked:
            page_problems.append(f"{message.text} ({source})")

    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.route(is_elsewhere, lambda route: route.abort())
    context.add_init_script(REPORT_VIOLATIONS)
    context.on("console", note_console)
    context.on("weberror", lambda event: page_problems.append(f"Uncaught: {event.error}"))
    yield context.new_page()
    context.close()
    if page_problems:
        pytest.fail("\n".join(["The page reported errors:", *page_problems]), pytrace=False)


def is_elsewhere(url):
    return urlsplit(url).hostname not in {None, "127.0.0.1", "localhost"}
