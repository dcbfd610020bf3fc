"""The peers' side of `benchmarks.speed.places`, run by their own Python: TOOL PATH REPEATS.

Prints JSON: the median wall and CPU seconds, then the numbers of stays, places and trips.
"""

import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

Counts = tuple[int, int, int]


def with_fastmob(path: Path) -> Counts:
    import polars as pl
    import pyarrow.csv
    from fastmob import Positionfixes
    from fastmob.io.file import load_geolife_trajectories

    # Of its three backends, only polars takes zoned times all the way to trips.
    table = load_geolife_trajectories(path).df if path.is_dir() else pyarrow.csv.read_csv(path)
    names = {"subject": "uid", "time": "datetime", "lon": "lng"}
    fixes = Positionfixes(pl.DataFrame(table).rename(names, strict=False))
    stays = fixes.generate_staypoints(minutes_for_a_stop=20, spatial_radius_km=0.2)
    places, stays = stays.generate_user_locations(epsilon_km=0.2)
    trips = fixes.generate_triplegs(stays).generate_trips(stays.create_activity_flag())
    return len(stays.df), len(places.df), len(trips.df)


def with_trackintel(path: Path) -> Counts:
    import trackintel

    if path.is_dir():
        fixes, _ = trackintel.io.read_geolife(str(path))
    else:
        names = {"subject": "user_id", "time": "tracked_at", "lon": "longitude", "lat": "latitude"}
        fixes = trackintel.read_positionfixes_csv(path, columns=names, index_col=None, crs=4326)
    fixes, stays = fixes.generate_staypoints(
        dist_threshold=200, time_threshold=20, gap_threshold=1e7, include_last=True
    )
    stays, places = stays.generate_locations(epsilon=200, num_samples=1)
    fixes, legs = fixes.generate_triplegs(stays)
    _, _, trips = trackintel.preprocessing.generate_trips(stays.create_activity_flag(), legs)
    return len(stays), len(places), len(trips)


def timed(work: Callable[[], Counts], repeats: int) -> list[float]:
    """The first call is not counted, so neither are imports."""
    counts, wall, cpu = work(), [], []
    for _ in range(repeats):
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        work()
        wall.append(time.perf_counter() - wall_start)
        cpu.append(time.process_time() - cpu_start)
    return [statistics.median(wall), statistics.median(cpu), *counts]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tool = {"fastmob": with_fastmob, "trackintel": with_trackintel}[sys.argv[1]]
    print(json.dumps(timed(lambda: tool(Path(sys.argv[2])), int(sys.argv[3]))))
