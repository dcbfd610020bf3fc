"""What the benchmarks share: their arguments, their data, their clocks and their tables."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import psutil
import rich
from rich.table import Table

import lachesis

LACHESIS = Path(sys.executable).with_name("lachesis")
PEERS = Path(__file__).with_name("peers")
ISO = "%Y-%m-%dT%H:%M:%SZ"
# The peers' settings. They have no limit on gaps.
SAME_STAYS = {"roaming_m": 200, "min_duration_s": 1200, "max_gap_s": 10**12}

Rows = Iterator[Sequence[object]]


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder: see docs/figures.md")
    parser.add_argument("--peers", type=Path, help="a Python with the peers installed")
    parser.add_argument("--repeats", type=int, default=5)
    return parser.parse_args()


def geolife(data: Path, rows: int | None = None) -> pl.DataFrame:
    """GeoLife's fixes by person and time. Past its size, it repeats under other names."""
    fixes = lachesis.read(data / "geolife.zip").select(
        pl.col("subject").cast(pl.String), "time", "lon", "lat"
    )
    fixes = fixes.sort("subject", "time", maintain_order=True)
    rows = rows or fixes.height
    copies = [
        fixes.with_columns(pl.col("subject") + "abcdefghijklmnopqrstuvwxyz"[copy])
        for copy in range(-(-rows // fixes.height))
    ]
    return pl.concat(copies).head(rows).rechunk().cast({"subject": pl.Categorical})


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """Wall time, after one call that is not counted."""
    work()
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def peer_command(python: Path, script: str, *words: object) -> list[str]:
    return [str(word) for word in (python, "-P", PEERS / f"{script}.py", *words)]


def peer_seconds(python: Path, script: str, *words: object) -> float:
    """What one of the scripts in `peers` prints."""
    return float(subprocess.check_output(peer_command(python, script, *words)))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def process_cost(command: Sequence[object], repeats: int) -> Cost:
    """The median cost of a whole process, after one run that is not counted."""
    runs = [_run_once([str(word) for word in command]) for _ in range(repeats + 1)][1:]
    return Cost(*(statistics.median(column) for column in zip(*runs, strict=True)))


def _run_once(command: list[str]) -> tuple[float, float, float]:
    # A child's own rusage starts from its parent's peak memory, so that is polled instead.
    start, before, peak_mb = time.perf_counter(), os.times(), 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak_mb = max(peak_mb, peak_memory_mb(process.pid))
            time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4]), peak_mb


def peak_memory_mb(pid: int) -> float:
    """The most memory that a live process has held so far, from Linux's high-water mark."""
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) / 1024
    return 0.0


def cpu_seconds() -> float:
    """Used so far by this process and all that it has started, ended or not."""
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def wait_until_idle(window_s: float = 1.5, tries: int = 100) -> None:
    """A server compiles kernels after it starts, and fills caches a second after a run."""
    for _ in range(tries):
        before = cpu_seconds()
        time.sleep(window_s)
        if cpu_seconds() - before < window_s / 10:
            return


def markdown(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header, title=title)
    for row in rows:
        table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row))
    rich.print(table)
