"""Changing things: files, thresholds, runs, places and flags, and what goes wrong on the way."""

import polars as pl
from playwright.sync_api import expect

from tests.browser.workspace_page import as_file, workspace  # noqa: F401 (a fixture)
from tests.samples import HOME, WORK, as_csv, commute
from tests.shared_data import real_file

# ruff: noqa: F811

DROP = """(text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.csv"));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""
MARKUP = "<img src=x onerror=alert(1)>"


def download(workspace, what, format):
    page = workspace.page
    workspace.click("Export")
    page.locator("#export-what").select_option(label=what)
    page.locator("#export-format").select_option(format)
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    page.keyboard.press("Escape")
    return started.value.path()


def test_a_dropped_file_becomes_stops_places_and_trips(workspace, page):
    workspace.create().open()
    expect(page.get_by_role("heading", name="Drop a track file here")).to_be_visible()
    workspace.assert_accessible()
    page.evaluate(DROP, as_csv(commute(MARKUP)).decode())
    workspace.settle()
    for layer, count in [("stays", "5"), ("destinations", "2"), ("trips", "4")]:
        expect(workspace.count(layer)).to_have_text(count)
    expect(workspace.click_map(*WORK).page.locator("#details")).to_contain_text(MARKUP)
    assert pl.read_csv(download(workspace, "Stops", "csv"))["subject"].to_list() == [MARKUP] * 5

    page.set_input_files("#files", as_file(commute(MARKUP, days=3), commute("b", north=0.01)))
    workspace.settle()
    expect(page.locator("#notices")).to_contain_text("802 duplicates")
    expect(page.locator("#layer-list")).to_contain_text("2 new, 2 grown")
    page.get_by_role("checkbox", name="b 802").check()
    assert pl.read_csv(download(workspace, "Fixes, with flags and stops", "csv")).height == 802


def test_the_kruger_buffalo_linger_on_the_map(workspace, page):
    workspace.create(kind="").open()
    page.set_input_files("#files", real_file("wildlife/movebank/kruger_buffalo.csv.gz"))
    expect(workspace.settle().page.locator("#subject-count")).to_have_text("6 · 24,653 fixes")
    expect(page.locator("#analysis-list")).to_contain_text("smot · in use")
    expect(page.get_by_role("link", name="POIs", exact=True)).to_be_visible()
    stop = workspace.rest("GET", workspace.rest("GET", "runs/")["results"][0]["outputs"]["stays"])
    expect(workspace.count("stays")).to_have_text(f"{stop['count']:,}")
    assert workspace.is_inked(stop["results"][0]["lon"], stop["results"][0]["lat"])


def test_a_bad_file_says_why_and_an_unclear_one_asks(workspace, page):
    workspace.create().open()
    page.evaluate(DROP, "animal,time,lon,lat\nx,noon,11,46\n")
    expect(workspace.settle().page.get_by_role("alert")).to_contain_text("line 2")
    expect(page.get_by_role("heading", name="Drop a track file here")).to_be_visible()
    page.evaluate(DROP, commute().write_csv(datetime_format="%F %T"))
    page.wait_for_url("**/uploads/*/")
    expect(workspace.open().page.get_by_role("link", name="Answer")).to_be_visible()


def test_an_import_of_pois_is_answered_on_their_page(workspace, page):
    file = {"name": "pans.csv", "mimeType": "text/csv", "buffer": b"lon,lat\n11,46\n"}
    workspace.create().rest("POST", "poi-imports/", multipart={"file": file})
    workspace.open().page.get_by_role("link", name="Answer").click()
    expect(page.get_by_role("tab", name="Import")).to_have_attribute("aria-selected", "true")


def test_a_threshold_is_previewed_run_and_compared(workspace, page, page_problems):
    workspace.create(commute("a"), commute("b", north=0.03)).open().click("Where did they stop?")
    summary, shortest = page.locator(".summary"), page.get_by_label("Shortest stop", exact=True)
    expect(summary).to_contain_text("Stops: 5")
    expect(shortest).to_have_attribute("placeholder", "10")
    workspace.assert_accessible()

    shortest.fill("-1")
    expect(page.locator(".problem:visible")).to_contain_text("greater than 0")
    shortest.fill("30")
    # Until then, refusals may still come, and the bars may be replaced under the pointer.
    expect(page.locator(".problem:visible")).to_have_count(0)
    workspace.settle().click("4 h: 1")
    page_problems[:] = [each for each in page_problems if "status of 400" not in each]
    expect(summary).to_contain_text("Stops: 1")
    expect(workspace.count("stays")).to_have_text("5")  # one subject, and nothing has run
    workspace.click("Run for all subjects")
    expect(workspace.count("stays")).to_have_text("2")

    workspace.click("Runs", "tab")
    expect(page.locator(".methods")).to_contain_text("shortest stop: 4 h")
    workspace.click("Compare")
    expect(page.get_by_role("row", name="Shortest stop")).to_contain_text("4 h10 min")
    workspace.assert_accessible()
    workspace.click("Stop comparing").click("Show")
    expect(workspace.count("stays")).to_have_text("10")

    workspace.click("Show the latest").click("Where did they linger?").click("Run for all subjects")
    workspace.click("Which places do they go to?").click("Run for all subjects")
    expect(page.locator(".methods")).to_contain_text("SMoT")


def test_an_analysis_from_one_file_gets_a_form_a_layer_a_table_and_a_download(workspace, page):
    workspace.create(commute()).open().click("How far north did they go?")
    page.get_by_label("How many", exact=True).fill("3")
    expect(page.locator(".summary")).to_contain_text("Northmost fixes: 3")
    workspace.click("Run for all subjects")
    expect(workspace.count("northmost")).to_have_text("3")
    expect(workspace.count("stays")).to_have_text("5")
    expect(workspace.click_map(*WORK).page.locator("#details h2")).to_have_text("Northmost fixes")
    workspace.click("Table", "tab")
    expect(page.get_by_role("table", name="Northmost fixes").locator("tbody tr")).to_have_count(3)
    assert download(workspace, "Northmost fixes", "geojson").read_text().count('"Point"') == 3


def test_destinations_are_named_merged_and_split(workspace, page):
    details, destinations = page.locator("#details"), workspace.count("destinations")
    workspace.create(commute()).open("layers=-stays&map=12_46.01_11.04").click_map(*HOME)
    details.get_by_label("Name").fill(MARKUP)
    workspace.click("Name")
    expect(details.get_by_role("heading", level=2)).to_have_text(MARKUP)

    workspace.click("Merge with…").click_map(*WORK)
    details.get_by_label("Name").fill("Town")
    workspace.click("Merge")
    expect(destinations).to_have_text("1")
    expect(details).to_contain_text("5 visits")
    workspace.click("Split in two")
    expect(destinations).to_have_text("2")

    workspace.finish(
        workspace.rest(
            "POST", "runs/", data={"analysis": "trips", "params": {"min_duration_s": 14_400}}
        )
    )
    expect(workspace.open().page.locator("#unmatched-list")).to_have_text("Town (2)")


def test_fixes_are_kept_and_flagged_with_one_click(workspace, page):
    is_spike = pl.int_range(pl.len()) == 60
    fixes = commute(days=1).with_columns(lon=pl.col("lon") + is_spike * 0.02)
    spike, details = fixes["lon", "lat"].row(60), page.locator("#details")
    workspace.create(fixes).open().click_map(*spike)
    expect(details).to_contain_text("The track leaps out to it")
    workspace.click("Keep this fix")
    expect(workspace.count("flags")).to_have_text("0")
    workspace.click_map(*spike).click("Flag this fix").click_map(*spike)
    expect(details).to_contain_text("Someone flagged it by hand")


def test_a_subject_whose_every_fix_is_flagged_can_still_be_looked_at(workspace, page):
    workspace.create(commute("a"), commute("b", days=1, north=0.01), analysed=False)
    subject = workspace.rest("GET", "subjects/")["results"][1]
    span = {"start": subject["first"], "end": subject["last"]}
    workspace.rest("POST", "marks/", data={"subject": subject["id"], "verdict": "flag", **span})
    workspace.open()
    page.get_by_role("checkbox", name="b 401").check()
    expect(workspace.count("flags")).to_have_text("401")
    expect(page.locator("#range-words")).to_contain_text("4 Mar 2024")
    assert workspace.is_inked(WORK[0], WORK[1] + 0.01)


def test_times_follow_the_projects_zone(workspace, page):
    workspace.create(commute(days=1)).open().click_map(*WORK).click("Europe/Rome")
    page.get_by_label("Time zone").select_option("Asia/Kathmandu")
    workspace.click("Save")
    expect(page.locator("#details")).to_contain_text("14:05 – 16:05")
    hours = page.evaluate("""async () => {
        const { startOfDay } = await import("/static/kit/clock.js");
        (await import("/static/kit/state.js")).state.project.timezone = "America/Santiago";
        const days = ["2024-04-06T15:00Z", "2024-09-08T15:00Z"].map(Date.parse);
        return days.map((time) => (startOfDay(time, 1) - startOfDay(time)) / 3600e3);
    }""")
    assert hours == [25, 23]  # Its clocks change at midnight.


def test_a_viewer_is_told_that_results_are_stale_and_can_edit_nothing(workspace, page, server):
    workspace.create(commute(), analysed=False)
    server.token("colleague")
    workspace.rest("POST", "members/", data={"user": "colleague", "role": "owner"})
    own = workspace.rest("GET", "members/")["results"][0]["id"]
    workspace.rest("PATCH", f"members/{own}/", data={"role": "viewer"})
    workspace.open().click_map(*WORK)
    expect(page.locator("#notices")).to_contain_text("Results are out of date")
    expect(page.locator("#details h2")).to_have_text("Fix")
    expect(page.get_by_role("button", name="Flag this fix")).to_have_count(0)
    workspace.click("Where did they stop?")
    expect(page.locator(".summary")).to_contain_text("Stops: 5")
    expect(page.get_by_role("button", name="Run for all")).to_have_count(0)
    assert workspace.rest("GET", "runs/")["count"] == 0


def test_a_cancelled_run_is_not_started_again_unasked(workspace, page):
    workspace.create(commute(), analysed=False)
    worker = workspace.server.main_process("worker")
    worker.suspend()  # so that the run stays queued
    try:
        page.goto(workspace.url)
        page.get_by_role("button", name="Cancel").click()
        workspace.settle()
    finally:
        worker.resume()
    expect(workspace.open().page.locator("#notices")).to_contain_text("Results are out of date")
    assert workspace.rest("GET", "runs/")["count"] == 1
    expect(workspace.click("Try again").count("stays")).to_have_text("5")


def test_an_open_page_catches_up_when_its_run_is_deleted(workspace, page, page_problems):
    workspace.create(commute()).open()
    [shown] = workspace.rest("GET", "runs/")["results"]
    longer = {"analysis": "trips", "also": ["quality"], "params": {"min_duration_s": 14_400}}
    workspace.finish(workspace.rest("POST", "runs/", data=longer))
    workspace.rest("DELETE", shown["url"])
    expect(workspace.click("Next day").count("stays")).to_have_text("1")
    expect(page.get_by_role("alert")).to_have_count(0)
    page_problems[:] = [each for each in page_problems if "status of 404" not in each]


def test_a_lost_connection_is_said_and_can_be_retried(workspace, page, page_problems):
    workspace.create(commute("a"), commute("b", days=1)).open()
    page.context.set_offline(True)
    page.get_by_role("checkbox", name="b 401").check()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    workspace.settle()  # Each further failure replaces the button.
    page.context.set_offline(False)
    expect(workspace.click("Try again").count("stays")).to_have_text("3")
    page_problems[:] = [each for each in page_problems if "ERR_INTERNET_DISCONNECTED" not in each]
