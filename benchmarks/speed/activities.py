"""Activities: POI scoring against a GeoPandas spatial join, and kills found in puma tracks.

The data folder may hold `wildlife/truth`, with the field-checked clusters of pumas in Argentina.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pyproj
import shapely
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lachesis
from benchmarks.harness import PEERS, arguments, median_seconds, show
from lachesis.activities.scoring import score_stops
from lachesis.activities.tables import CATEGORIES, POIS
from lachesis.tables.fixes import TIME

COUNT = 100_000
HALF_WIDTH_M = 20_000
# Over so small an area, this plane's distances are the sphere's to two parts in a million.
PLANE = "+proj=aeqd +lat_0=46 +lon_0=11 +R=6371000"
DEGREES = "+proj=longlat +R=6371000"
PEER = PEERS / "activities.py"


def simulated(mixed: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Stops and POIs at random. Mixed POIs are 70% points, 15% lines and 15% polygons."""
    random = np.random.default_rng(0)
    to_degrees = pyproj.Transformer.from_crs(PLANE, DEGREES, always_xy=True).transform
    at_stops, at_pois = random.uniform(-HALF_WIDTH_M, HALF_WIDTH_M, (2, COUNT, 2))
    shapes = shapely.points(at_pois)
    if mixed:
        some = int(0.15 * COUNT)
        walks = random.normal(0, 40, (some, 8, 2)).cumsum(axis=1)
        shapes[:some] = shapely.linestrings(at_pois[:some, None] + walks)
        shapes[-some:] = shapely.buffer(shapes[-some:], random.uniform(10, 80, some), quad_segs=3)
    lon, lat = to_degrees(*at_stops.T)
    stops = pl.DataFrame({"lon": lon, "lat": lat, "reach_m": random.uniform(100, 250, COUNT)})
    pois = {
        "poi": np.arange(COUNT).astype(str),
        "category": np.char.add("kind ", random.integers(8, size=COUNT).astype(str)),
        "geometry": shapely.to_wkb(
            shapely.transform(shapes, to_degrees, interleaved=False)
        ).tolist(),
    }
    stops = stops.with_columns(start=pl.lit(0).cast(TIME), end=pl.lit(0).cast(TIME))
    return stops, pl.concat([POIS.to_frame(), pl.DataFrame(pois)], how="diagonal")


def race(mixed: bool, peers: Path, repeats: int) -> list[object]:
    stops, pois = simulated(mixed)

    def score() -> pl.DataFrame:
        return score_stops(stops, pois, CATEGORIES.to_frame()).scores

    seconds = median_seconds(score, repeats)
    with tempfile.TemporaryDirectory() as folder:
        stops.select("lon", "lat", "reach_m").write_parquet(Path(folder, "stops.parquet"))
        pois.select("category", "geometry").write_parquet(Path(folder, "pois.parquet"))
        peer_seconds = float(
            subprocess.check_output([peers, PEER, folder, DEGREES, PLANE, str(repeats)])
        )
        theirs = pl.read_parquet(Path(folder, "scores.parquet"))
    both = score().join(theirs, ["stop", "activity"], how="full", coalesce=True)
    # A POI within millimetres of the reach can fall on either side of it.
    agree = ((pl.col("share") - pl.col("share_right")).abs() < 1e-3).fill_null(False)
    differing = both.filter(~agree)["stop"].n_unique()
    assert differing < COUNT / 5_000, f"{differing} stops differ"
    return [
        "mixed" if mixed else "points",
        seconds,
        peer_seconds,
        peer_seconds / seconds,
        differing,
    ]


def found_kills(fixes: pl.DataFrame, clusters: pl.DataFrame, detector: str) -> np.ndarray:
    """Whether the result that covers each cluster's start is a kill, with its animal left out."""
    checks = clusters.select("subject", "time", "activity")
    answers = []
    for (animal,), own in checks.group_by("subject", maintain_order=True):
        others = {"checks": checks.filter(pl.col("subject") != animal)}
        result = lachesis.analyze("activities", fixes, inputs=others, stays=detector)["activities"]
        kills = result.filter(subject=animal, activity="kill")
        answers += [
            ((kills["start"] <= time) & (time <= kills["end"])).any() for time in own["time"]
        ]
    return np.array(answers)


def f1(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return 2 * (found & truth).sum(axis=-1) / (found.sum(axis=-1) + truth.sum(axis=-1))


def pumas(folder: Path) -> None:
    fixes = lachesis.read(folder / "puma_argentina_2015_fixes.csv.gz", extras=False)
    clusters = (
        pl.read_csv(folder / "puma_argentina_2015_clusters.csv", null_values=["NA", ""])
        .drop_nulls("killYN")
        .with_columns(
            subject=pl.col("puma").cast(pl.String),
            days="time",
            time=pl.col("first").str.to_datetime(time_zone="UTC") + pl.duration(hours=3),
            activity=pl.when(killYN=1).then(pl.lit("kill")).otherwise(pl.lit("no kill")),
        )
        .sort("subject", "time")
    )
    truth = (clusters["activity"] == "kill").to_numpy()
    methods = {
        f"Lachesis, {name}": found_kills(fixes, clusters, name) for name in ("stays", "smot")
    }
    methods["Publisher's clusters over 24 h"] = (clusters["days"] > 1).to_numpy()
    methods["Regression on those clusters"] = cross_val_predict(
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
        clusters.select("days", "points", "nightratio", "actratio").to_numpy(),
        truth,
        groups=clusters["subject"].to_numpy(),
        cv=LeaveOneGroupOut(),
    )
    draws = np.random.default_rng(0).integers(len(truth), size=(10_000, len(truth)))
    rows = []
    for method, found in methods.items():
        low, high = np.quantile(f1(found[draws], truth[draws]), [0.025, 0.975])
        right = (found & truth).sum()
        scores = right / found.sum(), right / truth.sum(), f1(found, truth)
        rows.append([method, *scores, f"{low:.2f} to {high:.2f}"])
    title = f"{truth.sum()} kills in {len(truth)} checks, one animal left out at a time"
    show(title, ["", "Precision", "Recall", "F1", "95% bootstrap"], rows)


def main() -> None:
    options = arguments(__doc__)
    if options.peers:
        show(
            f"{COUNT:,} simulated stops against {COUNT:,} POIs",
            ["POIs", "Lachesis (s)", "GeoPandas (s)", "Times as fast", "Stops that differ"],
            [race(mixed, options.peers, options.repeats) for mixed in (False, True)],
        )
    if (truth := options.data / "wildlife" / "truth").is_dir():
        pumas(truth)


if __name__ == "__main__":
    main()
