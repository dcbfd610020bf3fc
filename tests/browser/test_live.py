from playwright.sync_api import expect

from tests.alerts.journeys import journey
from tests.rest_client import RestClient


def test_a_device_is_connected_and_followed_and_its_alert_dealt_with(server, page):
    server.sign_in(page)
    rest = RestClient(server, "admin")
    page.goto(f"{server.url}/projects/{rest.project['id']}/live/")
    page.get_by_role("button", name="Connect a device").click()
    page.get_by_label("Name", exact=True).fill("<b>Pallet</b>")
    page.get_by_role("button", name="Make a key").click()
    rest.token = page.locator("#set-up code").last.inner_text()
    page.get_by_role("button", name="Done").click()

    fixes = journey(("drive", 10), ("stand", 40)).drop("subject").write_json()
    rest.call("POST", "/api/v1/live/", f'{{"fixes": {fixes}}}')
    page.locator("#feeds").get_by_role("button", name="<b>Pallet</b>").click()
    expect(page.get_by_label("Follow <b>Pallet</b>")).to_be_checked()
    # The watcher may have its kernels to compile.
    page.get_by_role("link", name="Stood for 30 min").click(timeout=120_000)

    expect(page.locator(".map-label")).to_have_text("Alert, 07:40")
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.get_by_text("No open alerts")).to_be_visible()
    page.get_by_label("Acknowledged").check()
    expect(page.locator("#alert")).to_contain_text("Acknowledged by admin")
