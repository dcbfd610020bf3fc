"""The cells as Markdown tables, and the worst gaps among them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.everything.cells import Cell, Cells
from benchmarks.everything.samples import SAMPLES, SMALL_ROWS
from benchmarks.everything.tasks import GROUPS, Task
from benchmarks.everything.workloads import SIZES, WORKLOADS
from benchmarks.harness import markdown

INTERFACES = {"notebook": "Notebook", "command": "Command", "rest": "REST", "browser": "Browser"}
INTRODUCTION = (
    "All inputs are simulated. Each cell is one taking, in seconds: small / large. A notebook has "
    "loaded its code already; a server's worker may still have to, for a small input."
)
INCLUDED = {
    "analysis": "With every prerequisite, and no stored part reused. Parameters are the defaults, "
    "except that `look-ahead` trains for one pass and not ten. Nothing is labelled, so the two "
    "learning steps of modes and events learn nothing. "
    "Notebook: from tables in memory, in a running process. Command: the whole process, from "
    "Parquet to CSV. REST: from the request to the first page of results. Browser: from the click "
    "to the drawn result, which includes the map's own stops, places and trips. A dash marks a "
    "step with no form of its own.",
    "reader": "Notebook: into a table. Command: the whole `inspect` process. REST: from sending "
    "the file until it is stored. Browser: from giving it to the Files page until that says done.",
    "export": "The wildlife workload's fixes, with their flags and stops worked out afresh, until "
    "the file is whole. Command: the whole process, from Parquet. `safetensors` is the fleet's "
    "look-ahead model, which the command line writes as part of the analysis.",
    "page": "From navigation to the frame after the page's last request or change, with results "
    "already computed and scripts cached. No live fixes have been sent.",
}
GAPS_LISTED = 8
# Below this, a ratio is of start-up costs and noise.
NOTICED_S = 1


class Report:
    def __init__(self, tasks: Sequence[Task], cells: Cells, inputs: Path, clock: str) -> None:
        self.tasks, self.cells, self.inputs, self.clock = tasks, cells, inputs, clock

    def sections(self) -> Iterator[str]:
        yield INTRODUCTION
        yield markdown(
            ["Workload", "Each subject has", "Small: subjects", "Usual", "Large"], self._sizes()
        )
        for group in GROUPS:
            shown = ["browser"] if group == "page" else list(INTERFACES)
            rows = [
                [f"`{task.name}`", _input(task), *(self._both(task, each) for each in shown)]
                for task in self.tasks
                if task.group == group
            ]
            if rows:
                yield markdown([group.title(), "Input", *map(INTERFACES.get, shown)], rows)
                yield INCLUDED[group]
        yield from self._gaps()

    def _sizes(self) -> Iterator[list[str]]:
        for each in WORKLOADS:
            small, large = (
                f"{each.subjects(size)}, with {each.rows(size, self.inputs):,} rows"
                for size in SIZES
            )
            yield [each.name, each.each_has, small, str(each.usual), large]

    def _both(self, task: Task, interface: str) -> str:
        cells = (self.cells.get((task.group, task.name, size, interface)) for size in SIZES)
        return " / ".join(map(self._written, cells))

    def _written(self, cell: Cell | None) -> str:
        if cell is None or cell.failure:
            return cell.failure.partition(":")[0] if cell else "?"
        seconds = getattr(cell, self.clock)
        return "–" if seconds is None else f"{seconds:.{2 if seconds < 1 else int(seconds < 10)}f}"

    def _gaps(self) -> Iterator[str]:
        tasks = {(task.group, task.name): task for task in self.tasks}
        cells = [cell for key, cell in self.cells.items() if key[:2] in tasks]
        times = {cell.key: getattr(cell, self.clock) for cell in cells if not cell.failure}
        beside_notebook, beside_input = {}, {}
        for key, seconds in times.items():
            group, name, size, interface = key
            if (seconds or 0) < NOTICED_S:
                continue
            if size == "large" and (notebook := times.get((group, name, size, "notebook"))):
                beside_notebook[key] = seconds / max(notebook, NOTICED_S)
            if size == "large" and (small := times.get((group, name, "small", interface))):
                rows = [self._rows(tasks[group, name], each) for each in SIZES]
                beside_input[key] = seconds / small / (rows[1] / rows[0])
        yield _worst("Slowest", times, above=NOTICED_S, unit=" s")
        yield _worst("Times the notebook's, or times a second", beside_notebook, above=3, unit="×")
        yield _worst("Growth, over that of the input", beside_input, above=1, unit="×")
        if failed := [f"- {cell}" for cell in cells if cell.failure]:
            yield "\n".join(["Failures:", *failed])

    def _rows(self, task: Task, size: str) -> int:
        if task.group == "reader":
            return SAMPLES[task.name].rows(size)
        return task.workload.rows(size, self.inputs)


def _input(task: Task) -> str:
    if task.group == "reader":
        return f"{SMALL_ROWS:,} / {SAMPLES[task.name].rows('large'):,} rows"
    return task.workload.name


def _worst(title: str, figures: dict[tuple, float | None], *, above: float, unit: str) -> str:
    over = [(figure, key) for key, figure in figures.items() if (figure or 0) > above]
    worst = sorted(over, reverse=True)[:GAPS_LISTED]
    lines = [f"- {' '.join(key)}: {figure:.1f}{unit}" for figure, key in worst]
    return "\n".join([f"{title}:", *(lines or ["- none"])])
