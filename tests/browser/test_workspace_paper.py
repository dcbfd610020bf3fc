"""A figure and a table for a paper."""

from io import BytesIO

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.workspace_page import commuters, workspace  # noqa: F401 (fixtures)
from tests.samples import HOME, WORK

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
