"""The Driving page, from a dropped recording to a corrected event."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lachesis.simulate.drives import Phone, simulate_drive
from tests.browser.workspace_page import Workspace

expect.set_options(timeout=30_000)


def test_answer_follow_mark_and_set_a_limit(page, server):
    drive = simulate_drive(route=2_000, phone=Phone(rate_hz=10), events=["brake"])
    fixes = drive.fixes.select("time", "lon", "lat", speed="speed_mps")
    rows = drive.sensors.drop("subject", "speed_mps").join_asof(fixes, on="time")
    content = rows.with_columns(time=rows["time"].dt.time()).write_csv().encode()
    project = Workspace(page, server).create()
    page.goto(f"{project.url}driving/")
    page.get_by_role("link", name="Add files").click()
    page.get_by_label("Choose files").set_input_files(
        {"name": "Ada.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_role("row", name="Ada.csv")).to_contain_text("Needs input")
    page.get_by_role("link", name="Ada.csv").click()
    page.get_by_label("When the recording started").fill("2024-06-15")
    expect(page.locator("#outcome")).to_contain_text("15 June 2024")
    with page.expect_navigation():
        page.get_by_role("button", name="Import").click()
    project.finish(project.rest("GET", "uploads/")["results"][0])
    # The page reloads when the job ends, which would cut the next visit short.
    expect(page.locator("progress[data-job]")).to_have_count(0, timeout=60_000)

    page.goto(f"{project.url}driving/")
    events, marking = page.get_by_role("table", name="Events"), page.locator("#marking")
    events.get_by_role("row", name="Hard brake").click(timeout=120_000)
    expect(page.get_by_text("Never rely on them")).to_be_visible()
    marking.get_by_role("button", name="Nothing").click()
    expect(events.get_by_role("row", name="Nothing")).to_contain_text("Marked")
    expect(events.get_by_role("row", name="Hard brake")).to_have_count(0)
    marking.get_by_role("button", name="Remove the mark").click()
    expect(events.get_by_role("row", name="Hard brake")).to_contain_text("Rules")

    page.locator("#charts [tabindex]").nth(1).focus()
    for key in ("Home", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    marking.get_by_role("button", name="Left turn").click()
    expect(page.locator("#marks")).to_contain_text("left turn 1")
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []

    rows = b"subject,start,end,event\nAda,2024-06-15 13:00:20,2024-06-15 13:00:23,Right turn\n"
    page.get_by_label("They say").select_option("event")
    page.get_by_label("Table of labels").set_input_files(
        {"name": "marks.csv", "mimeType": "text/csv", "buffer": rows}
    )
    page.get_by_role("button", name="Import labels").click()
    expect(page.locator("#labels")).to_contain_text("Which zone are they in?")
    page.locator("#labels").get_by_label("Time zone").fill("UTC")
    page.get_by_role("button", name="Import labels").click()
    expect(page.locator("#scorecard")).to_contain_text("Left turn")
    expect(page.locator("#marks")).to_contain_text("right turn 1")

    page.get_by_label("Wherever no road gives one").fill("20")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#map .legend")).to_contain_text("Speeding")
    expect(page.get_by_label("Wherever no road gives one")).to_have_value("20")
    expect(page.locator("#scorecard").get_by_role("row", name="Left turn")).to_contain_text("0.00")
