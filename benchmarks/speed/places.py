"""Files to stays, destinations and trips beside the peers, then the cases that could blow up.

The peers' stays use a radius of 200 m, 20 minutes, no gap limit and no cleaning, and their places
are per person. So are ours in the row "same work", which also gives levels, hours, paths and flows.
"""

import json
import multiprocessing
import os
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import lachesis
from benchmarks.harness import PEERS, arguments, median_seconds, peak_memory_mb, show
from benchmarks.peers.places import Counts, timed
from lachesis.analyses.builtin.destinations import FIND_DESTINATIONS, DestinationParams
from lachesis.places.tables import PLACES
from lachesis.tables.fixes import TIME

FIXES = 1_000_000
PLT_HEADER_LINES = 6
SAME_WORK = {
    "clean": False,
    "rule": "radius",
    "roaming_m": 200,
    "min_duration_s": 1200,
    "max_gap_s": 10**12,
    "scale_m": 200,
    "shared_destinations": False,
}
STAYS = 100_000
METRE_DEG = 1 / 111_195
HOUR_US = 3_600_000_000


def write_files(data: Path, folder: Path) -> dict[str, Path]:
    """GeoLife's first million fixes, as its own files and as one CSV."""
    rows = 0
    with zipfile.ZipFile(data / "geolife.zip") as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".plt") and rows < FIXES:
                rows += archive.read(name).count(b"\n") - PLT_HEADER_LINES
                archive.extract(name, folder)
    fixes = lachesis.read(folder / "Data").select("subject", "time", "lon", "lat")
    fixes.write_csv(folder / "fixes.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")
    return {".plt files": folder / "Data", "one CSV": folder / "fixes.csv"}


def with_lachesis(path: Path, params: dict[str, Any]) -> Counts:
    found = lachesis.analyze("trips", lachesis.read(path, extras=False), **params)
    return found["stays"].height, found["destinations"].height, found["trips"].height


def race(path: Path, peers: Path | None, repeats: int) -> Iterator[list[object]]:
    results = {
        "Lachesis, same work": timed(partial(with_lachesis, path, SAME_WORK), repeats),
        "Lachesis, defaults": timed(partial(with_lachesis, path, {}), repeats),
    }
    if peers:
        script = PEERS / "places.py"
        for tool, times in {"fastmob": repeats, "trackintel": min(repeats, 3)}.items():
            printed = subprocess.check_output([peers, "-P", script, tool, path, str(times)])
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


def commuting(trips: int, detour_m: float) -> Callable[[], int]:
    """Simulated trips to and fro between two places, each with bends of its own."""
    rng = np.random.default_rng(0)
    along = np.clip(np.linspace(-0.5, 1.5, 60), 0, 1)
    east = 5000 * np.where(np.arange(trips)[:, None] % 2, along, 1 - along)
    north = rng.normal(0, detour_m, (trips, 4)) @ np.sin(np.pi * np.outer([1, 2, 3, 4], along))
    fixes = pl.DataFrame(
        {"subject": "commuter", "time": np.arange(east.size) * HOUR_US // 60}
        | {"lon": east.ravel() * METRE_DEG + 30, "lat": north.ravel() * METRE_DEG}
    ).cast({"time": TIME})
    return lambda: lachesis.analyze("trips", fixes, clean=False)["paths"].height


HARD_CASES = {
    "100,000 stays": partial(clustering, 0, 0),
    "10,000 of them at one home": partial(clustering, 10_000, 15),
    "10,000 at one exact position": partial(clustering, 10_000, 0),
    "all 100,000 at one home": partial(clustering, STAYS, 15),
    "5,000 trips on one route": partial(commuting, 5_000, 10),
    "5,000 trips on all sorts of routes": partial(commuting, 5_000, 800),
    "20,000 trips on all sorts of routes": partial(commuting, 20_000, 800),
}


def measure(case: str, repeats: int) -> list[object]:
    work = HARD_CASES[case]()
    return [case, median_seconds(work, repeats), round(peak_memory_mb(os.getpid())), work()]


def main() -> None:
    args = arguments(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for form, path in write_files(args.data, Path(folder)).items():
            show(
                f"1M GeoLife fixes in {form}, to trips",
                ["Tool", "Wall s", "× ours", "CPU s", "× ours", "Stays", "Places", "Trips"],
                race(path, args.peers, args.repeats),
            )
    # Each case has a process of its own, so that its peak memory is its own too.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        rows = pool.map(partial(measure, repeats=args.repeats), HARD_CASES)
        show("Simulated hard cases", ["Case", "Wall s", "Peak MB", "Destinations or paths"], rows)


if __name__ == "__main__":
    main()
