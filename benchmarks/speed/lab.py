"""A lab's server: 100M fixes, a second worker, and twenty people browsing during an import."""

import random
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import arguments, geolife, peak_memory_mb, show
from tests.rest_client import RestClient
from tests.services import Server, free_port

UPLOAD_FIXES = 10_000_000
PEOPLE = 20
PAUSE_S = 1.0  # on average, between one person's requests
Rows = Iterator[tuple[object, ...]]


def files(fixes: pl.DataFrame) -> Iterator[bytes]:
    """Files of the same fixes, each under other names and a degree further east."""
    for turn in range(100):
        renamed = pl.col("subject").cast(pl.String) + f"-{turn}"
        moved = fixes.with_columns(renamed, lon=(pl.col("lon") + turn + 180) % 360 - 180)
        moved.write_parquet(file := BytesIO())
        yield file.getvalue()


def seconds(rest: RestClient, job: dict[str, str], start: float) -> float:
    assert (ended := rest.ended(job))["state"] == "done", ended["error"]
    return time.perf_counter() - start


def analysed(rest: RestClient, roaming_m: float) -> float:
    """A new setting each time, so that no stays are reused."""
    start = time.perf_counter()
    return seconds(rest, rest.run("trips", roaming_m=roaming_m), start)


def growth(server: Server, rest: RestClient, fixes: pl.DataFrame) -> Rows:
    stored_s = 0.0
    for uploads, file in zip(range(1, 11), files(fixes), strict=False):
        start = time.perf_counter()
        stored_s += seconds(rest, rest.send(file, f"{uploads}.parquet"), start)
        if uploads in (1, 3, 10):
            analysed_s = analysed(rest, 200 + uploads)
            peak_mb = max(map(peak_memory_mb, server.worker_pids()))
            yield f"{uploads * UPLOAD_FIXES:,}", stored_s, analysed_s, peak_mb


def second_worker(folder: Path, fixes: pl.DataFrame) -> Rows:
    """Each worker is held to one core's worth of threads, as if on a machine of that size."""
    for workers in (1, 2):
        with Server(
            folder / "shared", LACHESIS_WORKERS=str(workers), POLARS_MAX_THREADS="1"
        ) as own:
            rest = RestClient(own.start("--port", str(free_port())), "benchmark")
            rest.ended(rest.send(next(files(fixes)), "fixes.parquet"))
            yield workers, statistics.median(analysed(rest, 200 + turn) for turn in range(3))


def crowd(server: Server, rest: RestClient, fixes: pl.DataFrame) -> Rows:
    first, *later = (file for file, _ in zip(files(fixes), range(3), strict=False))
    rest.ended(rest.send(first, "first.parquet"))
    run = rest.ended(rest.call("POST", rest.root + "runs/refresh/", {}))
    subjects = [each["id"] for each in rest.call("GET", rest.root + "subjects/")["results"]]
    page = rest.project["page"] + "workspace/"

    def address(choose: random.Random) -> str:
        view = f"?run={run['id']}" + choose.choice(["", f"&subject={choose.choice(subjects)}"])
        level = choose.randrange(8, 14)
        x, y = (int(beijing * 2**level) + choose.randrange(-1, 2) for beijing in (0.8232, 0.3786))
        return choose.choice(
            [
                *[f"{page}tiles/{level}/{x}/{y}.png{view}"] * 4,
                page,
                f"{page}activity/{view}&start=1170000000000&end=1350000000000&bins=500",
                f"{page}tables/trips/{view}",
                f"{rest.root}jobs/?state=running",
                f"{run['outputs']['stays']}?limit=100&offset={choose.randrange(1_000)}",
            ]
        )

    rest.call("GET", f"{page}extent/?run={run['id']}")  # waits for the map's cache
    people = [copy(rest) for _ in range(PEOPLE)]
    for number, person in enumerate(people):
        person.token = server.token(f"person-{number}")
        rest.call("POST", rest.root + "members/", {"user": f"person-{number}", "role": "viewer"})

    def browse(person: RestClient) -> list[float]:
        """Any error ends the benchmark."""
        choose, waits = random.Random(people.index(person)), []
        while not importing.done():
            time.sleep(choose.expovariate(1 / PAUSE_S))
            start = time.perf_counter()
            person.call("GET", address(choose))
            waits.append(1_000 * (time.perf_counter() - start))
        return waits

    with ThreadPoolExecutor(PEOPLE + 1) as pool:
        importing = pool.submit(
            lambda: [rest.ended(rest.send(file, "b.parquet")) for file in later]
        )
        waits = [wait for each in pool.map(browse, people) for wait in each]
    assert {upload["state"] for upload in importing.result()} == {"done"}
    yield len(waits), statistics.median(waits), statistics.quantiles(waits, n=20)[-1], max(waits)


def main() -> None:
    parts = {"growth", "workers", "crowd"}
    wanted = [sys.argv.pop(sys.argv.index(word)) for word in parts.intersection(sys.argv)] or parts
    fixes = geolife(
        arguments(f"{__doc__} Name parts to run only those: {parts}.").data, UPLOAD_FIXES
    )
    with TemporaryDirectory() as name:
        if "workers" in wanted:
            show("10M fixes to trips", ["Workers", "Seconds"], second_worker(Path(name), fixes))
        for part, title, header in [
            (crowd, "Browsing, ms", ["Requests", "Median", "95%", "Worst"]),
            (growth, "Growth", ["Fixes", "Stored, s", "To trips, s", "Worker's peak, MB"]),
        ]:
            if part.__name__ in wanted:
                with Server(Path(name, part.__name__)) as server:
                    rest = RestClient(server.start("--port", str(free_port())), "benchmark")
                    show(title, header, part(server, rest, fixes))


if __name__ == "__main__":
    main()
