"""The notebook API, in a process of its own so that a call can be timed out."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib import import_module
from multiprocessing import get_context
from multiprocessing.pool import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import lachesis
from benchmarks.everything.cells import LIMIT_S, Cell
from benchmarks.everything.samples import SAMPLES
from benchmarks.everything.tasks import Task
from lachesis.io.export import FORMATS

# A call this quick is taken again, since its first time is mostly the loading of code.
REPEATED_UNDER_S = 2
Files = tuple[tuple[str, Path], ...]


class Notebook:
    def __init__(self, inputs: Path) -> None:
        self.inputs = inputs
        self.kernel: Pool | None = None

    def close(self) -> None:
        if self.kernel:
            self.kernel.terminate()
        self.kernel = None

    def analysis(self, task: Task, cell: Cell) -> None:
        self._call(_load, files := self._files(task, cell))
        self._time(cell, _analyze, task.name, files, task.params)

    def reader(self, task: Task, cell: Cell) -> None:
        read = _read_sensors if task.name == "sensor-logger" else _read
        self._time(cell, read, SAMPLES[task.name].file(cell.size, self.inputs))

    def export(self, task: Task, cell: Cell) -> None:
        self._call(_load, files := self._files(task, cell))
        with TemporaryDirectory() as folder:
            path = Path(folder, f"export{FORMATS[task.name].suffix}")
            if task.model:
                self._call(_have_result, task.analysis, files, task.params)
                self._time(cell, _export_output, task.model, path)
            else:
                self._time(cell, _export_fixes, files, task.analysis, path, task.name)

    def _files(self, task: Task, cell: Cell) -> Files:
        return tuple(task.workload.files(cell.size, self.inputs).items())

    def _time(self, cell: Cell, work: Callable[..., None], *arguments: object) -> None:
        self._call(int)  # starts the kernel
        for _ in range(2):
            with cell.timing():
                self._call(work, *arguments)
            if cell.size != "small" or cell.seconds > REPEATED_UNDER_S:
                break

    def _call(self, work: Callable[..., object], *arguments: object) -> None:
        self.kernel = self.kernel or get_context("spawn").Pool(1, _start)
        try:
            self.kernel.apply_async(work, arguments).get(LIMIT_S)
        except Exception:
            self.close()
            raise


# The rest runs in the kernel.
_last: dict[str, object] = {}


def _start() -> None:
    for library in ("torch._dynamo", "sklearn.ensemble"):
        import_module(library)


@lru_cache(1)
def _tables(files: Files) -> dict[str, pl.DataFrame]:
    read = {"fixes": lachesis.read, "sensors": lachesis.read_sensors, "pois": pl.read_csv}
    return {name: read[name](path) for name, path in files}


def _load(files: Files) -> None:
    _tables(files)


def _analyze(name: str, files: Files, params: Mapping[str, str]) -> None:
    inputs = dict(_tables(files))
    result = lachesis.analyze(name, inputs.pop("fixes"), inputs=inputs, **params)
    _last.update(asked=(name, files), result=result)


def _have_result(name: str, files: Files, params: Mapping[str, str]) -> None:
    if _last.get("asked") != (name, files):
        _analyze(name, files, params)


def _read(path: Path) -> None:
    lachesis.read(path)


def _read_sensors(path: Path) -> None:
    lachesis.read_sensors(path)


def _export_fixes(files: Files, stops: str, path: Path, format: str) -> None:
    lachesis.export(lachesis.annotate(_tables(files)["fixes"], stops=stops), path, format)


def _export_output(name: str, path: Path) -> None:
    lachesis.export(_last["result"][name], path)
