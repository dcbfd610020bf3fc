"""The inverse-square model by a GeoPandas spatial join.

`benchmarks.speed.activities` runs it in the peers' Python, and reads the median seconds that it
prints. Both sides start from degrees and WKB in memory.
"""

import statistics
import sys
import timeit
from pathlib import Path

import geopandas as gpd
import pandas as pd

FLOOR_M = 20


def score(stops: pd.DataFrame, pois: pd.DataFrame, degrees: str, plane: str) -> pd.DataFrame:
    points = gpd.GeoDataFrame(geometry=gpd.points_from_xy(stops.lon, stops.lat), crs=degrees)
    shapes = gpd.GeoDataFrame(
        {"activity": pois.category}, geometry=gpd.GeoSeries.from_wkb(pois["geometry"]), crs=degrees
    )
    points, shapes = points.to_crs(plane), shapes.to_crs(plane)
    pairs = points.sjoin(shapes, predicate="dwithin", distance=stops.reach_m.to_numpy())
    pairs["distance"] = pairs.geometry.array.distance(
        shapes.geometry.array[pairs.index_right.to_numpy()]
    )
    scores = (
        pairs.rename_axis("stop").groupby(["stop", "activity"])["distance"].agg(["size", "min"])
    )
    pull = scores["size"] / scores["min"].clip(lower=FLOOR_M) ** 2
    return (pull / pull.groupby("stop").transform("sum")).reset_index(name="share")


if __name__ == "__main__":
    folder, degrees, plane, repeats = sys.argv[1:]
    tables = [pd.read_parquet(Path(folder, f"{name}.parquet")) for name in ("stops", "pois")]
    score(*tables, degrees, plane).to_parquet(Path(folder, "scores.parquet"))
    runs = timeit.repeat(lambda: score(*tables, degrees, plane), number=1, repeat=int(repeats))
    print(statistics.median(runs))
