"""Correcting modes, driving events and roles in the workspace."""

from datetime import timedelta

import polars as pl
from playwright.sync_api import expect

from lachesis.simulate.drives import simulate_drive
from tests.browser.workspace_page import workspace  # noqa: F401 (a fixture)
from tests.samples import START

# ruff: noqa: F811


def drives(count):
    """A fix a second on each day's drive, which has one hard brake."""
    days = (START + timedelta(days=day, hours=8) for day in range(count))
    simulated = (
        simulate_drive("Ann", start, route=4_000, events=["brake"], seed=seed)
        for seed, start in enumerate(days)
    )
    return pl.concat(drive.fixes for drive in simulated)


def run(workspace, question):
    workspace.click(question).click("Run for all subjects")
    return workspace.page


def pick_row(workspace, text):
    workspace.click("Table", "tab").page.get_by_role("row").filter(has_text=text).first.click()
    return workspace.settle().page.locator(".verdict")


def labels(workspace):
    return [(each["kind"], each["value"]) for each in workspace.rest("GET", "labels/")["results"]]


def test_a_click_corrects_a_leg_or_an_event_and_another_undoes_it(workspace):
    page = run(workspace.create(drives(2)).open(), "How did they drive?")
    expect(page.locator("#colour")).to_have_value("mode")
    events = int(workspace.count("events").inner_text())
    expect(pick_row(workspace, "Brake")).to_contain_text("From rules")
    workspace.assert_accessible()
    workspace.click("Nothing happened")
    expect(workspace.count("events")).to_have_text(str(events - 1))

    page.get_by_label("Result").select_option("legs")
    verdict = pick_row(workspace, "car")
    workspace.click("Train")
    expect(verdict).to_contain_text("TrainFrom a person")
    expect(page.locator("#legend")).to_contain_text("train")
    expect(workspace.click("Charts", "tab").page.locator("#charts-tab")).to_contain_text("Train")
    assert labels(workspace) == [("mode", "train"), ("event", "none")]
    workspace.click("Undo")
    expect(verdict).to_contain_text("Car")
    assert labels(workspace) == [("event", "none")]

    workspace.click("How did they drive?").click("Switch off")
    expect(workspace.count("events")).to_have_count(0)


def test_roles_are_corrected_singly_or_from_the_plot_and_then_scored(workspace):
    page = run(workspace.create(drives(4)).open(), "Who was driving?")
    expect(page.locator("#legend-note")).to_contain_text("Style can reflect the car")
    verdict = pick_row(workspace, "unknown")
    expect(page.locator("#details")).to_contain_text("Loops from home")
    workspace.click("Passenger")
    expect(verdict).to_contain_text("PassengerFrom a person")

    workspace.click("Compare with their other trips").assert_accessible()
    plot = page.get_by_role("application", name="Style of each trip")
    for key in ("ArrowRight", "Space", "ArrowRight", "Space", "Enter"):
        plot.press(key)
    expect(page.get_by_role("combobox", name="Label")).to_contain_text("2 trips selected")
    picked = workspace.view()["pick"]
    workspace.click("As driver")
    assert labels(workspace).count(("role", "driver")) == 2
    assert workspace.view()["pick"] == picked
    expect(verdict).to_contain_text("DriverFrom a person")
    expect(page.locator(".scorecard")).to_contain_text("Driver (2)")
