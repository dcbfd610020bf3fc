"""The command line, as whole processes."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.everything.cells import LIMIT_S, Cell, NotOffered
from benchmarks.everything.samples import SAMPLES
from benchmarks.everything.tasks import Task
from benchmarks.harness import LACHESIS
from lachesis.io.export import FORMATS


class Command:
    def __init__(self, inputs: Path) -> None:
        self.inputs = inputs

    def analysis(self, task: Task, cell: Cell) -> None:
        files = dict(task.workload.files(cell.size, self.inputs))
        words = [task.name, files.pop("fixes"), "--out=results"]
        words += [f"--input={name}={path}" for name, path in files.items()]
        words += [f"--set={name}={value}" for name, value in task.params.items()]
        _time(cell, "analyze", *words)

    def reader(self, task: Task, cell: Cell) -> None:
        _time(cell, "inspect", SAMPLES[task.name].file(cell.size, self.inputs))

    def export(self, task: Task, cell: Cell) -> None:
        if task.model:
            raise NotOffered
        fixes = task.workload.files(cell.size, self.inputs)["fixes"]
        out = f"--out=export{FORMATS[task.name].suffix}"
        _time(cell, "export", fixes, out, f"--format={task.name}", f"--stops={task.analysis}")


def _time(cell: Cell, *words: object) -> None:
    command = [LACHESIS, *map(str, words)]
    with TemporaryDirectory() as folder, cell.timing():
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=LIMIT_S)
    if ended.returncode:
        raise RuntimeError(ended.stderr[-300:])
