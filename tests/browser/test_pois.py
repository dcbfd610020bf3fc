"""The POI page, the review queue and the field loop."""

import re
from datetime import timedelta

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.apps.pois.entering import layer, point
from tests.browser.workspace_page import Workspace, as_file
from tests.rest_client import RestClient
from tests.samples import HOME, START, WORK, as_csv, commute
from tests.services import wait_for

expect.set_options(timeout=60_000)

BANKS = [[11.04, 46.0201], [11.06, 46.0201], [11.06, 46.0203], [11.04, 46.0201]]
RIVER = {"type": "Polygon", "coordinates": [BANKS]}
WATER = layer(
    (RIVER, {"name": "<i>Sabie</i>", "type": "river", "state": "open"}),
    (point(11.02, 46.03), {"name": "Far pan", "type": "pan", "state": "open"}),
    (point(*HOME), {"name": "Dry dam", "type": "dam", "state": "closed"}),
)


@pytest.fixture
def study(page, server):
    return Workspace(page, server)


def choose(page, label, name, content):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": content})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drag(page, handle, right, down):
    handle.hover()
    box = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + right, box["y"] + down, steps=4)
    page.mouse.up()


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def rows(study, path):
    return study.rest("GET", path)["results"]


def eventually(read, expected):
    wait_for(lambda: read() == expected, patience_s=30)


def test_drawing_reshaping_deleting_and_undoing(page, study):
    def shapes():
        return [poi["geometry"]["coordinates"] for poi in rows(study, "pois/")]

    page.goto(study.create().url + "pois/")
    expect(page.get_by_text("No POIs yet")).to_be_visible()
    assert_accessible(page)
    press(page, "Area")
    for corner in [(600, 300), (800, 300), (900, 700), None, (700, 500), (600, 300)]:
        page.mouse.click(*corner) if corner else page.keyboard.press("Control+z")
    page.keyboard.type("marsh\n")
    expect(page.locator(".pois li")).to_have_text(["Unnamedmarsh"])
    drawn = shapes()
    assert len(drawn[0][0]) == 4

    page.mouse.click(700, 350)
    expect(page.get_by_text("Counts as wallowing")).to_be_visible()
    assert_accessible(page)
    drag(page, page.get_by_title("Add a corner").first, 0, -80)
    eventually(lambda: len(shapes()[0][0]), 5)
    reshaped = shapes()
    drag(page, page.get_by_title("Move", exact=True), 100, 13)
    wait_for(lambda: shapes() != reshaped)
    assert all(new[0] > old[0] for new, old in zip(shapes()[0][0], reshaped[0][0], strict=True))
    press(page, "Delete")
    expect(page.get_by_text("No POIs yet")).to_be_visible()

    for _ in range(3):
        page.keyboard.press("Control+z")
    eventually(shapes, drawn)
    page.keyboard.press("Control+Shift+z")
    eventually(shapes, reshaped)
    page.get_by_role("tab", name="History").click()
    expect(page.locator(".changes > li").first).to_contain_text("Redid: Edited an unnamed marsh")
    assert_accessible(page)


def test_bulk_edits_categories_and_a_clash(page, study, page_problems):
    study.create()
    for name in ("One", "Two", "Three"):
        study.rest("POST", "pois/", data={"name": name, "category": "pan", "geometry": point(1, 2)})
    page.goto(study.url + "pois/")
    page.get_by_label("Search POIs").fill("t")
    page.get_by_label("Select all 2").check()
    press(page, "Edit")
    page.get_by_role("textbox", name="Season").fill("november to april")
    press(page, "Apply")
    expect(page.locator(".pois li")).to_have_text(["Threepan · Nov-Apr", "Twopan · Nov-Apr"])

    page.get_by_role("button", name="Two").click()
    editor = page.get_by_role("form", name="Two")
    editor.get_by_label("Name").fill("Mine")
    (two,) = rows(study, "pois/?search=two")
    study.rest("PATCH", f"pois/{two['id']}/", data={"version": two["version"], "hours": "24/7"})
    press(page, "Save")
    expect(editor.get_by_role("alert")).to_contain_text("has changed Two")
    expect(editor.get_by_label("Hours")).to_have_value("24/7")
    press(page, "Save")
    eventually(lambda: [poi["hours"] for poi in rows(study, "pois/?search=mine")], ["24/7"])
    assert "409" in page_problems.pop()

    page.get_by_role("tab", name="Categories").click()
    page.get_by_label("Activity of pan").fill("Bathing")
    page.keyboard.press("Enter")
    expect(page.locator("#legend")).to_have_text("bathing")
    assert_accessible(page)


def test_labels_from_pois_and_the_queue_outlast_new_fixes(page, study):
    def activities():
        run = study.rest("POST", "runs/refresh/")
        study.finish(run)
        stops = rows(study, study.rest("GET", run["url"])["outputs"]["activities"])
        return {(round(stop["lon"], 2), stop["activity"]) for stop in stops}

    page.goto(study.create(commute("a"), commute("b"), analysed=False).url + "pois/")
    choose(page, "Files of POIs", "water.geojson", WATER)
    press(page, "Add a filter")
    page.get_by_label("Attribute to filter on").select_option("state")
    page.get_by_role("checkbox", name="open").check()
    assert_accessible(page)
    press(page, "Import")
    expect(page.get_by_text("2 POIs added, 1 filtered out")).to_be_visible()
    page.get_by_role("tab", name="POIs").click()
    expect(page.get_by_text("<i>Sabie</i>")).to_be_visible()
    expect(page.get_by_text("Activities are up to date")).to_be_visible()
    assert activities() == {(HOME[0], "unknown"), (WORK[0], "drinking")}

    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_text("1 site to review")).to_be_visible()
    expect(page.get_by_role("region", name="This site")).to_contain_text("a and b")
    assert_accessible(page)
    page.keyboard.press("s")
    expect(page.get_by_text("You skipped 1 site")).to_be_visible()
    page.keyboard.type("b1u")
    expect(page.get_by_text("Undid: Labelled")).to_be_visible()
    expect(page.get_by_text("1 site to review")).to_be_visible()
    page.keyboard.type("2boden\n")  # labels it, goes back, and types a better category
    expect(page.get_by_text("Every site has a label")).to_be_visible()
    eventually(lambda: [poi["category"] for poi in rows(study, "pois/")], ["den", "pan", "river"])

    more = as_file(commute("a", first_day=2))
    study.finish(study.rest("POST", "uploads/", multipart={"file": more}))
    assert activities() == {(HOME[0], "denning"), (WORK[0], "drinking")}
    page.reload()
    expect(page.get_by_text("Nothing to review")).to_be_visible()


def test_a_layer_that_came_in_with_the_tracks_goes_on_to_the_pois(page, study):
    page.goto(study.create().url + "uploads/")
    choose(page, "Choose files", "water.geojson", WATER)
    expect(page.get_by_text(re.compile("Needs input|Failed"))).to_be_visible()
    page.get_by_role("link", name="water.geojson").click()
    press(page, "Import it as POIs")
    page.wait_for_url("**/pois/?tab=import")
    press(page, "Import")
    expect(page.get_by_text("3 POIs added")).to_be_visible()
    assert rows(study, "uploads/") == []


def test_the_field_loop(page, study):
    def wanderer(name, north):
        """Somewhere new each day."""
        days = (commute(name, 1, day, north + day / 50) for day in range(3))
        return pl.concat(days)

    study.create(wanderer("a", 0), wanderer("b", 1))
    page.goto(study.url + "review/field/")
    expect(page.get_by_text("Yet to be visited: 12 of 12 sites")).to_be_visible()
    expect(page.get_by_text("No model yet")).to_be_visible()

    site = rows(study, "sites/")[0]["name"]
    page.get_by_role("combobox", name="Site", exact=True).fill(site.lower())
    expect(page.get_by_role("combobox", name="Stop")).to_contain_text("Mar 2024")
    page.get_by_role("combobox", name="Found").fill("Bed")
    press(page, "Add check")
    expect(page.get_by_text("11 of 12")).to_be_visible()
    with page.expect_download() as download:
        press(page, "GPX")
    gpx = download.value.path().read_text()
    assert (gpx.count("<wpt"), site in gpx) == (11, False)

    found = [
        f"{name},{START + timedelta(days=day, hours=hour):%F %T},{what}"
        for name in "ab"
        for day in range(3)
        for hour, what in [(7, "bed"), (9, "kill")]
    ]
    table = "\n".join(["animal,time,found", *found, "a,2030-01-01 00:00:00,kill"])
    choose(page, "Tables of checks", "checks.csv", table.encode())
    page.locator(".import").get_by_role("combobox").fill("UTC")
    assert_accessible(page)
    press(page, "Import")
    expect(page.locator(".scores", has_text="Kill")).to_contain_text("inverse square")
    page.get_by_label("Only the 1 matching no stop").check()
    expect(page.locator("#checks tbody tr")).to_contain_text(["2030"])
    assert_accessible(page)


def test_a_viewer_sees_everything_and_is_offered_no_edit(page, study, server):
    owner = RestClient(server, "ranger")
    owner.ended(owner.send(as_csv(commute())))
    owner.call("POST", owner.root + "pois/", {"category": "pan", "geometry": point(*WORK)})
    owner.ended(owner.call("POST", owner.root + "runs/refresh/"))
    owner.call("POST", owner.root + "members/", {"user": "admin", "role": "viewer"})
    edits = page.get_by_role("button", name=re.compile("Save|Delete|Undo|Point|Label|Add"))

    page.goto(server.url + owner.project["page"] + "pois/")
    page.get_by_role("button", name="Unnamed").click()
    expect(page.get_by_role("form").get_by_label("Category")).to_be_disabled()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_text("Added an unnamed pan")).to_be_visible()
    expect(edits).to_have_count(0)
    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_text("1 site to review")).to_be_visible()
    page.keyboard.type("1s")
    expect(page.get_by_text("You skipped 1 site")).to_be_visible()
    page.get_by_role("link", name="Field work").click()
    expect(page.get_by_role("button", name="GPX")).to_be_visible()
    expect(edits).to_have_count(0)
