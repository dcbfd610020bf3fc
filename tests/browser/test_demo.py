"""The demo, from the button on the empty home page to the end of its tour."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser import demo_tour
from tests.services import wait_for


def test_the_tour_shows_each_result_and_the_real_jobs_made_them(page, server):
    demo_tour.start(page, server)
    assert list(demo_tour.walk(page)) == list(demo_tour.VIEWS)
    expect(page.get_by_role("link", name="Demo: simulated")).to_have_count(3)

    def rows(url):
        return page.request.get(url, params={"limit": 1_000}).json()["results"]

    outputs = {}
    for project in rows(f"{server.url}/api/v1/projects/"):
        api = f"{server.url}/api/v1/projects/{project['id']}/"
        wait_for(lambda api=api: not rows(f"{api}jobs/?state=queued&state=running"), 300)
        assert {job["state"] for job in rows(f"{api}jobs/")} == {"done"}
        assert all(subject["simulated"] for subject in rows(f"{api}subjects/"))
        for run in rows(f"{api}runs/"):
            outputs |= run["outputs"]

    def values(output, column):
        return {row[column] for row in rows(outputs[output])}

    assert {"feeding", "resting", "drinking"} <= values("activities", "activity")
    assert {"walk", "bike", "car", "train"} <= values("legs", "mode")
    assert {"driver", "passenger"} <= values("roles", "role")
    assert "brake" in values("events", "event")
    assert values("alerts", "subject") == {"Pallet 3"}

    page.get_by_role("link", name="Demo: simulated bears").click()
    page.get_by_role("link", name="Files").click()
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []
    page.get_by_role("link", name="Back to the tour").click()
    expect(page.get_by_text("What were the bears doing?")).to_be_visible()
