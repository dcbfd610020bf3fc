"""Activities in the workspace: POIs, reasons, labels and charts."""

import json
from datetime import timedelta

import polars as pl
from playwright.sync_api import expect

from tests.apps.pois.entering import point
from tests.browser.workspace_page import as_file, workspace  # noqa: F401 (a fixture)
from tests.samples import START, WORK, commute
from tests.shared_data import real_file

# ruff: noqa: F811

MARKUP = "<i>Sabie</i>"
METRE = 1 / 111_195  # of latitude


def add_poi(workspace, category, north_m, name=None, where=WORK):
    geometry = point(where[0], where[1] + north_m * METRE)
    workspace.rest("POST", "pois/", data={"name": name, "category": category, "geometry": geometry})


def pick_row(workspace, text):
    workspace.click("Table", "tab").page.get_by_role("row").filter(has_text=text).first.click()
    return workspace.settle().page.locator("#details")


def test_a_stop_gives_its_reasons_and_keeps_a_persons_label(workspace, page, server):
    workspace.create(commute("a"), commute("b")).open().click("What were they doing?")
    expect(page.locator("#analysis")).to_contain_text("This needs POIs or checks")
    expect(page.get_by_role("link", name="Add POIs")).to_be_visible()
    page.keyboard.press("Escape")

    add_poi(workspace, "pan", 40, MARKUP)
    add_poi(workspace, "meadow", -80)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(workspace.settle().count(":pois")).to_have_text("2")
    expect(page.locator("#legend")).to_have_text("drinkingunknown")
    expect(page.get_by_role("checkbox", name="Activities")).to_have_count(0)
    expect(workspace.count("stays")).to_have_text("10")

    details, verdict = workspace.click_map(*WORK).page.locator("#details"), page.locator(".verdict")
    expect(verdict).to_contain_text("From POIs")
    expect(verdict).to_contain_text(f"m from {MARKUP} (pan).")
    expect(details.locator(".entry .name")).to_have_text(
        ["Drinking", "Feeding", f"{MARKUP} (pan)", "Meadow"]
    )
    workspace.click("Zoom to its reach").assert_accessible()
    assert workspace.is_inked(WORK[0], WORK[1] - 80 * METRE, ".overlay")
    assert not workspace.is_inked(WORK[0] + 0.003, WORK[1], ".overlay")

    expect(workspace.click("Feeding").page.locator("#legend")).to_contain_text("feeding")
    expect(verdict).to_contain_text("FeedingFrom a person")
    expect(workspace.click("Undo").page.locator("#legend")).not_to_contain_text("feeding")
    expect(verdict).to_contain_text("From POIs")
    expect(workspace.click("Confirm").page.locator(".verdict")).to_contain_text("DrinkingFrom a")
    page.get_by_label("Another activity").fill("Bathing")
    workspace.click("Label")
    page.set_input_files("#files", as_file(commute("a", first_day=2)))
    expect(workspace.settle().count("stays")).not_to_have_text("10")
    expect(verdict).to_contain_text("BathingFrom a person")
    assert [check["value"] for check in workspace.rest("GET", "checks/")["results"]] == ["bathing"]

    workspace.click("Charts", "tab").assert_accessible()
    expect(page.get_by_role("img", name="Spring: drinking")).to_be_visible()
    expect(page.get_by_role("img", name="a: unknown, then")).to_be_visible()
    details.locator("dd .link").click()
    expect(details.get_by_role("button", name="a and b")).to_contain_text("2 times")

    server.token("colleague")
    workspace.rest("POST", "members/", data={"user": "colleague", "role": "owner"})
    members = workspace.rest("GET", "members/")["results"]
    own = next(each["id"] for each in members if each["user"] == "admin")
    workspace.rest("PATCH", f"members/{own}/", data={"role": "viewer"})
    expect(pick_row(workspace.open(), "drinking")).to_contain_text("From POIs")
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)


def test_a_model_is_scored_beside_its_baselines(workspace, page):
    workspace.create(
        *(
            commute(name, 1, day, north + day / 50)
            for north, name in enumerate("ab")
            for day in range(3)
        ),
        analysed=False,
    )
    found = [
        f"{name},{START + timedelta(days=day, hours=hour):%FT%TZ},{what}"
        for name in "ab"
        for day in range(3)
        for hour, what in [(7, "bed"), (9, "kill")]
    ]
    table = "\n".join(["animal,time,found", *found]).encode()
    file = {"name": "checks.csv", "mimeType": "text/csv", "buffer": table}
    workspace.finish(workspace.rest("POST", "check-imports/", multipart={"file": file}))
    workspace.open("tab=charts").assert_accessible()
    expect(page.locator(".scorecard tbody th")).to_contain_text(["Learned model", "POIs alone"])
    expect(page.locator(".scorecard")).to_contain_text("tested on subjects left out")


def test_the_kruger_buffalo_drink_and_a_label_outlasts_more_fixes(workspace, page):
    fixes = pl.read_csv(real_file("wildlife/movebank/kruger_buffalo.csv.gz"), infer_schema=False)
    is_early = pl.col("timestamp") < "2005-11"

    def upload(name, rows):
        file = {"name": name, "mimeType": "text/csv", "buffer": rows.write_csv().encode()}
        page.set_input_files("#files", file)
        return workspace.settle().count("stays").inner_text()

    workspace.create(kind="wildlife").open()
    stops = upload("early.csv", fixes.filter(is_early))
    for name, choice in {
        "kruger_rivers.shp.zip": {"fixed_category": "river"},
        "kruger_waterpoints.shp.zip": {"filters": json.dumps({"CURRENT": ["Open"]})},
    }.items():
        content = real_file(f"poi/{name}").read_bytes()
        file = {"name": name, "mimeType": "application/zip", "buffer": content}
        workspace.finish(workspace.rest("POST", "poi-imports/", multipart={"file": file, **choice}))
    expect(workspace.open().count(":pois")).to_have_text("1,185")

    workspace.open("table=activities&sort=activity")
    verdict = pick_row(workspace, "(river)").locator(".verdict")
    expect(verdict).to_contain_text("Drinking100%From POIs")
    workspace.click("Resting")
    assert upload("late.csv", fixes.filter(~is_early)) != stops
    expect(page.locator("#subject-count")).to_have_text("6 · 24,653 fixes")
    page.goto(workspace.link())
    expect(workspace.settle().page.locator(".verdict")).to_contain_text("RestingFrom a person")
    expect(page.locator("#legend")).to_have_text("drinkingrestingunknown")
