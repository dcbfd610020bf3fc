"""trackintel's speed rule. `benchmarks.accuracy.modes` runs it in the peers' Python."""

import sys

import geopandas as gpd
import pandas as pd
import shapely
import trackintel

if __name__ == "__main__":
    path = sys.argv[1]
    fixes = pd.read_parquet(path)
    segments = fixes.groupby("segment")["time"].agg(started_at="min", finished_at="max")
    lines = shapely.linestrings(fixes[["lon", "lat"]], indices=fixes["segment"])
    legs = trackintel.Triplegs(
        gpd.GeoDataFrame(segments.assign(user_id=0), geometry=lines, crs="EPSG:4326")
    )
    legs.predict_transport_mode()[["mode"]].astype(str).to_parquet(path)
