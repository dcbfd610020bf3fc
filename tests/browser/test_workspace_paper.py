"""A figure and a table for a paper."""

from io import BytesIO

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.apps.pois.entering import point
from tests.browser.workspace_page import commuters, workspace  # noqa: F401 (fixtures)
from tests.samples import HOME, WORK, commute

# ruff: noqa: F811

BACKGROUND = (0, 0, 0)


def downloaded(workspace, name, role):
    with workspace.page.expect_download() as download:
        workspace.page.get_by_role(role, name=name).click()
    return download.value.path().read_bytes()


def test_a_figure_leaves_homes_out_until_they_are_asked_for(commuters):
    page, tile = commuters.page, BytesIO()
    Image.new("RGB", (1, 1), BACKGROUND).save(tile, "png")
    answer = {"body": tile.getvalue(), "headers": {"Access-Control-Allow-Origin": "*"}}
    page.route("https://tiles.maps.eox.at/**", lambda route: route.fulfill(**answer))
    commuters.open("basemap=imagery&tab=charts")
    box = page.locator("#map").bounding_box()
    midway = np.mean([HOME, WORK], axis=0)
    places = [np.subtract(commuters.pixel(*at), (box["x"], box["y"])) for at in (HOME, midway)]
    assert b"<svg" in downloaded(commuters, "Duration, as SVG", "link")

    def inked():
        image = Image.open(BytesIO(downloaded(commuters.settle(), "Download PNG", "button")))
        assert image.width >= 4_000
        assert round(image.width / image.info["dpi"][0] * 25.4) == 180
        spots = (np.array([*(at - 4), *(at + 4)]) * image.width / box["width"] for at in places)
        return [image.crop(tuple(spot)).convert("RGB").getbbox() is not None for spot in spots]

    commuters.click("For a paper")
    assert inked() == [False, True]
    page.locator("#paper").get_by_label("Homes and dens").select_option("Show them")
    assert inked() == [True, True]

    expect(page.locator("#print-preview tbody tr").first).to_contain_text("Ann")
    assert b"Radius of gyration" in downloaded(commuters, "LaTeX", "link")
    expect(page.locator("#paper-methods")).to_contain_text("González et al. 2008")
    commuters.assert_accessible()


def figure_of(workspace, query):
    workspace.open(f"basemap=outlines&{query}").click("For a paper")
    return np.array(Image.open(BytesIO(downloaded(workspace, "Download PNG", "button"))))


def test_neither_the_middle_of_a_figure_nor_a_dot_gives_a_place_away(workspace):
    workspace.create(commute(), analysed=False)
    den = {"category": "den", "geometry": point(HOME[0] - 0.2, HOME[1])}
    workspace.rest("POST", "pois/", data=den)
    workspace.finish(workspace.rest("POST", "runs/refresh/"))
    centred, beside = (f"map=15_{HOME[1]}_{HOME[0] + east}" for east in (0, 0.001))
    assert np.array_equal(figure_of(workspace, centred), figure_of(workspace, beside))

    figure = figure_of(workspace, f"map=9_{HOME[1]}_{HOME[0] - 0.1}")
    expect(workspace.page.locator(".poi-layer canvas").first).to_be_attached()
    box = workspace.page.locator("#map").bounding_box()
    at = np.subtract(workspace.pixel(HOME[0] - 0.2, HOME[1]), (box["x"], box["y"]))
    left, top, right, bottom = (
        np.int_([*(at - 8), *(at + 8)]) * figure.shape[1] // int(box["width"])
    )
    assert np.ptp(figure[top:bottom, left:right], axis=(0, 1)).max() < 25
