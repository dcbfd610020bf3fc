"""Time upload → PostGIS → Celery → stays over REST, and weigh the worker during large imports."""

import statistics
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import arguments, geolife, peak_memory_mb, show
from benchmarks.speed.reading import write_google
from benchmarks.speed.stays import LIMITS, PEER
from tests.rest_client import RestClient
from tests.services import Server, free_port

ISO = "%Y-%m-%dT%H:%M:%SZ"
Rows = Iterator[tuple[object, ...]]


def upload_to_stays(rest: RestClient, source: Path, clean: bool) -> tuple[float, ...]:
    """Seconds until the file is sent, its fixes stored, its stays found, and these fetched."""
    rest.start_project()
    start = time.perf_counter()
    upload = rest.send(source.read_bytes(), source.name)
    sent = time.perf_counter()
    rest.ended(upload)
    stored = time.perf_counter()
    run = rest.ended(rest.run("stays", clean=clean, **LIMITS))
    found = time.perf_counter()
    rest.call("GET", run["outputs"]["stays"] + "?format=csv")
    return sent - start, stored - sent, found - stored, time.perf_counter() - start


def beside_trackintel(options: Namespace, rest: RestClient, folder: Path) -> Rows:
    source = folder / "fixes.csv"
    geolife(options.data, 1_000_000).write_csv(source, datetime_format=ISO)
    command = [options.peers, PEER, "trackintel_from_csv", source, str(options.repeats)]
    theirs = float(subprocess.check_output(command))
    yield "trackintel, in memory", "", "", "", theirs, 1.0
    for name, clean in (("Lachesis", False), ("with cleaning", True)):
        runs = [upload_to_stays(rest, source, clean) for _ in range(options.repeats)]
        medians = [statistics.median(column) for column in zip(*runs, strict=True)]
        yield name, *medians, theirs / medians[-1]


def large_imports(options: Namespace, server: Server, rest: RestClient, folder: Path) -> Rows:
    table, records = folder / "fixes.csv", folder / "Records.json"
    geolife(options.data, 20_000_000).write_csv(table, datetime_format=ISO)
    write_google(geolife(options.data), records)
    for source in (table, records):
        rest.start_project()
        start = time.perf_counter()
        report = rest.ended(rest.send(source.read_bytes(), source.name))["report"]
        peak_mb = max(map(peak_memory_mb, server.worker_pids()))
        size_mb = source.stat().st_size / 1e6
        yield source.name, size_mb, f"{report['fixes']:,}", time.perf_counter() - start, peak_mb


def main() -> None:
    options = arguments(__doc__)
    with TemporaryDirectory() as name, Server(Path(name, "home")) as server:
        rest = RestClient(server.start("--port", str(free_port())), "benchmark")
        header = ["1M fixes", "Send", "Import", "Run", "In all", "× as fast"]
        show("Upload to stays, seconds", header, beside_trackintel(options, rest, Path(name)))
        header = ["File", "MB", "Fixes", "Seconds", "Worker's peak so far, MB"]
        show("Large imports", header, large_imports(options, server, rest, Path(name)))


if __name__ == "__main__":
    main()
