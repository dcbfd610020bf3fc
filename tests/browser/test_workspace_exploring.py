"""Looking at results: the shared selection, filters, time, colours and links."""

import numpy as np
import polars as pl
from playwright.sync_api import expect

from tests.browser.workspace_page import commuters, workspace  # noqa: F401 (fixtures)
from tests.samples import HOME, WORK, commute

# ruff: noqa: F811

HALFWAY = tuple(np.mean([HOME, WORK], axis=0))
BOS_WORK = (WORK[0], WORK[1] + 0.03)


def drag(page, selector, start, end):
    box = page.locator(selector).bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + 8, steps=3)
    page.mouse.up()


def test_map_timeline_and_table_share_one_selection(commuters, page):
    details = page.locator("#details")
    commuters.open().click_map(*WORK)
    expect(details).to_contain_text("Stop of 2 h")
    expect(details).to_contain_text("09:20 – 11:20")  # in Rome
    expect(page.locator("#picked-range")).to_be_visible()
    commuters.assert_accessible()

    commuters.click("Table", "tab")
    expect(page.locator("tr[aria-current]")).to_contain_text("09:20")
    page.get_by_role("row").filter(has_text="Bo").filter(has_text="11:20").first.click()
    expect(details).to_contain_text("Bo")
    commuters.assert_accessible()

    commuters.click("Timeline", "tab").click("Next day")
    box = page.locator("#lanes").bounding_box()
    page.mouse.click(box["x"] + box["width"] * (9 + 10 / 60) / 24, box["y"] + 10)
    expect(details).to_contain_text("Trip of 4.5 km")
    assert commuters.is_inked(*HALFWAY, ".overlay")
    page.keyboard.press("Escape")
    expect(details).to_be_hidden()


def test_subjects_and_times_filter_everything(commuters, page):
    stops, words = commuters.count("stays"), page.locator("#range-words")
    commuters.open()
    expect(stops).to_have_text("14")
    assert commuters.is_inked(*BOS_WORK)

    commuters.click("Next day")
    expect(words).to_have_text("Mon 4 Mar 2024")
    expect(stops).to_have_text("3")
    expect(page.locator("#lane-names")).to_have_text("Ann")
    assert not commuters.is_inked(*BOS_WORK)
    commuters.click("Next day")
    expect(words).to_have_text("Tue 5 Mar 2024")

    drag(page, "#strip", 0.9, 1)
    expect(words).to_contain_text("7 Mar")
    expect(stops).to_have_text("6")
    words.click()
    page.get_by_label("From").fill("2024-03-06T09:30")
    page.get_by_label("Until").fill("2024-03-06T10:00")
    commuters.click("Show this range")
    expect(stops).to_have_text("2")

    commuters.click("All time")
    page.get_by_role("checkbox", name="Bo").check()
    expect(stops).to_have_text("5")
    commuters.click("Table", "tab")
    expect(page.locator("#pager")).to_have_text("1–5 of 5")
    commuters.click("Charts", "tab")
    expect(page.get_by_role("img", name="From 09:00: 2").first).to_be_visible()
    commuters.assert_accessible()


def test_the_movement_plays_back(commuters, page):
    nine_ten = 1709539800000
    commuters.open(f"start={nine_ten - 1_800_000}&end={nine_ten + 1_800_000}&at={nine_ten}")
    expect(page.locator("#clock")).to_have_text("4 Mar 2024, 09:10")
    assert commuters.is_inked(*HALFWAY, ".overlay")
    assert not commuters.is_inked(*WORK, ".overlay")
    page.get_by_label("Playback speed").select_option("1200")
    commuters.click("Play")
    expect(page.locator("#clock")).to_have_text("4 Mar 2024, 09:40")
    assert commuters.is_inked(*WORK, ".overlay")
    commuters.assert_accessible()
    commuters.click("End playback")
    assert not commuters.is_inked(*WORK, ".overlay")


def test_colours_layers_and_scales(commuters, page):
    commuters.open()
    pictures = set()
    for colour, legend in [("time", "4 Mar 2024"), ("speed", "13 km/h"), ("stopped", "Moving")]:
        page.get_by_label("Colour by").select_option(colour)
        expect(page.locator("#legend")).to_contain_text(legend)
        pictures.add(commuters.settle().page.locator(".scene").evaluate("c => c.toDataURL()"))
    assert len(pictures) == 3

    page.get_by_label("Before").check()
    expect(page.get_by_role("checkbox", name="Stops")).not_to_be_checked()
    expect(commuters.click_map(*WORK).page.locator("#details h2")).to_have_text("Fix")
    page.get_by_label("After").check()
    expect(page.get_by_role("checkbox", name="Tracks")).not_to_be_checked()
    expect(commuters.click_map(*HALFWAY).page.locator("#details h2")).to_contain_text("Trip")

    expect(commuters.count("destinations")).to_have_text("4")
    page.get_by_label("Place size").press("End")
    expect(commuters.count("destinations")).to_have_text("1")
    page.get_by_role("checkbox", name="Density of fixes").check()
    expect(page.locator(".density .leaflet-tile-loaded").first).to_be_attached()


def test_a_destination_leads_to_its_flows_and_paths(commuters, page):
    details = page.locator("#details")
    commuters.open("layers=flows").click_map(*WORK)
    details.get_by_role("button", name="Work?").click()
    expect(details).to_contain_text("Probably work")
    expect(details.get_by_role("img")).to_have_accessible_name("Busiest on Mon 10:00")
    expect(details).to_contain_text("4 visits · 8 h")
    commuters.assert_accessible()
    details.get_by_role("button", name="4 trips").click()
    details.get_by_role("button", name="100% of trips").click()
    expect(details).to_contain_text("Path")
    assert commuters.is_inked(*HALFWAY, ".overlay")


def test_a_link_brings_the_view_back(commuters, page):
    commuters.open()
    page.get_by_role("checkbox", name="Ann").check()
    page.get_by_label("Colour by").select_option("time")
    page.get_by_label("Background map").select_option("outlines")
    commuters.click("Next day").click_map(*WORK).click("Table", "tab")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    commuters.click("Copy link")
    link, view = page.evaluate("navigator.clipboard.readText()"), commuters.view()
    shown = page.locator("#details, #table, #range").all_inner_texts()

    page.goto(link)
    assert commuters.view() == view
    assert page.locator("#details, #table, #range").all_inner_texts() == shown
    expect(page.get_by_label("Background map")).to_have_value("outlines")


def test_a_mangled_link_still_opens(commuters):
    commuters.open(
        "subjects=x&start=9&pick=stays:gone&run=1&map=a_b&table=__proto__&at=1e99&form=x"
    )
    expect(commuters.count("stays")).to_have_text("14")
    assert commuters.is_inked(*WORK)


def test_it_works_by_keyboard_on_a_tablet(commuters, page):
    page.set_viewport_size({"width": 768, "height": 1024})
    commuters.open()
    assert page.evaluate("document.documentElement.scrollWidth") == 768
    page.get_by_role("button", name="Layers").press("Enter")
    page.get_by_role("checkbox", name="Bo").press("Space")
    page.get_by_role("tab", name="Timeline").press("ArrowRight")
    expect(page.locator("#pager")).to_contain_text("of 5")
    page.locator("#table tbody tr").first.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#details")).to_contain_text("09:20 – 11:20")
    expect(page.locator("tr[aria-current]")).to_be_focused()
    commuters.assert_accessible()


def test_a_track_across_the_date_line_takes_the_short_way_over_outlines(workspace, page):
    moved = (pl.col("lon") + 168.98 + 180) % 360 - 180
    workspace.create(commute(days=1).with_columns(lon=moved)).open("layers=-trips")
    assert int(workspace.view()["map"].split("_")[0]) > 11
    assert workspace.is_inked(-179.995, HALFWAY[1])
    assert not workspace.is_inked(179.97, HALFWAY[1])
    expect(workspace.click_map(-179.97, WORK[1]).page.locator("#details")).to_contain_text("Stop")

    workspace.open("map=2_70_180&layers=-destinations")  # The view runs past the top of the world.
    assert workspace.is_inked(180, 46)
    expect(page.locator(".leaflet-control-scale")).to_contain_text("km")
    tile = page.locator("canvas.leaflet-tile-loaded").first
    shades = "c => new Set(c.getContext('2d').getImageData(0, 0, 512, 512).data).size"
    assert tile.evaluate(shades) > 10
