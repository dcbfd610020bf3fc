"""The Routines page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lachesis.simulate.demos.commuters import TIMEZONE, demo_fixes
from tests.browser.workspace_page import Workspace

expect.set_options(timeout=60_000)


def test_each_question_is_answered(page, server):
    project = Workspace(page, server).create(
        demo_fixes().filter(subject="commuter-1"), analysed=False
    )
    project.rest("PATCH", project.api, data={"timezone": TIMEZONE})
    page.goto(f"{project.url}routines/")

    def turn_to(name):
        page.get_by_role("tab", name=name).click()
        return page.get_by_role("tabpanel", name=name)

    expect(page.get_by_role("heading", name="Where on Tuesday at 15:00?")).to_be_visible()
    expect(page.get_by_text(f"Times are local, mainly {TIMEZONE}.")).to_be_visible()
    likeliest = page.locator("#where-places .entry").first
    expect(likeliest).to_contain_text("Work?")
    page.get_by_label("Time of the week").press("Home")
    expect(page.get_by_role("heading", name="Where on Monday at 00:00?")).to_be_visible()
    expect(likeliest).not_to_contain_text("Work?")

    weeks = turn_to("Unusual weeks")
    expect(weeks).to_contain_text("1 of 6 weeks was unusual")
    expect(page.locator("#weeks-chosen")).to_contain_text("12 May 2025")
    weeks.get_by_role("button", name="Week of 12 May 2025").press("ArrowRight")
    expect(page.locator("#weeks-chosen")).to_contain_text("19 May 2025")
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []

    expect(turn_to("Time spent")).to_contain_text("Jun 2025")
    expect(turn_to("Compare").get_by_role("row", name="commuter-1")).to_contain_text("100%")

    synthesis = turn_to("Synthesize")
    expect(synthesis).to_contain_text("Week 1, Mon 00:00")
    synthesis.get_by_role("button", name="Play").click()
    expect(synthesis).not_to_contain_text("Week 1, Mon 00:00")
    synthesis.get_by_role("button", name="Pause").click()
    synthesis.get_by_role("button", name="Save as a simulated subject").click()
    expect(page.get_by_text("Saved.")).to_be_visible()

    outlook = turn_to("Next place")
    page.locator("#run-next").get_by_role("button", name="Settings").click()
    page.get_by_label("Try an LSTM").uncheck()
    page.get_by_role("button", name="Predict").click()
    expect(outlook).to_contain_text("Leaves about Mon 16 Jun 2025")
    expect(outlook.locator(".entry").first).to_contain_text("Work?")
