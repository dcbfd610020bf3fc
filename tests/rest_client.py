"""A REST client of a real server, as a user would write it."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import polars as pl

from tests.services import wait_for


class Refused(Exception):
    pass


class RestClient:
    def __init__(self, server, user):
        self.host, self.token = urlsplit(server.url).netloc, server.token(user)
        self.start_project()

    def start_project(self):
        self.project = self.call("POST", "/api/v1/projects/", {"name": "Study"})
        self.root = f"/api/v1/projects/{self.project['id']}/"

    def call(self, method, url, body=None, content_type="application/json"):
        connection = HTTPConnection(self.host, timeout=120)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, url.removeprefix(f"http://{self.host}"), body, headers)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        if response.status >= 300:
            raise Refused(response.status, content)
        return (
            json.loads(content)
            if response.getheader("Content-Type") == "application/json"
            else content
        )

    def send(self, content, name="tracks.csv"):
        head = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = head.encode() + content + b"\r\n--cut--\r\n"
        return self.call("POST", self.root + "uploads/", body, "multipart/form-data; boundary=cut")

    def run(self, analysis, **params):
        return self.call("POST", self.root + "runs/", {"analysis": analysis, "params": params})

    def table(self, url, schema):
        return pl.read_csv(self.call("GET", url + "?format=csv"), schema=schema)

    def once(self, job, condition):
        return wait_for(lambda: condition(now := self.call("GET", job["url"])) and now, 300)

    def ended(self, job):
        return self.once(job, lambda now: now["state"] not in ("queued", "running"))
