"""REST, and the projects that it shares with the browser."""

from pathlib import Path

from benchmarks.everything.cells import Cell
from benchmarks.everything.samples import SAMPLES
from benchmarks.everything.tasks import Task
from benchmarks.harness import wait_until_idle
from benchmarks.serving import Client, Job, Project
from lachesis.analyses import registry


class Rest:
    def __init__(self, inputs: Path, client: Client) -> None:
        self.inputs, self.client = inputs, client
        self.projects: dict[tuple[str, str], Project] = {}
        self.settled: set[str] = set()  # runs after which the map has been brought up to date

    def analysis(self, task: Task, cell: Cell) -> None:
        project = self.project(task, cell)
        shown = [out.name for out in registry.get(task.name).gives]
        forget_runs(project)
        with cell.timing():
            run = project.run(task.name, **task.params)
            project.get(next(run["outputs"][name] for name in shown if name in run["outputs"]))
        require_no_reuse(run)

    def reader(self, task: Task, cell: Cell) -> None:
        project, file = self.client.new_project(), SAMPLES[task.name].file(cell.size, self.inputs)
        with cell.timing():
            upload = project.upload(file)
        require_all_rows(task, cell, upload)

    def export(self, task: Task, cell: Cell) -> None:
        project = self.project(task, cell)
        run = self.with_results(task, cell)
        with cell.timing():
            project.get(run["models"][task.model] if task.model else f"fixes/?format={task.name}")

    def project(self, task: Task, cell: Cell) -> Project:
        """The one that holds the task's workload."""
        if (key := (task.workload.name, cell.size)) not in self.projects:
            project = self.client.new_project(task.workload.kind)
            for name, file in task.workload.files(cell.size, self.inputs).items():
                if name == "pois":
                    project.upload(file, "poi-imports/", category="category", name="name")
                else:
                    project.upload(file)
            self.projects[key] = project
        return self.projects[key]

    def with_results(self, task: Task, cell: Cell) -> Job:
        """Leave the project as its users would find it, and give the run of the task's analysis."""
        project = self.project(task, cell)
        runs = project.get("runs/?state=done")["results"]
        if not (run := next((each for each in runs if task.analysis in each["targets"]), None)):
            run = project.run(task.analysis, **task.params)
        if run["id"] not in self.settled:
            self.settled.add(run["id"])
            project.finished(project.post("runs/refresh/"))
            wait_until_idle()
        return run


def forget_runs(project: Project, but: Job | None = None) -> None:
    """With the last run go the stored parts, which another would reuse."""
    for run in project.get("runs/")["results"]:
        if not but or run["id"] != but["id"]:
            project.delete(run["url"])


def require_no_reuse(run: Job) -> None:
    if run["state"] != "done" or run["reused_parts"]:
        raise RuntimeError(run["error"] or f"The run reused {run['reused_parts']} parts.")


def require_all_rows(task: Task, cell: Cell, upload: Job) -> None:
    report = upload["report"] or {}
    if (stored := report.get("samples") or report.get("new")) != SAMPLES[task.name].rows(cell.size):
        raise RuntimeError(upload["error"] or f"Only {stored} rows were stored.")
