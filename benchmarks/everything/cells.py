"""One timing, the clock that takes it, and the file that keeps it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.harness import cpu_seconds

LIMIT_S = 120


class NotOffered(Exception):
    """The interface has no way to do this task by itself."""


@dataclass
class Cell:
    group: str
    name: str
    size: str
    interface: str
    seconds: float | None = None
    cpu_seconds: float | None = None  # of every process: client, browser, server and database
    failure: str | None = None

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.group, self.name, self.size, self.interface

    def __str__(self) -> str:
        taken = self.seconds and f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} CPU s"
        return f"{' '.join(self.key)}: {self.failure or taken or 'not offered'}"

    @contextmanager
    def timing(self) -> Iterator[None]:
        cpu_before, start = cpu_seconds(), time.perf_counter()
        yield
        self.seconds = time.perf_counter() - start
        self.cpu_seconds = cpu_seconds() - cpu_before

    def save(self, path: Path) -> None:
        with path.open("a") as file:
            print(json.dumps(asdict(self)), file=file)


Cells = dict[tuple[str, str, str, str], Cell]


def saved(path: Path) -> Cells:
    """The latest taking of each."""
    lines = path.read_text().splitlines() if path.exists() else []
    return {cell.key: cell for cell in (Cell(**json.loads(line)) for line in lines)}
