"""The generator's form, and the comparison of stop detectors."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def test_generate_compare_and_run_the_recommended_settings(page, server):
    server.sign_in(page)
    page.get_by_label("Name").fill("Deer")
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("button", name="More").click()
    page.get_by_role("link", name="Detectors").click()

    page.get_by_label("Moves like").select_option(label="A deer")
    page.get_by_label("Name").fill("doe")
    page.get_by_label("Animals").fill("2")
    page.get_by_role("button", name="Generate").click()
    page.get_by_role("link", name="doe-2").click(timeout=120_000)
    expect(page.get_by_role("heading", name="Every detector on doe-2")).to_be_visible()
    expect(page.get_by_text("Simulated figures")).to_be_visible()
    expect(page.get_by_role("row", name="Everything a stop")).to_contain_text("100.0%")
    expect(page.get_by_role("img", name="Step lengths")).to_be_visible()
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []

    page.get_by_label("Days").fill("1")
    page.get_by_role("button", name="Generate").click()
    expect(page.get_by_role("row", name="simulated-1")).to_contain_text("this track has 24")
    page.get_by_label("Moves like").select_option(label="simulated-1")
    page.get_by_role("button", name="Generate").click()
    expect(page.get_by_role("alert")).to_contain_text("Fitting takes 100 fixes")

    with page.expect_request(lambda request: request.method == "POST") as asked:
        page.get_by_role("button", name="Run the recommended settings").click()
    assert asked.value.post_data_json["params"]["stays"] in ("stays", "smot")
    page.wait_for_url(lambda url: "detectors" not in url, timeout=120_000)
