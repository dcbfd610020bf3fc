"""A server of the benchmark's own, a REST client of it, and a browser that is signed in to it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urljoin
from uuid import uuid4

import polars as pl
import requests
from playwright.sync_api import BrowserContext, sync_playwright

from benchmarks.harness import peak_memory_mb, wait_until_idle
from tests.browser.chromium import ARGUMENTS, require_chromium
from tests.services import Server, free_port

PATIENCE_S = 900
VIEWPORT = {"width": 1440, "height": 900}
Job = dict[str, Any]


class Client:
    def __init__(self, server: Server, user: str = "admin", patience_s: float = PATIENCE_S) -> None:
        self.server, self.user, self.patience_s = server, user, patience_s
        self.session = requests.Session()
        self.session.trust_env = False  # no proxy
        self.session.headers["Authorization"] = f"Bearer {server.token(user)}"

    def call(self, method: str, url: str, **options: Any) -> Any:
        answer = self.session.request(method, url, timeout=self.patience_s, **options)
        if not answer.ok:
            raise RuntimeError(f"{method} {url} gave {answer.status_code}: {answer.text[:200]}")
        is_json = answer.headers.get("Content-Type") == "application/json"
        return answer.json() if is_json else answer.content

    def new_project(self, kind: str = "people") -> "Project":
        projects = f"{self.server.url}/api/v1/projects/"
        made = self.call("POST", projects, json={"name": "Benchmark", "kind": kind})
        return Project(self, made["id"], f"{projects}{made['id']}/", self.server.url + made["page"])

    def parquet(self, table: pl.DataFrame) -> Path:
        """A file to upload, which lasts as long as the server."""
        table.write_parquet(path := self.server.home.path.with_name(f"{uuid4()}.parquet"))
        return path

    def workers_peak_mb(self) -> float:
        return max(map(peak_memory_mb, self.server.worker_pids()))


@dataclass(frozen=True)
class Project:
    """A path is taken to lie under the project's own, unless it is a whole URL."""

    client: Client
    id: str
    api: str
    page: str

    def get(self, path: str) -> Any:
        return self.client.call("GET", urljoin(self.api, path))

    def post(self, path: str, **body: Any) -> Any:
        return self.client.call("POST", urljoin(self.api, path), json=body)

    def delete(self, path: str) -> None:
        self.client.call("DELETE", urljoin(self.api, path))

    def send(self, file: Path, path: str = "uploads/", **fields: str) -> Job:
        with file.open("rb") as content:
            return self.client.call("POST", self.api + path, data=fields, files={"file": content})

    def upload(self, file: Path, path: str = "uploads/", **fields: str) -> Job:
        return self.finished(self.send(file, path, **fields))

    def run(self, analysis: str, **params: Any) -> Job:
        return self.finished(self.post("runs/", analysis=analysis, params=params))

    def finished(self, job: Job) -> Job:
        """Polls ever less often, so as neither to slow a long job nor to overstate a short one."""
        start = time.monotonic()
        while job["state"] in ("queued", "running"):
            if (waited_s := time.monotonic() - start) > self.client.patience_s:
                self.post(job["url"] + "cancel/")
                raise TimeoutError
            time.sleep(min(0.02 + waited_s / 30, 0.25))
            job = self.get(job["url"])
        if job["state"] != "done":
            raise RuntimeError(f"{job['title']} ended as {job['state']}: {job['error']}")
        return job


@contextmanager
def serving(patience_s: float = PATIENCE_S, **variables: str) -> Iterator[Client]:
    """A whole `lachesis up` in a temporary home, once it has warmed itself up."""
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder, "home"), LACHESIS_BASEMAP="offline", **variables) as server,
    ):
        client = Client(server.start("--port", str(free_port())), patience_s=patience_s)
        wait_until_idle()
        yield client


@contextmanager
def browsing(client: Client) -> Iterator[BrowserContext]:
    """Chromium, which can reach no other host."""
    executable = require_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=ARGUMENTS)
        # The policy would refuse the functions that Playwright waits for.
        context = browser.new_context(viewport=VIEWPORT, bypass_csp=True)
        context.set_default_timeout(1_000 * client.patience_s)
        with context.new_page() as page:
            client.server.sign_in(page)
        yield context
