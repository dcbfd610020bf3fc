"""The workspace as its tests see it: projects made over REST, and a map addressed in degrees."""

from functools import cache
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lachesis.maps.plane import project
from tests.samples import as_csv, commute
from tests.services import wait_for

# The default of five seconds is too short on a busy machine.
expect.set_options(timeout=60_000)

IDLE = "body:not([data-busy]) #workspace:not([data-state=loading])"
INKED = """([selector, x, y]) => {
    const canvas = document.querySelector(selector), box = canvas.getBoundingClientRect();
    const [left, top] = [x - box.left, y - box.top].map((at) => at * canvas.width / box.width);
    return canvas.getContext("2d").getImageData(left - 2, top - 2, 5, 5).data.some(Boolean);
}"""
_sessions, _shared = {}, {}
_token = cache(lambda server: server.token("admin"))


class Workspace:
    def __init__(self, page, server):
        self.page, self.server = page, server
        if server not in _sessions:
            server.sign_in(page)
            _sessions[server] = page.context.cookies()
        page.context.add_cookies(_sessions[server])

    def rest(self, method, path, **options):
        url = path if path.startswith("http") else self.api + path
        headers = {"Authorization": f"Bearer {_token(self.server)}"}
        response = self.page.request.fetch(url, method=method, headers=headers, **options)
        assert response.ok, response.text()
        return response.json() if response.body() else None

    def create(self, *tracks, kind="people", analysed=True):
        fields = {"name": "Study", "kind": kind, "timezone": "Europe/Rome"}
        made = self.rest("POST", f"{self.server.url}/api/v1/projects/", data=fields)
        self.api = f"{self.server.url}/api/v1/projects/{made['id']}/"
        self.url = self.server.url + made["page"]
        if tracks:
            self.finish(self.rest("POST", "uploads/", multipart={"file": as_file(*tracks)}))
        if tracks and analysed:
            self.finish(self.rest("POST", "runs/refresh/"))
        return self

    def finish(self, job):
        wait_for(lambda: self.rest("GET", job["url"])["state"] == "done", patience_s=180)

    def open(self, query=""):
        self.page.goto(f"{self.url}?{query}")
        return self.settle()

    def settle(self):
        self.page.evaluate("new Promise(requestAnimationFrame)")
        self.page.wait_for_selector(IDLE, timeout=180_000)
        return self

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=role != "button" or len(name) < 12).click()
        return self.settle()

    def link(self):
        self.settle()
        return self.page.evaluate("import('/static/explorer/state.js').then(({link}) => link())")

    def view(self):
        return dict(parse_qsl(urlsplit(self.link()).query))

    def count(self, layer):
        return self.page.locator(f"[data-layer='{layer}']")

    def pixel(self, lon, lat):
        zoom, middle_lat, middle_lon = map(float, self.view()["map"].split("_"))
        x, y = project([lon, middle_lon], [lat, middle_lat])
        east, south = (-np.diff(each).view(np.int32).item() / 2 ** (24 - zoom) for each in (x, y))
        box = self.page.locator("#map").bounding_box()
        return box["x"] + box["width"] / 2 + east, box["y"] + box["height"] / 2 + south

    def click_map(self, lon, lat):
        self.page.mouse.click(*self.pixel(lon, lat))
        return self.settle()

    def is_inked(self, lon, lat, canvas=".scene"):
        return self.page.evaluate(INKED, [canvas, *self.pixel(lon, lat)])

    def assert_accessible(self):
        violations = Axe().run(self.settle().page).response["violations"]
        serious = (each for each in violations if each["impact"] in ("serious", "critical"))
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def as_file(*tracks, name="tracks.csv"):
    return {"name": name, "mimeType": "text/csv", "buffer": as_csv(*tracks)}


@pytest.fixture
def workspace(page, server):
    return Workspace(page, server)


@pytest.fixture
def commuters(workspace):
    """Ann for four days, and Bo to her north on two of them. Shared, so not to be edited."""
    if workspace.server not in _shared:
        workspace.create(commute("Ann", days=4), commute("Bo", first_day=2, north=0.03))
        _shared[workspace.server] = {"api": workspace.api, "url": workspace.url}
    vars(workspace).update(_shared[workspace.server])
    return workspace
