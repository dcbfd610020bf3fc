"""Chromium, on the projects that REST has filled."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.urls import reverse
from playwright.sync_api import BrowserContext, Page

from benchmarks.everything.cells import Cell, NotOffered
from benchmarks.everything.interfaces.rest import (
    Rest,
    forget_runs,
    require_all_rows,
    require_no_reuse,
)
from benchmarks.everything.samples import SAMPLES
from benchmarks.everything.tasks import Task
from benchmarks.serving import Project

FINDING_MS = 20_000
IMPORTED = "() => document.querySelector('td .badge:not(.queued, .running)')"


class Browser:
    def __init__(self, rest: Rest, context: BrowserContext) -> None:
        self.rest, self.context = rest, context
        context.add_init_script(path=Path(__file__).with_name("drawn.js"))

    def analysis(self, task: Task, cell: Cell) -> None:
        project = self.rest.project(task, cell)
        if task.name not in (
            each["name"] for each in project.get(project.page + "workspace/")["analyses"]
        ):
            raise NotOffered
        # The form would also repeat any analysis that an earlier cell has left on the map.
        standard = project.finished(project.post("runs/", analysis="trips", also=_also(task)))
        forget_runs(project, but=standard)
        with self._opened(project, "workspace") as page:
            page.click(f"#analysis-list [data-key='{task.name}']", timeout=FINDING_MS)
            for name, value in task.params.items():
                for field in page.locator(f"[id='parameter-{task.name}.{name}']").all():
                    field.fill(value)
            _drawn(page)
            forget_runs(project)
            with cell.timing():
                page.locator("#analysis footer button.primary").click(timeout=FINDING_MS)
                seconds = _drawn(page)
            cell.seconds = seconds
        runs = project.get("runs/")["results"]
        require_no_reuse(next(run for run in runs if not run["automatic"]))

    def reader(self, task: Task, cell: Cell) -> None:
        project = self.rest.client.new_project()
        file = SAMPLES[task.name].file(cell.size, self.rest.inputs)
        with self._opened(project, "uploads") as page, cell.timing():
            page.set_input_files("input[type=file]", file, timeout=FINDING_MS)
            page.wait_for_function(IMPORTED, polling=20)
        require_all_rows(task, cell, project.get("uploads/")["results"][0])

    def export(self, task: Task, cell: Cell) -> None:
        self.rest.with_results(task, cell)
        project = self.rest.project(task, cell)
        with self._opened(project, "forecast" if task.model else "workspace") as page:
            if not task.model:
                page.click("#export", timeout=FINDING_MS)
                page.select_option("#export-what", "", timeout=FINDING_MS)
                page.select_option("#export-format", task.name, timeout=FINDING_MS)
            link = page.get_by_role("link", name="Download", exact=True).first
            link.hover(timeout=FINDING_MS)
            with cell.timing():
                with page.expect_download() as download:
                    link.click(force=True)
                download.value.path()
            download.value.delete()

    def page(self, task: Task, cell: Cell) -> None:
        self.rest.with_results(task, cell)
        project = self.rest.project(task, cell)
        with self.context.new_page() as page:
            with cell.timing():
                seconds = _visit(page, project, task.name)
            cell.seconds = seconds
            if (errors := page.locator(".notice.error:visible")).count():
                raise RuntimeError(errors.first.inner_text())

    @contextmanager
    def _opened(self, project: Project, name: str) -> Iterator[Page]:
        with self.context.new_page() as page:
            _visit(page, project, name)
            yield page


def _also(task: Task) -> list[str]:
    return ["quality", *(["activities", "sites"] if task.workload.kind == "wildlife" else [])]


def _visit(page: Page, project: Project, name: str) -> float:
    answer = page.goto(project.client.server.url + reverse(name, args=[project.id]))
    if not answer.ok:
        raise RuntimeError(f"The page gave {answer.status}.")
    return _drawn(page)


def _drawn(page: Page) -> float:
    return page.wait_for_function("() => secondsUntilDrawn()", polling=50).json_value()
