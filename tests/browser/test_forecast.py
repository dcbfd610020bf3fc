"""The Look-ahead page."""

from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.forecast.town import heading_north
from tests.rest_client import RestClient
from tests.samples import as_csv

expect.set_options(timeout=30_000)


def test_train_follow_a_track_and_reuse_the_model(page, server):
    server.sign_in(page)
    page.get_by_label("Name").fill("Vans")
    page.get_by_role("button", name="Create project").click()
    link = page.get_by_role("link", name="Look-ahead", include_hidden=True)
    address = link.evaluate("a => a.href")
    # Over REST, since the Files page reloads itself at moments of its own choosing.
    rest = RestClient(server, "admin")
    rest.root = "/api/v1" + urlsplit(address).path.removesuffix("forecast/")
    rest.ended(rest.send(as_csv(heading_north(range(0, 6_000, 60)))))
    page.goto(address)

    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("too little to train an LSTM")).to_be_visible(timeout=120_000)
    expect(page.get_by_role("row", name="Staying put 600 m")).to_be_visible()
    page.reload()
    expect(page.get_by_text("+5 min")).to_be_visible()
    with page.expect_response("**/forecast/path/*") as answered:
        page.get_by_label("Path ahead from").fill("19")
    assert answered.value.json()["path"][0]["time"] == "2024-03-04T01:39:00Z"
    page.get_by_role("button", name="Earlier").click()
    expect(page.get_by_text("may have trained on these fixes")).to_be_visible()
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename.endswith(".safetensors")
    page.get_by_role("button", name="Reuse").click()
    expect(page.get_by_text("This model was trained earlier")).to_be_visible()
    expect(page.get_by_role("link", name="Download")).to_have_count(2)
