"""The peers' side of `speed.stays`. It runs in their Python, and imports none of Lachesis.

Stays are of 200 m and 20 minutes, with no gap limit.
"""

import statistics
import sys
import time

import polars as pl

FASTMOB_NAMES = {"subject": "uid", "time": "datetime", "lon": "lng"}
TRACKINTEL_LIMITS = {
    "dist_threshold": 200,
    "time_threshold": 20,
    "gap_threshold": 1e7,
    "include_last": True,
}


def fastmob_stays(fixes: pl.DataFrame) -> pl.DataFrame:
    from fastmob import Positionfixes

    return Positionfixes(fixes).generate_staypoints(minutes_for_a_stop=20, spatial_radius_km=0.2).df


def fastmob_in_memory(parquet: str, repeats: str) -> None:
    """Print the median seconds. It gets a polars table, which it takes faster than a pandas one."""
    fixes = pl.read_parquet(parquet).cast({"subject": pl.String}).rename(FASTMOB_NAMES).rechunk()
    seconds = []
    for _ in range(int(repeats) + 1):
        start = time.perf_counter()
        fastmob_stays(fixes)
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds[1:]))


def fastmob_script(source: str, out: str) -> None:
    """What a capable user would write: the fastest reader to hand, the stays, and a CSV file."""
    if source.endswith(".parquet"):
        fixes = pl.read_parquet(source)
    else:
        from pyarrow import csv

        fixes = pl.DataFrame(csv.read_csv(source))
    fastmob_stays(fixes.rename(FASTMOB_NAMES)).write_csv(out)


def fastmob_pandas_script(source: str, out: str) -> None:
    """What most notebooks do: the same, read with pandas."""
    import pandas

    if source.endswith(".parquet"):
        fixes = pandas.read_parquet(source)
    else:
        fixes = pandas.read_csv(source, parse_dates=["time"])
    fastmob_stays(fixes.rename(columns=FASTMOB_NAMES)).to_csv(out, index=False)


def trackintel_from_csv(source: str, repeats: str) -> None:
    """Print the median seconds to read a file and find its stays, imports excluded."""
    import trackintel

    names = {"subject": "user_id", "time": "tracked_at", "lon": "longitude", "lat": "latitude"}
    seconds = []
    for _ in range(int(repeats)):
        start = time.perf_counter()
        fixes = trackintel.read_positionfixes_csv(
            source, columns=names, crs="EPSG:4326", index_col=None
        )
        fixes.generate_staypoints(**TRACKINTEL_LIMITS)
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds))


def trackintel_stays(parquet: str, out: str) -> None:
    import geopandas
    import trackintel

    table = pl.read_parquet(parquet).cast({"subject": pl.String}).to_pandas()
    table = table.rename(columns={"subject": "user_id", "time": "tracked_at"})
    points = geopandas.points_from_xy(table.pop("lon"), table.pop("lat"), crs="EPSG:4326")
    fixes, stays = trackintel.Positionfixes(table, geometry=points).generate_staypoints(
        **TRACKINTEL_LIMITS
    )
    inside = fixes.groupby("staypoint_id")["tracked_at"]
    found = {"subject": stays["user_id"], "start": stays["started_at"]}
    pl.DataFrame(found | {"end": inside.max(), "fixes": inside.size()}).write_parquet(out)


if __name__ == "__main__":
    tasks = (
        fastmob_in_memory,
        fastmob_script,
        fastmob_pandas_script,
        trackintel_from_csv,
        trackintel_stays,
    )
    {task.__name__: task for task in tasks}[sys.argv[1]](*sys.argv[2:])
