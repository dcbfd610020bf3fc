"""A lab's server: 100M fixes, a second worker, and twenty people browsing during an import."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from benchmarks.harness import Rows, geolife, show
from benchmarks.serving import Client, Project, serving
from benchmarks.speed.options import options_for

UPLOAD_FIXES = 10_000_000
PEOPLE = 20
PAUSE_S = 1.0  # on average, between one person's requests


def moved(fixes: pl.DataFrame, turn: int) -> pl.DataFrame:
    """The same fixes, under other names and a degree further east for each turn."""
    renamed = pl.col("subject").cast(pl.String) + f"-{turn}"
    return fixes.with_columns(renamed, lon=(pl.col("lon") + turn + 180) % 360 - 180)


def analysed(project: Project, roaming_m: float) -> float:
    """Give a new setting each time, so that no stays are reused."""
    start = time.perf_counter()
    project.run("trips", roaming_m=roaming_m)
    return time.perf_counter() - start


def growth(fixes: pl.DataFrame) -> Rows:
    with serving() as client:
        project, stored_s = client.new_project(), 0.0
        for uploads in range(1, 11):
            file = client.parquet(moved(fixes, uploads - 1))
            start = time.perf_counter()
            project.upload(file)
            stored_s += time.perf_counter() - start
            if uploads in (1, 3, 10):
                analysed_s = analysed(project, 200 + uploads)
                yield f"{uploads * len(fixes):,}", stored_s, analysed_s, client.workers_peak_mb()


def second_worker(fixes: pl.DataFrame) -> Rows:
    """Each worker is held to one core's worth of threads, as if on a machine of that size."""
    for workers in (1, 2):
        with serving(LACHESIS_WORKERS=str(workers), POLARS_MAX_THREADS="1") as client:
            project = client.new_project()
            project.upload(client.parquet(fixes))
            yield workers, statistics.median(analysed(project, 200 + turn) for turn in range(3))


def crowd(fixes: pl.DataFrame) -> Rows:
    with serving() as client:
        first, *later = (client.parquet(moved(fixes, turn)) for turn in range(3))
        project = client.new_project()
        project.upload(first)
        run = project.finished(project.post("runs/refresh/"))
        subjects = [each["id"] for each in project.get("subjects/")["results"]]
        page = project.page + "workspace/"
        project.get(f"{page}extent/?run={run['id']}")  # waits for the map's cache
        people = [Client(client.server, f"person-{number}") for number in range(PEOPLE)]
        for person in people:
            project.post("members/", user=person.user, role="viewer")

        def address(choose: random.Random) -> str:
            view = f"?run={run['id']}" + choose.choice(["", f"&subject={choose.choice(subjects)}"])
            level = choose.randrange(8, 14)
            beijing = (0.8232, 0.3786)
            x, y = (int(share * 2**level) + choose.randrange(-1, 2) for share in beijing)
            return choose.choice(
                [
                    *[f"{page}tiles/{level}/{x}/{y}.png{view}"] * 4,
                    page,
                    f"{page}activity/{view}&start=1170000000000&end=1350000000000&bins=500",
                    f"{page}tables/trips/{view}",
                    f"{project.api}jobs/?state=running",
                    f"{run['outputs']['stays']}?limit=100&offset={choose.randrange(1_000)}",
                ]
            )

        def browse(person: Client) -> list[float]:
            """Any error ends the benchmark."""
            choose, waits = random.Random(people.index(person)), []
            while not importing.done():
                time.sleep(choose.expovariate(1 / PAUSE_S))
                start = time.perf_counter()
                person.call("GET", address(choose))
                waits.append(1_000 * (time.perf_counter() - start))
            return waits

        with ThreadPoolExecutor(PEOPLE + 1) as pool:
            importing = pool.submit(lambda: [project.upload(file) for file in later])
            waits = [wait for each in pool.map(browse, people) for wait in each]
        importing.result()
    yield len(waits), statistics.median(waits), statistics.quantiles(waits, n=20)[-1], max(waits)


PARTS = {
    "workers": (second_worker, "One upload to trips", ["Workers", "Seconds"]),
    "crowd": (crowd, "Browsing, ms", ["Requests", "Median", "95%", "Worst"]),
    "growth": (growth, "Growth", ["Fixes", "Stored, s", "To trips, s", "Worker's peak, MB"]),
}


def main() -> None:
    options = options_for(__doc__, parts=list(PARTS))
    fixes = geolife(options.data, options.scaled(UPLOAD_FIXES))
    for measure, title, header in map(PARTS.get, options.only):
        show(title, header, measure(fixes))


if __name__ == "__main__":
    main()
