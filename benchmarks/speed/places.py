"""Files to stays, destinations and trips beside the peers, then 100,000 stays clustered.

The peers' stays use a radius of 200 m, 20 minutes, no gap limit and no cleaning, and their places
are per person. So are ours in the row "same work", which also gives levels, hours, paths and flows.
"""

import json
import multiprocessing
import os
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import lachesis
from benchmarks.harness import (
    ISO,
    SAME_STAYS,
    Rows,
    median_seconds,
    peak_memory_mb,
    peer_command,
    show,
)
from benchmarks.peers.places import Counts, timed
from benchmarks.speed.options import Options, options_for
from lachesis.analyses.builtin.destinations import FIND_DESTINATIONS, DestinationParams
from lachesis.places.tables import PLACES
from lachesis.tables.fixes import TIME

FIXES = 1_000_000
PLT_HEADER_LINES = 6
SAME_WORK = SAME_STAYS | {
    "clean": False,
    "rule": "radius",
    "scale_m": 200,
    "shared_destinations": False,
}
STAYS = 100_000
METRE_DEG = 1 / 111_195
HOUR_US = 3_600_000_000


def write_files(data: Path, least_rows: int, folder: Path) -> dict[str, Path]:
    """GeoLife's first fixes, as its own files and as one CSV."""
    rows = 0
    with zipfile.ZipFile(data / "geolife.zip") as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".plt") and rows < least_rows:
                rows += archive.read(name).count(b"\n") - PLT_HEADER_LINES
                archive.extract(name, folder)
    fixes = lachesis.read(folder / "Data").select("subject", "time", "lon", "lat")
    fixes.write_csv(folder / "fixes.csv", datetime_format=ISO)
    return {".plt files": folder / "Data", "one CSV": folder / "fixes.csv"}


def with_lachesis(path: Path, params: dict[str, Any]) -> Counts:
    found = lachesis.analyze("trips", lachesis.read(path, extras=False), **params)
    return found["stays"].height, found["destinations"].height, found["trips"].height


def race(path: Path, peers: Path, repeats: int) -> Rows:
    results = {
        "Lachesis, same work": timed(partial(with_lachesis, path, SAME_WORK), repeats),
        "Lachesis, defaults": timed(partial(with_lachesis, path, {}), repeats),
    }
    for tool, times in {"fastmob": repeats, "trackintel": min(repeats, 3)}.items():
        printed = subprocess.check_output(peer_command(peers, "places", tool, path, times))
        results[tool] = json.loads(printed)
    our_wall, our_cpu, *_ = results["Lachesis, same work"]
    for tool, (wall, cpu, *counts) in results.items():
        yield [tool, wall, wall / our_wall, cpu, cpu / our_cpu, *counts]


def clustering(at_home: int, home_spread_m: float) -> Callable[[], int]:
    """Simulated stays of 200 subjects over a city, some of them at one home."""
    rng = np.random.default_rng(0)
    metres = rng.normal(0, 8000, (STAYS, 2))
    metres[:at_home] = rng.normal(0, home_spread_m, (at_home, 2))
    lon, lat = rng.permutation(metres).T * METRE_DEG
    start = np.arange(STAYS) // 200 * 8 * HOUR_US
    stays = pl.DataFrame(
        {"subject": np.arange(STAYS) % 200, "start": start, "end": start + 6 * HOUR_US}
        | {"lon": lon + 30, "lat": lat, "radius_m": 50.0, "assumed_s": 0.0}
    ).cast({"subject": pl.String, "start": TIME, "end": TIME})
    tables = {"stays": stays, "places": PLACES.to_frame()}
    return lambda: FIND_DESTINATIONS.run(DestinationParams(), tables)["destinations"].height


HARD_CASES = {
    "100,000 stays": (0, 0),
    "10,000 of them at one home": (10_000, 15),
    "10,000 at one exact position": (10_000, 0),
    "all 100,000 at one home": (STAYS, 15),
}


def measure(case: str, repeats: int) -> list[object]:
    work = clustering(*HARD_CASES[case])
    return [case, median_seconds(work, repeats), round(peak_memory_mb(os.getpid())), work()]


def races(options: Options) -> None:
    header = ["Tool", "Wall s", "× ours", "CPU s", "× ours", "Stays", "Places", "Trips"]
    rows = options.scaled(FIXES)
    with tempfile.TemporaryDirectory() as folder:
        for form, path in write_files(options.data, rows, Path(folder)).items():
            title = f"{rows:,} GeoLife fixes in {form}, to trips"
            show(title, header, race(path, options.peers, options.repeats))


def main() -> None:
    options = options_for(__doc__, peers=True, parts=["race", "clustering"])
    if "race" in options.only:
        races(options)
    if "clustering" in options.only:
        # Each case has a process of its own, so that its peak memory is its own too.
        spawning = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, spawning, max_tasks_per_child=1) as pool:
            rows = pool.map(partial(measure, repeats=options.repeats), HARD_CASES)
            show("Simulated stays", ["Case", "Wall s", "Peak MB", "Destinations"], rows)


if __name__ == "__main__":
    main()
