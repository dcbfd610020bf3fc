"""Scoring stops against POIs, beside a GeoPandas spatial join. All are simulated."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pyproj
import shapely

from benchmarks.harness import median_seconds, peer_seconds, show
from benchmarks.speed.options import Options, options_for
from lachesis.activities.scoring import score_stops
from lachesis.activities.tables import CATEGORIES, POIS
from lachesis.tables.fixes import TIME

COUNT = 100_000
HALF_WIDTH_M = 20_000
# Over so small an area, this plane's distances are the sphere's to two parts in a million.
PLANE = "+proj=aeqd +lat_0=46 +lon_0=11 +R=6371000"
DEGREES = "+proj=longlat +R=6371000"


def simulated(count: int, mixed: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Stops and POIs at random. Mixed POIs are 70% points, 15% lines and 15% polygons."""
    random = np.random.default_rng(0)
    to_degrees = pyproj.Transformer.from_crs(PLANE, DEGREES, always_xy=True).transform
    at_stops, at_pois = random.uniform(-HALF_WIDTH_M, HALF_WIDTH_M, (2, count, 2))
    shapes = shapely.points(at_pois)
    if mixed:
        some = int(0.15 * count)
        walks = random.normal(0, 40, (some, 8, 2)).cumsum(axis=1)
        shapes[:some] = shapely.linestrings(at_pois[:some, None] + walks)
        shapes[-some:] = shapely.buffer(shapes[-some:], random.uniform(10, 80, some), quad_segs=3)
    lon, lat = to_degrees(*at_stops.T)
    stops = pl.DataFrame({"lon": lon, "lat": lat, "reach_m": random.uniform(100, 250, count)})
    pois = {
        "poi": np.arange(count).astype(str),
        "category": np.char.add("kind ", random.integers(8, size=count).astype(str)),
        "geometry": shapely.to_wkb(
            shapely.transform(shapes, to_degrees, interleaved=False)
        ).tolist(),
    }
    stops = stops.with_columns(start=pl.lit(0).cast(TIME), end=pl.lit(0).cast(TIME))
    return stops, pl.concat([POIS.to_frame(), pl.DataFrame(pois)], how="diagonal")


def race(options: Options, mixed: bool) -> list[object]:
    stops, pois = simulated(options.scaled(COUNT), mixed)

    def score() -> pl.DataFrame:
        return score_stops(stops, pois, CATEGORIES.to_frame()).scores

    seconds = median_seconds(score, options.repeats)
    with tempfile.TemporaryDirectory() as folder:
        stops.select("lon", "lat", "reach_m").write_parquet(Path(folder, "stops.parquet"))
        pois.select("category", "geometry").write_parquet(Path(folder, "pois.parquet"))
        theirs_s = peer_seconds(
            options.peers, "activities", folder, DEGREES, PLANE, options.repeats
        )
        theirs = pl.read_parquet(Path(folder, "scores.parquet"))
    both = score().join(theirs, ["stop", "activity"], how="full", coalesce=True)
    # A POI within millimetres of the reach can fall on either side of it.
    agree = ((pl.col("share") - pl.col("share_right")).abs() < 1e-3).fill_null(False)
    differing = both.filter(~agree)["stop"].n_unique()
    assert differing < COUNT / 5_000, f"{differing} stops differ"
    return ["mixed" if mixed else "points", seconds, theirs_s, theirs_s / seconds, differing]


def main() -> None:
    options = options_for(__doc__, data=False, peers=True)
    show(
        f"{options.scaled(COUNT):,} simulated stops against as many POIs",
        ["POIs", "Lachesis, s", "GeoPandas, s", "× as fast", "Stops that differ"],
        [race(options, mixed) for mixed in (False, True)],
    )


if __name__ == "__main__":
    main()
